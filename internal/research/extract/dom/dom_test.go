package dom_test

import (
	"net/url"
	"strings"
	"testing"

	"errand/internal/research/extract/dom"
)

func parse(t testing.TB, page string) *dom.Document {
	t.Helper()
	doc, err := dom.Parse([]byte(page), "", &url.URL{Scheme: "https", Host: "example.test", Path: "/a/"})
	if err != nil {
		t.Fatal(err)
	}
	return doc
}

var seenCases = map[string]struct{ page, want string }{
	"attribute":              {`a <b hidden>x</b><b hidden="until-found">b</b>`, "a b"},
	"inline style":           {`a<b style="color:red; DISPLAY : none">x</b><b style="visibility:hidden">y</b>`, "a"},
	"style sheet":            {`<style>/* } */ .x, #y{display:none}</style>a<b class="k x">x</b><b id="y">y</b>`, "a"},
	"a more specific rule":   {`<style>.out .tag{display:inline}.tag{display:none}</style><p class="out"><b class="tag">a</b></p><p><b class="tag">x</b>`, "a"},
	"important":              {`<style>.x{display:none!important}#a{display:block}</style>a<b id="a" class="x">x</b>`, "a"},
	"media queries":          {`<style>.w{display:none}@media (min-width:48em){.w{display:block}.n{display:none}}@media print,(max-width:600px){.p{display:none}}</style><b class="w">a</b><b class="n">x</b><b class="p">b</b>`, "ab"},
	"framework classes":      {`<b class="d-none">x</b><b class="d-none d-md-block">a</b><b class="hidden lg:flex">b</b><b class="sr-only">y</b>`, "ab"},
	"a page awaiting script": {`<div hidden>` + strings.Repeat("a", 600) + `</div><p hidden>x`, strings.Repeat("a", 600)},
	"content for no script":  {`<body><noscript>x</noscript><noscript><p>` + strings.Repeat("a", 600) + `</p></noscript>`, strings.Repeat("a", 600)},
	"footnote marks":         {`$799<sup>2</sup> 1,200<sup>12</sup> Leeds<sup><a href="#n">[a]</a></sup> $9.99<sup>10</sup> 5<sup>*</sup>`, "$799 1,200 Leeds $9.99 5"},
	"cents":                  {`<p><sup>$</sup>12<sup>99</sup><p><b>12</b><sup>50</sup> €`, "$1299 1250 €"},
	"powers and ordinals":    {`80 m<sup>2</sup> 10<sup>6</sup> 1<sup>st</sup>`, "80 m2 10⁶ 1st"},
	"shadow root":            {`<x-a><template shadowrootmode="open">a <slot name="n">x</slot> <slot></slot> <slot name="o">d</slot></template>c<b slot="n">b</b><b slot="none">y</b></x-a>`, "a b c d"},
	"nested shadow roots":    {`<x-a><template shadowrootmode="open"><x-b><template shadowrootmode="closed">a <slot></slot></template><slot></slot></x-b></template>b</x-a>`, "a b"},
	"plain template":         {`a<template>x</template>`, "a"},
	"inline frame":           {`<iframe srcdoc="<p>a &amp;amp; b"></iframe>`, "a & b"},
	"declared encoding":      {"<meta charset=iso-8859-1>caf\xe9", "café"},
	"undeclared UTF-8":       {strings.Repeat(" ", 2000) + "café", "café"},
}

func TestText(t *testing.T) {
	for name, c := range seenCases {
		if got := dom.Text(parse(t, c.page).Root); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestFramesAreResolvedAndVisible(t *testing.T) {
	doc := parse(t, `<base href="/b/"><iframe src="jobs"></iframe><div hidden><iframe src="/pixel"></iframe></div><iframe src="about:blank"></iframe>`)
	if len(doc.Frames) != 1 || doc.Frames[0].String() != "https://example.test/b/jobs" {
		t.Errorf("got %v", doc.Frames)
	}
}

func FuzzParse(f *testing.F) {
	for _, c := range seenCases {
		f.Add(c.page)
	}
	f.Fuzz(func(t *testing.T, page string) {
		doc, err := dom.Parse([]byte(page), "", nil)
		if err != nil {
			return
		}
		if text := dom.Text(doc.Root); text != dom.Tidy(text) {
			t.Errorf("untidy text %q", text)
		}
	})
}
