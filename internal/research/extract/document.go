package extract

import (
	"cmp"
	"context"
	"net/url"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"errand/internal/base/value"
	"errand/internal/research/extract/dom"
)

// MaxBytes is the largest body that Read takes, counted after decompression.
const MaxBytes = 32 << 20

// HTML parses the page as HTML, the first time that it is called. Copies of p
// that are made afterwards share the result, and Read uses it.
func (p *Page) HTML() (*dom.Document, error) {
	var err error
	if p.parsed == nil {
		p.parsed, err = dom.Parse(p.Body, p.Header.Get("Content-Type"), p.URL)
	}
	return p.parsed, err
}

// A document is a page ready to be read.
type document struct {
	page       Page
	address    *url.URL   // where it was served
	root       *html.Node // nil unless the page is HTML
	base       *url.URL   // what its links are relative to
	source     Source
	stopped    func() error // why the work should end early, if it should
	frames     []*url.URL
	tags       int
	language   string
	title      string           // its <title>, and the one that it gives for sharing
	declared   string           // its Open Graph type
	convention value.Convention // what the page's language says of its numbers and dates
}

func newDocument(ctx context.Context, page Page) *document {
	address := cmp.Or(page.URL, &url.URL{})
	return &document{page: page, stopped: ctx.Err, address: address, base: address, source: Source{URL: address.String(), FetchedAt: page.FetchedAt}}
}

func (d *document) parseHTML() error {
	parsed, err := d.page.HTML()
	if err != nil {
		return err
	}
	d.root, d.base, d.tags, d.frames = parsed.Root, parsed.Base, parsed.Tags, parsed.Frames
	d.language, d.convention = strings.ToLower(parsed.Language), value.Locale(parsed.Language)
	d.title, d.declared = parsed.Title+" "+parsed.ShareTitle, parsed.Type
	return nil
}

func (d *document) spelling() value.Convention { return d.convention }

// subject is the page's address, title and first heading.
func (d *document) subject() string {
	subject := d.source.URL
	for el := range d.root.Descendants() {
		if el.DataAtom == atom.Title || el.DataAtom == atom.H1 {
			subject += " " + dom.Text(el)
		}
		if el.DataAtom == atom.H1 {
			break
		}
	}
	return subject
}
