package research_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"errand/internal/app/apptest"
	"errand/internal/core/store"
	"errand/internal/research/crawl/sitetest"
)

func TestRefresh(t *testing.T) {
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		site := sitetest.New(t)
		id, _ := extracted(t, s.Client, site.Shop(kettles[:30], 20), 1)
		s.Call("refresh", object{"id": id, "max_spend_usd": 500, "max_age_s": 3600}).Has("[id,served_from,spend_usd]", `["`+id+`","record",0]`)

		id, digest := refreshed(t, s.Client, id)
		wantDiff(digest, 0, 0, 0).Has("records", "30")
		if asked := site.Requests("/shop"); len(asked) != 4 || asked[2].Header.Get("If-None-Match") == "" {
			t.Errorf("%d requests, the third with %v", len(asked), asked[2].Header)
		}

		later := slices.Clone(kettles[1:32])
		later[0].Price = 99
		slices.Reverse(later)
		site.Shop(later, 20)
		changed, digest := refreshed(t, s.Client, id)
		wantDiff(digest, 2, 1, 1).Has(`diff.sample.#(change=="changed").[title,before,after]`, `["Kettle K001",{"price":11},{"price":99}]`)
		s.Call("refresh", object{"id": id, "max_spend_usd": 1, "max_age_s": 3600}).Has("[id,served_from,diff.added]", `["`+changed+`","record",2]`)

		// Neither an error nor a blank page removes a row.
		site.Fail("/shop?page=2", http.StatusNotFound)
		id, digest = refreshed(t, s.Client, changed)
		wantDiff(digest, 0, 0, 0).Has("[records,sources.0.status,sources.0.stale]", `[31,"partial",11]`)
		for _, path := range []string{"/shop?page=2", "/shop"} {
			site.Page(path, "<h1>Back soon</h1><p>We are repainting the shop, and will open again on Monday.</p>")
			id, digest = refreshed(t, s.Client, id)
			wantDiff(digest, 0, 0, 0).Has("[records,rows.24.stale,unchecked.sources]", `[31,true,1]`)
		}

		site.Shop(later[1:], 20)
		_, digest = refreshed(t, s.Client, id)
		wantDiff(digest, 0, 1, 0).Has("rows.#(stale==true)#", "[]")
	})
}

func TestARecordListedTwiceChangesOnce(t *testing.T) {
	first, second := sitetest.New(t), sitetest.New(t)
	engine := newProvider(t, first.Shop(kettles[:10], 20), second.Shop(kettles[:10], 20))
	s := onSQLite(t, engine.configure)
	id, _ := searched(t, s.Client, "kettles under $15", 1)

	// One shop drops a kettle that the other still has, and both reprice one that does not qualify.
	later := slices.Clone(kettles[:10])
	later[9].Price = 50
	first.Shop(later[1:], 20)
	second.Shop(later, 20)
	_, digest := refreshed(t, s.Client, id)
	wantDiff(digest, 0, 0, 1).Has("[records,diff.qualified]", `[10,0]`)
	if searches := len(engine.Requests("/search")); searches != 1 {
		t.Errorf("%d searches", searches)
	}
}

func TestNamesakesThatSwapPlacesAreNoChange(t *testing.T) {
	s, site := onSQLite(t), sitetest.New(t)
	publish := func(cities ...string) {
		for i, path := range []string{"/jobs", "/jobs?page=2"} {
			page := fmt.Sprintf(`<main><table><tr><th>Job</th><th>City</th></tr><tr><td>Potter</td><td>%s</td></tr>
				<tr><td>Welder %[2]d</td><td>Bath</td></tr><tr><td>Joiner %[2]d</td><td>Ely</td></tr></table>`, cities[i], i)
			site.Page(path, page+strings.Repeat(`<a rel="next" href="/jobs?page=2">Next</a>`, 1-i))
		}
	}
	publish("Leeds", "York")
	id, digest := extracted(t, s.Client, site.URL+"/jobs", 1)
	digest.Has("records", "6")
	publish("York", "Leeds")
	_, digest = refreshed(t, s.Client, id)
	wantDiff(digest, 0, 0, 0)
}

func TestAListThatEmptiesLosesItsRows(t *testing.T) {
	s, site := onSQLite(t), sitetest.New(t)
	first, _ := extracted(t, s.Client, site.Shop(kettles[:10], 20), 1)
	site.Page("/shop", "<main><h1>Kettles</h1><p>No products found.</p></main>")
	_, digest := refreshed(t, s.Client, first)
	wantDiff(digest, 0, 10, 0).Has("records", "0")

	// A page that gives no reason must stay blank for a day.
	site.Page("/shop", "<main><h1>Kettles</h1><p>We are repainting the shop, and will open again on Monday.</p></main>")
	id, digest := refreshed(t, s.Client, first)
	wantDiff(digest, 0, 0, 0)
	if _, err := s.DB.Exec(t.Context(), `UPDATE runs SET finished_at = $1 WHERE name = $2`, store.In(-25*time.Hour), id); err != nil {
		t.Fatal(err)
	}
	_, digest = refreshed(t, s.Client, id)
	wantDiff(digest, 0, 10, 0)
}

func TestAgesAndVisitIDsAreNoChange(t *testing.T) {
	s, site := onSQLite(t), sitetest.New(t)
	publish := func(products []sitetest.Product, visit string) {
		page := strings.ReplaceAll(sitetest.List(products, ""), `"><h2>`, `?visit=`+visit+`"><h2>`)
		for i := range products {
			page = strings.Replace(page, "</span></li>", fmt.Sprintf(`</span><i class="seen">%s%d minutes ago</i></li>`, visit, i), 1)
		}
		site.Page("/shop", page)
	}
	publish(kettles[:5], "1")
	id, digest := extracted(t, s.Client, site.URL+"/shop", 1)
	wantText(t, digest, "rows.0.fields", "ago")
	later := slices.Clone(kettles[1:6])
	later[0].Price = 99
	publish(later, "2")
	_, digest = refreshed(t, s.Client, id)
	wantDiff(digest, 1, 1, 1).Has(`diff.sample.#(change=="changed").after`, `{"price":99}`)
}

func TestPagesReadForTheFirstTimeAddNothing(t *testing.T) {
	s, site := onSQLite(t), sitetest.New(t)
	id, _ := extracted(t, s.Client, site.Shop(kettles[1:30], 10), 0.0001)
	site.Shop(kettles[:30], 10)
	id, digest := refreshed(t, s.Client, id)
	wantDiff(digest, 1, 0, 0).Has("[records,diff.first_read]", "[30,19]")
	site.Shop(kettles[:31], 10)
	_, digest = refreshed(t, s.Client, id)
	wantDiff(digest, 1, 0, 0)
}

func TestAReaimDoesNotMakeOldRowsRecent(t *testing.T) {
	s := onSQLite(t)
	id, _ := extracted(t, s.Client, sitetest.New(t).Shop(kettles, 30), 0.0001)
	if _, err := s.DB.Exec(t.Context(), `UPDATE runs SET finished_at = $1`, store.In(-2*time.Hour)); err != nil {
		t.Fatal(err)
	}
	id = s.Call("follow_up", object{"session_id": id, "text": "keep going", "max_spend_usd": 1}).Get("session_id").Str
	finished(t, s.Client, id)
	s.Call("refresh", object{"id": id, "max_spend_usd": 1, "max_age_s": 3600}).Has("served_from", `"live"`)
}

func TestEveryChangeCanBeRead(t *testing.T) {
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		site := sitetest.New(t)
		first, _ := extracted(t, s.Client, site.Shop(kettles[:30], 20), 1)
		s.Get("/sessions/"+first+"/changes").Refused(409, "not an answered refresh")
		later := slices.Clone(kettles[5:36])
		for i := range 7 {
			later[i].Price += 100
		}
		site.Shop(later, 20)
		id, digest := refreshed(t, s.Client, first)
		wantDiff(digest, 6, 5, 7).Has("diff.sample.4.[raw_before,raw_after]", `[{"price":"$15.00"},{"price":"$115.00"}]`)
		wantText(t, digest, "diff.note", "12 of 18 changes")

		// They outlast the run that they were found against.
		if _, err := s.DB.Exec(t.Context(), `UPDATE runs SET finished_at = $1 WHERE name = $2`, store.In(-100*24*time.Hour), first); err != nil {
			t.Fatal(err)
		}
		if err := s.Research.Purge(t.Context()); err != nil {
			t.Fatal(err)
		}
		s.Get("/sessions/"+first).Refused(404, "not found")
		s.Get("/sessions/"+id+"/changes").Has("[total,changes.#,changes.0.after.price,changes.17.before.price]", `[18,18,40,14]`)
		page := s.Call("get_changes", object{"session_id": id, "change": "changed", "limit": 5}).Has("[total,truncated]", "[7,true]")
		s.Call("get_changes", object{"session_id": id, "change": "changed", "cursor": page.Get("next_cursor").Str}).
			Has("[truncated,changes.#.after]", `[false,[{"price":120},{"price":121}]]`)
	})
}

func TestARowThatStopsQualifyingHasChanged(t *testing.T) {
	site := sitetest.New(t)
	s := onSQLite(t, newProvider(t, site.Shop(kettles[:4], 20)).configure)
	describe := func(p sitetest.Product, litres int) {
		site.Page(p.Path(), fmt.Sprintf("<main><h1>%s</h1><dl><dt>Capacity</dt><dd>%d litres</dd></dl></main>", p.Name, litres))
	}
	for _, p := range kettles[:4] {
		describe(p, 3)
	}
	id, digest := searched(t, s.Client, "kettles with a capacity over 2 litres", 1)
	digest.Has("qualified", "4")
	describe(kettles[0], 1)
	site.Fail(kettles[1].Path(), http.StatusNotFound) // which decides nothing
	_, digest = refreshed(t, s.Client, id)
	wantDiff(digest, 0, 0, 1).Has("diff.[qualified,sample.0.before,sample.0.after]", `[1,{"verdict":"qualified"},{"verdict":"rejected"}]`)
}

func TestAListThatBreaksOffKeepsItsRowsForADay(t *testing.T) {
	s, site := onSQLite(t), sitetest.New(t)
	id, _ := extracted(t, s.Client, site.Shop(kettles[:30], 10), 1)
	site.Handle("/shop?page=2", http.RedirectHandler("/shop", http.StatusFound).ServeHTTP)
	id, digest := refreshed(t, s.Client, id)
	wantDiff(digest, 0, 0, 0).Has("sources.0.[status,stale]", `["partial",20]`)
	if _, err := s.DB.Exec(t.Context(), `UPDATE runs SET finished_at = $1 WHERE name = $2`, store.In(-25*time.Hour), id); err != nil {
		t.Fatal(err)
	}
	id, digest = refreshed(t, s.Client, id)
	wantDiff(digest, 0, 20, 0)
	_, digest = refreshed(t, s.Client, id)
	digest.Has("sources.0.status", `"ok"`)
}

func TestALandingPageThatChangesStillLeadsToItsList(t *testing.T) {
	s, site := onSQLite(t), sitetest.New(t)
	site.Shop(kettles[:20], 20)
	site.Page("/sale", sitetest.List(kettles[:3], ""))
	site.Page("/", `<h1>Welcome</h1><a href="/shop">Kettles</a>`)
	id, digest := searched(t, s.Client, "kettles from "+site.URL, 1)
	digest.Has("records", "20")
	for _, landing := range []string{`<a href="/sale">All kettles</a> <a href="/shop">Kettles</a>`, sitetest.List(kettles[:4], "")} {
		site.Page("/", landing)
		id, digest = refreshed(t, s.Client, id)
		wantDiff(digest, 0, 0, 0).Has("sources.0.[status,records]", `["ok",20]`)
	}
}

func TestARefreshRanksInTheSameCurrency(t *testing.T) {
	euros, dollars := sitetest.New(t), sitetest.New(t)
	s := onSQLite(t, newProvider(t, euros.URL+"/shop", dollars.Shop(kettles[:10], 10)).configure)
	id, _ := searched(t, s.Client, "the cheapest kettles", 1)
	euros.Page("/shop", strings.ReplaceAll(sitetest.List(kettles[20:25], ""), "$", "€"))
	release := stall(t, dollars, "/shop", sitetest.List(kettles[:10], ""))
	id = startRefresh(s.Client, id)
	awaitRecords(t, s.Client, id, 5)
	release()
	finished(t, s.Client, id).Has("[qualified,rows.0.fields.currency,rows.14.fields.currency]", `[15,"USD","EUR"]`)
}

func TestACancelledRefreshIsNotComparedWith(t *testing.T) {
	s, site := onSQLite(t), sitetest.New(t)
	first, _ := extracted(t, s.Client, site.Shop(kettles[:30], 20), 1)
	stall(t, site, "/shop?page=2", "")
	id := startRefresh(s.Client, first)
	awaitRecords(t, s.Client, id, 20)
	s.Get("/sessions/"+id+"/rows?format=csv").Refused(409, "still running")
	s.Call("cancel", object{"session_id": id})
	site.Shop(kettles[:31], 20)
	_, digest := refreshed(t, s.Client, id)
	wantDiff(digest, 1, 0, 0).Has("refresh_of", `"`+first+`"`)
}

// startRefresh goes through a monitor, whose check does not wait for its run.
func startRefresh(c *apptest.Client, id string) string {
	monitor := c.Post("/monitors", object{"session_id": id, "schedule": "@daily", "max_spend_usd": 1, "max_month_usd": 1}).OK().Get("id").Str
	return c.Post("/monitors/"+monitor+"/check", nil).OK().Get("session_id").Str
}

func TestAnOwnPageThatIsDownQualifiesNothing(t *testing.T) {
	s, site := onSQLite(t), sitetest.New(t)
	products := []sitetest.Product{{Name: "Aro Kettle with timer", Price: 10}, {Name: "Bex Kettle", Price: 11}, {Name: "Cub Kettle", Price: 12}}
	site.Page("/shop", sitetest.List(products, ""))
	site.Page(products[1].Path(), "<main><h1>Bex Kettle</h1><p>Timer: yes</p></main>")
	id, _ := searched(t, s.Client, "kettles without a timer from "+site.URL+"/shop", 0.5)

	site.Fail(products[1].Path(), 403)
	id, digest := refreshed(t, s.Client, id)
	wantDiff(digest, 0, 0, 0).Has("rows.#.title", `[]`)
	site.Page(products[1].Path(), "<h1>Back soon</h1>")
	id, digest = refreshed(t, s.Client, id)
	wantDiff(digest, 0, 0, 0).Has("rows.#.title", `[]`)
	site.Page(products[1].Path(), "<main><h1>Bex Kettle</h1><p>Timer: no</p></main>")
	_, digest = refreshed(t, s.Client, id)
	digest.Has("rows.#.title", `["Bex Kettle"]`)
}
