package session

import (
	"context"

	"errand/internal/core/store"
)

// A Layout is how people have arranged a table's columns. All the runs that build on one search share it.
type Layout struct {
	Labels map[string]string `json:"labels,omitempty" jsonschema:"A heading for each field. An empty one restores the field's own name."`
	Shown  map[string]bool   `json:"shown,omitempty" jsonschema:"True shows a field in the dashboard. False hides it there, and in sheets exported with as_shown."`
}

// Hides tells whether someone has hidden the field.
func (l Layout) Hides(field string) bool {
	shown, chosen := l.Shown[field]
	return chosen && !shown
}

// LoadLayout reads the run's layout.
func (r *Run) LoadLayout(ctx context.Context, q store.Querier) (Layout, error) {
	return store.One(ctx, q, func(l *Layout) []any { return []any{store.JSON(l)} }, `SELECT layout FROM runs WHERE id = $1`, r.Number)
}

// SaveLayout stores a layout for the run, and for every run of the same origin.
func (r *Run) SaveLayout(ctx context.Context, tx *store.Tx, l Layout) error {
	_, err := tx.Exec(ctx, `UPDATE runs SET layout = $1 WHERE origin = (SELECT origin FROM runs WHERE id = $2)`, store.JSON(&l), r.Number)
	return err
}

// CountRelated counts the other runs of the same origin.
func (r *Run) CountRelated(ctx context.Context, q store.Querier) (int, error) {
	return store.Value[int](ctx, q, `
		SELECT COUNT(*) FROM runs WHERE origin = (SELECT origin FROM runs WHERE id = $1) AND id <> $1 AND status <> $2`, r.Number, Expired)
}
