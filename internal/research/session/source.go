package session

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"errand/internal/base/money"
	"errand/internal/core/store"
	"errand/internal/research/crawl"
	"errand/internal/research/extract"
)

const (
	// MaxSources lets a set of sources fit one word.
	MaxSources = 64
	// maintenanceWindow is how long a page may hold no list before its rows count as gone.
	maintenanceWindow = 24 * time.Hour
)

// A Source is one address that a run reads.
type Source struct {
	URL      string       `json:"url"`
	Aim      int          `json:"aim"`
	MaxPages int          `json:"max_pages,omitempty"`
	Cursor   crawl.Cursor `json:"cursor"`
	Loads    int          `json:"loads,omitempty"`
	Stale    int          `json:"stale,omitempty"`
	Spent    money.USD    `json:"spent,omitempty"`
	Heading  string       `json:"heading,omitempty"` // of its first page with rows, which the judge goes by
	History
}

// History is what a source's earlier readings tell a refresh.
type History struct {
	KnownPages int        `json:"known_pages,omitempty"`
	KnownList  string     `json:"known_list,omitempty"`
	Unfinished bool       `json:"unfinished,omitempty"` // each was cut short, so later pages are not known
	Familiar   int        `json:"familiar,omitempty"`   // how many of this reading's rows are on the known pages
	BlankSince store.Time `json:"blank_since,omitzero"` // every one since then found no list, or one that broke off
}

// A Site is one host as one aim reads it. Its sources take turns, so that two which lead to the
// same list pay for it once, and always the same one gets it.
type Site struct {
	Aim  int
	Host string
}

// Site is the site that the source is on.
func (src *Source) Site() Site { return Site{src.Aim, HostOf(src.URL)} }

// AddSource adds an address to an aim, once.
func (r *Run) AddSource(aim int, address string, maxPages int) {
	address, err := CheckURL("url", address)
	isSame := func(src *Source) bool { return src.Aim == aim && PlainLink(src.URL) == PlainLink(address) }
	if err != nil || slices.ContainsFunc(r.Sources, isSame) {
		return
	}
	if len(r.Sources) == MaxSources {
		r.AddNote(fmt.Sprintf("some sources were left out: a session holds at most %d", MaxSources))
		return
	}
	r.Sources = append(r.Sources, &Source{URL: address, Aim: aim, MaxPages: maxPages, Cursor: crawl.Cursor{URL: address, Status: crawl.Pending}})
}

// CutShort tells whether the reading stopped with pages left that it could have read.
func (src *Source) CutShort() bool {
	return slices.Contains([]crawl.Status{crawl.Partial, crawl.SkippedBudget, crawl.Pending}, src.Cursor.Status)
}

// CanContinue tells whether the reading can be taken up where it stopped. Rows kept from an earlier run would come twice.
func (src *Source) CanContinue() bool {
	return src.CutShort() && src.Cursor.URL != "" && src.Stale == 0
}

// Settled tells whether the reading shows all that the source lists now, so that other rows are gone.
func (src *Source) Settled() bool {
	switch at := src.Cursor; {
	case at.Status == crawl.Empty && extract.SaysEmpty(at.Reason):
		return true
	case at.Status == crawl.Empty, at.BrokeOff:
		return src.blankForGood()
	}
	return src.Cursor.Status == crawl.OK
}

func (h History) blankForGood() bool {
	return !h.BlankSince.IsZero() && time.Since(h.BlankSince.Time) > maintenanceWindow
}

// HistoryOf adds r's reading of one of its sources to those before it.
func (r *Run) HistoryOf(src *Source) History {
	h := History{KnownPages: src.Cursor.Pages, KnownList: src.Cursor.List}
	if src.Cursor.Status == crawl.OK || src.Cursor.BrokeOff && src.blankForGood() {
		return h
	}
	h.KnownPages, h.KnownList = max(h.KnownPages, src.KnownPages), src.KnownList
	if src.Cursor.Status == crawl.Empty || src.Cursor.BrokeOff {
		h.BlankSince = cmp.Or(src.BlankSince, r.Finished)
		return h
	}
	firstReadingCutShort := src.CutShort() && src.KnownPages == 0 && !r.Refresh
	h.Unfinished = src.Unfinished || firstReadingCutShort
	return h
}

// StaleSources gives "URL: reason" for each source whose earlier rows had to be kept.
func (r *Run) StaleSources() (reasons []string) {
	for _, src := range r.Sources {
		if src.Stale > 0 {
			reasons = append(reasons, Storable(src.URL, 150)+": "+src.Cursor.Reason)
		}
	}
	return reasons
}

// NothingRead tells whether no source gave a row, or showed that it has none.
func (r *Run) NothingRead() bool {
	return !slices.ContainsFunc(r.Sources, func(src *Source) bool { return src.Cursor.Records > 0 || src.Settled() })
}
