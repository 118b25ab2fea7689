package research_test

import (
	"testing"

	"errand/internal/research/crawl/sitetest"
)

func TestATableHoldsOnlyValues(t *testing.T) {
	s := onSQLite(t)
	id, digest := extracted(t, s.Client, sitetest.New(t).Shop(kettles, 20), 0.1)
	wantText(t, digest, "next", `view: "table"`)
	short := digest.Get("rows.0.id").Str[len("row_"):][:7]
	s.Call("get_rows", object{"session_id": id, "view": "table", "fields": []string{"price", "currency"}}).
		Has("columns", `["id","title","price","currency"]`).Has("rows.#", "60").Has("rows.0", `["`+short+`","Kettle K000",10,"USD"]`)
	s.Get("/sessions/"+id+"/rows?view=table&sort=-price&limit=1").Has("[rows.0.1,next_cursor]", `["Kettle K059","1"]`)
}

func TestARunThatItsCeilingStoppedIsContinued(t *testing.T) {
	s, site := onSQLite(t), sitetest.New(t)
	id, digest := extracted(t, s.Client, site.Shop(kettles, 20), 0.0001)
	wantText(t, digest.Has("records", "20"), "next", "continue: true")
	id = s.Call("refresh", object{"id": id, "continue": true, "max_spend_usd": 0.1}).Get("id").Str
	finished(t, s.Client, id).Has("[records,spend_usd,sources.0.status]", `[60,0.0002,"ok"]`)
	s.Post("/sessions/"+id+"/refresh", object{"continue": true, "max_spend_usd": 0.1}).Refused(409, "nothing to continue")
}
