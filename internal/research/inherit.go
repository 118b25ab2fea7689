package research

import (
	"context"
	"time"

	"errand/internal/research/crawl"
	"errand/internal/research/extract"
)

// blankForGood tells whether a page has held no list for so long that it is more than maintenance.
func (h history) blankForGood() bool {
	return !h.BlankSince.IsZero() && time.Since(h.BlankSince.Time) > 24*time.Hour
}

// settled tells whether the reading shows all that the source lists now, so that other rows are gone.
func (src *source) settled() bool {
	switch at := src.Cursor; {
	case at.Status == crawl.Empty && extract.SaysEmpty(at.Reason):
		return true
	case at.Status == crawl.Empty, at.BrokeOff:
		return src.blankForGood()
	}
	return src.Cursor.Status == crawl.OK
}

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
		s.keys = keysOf(row.Row)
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

func (r *run) staleSources() (reasons []string) {
	for _, src := range r.Sources {
		if src.Stale > 0 {
			reasons = append(reasons, storable(src.URL, 150)+": "+src.Cursor.Reason)
		}
	}
	return reasons
}
