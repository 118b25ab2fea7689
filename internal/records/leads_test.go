package records_test

import (
	"testing"

	"errand/internal/app/apptest"
	"errand/internal/core/op"
	"errand/internal/records"
)

const directory = "https://directory.test/bakers"

func proposeLeads(t *testing.T, s *apptest.Server, leads records.Leads) (records.LeadsReceipt, string) {
	t.Helper()
	leads.Reason = "From a run."
	receipt, err := s.Records.ProposeLeads(t.Context(), s.Operator("default"), leads)
	if err != nil {
		t.Fatal(err)
	}
	return receipt, path("approvals", receipt.ApprovalID)
}

func TestLeadsFillKnownCompaniesAndCreateTheRest(t *testing.T) {
	t.Parallel()
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		person := s.SignIn(op.Admin)
		load(s.Client, "companies", "name,website,city\nCrumb Ltd,crumb.test,Oslo\n")
		leads := records.Leads{Object: "company", Columns: map[string]string{"staff": "employees", "rating": "Stars", "absent": "industry"}, Rows: []records.Lead{
			{Name: "Crumb", URL: "https://crumb.test/", SourceURL: directory, Sources: map[string]string{"staff": "https://crumb.test/about"},
				Fields: object{"staff": 40, "city": "Bergen", "id": "7", "text_2": "*Mandatory", "address": "Bakeries"}},
			{Name: "Loaf", URL: "https://directory.test/loaf", SourceURL: directory, Fields: object{"rating": 4.5, "location": "Dayton, OH", "url": "https://directory.test/loaf"}},
			{Name: "Loaf", SourceURL: directory, Fields: object{"phone": "555 0100"}},
		}}
		receipt, card := proposeLeads(t, s, leads)
		if receipt.Created != 1 || receipt.Updated != 1 {
			t.Fatalf("got %+v", receipt)
		}
		person.Post(card+"/approve", nil).OK()
		crumb := only(s.Client, "companies", "crumb").Has("[name,city,employees,address,source_id]", `["Crumb Ltd","Oslo",40,null,null]`)
		only(s.Client, "companies", "loaf").Has("[domain,city,state,phone,custom_fields]", `[null,"Dayton","OH","555 0100",{"Stars":4.5}]`)
		s.Get("/fields?object=company").Has("fields.#(custom==true)#.name", `["Stars"]`)
		s.Get(path("companies", crumb.Get("id").Int())+"/history").Has("history.0.[source_url,sources]", `["`+directory+`",{"employees":"https://crumb.test/about"}]`)

		if receipt, _ := proposeLeads(t, s, leads); receipt.Status != records.NothingToPropose || receipt.Unchanged != 2 {
			t.Errorf("the same leads again gave %+v", receipt)
		}
		leads.Overwrite, leads.SkipDeclined = true, true
		leads.Rows = append(leads.Rows, records.Lead{Name: "Rye", SourceURL: directory})
		_, card = proposeLeads(t, s, leads)
		s.Get(card).Has("changes.#.after", `[{"city":"Bergen"},{"name":"Rye"}]`)
		for range 2 { // while it is pending, and once it is rejected
			if receipt, _ := proposeLeads(t, s, leads); receipt.ApprovalID != 0 || receipt.Declined != 2 {
				t.Errorf("declined leads gave %+v", receipt)
			}
			person.Post(card+"/reject", nil)
		}
	})
}

func TestLeadsBecomeContacts(t *testing.T) {
	t.Parallel()
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		create(s.Client, "companies", object{"name": "Crumb"})
		_, card := proposeLeads(t, s, records.Leads{Object: "contact", Rows: []records.Lead{
			{Name: "Ann Lee", SourceURL: directory, Fields: object{"email": "ann@crumb.test", "company": "Crumb", "role": "Baker"}},
			{Name: "Bo Ek", SourceURL: directory, Fields: object{"email": "ask us", "company": "Nowhere"}},
		}})
		s.SignIn(op.Admin).Post(card+"/approve", nil).OK().Has("warning_count", "1")
		s.Get("/contacts").Has("contacts.#.[name,email,title,company_name]", `[["Ann Lee","ann@crumb.test","Baker","Crumb"],["Bo Ek",null,null,null]]`)
	})
}
