// Package sitetest serves small made-up sites on loopback, for tests of what crawls them.
package sitetest

import (
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
)

// A Site serves pages that a test may change at any time. It answers conditional requests.
type Site struct {
	URL string

	mu       sync.Mutex
	handlers map[string]http.HandlerFunc
	requests []*http.Request
}

// New starts a site with no pages.
func New(tb testing.TB) *Site {
	tb.Helper()
	site := &Site{handlers: map[string]http.HandlerFunc{}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		site.mu.Lock()
		site.requests = append(site.requests, r)
		handler := site.handlers[r.RequestURI]
		if handler == nil {
			handler = site.handlers[r.URL.Path]
		}
		site.mu.Unlock()
		if handler == nil {
			handler = http.NotFound
		}
		handler(w, r)
	}))
	tb.Cleanup(server.Close)
	site.URL = server.URL
	return site
}

// Handle answers a path, with or without its query.
func (s *Site) Handle(path string, handler http.HandlerFunc) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.handlers[path] = handler
}

// Page serves body at path.
func (s *Site) Page(path, body string) { s.Handle(path, Serve(body)) }

// Fail answers path with an error status.
func (s *Site) Fail(path string, status int) {
	s.Handle(path, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) })
}

// Shop serves products as a catalog at /shop, /shop?page=2 and so on, and returns its address.
func (s *Site) Shop(products []Product, perPage int) string {
	path, number := "/shop", 1
	for page := range slices.Chunk(products, perPage) {
		next := ""
		if number*perPage < len(products) {
			next = fmt.Sprint("/shop?page=", number+1)
		}
		s.Page(path, List(page, next))
		path, number = next, number+1
	}
	return s.URL + "/shop"
}

// Requests returns the requests so far whose path and query start with prefix.
func (s *Site) Requests(prefix string) []*http.Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.requests), func(r *http.Request) bool { return !strings.HasPrefix(r.RequestURI, prefix) })
}

// Serve answers with body as HTML, or with 304 to a client that has it.
func Serve(body string) http.HandlerFunc {
	tag := fmt.Sprintf(`"%.8x"`, sha256.Sum256([]byte(body)))
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Etag", tag)
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		if r.Header.Get("If-None-Match") == tag {
			w.WriteHeader(http.StatusNotModified)
			return
		}
		_, _ = io.WriteString(w, body)
	}
}

// A Product is one card of a shop.
type Product struct {
	Name  string
	Price float64
}

// Path is the product's own page.
func (p Product) Path() string { return "/p/" + strings.ReplaceAll(p.Name, " ", "-") }

// Products makes count products: "Kettle K000" at $10, "Kettle K001" at $11 and so on.
func Products(kind string, count int) []Product {
	products := make([]Product, count)
	for i := range products {
		products[i] = Product{fmt.Sprintf("%s K%03d", kind, i), float64(10 + i)}
	}
	return products
}

// List is a catalog page. next is its link to the next page, or "".
func List(products []Product, next string) string {
	var page strings.Builder
	page.WriteString(`<!doctype html><title>Catalog</title><nav><a href="/">Home</a> <a href="/help">Help</a></nav><main><ul class="grid">`)
	for _, p := range products {
		fmt.Fprintf(&page, `<li class="card"><a href="%s"><h2>%s</h2></a><span class="price">$%.2f</span></li>`, p.Path(), p.Name, p.Price)
	}
	page.WriteString(`</ul>`)
	if next != "" {
		fmt.Fprintf(&page, `<div class="pager"><a rel="next" href="%s">Next</a></div>`, next)
	}
	return page.String() + `</main>`
}
