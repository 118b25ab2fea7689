package records_test

import (
	"encoding/json"
	"fmt"
	"net/url"
	"strings"
	"testing"

	"errand/internal/app/apptest"
	"errand/internal/core/op"
	"errand/internal/core/store"
	"errand/internal/records"
)

func TestSearch(t *testing.T) {
	t.Parallel()
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		load(s.Client, "companies", `name,domains
Redbloom Mining,red.test
Bloomfield,field.test
Bloom,flowers.test
Müller & Söhne,"mueller.test, ms-holding.test"
100% Juice,juice.test
Other,other.test
Another,another.test
東京電力,tepco.test
Ромашка,xn--80aa3agjl3d.xn--p1ai
"The ""Q"" a_b\c",q.test
`)
		for query, want := range map[string]string{
			"bloom":                         `["Bloom","Bloomfield","Redbloom Mining"]`,
			"other.test":                    `["Other","Another"]`,
			"MULLER":                        `["Müller & Söhne"]`,
			"ms-holding":                    `["Müller & Söhne"]`,
			"%":                             `["100% Juice"]`,
			"_":                             `["The \"Q\" a_b\\c"]`,
			`"q" a_b\`:                      `["The \"Q\" a_b\\c"]`,
			"京":                             `["東京電力"]`,
			"電力":                            `["東京電力"]`,
			"力電":                            `[]`,
			"МАШ":                           `["Ромашка"]`,
			"https://www.other.test/about":  `["Other"]`,
			"ann@mail.other.test":           `["Other"]`,
			"ann@gmail.com":                 `[]`,
			"Bloom (https://flowers.test/)": `["Bloom"]`,
			"mining redbloom":               `["Redbloom Mining"]`,
			"\u0301":                        `[]`,
		} {
			t.Run(query, func(t *testing.T) {
				s.In(t).Call("search_companies", object{"query": query}).Has("companies.#.name", want)
			})
		}
		s.Call("search_companies", object{"filter": []object{{"field": "domain", "value": "https://www.Other.test/"}}}).Has("companies.#.name", `["Other"]`)
		s.Call("search_companies", object{"sort": "-created_at", "limit": 2}).Has("companies.#.domain", `["q.test","ромашка.рф"]`)
		s.Call("search_companies", object{}).Has("total", "10").Has("truncated", "false")
		s.Stranger().Call("search_companies", object{"query": "bloom"}).Has("total", "0")
	})
}

func TestMistakesListWhatIsValid(t *testing.T) {
	t.Parallel()
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		load(s.Client, "opportunities", "Deal Name,Deal Stage,Seats\nA,Demo,3\nB,Closed Won,4\n")
		for params, want := range map[string]string{
			`filter={"field":"stag","value":"Demo"}`:         "valid fields: id, name, stage",
			`filter={"field":"stage","value":"Dmeo"}`:        "valid values: Closed Won, Demo",
			`filter={"field":"status","value":"closed"}`:     "valid values: open, won, lost",
			`filter={"field":"seats","value":"many"}`:        "takes a number",
			`filter={"field":"name","value":"a\u0000"}`:      "NUL",
			`filter={"field":"seats","op":"like","value":1}`: "valid ops: eq",
			`sort=-size`:  "valid fields:",
			`fields=size`: "valid fields:",
			`cursor=abc`:  "cursor must be",
		} {
			name, value, _ := strings.Cut(params, "=")
			s.Get("/opportunities?"+name+"="+url.QueryEscape(value)).Refused(400, want)
		}
		cursor := s.Get("/opportunities?limit=1").Get("next_cursor").String()
		s.Get("/opportunities?sort=name&cursor="+cursor).Refused(400, "other arguments unchanged")
	})
}

func TestPagingSurvivesChanges(t *testing.T) {
	t.Parallel()
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		load(s.Client, "companies", "name\nA\nB\nC\nD\n")
		first := s.Call("search_companies", object{"sort": "name", "limit": 2}).Has("companies.#.name", `["A","B"]`).Has("truncated", "true")
		s.Do("DELETE", path("companies", first.Get("companies.0.id").Int()), nil).OK()
		s.Call("search_companies", object{"sort": "name", "limit": 2, "cursor": first.Get("next_cursor").String()}).
			Has("companies.#.name", `["C","D"]`).Has("total", "3").Has("truncated", "false")

		for i, in := range []object{{"limit": 1}, {"limit": 1, "sort": "name"}, {"limit": 1, "sort": "-name"}, {"limit": 1, "sort": "-created_at"}} {
			in["cursor"] = s.Call("search_companies", in).Get("next_cursor").String()
			load(s.Client, "companies", fmt.Sprintf("name,city\nB,%d\nC,%[1]d\nD,%[1]d\n", i))
			s.Call("search_companies", in).Has("companies.#.name", `["C"]`)
		}
	})
}

func TestStagesMeanTheSameEverywhere(t *testing.T) {
	t.Parallel()
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		load(s.Client, "opportunities", "Deal Name,Deal Stage\nA,Demo\nB,Closed Won\n")
		s.Call("search_opportunities", object{"filter": []object{{"field": "stage", "value": "closed_won"}}}).Has("total", "1")
		segment := s.Post("/segments", object{
			"name": "Late", "object": "opportunity", "filter": []object{{"field": "stage", "op": "in", "value": []string{"closed_won", "Signing"}}},
		}).OK().Get("id").Int()
		s.Get(path("segments", segment)).Has("opportunities.#.name", `["B"]`)
		s.Get(fmt.Sprint("/exports/opportunities?format=json&segment_id=", segment)).Has("#.name", `["B"]`)
		s.Get("/exports/opportunities?filter="+url.QueryEscape(`{"field":"stage","value":"Dmeo"}`)).Refused(400, "valid values: Closed Won, Demo")
	})
}

func TestSmallAmountsCountBesideLargeOnes(t *testing.T) {
	t.Parallel()
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		deals := []object{{"name": "Large", "amount": 1e13}}
		for n := range 100 {
			deals = append(deals, object{"name": fmt.Sprint("Small ", n), "amount": 0.01})
		}
		s.Post("/opportunities/bulk", object{"records": deals}).OK()
		s.Get("/opportunities").Has("amount_totals.0.amount", "10000000000001")
	})
}

func TestCutsAreStated(t *testing.T) {
	t.Parallel()
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		var header, short, long strings.Builder
		for n := range 25 {
			fmt.Fprintf(&header, ",extra %d", n)
			short.WriteString(",x")
			long.WriteString("," + strings.Repeat("語\x01", 1000))
		}
		file := fmt.Sprintf("name,description%s\nLongwind,%s%s\n", &header, strings.Repeat("é", 1600), &short)
		for n := range 12 {
			file += fmt.Sprintf("Huge %d,%s\n", n, &long)
		}
		load(s.Client, "companies", file)

		id := only(s.Client, "companies", "longwind").Has("custom_fields.extra 24", `"x"`).Has("truncated_fields", "[]").Get("id").Int()
		s.Call("get_company", object{"company_id": id}).Has("description", `"`+strings.Repeat("é", 1500)+`"`).
			Has("custom_fields.@keys.#", "20").Has("truncated_fields", `["description"]`).Has("custom_fields_truncated", "true")
		s.Call("get_company", object{"company_id": id, "fields": []string{"Extra_24"}}).
			Has("custom_fields", `{"extra 24":"x"}`).Has("custom_fields_truncated", "false")

		s.Call("get_company", object{"company_id": id + 1}).Has("truncated_fields.#", "20").Has("custom_fields.@keys.#", "20")
		seen := 0
		for in := (object{"query": "huge", "fields": []string{"extra 1", "extra 2"}}); ; {
			page := s.Call("search_companies", in).Has("total", "12").Has("companies.0.truncated_fields", `["extra 1","extra 2"]`)
			seen += int(page.Get("companies.#").Int())
			if in["cursor"] = page.Get("next_cursor").String(); in["cursor"] == "" {
				break
			}
		}
		if seen != 12 {
			t.Errorf("paging through long records gave %d of 12", seen)
		}
	})
}

func TestLinksAndSums(t *testing.T) {
	t.Parallel()
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		acme := create(s.Client, "companies", object{"name": "Acme"})
		create(s.Client, "contacts", object{"first_name": "Ann", "last_name": "Lee", "email": "Ann@Acme.test", "company_id": acme})
		for i, deal := range []object{{"amount": 0.1, "currency": "usd"}, {"amount": 0.2, "currency": "USD"}, {"amount": 5, "currency": "EUR"}, {"stage": "Closed Lost"}} {
			deal["name"], deal["company_id"] = fmt.Sprint("Deal ", i), acme
			create(s.Client, "opportunities", deal)
		}
		create(s.Client, "opportunities", object{"name": "Elsewhere", "amount": 99})
		s.Call("search_opportunities", object{"limit": 1, "filter": []object{{"field": "company_id", "value": acme}, {"field": "status", "value": "open"}}}).
			Has("total", "3").Has("opportunities.0.company_name", `"Acme"`).
			Has("amount_totals", `[{"currency":"EUR","amount":5},{"currency":"USD","amount":0.3}]`)
		s.Call("search_contacts", object{"query": "https://acme.test"}).Has("contacts.#.name", `["Ann Lee"]`)
		s.Call("search_contacts", object{"query": "bob@acme.test"}).Has("total", "0")

		narrow := keyWith(s, op.ContactsView)
		if found := narrow.Call("search_contacts", object{}); strings.Contains(found.Body, "Acme") {
			t.Errorf("a key without companies.view read a company's name: %s", found.Body)
		}
		narrow.Call("get_fields_schema", object{}).Has(`[fields.#(object=="company")#,fields.#(object=="opportunity")#]`, "[[],[]]")
		keyWith(s, op.ResearchView).Get("/fields").Refused(403, "companies.view")
		narrow.Get("/fields?object=company").Refused(403, "companies.view")
	})
}

func TestSegmentsAndFields(t *testing.T) {
	t.Parallel()
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		s.Post("/fields", object{"object": "company", "name": "Tier", "type": "text", "values": []string{"Gold", "Silver"}}).OK()
		s.Post("/fields", object{"object": "company", "name": "tier", "type": "number"}).Refused(409, `already have the field "Tier"`)
		s.Post("/companies", object{"fields": object{"name": "X", "tier": "Tin"}}).Refused(400, "valid values: Gold, Silver")
		id := create(s.Client, "companies", object{"name": "Acme", "industry": "Toys", "custom_fields": object{"tier": "gold"}})
		create(s.Client, "companies", object{"name": "Beta", "Tier": "Silver"})
		s.Call("get_fields_schema", object{"object": "companies"}).
			Has(`fields.#(name=="Tier")`, `{"object":"company","name":"Tier","type":"text","custom":true,"values":["Gold","Silver"]}`).
			Has(`fields.#(name=="industry").examples`, `["Toys"]`)

		gold := object{"name": "Best", "filter": json.RawMessage(`[{"field":"tier","value":"gold"}]`)}
		segment := s.Post("/segments", gold).OK().Get("id").Int()
		s.Post("/segments", gold).Refused(409, "already named")
		s.Post("/segments", object{"name": "Typo", "sort": "teir"}).Refused(400, "valid fields")
		s.Call("list_segments", object{}).Has("segments.#.name", `["Best"]`).Has("total", "1")
		s.Call("get_segment", object{"segment_id": segment}).Has("companies.#.custom_fields", `[{"Tier":"Gold"}]`).Has("total", "1")
		keyWith(s, op.SegmentsView).Get(path("segments", segment)).Refused(403, "companies.view")
		s.Stranger().Get(path("segments", segment)).Refused(404, "No segment")
		s.Do("PATCH", path("segments", segment), object{"filter": []object{}, "sort": "-name"}).OK()
		s.Call("get_segment", object{"segment_id": segment}).Has("name", `"Best"`).Has("companies.#.name", `["Beta","Acme"]`)
		s.Do("DELETE", path("segments", segment), nil).OK()
		s.Call("list_segments", object{}).Has("segments", "[]")

		gold["sort"] = "name,-Tier"
		segment = s.Post("/segments", gold).OK().Get("id").Int()
		s.Do("DELETE", "/fields/company/tier", nil).Refused(409, "Best").Has("error.segments", `["Best"]`)
		s.Do("DELETE", "/fields/company/tier?change_segments=true", nil).OK().Has("changed_segments", `["Best"]`)
		s.Get(path("segments", segment)).Has("[total,sort]", `[2,"name"]`)
		s.Post("/fields", object{"object": "company", "name": "Tier", "type": "number"}).OK()
		s.Get(path("companies", id)).Has("custom_fields", "{}")
	})
}

func TestFiltersThatIndexesAnswer(t *testing.T) {
	t.Parallel()
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		long := strings.Repeat("é", 100)
		load(s.Client, "companies", "name,country,industry,city\n東京 Labs,DE,"+long+",\nAcme  Labs,de,"+long+"x,Ulm\nBeta,Österreich,,Ulm\nLabs,,,\n")
		for filter, want := range map[string]string{
			`{"field":"country","value":"De"}`:                                `["東京 Labs","Acme Labs"]`,
			`{"field":"country","op":"in","value":["osterreich","US"]}`:       `["Beta"]`,
			`{"field":"country","op":"not_in","value":["DE"]}`:                `["Beta","Labs"]`,
			`{"field":"industry","value":"` + long + `"}`:                     `["東京 Labs"]`,
			`{"field":"country","value":"DE"},{"field":"city","value":"Ulm"}`: `["Acme Labs"]`,
			`{"field":"name","value":"LABS"}`:                                 `["Labs"]`,
			`{"field":"name","op":"contains","value":"京 l"}`:                  `["東京 Labs"]`,
			`{"field":"name","op":"starts_with","value":"acme"}`:              `["Acme Labs"]`,
		} {
			s.Call("search_companies", `{"filter":[`+filter+`]}`).Has("companies.#.name", want).Has("total", fmt.Sprint(strings.Count(want, ",")+1))
		}
	})
}

func TestAPhoneNumberIsFoundHoweverItIsSpelt(t *testing.T) {
	t.Parallel()
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		load(s.Client, "contacts", `name,phone,mobile,Home Phone
Ann,+1 (415) 555-0111 x12,Work: 303 555 0101 Cell: 303 555 0102,5125550199
Bo,415.555.0111,+44 (0)20 7946 0958,
Cy,+1 212 555 0111 ::: +1 212 555 0112,"22 33 44 55, 030/123 4567",702-555-0101 / ７０２-５５５-０１０２
`)
		check := func() {
			for query, want := range map[string]string{
				"+14155550111": `["Ann","Bo"]`, "(415) 555 0111": `["Ann","Bo"]`, "020 7946 0958": `["Bo"]`, "tel:+4722334455": `["Cy"]`,
				"0049 30 1234567": `["Cy"]`, "+1 646 555 0111": `[]`, "5": `[]`,
				"+13035550102": `["Ann"]`, "+15125550199": `["Ann"]`, "+12125550111": `["Cy"]`, "+17025550101": `["Cy"]`, "+17025550102": `["Cy"]`,
			} {
				s.Call("search_contacts", object{"query": query}).Has("contacts.#.name", want)
			}
			s.Call("search_contacts", `{"filter":[{"field":"phone","value":"+14155550111"}]}`).Has("contacts.#.name", `["Ann","Bo"]`)
			s.Call("search_contacts", `{"filter":[{"field":"phone","op":"ne","value":"+442079460958"}]}`).Has("total", "3")
		}
		check()
		// As the first release stored them.
		if _, err := s.DB.Exec(t.Context(), `UPDATE records SET search = $1 || stem || $1, comparable = '{}'`, "\n"); err != nil {
			t.Fatal(err)
		}
		if err := s.DB.Tx(t.Context(), func(tx *store.Tx) error { return records.IndexPhones(t.Context(), tx) }); err != nil {
			t.Fatal(err)
		}
		check()
	})
}

func TestGroups(t *testing.T) {
	t.Parallel()
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		load(s.Client, "opportunities", `name,company,stage,amount,close date
A,Acme,Demo,€0.10,2026-03-31T23:59:59Z
B,Acme,demo,€0.20,2026-03-01
C,Beta,Demo,$7,1969-12-31
D,,Won,,
`)
		for _, s.Records.CacheFrom = range []int64{1000, 0} {
			s.Call("search_opportunities", object{"group_by": "stage"}).Has("[total,groups_total]", "[4,2]").
				Has("groups", `[{"value":"Demo","total":3,"amount_totals":[{"currency":"EUR","amount":0.3},{"currency":"USD","amount":7}]},{"value":"Won","total":1}]`)
			s.Get("/opportunities?group_by=close_date").Has("groups.#.[value,total]", `[["1969-12",1],["2026-03",2],[null,1]]`)
			s.Get("/opportunities?group_by=company_id").Has("groups.#.[name,total]", `[["Acme",2],["Beta",1],[1]]`)
			s.Get("/opportunities?group_by=status&query=d").Has("groups.#.value", `["won"]`)
			s.Get("/opportunities?group_by=stage&query=nothing").Has("[groups,total]", "[[],0]")
			next := s.Get("/opportunities?group_by=name&limit=3").Has("truncated", "true").Get("next_cursor").Str
			s.Get("/opportunities?group_by=name&cursor="+next).Has("groups.#.value", `["D"]`).Has("truncated", "false")
		}
		s.Get("/opportunities?group_by=colour").Refused(400, "valid fields")
	})
}
