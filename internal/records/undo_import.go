package records

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"errand/internal/core/approval"
	"errand/internal/core/op"
	"errand/internal/core/store"
	"errand/internal/records/record"
)

// ImportKey names an import.
type ImportKey struct {
	ID int64 `json:"import_id"`
}

// undoImport works on a stage, as the import did: nobody waits for it, and all of it takes effect at once.
func (s *Service) undoImport(ctx context.Context, c *op.Caller, in ImportKey) (report approval.Undo, err error) {
	err = s.staged(ctx, c.Space, Cause{Actor: c.Name, Reason: fmt.Sprint("Undid import ", in.ID)}, func(st *stage) (bool, error) {
		im, err := store.One(ctx, s.DB, (*Import).columns, `SELECT `+importColumns+published+` AND id = $2`, c.Space, in.ID)
		switch {
		case err != nil:
			return false, store.OrNotFound(err, "No import has the id %d", in.ID)
		case im.isWhollyUndone():
			return false, op.Conflict("The import has been undone already")
		case approval.UndoUntil(im.At).IsZero():
			return false, approval.TooOldToUndo("import")
		}
		if report, err = st.reverse(ctx, im); err != nil {
			return false, err
		}
		if !im.UndoneAt.IsZero() && report.KeptTotal > 0 && report.Reverted+report.Deleted == 0 {
			return false, op.Conflict("The import has been undone already, as far as it can be: %s", report.Kept[0].Why).With("kept", report.Kept)
		}
		added, err := s.unusedFields(ctx, c.Space, im)
		st.published = func(e *editor) error {
			if err := added.drop(ctx, e); err != nil {
				return err
			}
			im.UndoneAt, im.Kept = e.now, report.KeptTotal
			_, err := e.tx.Exec(ctx, `UPDATE record_imports SET undone_at = $2, summary = $3 WHERE id = $1`, im.ID, e.now, store.JSON(&im))
			return err
		}
		return true, err
	})
	if err != nil {
		return approval.Undo{}, err
	}
	return report, nil
}

// reverse stages the undoing of an import's changes, newest first.
func (st *stage) reverse(ctx context.Context, im Import) (report approval.Undo, err error) {
	for last := im.lastEvent; ; {
		events, err := readEvents(ctx, st.service.DB, `space = $1 AND born = $2 AND id > $3 AND id <= $4 ORDER BY id DESC LIMIT $5`,
			st.space, im.generation, im.afterEvent, last, undoBatch)
		if err != nil || len(events) == 0 {
			return report, err
		}
		before := report
		err = st.batch(ctx, func(e *editor) error {
			report = before // in case of a second attempt
			left, err := e.leftToUndo(ctx, im, events)
			if err != nil {
				return err
			}
			return undoer{editor: e, report: &report}.undo(ctx, left)
		})
		if err != nil {
			return report, err
		}
		last = events[len(events)-1].ID - 1
	}
}

// leftToUndo takes out of an import's changes what an earlier undo has reversed. Someone may have put that back on purpose.
func (e *editor) leftToUndo(ctx context.Context, im Import, events []Event) (left []Event, err error) {
	if im.UndoneAt.IsZero() {
		return events, nil
	}
	ids := make([]int64, len(events))
	for i, event := range events {
		ids[i] = event.recordID
	}
	args := store.Args{e.space, im.generation, e.generation}
	later, err := readEvents(ctx, e.tx, `+space = $1 AND born > $2 AND born < $3 AND approval_id IS NULL AND record_id`+oneOf(e.tx.Postgres, &args, ids), args...)
	undone := map[int64][]Event{}
	for _, event := range later {
		if event.Reason == e.cause.Reason {
			undone[event.recordID] = append(undone[event.recordID], event)
		}
	}
	for _, event := range events {
		if slices.ContainsFunc(undone[event.recordID], func(undo Event) bool { return undo.Action == Delete }) {
			continue
		}
		event.Before = maps.Clone(event.Before)
		for _, undo := range undone[event.recordID] {
			for name := range undo.Before {
				delete(event.Before, name)
			}
		}
		left = append(left, event)
	}
	return left, err
}

// undoBatch is smaller than an import's, since its events' sizes are not known beforehand.
const undoBatch = 250

// addedFields are the custom fields that an import added and that, with it undone, no record uses.
type addedFields struct {
	object *record.Object
	unused []record.Field
	// lastEvent is the newest change that the search for uses has seen.
	lastEvent int64
}

// unusedFields looks through the staged generation. That is the slow part, and needs no lock.
func (s *Service) unusedFields(ctx context.Context, space op.Space, im Import) (added addedFields, err error) {
	if added.object, err = record.Find(im.Object); err != nil || len(im.NewFields) == 0 {
		return added, err
	}
	err = s.inspect(ctx, space, func(e *editor) error {
		e.generation++
		schema, err := readSchemaAt(ctx, e.tx, added.object, `$3`, space, added.object.Code, im.generation)
		if err != nil {
			return err
		}
		earlier, err := readSchemaAt(ctx, e.tx, added.object, `$3`, space, added.object.Code, im.generation-1)
		if err != nil {
			return err
		}
		var fields []record.Field
		for _, name := range im.NewFields {
			_, wasThere := earlier.Lookup(name) // added by someone else while the file was read
			if f, exists := schema.Lookup(name); exists && !wasThere {
				fields = append(fields, f)
			}
		}
		if added.unused, err = e.unusedSince(ctx, added.object, im.afterEvent, fields); err != nil {
			return err
		}
		added.lastEvent, err = store.Value[int64](ctx, e.tx, lastEventInSpace, space)
		return err
	})
	return added, err
}

// unusedSince returns those of the fields that no record uses which has changed after an event.
func (e *editor) unusedSince(ctx context.Context, o *record.Object, event int64, fields []record.Field) (unused []record.Field, err error) {
	if len(fields) == 0 {
		return nil, nil
	}
	counts, uses, targets := make([]string, len(fields)), make([]int64, len(fields)), make([]any, len(fields))
	for i, f := range fields {
		counts[i], targets[i] = `count(comparable ->> '`+f.Key+`')`, &uses[i]
	}
	_, err = store.One(ctx, e.tx, func(*struct{}) []any { return targets }, `SELECT `+strings.Join(counts, ", ")+` FROM record_history changes CROSS JOIN records
		WHERE changes.space = $1 AND changes.object = $2 AND id > $4 AND `+slotsOfEvent+` AND $3 BETWEEN records.born AND until`, append(e.args(o), event)...)
	for i, f := range fields {
		if uses[i] == 0 {
			unused = append(unused, f)
		}
	}
	return unused, err
}

// drop deletes the fields, but for those that a segment uses, or a record has come to use since the search.
func (added addedFields) drop(ctx context.Context, e *editor) error {
	if len(added.unused) == 0 {
		return nil
	}
	o := added.object
	changed, err := store.All(ctx, e.tx, store.Itself[int64], `SELECT record_id FROM record_history WHERE `+ownedBy+` AND id > $3`, e.space, o.Code, added.lastEvent)
	if err != nil {
		return err
	}
	if err := e.load(ctx, o, changed); err != nil {
		return err
	}
	for _, f := range added.unused {
		segments, err := e.segmentsWithout(ctx, o, f)
		if err != nil {
			return err
		}
		hasValue := func(id int64) bool { return e.loaded(o, id).get(f.Key) != nil }
		if len(segments) > 0 || slices.ContainsFunc(changed, hasValue) {
			continue
		}
		if err := e.dropField(ctx, o, f); err != nil {
			return err
		}
	}
	return nil
}
