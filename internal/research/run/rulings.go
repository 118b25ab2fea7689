package run

import (
	"context"
	"slices"

	"errand/internal/research/judge"
	"errand/internal/research/session"
)

// applyRulings gives a refresh's rows the rulings that were made on them before.
func (w *worker) applyRulings(ctx context.Context) error {
	if !w.run.Refresh {
		return nil
	}
	rulings, err := w.run.Rulings(ctx, w.DB)
	if err != nil || len(rulings) == 0 {
		return err
	}
	byCluster, err := w.matchRulings(ctx, rulings)
	if err != nil {
		return err
	}
	keys := w.criterionKeys()
	return w.editRows(ctx, session.InArrivalOrder(ctx, w.DB, w.run.Number, 0), func(s *session.StoredRow) error {
		ruling, ruled := byCluster[s.Cluster]
		if !ruled || s.Verdict == session.Merged {
			return nil
		}
		if id := s.RowID(); id != ruling.RowID { // so that a refinement of this run finds it
			ruling.RowID = id
			w.batch.rulings = append(w.batch.rulings, ruling)
		}
		aim := w.run.Sources[s.Source].Aim
		return w.editVerdict(s, func(v *judge.Verdict) (rank float64) {
			if !slices.ContainsFunc(v.Checks, judge.Check.Ruled) { // an earlier worker may have got this far
				ruling.Apply(v, keys[aim])
			}
			return rankAfter(w.run.Aims[aim], *v)
		})
	})
}

// matchRulings finds the ruling on each record, whichever of its sources' rows it was made on.
func (w *worker) matchRulings(ctx context.Context, rulings map[string]session.Ruling) (map[int64]session.Ruling, error) {
	byCluster, unlinked := map[int64]session.Ruling{}, map[string][]int64{}
	for s, err := range session.InArrivalOrder(ctx, w.DB, w.run.Number, 0) {
		if err != nil {
			return nil, err
		}
		title := session.TitleKey(s.Title())
		if ruling, found := rulings[s.RowID()]; found && session.TitleKey(ruling.Title) == title {
			byCluster[s.Cluster] = ruling
		}
		if !s.Linked() {
			unlinked[title] = append(unlinked[title], s.Cluster)
		}
	}
	byTitle := map[string][]session.Ruling{}
	for _, ruling := range rulings {
		if title := session.TitleKey(ruling.Title); !ruling.Linked && len(unlinked[title]) == 1 {
			byTitle[title] = append(byTitle[title], ruling)
		}
	}
	for title, made := range byTitle {
		cluster := unlinked[title][0]
		_, foundByID := byCluster[cluster]
		disagree := slices.ContainsFunc(made, func(other session.Ruling) bool { return other.Qualified != made[0].Qualified })
		if !foundByID && !disagree {
			byCluster[cluster] = made[0]
		}
	}
	return byCluster, nil
}

// criterionKeys gives those of each aim.
func (w *worker) criterionKeys() (keys [][]string) {
	for _, a := range w.run.Aims {
		keys = append(keys, session.CriterionKeys(a.Parsed().Criteria))
	}
	return keys
}
