package research_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"errand/internal/app"
	"errand/internal/app/apptest"
	"errand/internal/core/store/storetest"
	"errand/internal/research/crawl/sitetest"
)

func TestSearchMergesSourcesAndAccountsForEach(t *testing.T) {
	storetest.Locations(t, func(t *testing.T, at storetest.Location) {
		first, second, closed := sitetest.New(t), sitetest.New(t), sitetest.New(t)
		// The second shop repeats ten kettles, and sells one more at a price of its own.
		second.Shop(append([]sitetest.Product{{Name: kettles[0].Name, Price: 9}}, kettles[10:40]...), 20)
		second.Page("/", `<h1>Welcome</h1><p>Have a look at <a href="/shop">our kettles</a>.</p>`)
		second.Page("/about", `<h1>About</h1><p>We sell <a href="/shop">kettles</a>.</p>`)
		closed.Page("/robots.txt", "User-agent: *\nDisallow: /")
		engine := newProvider(t, first.Shop(kettles[:20], 10), second.URL+"/", second.URL+"/about", closed.Shop(kettles, 20))
		s := apptest.Start(t, at, engine.configure, func(c *app.Config) { c.Search.SearchPrice = new(0.005) })

		id, digest := searched(t, s.Client, "kettles under $30", 0.5)
		digest.Has("[status,records,qualified,duplicates,spend_usd]", `["answered",41,21,10,0.0056]`).
			Has("sources.#.status", `["ok","ok","empty","robots_denied","ok"]`).Has("sources.4.[kind,spend_usd]", `["search",0.005]`).
			Has("[unchecked.rows,unchecked.sources]", `[0,1]`)
		s.Call("get_rows", object{"session_id": id, "filter": []object{{"field": "title", "value": "Kettle K015"}}}).
			Has("[total,rows.0.url,rows.0.sources.#]", `[1,"`+first.URL+`/p/Kettle-K015",2]`)
		s.Call("get_rows", object{"session_id": id, "verdict": "rejected"}).Has("total", "20")

		// With the provider down, the workspace's earlier sources still answer, and the failure is stated.
		engine.Fail("/search", http.StatusForbidden)
		_, digest = searched(t, s.Client, "kettles under $12", 0.5)
		wantText(t, digest.Has("[status,qualified]", `["answered",3]`), "unchecked.reasons", "search: ")
		_, digest = searched(t, s.Client, "teapots under $12", 0.5)
		digest.Has("[status,spend_usd,sources.0.status]", `["failed",0,"failed"]`)
	})
}

func TestSearchAbstainsForNothing(t *testing.T) {
	engine := newProvider(t)
	s := onSQLite(t, engine.configure, func(c *app.Config) { c.Search.SearchPrice = new(0.005) })
	for query, ceiling := range map[string]float64{"write me a poem": 500, "kettles under $30": 0.005} {
		reply := s.Call("search", object{"query": query, "max_spend_usd": ceiling}).Has("status", `"abstained"`)
		if reply.Get("reason").Str == "" || !reply.Get("parsed").IsObject() {
			t.Errorf("%s: %s", query, reply.Body)
		}
	}
	s.Call("list_sessions", object{"status": "abstained"}).Has("sessions.#", "2")
	if len(engine.Requests("/")) > 0 || s.Get("/ledger?kind=reserve").Get("entries.#").Int() > 0 {
		t.Error("an abstention searched, or reserved money")
	}
	_, digest := searched(t, s.Client, "kettles under $30", 0.5)
	wantText(t, digest.Has("status", `"answered"`), "unchecked.reasons", "no source was found")
}

func TestAFailedSourceLeavesItsMoneyToTheOthers(t *testing.T) {
	gone, open := sitetest.New(t), sitetest.New(t)
	s := onSQLite(t, newProvider(t, gone.URL+"/shop", open.Shop(kettles, 20)).configure)
	_, digest := searched(t, s.Client, "kettles", 0.0002)
	digest.Has("[records,spend_usd,sources.1.status]", `[40,0.0002,"partial"]`)
}

// shopWithOwnPages has four kettles, whose own pages alone say what they can do.
func shopWithOwnPages(t *testing.T) *sitetest.Site {
	site := sitetest.New(t)
	list := sitetest.List(kettles[:4], "")
	for _, shade := range []string{"red", "blue", "green", "grey"} {
		list = strings.Replace(list, "</span></li>", `</span><i class="shade">`+shade+"</i></li>", 1)
	}
	site.Page("/shop", list)
	for i, about := range []string{"It has temperature control.", "It has no temperature control.", "You choose how hot the water gets."} {
		site.Page(kettles[i].Path(), "<main><h1>"+kettles[i].Name+"</h1><p>"+about+"</p></main>")
	}
	return site
}

func TestOwnPagesDecideWhatTheListCannot(t *testing.T) {
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		query := "kettles with temperature control from " + shopWithOwnPages(t).URL + "/shop"
		_, digest := searched(t, s.Client, query, 0.5)
		digest.Has("[qualified,unchecked.rows,spend_usd,rows.0.title]", `[1,2,0.0004,"Kettle K000"]`)
		wantText(t, digest, "rows.0.own_page.url", kettles[0].Path())
		wantText(t, digest, "unchecked.reasons", "could not be read")

		id, digest := searched(t, s.Client, query, 0.0001)
		wantText(t, digest.Has("[qualified,unchecked.rows]", `[0,4]`), "unchecked.reasons", "ceiling")
		id = s.Call("follow_up", object{"session_id": id, "text": "keep going", "max_spend_usd": 1}).Get("session_id").Str
		finished(t, s.Client, id).Has("[qualified,spend_usd]", `[1,0.0003]`)
		id = s.Call("follow_up", object{"session_id": id, "text": "keep going", "max_spend_usd": 1}).Get("session_id").Str
		finished(t, s.Client, id).Has("[qualified,spend_usd]", `[1,0]`)
		wantText(t, s.Get("/sessions/"+id+"/recording").OK(), "log.entries.#.request.url", "/shop")
	})
}

func TestNamesakesAreNotMerged(t *testing.T) {
	s := onSQLite(t)
	list := func(link string) string {
		page := "<h1>Jobs and studios</h1><table><tr><th>Title</th><th>Location</th></tr>"
		for i, title := range []string{"Potter", "Welder", "Joiner"} {
			page += fmt.Sprintf(`<tr><td><a href="`+link+`">%s</a></td><td>Leeds</td></tr>`, i, title)
		}
		site := sitetest.New(t)
		site.Page("/list", page+"</table>")
		return site.URL + "/list"
	}
	for _, c := range []struct{ entity, first, second, records string }{
		{"studios", "/a/%d", "/b/%d", "3"},
		{"jobs", "/a/%d", "/b/%d", "6"},
		{"studios", "https://a%d.example/", "https://b%d.example/", "6"},
		{"studios", "https://a.example/1%d", "https://a.example/2%d", "6"},
		{"studios", "https://a.example/new/%d", "https://a.example/sale/%d", "3"},
	} {
		first := list(c.first)
		_, digest := searched(t, s.Client, c.entity+" from "+first+" and "+list(c.second)+" and "+first+"?utm_source=x", 1)
		digest.Has("[records,sources.#]", "["+c.records+",2]")
	}
}

func TestTheCeilingKeepsALandingPagesRows(t *testing.T) {
	site := sitetest.New(t)
	site.Shop(kettles, 60)
	site.Page("/", sitetest.List(kettles[:4], "")+`<p><a href="/shop">All kettles</a></p>`)
	s := onSQLite(t, newProvider(t, site.URL+"/").configure)
	_, digest := searched(t, s.Client, "kettles", 0.0001)
	digest.Has("[records,sources.0.status]", `[4,"partial"]`)
}

func TestACeilingIsSharedInTurnsWhoeverAnswersFirst(t *testing.T) {
	var shops []string
	slow := sitetest.New(t)
	shops = append(shops, slow.Shop(kettles, 10))
	for i := range 7 {
		shops = append(shops, sitetest.New(t).Shop(sitetest.Products(fmt.Sprint("Kettle ", i), 60), 10))
	}
	release := stall(t, slow, "/shop", sitetest.List(kettles[:10], "/shop?page=2"))
	s := onSQLite(t, newProvider(t, shops...).configure)
	id := s.Call("search", object{"query": "kettles", "max_spend_usd": 0.001}).Get("session_id").Str
	awaitRecords(t, s.Client, id, 80)
	release()
	finished(t, s.Client, id).Has("sources.#.pages", "[2,2,1,1,1,1,1,1]")
}

func TestAPageThatIsNotTheRowsOwnDecidesNothing(t *testing.T) {
	site, products := sitetest.New(t), sitetest.Products("Kettle", 5)
	s := onSQLite(t, newProvider(t, site.Shop(products, 10)).configure)
	page := func(heading string) string {
		return "<main><h1>" + heading + "</h1><p>Has temperature control.</p></main>"
	}
	move := func(p sitetest.Product, to, heading string) {
		site.Handle(p.Path(), http.RedirectHandler(to, http.StatusFound).ServeHTTP)
		site.Page(to, page(heading))
	}
	site.Page(products[0].Path(), page(products[0].Name))
	move(products[1], "/items/17", products[1].Name)
	move(products[2], "/", "We sell "+products[2].Name)
	move(products[3], "/items/18", "Kettle K900")
	site.Page(products[4].Path(), page("That kettle was not found"))
	_, digest := searched(t, s.Client, "kettles with temperature control", 1)
	digest.Has("[rows.#.title,unchecked.rows]", `[["Kettle K000","Kettle K001"],3]`)
	wantText(t, digest, "unchecked.reasons", "do not name them")
}

func TestKeepingGoingPaysForNoPageAgain(t *testing.T) {
	site := sitetest.New(t)
	shop := site.Shop(kettles[:30], 10)
	s := onSQLite(t, newProvider(t, shop, shop+"?page=2").configure)
	id, _ := searched(t, s.Client, "kettles", 0.0002)
	id = s.Call("follow_up", object{"session_id": id, "text": "keep going", "max_spend_usd": 1}).Get("session_id").Str
	finished(t, s.Client, id).Has("[records,spend_usd]", "[30,0.0001]")
}

func TestAFailedSearchIsNotAnEmptyOne(t *testing.T) {
	engine := newProvider(t)
	engine.Fail("/search", http.StatusForbidden)
	s := onSQLite(t, engine.configure)
	id, _ := searched(t, s.Client, "kettles", 1)
	s.Post("/sessions/"+id+"/follow-up", object{"text": "how many?"}).Refused(409, "SearXNG failed")
	_, digest := refreshed(t, s.Client, id)
	digest.Has("[status,diff]", `["failed"]`)
}

func TestAnAnswerCountsWhatItPresumes(t *testing.T) {
	site := sitetest.New(t)
	site.Page("/shop", sitetest.List([]sitetest.Product{
		{Name: "Bex Kettle", Price: 10}, {Name: "Aro Kettle", Price: 11}, {Name: "Cub Kettle", Price: 90}, {Name: "Aro Travel Kettle", Price: 12},
	}, ""))
	s := onSQLite(t, newProvider(t, site.URL+"/shop").configure)
	_, digest := searched(t, s.Client, "kettles under $30 except Aro", 0.5)
	digest.Has("[qualified,unchecked.rows,unchecked.reasons]", `[1,0,["1 row: \"except Aro\" is presumed met, because the row does not have the words, and other rows do"]]`)

	id, digest := searched(t, s.Client, "quiet travel kettles under $30", 0.5)
	wantText(t, digest.Has("[qualified,unchecked.rows]", `[0,3]`), "next", "unchecked_rows")
	s.Call("get_rows", object{"session_id": id, "verdict": "unchecked"}).Has("rows.0.title", `"Aro Travel Kettle"`)
}

func TestOwnPagesOverturnWhatAListLeavesOut(t *testing.T) {
	site := sitetest.New(t)
	products := []sitetest.Product{{Name: "Aro Kettle with timer", Price: 10}, {Name: "Bex Kettle", Price: 11}, {Name: "Cub Kettle", Price: 12}}
	site.Page("/shop", sitetest.List(products, ""))
	site.Page(products[1].Path(), "<main><h1>Bex Kettle</h1><p>Timer: yes</p></main>")
	site.Page(products[2].Path(), "<main><h1>Cub Kettle</h1><p>It boils water.</p></main>")
	s := onSQLite(t)
	id, digest := searched(t, s.Client, "kettles without a timer from "+site.URL+"/shop", 0.5)
	digest.Has("[qualified,unchecked.rows,spend_usd]", `[0,1,0.0003]`)
	s.Call("get_rows", object{"session_id": id, "verdict": "unchecked"}).Has("[rows.#.title,rows.0.criteria.1.leans]", `[["Cub Kettle"],"yes"]`)
}

func TestASourceWithNoListIsUnchecked(t *testing.T) {
	site := sitetest.New(t)
	site.Page("/story", "<h1>Our story</h1><p>We began in a shed.</p>")
	site.Page("/none", "<h1>Kettles</h1><p>No products found.</p>")
	_, digest := searched(t, onSQLite(t).Client, "kettles from "+site.Shop(kettles[:5], 5)+" and "+site.URL+"/story and "+site.URL+"/none", 0.5)
	wantText(t, digest.Has("[records,unchecked.sources]", "[5,1]"), "unchecked.reasons", "/story")
}
