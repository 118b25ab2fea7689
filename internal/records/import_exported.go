package records

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"errand/internal/base/sheet"
	"errand/internal/core/op"
	"errand/internal/core/store"
	"errand/internal/records/intake"
	"errand/internal/records/record"
)

// The rows of errand's own export come in two kinds.
//
// A row that was exported from here is compared with its record as that was then, which the
// history gives. Only the cells that differ were edited, and only those are applied.
//
// A row from another installation becomes a record that remembers its origin. By that,
// the same row finds it again, and the rows that link to it tell it from its namesakes.

// sameInstant allows for a program that has dropped a time's milliseconds.
func sameInstant(stored store.Time, exported time.Time) bool {
	return stored.Equal(exported) || stored.Truncate(time.Second).Equal(exported)
}

// isVersionOf tells whether a row was exported from the record with its id, which is nil if it has been deleted.
// The time of creation shows that or, where the file has lost it, a name that the record has had.
func isVersionOf(v intake.Version, r *row, history []Event) bool {
	switch {
	case v.Created.IsZero():
		hadName := func(event Event) bool { return sameCell(v.Name, event.Before[record.Name]) }
		return v.Name != "" && (sameCell(v.Name, r.get(record.Name)) || slices.ContainsFunc(history, hadName)) || r != nil && r.updated.Equal(v.Updated)
	case r != nil:
		return sameInstant(r.created, v.Created)
	}
	return len(history) > 0 && sameInstant(history[0].At, v.Created)
}

// traceExported finds the records of the exported rows in a batch.
func (im *importer) traceExported(ctx context.Context, e *editor, lines []line) error {
	o := im.object
	var exported []*line
	var ids []int64
	for i := range lines {
		if l := &lines[i]; l.Exported != nil && l.Problem == nil {
			exported, ids = append(exported, l), append(ids, l.Exported.ID)
		}
	}
	if len(exported) == 0 {
		return nil
	}
	if err := e.load(ctx, o, ids); err != nil {
		return err
	}
	var changed []int64
	for _, l := range exported {
		if r := e.loaded(o, l.Exported.ID); r == nil || !r.updated.Equal(l.Exported.Updated) {
			changed = append(changed, l.Exported.ID)
		}
	}
	histories, err := e.histories(ctx, o, changed)
	if err != nil {
		return err
	}
	if err := e.loadLinked(ctx, o, exported); err != nil {
		return err
	}
	var foreign []*line
	for _, l := range exported {
		r, history := e.loaded(o, l.Exported.ID), histories[l.Exported.ID]
		switch own := isVersionOf(l.Exported.Version, r, history); {
		case own && r != nil:
			err = im.keepEdits(ctx, e, l, r, history)
		case own:
			l.Problem, l.Ignored = deletedSince(o), true
		case r != nil && l.Exported.Created.IsZero():
			l.Problem = fmt.Errorf("the row has the id of %s, but not its name or its created_at; give one of them to edit it, or empty the id to add a new %s",
				im.mention(e, &r.Record), o.Name)
		case l.Exported.Repeated:
			l.Exported = nil // its id tells nothing
		default:
			foreign = append(foreign, l)
		}
		if err != nil {
			return err
		}
	}
	return im.traceForeign(ctx, e, foreign)
}

func deletedSince(o *record.Object) error {
	return fmt.Errorf("the %s was deleted after the export; to add it again, empty the row's id, or undo the deletion", o.Name)
}

func (e *editor) loadLinked(ctx context.Context, o *record.Object, lines []*line) error {
	for f := range o.Links() {
		if err := e.load(ctx, f.Link, linkIDs(f, lines)); err != nil {
			return err
		}
	}
	return nil
}

func linkIDs(f record.Field, lines []*line) (ids []int64) {
	for _, l := range lines {
		if id := l.Exported.LinkIDs.Link(f.Key); id != 0 {
			ids = append(ids, id)
		}
	}
	return ids
}

// sameCell allows for what programs do to text as they save a file.
func sameCell(a, b any) bool {
	textA, isText := a.(string)
	textB, _ := b.(string)
	return a == b || isText && sheet.Normalize(textA) == sheet.Normalize(textB)
}

// unseenBy tells which changes an exported version lacks: those made after it, and those of an import that was still running.
func unseenBy(v intake.Version, history []Event) func(Event) bool {
	generation := int64(forever)
	for _, event := range history {
		if sameInstant(event.At, v.Updated) {
			generation = min(generation, event.generation)
		}
	}
	return func(event Event) bool {
		return !v.Updated.IsZero() && (event.At.After(v.Updated) || event.generation > generation)
	}
}

// keepEdits leaves in a row only the cells that were edited, and of those the ones whose fields have not changed since.
func (im *importer) keepEdits(ctx context.Context, e *editor, l *line, exported *row, history []Event) error {
	schema, err := e.schema(ctx, im.object)
	if err != nil {
		return err
	}
	l.record, err = e.get(ctx, im.object, exported.ID)
	if op.CodeOf(err) == op.CodeNotFound {
		l.Problem, l.Ignored = deletedSince(im.object), true
		return nil
	} else if err != nil {
		return err
	}
	dated := !l.Exported.Updated.IsZero()
	base := rewind(schema, exported.Values, history, unseenBy(l.Exported.Version, history))
	im.noteEmptied(l, schema, base)
	maps.Copy(l.Patch, l.Exported.LinkIDs)
	maps.DeleteFunc(l.Patch, func(key string, v any) bool { return sameCell(v, base[key]) || sameCell(v, l.record.Values[key]) })
	for f := range im.object.Links() {
		if err := e.keepEditedKeys(ctx, l, f, base.Link(f.Key)); err != nil {
			return err
		}
	}
	if len(l.Patch)+len(l.Links) == 0 {
		return nil
	}
	if l.Exported.Repeated {
		l.Problem = fmt.Errorf("another row has the id %d too; to add this one as a new %s, empty its id", exported.ID, im.object.Name)
		return nil
	}
	changedSince := func(key string) bool {
		now := l.record.Values[key]
		return now != base[key] && (now != nil || exported == l.record)
	}
	for _, f := range schema.Fields {
		edit := l.Patch[f.Key]
		if edit == nil && l.Links[f.Key] == nil {
			continue
		}
		// Without its updated_at a row may be of any age, so an earlier value may be no edit at all.
		heldOnce := func(event Event) bool { return edit != nil && sameCell(edit, schema.Keyed(event.Before)[f.Key]) }
		var conflict string
		switch {
		case changedSince(f.Key), !dated && slices.ContainsFunc(history, heldOnce):
			conflict = f.Name
		case changedSince(f.Partner):
			conflict = f.Partner
		}
		if conflict != "" {
			mention := im.mention(e, &l.record.Record)
			im.problem(l.Line, fmt.Errorf("the %s of %s has changed since the export, so the file's %s is not applied", conflict, mention, f.Name), false)
			delete(l.Patch, f.Key)
			delete(l.Links, f.Key)
		} else if _, err := f.Read(edit); err != nil {
			l.Problem = err
		}
	}
	return nil
}

// noteEmptied reports the cells that someone has emptied, since an empty cell clears nothing.
func (im *importer) noteEmptied(l *line, schema record.Schema, base record.Values) {
	for _, key := range im.plan.Filled() {
		if base[key] != nil && l.Patch[key] == nil && l.record.Values[key] != nil && len(l.Misfits) == 0 {
			for name := range schema.Named(record.Values{key: nil}) {
				im.report.Notes.add(l.Line, "the empty cell leaves the %s as it is; clear it on the record", name)
			}
		}
	}
}

// keepEditedKeys drops what a row says of a linked record, unless someone has typed another's name, domain or id there.
func (e *editor) keepEditedKeys(ctx context.Context, l *line, f record.Field, linkedThen int64) error {
	keys := l.Links[f.Key]
	if r := e.loaded(f.Link, linkedThen); r != nil {
		maps.DeleteFunc(keys, func(key string, v any) bool { return sameCell(v, r.Values[key]) })
	}
	if len(keys) > 0 && linkedThen != 0 { // the linked record may have been renamed or deleted since
		if err := e.load(ctx, f.Link, []int64{linkedThen}); err != nil {
			return err
		}
		histories, err := e.histories(ctx, f.Link, []int64{linkedThen})
		if err != nil {
			return err
		}
		maps.DeleteFunc(keys, func(key string, v any) bool {
			return sameCell(v, e.loaded(f.Link, linkedThen).get(key)) ||
				slices.ContainsFunc(histories[linkedThen], func(event Event) bool { return sameCell(v, event.Before[key]) })
		})
	}
	if len(keys) == 0 || l.Patch[f.Key] != nil {
		delete(l.Links, f.Key)
	}
	return nil
}

// traceForeign finds the records that earlier imports made of other installations' rows, and of those that they link to.
func (im *importer) traceForeign(ctx context.Context, e *editor, lines []*line) error {
	ids := make([]int64, len(lines))
	for i, l := range lines {
		ids[i] = l.Exported.ID
	}
	byOrigin, err := e.readByOrigin(ctx, im.object, ids)
	if err != nil {
		return err
	}
	for _, l := range lines {
		for _, r := range byOrigin[l.Exported.ID] {
			if r.origin.created == originOf(l.Exported).created {
				l.record = r
			}
		}
	}
	for f := range im.object.Links() {
		if byOrigin, err = e.readByOrigin(ctx, f.Link, linkIDs(f, lines)); err != nil {
			return err
		}
		for _, l := range lines {
			// Several installations have a record of that id, so its name must agree too.
			named := func(r *row) bool { return sameCell(l.Links[f.Key][record.Name], r.Values[record.Name]) }
			candidates := byOrigin[l.Exported.LinkIDs.Link(f.Key)]
			if i := slices.IndexFunc(candidates, named); i >= 0 {
				l.Patch[f.Key] = float64(candidates[i].ID)
			}
		}
	}
	return nil
}

func originOf(x *intake.Exported) origin { return origin{x.ID, max(x.Created.Unix(), 0)} }

// readByOrigin returns the records that came from exported ones with these ids, the newest first.
func (e *editor) readByOrigin(ctx context.Context, o *record.Object, ids []int64) (map[int64][]*row, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	args := e.args(o)
	where := `origin_id` + oneOf(e.tx.Postgres, &args, ids) + ` ORDER BY +slot DESC`
	rows, err := e.read(ctx, o, where, args)
	if err != nil {
		return nil, err
	}
	byOrigin := map[int64][]*row{}
	for _, r := range rows {
		if alive, err := e.leadsSomewhere(ctx, r); err != nil {
			return nil, err
		} else if alive {
			byOrigin[r.origin.id] = append(byOrigin[r.origin.id], r)
		}
	}
	return byOrigin, nil
}

// foreignRow imports a row from another installation that has not been here before.
func (im *importer) foreignRow(ctx context.Context, e *editor, untouched *record.Pool, entry intake.Entry) error {
	r, _, err := e.match(untouched, entry.Probe)
	for r != nil && im.firstLine[r.ID] != 0 { // an earlier row has it
		untouched.Remove(&r.Record)
		r, _, err = e.match(untouched, entry.Probe)
	}
	if err != nil {
		return err
	}
	if r != nil {
		im.firstLine[r.ID] = entry.Line
		_, err := im.put(ctx, e, r, entry, false)
		return err
	}
	for _, key := range im.plan.Filled() {
		if entry.Patch[key] == nil {
			entry.Patch[key] = nil // it was empty there, so nothing is derived for it here
		}
	}
	if r, err = im.put(ctx, e, nil, entry, false); r != nil {
		r.origin = originOf(entry.Exported)
	}
	return err
}
