package run

import (
	"context"

	"errand/internal/research/session"
)

// keepStaleRows keeps the wanted rows of the refreshed run, marked as stale.
func (w *worker) keepStaleRows(ctx context.Context, wanted func(*session.StoredRow) bool) error {
	return w.editRows(ctx, session.InArrivalOrder(ctx, w.DB, w.parent.Number, w.run.Inherited), func(s *session.StoredRow) error {
		w.run.Inherited = s.ID
		if !wanted(s) {
			return nil
		}
		row, err := s.Decode()
		if err != nil {
			return err
		}
		row.Sources, row.Stale = nil, true // it merges anew
		if !w.keepsIDs() {
			row.ID = s.Identity
		}
		if err := s.Set(row); err != nil {
			return err
		}
		s.Keys = keysOf(row.Row)
		w.run.FieldKinds.Observe(row)
		w.run.Sources[s.Source].Stale++
		w.run.Build, w.run.KeptIDs = w.parent.Build, w.run.KeptIDs || w.parent.KeptIDs
		return w.add(ctx, s)
	})
}
