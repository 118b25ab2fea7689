package records_test

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"errand/internal/app/apptest"
	"errand/internal/core/op"
	"errand/internal/core/store/storetest"
)

// scans are the calls that look at every record, each with the same question for a plain table.
var scans = []struct {
	name, tool string
	arguments  object
	plain      string
}{
	{"A filter on a number", "search_companies", object{"filter": []object{{"field": "employees", "op": "gt", "value": 500}}},
		`SELECT count(*) FROM companies WHERE employees > 500`},
	{"A sort by a custom number", "search_companies", object{"sort": "-score"},
		`SELECT * FROM companies ORDER BY score DESC LIMIT 20`},
	{"A filter on a custom date, sorted by a number", "search_companies", object{"filter": []object{{"field": "renewal", "op": "gte", "value": "2026"}}, "sort": "-employees"},
		`SELECT * FROM companies WHERE renewal >= '2026' ORDER BY employees DESC LIMIT 20`},
	{"A filter on a custom text", "search_companies", object{"filter": []object{{"field": "tier", "value": "Gold"}}},
		`SELECT count(*) FROM companies WHERE tier = 'Gold'`},
	{"A sort by name", "search_companies", object{"sort": "name"},
		`SELECT * FROM companies ORDER BY name LIMIT 20`},
	{"`group_by` a text", "search_companies", object{"group_by": "industry"},
		`SELECT industry, count(*) FROM companies GROUP BY 1`},
	{"`group_by` a date", "search_companies", object{"group_by": "renewal"},
		`SELECT substr(renewal, 1, 7), count(*) FROM companies GROUP BY 1`},
	{"`list_duplicates`", "list_duplicates", object{"object": "company"},
		`SELECT website FROM companies GROUP BY 1 HAVING count(*) > 1`},
}

// BenchmarkScans prints the first table under Speed in docs/records.md. Run it with -benchtime 1x.
func BenchmarkScans(b *testing.B) {
	file := filepath.Join(b.TempDir(), "companies.csv")
	writeCompanies(b, file)
	locations := make([]storetest.Location, len(engines))
	var imports sync.WaitGroup
	for i, engine := range engines {
		locations[i] = engine.at(b)
		s := apptest.Start(b, locations[i])
		imports.Go(func() {
			defer s.Stop()
			if _, err := importFile(b.Context(), s.Gate, s.Operator("default"), "companies", file, func(int, int) {}); err != nil {
				b.Error(err)
			}
		})
	}
	imports.Wait()

	plain := plainTable(b, file)
	fmt.Println("\n| Milliseconds | SQLite: after a start | after a write | PostgreSQL: after a start | after a write | Plain SQLite |")
	for _, scan := range scans {
		cells := []string{scan.name}
		for _, at := range locations {
			first, later := timeScan(b, at, scan.tool, scan.arguments)
			cells = append(cells, fmt.Sprintf("%.0f", millis(first, 50)), fmt.Sprintf("%.0f", millis(later, 50)))
		}
		fmt.Printf("| %s | %s |\n", strings.Join(cells, " | "), plain(scan.plain))
	}
	for i, at := range locations {
		benchWholeTable(b, apptest.Start(b, at), engines[i].name)
	}
	b.ReportMetric(0, "ns/op")
}

// timeScan times a call as the first of three new servers, and then after writes.
func timeScan(b *testing.B, at storetest.Location, tool string, arguments object) (first, later []time.Duration) {
	for range 3 {
		s := apptest.Start(b, at)
		call := func() { s.Call(tool, arguments).OK() }
		runtime.GC() // the last server's columns
		first = append(first, timed(call))
		for range 3 {
			create(s.Client, "companies", object{"name": op.NewID("new"), "employees": 7})
			later = append(later, timed(call))
		}
		s.Stop()
	}
	return first, later
}

func benchWholeTable(b *testing.B, s *apptest.Server, engine string) {
	defer s.Stop()
	before := heapMB()
	for _, scan := range scans {
		s.Call(scan.tool, scan.arguments).OK()
	}
	b.ReportMetric(heapMB()-before, engine+"-columns-MB")

	person, imported := s.SignIn(op.Admin), load(s.Client, "companies", "name,Booth\nLatecomer,A1\n").Get("import_id").Int()
	b.ReportMetric(1000*timed(func() { person.Post(path("imports", imported)+"/undo", nil).OK() }).Seconds(), engine+"-undo-one-row-ms")
	b.ReportMetric(timed(func() { s.Get("/exports/companies").OK() }).Seconds(), engine+"-export-s")
}

func heapMB() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc >> 20)
}

// plainTable loads the file into a table with no index, and times queries there with the sqlite3 program, if that is installed.
func plainTable(b *testing.B, file string) func(query string) string {
	if _, err := exec.LookPath("sqlite3"); err != nil {
		return func(string) string { return "" }
	}
	database := filepath.Join(b.TempDir(), "plain.db")
	run := func(commands ...string) {
		if output, err := exec.CommandContext(b.Context(), "sqlite3", append([]string{database}, commands...)...).CombinedOutput(); err != nil {
			b.Fatalf("%v: %.200s", err, output)
		}
	}
	run(`CREATE TABLE companies (name, website, industry, country, description, score REAL, employees INTEGER, renewal, tier)`,
		`.import --csv --skip 1 "`+file+`" companies`)
	return func(query string) string {
		var times []time.Duration
		for range 3 {
			times = append(times, timed(func() { run(query) }))
		}
		return fmt.Sprintf("%.0f", millis(times, 50))
	}
}
