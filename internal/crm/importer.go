package crm

import (
	"context"
	"fmt"
	"maps"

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
	for _, entry := range entries {
		if entry.Problem == nil {
			probes = append(probes, entry.Probe)
		}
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
	r, by, err := e.match(pool, probe)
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
	renamed := before.ID != 0 && probe.Keys.Stem != "" && probe.Keys.Stem != before.Keys.Stem
	if renamed {
		im.report.Notes.add(entry.Line, "renames %s to %.60q, having the same %s", im.mention(e, &before), probe.Values.Text(record.Name), by)
	}
	if by == record.SourceID {
		im.byID++
		if renamed && record.Unrelated(before.Keys, probe.Keys) {
			im.strangers++
		}
	}
	return nil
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
	note := fmt.Sprintf("%.60q is merged with line %d, having the same %s", r.Values.Text(record.Name), first, by)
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

// link fills in one link field of each entry. A record that a row names, and that does not exist, is created.
func (im *importer) link(ctx context.Context, e *editor, f record.Field, entries []intake.Entry) error {
	var linking []*intake.Entry
	var probes []record.Probe
	for i := range entries {
		entry := &entries[i]
		if id := entry.Patch.Link(f.Key); id != 0 && entry.Problem == nil {
			if _, entry.Problem = e.get(ctx, f.Link, id); entry.Problem != nil && op.CodeOf(entry.Problem) == "" {
				return entry.Problem
			}
		} else if keys := entry.Links[f.Key]; keys != nil && entry.Problem == nil && entry.Probe.Keys != (record.Keys{}) {
			if f.Link == record.Contact { // tells namesakes apart
				keys = keys.With(record.Values{record.CompanyID: entry.Patch[record.CompanyID]})
			}
			probe := f.Link.NewProbe(keys)
			probe.Reference = true
			linking, probes = append(linking, entry), append(probes, probe)
		}
	}
	pool, err := e.pool(ctx, f.Link, probes)
	if err != nil {
		return err
	}
	for i, entry := range linking {
		target, err := im.linked(ctx, e, pool, probes[i])
		if op.CodeOf(err) != "" {
			im.report.Notes.add(entry.Line, "not linked to its %s: %v", f.Link.Name, err)
			continue
		}
		if err != nil {
			return err
		}
		entry.Patch[f.Key], entry.Probe.Values[f.Key] = float64(target.ID), float64(target.ID)
	}
	return nil
}

func (im *importer) linked(ctx context.Context, e *editor, pool *record.Pool, probe record.Probe) (*row, error) {
	o := pool.Object
	target, _, err := e.match(pool, probe)
	if target != nil || err != nil {
		return target, err
	}
	if probe.Keys.Stem+probe.Keys.Identity == "" {
		return nil, op.NotFound("none has the source id %.40q; import the %s, then this file again", probe.Keys.Source, o.Plural)
	}
	if target, _, err = e.put(ctx, o, nil, probe.Values); err != nil {
		return nil, err
	}
	pool.Add(&target.Record)
	if im.report.Linked == nil {
		im.report.Linked = map[string]int{}
	}
	im.report.Linked[o.Plural]++
	return target, nil
}
