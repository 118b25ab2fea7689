package research_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"errand/internal/app"
	"errand/internal/app/apptest"
	"errand/internal/base/money"
	"errand/internal/core/access"
	"errand/internal/core/model/modeltest"
	"errand/internal/core/store/storetest"
	"errand/internal/research/crawl/sitetest"
)

var firms = []string{"Alder", "Birch", "Cedar", "Dune"}

// directory lists the firms at /list. Each has a profile, and all but the last state their staff there.
func directory(tb testing.TB) *sitetest.Site {
	site := sitetest.New(tb)
	site.Page("/list", firmList(firms))
	for n := range firms {
		site.Page(fmt.Sprint("/p/", n), profile(n, 40*(n+1)))
	}
	return site
}

func firmList(names []string) string {
	var list strings.Builder
	for n, name := range names {
		fmt.Fprintf(&list, `<li class="card"><h2><a href="/p/%d">%s Works</a></h2><span class="town">Town %d</span></li>`, n, name, n)
	}
	return "<title>Companies</title><main><h1>Companies</h1><ul>" + list.String() + "</ul></main>"
}

func profile(n, staff int) string {
	employees := fmt.Sprintf("<dt>Employees</dt><dd>%d</dd>", staff)
	if n == len(firms)-1 {
		employees = ""
	}
	return fmt.Sprintf(`<title>%[1]s Works</title><main><h1>%[1]s Works</h1><p class="line">Run by Pat %[1]s, who likes %[1]s tea</p><dl>%[2]s<dt>Founded</dt><dd>%[3]d</dd></dl>
		<p>Questions about this directory? Ring (202) 555-0100.</p></main><footer>desk@directory.test</footer>`, firms[n], employees, 1990+n)
}

func withColumns(tb testing.TB, c *apptest.Client, tool string, arguments object, ceiling float64, columns ...any) (string, apptest.Reply) {
	tb.Helper()
	arguments["columns"], arguments["max_spend_usd"] = columns, ceiling
	id := c.Call(tool, arguments).Get("session_id").Str
	return id, finished(tb, c, id)
}

func listed(site *sitetest.Site) object {
	return object{"url": site.URL + "/list", "entity": "company"}
}

func TestColumnsComeFromOwnPagesAndActLikeFields(t *testing.T) {
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		site := directory(t)
		id, digest := withColumns(t, s.Client, "extract", listed(site), 0.1, object{"name": "staff", "type": "number", "labels": []string{"employees"}}, "founding year", "phone", "email")
		digest.Has("columns.#.[filled,not_found,unread]", "[[3,1,0],[4,0,0],[0,4,0],[0,4,0]]").Has("spend_usd", "0.0005")
		s.Call("get_rows", object{"session_id": id, "sort": "-staff", "filter": []object{{"field": "founding year", "op": "gt", "value": 1990}}}).
			Has("rows.#.fields.staff", "[120,80]").Has("rows.0.cells.staff", fmt.Sprintf(`{"url":"%s/p/2","quote":"Employees: 120"}`, site.URL)).Has("rows.2.missing.staff", `"not_found"`)
		if header, _, _ := strings.Cut(s.Get("/sessions/"+id+"/rows?format=csv").OK().Body, "\n"); !strings.Contains(header, "staff") || !strings.Contains(header, "email") {
			t.Errorf("the export's header is %s", header)
		}

		site.Page("/p/0", profile(0, 45))
		id, digest = refreshed(t, s.Client, id)
		wantDiff(digest, 0, 0, 1).Has("diff.sample.0.[before,after]", `[{"staff":40},{"staff":45}]`)

		site.Fail("/p/0", http.StatusNotFound)
		site.Page("/p/1", "<title>Back soon</title><h1>Back soon</h1>")
		_, digest = refreshed(t, s.Client, id)
		wantText(t, wantDiff(digest, 0, 0, 0).Has("rows.#.fields.staff", "[45,80,120]").Has("rows.#.stale", "[true,true]"), "unchecked.reasons", "2 rows kept earlier values")
	})
}

func TestARejectedRowThatIsNotFilledAgainHasNotChanged(t *testing.T) {
	s := apptest.Start(t, storetest.SQLite(t))
	id, _ := withColumns(t, s.Client, "extract", listed(directory(t)), 0.1, "founded")
	id = s.Call("refine", object{"session_id": id, "criteria": []object{{"field": "town", "op": "eq", "value": "Town 0"}}}).Has("qualified", "1").Get("session_id").Str
	for range 2 {
		var digest apptest.Reply
		id, digest = refreshed(t, s.Client, id)
		wantDiff(digest, 0, 0, 0).Has("spend_usd", "0.0002")
	}
	s.Call("get_rows", object{"session_id": id, "verdict": "rejected"}).Has("rows.#.[fields.founded,stale]", "[[1991,true],[1992,true],[1993,true]]")
}

func TestEnrichStopsAtTheCeilingAndGoesOn(t *testing.T) {
	s, site := onSQLite(t), directory(t)
	id, _ := withColumns(t, s.Client, "extract", listed(site), 0.1, "town")
	if len(site.Requests("/p/")) > 0 {
		t.Error("own pages were opened for a column that the rows had")
	}
	id, digest := withColumns(t, s.Client, "enrich", object{"session_id": id}, 0.0002, "founded")
	wantText(t, digest.Has("columns.1.[filled,unread]", "[2,2]").Has("rows.#.fields.founded", "[1990,1991]"), "unchecked.reasons", "unread in 2 rows")
	_, digest = withColumns(t, s.Client, "enrich", object{"session_id": id}, 0.1, "founded")
	digest.Has("[columns.1.filled,spend_usd]", "[4,0.0002]")
	if lists := len(site.Requests("/list")); lists != 1 {
		t.Errorf("the list was read %d times", lists)
	}
	s.Post("/enrichments", object{"session_id": id, "segment_id": 1, "columns": []string{"a"}, "max_spend_usd": 1}).Refused(400, "Give one of")
	s.Post("/enrichments", object{"session_id": id, "columns": []string{"a", "A"}, "max_spend_usd": 1}).Refused(400, "named twice")
	s.Post("/enrichments", object{"company_ids": []int{99}, "columns": []string{"a"}, "max_spend_usd": 1}).Refused(404, "no company has")
}

func TestAnExampleTeachesWhereAValueStands(t *testing.T) {
	s, site := onSQLite(t), directory(t)
	id, digest := withColumns(t, s.Client, "extract", listed(site), 0.1, "boss")
	digest.Has("columns.0.not_found", "4")
	id, digest = withColumns(t, s.Client, "enrich", object{"session_id": id}, 0.1,
		object{"name": "boss", "example": object{"row": digest.Get("rows.2.id").Str, "value": "Pat Cedar"}},
		object{"name": "where", "example": object{"row": "Birch Works", "value": "Town 1"}},
		object{"name": "motto", "example": object{"row": "Birch Works", "value": "Not on the page"}})
	digest.Has("rows.#.fields.[boss,where]", `[["Pat Alder","Town 0"],["Pat Birch","Town 1"],["Pat Cedar","Town 2"],["Pat Dune","Town 3"]]`)
	wantText(t, digest, "unchecked.reasons", "taught nothing")
	digest.Has("spend_usd", "0") // it read the pages that were stored

	// The lesson outlives the example's own value.
	site.Page("/p/2", strings.Replace(profile(2, 120), "Pat Cedar", "Sam Oak", 1))
	_, digest = refreshed(t, s.Client, id)
	wantDiff(digest, 0, 0, 1).Has("diff.sample.0.after", `{"boss":"Sam Oak"}`)
}

func TestACorrectionKeepsTheColumnsType(t *testing.T) {
	s := onSQLite(t)
	id, _ := withColumns(t, s.Client, "extract", listed(directory(t)), 0.1, object{"name": "ref", "type": "text"})
	_, digest := withColumns(t, s.Client, "enrich", object{"session_id": id}, 0.1, object{"name": "ref", "example": object{"row": "Birch Works", "value": "1991"}})
	digest.Has("rows.#.fields.ref", `["1990","1991","1992","1993"]`)
}

func TestSampleCompaniesAreEnrichedFromTheirOwnSites(t *testing.T) {
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		c := s.TestMode()
		segment := c.Post("/segments", object{"name": "Germans", "filter": []object{{"field": "country", "op": "eq", "value": "Germany"}}}).Get("id").Int()
		id, digest := withColumns(t, c, "enrich", object{"segment_id": segment}, 0.1, "founded", "contact email")
		digest.Has(`rows.#.[title,fields.founded,fields.contact email,cells.founded.url]`, `[["Eisental Küchen",1952,"hello@eisental.example","https://eisental.example/about"]]`).Has("spend_usd", "0.0003")
		_, digest = refreshed(t, c, id)
		wantDiff(digest, 0, 0, 0).Has("rows.0.fields.founded", "1952")

		// The contact page comes first for a phone, and the search stops there.
		_, digest = withColumns(t, c, "search", object{"query": "companies in Norway"}, 0.1, "phone")
		digest.Has("rows.#.fields.phone", `["+12025550104"]`)
	})
}

func TestAPageAboutOneThingIsOneRowThatCanBeWatched(t *testing.T) {
	s, site := onSQLite(t), sitetest.New(t)
	pan := func(price string) string {
		return `<title>Copper Pan | Shop</title><main><h1>Copper Pan</h1><p class="price"><s>$99.00</s> ` + price + `</p><button>Add to cart</button><p>Item no. CP-28</p></main>`
	}
	site.Page("/pan", pan("$79.20"))
	id, digest := withColumns(t, s.Client, "extract", object{"url": site.URL + "/pan", "entity": "product"}, 0.1, "sku")
	digest.Has("rows.#.[title,fields.price,fields.sku,cells]", `[["Copper Pan",79.2,"CP-28"]]`).Has("spend_usd", "0.0001")
	site.Page("/pan", pan("$59.00"))
	_, digest = refreshed(t, s.Client, id)
	wantDiff(digest, 0, 0, 1).Has("diff.sample.0.after.price", "59")

	// Once it is withdrawn, what the page suggests in its place is not the list.
	var others strings.Builder
	for n, name := range []string{"Iron Wok", "Steel Pot", "Clay Dish", "Glass Lid"} {
		fmt.Fprintf(&others, `<div class="tile"><a href="/p/%d"><img src="/%[1]d.jpg"><h3>%s</h3></a><div class="cost">$2%[1]d.00</div><button>Add to basket</button></div>`, n, name)
	}
	site.Page("/pan", `<title>Shop</title><main><h1>Copper Pan</h1><p>Sorry, this product is no longer available.</p><h2>You may also like</h2><div class="grid">`+others.String()+`</div></main>`)
	_, digest = refreshed(t, s.Client, digest.Get("session_id").Str)
	wantDiff(digest, 0, 0, 1).Has("rows.#.[title,fields.price]", `[["Copper Pan"]]`)
}

func TestTheModelMayPointAtAValueButNotWriteOne(t *testing.T) {
	llm := modeltest.New(t, func(r modeltest.Request) modeltest.Reply {
		if strings.Contains(r.Last().Content, `"candidates"`) {
			return modeltest.Say(`{"candidate": 0, "names": []}`)
		}
		return modeltest.Say(`{"values": [{"column": "drink", "quote": "who likes Birch tea", "value": "Birch tea"}, {"column": "revenue", "quote": "Founded: 1991", "value": "5000000"}]}`)
	})
	s := onSQLite(t, func(c *app.Config) { c.Model = llm.Settings })
	_, digest := withColumns(t, s.Client, "extract", listed(directory(t)), 2, "drink", "revenue")
	digest.Has("columns.#.filled", "[1,0]").Has("rows.1.[fields.drink,cells.drink.quote]", `["Birch tea","Run by Pat Birch, who likes Birch tea"]`)
}

func TestFillingSurvivesAKillAndPaysForEachPageOnce(t *testing.T) {
	site, names := sitetest.New(t), make([]string, 30)
	for n := range names {
		names[n] = fmt.Sprint("Firm", string(rune('A'+n/10)), string(rune('a'+n%10)))
		site.Page(fmt.Sprint("/p/", n), fmt.Sprintf("<h1>%s Works</h1><p>Founded: %d</p>", names[n], 1950+n))
	}
	site.Page("/list", firmList(names))
	release := stall(t, site, "/p/20", "<h1>FirmCa Works</h1><p>Founded: 1970</p>")
	server := killable{storetest.SQLite(t), newProvider(t).URL}
	setup := apptest.Start(t, server.At, server.configure)
	setup.Stop()
	url, kill := server.start(t)
	c := apptest.NewClient(t, url, setup.Token)
	id := c.Call("extract", object{"url": site.URL + "/list", "entity": "company", "columns": []string{"founded"}, "max_spend_usd": 1}).Get("session_id").Str
	apptest.Eventually(t, "all but one page is paid for", func() bool {
		return c.Call("get_session", object{"session_id": id}).Get("spend_usd").Raw == "0.6"
	})
	kill()
	release()

	s := apptest.Start(t, server.At, server.configure)
	if err := s.Research.Work(t.Context(), s.Operator(access.DefaultWorkspace).Space, id); err != nil {
		t.Fatal(err)
	}
	var spent struct {
		Spend money.USD `json:"spend_usd"`
	}
	finished(t, s.Client, id).Has("columns.0.filled", "30").Into(&spent)
	// The queue's own worker may race this one for the page that was cut off.
	if others := len(site.Requests("/p/")) - len(site.Requests("/p/20")); spent.Spend != 31*pagePrice || others != 29 {
		t.Errorf("spent %s, with %d requests for the other pages", spent.Spend, others)
	}
}

func TestColumnsAreJudgedAndAskedForInEnglish(t *testing.T) {
	s, site := onSQLite(t), directory(t)
	from := func(text string) object { return object{"query": text, "urls": []string{site.URL + "/list"}} }
	staff := object{"name": "staff", "type": "number", "labels": []string{"employees"}}
	arguments := from("companies")
	arguments["criteria"] = []object{{"field": "staff", "op": "gt", "value": 50}}
	_, digest := withColumns(t, s.Client, "search", arguments, 0.1, staff)
	digest.Has("[rows.#.fields.staff,unchecked.rows,spend_usd]", "[[80,120],1,0.0005]")

	_, digest = withColumns(t, s.Client, "search", from("top 2 companies by staff"), 0.1, staff)
	digest.Has("rows.#.fields.staff", "[120,80]")
	id, digest := withColumns(t, s.Client, "search", from("the first 2 companies with their founding year"), 0.1, "town")
	digest.Has("[rows.#.fields.founding_year,spend_usd]", "[[1990,1991],0.0003]")

	wantText(t, followed(s.Client, id, "add a column for employees").Has("status", `"proposal"`), "proposal.plan", "own pages for employees")
	more := s.Call("follow_up", object{"session_id": id, "text": "add a column for employees", "confirm": true}).Get("session_id").Str
	finished(t, s.Client, more).Has("rows.#.fields.[founding_year,employees]", "[[1990,40],[1991,80]]").Has("enriched_from", `"`+id+`"`)
}
