package records_test

import (
	"bufio"
	"context"
	"database/sql"
	"flag"
	"fmt"
	"iter"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"errand/internal/app/apptest"
	"errand/internal/core/approval"
	"errand/internal/core/op"
	"errand/internal/core/store"
	"errand/internal/core/store/storetest"
	"errand/internal/records"
)

var benchCompanies = flag.Int("companies", 100_000, "how many companies BenchmarkScale and BenchmarkScans import")

var engines = []struct {
	name string
	at   func(testing.TB) storetest.Location
}{{"sqlite", storetest.SQLite}, {"postgres", storetest.Postgres}}

// BenchmarkScale imports made-up companies beside a running server, then searches them. Run it with -benchtime 1x.
func BenchmarkScale(b *testing.B) {
	file := filepath.Join(b.TempDir(), "companies.csv")
	writeCompanies(b, file)
	for _, engine := range engines {
		b.Run(engine.name, func(b *testing.B) {
			at := engine.at(b)
			s := apptest.Start(b, at)
			imported := benchImport(b, s, at.Open(b), file)
			benchSearch(b, s)
			s.Stop()
			bare := bareInsert(b, engine.at(b).Open(b))
			b.ReportMetric(imported.Seconds(), "import-s")
			b.ReportMetric(imported.Seconds()/bare.Seconds(), "import/bare")
			b.ReportMetric(0, "ns/op")
		})
	}
}

// BenchmarkCalls times the usual calls on a thousand companies, from the gate to the encoded reply.
func BenchmarkCalls(b *testing.B) {
	for _, engine := range engines {
		s := apptest.Start(b, engine.at(b))
		var companies []object
		for i, c := range madeUpCompanies() {
			if companies = append(companies, object{"name": c.name, "domain": c.domain, "industry": c.industry, "description": c.description}); i == 999 {
				break
			}
		}
		seed(s, companies)
		for _, call := range []struct {
			name, tool string
			arguments  object
		}{
			{"one match", "search_companies", object{"query": companies[0]["domain"]}},
			{"full page", "search_companies", object{"query": "logistics"}},
			{"get", "get_company", object{"company_id": companies[0]["id"]}},
		} {
			input, _ := op.Marshal(call.arguments)
			caller := s.Operator("default")
			b.Run(engine.name+"/"+call.name, func(b *testing.B) {
				for b.Loop() {
					if result := s.Gate.CallTool(b.Context(), s.Gate.Find(call.tool), &op.Request{Caller: caller, Via: op.ViaMCP, Input: input}); result.Err != nil {
						b.Fatal(result.Err)
					}
				}
			})
		}
	}
}

// BenchmarkWrites creates companies one call at a time, over REST, from eight clients at once.
func BenchmarkWrites(b *testing.B) {
	for _, engine := range engines {
		b.Run(engine.name, func(b *testing.B) {
			s := apptest.Start(b, engine.at(b))
			companies := make(chan madeUp)
			var clients sync.WaitGroup
			for range 8 {
				clients.Go(func() {
					for c := range companies {
						s.Post("/companies", object{"fields": object{"name": c.name, "domain": c.domain, "industry": c.industry, "country": c.country}})
					}
				})
			}
			next, stop := iter.Pull2(madeUpCompanies())
			defer stop()
			next() // the first makes up the words
			for b.Loop() {
				_, c, _ := next()
				companies <- c
			}
			close(companies)
			clients.Wait()
			b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "writes/s")
		})
	}
}

type madeUp struct{ name, domain, industry, country, description string }

// madeUpCompanies draws words as languages do, a few often and most rarely.
func madeUpCompanies() iter.Seq2[int, madeUp] {
	return func(yield func(int, madeUp) bool) {
		r := rand.New(rand.NewPCG(7, 8))
		onsets, vowels := strings.Fields("b br c ch cl d f g gr h j k l m n p pl qu r s sh st t tr v w z"), strings.Fields("a e i o u a e o ai ea ou y")
		words := make([]string, 200_000)
		for i := range words {
			for range 2 + r.IntN(2) {
				words[i] += pick(r, onsets...) + pick(r, vowels...) + pick(r, "", "", "", "n", "r", "l", "x", "s")
			}
		}
		trades := strings.Fields("Systems Group Labs Foods Logistics Partners Energy Media Health Capital Works Consulting")
		often := rand.NewZipf(r, 1.05, 50, uint64(len(words)-1))
		for i := range *benchCompanies {
			first, second := words[often.Uint64()], pick(r, words...)
			company := madeUp{
				name:   strings.ToUpper(first[:1]) + first[1:] + " " + second + " " + pick(r, trades...) + pick(r, "", " Inc", " GmbH", " Ltd"),
				domain: first + second + pick(r, ".test", ".example"), industry: pick(r, trades...), country: pick(r, "US", "DE", "GB", "JP", "BR"),
				description: "Sells " + pick(r, words...) + " and " + pick(r, words...) + " to firms of every size.",
			}
			if !yield(i, company) {
				return
			}
		}
	}
}

func writeCompanies(b *testing.B, name string) {
	file, err := os.Create(name)
	if err != nil {
		b.Fatal(err)
	}
	defer file.Close()
	out := bufio.NewWriter(file)
	fmt.Fprintln(out, "Name,Website,Industry,Country,Description,Score,Employees,Renewal,Tier")
	r := rand.New(rand.NewPCG(9, 10))
	for _, c := range madeUpCompanies() {
		renewal := time.Date(2024, 1, 1+r.IntN(1800), 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
		fmt.Fprintf(out, "%s,https://www.%s/,%s,%s,%s,%.2f,%d,%s,%s\n", c.name, c.domain, c.industry, c.country, c.description,
			100*r.Float64(), 1+r.IntN(1+r.IntN(5000)), renewal, pick(r, "Gold", "Silver", "Bronze"))
	}
	if err := out.Flush(); err != nil {
		b.Fatal(err)
	}
}

// bareInsert fills the same table and indexes in transactions of the same size, with no parsing, matching or history.
func bareInsert(b *testing.B, db *store.DB) time.Duration {
	var took time.Duration
	var batch [][]any
	for i, c := range madeUpCompanies() {
		stem := strings.ToLower(c.name)
		fields := fmt.Sprintf(`{"name":%q,"domain":%q,"website":"https://www.%[2]s/","industry":%[3]q,"country":%q,"description":%q,"c1":%d,"employees":9,"c2":"2026-01-01","c3":"Gold"}`,
			c.name, c.domain, c.industry, c.country, c.description, i%100)
		binary := store.JSONB{Valuer: sql.NullString{String: fields, Valid: true}}
		if batch = append(batch, []any{2 * i, "\n" + stem + "\n" + c.domain + "\n", stem, c.domain, binary, fields, 2, 1, 0, 1, 0, 0}); len(batch) < 1000 {
			continue
		}
		started := time.Now()
		err := db.Tx(b.Context(), func(tx *store.Tx) error {
			const into = "records (slot, search, stem, identity, comparable, fields, space, object, born, until, created_at, updated_at)"
			return store.Insert(b.Context(), tx, into, batch, func(row []any) []any { return row }, "")
		})
		if err != nil {
			b.Fatal(err)
		}
		took, batch = took+time.Since(started), batch[:0]
	}
	return took
}

// benchImport imports through connections of its own, as the command does, while the server takes a write and a search five times a second.
func benchImport(b *testing.B, s *apptest.Server, db *store.DB, file string) time.Duration {
	var writes, reads []time.Duration
	var resident int
	ctx, stop := context.WithCancel(b.Context())
	var others sync.WaitGroup
	others.Go(func() {
		for n := 0; ctx.Err() == nil; n++ {
			writes = append(writes, timed(func() { create(s.Client, "contacts", object{"name": fmt.Sprint("Caller ", n)}) }))
			reads = append(reads, timed(func() { s.Call("search_contacts", object{"query": "caller"}) }))
			resident = max(resident, residentMB())
			time.Sleep(200 * time.Millisecond)
		}
	})
	var gate op.Gate
	gate.Add(records.New(db, new(approval.Service)).Ops()...)
	took := timed(func() {
		report, err := importFile(b.Context(), &gate, s.Operator("default"), "companies", file, func(int, int) {})
		if err != nil || report.Created < *benchCompanies*99/100 {
			b.Errorf("%d were created: %v", report.Created, err)
		}
	})
	stop()
	others.Wait()
	b.ReportMetric(float64(resident), "peak-MB")
	b.ReportMetric(millis(writes, 50), "write-p50-ms")
	b.ReportMetric(millis(writes, 100), "write-max-ms")
	b.ReportMetric(millis(reads, 100), "read-max-ms")
	return took
}

// benchSearch times a whole MCP call, with its total and first page, against a LIKE scan that only counts.
func benchSearch(b *testing.B, s *apptest.Server) {
	byKind := map[string][]time.Duration{}
	var searches, scans []time.Duration
	for i, c := range madeUpCompanies() {
		if i%(*benchCompanies/15) != 17 {
			continue
		}
		words := strings.Fields(strings.ToLower(c.name))
		for kind, query := range map[string]string{
			"name": c.name, "first word": words[0], "rare word": words[1], "common word": words[2], "domain": c.domain,
			"email": "ann@" + c.domain, "5 letters": c.domain[2:7], "3 letters": c.domain[1:4], "2 letters": c.domain[3:5],
		} {
			took := timed(func() { s.Call("search_companies", object{"query": query}) })
			searches, byKind[kind] = append(searches, took), append(byKind[kind], took)
			scans = append(scans, timed(func() {
				if _, err := store.Value[int](b.Context(), s.DB, `SELECT count(*) FROM records WHERE search LIKE $1`, "%"+strings.ToLower(query)+"%"); err != nil {
					b.Fatal(err)
				}
			}))
		}
	}
	for kind, in := range map[string]object{
		"1 letter": {"query": "s"}, "group filter": {"filter": []object{{"field": "country", "value": "DE"}}},
		"two groups":  {"filter": []object{{"field": "country", "value": "DE"}, {"field": "industry", "value": "Labs"}}},
		"name filter": {"filter": []object{{"field": "name", "op": "contains", "value": "quoshe"}}},
		"list":        {},
	} {
		for range 5 {
			byKind[kind] = append(byKind[kind], timed(func() { s.Call("search_companies", in) }))
		}
	}
	var medians []string
	for _, kind := range slices.Sorted(maps.Keys(byKind)) {
		medians = append(medians, fmt.Sprintf("%s %.1f", kind, millis(byKind[kind], 50)))
	}
	b.Log("median ms: ", strings.Join(medians, ", "))
	b.ReportMetric(millis(searches, 50), "search-ms")
	b.ReportMetric(millis(scans, 50)/millis(searches, 50), "scan/search")
}

func timed(fn func()) time.Duration {
	started := time.Now()
	fn()
	return time.Since(started)
}

func millis(times []time.Duration, percentile int) float64 {
	slices.Sort(times)
	return times[(len(times)-1)*percentile/100].Seconds() * 1000
}

// residentMB is the whole process's memory, SQLite's included. It is 0 outside Linux.
func residentMB() int {
	var size, pages int
	statm, _ := os.ReadFile("/proc/self/statm")
	_, _ = fmt.Sscan(string(statm), &size, &pages)
	return pages * os.Getpagesize() >> 20
}
