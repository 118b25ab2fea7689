package records

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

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
	// mapping holds the corrections in use, given or remembered.
	mapping map[string]string

	// firstLine holds, for a record whose key repeats in the file, the first row that described it.
	firstLine map[int64]int
	// bad is the first of the rows that were skipped for a fault.
	bad Remark
	// numberings weigh the file's own ids, and those by which it links, by object.
	numberings map[*record.Object]*record.Numbering
	// idsNoted is set once the report says that stored records have the file's ids too.
	idsNoted bool
}

// A line is an entry on its way into a record.
type line struct {
	intake.Entry
	// record is set once the row of an export has been traced to its record. Its Patch is then what should change.
	record *row
}

func newImporter(c *op.Caller, o *record.Object, options ImportOptions, progress func(done, rows int)) *importer {
	return &importer{
		object: o, options: options, progress: progress, caller: c, firstLine: map[int64]int{}, numberings: map[*record.Object]*record.Numbering{},
		report: ImportReport{
			Object: o.Plural, DryRun: options.DryRun,
			Problems: Remarks{Rows: []Remark{}}, Notes: Remarks{Rows: []Remark{}}, Replaced: Replacements{Values: []Replacement{}},
		},
	}
}

func (im *importer) all(ctx context.Context, st *stage) error {
	err := st.batch(ctx, func(e *editor) error {
		if !im.options.DryRun {
			if err := im.register(ctx, e); err != nil {
				return err
			}
		}
		st.cause.ImportID = im.report.ID
		st.published = func(e *editor) error { return im.save(ctx, e) }
		schema, err := e.ensureFields(ctx, im.object, definitions(im.plan.NewFields()))
		if err != nil {
			return err
		}
		im.plan.Bind(schema)
		isGone := func(key string) bool {
			return !slices.ContainsFunc(schema.Fields, func(f record.Field) bool { return f.Key == key })
		}
		if slices.ContainsFunc(im.plan.Filled(), isGone) { // as when the import waited for the undoing of another
			return op.Conflict("Nothing was imported: a field that the file fills was deleted while the file was read. Try again")
		}
		return nil
	})
	if err != nil {
		return err
	}
	var batch []line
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
		batch = append(batch, line{Entry: entry})
		for key := range entry.Patch {
			size += len(entry.Patch.Text(key)) + 16
		}
		for _, keys := range entry.Links {
			size += len(keys.Text(record.Name))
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

func (im *importer) batch(ctx context.Context, e *editor, lines []line) error {
	if err := im.traceExported(ctx, e, lines); err != nil {
		return err
	}
	for f := range im.object.Links() {
		if err := im.link(ctx, e, f, lines); err != nil {
			return err
		}
	}
	var probes, foreign []record.Probe
	for _, l := range lines {
		switch {
		case l.Problem != nil || l.record != nil:
		case l.Exported != nil:
			foreign = append(foreign, l.Probe)
		default:
			probes = append(probes, l.Probe)
		}
	}
	pool, err := lookup{editor: e, codes: im.plan.Codes()}.pool(ctx, im.object, probes)
	if err != nil {
		return err
	}
	// Two rows of an export are two records, so each may only match one that no other row has.
	untouched, err := lookup{editor: e, codes: im.plan.Codes(), only: ` AND born < $3 AND origin_id IS NULL`}.pool(ctx, im.object, foreign)
	if err != nil {
		return err
	}
	trust := im.weigh(pool, probes)
	for _, l := range lines {
		readable := l.Problem == nil
		switch {
		case !readable:
		case l.record != nil:
			_, l.Problem = im.put(ctx, e, l.record, l.Entry, false)
		case l.Exported != nil:
			l.Problem = im.foreignRow(ctx, e, untouched, l.Entry)
		default:
			l.Probe.IDs = trust(l.Probe)
			l.Problem = im.row(ctx, e, pool, l.Entry)
		}
		if l.Problem == nil {
			continue
		}
		if readable && op.CodeOf(l.Problem) == "" { // the server's fault, not the row's
			return l.Problem
		}
		im.report.Skipped++
		im.problem(l.Line, l.Problem, l.Ignored)
	}
	return nil
}

// problem reports what was not imported. Unless that is no fault, a strict import then fails.
func (im *importer) problem(line int, problem error, noFault bool) {
	im.report.Problems.add(line, "%v", problem)
	if im.bad.Line == 0 && !noFault {
		im.bad = Remark{line, problem.Error()}
	}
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

// row imports one entry of any file but an export. An *op.Error is the row's fault, and skips only it.
func (im *importer) row(ctx context.Context, e *editor, pool *record.Pool, entry intake.Entry) error {
	probe := entry.Probe
	r, by, err := im.match(e, pool, entry)
	if err != nil {
		return err
	}
	var neighbour *record.Record
	var before record.Record
	switch {
	case r == nil && !im.object.Timeline:
		neighbour, by = pool.Neighbour(probe)
	case r == nil:
	case r.MergedInto != 0:
		_, err := im.put(ctx, e, r, entry, false)
		return err
	case im.firstLine[r.ID] != 0:
		return im.merge(ctx, e, pool, r, by, entry)
	default:
		before = r.Record
	}
	repeated := probe.SharedSource || probe.SharedIdentity || probe.SharedName
	updated := im.report.Updated
	if r, err = im.put(ctx, e, r, entry, repeated); err != nil {
		return err
	}
	if r != nil {
		pool.Add(&r.Record)
	}
	if repeated {
		im.firstLine[r.ID] = entry.Line
	}
	if neighbour != nil {
		im.noteNeighbour(e, neighbour, by, entry)
	}
	if im.report.Updated > updated {
		im.noteDoubts(e, &before, by, entry)
	}
	return nil
}

// put patches a record, or creates one if r is nil, and reports that. A dry run
// writes only the records that later rows depend on, and otherwise returns nil for a new one.
func (im *importer) put(ctx context.Context, e *editor, r *row, entry intake.Entry, dependedOn bool) (*row, error) {
	if err := im.noteMisfits(entry); err != nil {
		return nil, err
	}
	r, entry.Patch = e.redirect(r, entry.Patch)
	if r != nil {
		entry.Spare(r.Values)
	}
	after, err := patched(im.object, r, entry.Patch)
	if err != nil {
		return nil, err
	}
	writes := !im.options.DryRun || dependedOn
	switch {
	case r == nil:
		im.report.Created++
		if writes {
			return e.create(ctx, im.object, after)
		}
	case maps.Equal(r.Values, after):
		im.report.Unchanged++
	default:
		im.report.Updated++
		err = im.noteReplaced(ctx, e, entry.Line, r, after)
		if writes && err == nil {
			_, err = e.update(ctx, r, after)
		}
	}
	return r, err
}

func (im *importer) match(e *editor, pool *record.Pool, entry intake.Entry) (*row, string, error) {
	o, probe := im.object, entry.Probe
	r, by, err := e.match(pool, probe)
	if by == record.SourceID && probe.IDs == record.Likely && probe.Keys.Casual() && pool.Contradicts(&r.Record, probe) {
		return nil, "", op.Conflict("the row has the id of %s, but seems to be another %s; give the row a new id, or rename that first",
			im.mention(e, &r.Record), o.Name)
	}
	return r, by, err
}

// merge lets a second row about a record fill in what the first left empty.
// If it could overwrite, importing the file again would change the record twice.
func (im *importer) merge(ctx context.Context, e *editor, pool *record.Pool, r *row, by string, entry intake.Entry) error {
	if err := im.noteMisfits(entry); err != nil {
		return err
	}
	entry.Spare(r.Values)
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
