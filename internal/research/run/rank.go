package run

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"errand/internal/research/judge"
	"errand/internal/research/query"
	"errand/internal/research/session"
)

// needsRanking tells whether a query asks for more than ordering each row by its own rank.
func needsRanking(a *session.Aim) bool {
	return a.Question != nil && (a.Question.Limit > 0 || hasTies(a.Question.Sort))
}

// rankRows does what takes all of a run's rows: it breaks ties by the sort's later fields, and applies the limit.
// It starts from scratch each time, since rows that came or were decided since may have moved the others.
func (w *worker) rankRows(ctx context.Context) error {
	if !slices.ContainsFunc(w.run.Aims, needsRanking) {
		return nil
	}
	ids, err := w.candidatesInOrder(ctx)
	if err != nil {
		return err
	}
	cutoffs := make([]*judge.Cutoff, len(w.run.Aims))
	for i, a := range w.run.Aims {
		cutoffs[i] = &judge.Cutoff{Limit: a.Parsed().Limit}
		if a.SharesLimit {
			cutoffs[i] = cutoffs[i-1]
		}
	}
	place := 0
	return w.editRows(ctx, session.RowsByID(ctx, w.DB, ids), func(s *session.StoredRow) error {
		place++
		return w.editVerdict(s, func(v *judge.Verdict) {
			v.Unplace()
			cutoffs[w.run.Sources[s.Source].Aim].Place(v)
		}, func(v judge.Verdict) float64 {
			if len(v.Ties) > 0 {
				return float64(place)
			}
			return v.Rank
		})
	})
}

// candidatesInOrder gives the ids of the rows that nothing but a limit rejects, in their sort's order.
func (w *worker) candidatesInOrder(ctx context.Context) ([]int64, error) {
	type candidate struct {
		id    int64
		place judge.Verdict
	}
	var candidates []candidate
	for s, err := range session.InArrivalOrder(ctx, w.DB, w.run.Number, 0) {
		if err != nil {
			return nil, err
		}
		a := w.run.Aims[w.run.Sources[s.Source].Aim]
		mayBeCutOff := s.Verdict == session.Rejected && strings.Contains(s.Data, judge.PlaceCheck)
		if !needsRanking(a) || s.Verdict > session.Unchecked && !mayBeCutOff {
			continue
		}
		v := judge.Verdict{Rank: s.Rank}
		if mayBeCutOff || hasTies(a.Question.Sort) {
			if _, v, err = s.Findings(); err != nil {
				return nil, err
			}
			if mayBeCutOff && !v.Unplace() {
				continue
			}
		}
		candidates = append(candidates, candidate{s.ID, judge.Verdict{Rank: v.Rank, Ties: v.Ties}})
	}
	slices.SortFunc(candidates, func(a, b candidate) int { return cmp.Or(judge.Compare(a.place, b.place), cmp.Compare(a.id, b.id)) })
	ids := make([]int64, len(candidates))
	for i, c := range candidates {
		ids[i] = c.id
	}
	return ids, nil
}

func hasTies(sort query.Sort) bool { return strings.Contains(string(sort), ",") }

// editVerdict changes a stored row's verdict, and then its rank.
func (w *worker) editVerdict(s *session.StoredRow, edit func(*judge.Verdict), rank func(judge.Verdict) float64) error {
	findings, v, err := s.Findings()
	if err != nil {
		return err
	}
	s.TakeVerdict(findings)
	edit(&v)
	return w.change(s, func() error {
		err := s.SetFindings(findings, v)
		s.Rank = rank(v)
		return err
	})
}
