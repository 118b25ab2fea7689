package run

import (
	"context"
	"fmt"
	"hash/maphash"
	"net/http"
	"sync"

	"errand/internal/core/store"
	"errand/internal/research/columns"
	"errand/internal/research/crawl"
	"errand/internal/research/session"
)

// ownPages opens the pages that columns are read from. A run pays for each once, whichever row or stage asks first.
type ownPages struct {
	*worker
	mu      sync.Mutex
	fetches map[uint64]*fetch // by a hash of the link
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
	return p, nil
}

// open must be called from a task.
func (p *ownPages) open(ctx context.Context, aim int, link string, render bool) (*crawl.Document, error) {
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
	return p.stored(ctx, link)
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

// stored gives the run's latest copy of a page, which is the rendered one if there is one.
func (p *ownPages) stored(ctx context.Context, link string) (*crawl.Document, error) {
	id, err := store.Value[int64](ctx, p.DB, `SELECT id FROM pages WHERE run = $1 AND url = $2 ORDER BY id DESC LIMIT 1`, p.run.Number, session.Storable(link, session.MaxURLBytes))
	if err != nil {
		return nil, err
	}
	doc, err := session.LoadPage(ctx, p.DB, id)
	if err == nil && doc.Status >= http.StatusMultipleChoices {
		doc.Release()
		return nil, fmt.Errorf("HTTP %d", doc.Status)
	}
	return doc, err
}
