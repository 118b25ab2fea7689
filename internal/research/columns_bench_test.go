package research_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/net/html"
	"golang.org/x/sync/errgroup"

	"errand/internal/app/apptest"
	"errand/internal/core/store/storetest"
)

// largeProfile is a page of 35 KB, most of it menus, cards and prose, as real ones are.
func largeProfile(n int) string {
	var page strings.Builder
	fmt.Fprintf(&page, `<html lang="en"><title>Firm %d | Directory</title><body><header class="site-header"><nav><ul>`, n)
	for i := range 120 {
		fmt.Fprintf(&page, `<li class="menu-item menu-item-%d"><a class="menu-link" href="/sector/%[1]d"><span>Sector number %[1]d</span></a></li>`, i)
	}
	fmt.Fprintf(&page, `</ul></nav></header><main><h1>Firm %d</h1><dl class="facts"><dt>Employees</dt><dd>%d</dd><dt>Founded</dt><dd>%d</dd></dl><a href="mailto:hello@firm%[1]d.test">Write</a>`, n, 5+n%900, 1900+n%120)
	for i := range 20 {
		fmt.Fprintf(&page, `<p class="text">Paragraph %d tells what the firm makes, <b>for whom</b>, and how it came to make it so well over the years, in the town where it began.</p>`, i)
	}
	page.WriteString(`<section><h2>Similar firms</h2>`)
	for i := range 60 {
		fmt.Fprintf(&page, `<div class="card col-3"><a href="/p/%d"><img src="/i/%[1]d.png" alt=""></a><div class="card-body"><h3 class="card-title">Firm %[1]d</h3><p class="card-text">Employees: %d</p><span class="badge">Open</span></div></div>`, n+i+1, i)
	}
	return page.String() + `</section></main><footer>desk@directory.test</footer>`
}

// BenchmarkEnrich sets filling three columns beside fetching and parsing the same pages.
func BenchmarkEnrich(b *testing.B) {
	for _, rows := range []int{1000, 10_000} {
		b.Run(strconv.Itoa(rows), func(b *testing.B) {
			// A sitetest.Site would keep every request, and so hide whether memory is flat.
			s, pages := apptest.Start(b, storetest.SQLite(b)), http.NewServeMux()
			site := httptest.NewServer(pages)
			defer site.Close()
			list := []byte("name,url\n")
			for n := range rows {
				list = fmt.Appendf(list, "Firm %d,%s/p?n=%[1]d\n", n, site.URL)
			}
			pages.HandleFunc("/list.csv", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(list) })
			pages.HandleFunc("/p", func(w http.ResponseWriter, r *http.Request) {
				n, _ := strconv.Atoi(r.FormValue("n"))
				_, _ = io.WriteString(w, largeProfile(n))
			})
			id, _ := extracted(b, s.Client, site.URL+"/list.csv", 1)
			for b.Loop() {
				alone := timed(func() { fetchAndParse(b, site.URL, rows) })
				var digest apptest.Reply
				enrich := func() {
					_, digest = withColumns(b, s.Client, "enrich", object{"session_id": id}, 2, "employees", "founded", "email")
				}
				var peak float64
				filling := timed(func() { peak = peakMemory(enrich) })
				digest.Has("columns.#.filled", fmt.Sprintf("[%d,%[1]d,%[1]d]", rows))
				b.ReportMetric(filling.Seconds(), "s")
				b.ReportMetric(filling.Seconds()/alone.Seconds(), "x-fetch-and-parse")
				b.ReportMetric(peak, "peak-MB")
			}
		})
	}
}

func fetchAndParse(b *testing.B, site string, rows int) {
	const atOnce = 16
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: atOnce}}
	var group errgroup.Group
	group.SetLimit(atOnce)
	for n := range rows {
		group.Go(func() error {
			resp, err := client.Get(fmt.Sprint(site, "/p?n=", n))
			if err != nil {
				return err
			}
			defer resp.Body.Close()
			_, err = html.Parse(resp.Body)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		b.Fatal(err)
	}
}
