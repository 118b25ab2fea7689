package research_test

import (
	"fmt"
	"testing"

	"errand/internal/app/apptest"
	"errand/internal/core/access"
	"errand/internal/core/op"
)

// enrichedSample enriches all of test mode's companies.
func enrichedSample(t *testing.T, ceiling float64) (*apptest.Client, string, apptest.Reply) {
	c := onSQLite(t).TestMode()
	var ids []int64
	for _, id := range c.Get("/companies").Get("companies.#.id").Array() {
		ids = append(ids, id.Int())
	}
	id, digest := withColumns(t, c, "enrich", object{"company_ids": ids}, ceiling, "founded")
	return c, id, digest
}

func continued(t *testing.T, c *apptest.Client, id string) apptest.Reply {
	t.Helper()
	return finished(t, c, c.Call("refresh", object{"id": id, "max_spend_usd": 0.1, "continue": true}).Get("id").Str)
}

func TestAnEnrichmentOfCompaniesCanBeContinued(t *testing.T) {
	c, id, digest := enrichedSample(t, 0.0002)
	wantText(t, digest, "next", "continue")
	continued(t, c, id).Has("[status,columns.0.unread]", `["answered",0]`)
}

func TestRefinedCompaniesAreJudgedAtEachRefresh(t *testing.T) {
	c, id, all := enrichedSample(t, 0.1)
	id, digest := refine(c, id, object{"criteria": []any{object{"field": "founded", "op": "lt", "value": 1960}}, "rest": "rejected"})
	if qualified := digest.Get("qualified").Int(); qualified == 0 || qualified == all.Get("records").Int() {
		t.Fatalf("%d companies qualify, which tells nothing", qualified)
	}
	_, again := refreshed(t, c, id)
	wantDiff(again, 0, 0, 0).Has("rows.#.title", digest.Get("rows.#.title").Raw)
}

func TestAReaimOnTopOfCompaniesCanBeRefreshed(t *testing.T) {
	c, id, companies := enrichedSample(t, 0.1)
	id = c.Call("follow_up", object{"session_id": id, "text": "also search for kettles", "confirm": true, "max_spend_usd": 0.1}).Get("session_id").Str
	records := finished(t, c, id).Get("records").Int()
	if records <= companies.Get("records").Int() {
		t.Fatal("the re-aim found nothing")
	}
	_, digest := refreshed(t, c, id)
	wantDiff(digest, 0, 0, 0).Has("records", fmt.Sprint(records))
}

func TestEnrichedCompaniesAreHiddenFromAKeyThatCannotViewCompanies(t *testing.T) {
	s := onSQLite(t)
	c := s.TestMode()
	id, _ := withColumns(t, c, "enrich", object{"company_ids": []int64{c.Get("/companies").Get("companies.0.id").Int()}}, 0.1, "founded")
	researcher := s.NewKey(access.NewKey{Name: "researcher", Mode: "test", Scopes: new(op.ResearchView)})
	researcher.Get("/sessions/"+id+"/rows").Refused(403, "companies.view")
}
