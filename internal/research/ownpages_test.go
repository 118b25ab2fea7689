package research_test

import (
	"strings"
	"testing"
)

var overFifty = object{"field": "employees", "op": "gt", "value": 50}

func TestAColumnLeavesTheRankThatAnOwnPageGave(t *testing.T) {
	s, site := onSQLite(t), directory(t)
	_, digest := withColumns(t, s.Client, "search", object{"query": "top 2 companies by employees", "urls": []string{site.URL + "/list"}}, 0.1, "founded")
	digest.Has("rows.#.[title,fields.founded]", `[["Cedar Works",1992],["Birch Works",1991]]`)
	s.Get("/sessions/"+digest.Get("session_id").Str+"/rows?verdict=qualified").Has("total", "2")
}

func TestARowThatItsOwnPageDecidesKeepsItsPlaceInTheList(t *testing.T) {
	s, site := onSQLite(t), directory(t)
	site.Page("/list", strings.Replace(firmList(firms), "Town 2</span>", "Town 2</span><p>120 employees</p>", 1))
	id := s.Call("search", object{"query": "companies", "urls": []string{site.URL + "/list"}, "criteria": []object{overFifty}, "max_spend_usd": 0.1}).Get("session_id").Str
	finished(t, s.Client, id).Has("rows.#.title", `["Birch Works","Cedar Works"]`)
}

func TestContinuingForColumnsMakesNoSecondSearch(t *testing.T) {
	site := directory(t)
	search := newProvider(t, site.URL+"/list")
	s := onSQLite(t, search.configure)
	id, _ := withColumns(t, s.Client, "search", object{"query": "companies"}, 0.0003, "founded")
	continued(t, s.Client, id).Has("columns.0.filled", "4")
	if searches := len(search.Requests("/search")); searches != 1 {
		t.Errorf("%d searches were made", searches)
	}
}

func TestACancelledFillingCanBeContinued(t *testing.T) {
	s, site := onSQLite(t), directory(t)
	release := stall(t, site, "/p/3", profile(3, 0))
	id := s.Call("extract", object{"url": site.URL + "/list", "entity": "company", "columns": []string{"founded"}, "max_spend_usd": 0.1}).Get("session_id").Str
	awaitRecords(t, s.Client, id, 4)
	s.Call("cancel", object{"session_id": id}).Has("status", `"cancelled"`)
	release()
	continued(t, s.Client, id).Has("columns.0.filled", "4")
}

func TestNoPageIsBoughtForARowThatALimitExcludes(t *testing.T) {
	s, site := onSQLite(t), directory(t)
	site.Page("/list", strings.Replace(firmList(firms), "Town 1</span>", "Town 1</span><p>80 employees</p>", 1))
	id := s.Call("search", object{"query": "the first 1 companies", "urls": []string{site.URL + "/list"}, "criteria": []object{overFifty}, "max_spend_usd": 0.1}).Get("session_id").Str
	finished(t, s.Client, id).Has("[parsed.limit,rows.#.title,unchecked.rows]", `[1,["Birch Works"],0]`)
	if opened := len(site.Requests("/p/")); opened != 1 {
		t.Errorf("%d own pages were opened, and only Alder's could matter", opened)
	}
}

func TestTheNoteOnOwnPagesGoesWithTheLastUncheckedRow(t *testing.T) {
	s, site := onSQLite(t), directory(t)
	site.Fail("/p/3", 404)
	id := s.Call("search", object{"query": "companies", "urls": []string{site.URL + "/list"}, "criteria": []object{overFifty}, "max_spend_usd": 0.1}).Get("session_id").Str
	wantText(t, finished(t, s.Client, id), "unchecked.reasons", "own pages decided nothing")
	_, digest := refine(s.Client, id, object{"rest": "rejected"})
	digest.Has("[unchecked.rows,unchecked.reasons.#]", "[0,0]")
}
