// Package research turns a question or a URL into cited rows, under a ceiling.
//
// A run reserves its ceiling and is worked by one job. The job's goroutines take the price of each
// step from a purse before they act, and hand the outcome to one bookkeeper, which commits rows,
// charges and the place to resume from together. So a crash loses only work that was not paid for,
// and the ledger refuses whatever a fault here might let through.
package research

import (
	"context"
	"strings"
	"time"

	"errand/internal/base/fit"
	"errand/internal/core/egress"
	"errand/internal/core/ledger"
	"errand/internal/core/model"
	"errand/internal/core/op"
	"errand/internal/core/replay"
	"errand/internal/core/store"
	"errand/internal/records"
	"errand/internal/research/browser"
	"errand/internal/research/crawl"
	"errand/internal/research/websearch"
)

// parallelRuns is how many runs one server works on; the others wait their turn.
const parallelRuns = 32

// Config is what research stands on.
type Config struct {
	Settings
	Search     websearch.Settings
	Model      *model.Client // nil for none
	Browser    browser.Settings
	Recordings *replay.Library
	PublicURL  string

	DB      *store.DB
	Jobs    *store.Jobs
	Ledger  *ledger.Ledger
	Egress  *egress.Egress
	Records *records.Service
}

// Service runs research.
type Service struct {
	Config
	// OnFinish, if set, joins the transaction that gives a run its final status.
	OnFinish func(context.Context, *store.Tx, Outcome) error

	live, test web
	endings    endings
}

// web is the outside world as one mode sees it.
type web struct {
	crawler  *crawl.Crawler
	provider *websearch.Client
	model    *model.Client
}

// New makes the service and registers its jobs.
func New(c Config) (*Service, error) {
	s := &Service{Config: c}
	live, test := op.NoSpace, op.SpaceOf(0, true)
	polite := crawl.Config{Client: c.Egress.Client(live, egress.Crawl), HostRate: c.HostRate, UserAgent: crawl.UserAgent(c.CrawlContact)}
	chromium, err := browser.New(c.Browser, polite.Client, polite.UserAgent)
	if err != nil {
		return nil, err
	}
	if chromium != nil {
		polite.Renderer = chromium
	}
	if c.DB.Postgres && c.HostRate > 0 { // with no limit to share, a transaction for each page would be most of its cost
		polite.Schedule = sharedSchedule{c.DB}
	}
	s.live = web{crawler: crawl.New(polite), model: c.Model}
	// Recordings need no sparing, and hold pages as the browser left them.
	s.test = web{crawler: crawl.New(crawl.Config{Client: c.Egress.Client(test, egress.Crawl), Backoff: time.Millisecond})}

	if s.live.provider, err = websearch.New(c.Search, c.Egress.Client(live, egress.Trusted)); err != nil {
		return nil, err
	}
	if s.test.provider, err = websearch.New(c.Search, c.Egress.Client(test, egress.Trusted)); err != nil {
		return nil, err
	}
	store.Work(c.Jobs, parallelRuns, s.work)
	c.Jobs.Every(time.Minute, "revive runs", s.revive)
	c.Jobs.Every(time.Hour, "purge research", s.Purge)
	return s, nil
}

func (s *Service) web(space op.Space) web {
	if space.Test() {
		return s.test
	}
	return s.live
}

// storable makes text from the web short, and safe for either engine.
func storable(text string, maxBytes int) string {
	text, _ = fit.Bytes(text, maxBytes)
	return strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", ""), "")
}
