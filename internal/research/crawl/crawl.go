// Package crawl reads lists from the web politely: it obeys robots.txt, names itself, keeps to a
// rate for each host, and follows a list from page to page. It needs no database; a caller that
// wants to survive a restart stores a Walk's Cursor.
package crawl

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"sync"
	"time"

	"errand/internal/research/extract"
)

// product is the name that sites address in robots.txt.
const product = "errand"

// UserAgent names the crawler and, when given, a way to reach whoever runs it.
func UserAgent(contact string) string {
	return product + "/1 (" + cmp.Or(contact, "list reader; obeys robots.txt") + ")"
}

// A Renderer loads a page in a browser and returns what its scripts built.
type Renderer interface {
	// Render asks admit before each request that the page makes for data.
	Render(ctx context.Context, address string, admit func(context.Context, *url.URL) error) (extract.Page, error)
}

// Config sets up a Crawler. Only Client is required.
type Config struct {
	Client    *http.Client
	Renderer  Renderer      // nil when there is no browser
	Schedule  Schedule      // nil keeps the host limit within this process
	HostRate  float64       // requests a second to one host; 0 for no limit
	Backoff   time.Duration // the first pause before a retry; half a second by default
	UserAgent string
}

// A Crawler fetches pages. It is safe for concurrent use.
type Crawler struct {
	Config
	mu    sync.Mutex
	sites map[string]*sitePolicy
	// pauses says until when hosts want no requests, for those who booked their turn before that was known.
	pauses map[string]time.Time
}

// New returns a Crawler.
func New(config Config) *Crawler {
	// Each hop of a redirect needs its own robots.txt check and turn, so the crawler follows them itself.
	client := *config.Client
	client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	config.Client = &client
	config.UserAgent = cmp.Or(config.UserAgent, UserAgent(""))
	config.Backoff = cmp.Or(config.Backoff, 500*time.Millisecond)
	if config.Schedule == nil {
		config.Schedule = &localSchedule{free: map[string]time.Time{}}
	}
	return &Crawler{Config: config, sites: map[string]*sitePolicy{}, pauses: map[string]time.Time{}}
}

// Status says how far a source was read.
type Status string

// The statuses of a source.
const (
	Pending       Status = "pending"
	OK            Status = "ok"
	Partial       Status = "partial"
	Empty         Status = "empty"
	Blocked       Status = "blocked"
	RobotsDenied  Status = "robots_denied"
	Failed        Status = "failed"
	SkippedBudget Status = "skipped_budget"
)

// A Failure says why a page was not read, in words for a receipt.
type Failure struct {
	Status   Status
	Reason   string
	Document *Document // the reply that decided it, if there was one
}

func (f *Failure) Error() string { return f.Reason }
