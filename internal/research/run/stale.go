package run

import (
	"context"

	"errand/internal/research/session"
)

// keepStaleRows keeps the wanted stored rows of the refreshed run, as stale rows.
func (w *worker) keepStaleRows(ctx context.Context, wanted func(*session.StoredRow) bool) error {
	for s, err := range session.InArrivalOrder(ctx, w.DB, w.run.ParentNumber, w.run.Inherited) {
		if err != nil {
			return err
		}
		if w.run.Inherited = s.ID; !wanted(s) {
			continue
		}
		row, err := s.Decode()
		if err != nil {
			return err
		}
		// It merges anew, under the id that its source gave it.
		row.ID, row.Sources, row.Stale = s.Identity, nil, true
		if err := s.Set(row); err != nil {
			return err
		}
		s.Keys = keysOf(row.Row)
		if err := w.add(ctx, s); err != nil {
			return err
		}
		w.run.FieldKinds.Observe(row)
		w.run.Sources[s.Source].Stale++
		if len(w.batch.added) == session.ScanBatch {
			if err := w.commit(ctx); err != nil {
				return err
			}
		}
	}
	return w.commit(ctx)
}
