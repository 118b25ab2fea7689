package research_test

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"errand/internal/app"
	"errand/internal/app/apptest"
	"errand/internal/core/access"
	"errand/internal/core/op"
	"errand/internal/core/store"
	"errand/internal/core/store/storetest"
	"errand/internal/research/browser"
	"errand/internal/research/crawl/sitetest"
)

func TestExtractionReadsEveryPageAndPaysForEach(t *testing.T) {
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		site := sitetest.New(t)
		id, digest := extracted(t, s.Client, site.Shop(kettles, 20), 0.5)
		digest.Has("[status,records,qualified,spend_usd,rows.#,truncated]", `["answered",60,60,0.0003,25,true]`).
			Has("unchecked", `{"rows":0,"sources":0,"reasons":[]}`).Has("sources.0.[status,records,pages]", `["ok",60,3]`)
		s.Call("get_rows", object{"session_id": id, "cursor": digest.Get("next_cursor").Str}).Has("rows.0.title", `"Kettle K025"`)
		s.Call("whoami", object{}).Has("[balance_usd,open_reserves_usd]", `[9.9997,0]`)
		s.Call("list_sessions", object{"status": "answered"}).Has("sessions.#.session_id", `["`+id+`"]`)
		s.Call("list_sessions", object{"status": "running"}).Has("sessions", `[]`)
		s.Get(strings.TrimPrefix(digest.Get("result_url").Str, s.URL)).Has("rows.#", "60")
		for _, outsider := range []*apptest.Client{s.Stranger(), s.TestMode()} {
			outsider.Get("/sessions/"+id).Refused(404, "Session not found")
			outsider.Post("/sessions/"+id+"/cancel", nil).Refused(404, "Session not found")
		}
	})
}

func TestTheCeilingKeepsWhatItBoughtAndSaysWhatIsLeft(t *testing.T) {
	s, site := onSQLite(t), sitetest.New(t)
	shop := site.Shop(kettles, 20)
	_, digest := extracted(t, s.Client, shop, 0.00029)
	digest.Has("[status,records,spend_usd,unchecked.sources]", `["answered",40,0.0002,1]`).Has("sources.0.[status,next_url]", `["partial","`+shop+`?page=3"]`)
	wantText(t, digest, "unchecked.reasons", "ceiling of $0.00029")
	if asked := site.Requests("/shop"); len(asked) != 2 {
		t.Errorf("%d pages were fetched", len(asked))
	}

	ask := func(ceiling float64) object {
		return object{"url": shop, "entity": "product", "max_spend_usd": ceiling}
	}
	if reply := s.Post("/extractions", ask(0.00001)).Has("[status,spend_usd]", `["abstained",0]`); reply.Status != http.StatusOK {
		t.Errorf("an abstention has status %d", reply.Status)
	}
	s.Post("/extractions", ask(0)).Refused(400, "max_spend_usd must be above 0")
	s.Post("/extractions", ask(11)).Refused(402, "")
	s.Post("/extractions", object{"url": "file:///etc/hosts", "entity": "line", "max_spend_usd": 1}).Refused(400, "not an http or https URL")
	s.NewKey(access.NewKey{Role: op.Viewer}).Post("/extractions", ask(1)).Refused(403, "research.run")
}

func TestAPrivateAddressIsRefusedAndCostsNothing(t *testing.T) {
	s, site := onSQLite(t, func(c *app.Config) { c.Egress.AllowCrawlNet = nil }), sitetest.New(t)
	_, digest := extracted(t, s.Client, site.Shop(kettles, 20), 0.5)
	wantText(t, digest.Has("[status,spend_usd]", `["failed",0]`), "sources.0.reason", "--allow-crawl-net")
	if len(site.Requests("/")) > 0 {
		t.Error("the site was reached")
	}
}

func TestCancelKeepsRowsAndReleasesTheRest(t *testing.T) {
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		site := sitetest.New(t)
		shop := site.Shop(kettles, 20)
		stall(t, site, "/shop?page=2", "")
		id := s.Call("extract", object{"url": shop, "entity": "product", "max_spend_usd": 2}).Get("extraction_id").Str
		awaitRecords(t, s.Client, id, 20)
		s.Get("/sessions/"+id).Has("[status,stage,sources.0.status]", `["running","reading sources","pending"]`)
		s.Call("whoami", object{}).Has("open_reserves_usd", "1.9999")
		s.Post("/sessions/"+id+"/refresh", object{"max_spend_usd": 1}).Refused(409, "still running")
		for range 2 {
			s.Call("cancel", object{"session_id": id}).Has("[status,records]", `["cancelled",20]`)
		}
		s.Call("whoami", object{}).Has("[balance_usd,open_reserves_usd]", `[9.9999,0]`)
		finished(t, s.Client, id).Has("[rows.#,sources.0.status]", `[20,"partial"]`)
	})
}

func TestARestartedServerCarriesOnFromTheNextPage(t *testing.T) {
	storetest.Locations(t, func(t *testing.T, at storetest.Location) {
		s, site := apptest.Start(t, at), sitetest.New(t)
		shop := site.Shop(kettles, 20)
		release := stall(t, site, "/shop?page=3", sitetest.List(kettles[30:], ""))
		id := s.Call("extract", object{"url": shop, "entity": "product", "max_spend_usd": 1}).Get("extraction_id").Str
		awaitRecords(t, s.Client, id, 40)
		s.Stop()
		release()
		finished(t, apptest.Start(t, at).Client, id).Has("[status,records,spend_usd]", `["answered",60,0.0003]`)
		if asked := len(site.Requests("/shop?page=2")); asked != 1 {
			t.Errorf("page 2 was fetched %d times", asked)
		}
	})
}

func TestServersOnOneDatabaseShareAHostsPause(t *testing.T) {
	at, site := storetest.Postgres(t), sitetest.New(t)
	shop := site.Shop(kettles, 60)
	site.Handle("/busy", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "1800")
		w.WriteHeader(http.StatusTooManyRequests)
	})
	limited := func(c *app.Config) { c.Research.HostRate = 1000 }
	first := apptest.Start(t, at, limited)
	_, digest := extracted(t, first.Client, site.URL+"/busy", 1)
	digest.Has("sources.0.status", `"blocked"`)
	first.Stop()
	_, digest = extracted(t, apptest.Start(t, at, limited).Client, shop, 1)
	wantText(t, digest, "sources.0.reason", "no more requests until")
}

func TestARecipeIsStoredAndCanBeCorrected(t *testing.T) {
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		site := sitetest.New(t)
		site.Page("/shop", sitetest.List(kettles[:20], "")+`<aside><p class="shop"><b>Leeds</b></p><p class="shop"><b>York</b></p></aside>`)
		shop := site.URL + "/shop"
		id, _ := extracted(t, s.Client, shop, 1)
		s.Get("/recipes?url="+shop).Has("recipes.#.entity", `["product"]`)

		correct := func(selector string) apptest.Reply {
			return s.Do(http.MethodPut, "/recipes", object{"url": shop, "recipe": object{"records": selector, "fields": []object{{"name": "title", "selector": "b"}}}})
		}
		correct("p[").Refused(400, "recipe")
		pinned := correct("p.shop").OK().Get("id").Raw
		id, digest := refreshed(t, s.Client, id)
		digest.Has("rows.#.title", `["Leeds","York"]`)

		s.Stranger().Do(http.MethodDelete, "/recipes/"+pinned, nil).Refused(404, "Recipe not found")
		s.Do(http.MethodDelete, "/recipes/"+pinned, nil).OK()
		_, digest = refreshed(t, s.Client, id)
		digest.Has("records", "20")
	})
}

func TestOldPagesAndRunsArePurged(t *testing.T) {
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		shop := sitetest.New(t).Shop(kettles, 60)
		old, _ := extracted(t, s.Client, shop, 1)
		watched, _ := extracted(t, s.Client, shop, 1)
		s.Post("/monitors", object{"session_id": watched, "schedule": "@yearly", "max_spend_usd": 1, "max_month_usd": 1}).OK()
		for _, aging := range []string{`UPDATE runs SET created_at = $1, finished_at = $1`, `UPDATE pages SET fetched_at = $1`} {
			if _, err := s.DB.Exec(t.Context(), aging, store.In(-100*24*time.Hour)); err != nil {
				t.Fatal(err)
			}
		}
		recent, _ := extracted(t, s.Client, shop, 1)
		if err := s.Research.Purge(t.Context()); err != nil {
			t.Fatal(err)
		}
		s.Get("/sessions/"+old).Refused(404, "Session not found")
		s.Get("/sessions/"+watched).Has("rows.#", "25")
		s.Get("/sessions/"+watched+"/recording").Refused(409, "kept for 7 days")
		s.Get("/sessions/"+recent+"/recording").Has("log.entries.#", "1")
		if left, err := store.Value[int](t.Context(), s.DB, `SELECT (SELECT COUNT(*) FROM run_rows) + (SELECT COUNT(*) FROM pages)`); left != 122 {
			t.Errorf("%d rows and pages are left: %v", left, err)
		}
	})
}

func TestARunThatLostItsJobIsRevived(t *testing.T) {
	storetest.Locations(t, func(t *testing.T, at storetest.Location) {
		s, site := apptest.Start(t, at), sitetest.New(t)
		release := stall(t, site, "/shop", sitetest.List(kettles, ""))
		id := s.Call("extract", object{"url": site.URL + "/shop", "entity": "product", "max_spend_usd": 1}).Get("extraction_id").Str
		s.Stop()
		release()
		db := at.Open(t)
		for _, loss := range []string{`DELETE FROM river_job`, `UPDATE runs SET touched_at = 1`} {
			if _, err := db.Exec(t.Context(), loss); err != nil {
				t.Fatal(err)
			}
		}
		finished(t, apptest.Start(t, at).Client, id).Has("records", "60")
	})
}

func TestAReceiptKeepsWhatAnEarlierPageLeftOut(t *testing.T) {
	site, jobs := sitetest.New(t), ""
	for i := range 12 {
		jobs += fmt.Sprintf(`<li><a href="/j/%d">Senior Welder %[1]d</a> <b>Forge %[1]d</b> <i>Town %[1]d</i></li>`, i)
	}
	site.Page("/shop", sitetest.List(kettles[:10], "/gone")+"<section><h2>Vacancies</h2><ul>"+jobs+"</ul></section>")
	_, digest := searched(t, onSQLite(t).Client, "everything on "+site.URL+"/shop", 1)
	wantText(t, digest.Has("records", "10"), "sources.0.reason", "stopped before page 2")
	wantText(t, digest, "unchecked.reasons", "another list")
}

func TestRunsAreFoundByTheirWords(t *testing.T) {
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		shop := sitetest.New(t).Shop(kettles[:5], 20)
		id, _ := extracted(t, s.Client, shop+"?in=Köln", 0.1)
		extracted(t, s.Client, shop, 0.1)
		s.Get("/sessions?query=KOLN+shop").Has("sessions.#.session_id", `["`+id+`"]`)
		s.Get("/sessions?query=shop&limit=1").Has("[sessions.#,truncated]", `[1,true]`)
	})
}

func TestARenderedPagesRequestsForDataObeyRobots(t *testing.T) {
	if path, _ := browser.Find(""); path == "" && os.Getenv("CI") == "" {
		t.Skip("no Chromium")
	}
	s, site := onSQLite(t, func(c *app.Config) { c.Browser.Browser = "" }), sitetest.New(t)
	site.Handle("/robots.txt", sitetest.Serve("User-agent: *\nDisallow: /api"))
	site.Handle("/app", sitetest.Serve(`<div id="root"></div><noscript>You need to enable JavaScript.</noscript><script>fetch("/api/rows")</script>`))
	_, digest := extracted(t, s.Client, site.URL+"/app", 0.1)
	wantText(t, digest, "sources.0.reason", "robots.txt disallows /api/rows")
	if len(site.Requests("/api/rows")) > 0 {
		t.Error("the forbidden address was requested")
	}
}
