package dashboard_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"errand/internal/app/apptest"
	"errand/internal/core/op"
	"errand/internal/core/store/storetest"
	"errand/internal/research/crawl/sitetest"
)

func searchToExport(t *testing.T, s *apptest.Server, b *tab) {
	shop := sitetest.New(t).Shop(sitetest.Products("Kettle", 60), 20)
	b.signInAs(s.SignIn(op.Member))
	b.open("/app/research")
	b.fill("query", "kettles under $30 from "+shop)
	b.fill("max_spend_usd", "500")
	b.press("Search")
	b.see("or add credit at Billing.")
	b.fill("max_spend_usd", "0.1")
	b.press("Search")
	b.see("Answered", "60 rows", "Receipts")

	b.press("Next")
	b.arrive("cursor=")
	b.press("Qualified")
	b.see("20 rows")
	b.press("Price")
	b.arrive("sort=price")
	b.press("Price")
	b.arrive("sort=-price")
	b.press("Filter")
	b.choose("field", "Price")
	if test := b.read("[name=op]"); test != "eq" {
		t.Errorf("a number is first tested with %s", test)
	}
	b.choose("op", "is at least")
	b.fill("value", "27")
	b.press("Filter")
	b.see("Price is at least 27", "3 rows")
	b.press("Qualified: Kettle K017")
	b.see("Kettle K017", "under $30", "Listed at")
	b.press("Close")

	b.press("Export")
	lines := strings.Split(strings.TrimSpace(b.download("CSV")), "\n")
	if len(lines) != 4 || !strings.Contains(lines[1], "Kettle K019") || !strings.Contains(lines[3], "Kettle K017") {
		t.Errorf("exported %q", lines)
	}
}

func correctRecipe(t *testing.T, s *apptest.Server, b *tab) {
	b.signInAs(s.SignIn(op.Member))
	b.open("/app/test/research")
	b.fill("query", "makers.example/companies")
	b.press("Search")
	b.see("Answered")
	b.press("Recipe")
	b.see("Learnt")
	records, removed := b.read("[name=records]"), b.read(".recipe-field:nth-last-of-type(2) [name=f_name]")
	b.press("Remove " + removed)
	b.fill("f_name", "renamed")
	b.fill("records", "li[")
	b.press("Save recipe")
	b.read(".problem")
	b.fill("records", "li.nothing")
	b.press("Save recipe")
	b.see("finds no rows on the stored page")
	b.fill("records", records)
	b.press("Try it")
	b.see("from the stored page", "Renamed")
	b.press("Save recipe")
	b.see("Recipe saved")
	b.press("Refresh")
	b.press("Refresh now")
	b.see("What changed")
	run := s.TestMode().Get("/sessions").Get("sessions.0.session_id").Str
	if fields := s.TestMode().Get("/sessions/" + run).Get("rows.0.fields"); !fields.Get("renamed").Exists() || fields.Get(removed).Exists() {
		t.Errorf("without %s, and with a field renamed, the row has %s", removed, fields)
	}
}

func watchAndCancel(t *testing.T, s *apptest.Server, b *tab) {
	shop, proceed := sitetest.New(t), make(chan struct{})
	shop.Handle("/shop", func(w http.ResponseWriter, r *http.Request) {
		select {
		case <-proceed:
			sitetest.Serve(sitetest.List(sitetest.Products("Kettle", 7), "/slow"))(w, r)
		case <-r.Context().Done():
		}
	})
	shop.Handle("/slow", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	defer s.Stop() // the shop cannot close while a request hangs
	b.signInAs(s.SignIn(op.Member))
	b.open("/app/research")
	b.fill("query", "write me a poem")
	b.press("Search")
	b.see("Nothing was searched or spent")
	b.fill("query", shop.URL+"/shop")
	b.press("Search")
	b.see("Running", "Rows read 0")
	close(proceed)
	b.see("Running", "Rows read 7", "7 rows so far", "Kettle K006", "$16.00")
	b.photograph("running")
	b.press("Cancel run")
	b.see("Cancelled", "Kettle K006")
	s.Get("/whoami").Has("open_reserves_usd", "0")

	run := s.Get("/sessions").Get("sessions.0.session_id").Str
	b.open(s.Get("/sessions/" + run).Get("result_url").Str)
	b.press("Export")
	if har := b.download("Save HAR"); !strings.Contains(har, shop.URL+"/shop") {
		t.Errorf("the recording is %.300s", har)
	}
}

func followUpAndMonitor(t *testing.T, s *apptest.Server, b *tab) {
	b.signInAs(s.SignIn(op.Admin))
	b.open("/app/test/research")
	b.press("kettles under $30")
	b.press("Search")
	b.see("Answered", "Receipts")
	b.fill("text", "which is the cheapest?")
	b.press("Ask")
	if answer := b.read("#reply"); !strings.Contains(answer, "Larch Basic Kettle") {
		t.Errorf("the answer is %q", answer)
	}

	b.press("Refresh")
	b.press("Refresh now")
	b.see("What changed", "Ivy Ceramic Kettle")
	refreshed := b.arrive("/research/")

	b.fill("text", "also search for teapots")
	b.press("Ask")
	b.press("Accept and run")
	b.see("Nettle Glass Teapot")

	b.open(refreshed)
	b.press("Monitor")
	b.choose("every", "Every hour")
	b.press("Create monitor")
	b.see("Monitor saved")
	b.press("Pause")
	b.see("Resume")
	s.TestMode().Get("/monitors").Has("monitors.0.schedule", `"@hourly"`).Has("monitors.0.paused", "true")
}

func TestTheCatalogMarksRowsThatQualifyOnAPresumption(t *testing.T) {
	s := apptest.Start(t, storetest.SQLite(t))
	site := sitetest.New(t)
	// Only the page's heading says that the Auroras are kettles.
	for name, want := range map[string]bool{"Aurora": true, "Kettle": false} {
		site.Page("/"+name, strings.NewReplacer("Catalog", "Kettles", "<main>", "<main><h1>Kettles</h1>").Replace(sitetest.List(sitetest.Products(name, 8), "")))
		run := s.Call("search", `{"query":"kettles under $30 from `+site.URL+"/"+name+`","max_spend_usd":0.5}`).Get("session_id").Str
		apptest.Eventually(t, "the run ends", func() bool { return s.Get("/sessions/"+run+"?wait_s=20").Get("status").Str != "running" })
		_, rest, found := strings.Cut(browsing(s.SignIn(op.Viewer)).Get("/app/research/"+run).Body, "Qualified: "+name)
		if row, _, _ := strings.Cut(rest, "</tr>"); !found || strings.Contains(row, "Presumed") != want {
			t.Errorf("%s is shown as %s", name, row)
		}
	}
}

func TestASiteThatIsDownIsWordedPlainly(t *testing.T) {
	s := apptest.Start(t, storetest.SQLite(t))
	gone := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	t.Cleanup(gone.Close)
	run := s.Call("extract", `{"url":"`+gone.URL+`/shop","entity":"kettle","max_spend_usd":0.5}`).Get("session_id").Str
	apptest.Eventually(t, "the run ends", func() bool { return s.Get("/sessions/"+run+"?wait_s=20").Get("status").Str != "running" })
	_, page, _ := strings.Cut(browsing(s.SignIn(op.Member)).Get("/app/research/"+run).Body, "<main")
	if !strings.Contains(page, "Failed") || strings.Contains(page, "EOF") || strings.Contains(page, " tcp") {
		t.Errorf("the page is %.2500s", page)
	}
}
