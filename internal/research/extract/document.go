package extract

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"net/url"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
	"golang.org/x/net/html/charset"

	"errand/internal/base/value"
	"errand/internal/research/extract/dom"
)

// Limits on a page. Past them Read refuses it.
const (
	// MaxBytes is the largest body, counted after decompression.
	MaxBytes = 32 << 20
	// maxTags bounds memory, which goes by elements rather than by bytes.
	maxTags = 3_000_000
	// maxDepth is the HTML parser's own limit on nesting.
	maxDepth = 512
	// maxBase is the longest <base> that is honoured, since every link copies it.
	maxBase = 2048
)

// A document is a page ready to be read.
type document struct {
	page       Page
	address    *url.URL   // where it was served
	root       *html.Node // nil unless the page is HTML
	base       *url.URL   // what its links are relative to
	source     Source
	tags       int
	language   string
	title      string           // its <title>, and the one that it gives for sharing
	declared   string           // its Open Graph type
	convention value.Convention // what the page's language says of its numbers and dates
}

func newDocument(page Page) *document {
	address := cmp.Or(page.URL, &url.URL{})
	return &document{page: page, address: address, base: address, source: Source{URL: address.String(), FetchedAt: page.FetchedAt}}
}

func (d *document) parseHTML() error {
	page := d.page
	if d.tags = bytes.Count(page.Body, []byte("<")); d.tags > maxTags {
		return fmt.Errorf("%w: it has more than %d tags", ErrTooLarge, maxTags)
	}
	var text io.Reader = bytes.NewReader(page.Body)
	// Only the first kilobyte is sniffed, and other encodings are all but never valid UTF-8.
	encoding, name, _ := charset.DetermineEncoding(page.Body, page.Header.Get("Content-Type"))
	if name != "utf-8" && (name != "windows-1252" || !utf8.Valid(page.Body)) {
		text = encoding.NewDecoder().Reader(text)
	}
	root, err := html.Parse(text)
	if err != nil {
		if strings.Contains(err.Error(), "stack of elements") { // the parser has no error value for it
			return fmt.Errorf("%w: its elements are nested more than %d deep", ErrTooLarge, maxDepth)
		}
		return fmt.Errorf("reading the page: %w", err)
	}
	d.root = root
	d.readHead()
	return nil
}

// subject is the page's address, title and first heading.
func (d *document) subject() string {
	subject := d.source.URL
	for el := range d.root.Descendants() {
		if el.DataAtom == atom.Title || el.DataAtom == atom.H1 {
			subject += " " + textOf(el)
		}
		if el.DataAtom == atom.H1 {
			break
		}
	}
	return subject
}

// readHead takes the language, the type and the first <base>, which a stray character before it pushes into the body.
func (d *document) readHead() {
	const headElements = 1000
	seen := 0
	for el := range d.root.Descendants() {
		switch el.DataAtom {
		case atom.Html:
			d.language = strings.ToLower(dom.Attr(el, "lang"))
			d.convention = value.Locale(dom.Attr(el, "lang"))
		case atom.Meta:
			switch dom.Attr(el, "property") {
			case "og:type":
				d.declared = strings.TrimPrefix(strings.ToLower(dom.Attr(el, "content")), "og:")
			case "og:title":
				d.title += " " + tidy(dom.Clip(dom.Attr(el, "content")))
			}
		case atom.Title:
			if el.Namespace == "" {
				d.title += " " + dom.Clip(textOf(el))
			}
		case atom.Base:
			href := strings.TrimSpace(dom.Attr(el, "href"))
			if base, err := d.base.Parse(href); err == nil && d.base == d.address && href != "" && len(href) <= maxBase && (isWeb(base) || base.Scheme == d.address.Scheme) {
				d.base = base
			}
		}
		if seen++; seen > headElements {
			return
		}
	}
}
