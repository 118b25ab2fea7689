package records_test

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"errand/internal/app/apptest"
	"errand/internal/core/op"
	"errand/internal/records/record"
)

var plurals = []string{"companies", "contacts", "opportunities", "activities"}

// portable is what an export says of records, apart from what each installation assigns.
func portable(c *apptest.Client, plural string) string {
	var records []object
	c.Get("/exports/" + plural + "?format=json").OK().Into(&records)
	for _, r := range records {
		for _, name := range []string{"id", "company_id", "contact_id", "opportunity_id", "created_at", "updated_at"} {
			delete(r, name)
		}
	}
	encoded, _ := op.Marshal(records)
	return strings.ReplaceAll(string(encoded), `,"`, `, "`)
}

func TestExportsImportAgain(t *testing.T) {
	t.Parallel()
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		load(s.Client, "companies", "Record ID,Company name,Domains,Description,Zip,Score,Since,Partner\n"+
			"7,=Acme,\"acme.test, acme.example\",\"Two\nlines, \"\"quoted\"\"\",01234,-1.125,2026-03-04,true\n,東京電力,,,,,2026-03-04 10:00,\n")
		load(s.Client, "contacts", "name,email,phone,company\nAnn Lee,ann@acme.test,+47 555,東京電力\n")
		load(s.Client, "opportunities", "name,amount,stage,status,close date,company id,contact email\nAnvils,€1234.5,Demo,lost,2026-01-02,7,ann@acme.test\n")
		if file := s.Get("/exports/companies").Body; !strings.Contains(file, "'=Acme") {
			t.Errorf("a spreadsheet would run a name as a formula:\n%s", file)
		}
		for _, format := range []string{"csv", "xlsx", "json", "jsonl"} {
			elsewhere := s.Stranger()
			for _, plural := range []string{"companies", "contacts", "opportunities"} {
				file := s.Get("/exports/" + plural + "?format=" + format).OK().Body
				load(s.Client, plural, file).Has("[created,updated,skipped]", "[0,0,0]")
				load(elsewhere, plural, file)
				if got, want := portable(elsewhere, plural), portable(s.Client, plural); got != want {
					t.Errorf("%s through %s became\n%s, want\n%s", plural, format, got, want)
				}
			}
		}
		edited := strings.Replace(s.Get("/exports/opportunities").Body, "Anvils", "Magnets", 1)
		load(s.Client, "opportunities", edited).Has("[created,updated]", "[0,1]")

		segment := s.Post("/segments", object{"name": "Acmes", "query": "acme"}).OK().Get("id").Raw
		s.Get("/exports/companies?format=json&segment_id="+segment).Has("#.name", `["=Acme"]`)
		s.Get("/exports/companies?format=json&query=nothing").Has("#", "0")
		keyWith(s, op.ContactsView).Get("/exports/companies").Refused(403, "companies.view")
	})
}

// An export imported where it came from changes nothing, and imported elsewhere gives the same records.
func TestAnyExportImportsAgain(t *testing.T) {
	t.Parallel()
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		r := rand.New(rand.NewPCG(11, 12))
		texts := []any{
			"007", "12", "1,234", "true", "n/a", "-", "TBD", "none", "=1+1", "'", "'=x", `="7"`, "a\r\nb\rc", "o\u0308", "5 March 2024", "1/2/2026", "2026-01-02",
			"4.15555E+09", "+47 555", "Total", "x; y (z@z.test)", `"q"`, "_x0041_ \x01", "7.0", "[part 1] x", "deleted", "```", "東京",
		}
		numbers := []any{0, 1, -1.125, 1.234, 0.30000000000000004, 1e-7, 46115, 999999999999999, 1200.5}
		dates := []any{"0001-01-02", "1969-12-31", "2026-02-03T04:05:06Z", "2026-02-03T00:00:00Z", "9999-12-31"}
		custom := map[string][]any{
			"Code": {"007", "12"}, "Digits": {"12", "13"}, "Words": {"true", "false"}, "Days": {"1/13/2026"}, "Any; text": texts, strings.Repeat("n", 150): texts,
			"Zip": numbers, "Signed on": numbers, "Seen": dates, "Paid": {true, false},
		}
		kinds := map[string]string{"Zip": "number", "Signed on": "number", "Seen": "date", "Paid": "boolean"}
		ids := map[string][]any{}
		for _, plural := range plurals {
			choices := map[string][]any{"owner": texts, "source_id": texts}
			for _, name := range slices.Sorted(maps.Keys(custom)) {
				s.Post("/fields", object{"object": plural, "name": name, "type": cmp.Or(kinds[name], "text")}).OK()
				choices[name] = custom[name]
			}
			maps.Copy(choices, map[string]map[string][]any{
				"companies": {"domain": {"a.test", "facebook.com"}, "website": {"b.test", "none"}, "other_domains": {"c.test, d.test"}, "phone": texts, "employees": numbers},
				"contacts":  {"email": {"a@a.test", "a|b@a.test"}, "first_name": texts, "title": texts, "company_id": ids["companies"]},
				"opportunities": {"stage": {"Won", "Closed", "TBD"}, "status": {"lost"}, "amount": numbers, "currency": {"EUR"}, "probability": {0.5, 1}, "close_date": dates,
					"company_id": ids["companies"], "contact_id": ids["contacts"]},
				"activities": {"body": texts, "due_at": dates, "done": {true}, "contact_id": ids["contacts"], "opportunity_id": ids["opportunities"]},
			}[plural])
			for i := range 25 {
				fields := object{"name": pick(r, "Same", "Same", pick(r, texts...))}
				for _, name := range slices.Sorted(maps.Keys(choices)) {
					if i == 0 || r.IntN(2) == 0 {
						fields[name] = pick(r, choices[name]...)
					} else if name == "domain" || name == "status" {
						fields[name] = nil
					}
				}
				if i == 1 && plural == "companies" {
					fields["Any; text"] = strings.Repeat("é😀\" \n", record.MaxText/9-1) + "end"
				}
				ids[plural] = append(ids[plural], s.Post("/"+plural, object{"fields": fields, "allow_duplicate": true}).OK().Get("id").Int())
			}
		}
		for _, format := range []string{"csv", "csv&excel=true", "xlsx", "json", "jsonl"} {
			elsewhere := s.Stranger()
			for _, plural := range plurals {
				file := s.Get("/exports/" + plural + "?format=" + format).OK().Body
				load(s.Client, plural, file).Has("[unchanged,problems.total,notes.total,mapping.#(new==true)#]", "[25,0,0,[]]")
				load(elsewhere, plural, file).Has("[created,problems.total]", "[25,0]")
				load(elsewhere, plural, file).Has("unchanged", "25")
				got, want := strings.Split(portable(elsewhere, plural), " "), strings.Split(portable(s.Client, plural), " ")
				for i := range min(len(got), len(want)) {
					if got[i] != want[i] {
						t.Fatalf("%s through %s has %.200s, want %.200s", plural, format, got[i], want[i])
					}
				}
			}
			got := elsewhere.Get("/contacts?group_by=company_id").Get("groups.#.total").Raw
			s.Get("/contacts?group_by=company_id").Has("groups.#.total", got) // namesakes keep their own contacts
		}
	})
}

func TestAStaleExportAppliesOnlyItsEdits(t *testing.T) {
	t.Parallel()
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		load(s.Client, "opportunities", "name,company,stage,amount\nAlpha,Acme,Demo,111\nBeta,Acme,Demo,222\nGone,Acme,Demo,333\nDelta,Left,Demo,444\nMoved,Acme,Demo,555\n")
		file := s.Get("/exports/opportunities").Body
		patch := func(plural, query string, fields object) {
			s.Do("PATCH", path(plural, idOf(s, plural, query)), object{"fields": fields}).OK()
		}
		patch("opportunities", "alpha", object{"stage": "Won"})
		patch("opportunities", "beta", object{"amount": 250})
		patch("companies", "acme", object{"name": "Zenith"})
		s.Do("DELETE", path("opportunities", idOf(s, "opportunities", "gone")), nil).OK()
		s.Do("DELETE", path("companies", idOf(s, "companies", "left")), nil).OK()
		before := everything(s.Client)
		load(s.Client, "opportunities", file, "strict=true").Has("[unchanged,skipped]", "[4,1]")
		if after := everything(s.Client); after != before {
			t.Fatalf("an export with no edits gave\n%s, want\n%s", after, before)
		}

		lines := strings.Split(strings.NewReplacer(",111,", ",1,", "Beta,Demo,open,222,", "Bet,Demo,open,2,").Replace(file), "\n")
		lines[5] = strings.Replace(lines[5], "Acme", "North", 1)
		edited := strings.Join(lines, "\n") + ",Added,Demo,,6\n"
		s.Post("/imports/opportunities?strict=true", edited).Refused(400, "the amount of opportunity")
		load(s.Client, "opportunities", edited).Has("[created,updated,problems.rows.#.line]", "[1,3,[3,4]]")
		s.Get("/opportunities").Has("opportunities.#.[name,status,amount,company_name]",
			`[["Alpha","won",1,"Zenith"],["Bet","open",250,"Zenith"],["Delta","open",444,null],["Moved","open",555,"North"],["Added","open",6,null]]`)

		// A copied row must not overwrite the original, and a few columns are enough to know an export by.
		load(s.Client, "opportunities", file+strings.Replace(lines[4], "Delta", "Copy", 1)).Has("[created,updated,skipped]", "[0,0,2]")
		alpha := only(s.Client, "opportunities", "alpha")
		trimmed := fmt.Sprintf("id,amount,created_at\n%s,%%d,%s\n", alpha.Get("id"), alpha.Get("created_at"))
		load(s.Client, "opportunities", fmt.Sprintf(trimmed, 111)).Has("[updated,problems.total]", "[0,1]")
		load(s.Client, "opportunities", fmt.Sprintf(trimmed, 9)).Has("updated", "1")
	})
}

func TestAnExportWithoutItsTimesIsStillKnown(t *testing.T) {
	t.Parallel()
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		load(s.Client, "opportunities", "name,stage,amount\nAlpha,Demo,1\nBeta,Won,2\nGone,Demo,3\nDelta,Demo,4\n")
		alpha, beta, gone, delta := idOf(s, "opportunities", "alpha"), idOf(s, "opportunities", "beta"), idOf(s, "opportunities", "gone"), idOf(s, "opportunities", "delta")
		s.Do("PATCH", path("opportunities", alpha), object{"fields": object{"stage": "Won"}}).OK()
		s.Do("DELETE", path("opportunities", gone), nil).OK()
		rows := fmt.Sprintf("%d,Alpha,Demo,1,T\n%d,Beta,Won,20,T\n%d,Gone,Demo,3,T\n%d,Other,Demo,5,T\n", alpha, beta, gone, delta)
		for _, file := range []string{
			"id,name,stage,amount\n" + strings.ReplaceAll(rows, ",T", ""),
			"id,name,stage,amount,created_at\n" + strings.ReplaceAll(rows, ",T", ",2026-01-02 10:00"),
		} {
			load(s.Client, "opportunities", file).Has("[created,problems.rows.#.line]", "[0,[2,4,5]]")
			s.Get("/opportunities").Has("opportunities.#.[name,status,amount]", `[["Alpha","won",1],["Beta","won",20],["Delta","open",4]]`)
		}
		s.Post("/imports/opportunities", "name,stage,source_system,source_id,updated_at\nAlpha,Demo,,,2026-01-02\n").Refused(400, "without its id column")
	})
}

func TestALongExportKeepsItsOrder(t *testing.T) {
	t.Parallel()
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		const rows = 3100 // more batches than are read at once
		var file strings.Builder
		for n := range rows {
			fmt.Fprintf(&file, `{"name":"N%d","employees":%[1]d}`+"\n", n)
		}
		load(s.Client, "companies", file.String())
		exported := s.Get("/exports/companies?format=json&sort=-employees").OK().Has("#", fmt.Sprint(rows))
		for i, employees := range exported.Get("#.employees").Array() {
			if employees.Int() != int64(rows-1-i) {
				t.Fatalf("record %d has %s employees", i, employees)
			}
		}
	})
}
