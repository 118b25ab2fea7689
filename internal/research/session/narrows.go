package session

import (
	"context"
	"errors"

	"errand/internal/core/op"
	"errand/internal/core/store"
	"errand/internal/research/query"
)

// LoadNarrows reads the criteria that the caller's follow-ups have left in force on the run.
func (r *Run) LoadNarrows(ctx context.Context, q store.Querier, c *op.Caller) ([]query.Criterion, error) {
	narrows, err := store.One(ctx, q, func(all *[]query.Criterion) []any { return []any{store.JSON(all)} },
		`SELECT criteria FROM narrows WHERE run = $1 AND member = $2 AND key_id = $3`, r.Number, c.Member, c.Key)
	if errors.Is(err, store.ErrNoRows) {
		return nil, nil
	}
	return narrows, err
}

// SaveNarrows replaces the caller's narrows.
func (r *Run) SaveNarrows(ctx context.Context, db *store.DB, c *op.Caller, narrows []query.Criterion) error {
	_, err := db.Exec(ctx, `
		INSERT INTO narrows (run, member, key_id, criteria) VALUES ($1, $2, $3, $4)
		ON CONFLICT (run, member, key_id) DO UPDATE SET criteria = $4`, r.Number, c.Member, c.Key, store.JSON(&narrows))
	return err
}

// inheritNarrows keeps people's narrows on a run that has its parent's rows and no others: to them it is the same table.
// A key has asked for a new session, and starts it with none.
func (r *Run) inheritNarrows(ctx context.Context, tx *store.Tx) error {
	if !r.Refinement && len(r.Added) == 0 {
		return nil
	}
	_, err := tx.Exec(ctx, `
		INSERT INTO narrows (run, member, key_id, criteria)
		SELECT CAST($1 AS BIGINT), member, key_id, criteria FROM narrows WHERE run = $2 AND key_id = 0`, r.Number, r.ParentNumber)
	return err
}
