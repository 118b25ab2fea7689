package extract_test

import (
	"net/http"
	"strings"
	"testing"

	"errand/internal/research/extract"
)

func jsonArray(n int, template string) string { return "[" + each(n, ","+template)[1:] + "]" }

func jsonLD(n int) string {
	return `<script type="application/ld+json">` +
		jsonArray(n, `{"@type":"Product","name":"{thing}","url":"/p/{i}","brand":{"name":"{town} Wares"},"offers":{"price":"{i}.50","priceCurrency":"USD"}}`) + `</script>`
}

func TestViewsOfOneListMerge(t *testing.T) {
	res := read(t, site(each(6, card)+jsonLD(6)), extract.Options{Entity: "product"})
	equal(t, "titles", titles(res.Rows), things[:6])
	equal(t, "fields", res.Rows[0].Fields, fields{"image": "https://example.test/img/1.jpg", "price": 1.5, "currency": "USD", "brand": "Leeds Wares"})

	later := read(t, site(span(2, 5, card)+jsonLD(5)), extract.Options{Recipe: stored(t, res.Recipe)})
	equal(t, "replayed rows", later.Rows, res.Rows[2:5])
}

func TestDataHoldsTheWholeList(t *testing.T) {
	state := `<script id="state" type="application/json">{"page":{"products":` + `[{"slot":"banner"},` +
		jsonArray(12, `{"name":"{thing}","url":"/p/{i}","price":{i}.5,"maker":"{firm}","town":"{town}","stock":{i},"size":{d},"sku":"K{i}"}`)[1:] + `}}</script>`
	for name, body := range map[string]string{
		"first few drawn": site(each(4, card) + jsonLD(12)),
		"none drawn":      `<div id="root"></div>` + state + `<script src="/app.js"></script>`,
	} {
		res := read(t, body, extract.Options{Entity: "product"})
		if equal(t, name, titles(res.Rows), things); t.Failed() {
			return
		}
		equal(t, "price", res.Rows[11].Fields["price"], any(12.5))
		equal(t, "replayed rows", read(t, body, extract.Options{Recipe: stored(t, res.Recipe)}).Rows, res.Rows)
	}
}

func TestDataDocuments(t *testing.T) {
	for contentType, body := range map[string]string{
		"application/json":    `{"items":` + jsonArray(12, `{"id":{i},"name":"{thing}","town":"{town}"}`) + `,"next":"/list/?page=2"}`,
		"text/csv":            "Name,Town\n" + each(12, "{thing},{town}\n"),
		"application/rss+xml": `<rss version="2.0"><channel><title>New</title>` + each(12, `<item><title>{thing}</title><link>https://example.test/p/{i}</link></item>`) + `</channel></rss>`,
	} {
		p := page(body)
		p.Header = http.Header{"Content-Type": {contentType}}
		res, err := extract.Read(t.Context(), p, extract.Options{})
		if equal(t, contentType, titles(res.Rows), things); err != nil || t.Failed() {
			t.Fatal(err)
		}
		again, err := extract.Read(t.Context(), p, extract.Options{Recipe: stored(t, res.Recipe)})
		if equal(t, "replayed rows", again.Rows, res.Rows); err != nil || again.Learnt {
			t.Errorf("%s: learnt again %v, error %v", contentType, again.Learnt, err)
		}
		if strings.Contains(body, "page=2") {
			equal(t, "next", res.Next, "https://example.test/list/?page=2")
		}
	}
}

func TestNextPage(t *testing.T) {
	body := site(each(6, card) + `<a rel="next" href="?page=2">Next</a>`)
	res := read(t, body, extract.Options{})
	equal(t, "learning", res.Next, "https://example.test/list/?page=2")
	equal(t, "replaying", read(t, body, extract.Options{Recipe: res.Recipe}).Next, res.Next)

	res = read(t, site(each(6, card)+`<button>Load more</button>`), extract.Options{})
	if len(res.Rows) != 6 || !res.MoreByScript || res.Reason == "" {
		t.Errorf("%d rows, more by script %v, reason %q", len(res.Rows), res.MoreByScript, res.Reason)
	}
}

func TestWallsAreNotContent(t *testing.T) {
	wall := read(t, `<title>Just a moment...</title><p>Checking your browser</p><ul>`+each(3, `<li><a href="/help/{i}">{news}</a> {d} March 2024`)+`</ul>`, extract.Options{})
	if !wall.Blocked || len(wall.Rows) > 0 {
		t.Errorf("bot check: %+v", wall)
	}
	shell := read(t, site(`<div id="root"></div><noscript>Please enable JavaScript</noscript><script src="/app.js"></script>`), extract.Options{})
	if !shell.NeedsBrowser || len(shell.Rows) > 0 {
		t.Errorf("shell: %+v", shell)
	}
}

func TestScriptPlaceholdersAreOwnedUpTo(t *testing.T) {
	body := `<div id="root"></div><script type="application/json">{"products":[{"name":"Advert"},` +
		jsonArray(12, `{"name":"{thing}","url":"/p/{i}","price":{i}.5,"maker":"{firm}"}`)[1:] + `}</script>`
	learnt := read(t, body, extract.Options{Entity: "product"})
	for _, res := range []extract.Result{learnt, read(t, body, extract.Options{Recipe: learnt.Recipe})} {
		equal(t, "titles", titles(res.Rows), things)
		equal(t, "reason", res.Reason, "left out 1 of the 13 entries in the page's script, for having no link and next to no values")
	}
}
