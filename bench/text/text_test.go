// Package text measures the reading of a page's main content beside go-trafilatura, on the pages in ERRAND_CASES.
package text

import (
	"bytes"
	"syscall"
	"testing"
	"time"

	"github.com/markusmobius/go-trafilatura"
	"golang.org/x/net/html"

	"errand/internal/research/extract/dom"
	"errand/internal/research/page"
	"errand/internal/research/page/pagetest"
)

// Each reader starts from a page's bytes. An error counts as no text.
var readers = []struct {
	name string
	read func(body []byte) string
}{
	{"html.Parse", func(body []byte) string {
		_, _ = html.Parse(bytes.NewReader(body))
		return ""
	}},
	{"errand_text", func(body []byte) string {
		doc, err := dom.Parse(body, "text/html; charset=utf-8", nil)
		if err != nil {
			return ""
		}
		return page.Main(doc.Root).Text()
	}},
	{"errand_markdown", func(body []byte) string {
		doc, err := dom.Parse(body, "text/html; charset=utf-8", nil)
		if err != nil {
			return ""
		}
		markdown, _ := page.Main(doc.Root).Markdown(doc.Base)
		return markdown
	}},
	{"go-trafilatura", func(body []byte) string {
		result, err := trafilatura.Extract(bytes.NewReader(body), trafilatura.Options{EnableFallback: true})
		if err != nil {
			return ""
		}
		return result.ContentText
	}},
}

// BenchmarkRead uses the held-out pages. errand's model was trained on them too, so its fair score is TestHeldOut's.
func BenchmarkRead(b *testing.B) {
	cases := pagetest.Load(b)
	for _, reader := range readers {
		b.Run(reader.name, func(b *testing.B) {
			var pages, f1 float64
			var used time.Duration
			for b.Loop() {
				for _, c := range cases {
					if c.HeldOut() {
						before := cpuTime(b)
						text := reader.read(c.Body)
						used += cpuTime(b) - before
						pages, f1 = pages+1, f1+pagetest.WordF1(text, c.Text)
					}
				}
			}
			b.ReportMetric(used.Seconds()*1000/pages, "cpu-ms/page")
			b.ReportMetric(f1/pages, "f1")
		})
	}
}

func cpuTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		b.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
