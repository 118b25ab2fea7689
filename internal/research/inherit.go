package research

import "context"

// inherit keeps the wanted sightings of the refreshed run, as stale rows.
func (w *worker) inherit(ctx context.Context, wanted func(*sighting) bool) error {
	for s, err := range arrivals(ctx, w.DB, w.run.parent, w.run.Inherited) {
		if err != nil {
			return err
		}
		if w.run.Inherited = s.id; !wanted(s) {
			continue
		}
		row, err := s.row()
		if err != nil {
			return err
		}
		// It merges anew, under the id that its source gave it.
		row.ID, row.Sources, row.Stale = s.identity, nil, true
		if err := s.set(row); err != nil {
			return err
		}
		s.keys = keysOf(row)
		if err := w.add(ctx, s); err != nil {
			return err
		}
		w.run.Census.observe(row)
		w.run.Sources[s.source].Stale++
		if len(w.batch.added) == scanBatch {
			if err := w.commit(ctx); err != nil {
				return err
			}
		}
	}
	return w.commit(ctx)
}
