package dashboard_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"errand/internal/app/apptest"
	"errand/internal/core/op"
)

func arrangeAndSelect(t *testing.T, s *apptest.Server, b *tab) {
	s.Post("/imports/companies", "Name,Industry,City,Seats\nAcme,Toys,Oslo,12\nBolt,Toys,Rome,3\nCrane,Freight,Lima,9\n").OK()
	b.open("/app/records/companies")
	b.press("Columns")
	b.press("Industry")
	b.lookWide("columns")
	b.press("Show these")
	b.see("Acme Oslo 12")

	b.press("Select all")
	b.press("Select Bolt")
	b.see("2 selected")
	b.lookWide("selected")
	b.press("Export selected")
	if file := b.download("CSV"); !strings.HasPrefix(file, "\ufeff") || !strings.Contains(file, "Crane") || strings.Contains(file, "Bolt") {
		t.Errorf("the file holds %q", file)
	}
	b.press("Close")
	b.press("Edit")
	b.press("Review changes")
	b.see("Fill in at least one field")
	b.fill("set:city", "Oslo")
	b.press("Review changes")
	b.see("City Lima Oslo")
	b.press("Approve")
	b.see("Decided by")

	b.open("/app/records/companies")
	b.see("Crane Oslo 9")
	b.fill("query", "bolt")
	b.see("1 company")
	b.press("Select all")
	b.press("Delete")
	b.press("Approve")
	b.see("Decided by")
	s.Get("/companies").Has("companies.#.name", `["Acme","Crane"]`)

	b.open("/app/records/companies")
	b.press("Columns")
	b.press("Choose for me")
	b.see("Acme Toys Oslo 12")
}

func changeASegment(_ *testing.T, s *apptest.Server, b *tab) {
	s.Post("/imports/companies", "Name,Industry,Seats\nAcme,Toys,12\nBolt,Toys,3\nCrane,Freight,9\nDune,Mining,20\n").OK()
	id := s.Post("/segments", `{"name":"Targets","filter":[{"field":"Seats","op":"gt","value":5},{"field":"industry","op":"in","value":["Toys","Freight"]}]}`).OK().Get("id").Raw
	b.open("/app/records/companies/fields")
	b.pressAndConfirm("Delete")
	b.see("Targets. Change or delete them first")

	b.open("/app/records/segments?segment_id=" + id)
	b.press("Seats is over 5")
	b.see("3 companies", "not saved")
	b.press("Discard")
	b.see("2 companies")
	b.press("Seats is over 5")
	b.see("not saved")
	b.press("Filter")
	b.fill("value", "o")
	b.press("Filter")
	b.see("1 company")
	b.lookWide("segment-changed")
	b.press("Save changes")
	b.see("Segment saved")
	b.press("Edit")
	b.fill("name", "Prospects")
	b.press("Save segment")
	b.see("Prospects")
	s.Get("/segments/"+id).Has("filter.#.op", `["in","contains"]`).Has("companies.#.name", `["Bolt"]`)
}

func editCells(t *testing.T, s *apptest.Server, b *tab) {
	acme, bolt := addRecord(s, "companies", `"name":"Acme"`), addRecord(s, "companies", `"name":"Bolt"`)
	fleet := addRecord(s, "opportunities", `"name":"Fleet","stage":"Negotiation","amount":84000,"currency":"USD","close_date":"2030-03-31","company_id":`+acme)
	pilot := addRecord(s, "opportunities", `"name":"Pilot","stage":"Qualified","amount":1000,"currency":"USD"`)
	standsOn := func(words string) {
		t.Helper()
		await[bool](b, `return root === document.body && document.activeElement.ariaLabel === a`, words)
	}
	b.open("/app/records/opportunities?sort=name")
	b.press("Select Fleet")
	b.press("Change Amount of Fleet")
	b.fill("set:amount", "plenty")
	b.do(chromedp.KeyEvent("\r"))
	b.seeProblem(`[name="set:amount"]`, "Amount takes a number")
	b.photograph("cell-refused")
	b.fill("set:amount", "$90,000")
	b.do(chromedp.KeyEvent("\r"))
	b.see("Saved.", "$90,000", "$91,000", "1 selected")

	// The keyboard alone: typing replaces a value, Tab saves and moves on, and Escape keeps what was there.
	standsOn("Change Amount of Fleet")
	b.do(chromedp.KeyEvent(kb.ArrowDown + kb.ArrowLeft + kb.ArrowLeft + "Closed won\t" + kb.ArrowRight + "2500\r" + kb.ArrowLeft))
	standsOn("Change Status of Pilot")
	b.see("Pilot Closed won Won $2,500")
	b.do(chromedp.KeyEvent(kb.ArrowLeft + kb.ArrowLeft + "\r"))
	b.fill("set:name", "Abandoned")
	b.do(chromedp.KeyEvent(kb.Escape))
	standsOn("Rename Pilot")
	s.Get("/opportunities/"+pilot).Has("name", `"Pilot"`).Has("status", `"won"`)

	b.press("Change Company of Pilot")
	b.fill("set:company_id", "Nobody")
	b.press("Save")
	b.seeProblem(`[name="set:company_id"]`, "No company is named")
	b.fill("set:company_id", "bol")
	b.fill("set:company_id", await[string](b, `return document.activeElement.list?.options[0]?.value`))
	b.do(chromedp.MouseClickXY(700, 20)) // a click elsewhere saves too
	standsOn("Change Company of Pilot")
	s.Get("/opportunities/"+pilot).Has("company_id", bolt)

	b.press("Change Close date of Fleet")
	if day := b.read("[type=date]"); day != "2030-03-31" {
		t.Errorf("the calendar holds %q", day)
	}
	b.press("Cancel")
	b.press("Change Stage of Fleet")
	b.fill("set:stage", "Proposal")
	s.Do(http.MethodPatch, "/opportunities/"+fleet, `{"fields":{"stage":"Legal"}}`).OK()
	b.press("Save")
	b.seeProblem(`[name="set:stage"]`, "changed this to “Legal”")
	b.press("Cancel")
	s.Do(http.MethodDelete, "/opportunities/"+fleet, nil).OK()
	b.press("Change Stage of Fleet")
	b.see("Someone has just deleted or merged this opportunity")

	// A list cuts a long text, which an edit must not. A custom field has the control of its type.
	long := strings.Repeat("Many words. ", 400) + "\nThe end"
	s.Post("/fields", `{"object":"company","name":"Tier","type":"text","values":["Gold","Silver"]}`).OK()
	s.Do(http.MethodPatch, "/companies/"+acme, map[string]any{"fields": map[string]string{"description": long, "Tier": "Silver"}}).OK()
	b.open("/app/records/companies?sort=description")
	b.press("Change Description of Acme")
	b.paste("textarea", "!")
	b.do(chromedp.KeyEvent("\r"))
	b.press("Change Tier of Bolt")
	b.choose("set:Tier", "Gold")
	b.photograph("cell-choice")
	b.do(chromedp.KeyEvent("\r"))
	b.see("Bolt — Gold")
	if stored := s.Get("/companies/" + acme + "?full=true").Get("description").Str; stored != long+"!" {
		t.Errorf("the description is now %q", stored)
	}

	b.signInAs(s.SignIn(op.Member))
	b.open("/app/records/companies")
	await[bool](b, `return shown("a.row").length && !shown(a).length`, "[data-cell]")
}

func filterByFittingControls(_ *testing.T, s *apptest.Server, b *tab) {
	acme := addRecord(s, "companies", `"name":"Acme"`)
	addRecord(s, "opportunities", `"name":"Fleet","close_date":"2030-03-31","company_id":`+acme)
	b.open("/app/records/pipeline")
	b.press("New opportunity")
	b.fill("set:name", "Pilot")
	b.press("Create")
	b.see("2 opportunities")
	b.press("Pilot")
	await[bool](b, `shown("summary")[0].click(); return true`)
	b.press("Change Probability")
	b.do(chromedp.KeyEvent("40\r"))
	b.see("Probability 40%")

	b.open("/app/records/opportunities")
	b.press("Filter")
	b.choose("field", "Company")
	b.fill("value", "acm")
	b.fill("value", await[string](b, `return document.activeElement.list?.options[0]?.value`))
	b.press("Filter")
	b.see("Company is Acme", "1 opportunity")
	b.press("Filter")
	b.choose("field", "Close date")
	b.choose("op", "is after")
	await[bool](b, `return !!(shown("[type=date]")[0].value = "2030-01-31")`)
	b.press("Filter")
	b.see("Close date is after 31 Jan 2030", "1 opportunity")

	addRecord(s, "companies", `"name":"Acme","city":"Oslo"`)
	b.open("/app/records/opportunities")
	b.filterBy("Company", "is not", "Acme")
	b.see("2 companies are named “Acme”")
	b.open("/app/records/opportunities")
	b.filterBy("Company", "is", "Acme #"+acme)
	b.see("Company is Acme", "1 opportunity")
}
