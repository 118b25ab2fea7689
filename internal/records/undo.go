package records

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"errand/internal/core/approval"
	"errand/internal/core/op"
	"errand/internal/core/store"
	"errand/internal/records/record"
)

// An undoer reverses changes from the history. What it does goes into the history too.
type undoer struct {
	*editor
	report *approval.Undo
}

func (u undoer) leave(event Event, field, format string, args ...any) {
	u.report.Leave(approval.Kept{Object: event.object.Name, ID: event.recordID, Field: field, Why: fmt.Sprintf(format, args...)})
}

// undo reverses events, which come newest first. Creations wait to the end, when the links to their records are gone.
func (u undoer) undo(ctx context.Context, events []Event) error {
	ids, created := map[*record.Object][]int64{}, map[*record.Object][]Event{}
	for _, event := range events {
		ids[event.object] = append(ids[event.object], event.recordID)
	}
	for o, ids := range ids {
		if err := u.load(ctx, o, ids); err != nil {
			return err
		}
	}
	for _, event := range events {
		var err error
		switch event.Action {
		case Create, Restore:
			created[event.object] = append(created[event.object], event)
		case Update:
			err = u.revert(ctx, event)
		case Delete, Merge:
			err = u.restore(ctx, event)
		}
		if err != nil {
			return err
		}
	}
	for _, o := range slices.Backward(record.Objects) {
		if err := u.uncreate(ctx, o, created[o]); err != nil {
			return err
		}
	}
	return nil
}

// live returns the record that an event changed, or reports that it is gone.
func (u undoer) live(event Event) *row {
	switch r := u.loaded(event.object, event.recordID); {
	case r == nil:
		u.leave(event, "", "it has been deleted since")
	case r.MergedInto != 0:
		u.leave(event, "", "it has been merged into %s %d since", event.object.Name, r.MergedInto)
	default:
		return r
	}
	return nil
}

// revert gives back their old values to the fields that still have their new ones.
func (u undoer) revert(ctx context.Context, event Event) error {
	schema, err := u.schema(ctx, event.object)
	r := u.live(event)
	if err != nil || r == nil {
		return err
	}
	before, after, patch := schema.Keyed(event.Before), schema.Keyed(event.After), record.Values{}
	changedSince := func(key string) bool {
		was, inEvent := before[key]
		return inEvent && r.Values[key] != after[key] && r.Values[key] != was
	}
	name := r.Values.Text(record.Name)
	for _, f := range schema.Fields {
		switch was, inEvent := before[f.Key]; {
		case !inEvent || r.Values[f.Key] == was:
		case changedSince(f.Key):
			u.leave(event, f.Name, "the %s of %.60q has changed since", f.Name, name)
		case changedSince(f.Partner):
			u.leave(event, f.Name, "the %s of %.60q goes with its %s, which has changed since", f.Name, name, f.Partner)
		default:
			patch[f.Key] = was
		}
	}
	if err := u.dropDeadLinks(ctx, event, patch); err != nil {
		return err
	}
	changed, err := u.update(ctx, r, r.Values.With(patch))
	if changed {
		u.report.Reverted++
	}
	return err
}

// dropDeadLinks takes out of values the links to records that are gone, and follows those to merged ones.
func (u undoer) dropDeadLinks(ctx context.Context, event Event, values record.Values) error {
	for f := range event.object.Links() {
		if values[f.Key] == nil {
			continue
		}
		switch target, err := u.get(ctx, f.Link, values.Link(f.Key)); {
		case op.CodeOf(err) == op.CodeNotFound:
			u.leave(event, f.Name, "the %s %d that it linked to has been deleted", f.Link.Name, values.Link(f.Key))
			delete(values, f.Key)
		case err != nil:
			return err
		default:
			values[f.Key] = float64(target.ID)
		}
	}
	return nil
}

// restore brings back a deleted or merged record, with its id and its time of creation.
func (u undoer) restore(ctx context.Context, event Event) error {
	o, id := event.object, event.recordID
	schema, err := u.schema(ctx, o)
	if err != nil {
		return err
	}
	if err := u.flush(ctx); err != nil {
		return err
	}
	histories, err := u.histories(ctx, o, []int64{id})
	if err != nil {
		return err
	}
	history := histories[id]
	if history[len(history)-1].ID != event.ID {
		return u.restoreLinks(ctx, event)
	}
	values := record.Values{}.With(schema.Keyed(event.Before))
	linked := maps.Clone(values)
	if err := u.dropDeadLinks(ctx, event, values); err != nil {
		return err
	}
	for f := range o.Links() {
		if linked[f.Key] != nil && values[f.Key] == nil {
			values = values.With(o.Unlinked(values, f.Key, f.Link))
		}
	}
	r := u.loaded(o, id)
	if r == nil {
		r = &row{object: o, slot: 2 * id, born: u.generation, until: forever, created: history[0].At, updated: event.At}
	}
	r.Record, u.rows[id] = record.Record{ID: id}, r
	u.set(r, values)
	u.report.Restored++
	return u.log(ctx, r, Event{Action: Restore}, nil, values)
}

// restoreLinks gives a record that is back already the links whose own records came back only after it.
func (u undoer) restoreLinks(ctx context.Context, event Event) error {
	links := Event{object: event.object, recordID: event.recordID, Before: map[string]any{}}
	if r := u.loaded(event.object, event.recordID); r != nil && r.MergedInto == 0 {
		for f := range event.object.Links() {
			if was := event.Before[f.Name]; was != nil && r.Values[f.Key] == nil {
				links.Before[f.Name] = was
			}
		}
	}
	if len(links.Before) == 0 {
		u.leave(event, "", "it has been brought back already")
		return nil
	}
	return u.revert(ctx, links)
}

// uncreate deletes the records that events created, unless they have been changed or linked to since.
func (u undoer) uncreate(ctx context.Context, o *record.Object, events []Event) error {
	if len(events) == 0 {
		return nil
	}
	ids := make([]int64, len(events))
	for i, event := range events {
		ids[i] = event.recordID
	}
	schema, err := u.schema(ctx, o)
	if err != nil {
		return err
	}
	inUse, err := u.linkedTo(ctx, o, ids)
	if err != nil {
		return err
	}
	histories, err := u.histories(ctx, o, ids)
	if err != nil {
		return err
	}
	for _, event := range events {
		r := u.loaded(o, event.recordID)
		if r == nil || u.live(event) == nil {
			continue
		}
		original := rewind(schema, r.Values, histories[r.ID], func(other Event) bool { return other.ID > event.ID })
		switch name := r.Values.Text(record.Name); {
		case !maps.Equal(original, r.Values):
			u.leave(event, "", "%.60q has been changed since, so it stays", name)
		case inUse[r.ID]:
			u.leave(event, "", "other records link to %.60q, so it stays", name)
		default:
			u.report.Deleted++
			if err := u.removeUnlinked(ctx, r); err != nil {
				return err
			}
		}
	}
	return nil
}

// removeUnlinked deletes a record that no current one links to. One that a running import has staged may.
func (u undoer) removeUnlinked(ctx context.Context, r *row) error {
	if u.staging || u.importer == "" {
		return u.drop(ctx, r, 0)
	}
	return u.remove(ctx, r)
}

// linkedTo tells which of some records others link to, or were merged into.
func (e *editor) linkedTo(ctx context.Context, o *record.Object, ids []int64) (map[int64]bool, error) {
	if err := e.flush(ctx); err != nil {
		return nil, err
	}
	linked := map[int64]bool{}
	columns := map[string]bool{"merged_into": true}
	for _, link := range o.Linkers() {
		columns[link] = true
	}
	for column := range columns {
		args := store.Args{e.generation}
		query := `SELECT DISTINCT ` + column + ` FROM records WHERE $1 BETWEEN born AND until AND ` + column + oneOf(e.tx.Postgres, &args, ids)
		found, err := store.All(ctx, e.tx, store.Itself[int64], query, args...)
		if err != nil {
			return nil, err
		}
		for _, id := range found {
			linked[id] = true
		}
	}
	return linked, nil
}

func readEvents(ctx context.Context, q store.Querier, where string, args ...any) ([]Event, error) {
	return store.All(ctx, q, (*Event).columns, `SELECT `+eventColumns+` FROM record_history WHERE `+where, args...)
}

// undoCard reverses an approved card, in the transaction that marks it as undone.
func (s *Service) undoCard(ctx context.Context, tx *store.Tx, card *approval.Card) (report approval.Undo, err error) {
	e, err := s.edit(ctx, tx, card.Proposer.Space, Cause{Actor: card.UndoneBy, Reason: fmt.Sprint("Undid card ", card.ID)})
	if err != nil {
		return report, err
	}
	events, err := readEvents(ctx, tx, `space = $1 AND approval_id = $2 ORDER BY +id DESC`, e.space, card.ID)
	if err != nil {
		return report, err
	}
	if err := (undoer{editor: e, report: &report}).undo(ctx, events); err != nil {
		return report, err
	}
	return report, e.flush(ctx)
}

// ChangeKey names one change in a record's history.
type ChangeKey struct {
	ID int64 `json:"change_id"`
}

// undoChange reverses one change. A deletion or a merge is reversed with what it did to other records.
func (s *Service) undoChange(ctx context.Context, c *op.Caller, in ChangeKey) (report approval.Undo, err error) {
	err = s.write(ctx, c, func(e *editor) error {
		e.cause.Reason, report = fmt.Sprint("Undid change ", in.ID), approval.Undo{}
		events, err := e.wholeChange(ctx, in.ID)
		if err != nil {
			return err
		}
		if approval.UndoUntil(events[0].At).IsZero() {
			return approval.TooOldToUndo("change")
		}
		if err := (undoer{editor: e, report: &report}).undo(ctx, events); err != nil {
			return err
		}
		if report.Restored+report.Reverted+report.Deleted > 0 {
			return nil
		}
		why := "it has been undone already"
		if len(report.Kept) > 0 {
			why = report.Kept[0].Why
		}
		return op.Conflict("Nothing was undone: %s", why).With("kept", report.Kept)
	})
	return report, err
}

// wholeChange returns an event and those that came with it, newest first. A space's events are in the order that they were made.
func (e *editor) wholeChange(ctx context.Context, id int64) ([]Event, error) {
	events, err := readEvents(ctx, e.tx, `space = $1 AND id = $2 AND born <= $3`, e.space, id, e.generation)
	if err == nil && len(events) == 0 {
		return nil, op.NotFound("No change has the id %d", id)
	}
	if err == nil && events[0].MergedFrom != 0 { // the merge itself comes next
		events, err = readEvents(ctx, e.tx, `space = $1 AND id > $2 ORDER BY id LIMIT 1`, e.space, id)
	}
	if err != nil {
		return nil, err
	}
	return readEvents(ctx, e.tx, `space = $1 AND id <= $2 ORDER BY id DESC LIMIT $3`, e.space, events[0].ID, 1+events[0].Steps)
}
