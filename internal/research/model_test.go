package research_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"errand/internal/app"
	"errand/internal/core/model/modeltest"
	"errand/internal/research/crawl/sitetest"
)

// helpful picks the first list and renames its colours, and rules on every row from one quotation.
func helpful(r modeltest.Request) modeltest.Reply {
	input := r.Last().Content
	if strings.Contains(input, `"candidates"`) {
		return modeltest.Say(`{"candidate": 0, "names": [{"field": "shade", "better": "colour"}]}`)
	}
	var rulings []string
	for _, row := range gjson.Get(input, "@this").Array() {
		for criterion := range row.Get("criteria").Map() {
			rulings = append(rulings, fmt.Sprintf(`{"row": %d, "criterion": %s, "quote": "choose how hot", "answer": "yes"}`, row.Get("row").Int(), criterion))
		}
	}
	return modeltest.Say(`{"rulings": [` + strings.Join(rulings, ",") + `]}`)
}

func TestTheModelHelpsOnlyWithinTheCeiling(t *testing.T) {
	llm := modeltest.New(t, helpful)
	s := onSQLite(t, func(c *app.Config) { c.Model = llm.Settings })
	query := "kettles with temperature control from " + shopWithOwnPages(t).URL + "/shop"

	_, digest := searched(t, s.Client, query, 0.5)
	// The fourth kettle's pages do not hold the quotation, so the ruling on it does not count.
	digest.Has("[rows.#.title,unchecked.rows,rows.0.fields.colour]", `[["Kettle K000","Kettle K002"],1,"red"]`).Has("sources.1.[kind,status]", `["model","ok"]`)
	if calls := len(llm.Requests()); calls != 2 || digest.Get("sources.1.spend_usd").Float() <= 0 {
		t.Errorf("%d calls for %s", calls, digest.Get("sources.1"))
	}

	_, digest = searched(t, s.Client, query, 0.001)
	wantText(t, digest.Has("[qualified,rows.0.fields.colour]", `[1,"red"]`), "unchecked.reasons", "the model was not asked")
	if calls := len(llm.Requests()); calls != 2 {
		t.Errorf("%d calls, though the recipe was stored and the ceiling covers none", calls)
	}
}

func TestAFailingModelCostsNoRows(t *testing.T) {
	llm := modeltest.New(t, modeltest.Script(modeltest.Reply{Status: http.StatusUnauthorized, Text: "bad key"}))
	s := onSQLite(t, func(c *app.Config) { c.Model = llm.Settings })
	_, digest := searched(t, s.Client, "kettles with temperature control from "+shopWithOwnPages(t).URL+"/shop", 0.5)
	wantText(t, digest.Has("[status,qualified,sources.1.status]", `["answered",1,"failed"]`), "unchecked.reasons", "the model failed")
}

func TestTheModelRestatesWhatTheRulesCannotRead(t *testing.T) {
	llm := modeltest.New(t, func(r modeltest.Request) modeltest.Reply {
		if part := gjson.Get(r.Last().Content, "parts.0"); part.Exists() {
			return modeltest.Say(`{"parts": [{"part": ` + part.Raw + `, "conditions": ["under $13"]}]}`)
		}
		return helpful(r)
	})
	s := onSQLite(t, func(c *app.Config) { c.Model = llm.Settings }, newProvider(t, sitetest.New(t).Shop(kettles, 60)).configure)
	id, digest := searched(t, s.Client, "kettles that would not break the bank", 0.5)
	wantText(t, digest.Has("qualified", "3"), "unchecked.reasons", "the model read")
	calls := len(llm.Requests())
	if _, digest = refreshed(t, s.Client, id); len(llm.Requests()) != calls {
		t.Error("the refresh paid for the model again")
	}
	digest.Has("qualified", "3")
}
