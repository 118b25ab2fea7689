package research_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"

	"errand/internal/app"
	"errand/internal/app/apptest"
	"errand/internal/base/money"
	"errand/internal/core/store/storetest"
	"errand/internal/research"
	"errand/internal/research/crawl/sitetest"
)

func TestMain(m *testing.M) {
	if config := os.Getenv(serveVariable); config != "" {
		serveUntilKilled(config)
	}
	apptest.Main(m)
}

type object = map[string]any

var kettles = sitetest.Products("Kettle", 60)

// onSQLite is for tests of rules that no query of their own stands behind.
func onSQLite(t *testing.T, adjust ...func(*app.Config)) *apptest.Server {
	t.Helper()
	t.Parallel()
	return apptest.Start(t, storetest.SQLite(t), adjust...)
}

// provider is a SearXNG server whose results a test sets.
type provider struct{ *sitetest.Site }

func newProvider(tb testing.TB, urls ...string) provider {
	p := provider{sitetest.New(tb)}
	p.suggest(urls...)
	return p
}

func (p provider) suggest(urls ...string) {
	results := []object{}
	for _, url := range urls {
		results = append(results, object{"url": url, "title": "A result", "content": "the provider's own words"})
	}
	p.Handle("/search", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(object{"results": results})
	})
}

func (p provider) configure(c *app.Config) { c.Search.SearchURL = p.URL }

// finished waits for a run's digest, and checks that its money adds up.
func finished(tb testing.TB, c *apptest.Client, id string) apptest.Reply {
	tb.Helper()
	var reply apptest.Reply
	apptest.Eventually(tb, id+" ends", func() bool {
		reply = c.Call("get_session", object{"session_id": id, "wait_s": 20})
		return reply.Get("status").Str != "running"
	})
	var digest research.Digest
	reply.Into(&digest)
	var receipts, charges money.USD
	for _, receipt := range digest.Sources {
		receipts += receipt.Spend
	}
	for _, amount := range c.Get("/ledger?limit=1000&kind=charge&ref=" + id).OK().Get("entries.#.amount_usd").Array() {
		charge, _ := money.Parse(amount.Raw)
		charges += charge
	}
	if receipts != digest.Spend || charges != digest.Spend || digest.Spend > digest.MaxSpend {
		tb.Errorf("%s spent %s of %s, with receipts for %s and charges of %s", id, digest.Spend, digest.MaxSpend, receipts, charges)
	}
	return reply
}

func extracted(tb testing.TB, c *apptest.Client, url string, ceiling float64) (string, apptest.Reply) {
	tb.Helper()
	id := c.Call("extract", object{"url": url, "entity": "product", "max_spend_usd": ceiling}).Get("extraction_id").Str
	return id, finished(tb, c, id)
}

func searched(tb testing.TB, c *apptest.Client, query string, ceiling float64) (string, apptest.Reply) {
	tb.Helper()
	id := c.Call("search", object{"query": query, "max_spend_usd": ceiling}).Has("status", `"running"`).Get("session_id").Str
	return id, finished(tb, c, id)
}

func refreshed(tb testing.TB, c *apptest.Client, id string) (string, apptest.Reply) {
	tb.Helper()
	id = c.Call("refresh", object{"id": id, "max_spend_usd": 0.5, "max_age_s": 0}).Has("served_from", `"live"`).Get("id").Str
	return id, finished(tb, c, id)
}

func followed(c *apptest.Client, id, text string) apptest.Reply {
	return c.Call("follow_up", object{"session_id": id, "text": text})
}

func wantDiff(reply apptest.Reply, added, removed, changed int) apptest.Reply {
	return reply.Has("diff.[added,removed,changed]", fmt.Sprintf("[%d,%d,%d]", added, removed, changed))
}

// stall makes a page wait until release is called.
func stall(tb testing.TB, site *sitetest.Site, path, body string) (release func()) {
	released := make(chan struct{})
	site.Handle(path, func(w http.ResponseWriter, r *http.Request) {
		select {
		case <-released:
			sitetest.Serve(body)(w, r)
		case <-r.Context().Done():
		}
	})
	release = sync.OnceFunc(func() { close(released) })
	tb.Cleanup(release)
	return release
}

func awaitRecords(tb testing.TB, c *apptest.Client, id string, records int64) {
	tb.Helper()
	apptest.Eventually(tb, "the first rows are stored", func() bool { return c.Get("/sessions/"+id).Get("records").Int() == records })
}

func wantText(tb testing.TB, reply apptest.Reply, path, want string) {
	tb.Helper()
	if got := reply.Get(path).String(); !strings.Contains(got, want) {
		tb.Errorf("%s is %s, want %q in it", path, got, want)
	}
}
