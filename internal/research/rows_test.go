package research_test

import (
	"encoding/csv"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"

	"errand/internal/app/apptest"
	"errand/internal/base/sheet"
	"errand/internal/research/crawl/sitetest"
)

func TestRowsPageFilterSortAndExport(t *testing.T) {
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		products := sitetest.Products("Kettle", 1200)
		products[0].Name = "=SUM(A1) kettle"
		id, _ := extracted(t, s.Client, sitetest.New(t).Shop(products, 400), 1)
		rows := "/sessions/" + id + "/rows?"

		cheap := []object{{"field": "price", "op": "lt", "value": 15}}
		page := s.Call("get_rows", object{"session_id": id, "filter": cheap, "sort": "-price", "limit": 3, "fields": []string{"price"}}).
			Has("[total,rows.#.fields]", `[5,[{"price":14},{"price":13},{"price":12}]]`)
		s.Call("get_rows", object{"session_id": id, "filter": cheap, "sort": "-price", "cursor": page.Get("next_cursor").Str}).
			Has("[truncated,rows.#.fields.price]", `[false,[11,10]]`)
		s.Get(rows+"sort=prize").Refused(400, "price")
		s.Get(rows+"cursor=x").Refused(400, "cursor")
		s.Get(rows+"verdict=rejected").Has("[total,rows]", `[0,[]]`)
		s.Get(rows+"limit=1000").Has("rows.#", "1000")

		// A tool's reply is cut to size, and its cursor takes up exactly there.
		page = s.Call("get_rows", object{"session_id": id, "limit": 1000})
		s.Get(rows+"limit=1&cursor="+page.Get("next_cursor").Str).Has("rows.0.title", fmt.Sprintf("%q", products[page.Get("rows.#").Int()].Name))

		if lines := slices.Compact(slices.Sorted(strings.Lines(s.Get(rows + "format=jsonl").OK().Body))); len(lines) != 1200 {
			t.Errorf("%d distinct lines", len(lines))
		}
		s.Get(rows+"format=json&sort=-price&filter="+url.QueryEscape(`[{"field":"price","op":"gt","value":1207}]`)).Has("rows.#.fields.price", `[1209,1208]`)

		cells, err := csv.NewReader(strings.NewReader(s.Get(rows + "format=csv").OK().Body)).ReadAll()
		if err != nil || len(cells) != 1201 || strings.HasPrefix(cells[1][1], "=") || cells[2][slices.Index(cells[0], "price")] != "11" {
			t.Errorf("%d lines, starting %q: %v", len(cells), cells[:3], err)
		}
		workbook := s.Get(rows + "format=xlsx&limit=2").OK().Body
		reader, err := sheet.Open(strings.NewReader(workbook), int64(len(workbook)), sheet.Options{})
		if err != nil {
			t.Fatal(err)
		}
		defer reader.Close()
		if first, err := reader.Next(); err != nil || first.Cells[1] != products[0].Name {
			t.Errorf("got %q, %v", first.Cells, err)
		}
	})
}

func TestWideRowsStillFitADigest(t *testing.T) {
	s, products := onSQLite(t), sitetest.Products("Kettle", 30)
	site := sitetest.New(t)
	site.Page("/shop", strings.ReplaceAll(sitetest.List(products, ""), `href="/p/`, `href="/p/`+strings.Repeat("x", 1800)))
	_, digest := extracted(t, s.Client, site.URL+"/shop", 1)
	if shown := digest.Get("rows.#"); shown.Int() >= 25 || digest.Get("next_cursor").Str != shown.Raw || digest.Get("_truncated").Exists() {
		t.Errorf("%s rows, then cursor %s", shown, digest.Get("next_cursor"))
	}
}

func TestAFilterCountsTheRowsThatItCannotDecide(t *testing.T) {
	s, site := onSQLite(t), sitetest.New(t)
	site.Page("/shop", strings.Replace(sitetest.List(kettles[:10], ""), `<span class="price">$11.00</span>`, "", 1))
	id, _ := extracted(t, s.Client, site.URL+"/shop", 1)
	s.Call("get_rows", object{"session_id": id, "filter": []object{{"field": "price", "op": "lt", "value": 13}}}).Has("[total,undecided]", "[2,1]")
}
