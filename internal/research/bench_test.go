package research_test

import (
	"fmt"
	"net/http"
	"runtime/debug"
	"runtime/metrics"
	"strconv"
	"syscall"
	"testing"
	"time"

	"errand/internal/app/apptest"
	"errand/internal/core/store"
	"errand/internal/core/store/storetest"
	"errand/internal/research/crawl"
	"errand/internal/research/crawl/sitetest"
	"errand/internal/research/extract"
	"errand/internal/research/judge"
	"errand/internal/research/session"
)

const largeRun, largePage = 100_000, 100

func largeShop(b *testing.B) string {
	site, products := sitetest.New(b), sitetest.Products("Kettle", largeRun)
	site.Handle("/shop", func(w http.ResponseWriter, r *http.Request) {
		number, _ := strconv.Atoi(r.FormValue("page"))
		number = max(number, 1)
		next := ""
		if number*largePage < largeRun {
			next = fmt.Sprint("/shop?page=", number+1)
		}
		sitetest.Serve(sitetest.List(products[(number-1)*largePage:number*largePage], next))(w, r)
	})
	return site.URL + "/shop"
}

// peakMemory gives the most that the Go runtime held while do ran, in megabytes. That includes the test's own site.
func peakMemory(do func()) (peak float64) {
	debug.FreeOSMemory()
	done := make(chan struct{})
	go func() { defer close(done); do() }()
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	for {
		metrics.Read(samples)
		peak = max(peak, float64(samples[0].Value.Uint64()-samples[1].Value.Uint64())/1e6)
		select {
		case <-done:
			return peak
		case <-time.After(10 * time.Millisecond):
		}
	}
}

func timed(do func()) time.Duration {
	start := time.Now()
	do()
	return time.Since(start)
}

// BenchmarkLargeRun sets a run of 100,000 rows beside fetching and extracting its pages alone.
func BenchmarkLargeRun(b *testing.B) {
	for _, engine := range []struct {
		name string
		at   func(testing.TB) storetest.Location
	}{{"sqlite", storetest.SQLite}, {"postgres", storetest.Postgres}} {
		b.Run(engine.name+"/extract", func(b *testing.B) {
			besideCrawl(b, engine.at(b), func(c *apptest.Client, shop string) (string, apptest.Reply) { return extracted(b, c, shop, 1) })
		})
		b.Run(engine.name+"/search", func(b *testing.B) {
			besideCrawl(b, engine.at(b), func(c *apptest.Client, shop string) (string, apptest.Reply) {
				return searched(b, c, "kettles under $50000 from "+shop, 1)
			})
		})
	}
}

func besideCrawl(b *testing.B, at storetest.Location, run func(c *apptest.Client, shop string) (string, apptest.Reply)) {
	s, shop := apptest.Start(b, at), largeShop(b)
	var alone, whole time.Duration
	var peak float64
	for b.Loop() {
		alone += timed(func() {
			for walk := crawl.New(crawl.Config{Client: http.DefaultClient}).Walk(crawl.Cursor{URL: shop}, crawl.Options{Entity: "product"}); !walk.Done(); {
				walk.Next(b.Context())
			}
		})
		peak = max(peak, peakMemory(func() {
			whole += timed(func() {
				_, digest := run(s.Client, shop)
				digest.Has("records", fmt.Sprint(largeRun))
			})
		}))
	}
	b.ReportMetric(whole.Seconds()/float64(b.N), "s/run")
	b.ReportMetric(float64(whole)/float64(alone), "x-alone")
	b.ReportMetric(peak, "peak-MB")
}

// BenchmarkReadLargeRun times each way of reading a finished run of 100,000 rows.
func BenchmarkReadLargeRun(b *testing.B) {
	s := apptest.Start(b, storetest.SQLite(b))
	id, _ := extracted(b, s.Client, largeShop(b), 1)
	for _, read := range [][2]string{
		{"digest", ""}, {"last page", "/rows?cursor=99975"}, {"sort", "/rows?sort=-price"},
		{"jsonl", "/rows?format=jsonl"}, {"csv", "/rows?format=csv"}, {"xlsx", "/rows?format=xlsx"},
	} {
		b.Run(read[0], func(b *testing.B) {
			for b.Loop() {
				s.In(b).Get("/sessions/" + id + read[1]).OK()
			}
		})
	}
	b.Run("ask", func(b *testing.B) {
		for b.Loop() {
			s.In(b).Call("follow_up", object{"session_id": id, "text": "which is the cheapest?"})
		}
	})
	b.Run("search two copies", func(b *testing.B) {
		query := "kettles under $50000 from " + largeShop(b) + " and " + largeShop(b)
		b.ReportMetric(peakMemory(func() {
			for b.Loop() {
				_, digest := searched(b, s.In(b), query, 1)
				digest.Has("duplicates", fmt.Sprint(largeRun))
			}
		}), "peak-MB")
	})
	b.Run("refresh", func(b *testing.B) {
		b.ReportMetric(peakMemory(func() {
			for b.Loop() {
				refreshed(b, s.In(b), id)
			}
		}), "peak-MB")
	})
}

// cpuTimed gives the wall time that do took, and the CPU time of the whole process meanwhile.
func cpuTimed(do func()) (wall, cpu time.Duration) {
	used := func() time.Duration {
		var usage syscall.Rusage
		_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // fails only for a bad argument
		return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	before := used()
	return timed(do), used() - before
}

// judgeStored reads a run's rows and judges them by its query, and writes nothing.
func judgeStored(b *testing.B, s *apptest.Server, id string) {
	r, err := store.One(b.Context(), s.DB, (*session.Run).Columns, `SELECT `+session.RunColumns+` FROM runs WHERE name = $1`, id)
	if err != nil {
		b.Fatal(err)
	}
	list := judge.New(r.Aims[0].Question.Query, time.Now()).List(judge.Source{Heading: r.Sources[0].Heading, Named: true})
	var rows []extract.Row
	for stored, err := range session.InArrivalOrder(b.Context(), s.DB, r.Number, 0) {
		if err != nil {
			b.Fatal(err)
		}
		if rows = append(rows, stored.Extracted()); len(rows) == session.ScanBatch {
			list.Judge(rows)
			rows = rows[:0]
		}
	}
}

// BenchmarkRefineLargeRun sets refining 100,000 rows beside judging them by the same query where they are stored, and beside the search that found them.
func BenchmarkRefineLargeRun(b *testing.B) {
	s, shop := apptest.Start(b, storetest.SQLite(b)), largeShop(b)
	var id string
	searching := timed(func() { id, _ = searched(b, s.Client, "kettles under $50000 from "+shop, 1) })
	for name, change := range map[string]object{
		"criteria": {"criteria": []string{"kettles", "under $40000"}},
		"limit":    {"sort": "-price", "limit": 10},
		"rest":     {"criteria": []any{"kettles", "under $40000", waterproof}, "rest": "rejected"},
	} {
		b.Run(name, func(b *testing.B) {
			var refining, refiningCPU, judging, judgingCPU time.Duration
			for b.Loop() {
				var refined string
				wall, cpu := cpuTimed(func() { refined, _ = refine(s.In(b), id, change) })
				refining, refiningCPU = refining+wall, refiningCPU+cpu
				wall, cpu = cpuTimed(func() { judgeStored(b, s, refined) })
				judging, judgingCPU = judging+wall, judgingCPU+cpu
			}
			b.ReportMetric(refining.Seconds()/float64(b.N), "s/refine")
			b.ReportMetric(refiningCPU.Seconds()/float64(b.N), "cpu-s/refine")
			b.ReportMetric(float64(refining)/float64(judging), "x-judging")
			b.ReportMetric(float64(refiningCPU)/float64(judgingCPU), "x-judging-cpu")
			b.ReportMetric(refining.Seconds()/float64(b.N)/searching.Seconds(), "x-search")
		})
	}
}
