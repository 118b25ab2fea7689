package extract_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
	"time"

	"golang.org/x/net/html"

	"errand/internal/research/extract"
)

// BenchmarkPages times the saved list pages under $ERRAND_CASES.
func BenchmarkPages(b *testing.B) {
	var pages []extract.Page
	for _, c := range savedCases(b) {
		if c.set == setLists && len(c.Records) > 0 {
			p := c.load(b)
			pages = append(pages, extract.Page{URL: p.URL, Header: p.Header, Body: p.Body}) // not yet parsed
		}
	}
	besideParse(b, pages)
}

// BenchmarkRows shows how time and memory grow with the rows on a page.
func BenchmarkRows(b *testing.B) {
	for _, layout := range [][3]string{
		{"cards", "<div>", card},
		{"table", "<table><tr><th>Name<th>Town<th>Price<th>Date", `<tr><td><a href="/p/{i}">{thing} {i}</a><td>{town}<td>${i}<td>{d} March 2024`},
		{"siblings", "<div>", `<h3><a href="/n/{i}">{news} {i}</a></h3><p class="date">{d} March 2024</p><p>{text}</p>`},
	} {
		for _, n := range []int{300, 3000, 30000} {
			b.Run(fmt.Sprint(layout[0], "/", n), func(b *testing.B) {
				body := layout[1] + each(n, layout[2])
				equal(b, "rows", len(read(b, body, extract.Options{}).Rows), n)
				besideParse(b, []extract.Page{page(body)})
			})
		}
	}
}

// besideParse times parsing alone, learning and replaying in turn, so that a busy machine slows all three alike.
func besideParse(b *testing.B, pages []extract.Page) {
	var parse, learn, replay time.Duration
	timed := func(total *time.Duration, work func() error) {
		start := time.Now()
		if err := work(); err != nil {
			b.Fatal(err)
		}
		*total += time.Since(start)
	}
	b.ReportAllocs()
	for b.Loop() {
		for _, p := range pages {
			var res extract.Result
			timed(&parse, func() (err error) { _, err = html.Parse(bytes.NewReader(p.Body)); return err })
			timed(&learn, func() (err error) {
				res, err = extract.Read(b.Context(), p, extract.Options{Entity: "item"})
				return err
			})
			timed(&replay, func() (err error) {
				_, err = extract.Read(b.Context(), p, extract.Options{Recipe: res.Recipe})
				return err
			})
		}
	}
	b.ReportMetric(parse.Seconds()*1000/float64(b.N*len(pages)), "parse-ms/page")
	b.ReportMetric(float64(learn)/float64(parse), "learn/parse")
	b.ReportMetric(float64(replay)/float64(parse), "replay/parse")
}

// BenchmarkDimensions grows a page along one dimension at a time. Ten times the size should take about ten times as long.
func BenchmarkDimensions(b *testing.B) {
	cards := func(inner string) string { return each(5, item(inner)) }
	repeat := strings.Repeat
	for name, draw := range map[string]func(n int) string{
		"text": func(n int) string { return cards(`<p>` + repeat("word 1 May $5 - ", 10*n) + `</p>`) },
		"title": func(n int) string {
			return each(5, `<div><h3><a href="/{i}">`+repeat("{town} ", 10*n)+`</a></h3><b>${i}</b></div>`)
		},
		"address": func(n int) string {
			return each(5, `<div><h3><a href="/{i}?`+repeat("a=b&", 10*n)+`">{thing}</a></h3><b>${i}</b></div>`)
		},
		"lines":    func(n int) string { return cards(`<p>` + repeat("{town}<br>", n) + `</p>`) },
		"children": func(n int) string { return cards(repeat(`<span>{town}</span>`, n)) },
		"inline": func(n int) string {
			return cards(`<p>` + repeat(`and <b>{town}</b> <a href="/x">{firm}</a> `, n) + `</p>`)
		},
		"labels":     func(n int) string { return cards(strings.ReplaceAll(each(n, `<p><b>K{i}:</b> @</p>`), "@", "{town}")) },
		"prices":     func(n int) string { return cards(each(n, `<b>${i}</b><sup>{d}</sup>`)) },
		"classes":    func(n int) string { return cards(`<p class="` + each(n, "c{i} ") + `">{town}</p>`) },
		"attributes": func(n int) string { return cards(`<p ` + each(n, `data-a{i}="x" `) + `>{town}</p>`) },
		"depth":      func(n int) string { return each(100, item(repeat("<div>{d}", n/20)+repeat("</div>", n/20))) },
		"columns": func(n int) string {
			return `<table><tr>` + each(n, `<th>H{i}`) + each(20, `<tr><td>{thing}`+repeat(`<td>{i}`, n))
		},
		"tables": func(n int) string {
			return each(n, `<h2>{town}</h2><table class="t{i}">`+meetingHead+meetingRow+`</table>`)
		},
		"sections": func(n int) string { return each(n, `<section><h2>{firm}</h2>`+jobBox+jobBox+`</section>`) },
		"unlike cards": func(n int) string {
			return each(n, `<div class="a{i}"><h3 class="b{i}"><a href="/{i}">{thing}</a></h3><p class="c{i}">${i}</p></div>`)
		},
		"chapters": func(n int) string { return each(n, `<h2>{i}. {firm}</h2><p>{text}</p>`) },
		"styles": func(n int) string {
			return `<style>` + each(n, `.x{i} .card{display:none}`) + `</style>` + each(n, card)
		},
		"shadows": func(n int) string {
			return each(n, `<x-a><template shadowrootmode="open"><slot></slot></template>`+card+`</x-a>`)
		},
		"hidden": func(n int) string { return each(n, item(`<b>${i}</b><i hidden>New</i>`)) },
		"data":   func(n int) string { return each(n, card) + jsonLD(n) },
		"scripts": func(n int) string {
			return each(n, card+`<script type="application/json">`+jsonArray(3, `{"name":"{thing}","url":"/p/{i}"}`)+`</script>`)
		},
		"pages": func(n int) string { return each(5, card) + `<p>` + each(n, `<a href="?page={i}">{i}</a> `) },
	} {
		for _, n := range []int{900, 9000} {
			p := page(draw(n))
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				for b.Loop() {
					if _, err := extract.Read(b.Context(), p, extract.Options{Entity: "product"}); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
