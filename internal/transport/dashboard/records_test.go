package dashboard_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"errand/internal/app/apptest"
	"errand/internal/core/op"
	"errand/internal/core/store/storetest"
)

func TestRecordsInBrowser(t *testing.T) {
	chromium := startChromium(t)
	for _, journey := range []struct {
		name string
		walk func(*testing.T, *apptest.Server, *tab)
	}{
		{"edit", editARecord}, {"import", importAndUndo}, {"card", decideALongCard}, {"merge card", readAMergeCard}, {"timeline", keepATimeline},
		{"board", workThePipeline}, {"merge", mergeDuplicates}, {"list", arrangeAndSelect}, {"segment", changeASegment},
		{"cells", editCells}, {"filter", filterByFittingControls},
	} {
		t.Run(journey.name, func(t *testing.T) {
			s := apptest.Start(t, storetest.SQLite(t))
			b := newTab(t, chromium, s.URL)
			b.signInAs(s.SignIn(op.Admin))
			journey.walk(t, s, b)
		})
	}
}

// addRecord creates a record from the members of its fields, and returns its id.
func addRecord(s *apptest.Server, plural, fields string) string {
	return s.Post("/"+plural, `{"allow_duplicate":true,"fields":{`+fields+`}}`).OK().Get("id").Raw
}

// lookWide is look in the middle of a journey on a wide screen.
func (b *tab) lookWide(name string) {
	b.t.Helper()
	b.look(name, "")
	b.resize(1280, 800)
}

// pressAndConfirm presses a button, and its namesake in the question that follows.
func (b *tab) pressAndConfirm(words string) {
	b.t.Helper()
	b.press(words)
	b.see("Are you sure?")
	b.press(words)
}

func editARecord(_ *testing.T, s *apptest.Server, b *tab) {
	id := addRecord(s, "companies", `"name":"Acme","city":"Oslo"`)
	b.open("/app/records/companies/" + id)
	b.press("Edit")
	b.fill("set:industry", "Abandoned")
	b.press("Cancel")
	b.press("Edit")
	b.fill("set:annual_revenue", "plenty")
	b.press("Save")
	b.see("Annual revenue takes a number")
	b.fill("set:annual_revenue", "$1,250,000")
	b.press("Save")
	b.see("Annual revenue 1,250,000")
	s.Get("/companies/"+id).Has("industry", "null").Has("annual_revenue", "1250000")

	b.press("Change City")
	b.fill("set:city", "Nowhere")
	b.do(chromedp.KeyEvent(kb.Escape))
	b.press("Change City")
	b.do(chromedp.KeyEvent("Bergen\r"))
	b.see("City Oslo Bergen")

	b.press("Delete")
	b.see("Are you sure?")
	b.press("Cancel")
	b.pressAndConfirm("Undo") // the last on the page is the oldest
	b.see("1 record changed back")
	s.Get("/companies/"+id).Has("annual_revenue", "null").Has("city", `"Bergen"`)
	await[bool](b, `return shown(a).length === 2`, "[name=change_id]") // the undo itself, and the city

	b.open("/app/records/companies")
	b.press("New company")
	b.press("Create")
	b.see("Give the company a name")
	b.fill("set:name", "ACME")
	b.press("Create")
	b.see("This looks like “Acme”")

	gone := addRecord(s, "companies", `"name":"Mistake Ltd"`)
	b.open("/app/records/companies/" + gone)
	b.pressAndConfirm("Delete")
	b.see("Mistake Ltd Deleted")
	b.pressAndConfirm("Undo")
	b.see("1 record brought back", "Timeline")
}

func importAndUndo(_ *testing.T, s *apptest.Server, b *tab) {
	b.open("/app/records/companies/import")
	b.upload("old.csv", "Name\nCr\xe8me\n")
	b.see("not UTF-8")
	b.choose("encoding", "Western (windows-1252)")
	b.see("Crème")

	b.upload("new.csv", "Zzz,Extra,Extra\nCafé,Paris,Food\nBar,Rome,Drink\n")
	b.see("No column holds the company's name", "Café")
	b.lookWide("import-unmapped")
	b.choose("column:Zzz", "Name")
	b.see("Preview: 2 rows")
	b.choose("column:Extra", "City")
	b.choose("column:Extra#2", "Industry")
	b.press("Import companies")
	b.see("Import finished")
	s.Get("/companies?fields=city").Has("companies.0.name", `"Café"`).Has("companies.0.city", `"Paris"`).Has("companies.0.industry", `"Food"`)

	b.upload("next.csv", "Zzz,Extra,Extra\nCafé,Paris,Coffee\n")
	b.see("Forget how the last file", "Café, Industry: Food → Coffee")

	contact := addRecord(s, "contacts", `"name":"Noor","company_id":`+s.Get("/companies?query=Bar").Get("companies.0.id").Raw)
	b.open("/app/records/companies/import")
	b.see("new.csv")
	b.pressAndConfirm("Undo")
	b.see("1 record removed", `"Bar"`, "Partly undone")
	s.Get("/companies").Has("total", "1")
	s.Do(http.MethodDelete, "/contacts/"+contact, nil).OK()
	b.pressAndConfirm("Undo the rest")
	b.seeNo("Partly undone")
	s.Get("/companies").Has("total", "0")
}

func decideALongCard(t *testing.T, s *apptest.Server, b *tab) {
	early, late := addRecord(s, "companies", `"name":"Early"`), addRecord(s, "companies", `"name":"Late"`)
	addRecord(s, "companies", `"name":"Twin"`)
	var changes []string
	for i := range 297 {
		changes = append(changes, fmt.Sprintf(`{"action":"create","fields":{"name":"Firm %d"}}`, i))
	}
	changes = append(changes, `{"action":"create","fields":{"name":"Twin Inc"}}`,
		`{"action":"update","id":`+early+`,"fields":{"annual_revenue":5}}`, `{"action":"update","id":`+late+`,"fields":{"city":"Oslo"}}`)
	card := s.Call("propose_change", `{"object":"company","reason":"A fair","changes":[`+strings.Join(changes, ",")+`]}`)
	s.Do(http.MethodPatch, "/companies/"+early, `{"fields":{"annual_revenue":6}}`).OK()

	b.open(card.Get("approval_url").Str)
	b.see("299 of 300 selected", "Out of date", "The annual revenue of")
	if first := await[string](b, `return shown("#card-rows h3").slice(0, 3).map((e) => e.innerText).join()`); first != "Early,Twin Inc,Firm 0" {
		t.Errorf("the card starts with %s", first)
	}
	b.lookWide("long-card")
	b.press("Select all")
	b.press("Approve")
	b.see("Tick at least one change")
	b.press("Select all")
	await[bool](b, `shown("[name=keep]")[1].focus(); return true`)
	b.do(chromedp.KeyEvent(" "))

	// What goes stale while the card is open is marked, and the ticks stay.
	s.Do(http.MethodPatch, "/companies/"+late, `{"fields":{"city":"Rome"}}`).OK()
	b.press("Approve")
	b.see("Nothing has been changed yet", "297 of 300 selected")
	b.press("Approve")
	b.see("Decided by")
	s.Get("/companies").Has("total", "300")
	s.Get("/companies?query=Twin").Has("total", "1")

	b.pressAndConfirm("Undo")
	b.see("297 records removed", "Undone by")
	s.Get("/companies").Has("total", "3")
}

func readAMergeCard(t *testing.T, s *apptest.Server, b *tab) {
	stays, goes := addRecord(s, "companies", `"name":"Acme"`), addRecord(s, "companies", `"name":"Acme Inc","city":"Oslo"`)
	contact := addRecord(s, "contacts", `"name":"Noor","company_id":`+goes)
	b.open(s.Call("propose_change", `{"object":"company","action":"merge","id":`+goes+`,"into":`+stays+`,"reason":"One firm"}`).Get("approval_url").Str)
	b.press("All the values of the one that goes")
	b.see("Acme Inc into Acme", "Moved to the one that stays: 1 contact", "Name Acme Inc")

	b.open(s.Call("propose_change", `{"object":"contact","action":"update","id":`+contact+`,"fields":{"company_id":`+stays+`},"reason":"Moved"}`).Get("approval_url").Str)
	b.see("Company Acme Inc Acme")
	b.look("link-card", "")
	b.resize(390, 800)
	if await[string](b, `return String(shown(".after")[0].offsetTop > shown(".before")[0].offsetTop)`) != "true" {
		t.Error("before and after are side by side on a phone")
	}
}

func keepATimeline(_ *testing.T, s *apptest.Server, b *tab) {
	id := addRecord(s, "companies", `"name":"Northwind","domain":"northwind.example","industry":"Logistics","employees":1240`)
	addRecord(s, "activities", `"name":"Send the contract","due_at":"2020-03-02","company_id":`+id)
	b.open("/app/records/companies/" + id)
	b.see("Overdue since 2 Mar 2020")
	b.press("Add")
	b.see("Write something first")

	// A date that was set for a task does not stay with a note.
	b.press("Task")
	await[bool](b, `return !!(shown("[name=due]")[0].value = "2090-01-31")`)
	b.press("Note")
	b.fill("body", "Met at the fair.\nThey want <b>chilled</b> trucks.")
	b.press("Change Employees") // which reloads the page, and must keep the note
	b.do(chromedp.KeyEvent("1300\r"))
	b.see("Employees 1,300")
	b.press("Add")
	b.see("Note added", "They want <b>chilled</b> trucks.")
	s.Get("/activities?query=fair").Has("activities.0.due_at", "null")
	b.press("Mark done")
	b.see("Reopen")
	b.press("Task")
	b.fill("body", "Call back")
	await[bool](b, `return !!(shown("[name=due]")[0].value = "2090-01-31")`)
	b.press("Add")
	b.see("Due 31 Jan 2090")
	s.Get("/companies/"+id).Has("open_tasks_total", "1").Has("activities_total", "3")

	b.press("Add contact")
	b.fill("set:name", "Imani Okafor")
	b.press("Create")
	b.see("Contact created", "Imani Okafor", "northwind.example")
	b.press("Add opportunity")
	b.fill("set:name", "Fleet renewal")
	b.fill("set:amount", "€84,000.50")
	b.fill("set:currency", "USD")
	b.press("Create")
	b.see("This reads as EUR")
	b.fill("set:currency", "EUR")
	b.press("Create")
	b.see("Opportunity created", "€84,000.50")
	s.Get("/opportunities").Has("opportunities.0.company_id", id).Has("opportunities.0.amount", "84000.5")
	b.press("Change Industry")
	b.lookWide("timeline")
}

func workThePipeline(t *testing.T, s *apptest.Server, b *tab) {
	b.open("/app/records/pipeline")
	b.see("No opportunities yet")
	company := addRecord(s, "companies", `"name":"Northwind"`)
	addRecord(s, "opportunities", `"name":"Depot","stage":"Closed won","amount":500,"currency":"EUR"`)
	addRecord(s, "opportunities", `"name":"Fleet","stage":"Negotiation","probability":70,"amount":84000,"currency":"USD","close_date":"2030-03-31","company_id":`+company)
	addRecord(s, "opportunities", `"name":"Vague"`)
	pilot := addRecord(s, "opportunities", `"name":"Pilot","stage":"Qualified","probability":20,"amount":1000,"currency":"USD"`)
	stagesAre := func(want string) {
		t.Helper()
		await[bool](b, `return shown(".stage").map((e) => e.dataset.stage).join() === a`, want)
	}
	b.press("Pipeline")
	stagesAre(",Qualified,Negotiation,Closed won")
	b.see("4 opportunities", "$85,000", "Negotiation 1 $84,000", "31 Mar 2030")
	b.lookWide("pipeline")

	await[bool](b, `
		const drag = (type, e) => e.dispatchEvent(new DragEvent(type, { bubbles: true, cancelable: true, dataTransfer: new DataTransfer() }));
		drag("dragstart", shown(".deal").find((e) => e.innerText.startsWith(a)));
		return !drag("drop", shown(".stage").find((e) => e.dataset.stage === b));`, "Pilot", "Negotiation")
	b.see("Negotiation 2 $85,000", "Qualified 0")
	s.Get("/opportunities/"+pilot).Has("stage", `"Negotiation"`)

	b.focus(`[aria-label="Move Fleet"]`)
	b.do(chromedp.KeyEvent(kb.ArrowDown)) // opens the menu, and moves nothing
	b.do(chromedp.KeyEvent(kb.Escape))
	b.see("Negotiation 2 $85,000")

	b.press("Arrange stages")
	b.fill("stages", "Negotiation\nClosed lost\n")
	b.press("Arrange")
	stagesAre(",Negotiation,Closed lost,Closed won")
	b.fill("query", "pil")
	b.see("1 opportunity")
	b.choose("set:stage", "Closed lost")
	b.see("Closed lost 1 $1,000", "1 opportunity")
	s.Get("/opportunities/"+pilot).Has("status", `"lost"`)
}

func mergeDuplicates(_ *testing.T, s *apptest.Server, b *tab) {
	old := addRecord(s, "companies", `"name":"Acme","city":"Oslo","industry":"Toys"`)
	kept := addRecord(s, "companies", `"name":"Acme Inc","city":"Bergen"`)
	addRecord(s, "contacts", `"name":"Noor","company_id":`+old)
	b.open("/app/records/companies")
	b.press("Duplicates")
	b.see("2 companies with the same name")
	b.lookWide("duplicates")
	b.press("Compare and merge")
	b.see("Oslo Bergen")
	b.lookWide("merge")
	b.press("This one stays")
	b.press("Merge")
	b.see("Merged with Acme", "City Bergen", "Industry Toys", "Noor")
	b.open("/app/records/companies/" + old)
	b.arrive("/companies/" + kept)

	b.pressAndConfirm("Undo")
	b.see("1 record brought back")
	b.seeNo("Undid change")
	s.Get("/contacts").Has("contacts.0.company_id", old)
	s.Get("/companies/"+kept).Has("industry", "null")

	b.press("Merge")
	b.fill("with", "Nobody")
	b.press("Compare")
	b.seeProblem("[name=with]", "No company is named")
	b.fill("with", "acme")
	b.press("Compare")
	b.see("Oslo Bergen")
}
