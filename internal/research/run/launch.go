package run

import (
	"context"
	"fmt"

	"errand/internal/core/op"
	"errand/internal/core/store"
	"errand/internal/research/session"
)

// BuysNothing says why r's ceiling cannot pay for one page, or returns "".
func (e *Engine) BuysNothing(r *session.Run) string {
	least, what := e.FetchPrice, "one page"
	if price := e.live.Provider.Price(); price > 0 && len(r.LatestAim().URLs) == 0 && !r.LatestAim().Found {
		least, what = least+price, "one search and one page"
	}
	if r.Ceiling >= least {
		return ""
	}
	return fmt.Sprintf("a ceiling of %s buys nothing: %s would cost %s", r.Ceiling, what, least)
}

// Launch stores a run and, unless it abstains, reserves its ceiling and queues its job.
func (e *Engine) Launch(ctx context.Context, tx *store.Tx, c *op.Caller, r *session.Run) (err error) {
	if r.Status == session.Running {
		r.Stage = stageReading
		if !r.LatestAim().Found {
			r.Stage = stageFinding
		}
		if err := e.Ledger.Reserve(ctx, tx, c, r.ID, r.Ceiling, "Research"); err != nil {
			return err
		}
		if err := e.Jobs.Enqueue(ctx, tx, runJob{r.Space, r.ID}, nil); err != nil {
			return err
		}
	}
	r.Number, err = store.Value[int64](ctx, tx, `
		INSERT INTO runs (name, space, status, ceiling, parent, series, plan, progress, worker, created_at, touched_at, finished_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, 0, $9, $9, $10) RETURNING id`,
		r.ID, r.Space, r.Status, r.Ceiling, r.ParentNumber, r.Series, store.JSON(&r.Plan), store.JSON(&r.Progress), r.Created, r.Finished)
	return err
}
