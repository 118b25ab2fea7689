package session

import (
	"context"
	"slices"
	"strings"

	"errand/internal/base/value"
	"errand/internal/core/op"
	"errand/internal/core/store"
)

// List gives the caller's runs below a number, newest first. It keeps those that have the status, unless that is "",
// and whose question or address has each of the words, in any case and with or without accents.
func List(ctx context.Context, q store.Querier, c *op.Caller, status Status, words string, below int64, limit int) ([]Run, error) {
	const visible = `FROM runs WHERE space = $1 AND id < $2 AND status <> $3 AND $4 IN ('', status) AND $5 IN ('', agent) ORDER BY id DESC`
	wanted := strings.Fields(value.Fold(words))
	if len(wanted) == 0 {
		return store.All(ctx, q, (*Run).Columns, `SELECT `+RunColumns+` `+visible+` LIMIT $6`, c.Space, below, Expired, status, c.Agent, limit)
	}
	// Only the plans are searched, which are small beside the progress.
	var ids []string
	for r, err := range store.Each(ctx, q, func(r *Run) []any { return []any{&r.ID, store.JSON(&r.Plan)} },
		`SELECT name, plan `+visible, c.Space, below, Expired, status, c.Agent) {
		if err != nil {
			return nil, err
		}
		text := value.Fold(r.Query)
		if !slices.ContainsFunc(wanted, func(word string) bool { return !strings.Contains(text, word) }) {
			ids = append(ids, r.ID)
		}
		if len(ids) == limit {
			break
		}
	}
	runs := make([]Run, len(ids))
	for i, id := range ids {
		r, err := Load(ctx, q, c.Space, id, "")
		if err != nil {
			return nil, err
		}
		runs[i] = *r
	}
	return runs, nil
}
