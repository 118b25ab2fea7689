package records_test

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"errand/internal/app/apptest"
	"errand/internal/base/filter"
	"errand/internal/base/value"
)

func pick[T any](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }

// allIDs follows a search's cursors to the end, checking its total on every page.
func allIDs(t *testing.T, s *apptest.Server, in object, total int) []int64 {
	t.Helper()
	var ids []int64
	for in["limit"] = 17; ; {
		page := s.Call("search_companies", in)
		if got := page.Get("total").Int(); got != int64(total) {
			t.Fatalf("%v: total is %d, want %d", in, got, total)
		}
		for _, id := range page.Get("companies.#.id").Array() {
			ids = append(ids, id.Int())
		}
		if in["cursor"] = page.Get("next_cursor").String(); in["cursor"] == "" {
			return ids
		}
	}
}

// seed stores companies as they are, and gives each its id.
func seed(s *apptest.Server, companies []object) {
	for i, company := range companies {
		company["source_id"] = fmt.Sprint(i)
	}
	for i, id := range s.Post("/companies/bulk", object{"records": companies}).OK().Get("results.#.id").Array() {
		companies[i]["id"] = id.Int()
	}
}

func TestSearchFindsEveryFragment(t *testing.T) {
	t.Parallel()
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		r, alphabet := rand.New(rand.NewPCG(1, 2)), []rune(`abcAÉéßñЖж東京한ガع%_\"'*-:😀`)
		companies := make([]object, 120)
		for i := range companies {
			name := make([]rune, 1+r.IntN(9))
			for j := range name {
				name[j] = pick(r, alphabet...)
			}
			companies[i] = object{"name": string(name)}
		}
		seed(s, companies)
		for range 80 {
			name := []rune(pick(r, companies...)["name"].(string))
			from := r.IntN(len(name))
			query := string(name[from : from+1+r.IntN(len(name)-from)])
			var want []int64
			for _, company := range companies {
				if strings.Contains(value.Fold(company["name"].(string)), value.Fold(query)) {
					want = append(want, company["id"].(int64))
				}
			}
			got := allIDs(t, s, object{"query": query}, len(want))
			if slices.Sort(got); !slices.Equal(got, want) {
				t.Fatalf("%q found %v, want %v", query, got, want)
			}
		}
	})
}

// Records and research share one filter language: its SQL must agree with its evaluation in memory.
func TestFiltersAndSortsAgreeWithMemory(t *testing.T) {
	t.Parallel()
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		r := rand.New(rand.NewPCG(3, 4))
		fields := filter.Fields{{Name: "Label", Kind: filter.Text}, {Name: "Score", Kind: filter.Number}, {Name: "Seen", Kind: filter.Date}, {Name: "Paid", Kind: filter.Bool}}
		samples := map[string][]any{
			"Label": {"apple", "Äpfel", "APPLE pie", "50%", "zoo", "Émile", "東京", "10", "9"},
			"Score": {-1.5, 0, 0.1, 9, 10, 1e15},
			"Seen":  {"1969-12-31", "2026-03-01", "2026-03-31T23:59:59Z", "2026-03-31", "2026-04-01T00:00:00Z"},
			"Paid":  {true, false},
		}
		companies := make([]object, 50)
		for i := range companies {
			companies[i] = object{"name": fmt.Sprint("Company ", i)}
		}
		for _, f := range fields {
			s.Post("/fields", object{"object": "company", "name": f.Name, "type": f.Kind}).OK()
			for _, company := range companies {
				if r.IntN(5) > 0 {
					company[f.Name] = pick(r, samples[f.Name]...)
				}
			}
		}
		seed(s, companies)
		samples["Label"], samples["Seen"] = append(samples["Label"], "p", "%"), append(samples["Seen"], "2026-03", "2026")

		for range 80 {
			var conditions filter.Filter
			for range r.IntN(3) {
				f := pick(r, fields...)
				c := filter.Condition{Field: f.Name, Op: pick(r, filter.Operators(f.Kind)...), Value: pick(r, samples[f.Name]...)}
				switch c.Op {
				case "exists", "missing":
					c.Value = nil
				case "in", "not_in", "between":
					c.Value = []any{c.Value, pick(r, samples[f.Name]...)}
				}
				conditions = append(conditions, c)
			}
			order := pick(r, "", "-") + pick(r, fields...).Name + "," + pick(r, "", "-") + pick(r, fields...).Name
			terms, err := fields.Check(conditions)
			if err != nil {
				continue // such as a range that ends before it starts
			}
			sort, _ := fields.Sort(order)
			matches := slices.DeleteFunc(slices.Clone(companies), func(company object) bool {
				return slices.ContainsFunc(terms, func(term filter.Term) bool {
					truth := term.Match(company[term.Field.Name])
					return truth == filter.No || truth == filter.Unknown && !term.Not
				})
			})
			slices.SortFunc(matches, func(a, b object) int {
				at := func(company object) filter.Position {
					return sort.Position(func(name string) any { return company[name] })
				}
				return cmp.Or(sort.Compare(at(a), at(b)), cmp.Compare(a["id"].(int64), b["id"].(int64)))
			})
			by, groups := pick(r, fields...).Name, map[string]bool{}
			for _, s.Records.CacheFrom = range []int64{1000, 0} {
				got := allIDs(t, s, object{"filter": conditions, "sort": order}, len(matches))
				if !slices.EqualFunc(got, matches, func(id int64, company object) bool { return id == company["id"] }) {
					t.Fatalf("%v sorted by %s gave %v, want %v", conditions, order, got, matches)
				}
				groups[s.Call("search_companies", object{"filter": conditions, "group_by": by}).Has("total", fmt.Sprint(len(matches))).Body] = true
			}
			if len(groups) != 1 {
				t.Fatalf("the database and the cached columns group %v by %s as %v", conditions, by, groups)
			}

			// The cached columns follow every kind of write.
			i, f := r.IntN(len(companies)), pick(r, fields...).Name
			at, v := path("companies", companies[i]["id"].(int64)), pick(r, samples[f][:2]...)
			switch r.IntN(6) {
			case 4: // so that columns are read from their stored blocks too
				s.Records.PackFrom.Store(1)
				if err := s.Records.Tidy(t.Context()); err != nil {
					t.Fatal(err)
				}
				s.Records.PackFrom.Store(1000)
			case 0:
				s.Do("DELETE", at, nil).OK()
				companies = slices.Delete(companies, i, i+1)
			case 1:
				companies = append(companies, object{f: v, "id": create(s.Client, "companies", object{"name": fmt.Sprint(r.Int()), f: v})})
			case 2:
				s.Do("PATCH", at, object{"fields": object{f: v}}).OK()
				companies[i][f] = v
			case 3:
				load(s.Client, "companies", fmt.Sprintf("name,%s\n%s,%v\n", f, s.Get(at).Get("name"), v))
				companies[i][f] = v
			}
		}
	})
}

func TestImportingTwiceCreatesNothing(t *testing.T) {
	t.Parallel()
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		r := rand.New(rand.NewPCG(5, 6))
		for round := range 20 {
			var file strings.Builder
			of := func(format string, n int) string { return pick(r, "", fmt.Sprintf(format, round, r.IntN(n))) }
			for range 1 + r.IntN(25) {
				line, _ := json.Marshal(object{
					"id": pick(r, "", of("%d-%d", 30)), "name": fmt.Sprintf("Firm %d-%d%s", round, r.IntN(8), pick(r, "", "", " Inc")),
					"website": pick(r, of("r%d-%d.test", 8), of("facebook.com/%d-%d", 8)), "city": pick(r, "", "Oslo", "Rome"),
				})
				fmt.Fprintf(&file, "%s\n", line)
			}
			counts := "[created,updated,unchanged,merged,skipped]"
			foreseen := load(s.Client, "companies", file.String(), "dry_run=true").Get(counts).Raw
			load(s.Client, "companies", file.String()).Has(counts, foreseen)
			if again := load(s.Client, "companies", file.String()); again.Get("created").Int() != 0 {
				t.Fatalf("importing again gave %s for\n%s", again.Get("[created,notes,problems]").Raw, &file)
			}
		}
	})
}

// Totals of short queries are kept as counts, through every kind of write, an import beside them, and one that fails.
func TestShortQueriesAgreeWithAScan(t *testing.T) {
	t.Parallel()
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		r := rand.New(rand.NewPCG(7, 8))
		name := func() string { return pick(r, "x", "q", "xq", "zq") + pick(r, "", "", "z", " x") }
		check := func() {
			for _, query := range []string{"x", "q", "xq", "qz"} {
				scan := object{"query": query, "filter": []object{{"field": "name", "op": "exists"}}}
				total := int(s.Call("search_companies", scan).Get("total").Int())
				if got, want := allIDs(t, s, object{"query": query}, total), allIDs(t, s, scan, total); !slices.Equal(got, want) {
					t.Fatalf("%q found %v, want %v", query, got, want)
				}
			}
		}
		companies := make([]object, 40)
		for i := range companies {
			companies[i] = object{"name": name(), "domain": fmt.Sprint(i, ".test")}
		}
		seed(s, companies)
		for range 130 { // enough for the counts of single writes to be folded into the others
			s.Do("PATCH", path("companies", pick(r, companies...)["id"].(int64)), object{"fields": object{"name": name()}}).OK()
		}
		for _, fails := range []bool{true, false} {
			file := "name,domain\n"
			for i := range 30 {
				file += fmt.Sprintf("%s,%d.test\n", name(), i)
			}
			ctx, kill := context.WithCancel(t.Context())
			_, err := importFile(ctx, s.Gate, s.Operator("default"), "companies", twoBatches(t, file), midway(func() {
				for range 12 {
					at := path("companies", pick(r, companies...)["id"].(int64))
					if s.Do("PATCH", at, object{"fields": object{"name": name()}}); r.IntN(3) == 0 {
						s.Do("DELETE", at, nil)
					}
				}
				if check(); fails {
					kill()
				}
			}))
			if kill(); (err != nil) != fails {
				t.Fatalf("the import gave %v", err)
			}
			check()
		}
	})
}
