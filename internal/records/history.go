package records

import (
	"cmp"
	"context"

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
)

// Cause is who made a change, and why.
type Cause struct {
	Actor      string `json:"actor"`
	Reason     string `json:"reason,omitempty"`
	ApprovalID int64  `json:"approval_id,omitempty"`
	ApprovedBy string `json:"approved_by,omitempty"`
	SourceURL  string `json:"source_url,omitempty"`
}

// An Event is one change in a record's history. Before and After hold the fields that changed.
type Event struct {
	At     store.Time `json:"at,omitzero"`
	Action Action     `json:"action"`
	Cause
	Before map[string]any `json:"before,omitempty"`
	After  map[string]any `json:"after,omitempty"`

	id int64
}

const historyColumns = `record_history (space, object, record_id, born, at, event)`

func (e *editor) log(ctx context.Context, r *row, action Action, before, after record.Values) error {
	schema, err := e.schema(ctx, r.object)
	event := Event{Action: action, Cause: e.cause, Before: schema.Named(before), After: schema.Named(after)}
	e.history = append(e.history, []any{e.space, r.object.Code, r.ID, e.generation, e.now.UnixMilli(), store.JSON(&event)})
	return err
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

// history also answers for a record that has been deleted.
func (s *Service) history(ctx context.Context, c *op.Caller, o *record.Object, in HistoryInput) (h History, err error) {
	const from = ` FROM record_history WHERE space = $1 AND object = $2 AND record_id = $3 AND born <= ` + generation
	if h.Total, err = store.Value[int64](ctx, s.DB, `SELECT count(*)`+from, c.Space, o.Code, in.ID); err != nil || h.Total == 0 {
		return History{}, cmp.Or(err, notFound(o, in.ID))
	}
	h.Events, h.More, err = op.Page(in.Paging, func(e Event) int64 { return e.id }, func(below int64, limit int) ([]Event, error) {
		return store.All(ctx, s.DB, func(e *Event) []any { return []any{&e.id, &e.At, store.JSON(e)} },
			`SELECT id, at, event`+from+` AND +id < $4 ORDER BY +id DESC LIMIT $5`, c.Space, o.Code, in.ID, below, limit)
	})
	return h, err
}
