package research_test

import (
	"fmt"
	"strings"
	"testing"

	"errand/internal/app/apptest"
	"errand/internal/core/op"
	"errand/internal/research/crawl/sitetest"
)

func approve(person *apptest.Client, card int64) {
	person.Post(fmt.Sprintf("/approvals/%d/approve", card), object{}).OK()
}

func TestACompanysOwnSiteFillsItsRecord(t *testing.T) {
	s, site := onSQLite(t), sitetest.New(t)
	site.Page("/", `<title>Welcome</title><h1>Chairs that last</h1><h2>Our customers</h2><p>Birch: 900 employees</p><footer><a href="/about">About</a></footer>`)
	site.Page("/about", `<h1>About</h1><p>We are a team of 42 people, founded in 1999.</p><footer>Phone: +47 22 55 01 00</footer>`)
	id := s.Post("/companies", object{"fields": object{"name": "Alder", "website": site.URL, "phone": "+47 11 11 11 11"}}).OK().Get("id").Int()
	run, _ := withColumns(t, s.Client, "enrich", object{"company_ids": []int64{id}}, 0.1, "employees", "phone", "founded")

	s.Post("/sessions/"+run+"/propose-companies", object{"reason": "r", "columns": object{"nope": "x"}}).Refused(400, "no field")
	receipt := s.Call("propose_companies", object{"session_id": run, "reason": "From their site."}).Has("[created,updated]", "[0,1]")
	approve(s.SignIn(op.Admin), receipt.Get("approval_id").Int())
	company := s.Get(fmt.Sprint("/companies/", id)).Has("[employees,phone]", `[42,"+47 11 11 11 11"]`)
	if history := s.Get(fmt.Sprintf("/companies/%d/history", id)).OK().Body; !strings.Contains(history, site.URL+"/about") || strings.Contains(company.Body, "1999") {
		t.Errorf("the company is %s, with the history %s", company.Body, history)
	}
	s.Call("propose_companies", object{"session_id": run, "reason": "Again."}).Has("status", `"unchanged"`)
	s.Call("propose_companies", object{"session_id": run, "reason": "Newer.", "overwrite": true}).Has("updated", "1")
}

func TestRowsOfPeopleBecomeContacts(t *testing.T) {
	s, site := onSQLite(t), sitetest.New(t)
	site.Page("/team", `<table><tr><th>Name</th><th>Email</th></tr><tr><td>Ann Lee</td><td>ann@alder.test</td></tr><tr><td>Bo Dahl</td><td>bo@alder.test</td></tr><tr><td>Cy Berg</td><td>cy@alder.test</td></tr></table>`)
	run, _ := withColumns(t, s.Client, "extract", object{"url": site.URL + "/team", "entity": "person"}, 0.1, "email")
	approve(s.SignIn(op.Admin), s.Call("propose_companies", object{"session_id": run, "reason": "The team."}).Get("approval_id").Int())
	s.Get("/contacts?query=Ann").Has("contacts.#.email", `["ann@alder.test"]`)
}

func TestAMonitorProposesOnlyWhatIsNew(t *testing.T) {
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		site := directory(t)
		site.Page("/list", firmList(firms[:3]))
		run, _ := withColumns(t, s.Client, "extract", listed(site), 0.1, "employees")
		monitor := "/monitors/" + s.Post("/monitors", object{"session_id": run, "schedule": "@daily", "max_spend_usd": 0.1, "max_month_usd": 1, "propose": object{}}).OK().Get("id").Str
		check := func(cards int64) apptest.Reply {
			finished(t, s.Client, s.Post(monitor+"/check", object{}).OK().Get("session_id").Str)
			apptest.Eventually(t, "the card is made", func() bool { return s.Get("/approvals").Get("approvals.#").Int() == cards })
			return s.Get(fmt.Sprint("/approvals/", s.Get("/approvals").Get("approvals.0.approval_id").Int()))
		}
		first := check(1)
		s.SignIn(op.Admin).Post(fmt.Sprintf("/approvals/%d/reject", first.Get("approval_id").Int()), object{}).OK()
		site.Page("/list", firmList(firms))
		if second := check(2).Body; !strings.Contains(first.Body, "Alder Works") || strings.Contains(second, "Alder Works") || !strings.Contains(second, "Dune Works") {
			t.Errorf("after %s came %s", first.Body, second)
		}
	})
}
