package crm

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"strings"
	"time"

	"errand/internal/crm/intake"
	"errand/internal/crm/record"
	"errand/internal/op"
)

// An importer matches a file's rows with records, a batch at a time.
type importer struct {
	object   *record.Object
	plan     *intake.Plan
	options  ImportOptions
	caller   *op.Caller
	progress func(done, rows int)
	report   ImportReport

	// firstLine holds, for a record whose key repeats in the file, the first row that described it.
	firstLine map[int64]int
	// bad is the first of the rows that were skipped for a fault.
	bad Remark
	// byID counts the rows that matched by the source's id, and strangers those of them that had nothing else in common.
	byID, strangers int
}

func (im *importer) all(ctx context.Context, st *stage) error {
	err := st.batch(ctx, func(e *editor) error {
		schema, err := e.ensureFields(ctx, im.object, definitions(im.plan.NewFields()))
		im.plan.Bind(schema)
		return err
	})
	if err != nil {
		return err
	}
	var batch []intake.Entry
	done, size := 0, 0
	write := func() error {
		attempted := false
		err := st.batch(ctx, func(e *editor) error {
			if attempted { // after a deadlock; the report has counted a part of the batch
				return op.Conflict("Nothing was imported: another change got in the way. Try again")
			}
			attempted = true
			return im.batch(ctx, e, batch)
		})
		done, batch, size = done+len(batch), batch[:0], 0
		im.progress(done, im.plan.Rows)
		return err
	}
	err = im.plan.Each(ctx, func(entry intake.Entry) error {
		batch = append(batch, entry)
		for key := range entry.Patch {
			size += len(entry.Patch.Text(key)) + 16
		}
		if len(batch) < batchRows && size < batchBytes {
			return nil
		}
		return write()
	})
	if err == nil && len(batch) > 0 {
		err = write()
	}
	if err != nil {
		return err
	}
	return im.verdict(done)
}

func definitions(fields []record.Field) []FieldDefinition {
	defined := make([]FieldDefinition, len(fields))
	for i, f := range fields {
		defined[i] = FieldDefinition{Name: f.Name, Type: f.Kind}
	}
	return defined
}

// verdict refuses an import that should not be published.
func (im *importer) verdict(rows int) error {
	const fewestStrangers = 3
	var cause string
	switch {
	case rows != im.plan.Rows:
		cause = "the file changed while it was being read"
	case im.strangers >= fewestStrangers && 2*im.strangers > im.byID && im.options.Source == "":
		cause = fmt.Sprintf("%d rows have the id of an unrelated %s, so the ids seem to come from another system; name that with source",
			im.strangers, im.object.Name)
	case im.bad.Line != 0 && !im.options.DryRun && (im.options.Strict || im.report.Skipped == rows):
		cause = fmt.Sprintf("line %d: %s (rows skipped: %d)", im.bad.Line, im.bad.Message, im.report.Skipped)
	default:
		return nil
	}
	return op.Invalid("Nothing was imported: %s", cause).With("problems", im.report.Problems)
}

func (im *importer) batch(ctx context.Context, e *editor, entries []intake.Entry) error {
	for _, f := range im.object.Fields {
		if f.Link != nil {
			if err := im.link(ctx, e, f, entries); err != nil {
				return err
			}
		}
	}
	probes := make([]record.Probe, 0, len(entries))
	var exported []int64
	for _, entry := range entries {
		if entry.Problem == nil {
			probes = append(probes, entry.Probe)
		}
		if id := entry.Exported.Link(record.ID); id != 0 {
			exported = append(exported, id)
		}
	}
	if err := e.load(ctx, im.object, exported); err != nil {
		return err
	}
	pool, err := e.pool(ctx, im.object, probes)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if entry.Problem == nil {
			if entry.Problem = im.row(ctx, e, pool, entry); entry.Problem != nil && op.CodeOf(entry.Problem) == "" {
				return entry.Problem
			}
		}
		if entry.Problem != nil {
			im.report.Skipped++
			im.report.Problems.add(entry.Line, "%v", entry.Problem)
			if im.bad.Line == 0 && !entry.Ignored {
				im.bad = Remark{entry.Line, entry.Problem.Error()}
			}
		}
	}
	return nil
}

// row imports one entry. An *op.Error is the row's fault, and skips only it.
func (im *importer) row(ctx context.Context, e *editor, pool *record.Pool, entry intake.Entry) error {
	o, probe := im.object, entry.Probe
	r, by, err := im.match(e, pool, entry)
	if err != nil {
		return err
	}
	var neighbour *record.Record
	var before record.Record
	if r == nil {
		neighbour = pool.Sharing(probe)
	} else if before = r.Record; im.firstLine[r.ID] != 0 {
		return im.merge(ctx, e, pool, r, by, entry)
	}
	repeated := probe.SharedSource || probe.SharedIdentity || probe.SharedName
	var outcome Outcome
	if im.options.DryRun && !repeated { // no other row depends on this one, so it need not be written
		outcome, err = foresee(o, r, entry.Patch)
	} else if r, outcome, err = e.put(ctx, o, r, entry.Patch); err == nil {
		pool.Add(&r.Record)
	}
	if err != nil {
		return err
	}
	im.report.add(outcome)
	if repeated {
		im.firstLine[r.ID] = entry.Line
	}
	if neighbour != nil {
		im.report.Notes.add(entry.Line, "%.60q has the same %s as %s, but seems to be another %s; both are kept",
			probe.Values.Text(record.Name), o.Identity, im.mention(e, neighbour), o.Name)
	}
	if outcome == Updated {
		im.noteDoubts(e, &before, by, entry)
	}
	return nil
}

// noteDoubts reports an update that may have been meant for another record.
func (im *importer) noteDoubts(e *editor, before *record.Record, by string, entry intake.Entry) {
	o, probe := im.object, entry.Probe
	if probe.Keys.Stem != "" && probe.Keys.Stem != before.Keys.Stem {
		im.report.Notes.add(entry.Line, "renames %s to %.60q, having the same %s", im.mention(e, before), probe.Values.Text(record.Name), by)
	}
	if by != record.Name || o.Identity == "" {
		return
	}
	if moves := o.Moves(before, probe); len(moves) > 0 {
		im.report.Notes.add(entry.Line, "changes the %s of %s, having only the same name", strings.Join(moves, ", "), im.mention(e, before))
	}
}

func (im *importer) match(e *editor, pool *record.Pool, entry intake.Entry) (*row, string, error) {
	o, probe := im.object, entry.Probe
	if r := e.rows[entry.Exported.Link(record.ID)]; r != nil && r.object == o && r.created.Format(time.RFC3339) == entry.Exported.Text(record.CreatedAt) {
		return r, record.ID, nil
	}
	r, by, err := e.match(pool, probe)
	if by != record.SourceID {
		return r, by, err
	}
	if im.byID++; record.Unrelated(r.Keys, probe.Keys) && im.firstLine[r.ID] == 0 {
		im.strangers++
		if other := pool.Sharing(probe); other != nil { // as when the ids are only row numbers
			return nil, "", op.Conflict("the row has the id of %s, but the %s of %s", im.mention(e, &r.Record), o.Identity, im.mention(e, other))
		}
	}
	return r, by, nil
}

func foresee(o *record.Object, r *row, patch record.Values) (Outcome, error) {
	after, err := merged(o, r, patch)
	switch {
	case r == nil:
		return Created, err
	case maps.Equal(r.Values, after):
		return Unchanged, err
	}
	return Updated, err
}

// merge lets a second row about a record fill in what the first left empty.
// If it could overwrite, importing the file again would change the record twice.
func (im *importer) merge(ctx context.Context, e *editor, pool *record.Pool, r *row, by string, entry intake.Entry) error {
	first, keys := im.firstLine[r.ID], entry.Probe.Keys
	if by == record.SourceID && keys.Stem != "" && keys.Stem != r.Keys.Stem && (keys.Identity == "" || keys.Identity != r.Keys.Identity) {
		return op.Conflict("the row has the id of line %d, but another name", first)
	}
	differing := 0
	maps.DeleteFunc(entry.Patch, func(key string, v any) bool {
		if r.Values[key] != nil && r.Values[key] != v {
			differing++
		}
		return r.Values[key] != nil
	})
	if _, _, err := e.put(ctx, im.object, r, entry.Patch); err != nil {
		return err
	}
	pool.Add(&r.Record)
	im.report.Merged++
	name := cmp.Or(entry.Probe.Values.Text(record.Name), keys.Identity, keys.Source) // the row's own: the caller may not view the record
	note := fmt.Sprintf("%.60q is merged with line %d, having the same %s", name, first, by)
	if differing > 0 {
		note += fmt.Sprintf("; that line's values are kept where they differ (%d)", differing)
	}
	im.report.Notes.add(entry.Line, "%s", note)
	return nil
}

// mention names a record in a note, as far as the caller may know it.
func (im *importer) mention(e *editor, r *record.Record) string {
	o := e.rows[r.ID].object
	switch line := im.firstLine[r.ID]; {
	case line != 0 && e.rows[r.ID].born == e.generation && e.rows[r.ID].Keys == r.Keys:
		return fmt.Sprintf("line %d (%.60s)", line, r.Values.Text(record.Name))
	case im.caller.Scopes.Has(o.View):
		return fmt.Sprintf("%s %d (%.60s)", o.Name, r.ID, r.Values.Text(record.Name))
	}
	return fmt.Sprintf("%s %d", o.Name, r.ID)
}
