package session

import (
	"context"
	"slices"
	"strings"

	"errand/internal/base/value"
	"errand/internal/core/op"
	"errand/internal/core/store"
)

// A Choice picks runs. Each part that is set must hold.
type Choice struct {
	Status Status
	// Words must all be in the question or address, in any case and with or without accents.
	Words string
	// Latest keeps only the newest run of each origin, and RelatedTo only the runs of that run's origin.
	Latest    bool
	RelatedTo string
}

// List gives the caller's runs below a number, newest first.
func List(ctx context.Context, q store.Querier, c *op.Caller, which Choice, below int64, limit int) ([]Run, error) {
	const visible = `FROM runs WHERE space = $1 AND id < $2 AND status <> $3 AND $4 IN ('', status) AND $5 IN ('', agent)
		AND NOT ($6 AND EXISTS (SELECT 1 FROM runs later WHERE later.origin = runs.origin AND later.id > runs.id))
		AND ($7 = '' OR origin = (SELECT origin FROM runs WHERE name = $7)) ORDER BY id DESC`
	args := []any{c.Space, below, Expired, which.Status, c.Agent, which.Latest, which.RelatedTo}
	wanted := strings.Fields(value.Fold(which.Words))
	if len(wanted) == 0 {
		return store.All(ctx, q, (*Run).Columns, `SELECT `+RunColumns+` `+visible+` LIMIT $8`, append(args, limit)...)
	}
	// Only the plans are searched, which are small beside the progress.
	var ids []string
	for r, err := range store.Each(ctx, q, func(r *Run) []any { return []any{&r.ID, store.JSON(&r.Plan)} },
		`SELECT name, plan `+visible, args...) {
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
