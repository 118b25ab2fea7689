package records_test

import (
	"bytes"
	"io"
	"mime/multipart"
	"net/url"
	"testing"

	"errand/internal/app/apptest"
	"errand/internal/core/op"
)

func TestImportHubSpot(t *testing.T) {
	t.Parallel()
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		const companies = `"Record ID","Company name","Company owner","Create Date","Company Domain Name","Country/Region","Number of Employees","Is Partner"
"9007199254","Acme","Pat","2023-11-15 20:09","acme.test","Norway","117.0","Yes"
"9007199255","Acme","","","","Chile","","No"
"9007199256","","","","nameless.test","","",""
`
		const contacts = `"Record ID","First Name","Last Name","Email","Phone Number","Associated Company","Associated Company IDs (Primary)"
"1","Ann","Lee","ann@acme.test"," +47 555","Acme","9007199255"
"2","Bo","Ek","bo@gmail.com","","","404"
`
		const deals = `"Record ID","Deal Name","Deal Stage","Amount","Amount in company currency","Close Date","Associated Company IDs (Primary)","Associated Contact"
"5","Rockets","closedwon","1200.5","1100","2026-01-31 10:00","9007199254","Ann Lee (ann@acme.test);Bo Ek (bo@gmail.com)"
`
		load(s.Client, "companies", companies).Has("source", `"hubspot"`).Has("created", "3")
		load(s.Client, "contacts", contacts).Has("created", "2").Has("notes.rows.#.line", "[3]")
		load(s.Client, "opportunities", deals).Has("created", "1")

		acme := only(s.Client, "companies", "acme.test").Has("employees", "117").Has("owner", `"Pat"`).
			Has("custom_fields", `{"Create Date":"2023-11-15T20:09:00Z","Is Partner":true}`)
		only(s.Client, "companies", "nameless").Has("name", `"nameless.test"`)
		ann := only(s.Client, "contacts", "ann").Has("name", `"Ann Lee"`).Has("phone", `"+47 555"`)
		s.Get(path("companies", ann.Get("company_id").Int())).Has("country", `"Chile"`)
		only(s.Client, "opportunities", "rockets").Has("status", `"won"`).Has("amount", "1200.5").Has("company_id", acme.Get("id").Raw).
			Has("contact_id", ann.Get("id").Raw).Has("custom_fields.Associated Contact", `"Ann Lee (ann@acme.test);Bo Ek (bo@gmail.com)"`)

		for plural, file := range map[string]string{"companies": companies, "contacts": contacts, "opportunities": deals} {
			load(s.Client, plural, file).Has("created", "0").Has("updated", "0").Has("mapping.#(new==true)#", "[]")
		}
	})
}

func TestImportSalesforce(t *testing.T) {
	t.Parallel()
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		load(s.Client, "companies", `ID,ISDELETED,NAME,BILLINGCOUNTRY,WEBSITE,ANNUALREVENUE,TIER__C
001A0000006Vm9rIAC,false,Acme,US,http://www.acme.test/home,1.2E+07,Gold
001A0000006vm9rIAA,false,Acme,US,,,
001A0000006Vm9sIAC,true,Gone,US,,,
`).Has("source", `"salesforce"`).Has("created", "2").Has("skipped", "1")
		load(s.Client, "opportunities", `Opportunity Name,Account ID,Stage,Amount,Close Date,Closed,Won
Big,001A0000006Vm9r,Signed,"USD 2,000",1/12/2026,1,1
Small,001A0000006Vm9r,Archived,"$1,200.50",1/31/2026,1,0

Pipeline by quarter
Copyright (c) 2000-2026 salesforce.com. All rights reserved.
Acme Holdings
`).Has("created", "2").Has("notes.rows.#.line", "[5,6,7]")
		s.Get("/opportunities").Has("opportunities.#.[status,amount,currency,close_date,company_name]",
			`[["won",2000,"USD","2026-01-12","Acme"],["lost",1200.5,"USD","2026-01-31","Acme"]]`)
		load(s.Client, "companies", `{"totalSize":1,"records":[{"attributes":{"type":"Account","url":"/x"},"Id":"001A0000006Vm9r","Name":"Acme Corp"}]}`).Has("updated", "1")
		only(s.Client, "companies", "acme corp").Has("annual_revenue", "12000000").Has("custom_fields", `{"TIER__C":"Gold"}`)
	})
}

func TestImportPipedriveAndAttio(t *testing.T) {
	t.Parallel()
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		load(s.Client, "contacts", `Person - ID,Person - Name,Person - Organization,Person - Email - Home,Person - Email - Work
1,Ann Lee,Acme,ann@home.test,"ann@acme.test, a.lee@acme.test"
`).Has("source", `"pipedrive"`).Has("created_by_links", `{"companies":1}`)
		only(s.Client, "contacts", "ann@home").Has("email", `"ann@acme.test"`).Has("other_emails", `"a.lee@acme.test, ann@home.test"`)
		load(s.Client, "opportunities", `Deal - ID,Deal - Title,Deal - Value,Deal - Currency of Value,Deal - Stage,Deal - Status,Deal - Organization,Deal - Contact person
1,Anvils,300,EUR,Negotiation,Lost,Acme,Ann Lee
`)
		only(s.Client, "opportunities", "anvils").Has("[status,currency,company_name,contact_name]", `["lost","EUR","Acme","Ann Lee"]`)

		load(s.Client, "companies", `Entry ID,Parent Record > Record ID,Record,Parent Record > Domains ,Primary location > Country,Categories
e1,6f1c2b7a-0000-4000-8000-000000000001,Acme,"acme.test,acme-group.test",Norway,"B2B,SaaS"
`).Has("source", `"attio"`).Has("updated", "1").Has("created", "0")
		only(s.Client, "companies", "acme-group").Has("[domain,country,industry]", `["acme.test","Norway","B2B,SaaS"]`)
	})
}

func TestDifferentCompaniesStayApart(t *testing.T) {
	t.Parallel()
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		const file = `name,website,city
Joe's Pizza,https://facebook.com/joes-oslo,
Joe's Pizza,https://facebook.com/joes-rome,
Bakery,baker@gmail.com,
Florist,gmail.com,
Maps,https://giant.test/maps,
Mail,https://giant.test/mail,
Springfield School,,Salem
Springfield School,,Dover
Twin,twin-a.test,
Twin,twin-b.test,
Acme,acme.test,
"ACME, Inc.",https://www.acme.test,Oslo
`
		load(s.Client, "companies", file).Has("created", "11").Has("merged", "1").Has("notes.rows.#.line", "[7,13]")
		load(s.Client, "companies", file).Has("unchanged", "11").Has("merged", "1")
		only(s.Client, "companies", "acme").Has("[name,city]", `["Acme","Oslo"]`)

		load(s.Client, "companies", "name,domain,city\nTwin,,Rome\nZenith,acme.test,\nBarber,instagram.com/barber,\n").
			Has("problems.rows", `[{"line":2,"message":"2 companies have the name \"Twin\", and nothing says which is meant"}]`).
			Has("updated", "1").Has("created", "1").Has("notes.rows.#.line", "[3]")
		only(s.Client, "companies", "barber").Has("[domain,website]", `[null,"instagram.com/barber"]`)
	})
}

func TestDryRunAndCorrections(t *testing.T) {
	t.Parallel()
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		const file = "Wer,Score,Notes,Employees\nAcme,7,secret,11-50\nAcme,7,,11-50\nBeta,8,,1-10\n"
		s.Post("/imports/companies", file).Refused(400, "no column holds the company's name").Has("error.mapping.#.example", `["Acme","7","secret","11-50"]`)
		s.Post("/imports/companies?mapping="+url.QueryEscape(`{"Wer":"title"}`), file).Refused(400, "valid: skip, custom")
		mapping := "mapping=" + url.QueryEscape(`{"wer":"name","Notes":"skip","Score":"custom:Rank:text"}`)
		load(s.Client, "companies", file, mapping, "dry_run=true").Has("created", "2").Has("merged", "1").
			Has("mapping.#.field", `["name","Rank","skip","Employees (text)"]`)
		s.Get("/companies").Has("total", "0")
		s.Get("/fields").Has("fields.#(custom==true)#", "[]")

		var form bytes.Buffer
		writer := multipart.NewWriter(&form)
		part, _ := writer.CreateFormFile("file", "kunden.csv")
		_, _ = io.WriteString(part, file)
		_ = writer.Close()
		load(s.With("Content-Type", writer.FormDataContentType()), "companies", form.String(), mapping).Has("created", "2")
		only(s.Client, "companies", "acme").Has("custom_fields", `{"Rank":"7","Employees (text)":"11-50"}`)
	})
}

func TestBadRows(t *testing.T) {
	t.Parallel()
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		const file = "name,amount,close date\n\"Two\nlines\",5,2026-01-02\nWords,plenty,\n,5,\nLate,5,2026-02-30\nFine,n/a,\n"
		s.Post("/imports/opportunities?strict=true", file).Refused(400, `Nothing was imported: line 4: amount takes a number, not "plenty"`)
		s.Get("/opportunities").Has("total", "0")
		load(s.Client, "opportunities", file).Has("created", "2").Has("problems.rows.#.line", "[4,5,6]")

		const dates = "name,close date\nA,01/02/2026\n"
		s.Post("/imports/opportunities", dates).Refused(400, `"01/02/2026" on line 2 may have the day or the month first`)
		load(s.Client, "opportunities", dates, "dates=dmy")
		s.Get("/opportunities?sort=-id").Has("opportunities.0.close_date", `"2026-02-01"`)

		load(s.Client, "contacts", "{\"email\":\"a@b.test\"}\n{broken\n\n{\"email\":\"nope\"}\n[1]\n").Has("created", "1").Has("problems.rows.#.line", "[2,4,5]")
		s.Post("/imports/contacts", "[\n{\"name\":\"A\"},\n{\"name\":").Refused(400, "not valid after line")
		s.Post("/imports/contacts", "").Refused(400, "Nothing was imported")
		s.Get("/contacts").Has("total", "1")
	})
}

func TestABadCellKeepsItsRow(t *testing.T) {
	t.Parallel()
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		const file = "Name,Email,Phone\nAnn,ann at a.test,555\nBo,bo@a.test,\n"
		s.Post("/imports/contacts?strict=true", file).Refused(400, `line 2: email "ann at a.test" is not an email address`)
		load(s.Client, "contacts", file).Has("[created,notes.rows.#.line]", "[2,[2]]")
		load(s.Client, "contacts", file).Has("unchanged", "2")
		only(s.Client, "contacts", "ann").Has("[email,phone,custom_fields]", `[null,"555",{"Email (text)":"ann at a.test"}]`)

		load(s.Client, "companies", "name,Seats\nAcme,5\n")
		load(s.Client, "companies", "name,Seats,city\nAcme,many,Oslo\nBeta,7,\n").Has("skipped", "0")
		only(s.Client, "companies", "acme").Has("[city,custom_fields]", `["Oslo",{"Seats":5,"Seats (text)":"many"}]`)
	})
}

func TestDatesCountedFrom1970(t *testing.T) {
	t.Parallel()
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		load(s.Client, "opportunities", `dealname,closedate,createdate,Views
Millis,1769817600000,1769853600123,1769817600
Seconds,1769853600,1769817600,1769817600
Rounded,1.76982E+12,,
`).Has("problems.rows.#.line", "[4]")
		s.Get("/opportunities?full=true").Has("opportunities.#.[close_date,custom_fields.createdate,custom_fields.Views]",
			`[["2026-01-31","2026-01-31T10:00:00Z",1769817600],["2026-01-31T10:00:00Z","2026-01-31",1769817600]]`)
	})
}

func TestAMappingIsRemembered(t *testing.T) {
	t.Parallel()
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		mapping := "mapping=" + url.QueryEscape(`{"X":"name","x#2":"city"}`)
		first := load(s.Client, "companies", "X,X\nAcme,Oslo\n", mapping).Has("mapping.#.key", `["X","X#2"]`)
		second := load(s.Client, "companies", "X,X\nBeta,Rome\n").Has("mapping_remembered", "true")
		only(s.Client, "companies", "beta").Has("city", `"Rome"`)
		s.Post("/imports/companies?fresh=true", "X,X\nBeta,Rome\n").Refused(400, "no column holds")

		load(s.Client, "companies", "X,X\nBeta,Pisa\n", "dry_run=true").Has("replaced.values.#.[line,name,field,before,after]", `[[2,"Beta","city","Rome","Pisa"]]`)
		load(keyWith(s, op.RecordsWrite), "companies", "X,X\nBeta,Pisa\n", "dry_run=true").Has("replaced", `{"values":[],"total":1,"truncated":true}`)
		for _, report := range []apptest.Reply{second, first} {
			s.SignIn(op.Admin).Post(path("imports", report.Get("import_id").Int())+"/undo", nil).OK()
		}
		s.Post("/imports/companies", "X,X\nBeta,Rome\n").Refused(400, "no column holds")
	})
}

func TestAnEncodingNeverGarbles(t *testing.T) {
	t.Parallel()
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		s.Post("/imports/companies?encoding=windows-1252", "name\nCafé\n").Refused(400, "CafÃ©").Has("error.field", `"encoding"`)
		load(s.Client, "companies", "name\nCaf\xe9\n", "encoding=windows-1252").Has("created", "1")
		load(s.Client, "companies", "\ufeffname\nCafé\n", "encoding=windows-1252").Has("unchanged", "1")
	})
}
