// Package extract turns a list page into rows. It is pure: bytes in, rows out,
// with no network, clock or database.
package extract

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"
)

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
		return Result{}, fmt.Errorf("%w: the limit is %d MB", ErrTooLarge, MaxBytes>>20)
	}
	d := newDocument(page)
	if err := d.parseHTML(page); err != nil {
		return Result{}, err
	}
	res, err := d.read(opts)
	res.Rows = identify(res.Rows)
	return res, err
}

// read follows the recipe while it fits, and learns one otherwise.
func (d *document) read(opts Options) (Result, error) {
	old := opts.Recipe
	if old != nil {
		res, err := d.follow(old, newWish(opts))
		switch {
		case err != nil || len(res.Rows) > 0:
			return res, err
		case old.Pinned:
			return Result{Reason: reasonPinned}, nil
		}
	}
	best, reason := d.learn(opts)
	if best == nil {
		return Result{Reason: reason}, nil
	}
	if old != nil {
		if !succeeds(best.recipe.Fields, old.Fields) {
			return Result{Reason: reasonOther}, nil
		}
		best.rename(inheritNames(best.recipe.Fields, old.Fields))
	}
	return Result{Rows: best.rows, Recipe: best.recipe, Learnt: true}, nil
}

// follow replays a recipe. It returns no rows when the page does not fit.
func (d *document) follow(recipe *Recipe, w wish) (Result, error) {
	if len(recipe.Fields) == 0 {
		completed := *recipe
		rows, err := d.complete(&completed, w)
		return Result{Rows: rows, Recipe: &completed, Learnt: true}, err
	}
	records, err := findRecords(d.root, recipe)
	if err != nil {
		return Result{}, err
	}
	out, err := d.replay(records, recipe.Fields)
	if err != nil || !recipe.Pinned && !out.fits(recipe.Fields) {
		return Result{}, err
	}
	return Result{Rows: out.rows, Recipe: recipe}, nil
}

// learn returns the page's main list, or the reason that it has none.
func (d *document) learn(opts Options) (*find, string) {
	limit := 1
	if opts.Advisor != nil {
		limit = adviceLists
	}
	finds, reason := d.discover(newWish(opts), limit)
	switch {
	case len(finds) == 0:
		return nil, reason
	case opts.Advisor == nil:
		return &finds[0], ""
	}
	return advise(opts, finds), reasonAdvised
}
