// Package run is the engine that takes a search or an extraction to its end.
//
// Launch reserves a run's ceiling and queues one job. The job's worker goes through the stages listed in
// worker.go, which is the place to start reading. Its tasks reserve the price of each step from the budget
// before they act, and post the outcome to one committer (commit.go), which stores rows, charges and the
// place to resume from in one transaction. So a crash loses only work that was not paid for.
package run

import (
	"context"
	"time"

	"errand/internal/core/egress"
	"errand/internal/core/ledger"
	"errand/internal/core/model"
	"errand/internal/core/op"
	"errand/internal/core/replay"
	"errand/internal/core/secret"
	"errand/internal/core/store"
	"errand/internal/research/browser"
	"errand/internal/research/crawl"
	"errand/internal/research/websearch"
)

// parallelRuns is how many runs one server works on; the others wait their turn.
const parallelRuns = 32

// Config is what the engine depends on.
type Config struct {
	Settings
	Search     websearch.Settings
	Model      *model.Client // nil for none
	Browser    browser.Settings
	Recordings *replay.Library
	PublicURL  string

	Box    *secret.Box // nil in a command that runs without the secret key
	DB     *store.DB
	Jobs   *store.Jobs
	Ledger *ledger.Ledger
	Egress *egress.Egress
}

// Engine works on runs.
type Engine struct {
	Config
	// OnFinish, if set, joins the transaction that gives a run its final status.
	OnFinish func(context.Context, *store.Tx, Outcome) error

	live, test Clients
	watchers   watchers
}

// Clients is the outside world as one mode sees it.
type Clients struct {
	Crawler  *crawl.Crawler
	Provider *websearch.Client
	Model    *model.Client
}

// New makes the engine and registers its jobs.
func New(c Config) (*Engine, error) {
	e := &Engine{Config: c}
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
	e.live = Clients{Crawler: crawl.New(polite), Model: c.Model}
	// Recordings need no sparing, and hold pages as the browser left them.
	e.test = Clients{Crawler: crawl.New(crawl.Config{Client: c.Egress.Client(test, egress.Crawl), Backoff: time.Millisecond})}

	if e.live.Provider, err = websearch.New(c.Search, c.Egress.Client(live, egress.Trusted)); err != nil {
		return nil, err
	}
	if e.test.Provider, err = websearch.New(c.Search, c.Egress.Client(test, egress.Trusted)); err != nil {
		return nil, err
	}
	store.Work(c.Jobs, parallelRuns, e.work)
	c.Jobs.Every(time.Minute, "revive runs", e.revive)
	return e, nil
}

// ClientsFor gives the live clients, or in test mode those that replay recordings.
func (e *Engine) ClientsFor(space op.Space) Clients {
	if space.Test() {
		return e.test
	}
	return e.live
}
