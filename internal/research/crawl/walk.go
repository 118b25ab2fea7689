package crawl

import (
	"cmp"
	"context"
	"fmt"

	"errand/internal/research/extract"
)

// maxLandingHops is how many links a walk follows in search of its list.
const maxLandingHops = 2

// A Cursor is where a walk stands. Stored after a step, it lets another walk carry on.
type Cursor struct {
	URL     string          `json:"url,omitempty"`    // the next page to load; "" at the end of the list
	Render  bool            `json:"render,omitempty"` // the next page needs the browser
	Hit     string          `json:"hit,omitempty"`    // the later page that a search suggested, while the list's first is tried
	Recipe  *extract.Recipe `json:"recipe,omitempty"`
	List    string          `json:"list,omitempty"`  // the page that a landing page led to
	Hops    int             `json:"hops,omitempty"`  // links followed from a landing page
	Pages   int             `json:"pages,omitempty"` // pages that gave rows
	Records int             `json:"records,omitempty"`
	Status  Status          `json:"status,omitempty"`
	Reason  string          `json:"reason,omitempty"`  // always set for a final status other than OK
	Omitted string          `json:"omitted,omitempty"` // what a page that gave rows was said to hold besides
	// Numbering names the fields that only number the list's rows, and so say nothing about a row.
	Numbering []string `json:"numbering,omitempty"`
	// BrokeOff tells that a page which had rows of its own at the last reading has none. The list may be down, or shorter.
	BrokeOff bool `json:"broke_off,omitempty"`
}

// AlreadyRead is the reason of a walk that is Empty because another has its rows.
const AlreadyRead = "it leads to a page that was already read"

// Done tells whether the walk has a final status.
func (c *Cursor) Done() bool { return c.Status != Pending }

// Shortfall says all that the walk's rows may lack: why it ended, and what its pages held besides.
func (c *Cursor) Shortfall() string {
	if c.Reason == "" || c.Omitted == "" {
		return c.Reason + c.Omitted
	}
	return c.Reason + "; " + c.Omitted
}

// Stop ends the walk early. Once it has rows, any status becomes Partial.
func (c *Cursor) Stop(status Status, reason string) {
	c.Status, c.Reason = status, reason
	if c.Records > 0 {
		c.Status, c.Reason = Partial, fmt.Sprintf("stopped before page %d: %s", c.Pages+1, reason)
	}
}

// Options say which list a walk wants.
type Options struct {
	Entity     string
	Guidance   string
	MaxPages   int    // 0 for no limit
	KnownPages int    // how many the list had when it was last read
	KnownList  string // where its landing page led then
	FindList   bool   // the first page may be a landing page that links to the list
	Named      bool   // the caller chose the first page, which a search did not merely suggest
	Advisor    extract.Advisor
	Prior      func(url string) *Document // an earlier copy of a page, or nil; optional
	// Visited, if set, is shared by walks that take turns, so that none loads a page that another did.
	Visited map[string]bool
}

// A Walk reads one list, a page at each step, so that its caller can pay for and store each.
type Walk struct {
	Cursor
	crawler *Crawler
	options Options
	rows    rowSet
	teaser  Step // the rows of a landing page, in case its link leads nowhere
}

// A Step is the outcome of loading one page.
type Step struct {
	Document *Document     // the site's reply, if there is one to keep
	Loaded   bool          // the site gave a page, not a refusal
	Rows     []extract.Row // those that no earlier page had
	Page     extract.Page  // the one that the rows are on
	Learnt   bool          // the walk has a new recipe
}

// Walk starts or resumes a walk at cursor.
func (c *Crawler) Walk(cursor Cursor, options Options) *Walk {
	cursor.Status = cmp.Or(cursor.Status, Pending)
	if options.Visited == nil {
		options.Visited = map[string]bool{}
	}
	untried := cursor.Pages == 0 && cursor.Hops == 0 && cursor.Hit == ""
	if untried && options.FindList && !options.Named {
		if first := firstPage(cursor.URL); first != cursor.URL {
			cursor.URL, cursor.Hit = first, cursor.URL
		}
	}
	return &Walk{Cursor: cursor, crawler: c, options: options, rows: rowSet{}}
}

// Remember tells a resumed walk of a row that it has already given.
func (w *Walk) Remember(id string, fingerprint int64) { w.rows[keyOf(id)] = fingerprint }

// Next loads the page at the cursor and moves the cursor on. The page's memory stays reserved until ctx ends.
func (w *Walk) Next(ctx context.Context) Step {
	step := w.step(ctx)
	switch {
	case !w.Done() || w.Records > 0 || ctx.Err() != nil:
	case w.Hit != "" && !w.options.Visited[w.Hit]:
		w.Cursor = Cursor{URL: w.Hit, Recipe: w.Recipe, Hops: maxLandingHops, Status: Pending}
	default:
		w.fallBack(&step)
	}
	return step
}

// Abandon ends the walk without loading a page, and gives any rows that it was holding back.
func (w *Walk) Abandon(status Status, reason string) (step Step) {
	w.Stop(status, reason)
	w.fallBack(&step)
	return step
}

// fallBack gives a landing page's rows to a walk that ended without its list.
func (w *Walk) fallBack(step *Step) {
	if w.Records == 0 && len(w.teaser.Rows) > 0 {
		step.Rows, step.Page = w.rows.add(w.teaser.Rows, nil), w.teaser.Page
		w.Pages, w.Records = 1, len(step.Rows)
		w.Stop(Partial, w.Reason)
	}
}

func (w *Walk) step(ctx context.Context) Step {
	if w.options.Visited[w.URL] && !w.Render {
		w.teaser = Step{}
		w.Stop(Empty, AlreadyRead)
		return Step{}
	}
	var prior *Document
	if w.options.Prior != nil && !w.Render {
		prior = w.options.Prior(w.URL)
	}
	doc, err := w.load(ctx, prior)
	if err != nil {
		failure := asFailure(err)
		w.Stop(failure.Status, failure.Reason)
		return Step{Document: failure.Document}
	}
	w.options.Visited[w.URL], w.options.Visited[doc.URL.String()] = true, true

	step := Step{Document: doc, Loaded: true, Page: doc.Page}
	read := extract.Read
	if !w.options.FindList && w.Pages == 0 {
		read = extract.ReadOneOrMany
	}
	wasAboutOne := w.options.KnownPages == 1 && w.Recipe == nil // a list would have left its recipe
	result, err := read(ctx, doc.Page, extract.Options{Entity: w.options.Entity, Guidance: w.options.Guidance, Recipe: w.Recipe, Advisor: w.options.Advisor, WasAboutOne: wasAboutOne})
	if err != nil && ctx.Err() != nil { // no fault of the page's
		w.Stop(Failed, err.Error())
		return Step{}
	}
	if sentHome(doc) && !result.Blocked {
		// Sites answer so for a list that is gone, and what their home page shows is not that list.
		if w.Pages > 0 || w.options.KnownPages > 0 && (prior == nil || !sentHome(prior)) {
			result = extract.Result{Reason: sentHomeReason}
			step.Document = nil // as a prior copy, it would say that the list had always been there
		} else if len(result.Rows) > 0 {
			result.Reason = cmp.Or(result.Reason, sentHomeReason+", whose rows these are")
		}
	}
	switch {
	case err != nil:
		w.Stop(Failed, err.Error())
	case result.Blocked:
		w.Stop(Blocked, result.Reason)
	case w.Pages == 0 && w.leaveLanding(doc, result):
	case len(result.Rows) == 0 && result.NeedsBrowser && !w.Render:
		w.Render = true
		if w.crawler.Renderer == nil {
			w.Stop(Failed, errNoBrowser.Error())
		}
	case len(result.Rows) == 0 && doc.Cut != "" && !extract.SaysEmpty(result.Reason):
		w.Stop(Failed, doc.Cut)
	case len(result.Rows) == 0 && w.Records == 0:
		w.Stop(Empty, result.Reason)
	case len(result.Rows) == 0 && w.Pages < w.options.KnownPages:
		w.breakOff("it holds no list, though it did before")
	case len(result.Rows) == 0: // pagers often lead one page past the end
		w.URL, w.Status, w.Reason = "", OK, fmt.Sprintf("page %d was offered as the next, and holds no list", w.Pages+1)
	default:
		w.Numbering = numbering(result.Rows, w.Records, firstPage(w.URL) != w.URL)
		step.Rows, step.Learnt = w.rows.add(result.Rows, w.Numbering), result.Learnt
		w.Recipe = cmp.Or(result.Recipe, w.Recipe)
		w.advance(len(step.Rows), doc, result)
	}
	return step
}

func (w *Walk) breakOff(reason string) {
	w.Stop(Partial, reason)
	w.BrokeOff = true
}

func (w *Walk) load(ctx context.Context, prior *Document) (*Document, error) {
	if w.Render {
		return w.crawler.render(ctx, w.URL)
	}
	return w.crawler.Fetch(ctx, w.URL, prior)
}

// leaveLanding moves the cursor to the list that doc links or refreshes to, if doc is not that list itself.
func (w *Walk) leaveLanding(doc *Document, result extract.Result) bool {
	if !w.options.FindList && len(result.Rows) > 0 || w.Hops == maxLandingHops {
		return false
	}
	var link string
	switch page := readLanding(doc); {
	case len(result.Rows) == 0 && page.moved != nil && page.moved.String() != doc.URL.String():
		link = page.moved.String()
	case w.options.FindList:
		link = page.listLink(w.options.Entity, result, w.options.Named)
		// A landing page's links and teasers change from day to day, while its list stays.
		if known := w.options.KnownList; w.Hops == 0 && known != "" && known != doc.URL.String() && (link == "" || page.linksTo(known)) {
			link = known
		}
	}
	// A list that was on the page itself is down, and has not moved into whatever the page embeds.
	wasOnPage := w.options.KnownPages > 0 && w.options.KnownList == ""
	if link == "" && len(result.Frames) > 0 && !wasOnPage && (!result.NeedsBrowser || w.Render) {
		link = result.Frames[0]
	}
	if link == "" || w.options.Visited[link] && w.Hops > 0 {
		return false
	}
	if len(result.Rows) > 0 {
		w.teaser = Step{Rows: result.Rows, Page: doc.Page}
	}
	w.URL, w.List, w.Render = link, link, false
	w.Hops++
	return true
}

// advance ends the walk at the last page, a loop, or a page that adds nothing.
func (w *Walk) advance(added int, doc *Document, result extract.Result) {
	if added > 0 {
		w.Pages++
		w.Records += added
	}
	if added > 0 && !result.MoreByScript {
		w.Omitted = cmp.Or(result.Reason, w.Omitted)
	}
	moreByScript := added > 0 && result.MoreByScript && !w.Render
	switch {
	case doc.Cut != "":
		w.URL, w.Status, w.Reason = "", Partial, doc.Cut
	case moreByScript && w.crawler.Renderer == nil:
		w.URL, w.Status, w.Reason = "", Partial, result.Reason
	case moreByScript:
		w.Render = true
	case added == 0 && w.Pages < w.options.KnownPages:
		w.breakOff("it repeats an earlier page, though it did not before")
	case added == 0 || result.Next == "" || w.options.Visited[result.Next]:
		w.URL, w.Status = "", OK
	default:
		w.URL = result.Next
	}
	if !w.Done() && w.Pages == w.options.MaxPages {
		w.Stop(Partial, fmt.Sprintf("the limit is %d pages", w.Pages))
	}
}
