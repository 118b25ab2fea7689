package run

import (
	"context"
	"net/http"
	"slices"

	"errand/internal/core/store"
	"errand/internal/research/crawl"
	"errand/internal/research/session"
)

// loadAncestors finds the run's parent, if it needs that, and the runs that hold the parent's pages.
func (w *worker) loadAncestors(ctx context.Context) error {
	if !w.run.Refresh && !w.run.Refinement { // it has its own copy of the parent's rows, so the parent may have expired
		runs, _, err := session.Lineage(ctx, w.DB, w.run)
		if err == nil {
			w.ancestors = runs[:len(runs)-1]
		}
		return err
	}
	var err error
	if w.parent, err = session.Load(ctx, w.DB, w.run.Space, w.run.Parent, ""); err != nil {
		return err
	}
	w.ancestors, _, err = session.Lineage(ctx, w.DB, w.parent)
	return err
}

// priorPage gives the copy of a page that the refreshed run had, without its body, or nil.
// Any failure to find one only costs a full request.
func (w *worker) priorPage(ctx context.Context, address string) *crawl.Document {
	if !w.run.Refresh {
		return nil
	}
	return w.parentsCopy(ctx, address)
}

// parentsPage gives the parent's copy of a page with its body, or nil. Release it after use.
func (w *worker) parentsPage(ctx context.Context, address string) *crawl.Document {
	stored := w.parentsCopy(ctx, address)
	if stored == nil {
		return nil
	}
	doc, err := stored.Load(ctx)
	if err != nil {
		return nil
	}
	return doc
}

func (w *worker) parentsCopy(ctx context.Context, address string) *crawl.Document {
	for _, r := range slices.Backward(w.ancestors) {
		if r.Refinement { // it fetched nothing
			continue
		}
		p, err := store.One(ctx, w.DB, (*session.Page).Columns, `SELECT `+session.PageColumns+` FROM pages WHERE run = $1 AND url = $2 ORDER BY id LIMIT 1`,
			r.Number, session.Storable(address, session.MaxURLBytes))
		if err != nil || p.Reply.Status != http.StatusOK || p.Reply.Rendered {
			continue
		}
		if doc, err := p.Copy(); err == nil {
			return doc
		}
	}
	return nil
}
