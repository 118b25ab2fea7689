package run

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"errand/internal/base/filter"
	"errand/internal/research/judge"
	"errand/internal/research/query"
	"errand/internal/research/session"
)

// needsRanking tells whether a query asks for more than ordering each row by its own rank.
func needsRanking(a *session.Aim) bool {
	return a.Question != nil && (a.Question.Limit > 0 || hasTies(a.Question.Sort))
}

func hasTies(sort query.Sort) bool { return strings.Contains(string(sort), ",") }

// A candidate is a row that nothing but a limit rejects.
type candidate struct {
	id        int64
	order     judge.Verdict // only its Rank and Ties
	place     int
	cutoff    *judge.Cutoff
	pastLimit bool // as it is stored
}

// rankRows does what takes all of a run's rows: it breaks ties by the sort's later fields, and applies the limit.
// It starts from scratch each time, since rows that came or were decided since may have moved the others.
func (w *worker) rankRows(ctx context.Context) error {
	if !slices.ContainsFunc(w.run.Aims, needsRanking) {
		return nil
	}
	candidates, err := w.candidatesInOrder(ctx)
	if err != nil {
		return err
	}
	// Order matters only until a limit is reached. The other rows are written as they lie on disk, which is several times faster.
	var others []candidate
	for batch := range slices.Chunk(candidates, session.ScanBatch) {
		var contested []candidate
		for _, c := range batch {
			switch {
			case c.cutoff.Limit > 0 && !c.cutoff.Full():
				contested = append(contested, c)
			case !c.pastLimit:
				others = append(others, c)
			}
		}
		if err := w.placeRows(ctx, contested); err != nil {
			return err
		}
	}
	slices.SortFunc(others, func(a, b candidate) int { return cmp.Compare(a.id, b.id) })
	return w.placeRows(ctx, others)
}

func (w *worker) placeRows(ctx context.Context, candidates []candidate) error {
	if len(candidates) == 0 {
		return nil
	}
	ids := make([]int64, len(candidates))
	for i, c := range candidates {
		ids[i] = c.id
	}
	return w.editRows(ctx, session.RowsByID(ctx, w.DB, ids), func(s *session.StoredRow) error {
		c := candidates[0]
		candidates = candidates[1:]
		return w.editVerdict(s, func(v *judge.Verdict) (rank float64) {
			v.Unplace()
			c.cutoff.Place(v)
			if len(v.Ties) > 0 && v.Truth != filter.No {
				return float64(c.place)
			}
			return v.Rank
		})
	})
}

func (w *worker) candidatesInOrder(ctx context.Context) (candidates []candidate, _ error) {
	cutoffs := make([]*judge.Cutoff, len(w.run.Aims))
	for i, a := range w.run.Aims {
		cutoffs[i] = &judge.Cutoff{Limit: a.Parsed().Limit}
		if a.SharesLimit {
			cutoffs[i] = cutoffs[i-1]
		}
	}
	for s, err := range session.InArrivalOrder(ctx, w.DB, w.run.Number, 0) {
		if err != nil {
			return nil, err
		}
		aim := w.run.Sources[s.Source].Aim
		c := candidate{id: s.ID, order: s.Order(), cutoff: cutoffs[aim], pastLimit: s.PastLimit()}
		if needsRanking(w.run.Aims[aim]) && (s.Verdict <= session.Unchecked || c.pastLimit) {
			candidates = append(candidates, c)
		}
	}
	slices.SortFunc(candidates, func(a, b candidate) int { return cmp.Or(judge.Compare(a.order, b.order), cmp.Compare(a.id, b.id)) })
	for i := range candidates {
		candidates[i].place = i
	}
	return candidates, nil
}

// editVerdict changes a stored row's verdict, and gives the row the rank that edit returns.
func (w *worker) editVerdict(s *session.StoredRow, edit func(*judge.Verdict) (rank float64)) error {
	findings, v, err := s.Findings()
	if err != nil {
		return err
	}
	s.TakeVerdict(findings)
	edited := *s
	rank := edit(&v)
	if err := edited.SetFindings(findings, v); err != nil {
		return err
	}
	edited.Rank = rank
	if edited == *s {
		return nil
	}
	return w.change(s, func() error { *s = edited; return nil })
}

// A reachedLimit is the place of the last qualified row that an aim's limit takes.
type reachedLimit struct {
	aim  *session.Aim
	last judge.Verdict
}

// excludes tells whether a row would be past the limit even if it qualified. A nil limit excludes none.
func (l *reachedLimit) excludes(s *session.StoredRow) bool {
	if l == nil {
		return false
	}
	order := s.Order()
	return order.Ranked() && rankAfter(l.aim, order) > l.last.Rank
}

// reachedLimits gives, by aim, each limit that the qualified rows already fill, unless columns may yet reorder them.
func (w *worker) reachedLimits(ctx context.Context) (map[int]*reachedLimit, error) {
	limits, counts := map[int]*reachedLimit{}, map[int]int{}
	if !slices.ContainsFunc(w.run.Aims, needsRanking) || slices.ContainsFunc(w.run.Aims, sortsByColumn) {
		return limits, nil
	}
	for s, err := range session.Ranked(ctx, w.DB, w.run.Number, session.QualifiedRows) {
		if err != nil {
			return nil, err
		}
		aim := w.run.Sources[s.Source].Aim
		counts[aim]++
		if a := w.run.Aims[aim]; counts[aim] == a.Parsed().Limit {
			limits[aim] = &reachedLimit{a, s.Order()}
		}
	}
	return limits, nil
}
