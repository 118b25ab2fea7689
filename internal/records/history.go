package records

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"errand/internal/core/op"
	"errand/internal/core/store"
	"errand/internal/records/record"
)

// Action is what a change does to a record.
type Action string

const (
	Create Action = "create"
	Update Action = "update"
	Delete Action = "delete"
	Merge  Action = "merge"
	// Restore brings back a record that was deleted or merged.
	Restore Action = "restore"
)

// Cause is who made a change, and why.
type Cause struct {
	Actor      string            `json:"actor"`
	Reason     string            `json:"reason,omitempty"`
	ApprovalID int64             `json:"approval_id,omitempty"`
	ApprovedBy string            `json:"approved_by,omitempty"`
	ImportID   int64             `json:"import_id,omitempty"`
	SourceURL  string            `json:"source_url,omitempty"`
	Sources    map[string]string `json:"sources,omitempty" jsonschema:"By field, the page that a value comes from, where that is not source_url."`
}

// An Event is one change in a record's history. Before and After hold the fields that changed.
type Event struct {
	ID     int64      `json:"change_id,omitempty"`
	At     store.Time `json:"at,omitzero"`
	Action Action     `json:"action"`
	Cause
	Before map[string]any `json:"before,omitempty"`
	After  map[string]any `json:"after,omitempty"`
	Of     int64          `json:"of,omitempty" jsonschema:"The id of the record that was changed, if that has since been merged into this one."`
	// Into is set on a record that was merged, and MergedFrom on the one that it was merged into.
	Into       int64 `json:"into,omitempty"`
	MergedFrom int64 `json:"merged_from,omitempty"`
	Steps      int   `json:"other_changes,omitempty" jsonschema:"How many changes to other records came with this deletion or merge."`

	object   *record.Object
	recordID int64
	// generation is the first that sees the change.
	generation int64
}

const eventColumns = `id, at, event, record_id, born, object`

func (e *Event) columns() []any {
	return []any{&e.ID, &e.At, store.JSON(e), &e.recordID, &e.generation, objectCode{&e.object}}
}

// objectCode scans an object's number.
type objectCode struct{ object **record.Object }

func (c objectCode) Scan(src any) error {
	for _, o := range record.Objects {
		if src == int64(o.Code) {
			*c.object = o
			return nil
		}
	}
	return fmt.Errorf("no object has the code %v", src)
}

// lastEventInSpace selects the id of a space's newest change. One space's changes commit in the order of their ids, since its editors take turns.
const lastEventInSpace = `SELECT coalesce((SELECT id FROM record_history WHERE space = $1 ORDER BY id DESC LIMIT 1), 0)`

// slotsOfEvent joins a change with the versions of its record.
const slotsOfEvent = `slot BETWEEN 2 * record_id AND 2 * record_id + 1`

const historyColumns = `record_history (space, object, record_id, born, at, approval_id, event)`

func (e *editor) log(ctx context.Context, r *row, event Event, before, after record.Values) error {
	schema, err := e.schema(ctx, r.object)
	event.Cause, event.Before, event.After = e.cause, schema.Named(before), schema.Named(after)
	e.history = append(e.history, []any{e.space, r.object.Code, r.ID, e.generation, r.updated.UnixMilli(), orNull(e.cause.ApprovalID), store.JSON(&event)})
	return err
}

// histories reads the changes to some records, oldest first, by the records' ids.
func (e *editor) histories(ctx context.Context, o *record.Object, ids []int64) (map[int64][]Event, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	args := e.args(o)
	query := `SELECT ` + eventColumns + ` FROM record_history WHERE ` + ownedBy + ` AND born <= $3 AND record_id` + oneOf(e.tx.Postgres, &args, ids) + ` ORDER BY +id`
	events, err := store.All(ctx, e.tx, (*Event).columns, query, args...)
	byRecord := map[int64][]Event{}
	for _, event := range events {
		byRecord[event.recordID] = append(byRecord[event.recordID], event)
	}
	return byRecord, err
}

// rewind returns the values that a record had without the changes in its history that are later.
// An import's change takes effect after the writes that were made while it ran, so those may follow it there.
func rewind(schema record.Schema, values record.Values, history []Event, later func(Event) bool) record.Values {
	first := slices.IndexFunc(history, later)
	if first < 0 {
		return values
	}
	for _, event := range slices.Backward(history[first:]) {
		values = values.With(schema.Keyed(event.Before))
	}
	for _, event := range history[first:] {
		if !later(event) {
			values = values.With(schema.Keyed(event.After))
		}
	}
	return values
}

// HistoryInput asks for the changes to one record.
type HistoryInput struct {
	Key
	op.Paging
}

// History is a page of a record's changes, newest first.
type History struct {
	Events []Event `json:"history"`
	Extent
}

// history also answers for a record that has been deleted. It holds the changes to the records that were merged into this one.
func (s *Service) history(ctx context.Context, c *op.Caller, o *record.Object, in HistoryInput) (h History, err error) {
	err = s.inspect(ctx, c.Space, func(e *editor) error {
		if err := e.checkHistory(ctx, c, o, in.ID); err != nil {
			return err
		}
		ids, err := e.parts(ctx, o, in.ID)
		if err != nil {
			return err
		}
		args := e.args(o)
		from := ` FROM record_history WHERE ` + ownedBy + ` AND born <= $3 AND record_id` + oneOf(e.tx.Postgres, &args, ids)
		if h.Total, err = store.Value[int64](ctx, e.tx, `SELECT count(*)`+from, args...); err != nil || h.Total == 0 {
			return cmp.Or(err, notFound(o, in.ID))
		}
		h.Events, h.More, err = op.Page(in.Paging, func(e Event) int64 { return e.ID }, func(below int64, limit int) ([]Event, error) {
			query := `SELECT ` + eventColumns + from + ` AND +id < ` + args.Add(below) + ` ORDER BY +id DESC LIMIT ` + args.Add(limit)
			return store.All(ctx, e.tx, (*Event).columns, query, args...)
		})
		return err
	})
	for i, event := range h.Events {
		if event.recordID != in.ID {
			h.Events[i].Of = event.recordID
		}
	}
	return h, err
}

// parts lists a record's id, and those of all the records that were merged into it.
func (e *editor) parts(ctx context.Context, o *record.Object, id int64) ([]int64, error) {
	ids := []int64{id}
	for next := ids; len(next) > 0; {
		args := e.args(o)
		where := `merged_into` + oneOf(e.tx.Postgres, &args, next)
		merged, err := e.read(ctx, o, where, args)
		if err != nil {
			return nil, err
		}
		next = idsOf(merged)
		ids = append(ids, next...)
	}
	return ids, nil
}

// checkHistory keeps an activity's history from those who may not view all that it has ever linked to.
func (e *editor) checkHistory(ctx context.Context, c *op.Caller, o *record.Object, id int64) error {
	if !o.Timeline || c.Scopes.Has(anyView) {
		return nil
	}
	if err := e.load(ctx, o, []int64{id}); err != nil {
		return err
	}
	histories, err := e.histories(ctx, o, []int64{id})
	var scopes op.Scopes
	if r := e.loaded(o, id); r != nil {
		scopes = o.Scopes(r.Values)
	}
	for _, event := range histories[id] {
		scopes |= o.Scopes(event.Before)
	}
	if !c.Scopes.Has(scopes) {
		return notFound(o, id)
	}
	return err
}
