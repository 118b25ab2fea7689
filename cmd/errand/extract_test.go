package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"errand/internal/app/proctest"
	"errand/internal/core/model/modeltest"
	"errand/internal/core/store/storetest"
	"errand/internal/research/browser"
	"errand/internal/research/crawl/sitetest"
	"errand/internal/research/extract"
)

type extracted struct {
	Rows []extract.Row
	extraction
}

// extractJSON runs errand extract, and returns what it printed along with any failure.
func extractJSON(t *testing.T, args ...string) (out extracted, failure error) {
	t.Helper()
	stdout, failure := extractText(t, args...)
	if err := json.Unmarshal([]byte(stdout), &out); err != nil {
		t.Fatalf("%v, %v: %s", err, failure, stdout)
	}
	return out, failure
}

func extractText(t *testing.T, args ...string) (string, error) {
	t.Helper()
	return proctest.Install(t, storetest.SQLite(t)).Try(append([]string{"extract", "--entity", "product", "--host-rate", "0"}, args...)...)
}

func savedFile(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestExtractFollowsPagesUpToALimit(t *testing.T) {
	shop := sitetest.New(t).Shop(sitetest.Products("Kettle", 25), 10)
	all, err := extractJSON(t, shop)
	if err != nil || len(all.Rows) != 25 || all.NextPage != nil || all.Rows[24].Fields["price"] != 34.0 {
		t.Errorf("got %+v, %v", all, err)
	}
	some, err := extractJSON(t, shop, "--max-pages", "2")
	if err != nil || len(some.Rows) != 20 || some.Status != "partial" || some.NextPage == nil || *some.NextPage != shop+"?page=3" {
		t.Errorf("with a limit: got %+v, %v", some.extraction, err)
	}
}

func TestExtractFailsButKeepsItsRows(t *testing.T) {
	site := sitetest.New(t)
	site.Page("/shop", sitetest.List(sitetest.Products("Kettle", 10), "/more?page=2"))
	site.Fail("/more", http.StatusForbidden)
	site.Page("/wall", `<title>Just a moment...</title><p>Checking your browser</p>`)
	if out, err := extractJSON(t, site.URL+"/shop"); err == nil || len(out.Rows) != 10 || out.Status != "partial" {
		t.Errorf("a refused second page: got %+v, %v", out.extraction, err)
	}
	if out, err := extractJSON(t, site.URL+"/wall"); err == nil || len(out.Rows) != 0 || out.Status != "blocked" {
		t.Errorf("a wall: got %+v, %v", out, err)
	}
}

func TestExtractFromAFileMakesNoRequest(t *testing.T) {
	site, llm := sitetest.New(t), modeltest.New(t, modeltest.Script())
	file := savedFile(t, "shop.html", sitetest.List(sitetest.Products("Kettle", 10), "?page=2"))
	out, err := extractJSON(t, file, "--base-url", site.URL+"/shop", "--model", "m", "--model-url", llm.Settings.ModelURL)
	if err != nil || len(out.Rows) != 10 || !strings.HasPrefix(out.Rows[0].URL, site.URL) || *out.NextPage != site.URL+"/shop?page=2" {
		t.Errorf("got %+v, %v", out, err)
	}
	if len(site.Requests("/"))+len(llm.Requests()) != 0 {
		t.Error("a request was made")
	}
	stdout, err := extractText(t, savedFile(t, "about.html", "<p>We make kettles."))
	if err != nil || !strings.HasPrefix(stdout, `{"rows":[],"next_page":null,"status":"empty","reason":"`) {
		t.Errorf("no list: got %s, %v", stdout, err)
	}
}

func TestExtractSaysThatASavedListGoesOn(t *testing.T) {
	file := savedFile(t, "shop.html", sitetest.List(sitetest.Products("Kettle", 10), "")+"<button>Load more</button>")
	if stdout, err := extractText(t, file); err != nil || !strings.Contains(stdout, `"status":"partial"`) {
		t.Errorf("got %s, %v", stdout, err)
	}
	if _, err := extractText(t, file, "--browser-tabs", "0"); err == nil || !strings.Contains(err.Error(), "must be above 0") {
		t.Errorf("no tabs: got %v", err)
	}
}

func TestExtractFormats(t *testing.T) {
	file := savedFile(t, "mugs.csv", "Name;Price\n=Mug\x1b[2J;1.234,50 €\n湯のみ;9 €\n")
	for format, want := range map[string]string{
		"table": "TITLE          PRICE  CURRENCY\n=Mug [2J  1.234,50 €  EUR\n湯のみ           9 €  EUR",
		"csv":   "title,url,price,currency,row_id,source_url\n'=Mug\x1b[2J,,1234.5,EUR,row_",
		"jsonl": `"fields":{"currency":"EUR","price":1234.5},"raw":{"price":"1.234,50 €"}`,
	} {
		if got, err := extractText(t, file, "--format", format); err != nil || !strings.Contains(got, want) {
			t.Errorf("%s: got\n%s\n%v", format, got, err)
		}
	}
}

func TestExtractUsesACorrectedRecipe(t *testing.T) {
	page, recipe := savedFile(t, "shop.html", sitetest.List(sitetest.Products("Kettle", 10), "")), savedFile(t, "recipe.json", "")
	if _, err := extractText(t, page, "--save-recipe", recipe); err != nil {
		t.Fatal(err)
	}
	saved, _ := os.ReadFile(recipe)
	corrected := savedFile(t, "recipe.json", strings.Replace(string(saved), `"name": "price"`, `"name": "cost"`, 1))
	if out, err := extractJSON(t, page, "--recipe", corrected); err != nil || out.Rows[0].Fields["cost"] != 10.0 {
		t.Errorf("got %+v, %v", out, err)
	}
	if _, err := extractText(t, page, "--recipe", savedFile(t, "bad.json", `{"records": "li["}`)); err == nil || !strings.Contains(err.Error(), "not a CSS selector") {
		t.Errorf("a bad recipe: got %v", err)
	}
}

func TestExtractAsksTheModelOnce(t *testing.T) {
	llm := modeltest.New(t, modeltest.Script(modeltest.Say(`{"candidate":0,"names":[{"field":"c1","better":"colour"}]}`)))
	site := sitetest.New(t)
	const table = `<table><tr><th>Name<th>C1<tr><td>Kettle %[1]s1<td>red<tr><td>Kettle %[1]s2<td>blue<tr><td>Kettle %[1]s3<td>green</table><a href="/b">Next</a>`
	site.Page("/a", fmt.Sprintf(table, "A"))
	site.Page("/b", fmt.Sprintf(table, "B"))
	out, err := extractJSON(t, site.URL+"/a", "--model", llm.Settings.Model, "--model-url", llm.Settings.ModelURL, "--model-key", modeltest.Key)
	if err != nil || len(out.Rows) != 6 || out.Rows[5].Fields["colour"] != "green" || len(llm.Requests()) != 1 {
		t.Errorf("got %+v, %v after %d requests", out, err, len(llm.Requests()))
	}
}

func TestExtractRendersAShell(t *testing.T) {
	site := sitetest.New(t)
	site.Page("/app", `<div id=root></div><script>fetch('/list').then(r => r.text()).then(html => root.innerHTML = html)</script>`)
	site.Page("/list", sitetest.List(sitetest.Products("Kettle", 10), ""))
	if out, _ := extractJSON(t, site.URL+"/app", "--browser", "off"); !strings.Contains(out.Reason, "browser") {
		t.Errorf("without a browser: got %+v", out)
	}
	if b, _ := browser.New(browser.Settings{}, http.DefaultClient, ""); b == nil {
		t.Skip("no Chromium on PATH")
	}
	if out, err := extractJSON(t, site.URL+"/app", "--browser-timeout", "2m"); err != nil || len(out.Rows) != 10 {
		t.Errorf("got %+v, %v", out, err)
	}
}
