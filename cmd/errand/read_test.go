package main

import (
	"strings"
	"testing"

	"errand/internal/app/proctest"
	"errand/internal/core/store/storetest"
	"errand/internal/research/crawl/sitetest"
	"errand/internal/research/pdf/pdftest"
)

func TestRead(t *testing.T) {
	const page = "<title>Mug</title><nav>Shop</nav><h1>Mug</h1><dl><dt>Colour<dd>Navy</dl><p>See <a href=/pots>pots\x1b</a>."
	site := sitetest.New(t)
	site.Page("/mug", page)
	saved := savedFile(t, "mug.html", page)
	guide := savedFile(t, "guide.pdf", string(pdftest.File("", pdftest.Text(50, 700, "Boil"), pdftest.Text(50, 700, "Pour"))))
	installation := proctest.Install(t, storetest.SQLite(t))
	for want, args := range map[string][]string{
		"See [pots](" + site.URL + "/pots).": {site.URL + "/mug"},
		"See [pots](/pots).":                 {saved},
		"Mug\n\nColour\n\nNavy\n\nSee pots.": {saved, "--format", "text"},
		`"colour": "Navy"`:                   {saved, "--format", "json"},
		"[Page 2]\n\nPour":                   {guide, "--find", "pour"},
		"<b>as</b>  it is":                   {savedFile(t, "notes.md", "<b>as</b>  it is")},
	} {
		if got, err := installation.Try(append([]string{"read"}, args...)...); err != nil || !strings.Contains(got, want) {
			t.Errorf("%v: got %q, %v; want %q", args, got, err, want)
		}
	}
	if _, err := installation.Try("read", site.URL+"/gone"); err == nil || !strings.Contains(err.Error(), "HTTP 404") {
		t.Errorf("a missing page gave %v", err)
	}
}
