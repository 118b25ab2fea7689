package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"errand/internal/core/egress"
	"errand/internal/research/columns"
	"errand/internal/research/crawl"
	"errand/internal/research/extract"
	"errand/internal/research/query"
)

const (
	// pagesAtOnce is how many pages --each holds and compares at a time.
	pagesAtOnce = 16
	// rowsAtOnce is how many rows' own pages are read side by side.
	rowsAtOnce = 8
)

// columns reads the names of --columns, each of which may end in ":type".
func (c *extractCmd) columns() (named []query.Column) {
	for _, text := range c.Columns {
		name, kind, _ := strings.Cut(text, ":")
		named = append(named, query.Column{Name: strings.TrimSpace(name), Type: strings.TrimSpace(kind)})
	}
	return named
}

func (c *extractCmd) validateColumns() error {
	if len(c.Sources) > 1 && !c.Each {
		return errors.New("extract reads one list; to get one row from each of several pages, add --each")
	}
	if c.Each && c.Recipe+c.SaveRecipe+c.Guidance != "" {
		return errors.New("--recipe, --save-recipe and --guidance are for a list, and --each reads pages that are each about one thing")
	}
	if err := query.ValidateColumns(c.columns()); err != nil {
		return fmt.Errorf("--columns: %w", err)
	}
	return nil
}

// readEach gives one row for each source. A page that cannot be read gets a row with no values, so that the order holds.
func (c *extractCmd) readEach(ctx context.Context, network *egress.Egress, out *rowPrinter) (extraction, error) {
	result := extraction{Status: crawl.OK}
	crawlers := map[string]*crawl.Crawler{}
	for sources := range slices.Chunk(c.Sources, pagesAtOnce) {
		pages := make([]extract.Page, len(sources))
		for i, source := range sources {
			var err error
			pages[i], err = c.loadPage(ctx, network, crawlers, source)
			if failure, ok := errors.AsType[*crawl.Failure](err); ok && ctx.Err() == nil {
				result.Status, result.Reason, result.failed = crawl.Partial, pages[i].URL.Redacted()+": "+failure.Reason, true
				fmt.Fprintln(os.Stderr, printable(result.Reason))
			} else if err != nil {
				return result, err
			} else if !pages[i].IsHTML() {
				return result, fmt.Errorf("--each reads web pages, and %s is data or another kind of file", printable(source))
			}
		}
		rows, err := columns.Each(pages, c.Entity, c.columns())
		if err == nil {
			err = out.add(rows)
		}
		if err != nil {
			return result, err
		}
		result.Pages += len(pages)
	}
	return result, nil
}

// loadPage reads a file or fetches an address. The page has its URL even if the fetch failed.
func (c *extractCmd) loadPage(ctx context.Context, network *egress.Egress, crawlers map[string]*crawl.Crawler, source string) (extract.Page, error) {
	if !isURL(source) {
		return savedPage(source, c.BaseURL, c.ContentType)
	}
	site, err := crawl.ParseURL(source)
	if err != nil {
		return extract.Page{}, fmt.Errorf("%s: %w", source, err)
	}
	if crawlers[site.Host] == nil {
		crawlers[site.Host] = crawl.New(crawl.Config{Client: network.CrawlTrusting(site), HostRate: c.HostRate})
	}
	doc, err := crawlers[site.Host].Fetch(ctx, site.String(), nil)
	if err != nil {
		return extract.Page{URL: site}, err
	}
	return doc.Page, nil
}

// newFiller fills --columns from the rows' own pages. With no crawler it looks in the rows alone.
func (c *extractCmd) newFiller(crawler *crawl.Crawler, advisor extract.Advisor) *columns.Filler {
	filler := &columns.Filler{Entity: c.Entity, Columns: c.columns()}
	filler.Open = func(ctx context.Context, link string, render bool) (*crawl.Document, error) {
		if crawler == nil {
			return nil, errors.New("a file makes no request")
		}
		if render {
			return crawler.Render(ctx, link)
		}
		return crawler.Fetch(ctx, link, nil)
	}
	if model, ok := advisor.(*modelAdvisor); ok {
		filler.Point = model.point
	}
	return filler
}

// fill fills the columns of rows that are on one page, which is not fetched again.
func fill(ctx context.Context, filler *columns.Filler, rows []extract.Row, page extract.Page) {
	if len(filler.Columns) == 0 || len(rows) == 0 {
		return
	}
	fetch := filler.Open
	defer func() { filler.Open = fetch }()
	filler.Open = func(ctx context.Context, link string, render bool) (*crawl.Document, error) {
		if link == rows[0].Source.URL && !render {
			return &crawl.Document{Page: page, Requested: link}, nil
		}
		return fetch(ctx, link, render)
	}
	pointers := make([]*extract.Row, len(rows))
	for i := range rows {
		pointers[i] = &rows[i]
	}
	batch := filler.Batch(ctx, pointers)
	var group errgroup.Group
	group.SetLimit(rowsAtOnce)
	for i := range rows {
		group.Go(func() error { batch.Fill(ctx, i); return nil })
	}
	_ = group.Wait() // no task fails
}

func (a *modelAdvisor) point(ctx context.Context, q columns.Question) []columns.Pointer {
	a.asking.Lock()
	defer a.asking.Unlock()
	pointers, cost, err := columns.AskModel(ctx, a.client, q, a.left)
	a.left -= cost
	if cost > 0 || err == nil {
		fmt.Fprintf(os.Stderr, "%s looked for the columns of %s, for %s\n", a.client.Name(), printable(q.Subject), cost)
	}
	return pointers
}
