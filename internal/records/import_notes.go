package records

import (
	"cmp"
	"fmt"
	"strings"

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
	if probe.Keys.Stem != "" && probe.Keys.Stem != before.Keys.Stem {
		// A first name alone leaves the rest of the name as it is.
		if after := o.Merge(before.Values, entry.Patch); record.Stem(after.Text(record.Name)) != before.Keys.Stem {
			im.report.Notes.add(entry.Line, "renames %s to %.60q, having the same %s", im.mention(e, before), called(entry), by)
		}
	}
	if by != record.Name || o.Identity == "" {
		return
	}
	if moves := o.Moves(before, probe); len(moves) > 0 {
		im.report.Notes.add(entry.Line, "changes the %s of %s, having only the same name", strings.Join(moves, ", "), im.mention(e, before))
	}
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
	case im.caller.Scopes.Has(o.View):
		return fmt.Sprintf("%s %d (%.60s)", o.Name, r.ID, r.Values.Text(record.Name))
	}
	return fmt.Sprintf("%s %d", o.Name, r.ID)
}
