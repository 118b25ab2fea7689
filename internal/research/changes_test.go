package research_test

import (
	"fmt"
	"strings"
	"testing"

	"errand/internal/research/crawl/sitetest"
)

// staff is a table whose rows are numbered under one heading, and have a job and a range of pay.
func staff(numbering string, names []string, job string, top int) string {
	page := "<h1>Our people</h1><table><tr><th>" + numbering + "<th>Name<th>Position<th>Salary"
	for i, name := range names {
		held, pay := "Designer of "+name, 90
		if name == "Ada Byron" {
			held, pay = job, top
		}
		page += fmt.Sprintf(`<tr><td>%d<td><a href="/people/%s">%s</a><td>%s<td>$60,000 – $%d,000`, i+1, name[:3], name, held, pay)
	}
	return page + "</table>"
}

func TestAJobTitleAndTheTopOfARangeAreChangesAndAPlaceIsNot(t *testing.T) {
	s, site := onSQLite(t), sitetest.New(t)
	names := []string{"Ada Byron", "Bob Stone", "Cyd Young", "Dia Prince"}
	site.Page("/people", staff("Rank", names, "Engineer", 80))
	id := s.Call("extract", object{"url": site.URL + "/people", "entity": "person", "max_spend_usd": 0.1}).Get("session_id").Str
	finished(t, s.Client, id)
	if file := s.Get("/sessions/" + id + "/rows?format=csv").Body; !strings.Contains(file, "80000") {
		t.Errorf("the export lacks the top of the range: %s", file)
	}

	names[0], names[3] = names[3], names[0]
	site.Page("/people", staff("Rank", names, "Engineer", 80))
	id, digest := refreshed(t, s.Client, id)
	wantDiff(digest, 0, 0, 0)
	site.Page("/people", staff("Rank", names, "CTO", 95))
	_, digest = refreshed(t, s.Client, id)
	wantDiff(digest, 0, 0, 1).Has("diff.sample.0.after", `{"max_salary":95000,"position":"CTO"}`)
}

func TestAWorkspaceThatFillsItsShareOfRunsDoesNotHoldUpAnother(t *testing.T) {
	s, site := onSQLite(t), sitetest.New(t)
	stall(t, site, "/slow", "")
	const moreThanEverySlot = 34
	for range moreThanEverySlot {
		s.Call("extract", object{"url": site.URL + "/slow", "entity": "product", "max_spend_usd": 0.01})
	}
	_, digest := extracted(t, s.Stranger(), site.Shop(kettles[:5], 20), 0.1)
	digest.Has("records", "5")
	queued := 0
	for _, id := range s.Get("/sessions?status=running&limit=100").Get("sessions.#.session_id").Array() {
		if s.Get("/sessions/"+id.Str).Get("stage").Str == "queued" {
			queued++
		}
	}
	if queued == 0 {
		t.Error("no run says that it is queued")
	}
}
