package extract_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"golang.org/x/net/html"

	"errand/internal/research/extract"
)

// BenchmarkPages reads the .html files in the folder $ERRAND_BENCH_PAGES.
func BenchmarkPages(b *testing.B) {
	files, err := filepath.Glob(filepath.Join(os.Getenv("ERRAND_BENCH_PAGES"), "*.html"))
	if err != nil || len(files) == 0 {
		b.Skip("set ERRAND_BENCH_PAGES to a folder of saved list pages")
	}
	var pages []extract.Page
	for _, file := range files {
		body, err := os.ReadFile(file)
		if err != nil {
			b.Fatal(err)
		}
		p := page(string(body))
		p.Header = nil
		pages = append(pages, p)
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
