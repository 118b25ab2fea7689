package monitor

import (
	"context"
	"errors"

	"errand/internal/core/op"
	"errand/internal/core/store"
)

const checkColumns = `id, at, run, status, reason, spent, diff`

// CheckQuery asks for a page of a monitor's checks.
type CheckQuery struct {
	Ref
	Changed bool `json:"changed,omitempty" jsonschema:"Only those that found a change."`
	op.Paging
}

// Checks is one page of checks, newest first.
type Checks struct {
	Checks []Check `json:"checks"`
	op.More
}

func (s *Service) listChecks(ctx context.Context, c *op.Caller, in CheckQuery) (out Checks, err error) {
	m, err := find(ctx, s.db, c.Space, in.ID, "")
	if err != nil {
		return out, err
	}
	out.Checks, out.More, err = op.Page(in.Paging, func(c Check) int64 { return c.number }, func(below int64, limit int) ([]Check, error) {
		return store.All(ctx, s.db, (*Check).columns, `
			SELECT `+checkColumns+` FROM monitor_checks WHERE monitor = $1 AND id < $2 AND (changed OR NOT $3) ORDER BY id DESC LIMIT $4`, m.number, below, in.Changed, limit)
	})
	return out, err
}

// lastChange gives the latest check that found a change, or nil.
func (m *Monitor) lastChange(ctx context.Context, q store.Querier) (*Check, error) {
	check, err := store.One(ctx, q, (*Check).columns, `SELECT `+checkColumns+` FROM monitor_checks WHERE monitor = $1 AND changed ORDER BY at DESC, id DESC LIMIT 1`, m.number)
	if errors.Is(err, store.ErrNoRows) {
		return nil, nil
	}
	return &check, err
}
