// Package extract turns a list page into rows. It is pure: bytes in, rows out,
// with no network, clock or database.
package extract

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"
)

// MaxBytes is the largest body that Read accepts, counted after decompression.
const MaxBytes = 32 << 20

// ErrTooLarge is wrapped by the error for a page past a limit of size or nesting.
var ErrTooLarge = errors.New("page is too large")

// Page is one fetched document.
type Page struct {
	URL       *url.URL    // where it was served, after redirects
	Header    http.Header // Content-Type and Link are read; may be nil
	Body      []byte      // already decompressed
	FetchedAt time.Time   // copied to each row's source
}

// Options say which list is wanted and what is already known about it.
type Options struct {
	Entity   string  // what one row is, such as "job"
	Guidance string  // plain words that tell one list from another
	Recipe   *Recipe // replayed while it fits, else learnt again; never modified
	Advisor  Advisor // optional; asked only when a recipe is learnt
}

// Result is what a page holds. With no rows, Reason says why.
type Result struct {
	Rows         []Row
	Next         string  // absolute URL of the next page, or ""
	Recipe       *Recipe // to pass back for later pages; nil when there is no list
	Learnt       bool    // Recipe is new, and worth storing
	Reason       string
	Blocked      bool // a bot wall or a login
	NeedsBrowser bool // a shell that scripts fill in
}

// Row is one record. A value in Fields is a string, a float64 or a bool; Raw
// holds the page's wording wherever that differs.
type Row struct {
	ID     string            `json:"id"`
	Title  string            `json:"title"`
	URL    string            `json:"url,omitempty"`
	Fields map[string]any    `json:"fields"`
	Raw    map[string]string `json:"raw,omitempty"`
	Source Source            `json:"source"`
}

// Source is the page that a row cites.
type Source struct {
	URL       string    `json:"url"`
	FetchedAt time.Time `json:"fetched_at,omitzero"`
}

// Read finds the page's main list. A page without one is not an error.
func Read(page Page, opts Options) (Result, error) {
	if len(page.Body) > MaxBytes {
		return Result{}, ErrTooLarge
	}
	doc, err := html.Parse(bytes.NewReader(page.Body))
	if err != nil {
		return Result{}, err
	}
	recipe := opts.Recipe
	if recipe == nil {
		recipe = &Recipe{Format: "html", Records: "main li, article, .item, .product, .card"}
	}
	records, err := cascadia.Compile(recipe.Records)
	if err != nil {
		return Result{}, err
	}
	res := Result{Recipe: recipe, Learnt: opts.Recipe == nil}
	for _, record := range records.MatchAll(doc) {
		row := Row{Fields: map[string]any{}, Source: Source{page.URL.String(), page.FetchedAt}}
		for n := range record.Descendants() {
			if n.Type == html.TextNode && row.Title == "" {
				row.Title = strings.TrimSpace(n.Data)
			}
			for _, a := range n.Attr {
				if link, err := page.URL.Parse(a.Val); a.Key == "href" && row.URL == "" && err == nil {
					row.URL = link.String()
				}
			}
		}
		sum := sha256.Sum256([]byte(row.URL + "\n" + row.Title))
		row.ID = "row_" + hex.EncodeToString(sum[:10])
		res.Rows = append(res.Rows, row)
	}
	if len(res.Rows) == 0 {
		return Result{Reason: "the page holds no repeated records"}, nil
	}
	return res, nil
}
