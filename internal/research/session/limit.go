package session

import (
	"context"
	"iter"
	"slices"

	"errand/internal/core/store"
)

// AwaitsLimit tells whether the run may hold more qualified rows than a limit allows, since that is applied at its end.
func (r *Run) AwaitsLimit() bool {
	return r.Status == Running && slices.ContainsFunc(r.Aims, func(a *Aim) bool { return a.Parsed().Limit > 0 })
}

// RankedWithinLimit is Ranked without the qualified rows that the run has yet to reject for being past a limit.
func (r *Run) RankedWithinLimit(ctx context.Context, q store.Querier, rows Span) iter.Seq2[*StoredRow, error] {
	if !r.AwaitsLimit() {
		return Ranked(ctx, q, r.Number, rows)
	}
	return func(yield func(*StoredRow, error) bool) {
		shown := map[int]int{} // by aim
		for s, err := range Ranked(ctx, q, r.Number, rows) {
			if err == nil && s.Verdict == Qualified {
				aim := r.limitingAim(s.Source)
				shown[aim]++
				if limit := r.Aims[aim].Parsed().Limit; limit > 0 && shown[aim] > limit {
					continue
				}
			}
			if !yield(s, err) {
				return
			}
		}
	}
}

// limitingAim is the first of the aims that share a limit with a source's.
func (r *Run) limitingAim(source int) int {
	aim := len(r.Aims) - 1 // a source that was found since r was loaded is the latest aim's
	if source < len(r.Sources) {
		aim = r.Sources[source].Aim
	}
	for r.Aims[aim].SharesLimit {
		aim--
	}
	return aim
}
