package dashboard_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"errand/internal/app/apptest"
	"errand/internal/core/op"
	"errand/internal/core/store/storetest"
	"errand/internal/research/crawl/sitetest"
)

func TestResearchInBrowser(t *testing.T) {
	chromium := startChromium(t)
	for _, journey := range []struct {
		name string
		walk func(*testing.T, *apptest.Server, *tab)
	}{
		{"narrow", narrowAndArrange}, {"settle", editCriteriaAndSettle}, {"continue", continueAStoppedRun},
		{"example", correctByExample}, {"monitor", watchAPrice}, {"narrowed monitor", watchNarrowedRows},
	} {
		t.Run(journey.name, func(t *testing.T) {
			s := apptest.Start(t, storetest.SQLite(t))
			journey.walk(t, s, newTab(t, chromium, s.URL))
		})
	}
}

// outlet serves 22 kettles from $10 up. Four have a badge, each has a member's price, and each has a page with its weight and two codes.
func outlet(t *testing.T) string {
	site := sitetest.New(t)
	var list strings.Builder
	for i, p := range sitetest.Products("Kettle", 22) {
		badge := ""
		if i < 4 {
			badge = `<span class="badge">` + []string{"Sold out", "New"}[i%2] + `</span>`
		}
		fmt.Fprintf(&list, `<li class="card"><a href="%s"><h2>%s</h2></a><span class="price">$%.2f</span><span class="club">$%.2f</span>%s</li>`, p.Path(), p.Name, p.Price, p.Price-2.5, badge)
		site.Page(p.Path(), fmt.Sprintf(`<!doctype html><title>%s</title><main><h1>%[1]s</h1><dl><dt>Weight</dt><dd>%d g</dd><dt>SKU</dt><dd>KT-%d</dd><dt>Maker's ref</dt><dd>MR-%d</dd></dl></main>`,
			p.Name, 900+i, 100+i, 700+i))
	}
	site.Page("/kettles", `<!doctype html><title>Kettles</title><main><ul class="grid">`+list.String()+`</ul></main>`)
	return site.URL + "/kettles"
}

func (b *tab) research(query string) {
	b.t.Helper()
	b.open("/app/research")
	b.fill("query", query)
	b.press("Search")
}

func (b *tab) filterBy(field, test, value string) {
	b.t.Helper()
	b.press("Filter")
	b.choose("field", field)
	b.choose("op", test)
	b.fill("value", value)
	b.press("Filter")
}

func narrowAndArrange(t *testing.T, s *apptest.Server, b *tab) {
	b.signInAs(s.SignIn(op.Member))
	b.research(outlet(t))
	b.see("Answered", "22 rows")
	b.filterBy("Badge", "is not", "Sold out")
	b.see("20 rows")
	b.filterBy("Price", "is under", "cheap")
	b.see("Filter 2: price takes a number")
	b.press("Price is under cheap")
	b.see("20 rows")
	b.filterBy("Price", "is under", "$30")
	b.see("18 rows")

	b.fill("text", "only those under $15")
	b.press("Ask")
	b.see("3 rows", "Only under $15", "Badge is not Sold out")
	b.press("Change the column Price")
	b.fill("labels", "List price")
	b.enter(":popover-open [name=labels]", false)
	b.press("Change the column Badge")
	b.press("Hide")
	b.see("Hidden", "List price", "3 rows")
	b.press("Export")
	lines := strings.Split(strings.TrimSpace(b.download("CSV")), "\n")
	if len(lines) != 4 || !strings.HasPrefix(lines[0], "\ufeff") || !strings.Contains(lines[0], "List price") || strings.Contains(lines[0], "badge") {
		t.Errorf("exported %q", lines)
	}
	b.seeNo("Propose as companies") // of rows that have prices
	b.press("Are these companies or people?")
	b.press("Propose as companies")
	b.arrive("/approvals/")
	b.see("Kettle K004")
	b.seeNo("Kettle K005")

	b.open("/app/research")
	b.fill("find", "teapots")
	b.see("No such runs")
	b.fill("find", "KETTLES")
	b.see("22 of 22")
	b.open(await[string](b, `return shown(a)[0]?.href`, "a.row"))
	b.see("5 rows", "List price")
	b.filterBy("List price", "is over", "1")
	b.see("List price is over 1")
	b.press("Add criterion")
	b.fill("criteria", "under $100")
	b.press("Add")
	b.see("Judged again", "5 rows", "List price")
	b.press("Only under $15")
	b.see("22 rows")
	b.press("Columns")
	b.press("Badge")
	b.press("Save")
	b.see("Sold out")
}

func editCriteriaAndSettle(t *testing.T, s *apptest.Server, b *tab) {
	site := sitetest.New(t)
	site.Page("/kettles", sitetest.List(sitetest.Products("Kettle", 22), ""))
	b.signInAs(s.SignIn(op.Member))
	b.research("kettles under $30 from " + site.URL + "/kettles")
	b.see("Answered", "Qualified 20")
	b.press("under $30")
	b.fill("criteria", "under $16")
	b.photograph("run-criterion")
	b.enter(":popover-open [name=criteria]", false)
	b.see("Qualified 6")
	b.press("Add criterion")
	b.fill("criteria", " ")
	b.press("Add")
	b.see("Say what a row must be")
	b.fill("criteria", "good for camping")
	b.press("Add")
	b.see("Needs your check", "Qualified 0", "Unchecked 6")

	b.resize(390, 800)
	if inView := await[string](b, `return String(shown(a)[0].getBoundingClientRect().right <= innerWidth)`, ".sheet tbody .badge"); inView != "true" {
		t.Error("on a phone, the verdict is out of view")
	}
	b.resize(1280, 800)
	b.press("Tick Kettle K001")
	b.press("Tick Kettle K002")
	b.do(chromedp.KeyEvent("\r")) // must not reject them
	b.see("2 ticked")
	await[bool](b, `return shown(a)[0].indeterminate`, "[data-select-all]")
	b.photograph("run-ticked")
	b.press("Qualify")
	b.see("Qualified 2", "Unchecked 4")
	b.press("Qualified: Kettle K002")
	b.press("Mark as rejected")
	b.see("Qualified 1", "Unchecked 4")
	b.press("Tick Kettle K005")
	b.press("Qualify, and reject the rest")
	b.see("Every other unchecked row")
	b.press("Qualify, and reject the rest")
	b.see("Qualified 2", "Unchecked 0")
	b.press("good for camping")
	b.press("Remove")
	b.see("Qualified 6")

	b.open("/app/research")
	b.press("6 earlier versions")
	b.see("First run", "Judged again", "None qualified")
	b.photograph("run-history")
	b.press("First run")
	b.see("There is a later version", "Qualified 20")
}

func continueAStoppedRun(t *testing.T, s *apptest.Server, b *tab) {
	site := sitetest.New(t)
	site.Page("/about", `<!doctype html><title>About</title><p>We sell kettles.</p>`)
	b.signInAs(s.SignIn(op.Member))
	b.research(site.URL + "/about")
	b.see("No list found")
	b.seeNo("Answered")

	b.open("/app/research")
	b.fill("query", site.Shop(sitetest.Products("Kettle", 30), 10))
	b.fill("max_spend_usd", "0.0001")
	b.press("Search")
	b.see("Stopped", "at its ceiling", "10 rows")
	b.seeNo("_usd")
	b.photograph("run-stopped")
	b.press("Continue")
	b.see("Answered", "30 rows", "$0.0002")
}

func correctByExample(t *testing.T, s *apptest.Server, b *tab) {
	b.signInAs(s.SignIn(op.Member))
	b.research("kettles under $30 from " + outlet(t))
	b.see("Answered", "Qualified 20")
	b.press("Add column")
	b.fill("columns", "SKU")
	b.press("Add and fill")
	b.see("Columns filled", "Answered")
	b.press("KT-103")
	b.see("SKU: KT-103", "Read from")
	if source := await[string](b, `return shown(a)[0]?.href`, ".cells [open] p a"); !strings.Contains(source, "/p/Kettle-K003") {
		t.Errorf("the cell's source is %s", source)
	}
	b.photograph("run-cell")
	b.press("Correct this")
	b.fill("example", "XX-1")
	b.press("Show the result")
	b.see("That value is not in this row")
	b.fill("example", "MR-703")
	b.press("Show the result")
	b.see("22 of these 22 rows would change", "KT-119 MR-719")
	b.photograph("run-correct")
	b.press("Save")
	b.see("Answered", "MR-719")

	b.press("$31.00")
	b.press("Correct this")
	await[bool](b, `return [shown(".chip").find((e) => e.innerText !== a), shown(".chip").find((e) => e.innerText === a)].map((e) => e.click()).length > 0`, "$28.50") // the second overtakes the first
	b.see("$10.00 $7.50")
	b.press("Save")
	b.see("Answered", "Qualified 22") // the two prices of the last two rows had disagreed
	b.press("Refresh")
	b.press("Refresh now")
	b.see("What changed", "MR-721", "Qualified 22")
	b.seeNo("$31.00")
	b.press("Add column")
	b.fill("columns", "sku")
	b.press("Add and fill")
	b.see("has that column already", "MR-721")
}

func watchAPrice(t *testing.T, s *apptest.Server, b *tab) {
	site, kettles := sitetest.New(t), sitetest.Products("Kettle", 8)
	site.Page("/kettles", sitetest.List(kettles, ""))
	admin := s.SignIn(op.Admin)
	b.signInAs(admin)
	b.research(site.URL + "/kettles")
	b.press("Monitor")
	b.see("Nobody is told")
	b.choose("every", "Every week")
	b.choose("day", "Friday")
	b.fill("zone", "Mars/Olympus")
	b.press("Create monitor")
	b.see("There is no such time zone")
	b.fill("zone", "Europe/Berlin")
	b.seeNo("There is no such time zone")
	b.photograph("monitor-form")
	b.press("Create monitor")
	b.see("Active", "Every Friday at 08:00 (Europe/Berlin)")
	page := b.arrive("/monitors/")
	admin.Post("/webhooks", `{"url":"`+site.URL+`/hook","events":["monitor.failed"]}`).OK()

	for i, price := range []float64{14, 14, 8.5} {
		kettles[0].Price = price
		site.Page("/kettles", sitetest.List(kettles, ""))
		b.press("Check now")
		b.see(fmt.Sprintf("$0.000%d of $2.00", i+1), "Active")
	}
	b.see("Price of Kettle K000", "Now $8.50, from $10.00", "No change", "You are told by the webhook at")
	b.photograph("monitor-chart")
	b.press("Changes only")
	b.seeNo("No change")
	b.press("The latest run")
	b.see("$14.00 → $8.50")
	b.open("/app")
	b.see("From your monitors", "1 changed")

	site.Fail("/kettles", http.StatusNotFound)
	b.open(page)
	b.press("Check now")
	b.see("Could not check", "404")
	b.photograph("monitor-failed")
	b.press("The latest run")
	b.see("Could not check", "No source could be read")
	b.seeNo("No change")
	b.photograph("run-unreadable")
	for name, path := range map[string]string{"home": "/app", "list": "/app/monitors", "runs": "/app/research"} {
		b.open(path)
		b.see("Could not check")
		b.photograph("monitor-" + name)
	}
}

func watchNarrowedRows(t *testing.T, s *apptest.Server, b *tab) {
	site, kettles := sitetest.New(t), sitetest.Products("Kettle", 8)
	site.Page("/kettles", sitetest.List(kettles, ""))
	admin := s.SignIn(op.Admin)
	b.signInAs(admin)
	b.research(site.URL + "/kettles")
	b.fill("text", "only those under $13")
	b.press("Ask")
	b.see("3 rows")
	b.press("Monitor")
	b.see("as narrowed: under $13")
	b.seeNo("Propose new companies")
	b.press("Create monitor")
	kettles[7].Price = 55
	site.Page("/kettles", sitetest.List(kettles, ""))
	b.press("Check now")
	b.see("Kettle K007: $17.00 → $55.00", "Nobody was told")
	admin.Get("/monitors").Has("monitors.0.checks.0.diff.qualified", "0")

	b.press("Edit")
	b.seeNo("Propose new companies")
	monitor := "/monitors/" + admin.Get("/monitors").Get("monitors.0.id").Str
	admin.Do(http.MethodPatch, monitor, `{"schedule":"@hourly","max_spend_usd":0.03}`).OK() // in another tab
	b.fill("max_month_usd", "0.0001")
	b.press("Save")
	b.see("Ceiling reached", "Every hour", "at most $0.03")

	site.Page("/hook", "")
	admin.Do(http.MethodPatch, monitor, `{"max_month_usd":1,"webhook_url":"`+site.URL+`/hook"}`).OK()
	kettles[0].Price = 5
	site.Page("/kettles", sitetest.List(kettles, ""))
	b.press("Check now")
	b.see("$5.00")
	b.open("/app/settings/webhooks")
	b.see("To "+site.URL+"/hook, for the monitor “", "Delivered")
}
