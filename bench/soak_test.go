package bench

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"errand/internal/core/store/storetest"
	"errand/internal/research/crawl/sitetest"
)

// BenchmarkSoak loads a server of each engine for ten minutes, with function calls and
// with runs, searches and writes between them, and fails if memory keeps growing.
func BenchmarkSoak(b *testing.B) {
	api, shop := upstream(b), sitetest.New(b).Shop(sitetest.Products("Kettle", 100), 100)
	targets := map[string]target{"sqlite": startErrand(b, storetest.SQLite(b), api), "postgres": startErrand(b, storetest.Postgres(b), api)}
	megabytes, calls := map[string][]float64{}, map[string]int{}
	for end, n := time.Now().Add(10*time.Minute), 0; time.Now().Before(end); n++ {
		for engine, t := range targets {
			admin := t.Client(t.key)
			admin.Call("extract", fmt.Sprintf(`{"url":%q,"entity":"kettle","max_spend_usd":0.01}`, shop))
			admin.Post("/companies", fmt.Sprintf(`{"fields":{"name":"Company %d"}}`, n)).OK()
			admin.Call("search_companies", `{"query":"company"}`)
			calls[engine] += len(t.load(b, []string{"small", "large"}[n%2], time.Second))
			megabytes[engine] = append(megabytes[engine], t.Megabytes())
		}
	}
	for engine, samples := range megabytes {
		fifth := len(samples) / 5
		early, late := median(samples[fifth:2*fifth]), median(samples[4*fifth:])
		b.Logf("%s: %d calls; %.0f MB in the second fifth, %.0f MB in the last, %.0f MB at most", engine, calls[engine], early, late, slices.Max(samples))
		if late > 1.15*early {
			b.Errorf("%s: memory is not flat", engine)
		}
	}
}
