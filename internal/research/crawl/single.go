package crawl

import (
	"context"
	"net/url"
)

// Render loads one page in the browser, under the same rules as Fetch. Any error is a *Failure.
func (c *Crawler) Render(ctx context.Context, url string) (*Document, error) {
	doc, err := c.render(ctx, url)
	if err != nil {
		return nil, asFailure(err)
	}
	return doc, nil
}

// MovedTo gives the other page to which a meta refresh sends its reader at once, or nil.
func MovedTo(doc *Document) *url.URL {
	moved := readLanding(doc).moved
	if moved == nil || moved.String() == doc.URL.String() {
		return nil
	}
	return moved
}
