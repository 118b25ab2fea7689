package crm_test

import (
	"strings"
	"testing"

	"errand/internal/app/apptest"
)

func TestDoubtfulMatchesAreNeverSilent(t *testing.T) {
	t.Parallel()
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		noted := func(report apptest.Reply, want string) {
			t.Helper()
			if !strings.Contains(report.Get("notes.rows.0.message").Str, want) {
				t.Errorf("no note says %q: %s", want, report.Body)
			}
		}
		load(s.Client, "companies", "id,name,city,country\n1,Summit,Oslo,NO\n2,Hooli,,\n3,Hooli,,US\n")
		noted(load(s.Client, "companies", "name,city,country\nSummit,Lima,PE\n"), "changes the country, city of company")
		load(s.Client, "companies", "name,city,industry\nSummit,LIMA,Mining\n").Has("[updated,notes.total]", "[1,0]")

		noted(load(s.Client, "contacts", "name,company\nAnn,Hooli\n"), "2 companies have the name")
		only(s.Client, "contacts", "ann").Has("company_id", "null")
	})
}

func TestASecondDomainFindsItsCompany(t *testing.T) {
	t.Parallel()
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		load(s.Client, "companies", "name,domains\nLinear,\"linear.test,linear.example\"\n")
		load(s.Client, "contacts", "name,company name,company domain\nAnn,Linear,linear.example\n")
		only(s.Client, "contacts", "ann").Has("company_id", only(s.Client, "companies", "linear").Get("id").Raw)

		load(s.Client, "companies", "name,domain,city\nLinear,linear.example,Oslo\n").Has("updated", "1")
		only(s.Client, "companies", "linear").Has("[domain,other_domains]", `["linear.example","linear.test"]`)
		load(s.Client, "companies", "name,domain\nLinear,linear.test\n").Has("created", "0")
	})
}
