package records

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"strings"
	"time"

	"errand/internal/base/value"
	"errand/internal/core/op"
	"errand/internal/records/intake"
	"errand/internal/records/record"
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
	// numberings weigh the file's own ids, and those by which it links, by object.
	numberings map[*record.Object]*record.Numbering
	// idsNoted is set once the report says that stored records have the file's ids too.
	idsNoted bool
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
	var cause string
	switch {
	case rows != im.plan.Rows:
		cause = "the file changed while it was being read"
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
	pool, err := e.pool(ctx, im.object, probes, im.plan.Codes()...)
	if err != nil {
		return err
	}
	trust := im.weigh(pool, probes)
	for _, entry := range entries {
		if entry.Problem == nil {
			entry.Probe.IDs = trust(entry.Probe)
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

// weigh takes in what a batch shows of the file's ids, unless the caller has vouched for them by naming their source.
func (im *importer) weigh(pool *record.Pool, probes []record.Probe) (trust func(record.Probe) record.Trust) {
	if im.options.Source != "" {
		return func(record.Probe) record.Trust { return record.Certain }
	}
	numbering := cmp.Or(im.numberings[pool.Object], new(record.Numbering))
	im.numberings[pool.Object] = numbering
	numbering.Weigh(pool, probes)
	return numbering.Trust
}

// row imports one entry. An *op.Error is the row's fault, and skips only it.
func (im *importer) row(ctx context.Context, e *editor, pool *record.Pool, entry intake.Entry) error {
	o, probe := im.object, entry.Probe
	for _, misfit := range entry.Misfits {
		if im.options.Strict {
			return invalid(misfit.Err)
		}
		im.report.Notes.add(entry.Line, "%v; it is kept in %q", misfit.Err, misfit.KeptIn)
	}
	r, by, err := im.match(e, pool, entry)
	if err != nil {
		return err
	}
	var neighbour *record.Record
	var before record.Record
	if r == nil {
		neighbour, by = pool.Neighbour(probe)
	} else {
		before = r.Record
		entry.Spare(r.Values)
		if im.firstLine[r.ID] != 0 {
			return im.merge(ctx, e, pool, r, by, entry)
		}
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
		im.noteNeighbour(e, neighbour, by, entry)
	}
	if outcome == Updated {
		im.noteDoubts(e, &before, by, entry)
	}
	return nil
}

func (im *importer) match(e *editor, pool *record.Pool, entry intake.Entry) (*row, string, error) {
	o, probe := im.object, entry.Probe
	if r := e.rows[entry.Exported.Link(record.ID)]; r != nil && r.object == o && r.created.Format(time.RFC3339) == entry.Exported.Text(record.CreatedAt) {
		return r, record.ID, nil
	}
	r, by, err := e.match(pool, probe)
	if by == record.SourceID && probe.IDs == record.Likely && probe.Keys.Casual() && pool.Contradicts(&r.Record, probe) {
		return nil, "", op.Conflict("the row has the id of %s, but seems to be another %s; give the row a new id, or rename that first",
			im.mention(e, &r.Record), o.Name)
	}
	return r, by, err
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
	schema, err := e.schema(ctx, im.object)
	if err != nil {
		return err
	}
	var differing []string
	for _, f := range schema.Fields {
		kept, given := r.Values[f.Key], entry.Patch[f.Key]
		if kept != nil && given != nil && value.Fold(fmt.Sprint(kept)) != value.Fold(fmt.Sprint(given)) {
			differing = append(differing, fmt.Sprintf("%s %.60q", f.Name, fmt.Sprint(given)))
		}
	}
	if by == record.Name && len(differing) > 0 {
		return op.Conflict("the row has the name of line %d, but %.300s; make the two agree, or give each an id", first, strings.Join(differing, ", "))
	}
	maps.DeleteFunc(entry.Patch, func(key string, _ any) bool { return r.Values[key] != nil })
	if _, _, err := e.put(ctx, im.object, r, entry.Patch); err != nil {
		return err
	}
	pool.Add(&r.Record)
	im.report.Merged++
	note := fmt.Sprintf("%.60q is merged with line %d, having the same %s", called(entry), first, by)
	if len(differing) > 0 {
		note += fmt.Sprintf("; that line's values are kept, and not %.300s", strings.Join(differing, ", "))
	}
	im.report.Notes.add(entry.Line, "%s", note)
	return nil
}
