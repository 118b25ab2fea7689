package records_test

import (
	"fmt"
	"strings"
	"testing"

	"errand/internal/app/apptest"
	"errand/internal/core/op"
)

// portable is what an export says of records, apart from what each installation assigns.
func portable(c *apptest.Client, plural string) string {
	var records []object
	c.Get("/exports/" + plural + "?format=json&sort=name").OK().Into(&records)
	for _, r := range records {
		for _, name := range []string{"id", "company_id", "contact_id", "created_at", "updated_at"} {
			delete(r, name)
		}
	}
	return fmt.Sprint(records)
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
