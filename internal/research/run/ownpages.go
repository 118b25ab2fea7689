package run

import (
	"context"
	"fmt"
	"hash/maphash"
	"net/http"
	"slices"
	"sync"

	"errand/internal/core/store"
	"errand/internal/research/columns"
	"errand/internal/research/crawl"
	"errand/internal/research/query"
	"errand/internal/research/session"
)

// ownPages opens the pages that columns are read from. A run pays for each once, whichever row or stage asks first.
type ownPages struct {
	*worker
	mu      sync.Mutex
	fetches map[uint64]*fetch // by a hash of the link
	// corrected are the earlier runs whose pages a correction reads, the latest first. So it gives what its trial showed, free.
	corrected []*session.Run
}

// A fetch is one attempt at a page. When it is done, the page is on its way to the store, unless it failed.
type fetch struct {
	done sync.WaitGroup
	err  error
}

// alreadyStored stands for the fetches of earlier stages and workers.
var alreadyStored = &fetch{}

func (w *worker) newOwnPages(ctx context.Context) (*ownPages, error) {
	p := &ownPages{worker: w, fetches: map[uint64]*fetch{}}
	for link, err := range store.Each(ctx, w.DB, store.Itself[string], `SELECT url FROM pages WHERE run = $1`, w.run.Number) {
		if err != nil {
			return nil, err
		}
		p.fetches[maphash.String(keySeed, link)] = alreadyStored
	}
	if !w.isCorrection() {
		return p, nil
	}
	runs, _, err := session.Lineage(ctx, w.DB, w.run)
	if err != nil {
		return nil, err
	}
	p.corrected = runs[:len(runs)-1]
	slices.Reverse(p.corrected)
	return p, nil
}

// isCorrection reports whether the run is an enrichment whose columns all have examples.
func (w *worker) isCorrection() bool {
	lacksExample := func(c query.Column) bool { return c.Example == nil }
	return len(w.run.Added) > 0 && !w.run.Refresh && !slices.ContainsFunc(w.columnsToFill(len(w.run.Aims)-1), lacksExample)
}

// open must be called from a task.
func (p *ownPages) open(ctx context.Context, aim int, link string, render bool) (*crawl.Document, error) {
	if !render {
		for _, r := range p.corrected {
			if doc, err := p.stored(ctx, r, link); err == nil {
				return doc, nil
			}
		}
	}
	key := maphash.String(keySeed, session.Storable(link, session.MaxURLBytes))
	if render {
		key = ^key
	}
	p.mu.Lock()
	attempt, begun := p.fetches[key]
	if !begun {
		attempt = &fetch{}
		attempt.done.Add(1)
		defer attempt.done.Done()
		p.fetches[key] = attempt
	}
	p.mu.Unlock()
	if !begun {
		var doc *crawl.Document
		doc, attempt.err = p.buy(ctx, aim, link, render)
		return doc, attempt.err
	}
	attempt.done.Wait()
	if attempt.err != nil {
		return nil, attempt.err
	}
	if attempt != alreadyStored {
		if err := p.postAndWait(ctx, func() {}); err != nil {
			return nil, err
		}
	}
	return p.stored(ctx, p.run, link)
}

func (p *ownPages) buy(ctx context.Context, aim int, link string, render bool) (*crawl.Document, error) {
	price, what := p.FetchPrice, "A page for columns"
	load := func() (*crawl.Document, error) { return p.Crawler.Fetch(ctx, link, p.priorPage(ctx, link)) }
	if render {
		price, what = p.RenderPrice, "A rendered page for columns"
		load = func() (*crawl.Document, error) { return p.Crawler.Render(ctx, link) }
	}
	if !p.budget.reserve(price) {
		return nil, columns.ErrCeiling
	}
	doc, err := load()
	if err != nil {
		p.budget.settle(price, 0)
		return nil, err
	}
	p.budget.settle(price, price)
	pages := session.PagesOf(aim, doc)
	p.post(0, func(context.Context) error {
		p.run.Filling.Pages++
		p.charge(&p.run.Filling.Spent, fmt.Sprint("columns page ", p.run.Filling.Pages), price, what)
		p.batch.pages = append(p.batch.pages, pages...)
		return nil
	})
	return doc, nil
}

// stored gives a run's copy of a page, unless the site refused it.
func (p *ownPages) stored(ctx context.Context, r *session.Run, link string) (*crawl.Document, error) {
	doc, err := session.LatestPage(ctx, p.DB, r.Number, link)
	if err == nil && doc.Status >= http.StatusMultipleChoices {
		doc.Release()
		return nil, fmt.Errorf("HTTP %d", doc.Status)
	}
	return doc, err
}
