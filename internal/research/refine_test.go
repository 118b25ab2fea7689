package research_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"errand/internal/app/apptest"
	"errand/internal/core/store"
	"errand/internal/research/crawl/sitetest"
	"errand/internal/research/session"
)

var shoes = []sitetest.Product{{Name: "Ridge GTX", Price: 150}, {Name: "Fell Gore-Tex", Price: 180}, {Name: "Road Lite", Price: 90}, {Name: "Marsh Dry", Price: 120}, {Name: "Ridge", Price: 120}}

func refine(c *apptest.Client, id string, change object) (string, apptest.Reply) {
	change["session_id"] = id
	digest := c.Call("refine", change).Has("[status,refined_from,spend_usd]", `["answered","`+id+`",0]`)
	return digest.Get("session_id").Str, digest
}

// rule names rows by their titles, and gives the ids that the digest's table has for them.
func rule(digest apptest.Reply, verdict string, titles ...string) (rulings []object) {
	for _, title := range titles {
		rulings = append(rulings, object{"row_id": digest.Get(`unchecked_rows.rows.#(1=="` + title + `").0`).Str, "verdict": verdict})
	}
	return rulings
}

func under(price int) object { return object{"field": "price", "op": "lt", "value": price} }

var waterproof = object{"means": "waterproof"}

func TestRefiningJudgesAgainWithoutARequest(t *testing.T) {
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		site := sitetest.New(t)
		first, _ := extracted(t, s.Client, site.Shop(shoes, 20), 0.1)
		requests := len(site.Requests("/"))
		id, digest := refine(s.Client, first, object{"criteria": []any{object{"op": "contains", "value": []string{"GTX", "Gore-Tex"}}}})
		digest.Has("rows.#.title", `["Ridge GTX","Fell Gore-Tex"]`).Has("records", "5")
		id, digest = refine(s.Client, id, object{"criteria": []any{"under $160"}, "sort": "price,title", "limit": 2})
		digest.Has("rows.#.title", `["Road Lite","Marsh Dry"]`).Has("qualified", "2")
		if file := s.Get("/sessions/" + id + "/rows?format=csv").Body; strings.Count(file, "qualified") != 2 {
			t.Errorf("the export is %s", file)
		}
		_, digest = refine(s.Client, id, object{"sort": "-price,title", "limit": 0})
		digest.Has("rows.#.title", `["Ridge GTX","Marsh Dry","Ridge","Road Lite"]`)
		s.Get("/sessions/"+first).Has("qualified", "5")
		if len(site.Requests("/")) != requests {
			t.Error("refining made a request")
		}
		s.Post("/sessions/"+id+"/refine", object{"rulings": []object{{"row_id": "row_nothing", "verdict": "qualified"}}}).Refused(400, "has no row")
	})
}

func TestRulingsOutliveRefreshes(t *testing.T) {
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		site := sitetest.New(t)
		id, _ := extracted(t, s.Client, site.Shop(shoes, 20), 0.1)
		id, digest := refine(s.Client, id, object{"criteria": []any{waterproof, under(160)}})
		wantText(t, digest.Has("unchecked_rows.rows.#", "4"), "next", "refine with rulings")
		ruled, digest := refine(s.Client, id, object{"rulings": rule(digest, "qualified", "Ridge GTX", "Marsh Dry"), "rest": "rejected"})
		digest.Has("[rows.#.title,unchecked.rows]", `[["Ridge GTX","Marsh Dry"],0]`).Has("next", "")
		wantText(t, digest, "rows.0.criteria.0.evidence", "ruled qualified by "+digest.Get("rows.0.criteria.0.by").Str)

		// A price is checked again, a new row is unchecked, and a ruling waits for a row that is away.
		site.Shop([]sitetest.Product{{Name: "Ridge GTX", Price: 175}, shoes[1], shoes[2], shoes[4], {Name: "Bog Boot", Price: 80}}, 20)
		id, digest = refreshed(t, s.Client, ruled)
		digest.Has("[qualified,unchecked_rows.rows.#.1]", `[0,["Bog Boot"]]`).Has("diff.unchecked", "1")
		site.Shop(shoes, 20)
		_, digest = refreshed(t, s.Client, id)
		digest.Has("rows.#.title", `["Ridge GTX","Marsh Dry"]`)

		for criteria, want := range map[*[]any]string{
			{waterproof, under(130)}:             `[1,0]`, // they hold while a figure changes
			{waterproof, under(200)}:             `[2,1]`, // nobody has ruled on the dearest
			{waterproof, object{"means": "red"}}: `[0,3]`, // they say nothing of a new criterion
			{object{"means": "red"}}:             `[0,5]`,
		} {
			_, digest = refine(s.Client, ruled, object{"criteria": criteria})
			digest.Has("[qualified,unchecked.rows]", want)
		}
	})
}

func TestARulingFollowsARowWithoutALink(t *testing.T) {
	s, site := onSQLite(t), sitetest.New(t)
	list := func(state string) string {
		return fmt.Sprintf(`<h1>Cases</h1><table><tr><th>Name<th>State<th>Court<tr><td>State v. Alder<td>%s<td>North<tr><td>Birch v. Cole<td>Open<td>East<tr><td>Re Dune<td>Closed<td>West</table>`, state)
	}
	site.Page("/cases", list("Open"))
	id, _ := extracted(t, s.Client, site.URL+"/cases", 0.1)
	id, digest := refine(s.Client, id, object{"criteria": []any{object{"means": "a criminal case"}}})
	id, _ = refine(s.Client, id, object{"rulings": rule(digest, "qualified", "State v. Alder"), "rest": "rejected"})
	site.Page("/cases", list("Adjourned"))
	id, digest = refreshed(t, s.Client, id)
	digest.Has("rows.#.title", `["State v. Alder"]`)
	_, digest = refine(s.Client, id, object{"limit": 5})
	digest.Has("rows.#.title", `["State v. Alder"]`)
}

func TestNoRowPastALimitIsQualified(t *testing.T) {
	s, site := onSQLite(t), sitetest.New(t)
	question := "the 3 cheapest kettles from " + site.Shop(kettles, 20)
	wantThree := func(id, titles string) {
		t.Helper()
		s.Get("/sessions/"+id+"/rows?verdict=qualified").Has("rows.#.title", titles)
	}
	id, _ := searched(t, s.Client, question, 0.1)
	wantThree(id, `["Kettle K000","Kettle K001","Kettle K002"]`)

	site.Shop(kettles[1:], 20)
	id, digest := refreshed(t, s.Client, id)
	wantThree(id, `["Kettle K001","Kettle K002","Kettle K003"]`)
	wantDiff(digest, 0, 1, 1)
	site.Fail("/shop", 404)
	id, _ = refreshed(t, s.Client, id)
	wantThree(id, `["Kettle K001","Kettle K002","Kettle K003"]`)

	site.Shop(kettles, 20)
	stall(t, site, "/shop?page=2", "")
	id = s.Call("search", object{"query": question, "max_spend_usd": 0.1}).Get("session_id").Str
	awaitRecords(t, s.Client, id, 20)
	wantThree(id, `["Kettle K000","Kettle K001","Kettle K002"]`)
	s.Call("cancel", object{"session_id": id}).Has("[status,qualified]", `["cancelled",3]`)
	wantThree(id, `["Kettle K000","Kettle K001","Kettle K002"]`)
}

func TestTheUpgradeAppliesStoredLimits(t *testing.T) {
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		id, _ := searched(t, s.Client, "kettles under $100 from "+sitetest.New(t).Shop(kettles[:9], 20), 0.1)
		err := s.DB.Tx(t.Context(), func(tx *store.Tx) error {
			if _, err := tx.Exec(t.Context(), `UPDATE runs SET progress = replace(progress, '"question":{', '"question":{"limit":2,')`); err != nil {
				return err
			}
			return session.ApplyLimits(t.Context(), tx)
		})
		if err != nil {
			t.Fatal(err)
		}
		s.Get("/sessions/"+id+"/rows?verdict=rejected").Has("[total,rows.#,rows.0.verdict]", `[7,7,"rejected"]`)
	})
}

func TestALimitPicksTheSameRowsAsASort(t *testing.T) {
	s, random := onSQLite(t), rand.New(rand.NewPCG(1, 2))
	products := sitetest.Products("Kettle", 1200)
	for i := range products {
		products[i].Price = float64(10 + random.IntN(200))
	}
	id, _ := extracted(t, s.Client, sitetest.New(t).Shop(products, 400), 0.1)
	for _, sort := range []string{"price", "-price", "price,-title"} {
		limit := 1 + random.IntN(25)
		want := s.Get(fmt.Sprintf("/sessions/%s/rows?sort=%s&limit=%d", id, sort, limit)).Get("rows.#.fields.price").Raw
		limited, digest := refine(s.Client, id, object{"sort": sort, "limit": limit})
		digest.Has("rows.#.fields.price", want)
		s.Get("/sessions/"+limited+"/rows?verdict=rejected").Has("total", fmt.Sprint(len(products)-limit))
	}
}

func TestTheRestLeavesOutRowsThatALimitHid(t *testing.T) {
	s := onSQLite(t)
	id, _ := extracted(t, s.Client, sitetest.New(t).Shop(shoes, 20), 0.1)
	id, digest := refine(s.Client, id, object{"criteria": []any{object{"any": []any{waterproof, object{"op": "contains", "value": "GTX"}}}}, "sort": "price", "limit": 1})
	digest.Has("unchecked_rows.rows.#(1==\"Fell Gore-Tex\")", "")
	id, digest = refine(s.Client, id, object{"rest": "rejected"})
	digest.Has("[rows.#.title,unchecked.rows]", `[["Ridge GTX"],0]`)
	_, digest = refine(s.Client, id, object{"limit": 0})
	digest.Has("unchecked_rows.rows.#.1", `["Fell Gore-Tex"]`)
}

func TestACriterionThatSoundsLikeALimitStays(t *testing.T) {
	s := onSQLite(t)
	id, _ := extracted(t, s.Client, sitetest.New(t).Shop(shoes, 20), 0.1)
	_, digest := refine(s.Client, id, object{"criteria": []any{object{"means": "among the first to use cork"}}, "limit": 2})
	digest.Has("[parsed.criteria.#,qualified,unchecked.rows]", "[1,0,5]")
}

func TestARefinementThatWasCutOffIsNotBuiltOn(t *testing.T) {
	s := onSQLite(t)
	id, _ := extracted(t, s.Client, sitetest.New(t).Shop(shoes, 20), 0.1)
	id, _ = refine(s.Client, id, object{"sort": "price"})
	if _, err := s.DB.Exec(t.Context(), `UPDATE runs SET status = 'cancelled' WHERE name = $1`, id); err != nil {
		t.Fatal(err)
	}
	s.Post("/sessions/"+id+"/refine", object{"limit": 1}).Refused(409, "cut off")
}
