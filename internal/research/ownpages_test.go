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
