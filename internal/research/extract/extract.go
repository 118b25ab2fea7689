// Package extract turns a list page into rows. It is pure: bytes in, rows out,
// with no network, clock or database. Start reading at Read.
//
// Rows always come from replaying a Recipe (replay.go). Learning one from HTML has five stages:
//
//   - outline: reduce the page to its pieces of text and the elements that hold them (outline.go, text.go).
//   - group: propose every set of like elements as the records (group.go, ranking.go).
//   - choose: score the groups by what their records say, where they stand and what was asked for
//     (choose.go, profile.go, placement.go, relevance.go), and refuse menus and prose (refusal.go, threshold.go, topic.go).
//   - widen: take in the rest of the best group's list (sections.go, widen.go, similar.go), and find a selector for it (locate.go).
//   - learn: lay the records out in columns, pick the title and link, and name and type the rest (learn.go).
//
// The page's structured data may then add fields, or stand in for the list (merge.go).
// The rules that choose a list and a title are named, with their weights, in rules.go. Explain shows them at work.
package extract

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"

	"errand/internal/research/extract/dom"
)

// ErrTooLarge is wrapped by the error for a page past a limit of size or nesting.
var ErrTooLarge = dom.ErrTooLarge

// Page is one fetched document.
type Page struct {
	URL       *url.URL    // where it was served, after redirects
	Header    http.Header // Content-Type and Link are read; may be nil
	Body      []byte      // already decompressed
	FetchedAt time.Time   // copied to each row's source
	Cut       string      // why Body holds only the start of its list, when a browser stopped scrolling early

	parsed *dom.Document
}

// Options say which list is wanted and what is already known about it.
type Options struct {
	Entity   string  // what one row is, such as "job"
	Guidance string  // plain words that tell one list from another
	Recipe   *Recipe // replayed while it fits, else learnt again; never modified
	Advisor  Advisor // optional; asked only when a recipe is learnt
	// WasAboutOne says that the page gave one row about itself when it was last read.
	WasAboutOne bool
}

// Result is what a page holds. With no rows, Reason says why; with rows, it says what may be missing.
type Result struct {
	Rows         []Row
	Next         string  // absolute URL of the next page, or ""
	Recipe       *Recipe // to pass back for later pages; nil when there is no list
	Learnt       bool    // Recipe is new, and worth storing
	Reason       string
	Blocked      bool     // a bot wall or a login
	NeedsBrowser bool     // a shell that scripts fill in
	Frames       []string // with no rows: the addresses of the page's frames, which may hold the list
	MoreByScript bool     // there are rows, and a control that only a browser can work would bring more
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
	// Cells cites the values that came from another page, and Missing says why a column has none.
	Cells   map[string]Cell   `json:"cells,omitempty"`
	Missing map[string]string `json:"missing,omitempty"`
}

// Source is the page that a row cites.
type Source struct {
	URL       string    `json:"url"`
	FetchedAt time.Time `json:"fetched_at,omitzero"`
}

// Read finds the page's main list. A page without one is not an error.
func Read(ctx context.Context, page Page, opts Options) (Result, error) {
	if err := ctx.Err(); err != nil {
		return Result{}, err
	}
	if len(page.Body) > MaxBytes {
		return Result{}, fmt.Errorf("%w: the limit is %d MB", ErrTooLarge, MaxBytes>>20)
	}
	src, err := open(ctx, page)
	if err != nil {
		return Result{}, err
	}
	list, reason, err := choose(src, opts)
	if err != nil {
		return Result{}, err
	}
	res := Result{Reason: reason}
	if list != nil {
		res = Result{Rows: identify(list.rows), Recipe: list.recipe, Learnt: list.recipe != opts.Recipe, Reason: list.note}
		addRangeTops(res.Rows, list.recipe, src.spelling())
		if list.note == "" && list.recipe.Rival > 0 && !list.recipe.Pinned {
			res.Reason = fmt.Sprintf("the page has another list, of about %d entries, which was not read; guidance to extract can choose it", list.recipe.Rival)
		}
	}
	src.finish(&res, list)
	return res, nil
}

// choose follows the recipe while it fits, and learns one otherwise. Without a list, it says why.
func choose(src source, opts Options) (list *find, reason string, err error) {
	w, old := newRequest(opts), opts.Recipe
	if old != nil {
		if list, err := src.follow(old, w); err != nil || len(list.rows) > 0 {
			return &list, "", err
		}
		if old.Pinned {
			return nil, reasonPinned, nil
		}
	}
	limit := 1
	if opts.Advisor != nil {
		limit = adviceLists
	}
	finds, reason, err := src.discover(w, limit)
	if old != nil && len(finds) > 0 {
		finds = slices.DeleteFunc(finds, func(f find) bool { return !canReplace(f.recipe, old) })
		reason = reasonOther
	}
	if len(finds) == 0 {
		return nil, reason, err
	}
	list = &finds[0]
	if opts.Advisor != nil {
		list = advise(opts, finds[:min(len(finds), limit)])
		if list == nil {
			return nil, reasonAdvised, nil
		}
	}
	if old != nil {
		list.rename(inheritNames(list.recipe.Fields, old.Fields))
	}
	return list, "", nil
}
