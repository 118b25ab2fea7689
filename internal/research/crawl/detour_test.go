package crawl_test

import (
	"compress/gzip"
	"context"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"errand/internal/research/crawl"
	"errand/internal/research/crawl/sitetest"
	"errand/internal/research/extract"
)

func TestWalkTakesDetours(t *testing.T) {
	promoted := sitetest.List(sitetest.Products("Toaster", 4), "")
	found := crawl.Options{Entity: "kettle", FindList: true}
	for name, c := range map[string]struct {
		start   string
		change  func(*sitetest.Site)
		options crawl.Options
		records int
		status  crawl.Status
		reason  string
	}{
		"meta refresh": {start: "/old", records: 30, status: crawl.OK, change: func(s *sitetest.Site) {
			s.Page("/old", `<meta http-equiv="Refresh" content="0; URL='/shop'">Moved`)
		}},
		"meta refresh on a list": {start: "/live", records: 5, status: crawl.OK, change: func(s *sitetest.Site) {
			s.Page("/live", `<meta http-equiv="refresh" content="5; url=/shop">`+sitetest.List(kettles[:5], ""))
		}},
		"slow meta refresh": {start: "/idle", status: crawl.Empty, reason: "no", change: func(s *sitetest.Site) {
			s.Page("/idle", `<meta http-equiv="refresh" content="1800; url=/shop">Welcome`)
		}},
		"redirect that sets a cookie": {start: "/gate", records: 30, status: crawl.OK, change: func(s *sitetest.Site) {
			s.Handle("/gate", func(w http.ResponseWriter, r *http.Request) {
				if _, err := r.Cookie("region"); err == nil {
					redirect("/shop")(w, r)
					return
				}
				w.Header().Set("Set-Cookie", "region=eu")
				redirect("/gate")(w, r)
			})
		}},
		"known list sent home": {start: "/gone", options: crawl.Options{KnownPages: 1}, status: crawl.Empty, reason: "home page"},
		"new list sent home":   {start: "/gone", records: 4, status: crawl.OK, reason: "home page"},
		"alias of home": {start: "/index.html", options: crawl.Options{KnownPages: 1}, records: 4, status: crawl.OK, change: func(s *sitetest.Site) {
			s.Handle("/index.html", redirect("/"))
		}},
		"later page sent home": {start: "/shop", records: 20, status: crawl.OK, reason: "holds no list", change: func(s *sitetest.Site) {
			s.Handle("/shop?page=3", redirect("/"))
		}},
		"hit on a later page": {start: "/shop?page=2", options: found, records: 30, status: crawl.OK},
		"named later page":    {start: "/shop?page=2", options: crawl.Options{FindList: true, Named: true}, records: 20, status: crawl.OK},
		"hit with no first page": {start: "/shop?page=2", options: found, records: 20, status: crawl.OK, change: func(s *sitetest.Site) {
			s.Fail("/shop", http.StatusNotFound)
		}},
	} {
		t.Run(name, func(t *testing.T) {
			site := sitetest.New(t)
			site.Shop(kettles, 10)
			site.Page("/", promoted)
			site.Handle("/gone", redirect("/"))
			if c.change != nil {
				c.change(site)
			}
			// Each step is a new walk, as after a restart.
			at, records := crawl.Cursor{URL: site.URL + c.start, Status: crawl.Pending}, 0
			for !at.Done() {
				walk := crawler(crawl.Config{}).Walk(at, c.options)
				records += len(walk.Next(t.Context()).Rows)
				at = walk.Cursor
			}
			if records != c.records || at.Status != c.status || !strings.Contains(at.Shortfall(), c.reason) || (at.Shortfall() == "") != (c.reason == "") {
				t.Errorf("got %d rows, %s: %q", records, at.Status, at.Shortfall())
			}
			if later := site.Requests("/shop?page=2"); len(later) > 0 && len(later[0].Cookies()) > 0 {
				t.Error("a cookie outlasted its redirects")
			}
		})
	}
}

// queue is a Schedule that runs meanwhile while its first caller holds a turn that is soon to come.
type queue struct {
	meanwhile func()
	free      time.Time
}

func (q *queue) Book(_ context.Context, _ string, earliest time.Time, _ time.Duration) (time.Time, error) {
	if meanwhile := q.meanwhile; meanwhile != nil {
		q.meanwhile = nil
		meanwhile()
		return time.Now().Add(500 * time.Millisecond), nil
	}
	if earliest.After(q.free) {
		q.free = earliest
	}
	return q.free, nil
}

func TestAPauseHoldsForThoseWhoWereAlreadyWaiting(t *testing.T) {
	site, schedule := sitetest.New(t), new(queue)
	c := crawler(crawl.Config{Schedule: schedule})
	site.Handle("/busy", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "1800")
		w.WriteHeader(http.StatusTooManyRequests)
	})
	if _, err := c.Fetch(t.Context(), site.Shop(kettles, 30), nil); err != nil {
		t.Fatal(err)
	}
	schedule.meanwhile = func() {
		if _, err := c.Fetch(t.Context(), site.URL+"/busy", nil); err == nil || !strings.Contains(err.Error(), "a pause of 30m") {
			t.Errorf("got %v", err)
		}
	}
	if _, err := c.Fetch(t.Context(), site.URL+"/other", nil); err == nil || len(site.Requests("/other")) > 0 {
		t.Errorf("got %v after %d requests", err, len(site.Requests("/other")))
	}
}

func TestACancelDoesNotWaitForAnothersRobotsFile(t *testing.T) {
	site, c := sitetest.New(t), crawler(crawl.Config{})
	asked, answer := make(chan struct{}), make(chan struct{})
	site.Handle("/robots.txt", func(http.ResponseWriter, *http.Request) {
		close(asked)
		<-answer
	})
	var first sync.WaitGroup
	first.Go(func() { _, _ = c.Fetch(t.Context(), site.URL+"/a", nil) })
	<-asked
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := c.Fetch(cancelled, site.URL+"/b", nil); err == nil {
		t.Error("a cancelled fetch succeeded")
	}
	close(answer)
	first.Wait()
}

func TestGrowingOlderIsNoChange(t *testing.T) {
	of := func(link, posted string) int64 {
		return crawl.Fingerprint(extract.Row{Title: "Baker", URL: link, Fields: map[string]any{"posted": "Posted " + posted}})
	}
	const link = "https://jobs.test/1"
	for _, later := range []string{"today", "Yesterday", "4 minutes ago", "about an hour ago", "1 day 3 hours ago", "30+ days ago", "2h ago"} {
		if of(link, "just now") != of(link, later) {
			t.Errorf("%q is a change", later)
		}
	}
	if of(link, "by Ann 2 days ago") == of(link, "by Bo 2 days ago") || of(link, "in Chicago") == of(link, "in Santiago") || of("", "2 days ago") == of("", "3 days ago") {
		t.Error("a real difference was missed")
	}
}

func TestAListSentHomeStaysGone(t *testing.T) {
	site := sitetest.New(t)
	site.Page("/", sitetest.List(sitetest.Products("Toaster", 4), ""))
	start := site.Shop(kettles, 30)
	var prior *crawl.Document
	for _, want := range []int{30, 0, 0} {
		options := crawl.Options{KnownPages: 1, Prior: func(string) *crawl.Document { return prior }}
		step := crawler(crawl.Config{}).Walk(crawl.Cursor{URL: start}, options).Next(t.Context())
		if prior = step.Document; len(step.Rows) != want {
			t.Errorf("got %d rows, want %d", len(step.Rows), want)
		}
		site.Handle("/shop", redirect("/"))
	}
}

func TestAListInAFrameOrAPackedFileIsRead(t *testing.T) {
	site := sitetest.New(t)
	site.Page("/store", `<h1>Our store</h1><p>Have a look at what we sell.</p><iframe src="`+site.Shop(kettles[:6], 20)+`"></iframe>`)
	site.Handle("/list.csv.gz", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/gzip")
		packed := gzip.NewWriter(w)
		_, _ = packed.Write([]byte("Name,Price\nMug,$1\nCup,$2\n"))
		_ = packed.Close()
	})
	for path, want := range map[string]int{"/store": 6, "/list.csv.gz": 2} {
		walk := crawl.New(crawl.Config{Client: http.DefaultClient}).Walk(crawl.Cursor{URL: site.URL + path}, crawl.Options{Entity: "product"})
		for !walk.Done() {
			walk.Next(t.Context())
		}
		if walk.Records != want {
			t.Errorf("%s gave %d rows: %s", path, walk.Records, walk.Reason)
		}
	}
}
