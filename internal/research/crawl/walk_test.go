package crawl_test

import (
	"compress/gzip"
	"context"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"errand/internal/research/crawl"
	"errand/internal/research/crawl/sitetest"
	"errand/internal/research/extract"
)

var kettles = sitetest.Products("Kettle", 30)

func crawler(config crawl.Config) *crawl.Crawler {
	config.Client, config.Backoff = http.DefaultClient, time.Millisecond
	return crawl.New(config)
}

func finish(t *testing.T, walk *crawl.Walk) (rows []extract.Row) {
	t.Helper()
	for !walk.Done() {
		rows = append(rows, walk.Next(t.Context()).Rows...)
	}
	return rows
}

func redirect(to string) http.HandlerFunc {
	return http.RedirectHandler(to, http.StatusFound).ServeHTTP
}

func TestWalkEnds(t *testing.T) {
	const about = `<title>Home</title><h1>Welcome</h1><p>We have sold good things since 1990. <a href="/about">About us</a>.</p>`
	for name, c := range map[string]struct {
		change  func(*sitetest.Site)
		options crawl.Options
		records int
		status  crawl.Status
		reason  string
	}{
		"last page":              {change: func(*sitetest.Site) {}, records: 30, status: crawl.OK},
		"page limit":             {change: func(*sitetest.Site) {}, options: crawl.Options{MaxPages: 2}, records: 20, status: crawl.Partial, reason: "limit is 2 pages"},
		"loop":                   {change: func(s *sitetest.Site) { s.Page("/shop?page=2", sitetest.List(kettles[10:20], "/shop")) }, records: 20, status: crawl.OK},
		"page that adds nothing": {change: func(s *sitetest.Site) { s.Page("/shop?page=2", sitetest.List(kettles[:10], "/shop?page=3")) }, records: 10, status: crawl.OK},
		"overlapping pages":      {change: func(s *sitetest.Site) { s.Page("/shop?page=2", sitetest.List(kettles[5:20], "/shop?page=3")) }, records: 30, status: crawl.OK},
		"later page fails":       {change: func(s *sitetest.Site) { s.Fail("/shop?page=3", 500) }, records: 20, status: crawl.Partial, reason: "before page 3: HTTP 500"},
		"forbidden":              {change: func(s *sitetest.Site) { s.Fail("/shop", 403) }, status: crawl.Blocked, reason: "HTTP 403"},
		"bot wall": {change: func(s *sitetest.Site) {
			s.Handle("/shop", func(w http.ResponseWriter, _ *http.Request) {
				w.WriteHeader(http.StatusServiceUnavailable)
				_, _ = w.Write([]byte("<title>Just a moment...</title><p>Checking your browser before accessing the shop.</p>"))
			})
		}, status: crawl.Blocked},
		"no list":               {change: func(s *sitetest.Site) { s.Page("/shop", about) }, status: crawl.Empty},
		"robots.txt denies":     {change: func(s *sitetest.Site) { s.Page("/robots.txt", "User-agent: errand\nDisallow: /shop") }, status: crawl.RobotsDenied},
		"robots.txt is down":    {change: func(s *sitetest.Site) { s.Fail("/robots.txt", 503) }, status: crawl.RobotsDenied, reason: "HTTP 503"},
		"robots.txt is private": {change: func(s *sitetest.Site) { s.Fail("/robots.txt", 403) }, records: 30, status: crawl.OK},
		"redirect to a denied path": {change: func(s *sitetest.Site) {
			s.Handle("/robots.txt", redirect("/rules"))
			s.Page("/rules", "User-agent: *\nDisallow: /private")
			s.Handle("/shop", redirect("/private"))
		}, status: crawl.RobotsDenied, reason: "/private"},
		"endless redirects": {change: func(s *sitetest.Site) { s.Handle("/shop", redirect("/shop")) }, status: crawl.Failed, reason: "redirects"},
		"too large once unpacked": {change: func(s *sitetest.Site) {
			s.Handle("/shop", func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Content-Encoding", "gzip")
				packer, _ := gzip.NewWriterLevel(w, gzip.HuffmanOnly)
				_, _ = packer.Write(make([]byte, extract.MaxBytes+1))
				_ = packer.Close()
			})
		}, status: crawl.Failed, reason: "32 MB"},
	} {
		t.Run(name, func(t *testing.T) {
			site := sitetest.New(t)
			start := site.Shop(kettles, 10)
			c.change(site)
			walk := crawler(crawl.Config{}).Walk(crawl.Cursor{URL: start}, c.options)
			rows := finish(t, walk)
			if len(rows) != c.records || walk.Status != c.status || !strings.Contains(walk.Reason, c.reason) || (walk.Reason == "") != (c.status == crawl.OK) {
				t.Errorf("got %d rows, %s: %q", len(rows), walk.Status, walk.Reason)
			}
			if agent := site.Requests("/")[0].UserAgent(); !strings.HasPrefix(agent, "errand/") || len(site.Requests("/private")) > 0 {
				t.Errorf("User-Agent %q, %d denied requests", agent, len(site.Requests("/private")))
			}
		})
	}
}

func TestWalkFindsTheListBehindALandingPage(t *testing.T) {
	for name, home := range map[string]string{
		"link":    `<h1>Home</h1><p>Welcome. Read <a href="/about">about us</a> or see <a href="/shop">our kettles</a>.</p>`,
		"catalog": `<h1>Home</h1><p>Welcome. Read <a href="/about">about us</a> or <a href="/shop">shop now</a>.</p>`,
		"address": `<h1>Home</h1><p>Welcome. Read <a href="/about">about us</a> or <a href="/shop">see all that we have for your kitchen</a>.</p>`,
		"teaser":  sitetest.List(kettles[:4], "") + `<p><a href="/shop">View all kettles</a></p>`,
	} {
		site := sitetest.New(t)
		site.Shop(kettles, 10)
		site.Page("/", home)
		walk := crawler(crawl.Config{}).Walk(crawl.Cursor{URL: site.URL}, crawl.Options{Entity: "kettle", FindList: true})
		if rows := finish(t, walk); len(rows) != 30 {
			t.Errorf("%s: got %d rows, %s", name, len(rows), walk.Reason)
		}
	}
}

func TestWalkKeepsAListThatMerelyLinksToAWiderOne(t *testing.T) {
	site := sitetest.New(t)
	site.Shop(kettles, 30)
	site.Page("/few", sitetest.List(kettles[:4], "")+`<a href="/shop">All kettles</a>`)
	site.Page("/many", sitetest.List(kettles[:20], "")+`<a href="/shop">All kettles</a>`)
	site.Page("/broken", sitetest.List(kettles[:4], "")+`<a href="/gone">All kettles</a>`)
	for _, c := range []struct {
		path    string
		named   bool
		records int
		status  crawl.Status
	}{{"/few", true, 4, crawl.OK}, {"/few", false, 30, crawl.OK}, {"/many", false, 20, crawl.OK}, {"/broken", false, 4, crawl.Partial}} {
		walk := crawler(crawl.Config{}).Walk(crawl.Cursor{URL: site.URL + c.path}, crawl.Options{Entity: "kettle", FindList: true, Named: c.named})
		if rows := finish(t, walk); len(rows) != c.records || walk.Status != c.status {
			t.Errorf("%+v: got %d rows, %s", c, len(rows), walk.Status)
		}
	}
}

// diary is a Schedule that never makes anyone wait, and notes what it was asked.
type diary struct {
	gaps   []time.Duration
	latest time.Time
}

func (d *diary) Book(_ context.Context, _ string, earliest time.Time, gap time.Duration) (time.Time, error) {
	d.gaps = append(d.gaps, gap)
	if earliest.After(d.latest) {
		d.latest = earliest
	}
	return time.Time{}, nil
}

func TestRetriesKeepToTheHostsWishes(t *testing.T) {
	site, schedule, start := sitetest.New(t), new(diary), time.Now()
	site.Page("/robots.txt", "User-agent: *\nCrawl-delay: 2")
	var asked atomic.Int32
	site.Handle("/busy", func(w http.ResponseWriter, _ *http.Request) {
		if asked.Add(1) == 1 {
			w.Header().Set("Retry-After", "90")
			w.WriteHeader(http.StatusTooManyRequests)
		}
	})
	site.Fail("/broken", http.StatusBadGateway)
	c := crawler(crawl.Config{Schedule: schedule, HostRate: 4})

	if _, err := c.Fetch(t.Context(), site.URL+"/busy", nil); err != nil || schedule.latest.Sub(start) < 90*time.Second {
		t.Errorf("got %v, with the host paused until %v", err, schedule.latest)
	}
	if schedule.gaps[0] != time.Second/4 || schedule.gaps[1] != 2*time.Second {
		t.Errorf("gaps %v", schedule.gaps)
	}
	if _, err := c.Fetch(t.Context(), site.URL+"/broken", nil); err == nil || len(site.Requests("/broken")) != 3 || len(site.Requests("/robots.txt")) != 1 {
		t.Errorf("got %v after %d requests in all", err, len(site.Requests("/")))
	}
}

func TestALongRetryAfterHoldsForEveryCaller(t *testing.T) {
	site, c := sitetest.New(t), crawler(crawl.Config{})
	site.Handle("/busy", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", time.Now().Add(30*time.Minute).UTC().Format(http.TimeFormat))
		w.WriteHeader(http.StatusServiceUnavailable)
	})
	_, first := c.Fetch(t.Context(), site.URL+"/busy", nil)
	_, second := c.Fetch(t.Context(), site.URL+"/other", nil)
	if first == nil || second == nil || !strings.Contains(second.Error(), "no more requests until") || len(site.Requests("/")) != 2 {
		t.Errorf("got %v and %v after %d requests", first, second, len(site.Requests("/")))
	}
}

func TestAnUnchangedPageComesFromThePriorCopy(t *testing.T) {
	site, c := sitetest.New(t), crawler(crawl.Config{})
	start := site.Shop(kettles, 30)
	prior, err := c.Fetch(t.Context(), start, nil)
	if err != nil {
		t.Fatal(err)
	}
	prior.Body = []byte("kept")
	if again, err := c.Fetch(t.Context(), start, prior); err != nil || string(again.Body) != "kept" {
		t.Errorf("got %v, %v", again, err)
	}
}

// cannedBrowser shows the same page at every address.
type cannedBrowser extract.Page

func (b cannedBrowser) Render(_ context.Context, target string, _ func(context.Context, *url.URL) error) (page extract.Page, err error) {
	page = extract.Page(b)
	page.URL, err = url.Parse(target)
	return page, err
}

func TestTheBrowserIsUsedWhereScriptsHoldTheList(t *testing.T) {
	site := sitetest.New(t)
	site.Page("/robots.txt", "User-agent: *\nDisallow: /private")
	site.Page("/app", `<!doctype html><title>Shop</title><div id="root"></div><noscript>Please enable JavaScript.</noscript><script src="/app.js"></script>`)
	site.Page("/more", strings.Replace(sitetest.List(kettles[:10], ""), "</main>", "<button>Load more</button></main>", 1))
	whole := cannedBrowser{Body: []byte(sitetest.List(kettles, ""))}
	cut := cannedBrowser{Body: whole.Body, Cut: "the page still grew"}
	for _, c := range []struct {
		path    string
		browser crawl.Renderer
		records int
		status  crawl.Status
	}{
		{"/app", whole, 30, crawl.OK}, {"/app", nil, 0, crawl.Failed}, {"/app", cut, 30, crawl.Partial},
		{"/more", whole, 30, crawl.OK}, {"/more", nil, 10, crawl.Partial}, {"/private", whole, 0, crawl.RobotsDenied},
	} {
		walk := crawler(crawl.Config{Renderer: c.browser}).Walk(crawl.Cursor{URL: site.URL + c.path, Render: c.path == "/private"}, crawl.Options{})
		if rows := finish(t, walk); len(rows) != c.records || walk.Status != c.status || (walk.Reason == "") != (c.status == crawl.OK) {
			t.Errorf("%s, wanting %s: got %d rows, %s: %q", c.path, c.status, len(rows), walk.Status, walk.Reason)
		}
	}
}
