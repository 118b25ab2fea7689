package records_test

import (
	"strings"
	"testing"

	"errand/internal/app/apptest"
)

// Each case imports its files in turn, and the last one twice. A file's lines are parted by " / ".
func TestWhichRecordARowIs(t *testing.T) {
	t.Parallel()
	cases := []struct {
		name, plural string
		files        []string
		fields, want string
	}{
		{"two sheets number their rows", "companies", []string{"id,name / 1,Acme / 2,Beta", "id,name / 1,Zenith / 2,North / 3,East"},
			"name", "Acme / Beta / Zenith / North / East"},
		{"one row each", "companies", []string{"id,name / CUST-00001,Acme", "id,name / CUST-00001,Zenith"}, "name", "Acme / Zenith"},
		{"names that start alike", "contacts", []string{"id,name / 1,Jo Lee", "id,name / 1,Jo Ek"}, "name", "Jo Lee / Jo Ek"},
		{"a CRM's header over row numbers", "companies", []string{"Record ID,name / 1,Acme / 2,Beta", "Record ID,name / 1,North / 2,East"},
			"name", "Acme / Beta / North / East"},
		{"the sheets share a company", "companies", []string{"id,name / 1,Acme / 2,Beta", "id,name,city / 1,North, / 2,Acme,Oslo"},
			"name,city", "Acme,Oslo / Beta, / North,"},
		{"the sheets share a domain", "companies", []string{"id,name,domain / 1,Acme,a.test", "id,name,domain,city / 7,Acme,a.test,Oslo"}, "name,city", "Acme,Oslo"},
		{"a row is inserted", "companies", []string{"id,name / 1,A / 2,B / 3,C / 4,D", "id,name / 1,A / 2,B / 3,C / 4,New / 5,D"},
			"name,source_id", "A,1 / B,2 / C,3 / D,5 / New,4"},
		{"the shorter sheet grows", "companies", []string{"id,name / 1,A / 2,B", "id,name / 1,X / 2,Y / 3,Z", "id,name / 1,A / 2,B / 3,C"},
			"name", "A / B / X / Y / Z / C"},
		{"the numbers start again", "companies", []string{"id,name / 1,A / 2,B / 1,C"}, "name", "A / B / C"},
		{"a number thrice in one file", "companies", []string{"id,name,city,address / 5,A,Rome,1 / 5,B,Oslo,1 / 5,B,Rome,2"}, "name,city", "A,Rome / B,Oslo"},
		{"a number is used again", "companies", []string{"id,name,domain / 1,A,a.test / 2,B,b.test", "id,name,domain / 1,A,a.test / 2,C,c.test"}, "name", "A / B"},
		{"a rename among unchanged rows", "companies", []string{"id,name / 1,Acme / 2,Beta", "id,name / 1,Acme / 2,Zenith"}, "name", "Acme / Zenith"},
		{"a longer name", "companies", []string{"id,name,domain / 1,Acme,a.test", "id,name,domain / 1,Acme Labs,b.test"}, "name,domain", "Acme Labs,b.test"},
		{"a rename in a CRM", "companies", []string{"Record ID,name / 9007199254,Acme", "Record ID,name / 9007199254,Zenith"}, "name", "Zenith"},
		{"a CRM's export of renames alone", "companies", []string{"Record ID,name / 9007199251,A / 9007199252,B / 9007199253,C",
			"Record ID,name / 9007199251,X / 9007199252,Y / 9007199253,Z"}, "name", "X / Y / Z"},
		{"a rename with the same phone", "companies", []string{"id,name,phone / 1,Acme,555 0100", "id,name,phone / 1,Zenith,555-0100"}, "name", "Zenith"},
		{"a CRM's deals are renamed", "opportunities", []string{"Deal - ID,Deal - Title,Deal - Organization / 1,New,P / 2,Next,Q",
			"Deal - ID,Deal - Title,Deal - Organization / 1,Anvils,P / 2,Rockets,Q"}, "name", "Anvils / Rockets"},
		{"ids with only a website", "companies", []string{"id,name / 1,Acme / 2,Beta", "id,website / 1,a.test / 2,b.test"}, "name,domain", "Acme,a.test / Beta,b.test"},
		{"a numbered mailing list", "contacts", []string{"id,name,email / 1,Ann,ann@a.test", "id,email / 1,bo@b.test"}, "email", "ann@a.test / bo@b.test"},
		{"new jobs", "contacts", []string{"id,name,email,company / 1,Ann Lee,ann@a.test,P", "id,name,email,company / 1,Ann Lee,ann@b.test,Q"}, "email", "ann@b.test"},
		{"places spelled otherwise", "companies", []string{"name,phone,state,country / Acme,(415) 555-0100,California,United States",
			"name,phone,state,country / Acme,+1 415 555 0100,CA,U.S.A."}, "state", "CA"},
		{"a row twice, spelled otherwise", "companies", []string{"name,domain,phone,country / Acme,a.test,030 1234567,DE / Acme,a.test,+49 30 1234567,Germany"}, "country", "DE"},
		{"a new street address", "companies", []string{"name,address,city,zip,country / Acme,1 Main,Oslo,0150,NO", "name,address,city,zip,country / Acme,2 High,Oslo,0530,NO"}, "address", "2 High"},
		{"namesakes in two states", "companies", []string{"name,city,state,country / Summit,Austin,TX,US", "name,city,state,country / Summit,Denver,CO,US"}, "state", "TX / CO"},
		{"new phones", "contacts", []string{"name,company,phone,mobile / Ann Lee,P,1,2", "name,company,phone,mobile / Ann Lee,P,3,4"}, "phone", "3"},
		{"a new name and phone", "companies", []string{"name,domain,phone / Acme,a.test,1", "name,domain,phone / Zenith,a.test,2"}, "name", "Zenith"},
		{"front pages", "companies", []string{"name,website / Acme,a.test/en-us/home.html", "name,website / Zenith,a.test/?utm_source=x"}, "name", "Zenith"},
		{"one of two on a domain moves", "companies", []string{"name,domain,city,zip / Maps,a.test,Oslo,1 / Mail,a.test,Oslo,1",
			"name,domain,city,zip / Maps,a.test,Rome,1 / Mail,a.test,Oslo,1"}, "name,city", "Maps,Rome / Mail,Oslo"},
		{"punctuation", "companies", []string{"name / Acme Inc", `name,city / "Acme, Inc.",Oslo`}, "city", "Oslo"},
		{"a nickname", "contacts", []string{"name,email / Bob,bob@a.test", "name,email / Robert Ek,bob@a.test"}, "name", "Robert Ek"},
		{"first names at one mailbox", "contacts", []string{"name,email / Ann,info@a.test", "name,email / Bo,info@a.test"}, "name", "Ann / Bo"},
		{"namesakes far apart", "companies", []string{"name,city,country / Summit,Oslo,NO", "name,city,country / Summit,Lima,PE"}, "city", "Oslo / Lima"},
		{"sister companies", "companies", []string{"name,domain,city / Inn Oslo,inn.test,Oslo", "name,domain,city / Inn Rome,inn.test,Rome"}, "city", "Oslo / Rome"},
		{"a page on another's site", "companies", []string{"name,website / Mall,mall.test", "name,website / Florist,mall.test/florist"}, "name", "Mall / Florist"},
		{"branches", "companies", []string{"name,domain,city,phone / Bean,b.test,Oslo,1 / Bean,b.test,Rome,2"}, "city", "Oslo / Rome"},
		{"a move", "companies", []string{"name,domain,city,zip,phone / Bean,b.test,Oslo,1,1", "name,domain,city,zip,phone / Bean,b.test,Moss,2,1"}, "city", "Moss"},
		{"branches with only a city", "companies", []string{"name,domain,city / Bean,b.test,Oslo / Bean,b.test,Rome"}, "city", "Oslo / Rome"},
		{"a branch in the next file", "companies", []string{"name,domain,city,phone / Bean,b.test,Oslo,1", "name,domain,city,phone / Bean,b.test,Rome,2"}, "city", "Oslo / Rome"},
		{"branches whose numbers end alike", "companies", []string{"name,domain,city,phone / Bean,b.test,Austin,512-555-0100",
			"name,domain,city,phone / Bean,b.test,Boston,617-555-0100"}, "city", "Austin / Boston"},
		{"a move, and an extension", "companies", []string{"name,city,zip,phone / Bean,Austin,1,512-555-0100", "name,city,zip,phone / Bean,Waco,2,+1 512 555 0100 x2"}, "city", "Waco"},
		{"a subsidiary in the next file", "companies", []string{"name,domain,city / Bean,b.test,Oslo", "name,domain,city / Bean Japan,b.test,Tokyo"}, "name", "Bean / Bean Japan"},
		{"a branch across town", "companies", []string{"name,domain,address,city,country,phone / Bean,b.test,1 Main,Oslo,NO,1",
			"name,domain,address,city,country,phone / Bean Two,b.test,2 High,Oslo,NO,2"}, "address", "1 Main / 2 High"},
		{"next month's retainer", "opportunities", []string{"name,amount,stage,close date / Fee,1,Won,2026-01-15", "name,amount,stage,close date / Fee,1,Won,2026-02-15"},
			"close_date", "2026-01-15 / 2026-02-15"},
		{"each month's row 1", "opportunities", []string{"id,name,amount,stage / 1,Fee,1,Won", "id,name,amount,stage / 1,Fee,2,Won"}, "amount", "1 / 2"},
		{"a closed deal does not reopen", "opportunities", []string{"name,stage / Fee,Lost", "name,stage / Fee,Demo"}, "status", "lost / open"},
		{"a won deal is corrected", "opportunities", []string{"name,amount,stage,close date / Fee,1,Won,2026-01-15", "name,amount,close date / Fee,2,2026-01-15"}, "amount,status", "2,won"},
		{"calls of one name", "activities", []string{"subject,type,date / Call,call,2026-01-01 / Call,call,2026-01-02", "subject,type,date,company / Call,call,2026-01-01,P"},
			"due_at,company_name", "2026-01-01, / 2026-01-02, / 2026-01-01,P"},
		{"tickers", "companies", []string{"Symbol,name,Lot / A,Trust,1 / B,Trust,1", "Symbol,name,Lot / B,Trust,2 / C,Trust,3"}, "Symbol,Lot", "A,1 / B,2 / C,3"},
		{"a ticker and a legal form", "companies", []string{"Symbol,name / A,Trust", "Symbol,name / A,Trust Inc"}, "name", "Trust Inc"},
		{"member numbers", "contacts", []string{"Member No.,name / 7,Jo Lee / 8,Jo Lee"}, "Member No.", "7 / 8"},
		{"namesakes that disagree", "companies", []string{"name,industry,city / Delta,Air, / Delta,Taps,Rome"}, "industry,city", "Air,"},
		{"a shared mailbox", "contacts", []string{"name,email / Ann Lee,info@a.test", "name,email / Bo Ek,info@a.test"}, "name", "Ann Lee / Bo Ek"},
		{"a family's mailbox", "contacts", []string{"name,email / Ann Lee,lees@a.test", "name,email / Bo Lee,lees@a.test"}, "name", "Ann Lee / Bo Lee"},
		{"a new surname", "contacts", []string{"name,email / Ann Lee,ann@a.test", "name,email / Ann Ek,ann@a.test"}, "name", "Ann Ek"},
		{"next year's renewal", "opportunities", []string{"name,stage,close date / Renewal,Won,2025-01-31", "name,stage,close date / Renewal,Demo,2026-01-31"},
			"status", "won / open"},
		{"a deal slips", "opportunities", []string{"name,amount,close date / Anvils,5,2025-01-31", "name,amount,close date / Anvils,7,2026-01-31"}, "amount", "7"},
		{"placeholders", "companies", []string{"name,Tier,city,owner / Acme,Gold,Oslo,Pat", "name,Tier,city,owner / Acme,-,,unknown"}, "Tier,city,owner", "Gold,Oslo,Pat"},
		{"deals of one name and number", "opportunities", []string{"id,name,company,amount / 1,Renewal,A,5", "id,name,company,amount / 1,Renewal,B,7"},
			"company_name,amount", "A,5 / B,7"},
	}
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		for _, c := range cases {
			for _, file := range append(c.files, c.files[len(c.files)-1]) {
				load(s.Client, c.plural, strings.ReplaceAll(file, " / ", "\n"))
			}
			var got []string
			for _, r := range s.Get("/exports/" + c.plural + "?format=json").OK().Get("@this").Array() {
				var cells []string
				for field := range strings.SplitSeq(c.fields, ",") {
					cells = append(cells, r.Map()[field].String())
				}
				got = append(got, strings.Join(cells, ","))
			}
			for _, plural := range []string{c.plural, "companies"} {
				for _, id := range s.Get("/" + plural).OK().Get(plural + ".#.id").Array() {
					s.Do("DELETE", path(plural, id.Int()), nil).OK()
				}
			}
			if strings.Join(got, " / ") != c.want {
				t.Errorf("%s: got %s, want %s", c.name, strings.Join(got, " / "), c.want)
			}
		}
	})
}

func TestLinksByRowNumbers(t *testing.T) {
	t.Parallel()
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		load(s.Client, "companies", "id,name\n1,Acme\n2,Beta\n")
		load(s.Client, "companies", "id,name\n1,Zenith\n").Has("[created,notes.total]", "[1,1]")
		load(s.Client, "contacts", "name,company id,company\nAnn,1,Zenith\nBo,2,\nCy,1,\nDi,2,North\n").Has("notes.rows.#.line", "[4]")
		s.Get("/contacts").Has("contacts.#.company_name", `["Zenith","Beta",null,"North"]`)

		load(s.Client, "companies", "id,name\n1,East\n2,West\n", "source=billing").Has("created", "2")
		load(s.Client, "companies", "id,name\n1,Up\n2,Down\n", "source=billing").Has("updated", "2")
	})
}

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
		noted(load(s.Client, "companies", "name,city,country\nSummit,Bergen,NO\n"), "changes the city of company")
		load(s.Client, "companies", "name,city,industry\nSummit,BERGEN,Mining\n").Has("[updated,notes.total]", "[1,0]")
		noted(load(s.Client, "companies", "name,city,country\nSummit,Lima,PE\n"), "seems to be another company")

		load(s.Client, "contacts", "first name,last name,email\nBo,Ek,bo@a.test\n")
		load(s.Client, "contacts", "first name,email,title\nBo,bo@a.test,CEO\n").Has("[updated,notes.total]", "[1,0]")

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
