package run

import (
	"cmp"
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
func (e *Engine) Launch(ctx context.Context, tx *store.Tx, c *op.Caller, r *session.Run) error {
	r.Agent = cmp.Or(r.Agent, agentOf(ctx, c))
	if r.Status != session.Running {
		return r.Insert(ctx, tx)
	}
	r.Stage = StageQueued
	if err := e.Ledger.Reserve(ctx, tx, c, r.ID, r.Ceiling, "Research"); err != nil {
		return err
	}
	if err := e.Jobs.Enqueue(ctx, tx, runJob{r.Space, r.ID}, nil); err != nil {
		return err
	}
	return r.Insert(ctx, tx)
}

// agentOf is the agent whose key or route made the call, or "".
func agentOf(ctx context.Context, c *op.Caller) string {
	if request := op.RequestFrom(ctx); request != nil {
		return cmp.Or(c.Agent, request.Agent)
	}
	return c.Agent
}
