package research_test

import (
	"slices"
	"testing"

	"errand/internal/app/apptest"
	"errand/internal/research/crawl/sitetest"
)

// asAnOlderBuild makes the stored runs look as if another build had read them: it gave other ids,
// read an advert as a field, and took one row's title for more than it was.
func asAnOlderBuild(t *testing.T, s *apptest.Server) {
	t.Helper()
	for _, statement := range []string{
		`UPDATE runs SET progress = json_set(progress, '$.build', 'older')`,
		`UPDATE run_rows SET fingerprint = id, identity = 'row_old' || id, data = json_set(data, '$.id', 'row_old' || id, '$.fields.advert', 'Buy now')`,
		`UPDATE run_rows SET data = replace(data, '"Kettle K005"', '"New! Kettle K005"')`,
	} {
		if _, err := s.DB.Exec(t.Context(), statement); err != nil {
			t.Fatal(err)
		}
	}
}

func TestReadingAPageBetterIsNoChange(t *testing.T) {
	for _, pagesKept := range []bool{true, false} {
		t.Run("", func(t *testing.T) {
			s, site := onSQLite(t), sitetest.New(t)
			id, _ := extracted(t, s.Client, site.Shop(kettles[:10], 20), 0.1)
			asAnOlderBuild(t, s)
			if _, err := s.DB.Exec(t.Context(), `DELETE FROM pages WHERE NOT $1`, pagesKept); err != nil {
				t.Fatal(err)
			}
			ids := s.Get("/sessions/" + id + "/rows").Get("rows.#.id").Raw

			same, digest := refreshed(t, s.Client, id)
			wantDiff(digest, 0, 0, 0).Has("rows.#.id", ids)
			_, digest = refreshed(t, s.Client, same)
			wantDiff(digest, 0, 0, 0).Has("rows.#.id", ids)

			now := slices.Clone(kettles[1:11])
			now[1].Price = 99
			site.Shop(now, 20)
			_, digest = refreshed(t, s.Client, id)
			wantDiff(digest, 1, 1, 1).Has(`diff.sample.#(change=="changed").[before,after]`, `[{"price":12},{"price":99}]`)
		})
	}
}

func TestOnlyARealFlipIsReportedAfterAnUpgrade(t *testing.T) {
	s, site := onSQLite(t), directory(t)
	id := s.Call("search", object{"query": "companies", "urls": []string{site.URL + "/list"}, "criteria": []object{overFifty}, "max_spend_usd": 0.1}).Get("session_id").Str
	finished(t, s.Client, id).Has("qualified", "2")
	asAnOlderBuild(t, s)
	// The older build misjudged Cedar, and Alder has grown since.
	if _, err := s.DB.Exec(t.Context(), `UPDATE run_rows SET verdict = 2 WHERE data LIKE '%Cedar Works%'`); err != nil {
		t.Fatal(err)
	}
	site.Page("/p/0", profile(0, 60))
	_, digest := refreshed(t, s.Client, id)
	wantDiff(digest, 0, 0, 1).Has("diff.sample.0.[title,before,after]", `["Alder Works",{"verdict":"rejected"},{"verdict":"qualified"}]`)
}

func TestARowThatCrossesALimitIsReportedAfterAnUpgrade(t *testing.T) {
	s, site := onSQLite(t), sitetest.New(t)
	id, _ := searched(t, s.Client, "the 3 cheapest kettles from "+site.Shop(kettles[:10], 20), 0.1)
	asAnOlderBuild(t, s)
	site.Shop(kettles[1:10], 20)
	_, digest := refreshed(t, s.Client, id)
	wantDiff(digest, 0, 1, 1).Has("diff.sample.0.title", `"Kettle K003"`)
}
