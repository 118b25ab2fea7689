package records

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"errand/internal/base/fit"
	"errand/internal/core/op"
	"errand/internal/records/intake"
	"errand/internal/records/record"
)

// noteNeighbour reports a new record that may have been meant as an update. Of ids it tells once: a second spreadsheet has them all.
func (im *importer) noteNeighbour(e *editor, neighbour *record.Record, by string, entry intake.Entry) {
	note := fmt.Sprintf("%.60q has the same %s as %s, but seems to be another %s; both are kept",
		called(entry), by, im.mention(e, neighbour), im.object.Name)
	if by == record.SourceID {
		if im.idsNoted {
			return
		}
		im.idsNoted, note = true, note+", here and in any such row below"
	}
	im.report.Notes.add(entry.Line, "%s", note)
}

// noteDoubts reports an update that may have been meant for another record.
func (im *importer) noteDoubts(e *editor, before *record.Record, by string, entry intake.Entry) {
	o, probe := im.object, entry.Probe
	after := o.Merge(before.Values, entry.Patch) // a first name alone leaves the rest of the name as it is
	if record.Stem(after.Text(record.Name)) != record.Stem(before.Values.Text(record.Name)) {
		im.report.Notes.add(entry.Line, "renames %s to %.60q, having the same %s", im.mention(e, before), called(entry), by)
	}
	// A deal's amount or date changes all the time; both at once may be another deal's.
	moves := o.Moves(before, probe)
	if by == record.Name && (len(moves) > 1 || len(moves) == 1 && o.Identity != "") {
		im.report.Notes.add(entry.Line, "changes the %s of %s, having only the same name", strings.Join(moves, ", "), im.mention(e, before))
	}
}

func (im *importer) noteMisfits(entry intake.Entry) error {
	for _, misfit := range entry.Misfits {
		if im.options.Strict {
			return invalid(misfit.Err)
		}
		im.report.Notes.add(entry.Line, "%v; it is kept in %q", misfit.Err, misfit.KeptIn)
	}
	return nil
}

// noteReplaced lists the stored values that a row replaces. A link is shown by its target's name.
func (im *importer) noteReplaced(ctx context.Context, e *editor, line int, r *row, after record.Values) error {
	schema, err := e.schema(ctx, im.object)
	if err != nil {
		return err
	}
	list, visible := &im.report.Replaced, needView(im.caller, r.object, r.Values) == nil
	for _, f := range schema.Fields {
		if r.Values[f.Key] == nil || r.Values[f.Key] == after[f.Key] {
			continue
		}
		list.Total++
		if !visible || len(list.Values) == mostRemarks {
			list.Truncated = true
			continue
		}
		var shown [2]any
		for i, values := range []record.Values{r.Values, after} {
			if shown[i], err = e.shown(ctx, im.caller, f, values); err != nil {
				return err
			}
		}
		list.Values = append(list.Values, Replacement{line, r.ID, r.Values.Text(record.Name), f.Name, shown[0], shown[1]})
	}
	return nil
}

// shown gives a value as a person would read it in a list: a link by its target's name, and a long text cut.
func (e *editor) shown(ctx context.Context, c *op.Caller, f record.Field, values record.Values) (any, error) {
	const longest = 200
	v := values[f.Key]
	if f.Link != nil && v != nil && c.Scopes.Has(f.Link.View) {
		target, err := e.get(ctx, f.Link, values.Link(f.Key))
		if err == nil {
			v = target.Values[record.Name]
		} else if op.CodeOf(err) == "" {
			return nil, err
		}
	}
	if text, ok := v.(string); ok {
		v, _ = fit.Text(text, longest)
	}
	return v, nil
}

// called names a row in its own words, since the caller may not view its record.
func called(entry intake.Entry) string {
	return cmp.Or(entry.Probe.Values.Text(record.Name), entry.Probe.Keys.Identity, entry.Probe.Keys.Source)
}

// mention names a record in a note, as far as the caller may know it.
func (im *importer) mention(e *editor, r *record.Record) string {
	o := e.rows[r.ID].object
	switch line := im.firstLine[r.ID]; {
	case line != 0 && e.rows[r.ID].born == e.generation && e.rows[r.ID].Keys == r.Keys:
		return fmt.Sprintf("line %d (%.60s)", line, r.Values.Text(record.Name))
	case needView(im.caller, o, r.Values) == nil:
		return fmt.Sprintf("%s %d (%.60s)", o.Name, r.ID, r.Values.Text(record.Name))
	}
	return fmt.Sprintf("%s %d", o.Name, r.ID)
}
