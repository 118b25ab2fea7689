package reader

import (
	"context"
	"fmt"
	"net/url"

	"errand/internal/research/crawl"
)

// maxRefreshes is how many meta refreshes are followed, as redirects are.
const maxRefreshes = 3

// Load is how far the reading of a page went, which decides its price.
type Load int

// The loads, cheapest first.
const (
	NotLoaded Load = iota
	Fetched
	Rendered
)

// Options say how a page is fetched and written.
type Options struct {
	Format Format
	// NoBrowser, if set, is the reason why the page may not be rendered.
	NoBrowser error
}

// Fetch reads the page at an address, and masks the address's credentials in all that it gives.
// It tells what was loaded even if that could not be read.
func Fetch(ctx context.Context, crawler *crawl.Crawler, address string, options Options) (Page, Load, error) {
	var credentials crawl.Credentials
	address = credentials.Take(address)
	read, load, err := follow(crawl.WithCredentials(ctx, credentials), crawler, address, options)
	// The crawler has masked the reply, but it cannot see into a PDF or an escape.
	read.Title, read.Content = credentials.Hide(read.Title), credentials.Hide(read.Content)
	return read, load, err
}

func follow(ctx context.Context, crawler *crawl.Crawler, address string, options Options) (Page, Load, error) {
	load := NotLoaded
	for hops := 0; ; hops++ {
		doc, err := crawler.Fetch(ctx, address, nil)
		if err != nil {
			return Page{}, load, err
		}
		load = Fetched
		read, err := Read(ctx, &doc.Page, options.Format)
		var moved *url.URL
		if err == nil && len(read.Content) < littleText && kindOf(&doc.Page) == "text/html" {
			moved = crawl.MovedTo(doc)
		}
		doc.Release()
		switch {
		case err != nil:
			return Page{}, load, err
		case moved != nil && hops < maxRefreshes:
			address = moved.String()
		case read.needsBrowser:
			return render(ctx, crawler, read, options)
		default:
			return read, load, nil
		}
	}
}

// render loads a shell again in the browser. If that cannot be done, what the shell itself says is better than nothing.
func render(ctx context.Context, crawler *crawl.Crawler, shell Page, options Options) (Page, Load, error) {
	var doc *crawl.Document
	err := options.NoBrowser
	if err == nil {
		doc, err = crawler.Render(ctx, shell.URL)
	}
	switch {
	case err != nil && shell.Content == "":
		return Page{}, Fetched, err
	case err != nil:
		shell.Note = fmt.Sprintf("Scripts were not run, so this may not be all: %v.", err)
		return shell, Fetched, nil
	}
	defer doc.Release()
	read, err := Read(ctx, &doc.Page, options.Format)
	read.Note = doc.Cut
	return read, Rendered, err
}
