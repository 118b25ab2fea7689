package records_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"errand/internal/app/apptest"
	"errand/internal/core/approval"
	"errand/internal/core/op"
)

func TestDirectWritesKeepHistory(t *testing.T) {
	t.Parallel()
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		id := create(s.Client, "companies", object{"name": "Acme", "website": "https://WWW.Acme.test/about", "city": "Oslo"})
		ann := create(s.Client, "contacts", object{"email": "ann@acme.test", "company_id": id})
		acme := path("companies", id)
		s.Get(acme).Has("domain", `"acme.test"`)
		s.Post("/companies", object{"fields": object{"name": "Acme Inc", "domain": "acme.test"}}).Refused(409, "same domain").Has("error.id", strconv.FormatInt(id, 10))
		s.Post("/companies", object{"fields": object{"name": "Acme"}, "allow_duplicate": true}).OK()

		for fields, want := range map[string]string{
			`{"employees":"lots"}`: "employees takes a number", `{"id":5}`: "id cannot be set", `{"colour":"red"}`: "valid fields: name, domain",
			`{"domain":"facebook.com/acme"}`: "many share", `{"city":["a"]}`: "single value", `{"name":null,"domain":null}`: "has no name",
		} {
			s.Do("PATCH", acme, `{"fields":`+fields+`}`).Refused(400, want)
		}
		s.Stranger().Do("PATCH", acme, `{"fields":{"city":"Rome"}}`).Refused(404, "No company")
		s.Stranger().Post("/contacts", object{"fields": object{"name": "Spy", "company_id": id}}).Refused(400, "no company has the id")
		s.Get(path("contacts", id)).Refused(404, "No contact")

		s.Do("PATCH", acme, `{"fields":{"name":"Zenith","city":null}}`).OK().Has("city", "null")
		s.Call("search_companies", object{"query": "zenith"}).Has("total", "1")
		keyWith(s, op.RecordsWrite).Do("PATCH", acme, `{"fields":{"city":null}}`).OK().Has("@keys", `["id"]`)
		if report := load(keyWith(s, op.RecordsWrite), "companies", "domain,phone\nacme.test,1\nacme.test,2\n", "dry_run=true").Has("merged", "1"); strings.Contains(report.Body, "Zenith") {
			t.Errorf("a key without companies.view read a company's name: %s", report.Body)
		}
		s.Do("DELETE", acme, nil).OK()
		s.Get(acme).Refused(404, "No company")
		s.Call("search_companies", object{"query": "zenith"}).Has("total", "0")
		s.Get(path("contacts", ann)).Has("company_id", "null")
		s.Get(acme+"/history").Has("history.#.action", `["delete","update","create"]`).
			Has("history.1.before", `{"city":"Oslo","name":"Acme"}`).Has("history.1.after", `{"city":null,"name":"Zenith"}`)
		s.Stranger().Get(acme+"/history").Refused(404, "No company")
	})
}

func TestBulkUpsertIsAllOrNothing(t *testing.T) {
	t.Parallel()
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		id := create(s.Client, "companies", object{"name": "Acme", "domain": "acme.test"})
		records := []object{{"domain": "www.acme.test", "city": "Oslo"}, {"name": "Beta"}, {"name": "Beta", "employees": 4}, {"id": id, "city": "Oslo"}}
		s.Post("/companies/bulk", object{"records": append(records, object{"city": "Rome"})}).Refused(400, "records[4]: the company has no name")
		s.Get("/companies").Has("total", "1")
		s.Post("/companies/bulk", object{"records": records}).OK().
			Has("results.#.outcome", `["updated","created","updated","unchanged"]`).Has("results.#.matched_by", `["domain","name","id"]`)
		only(s.Client, "companies", "beta").Has("employees", "4")
	})
}

func propose(c *apptest.Client, change object) string {
	change["object"], change["reason"] = "company", "Their site says so."
	return path("approvals", c.Call("propose_change", change).Has("status", `"pending"`).Get("approval_id").Int())
}

func TestProposalAppliesOnce(t *testing.T) {
	t.Parallel()
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		person := s.SignIn(op.Admin)
		id := create(s.Client, "companies", object{"name": "Acme", "industry": "Mining", "employees": 12})
		acme := path("companies", id)
		card := propose(s.Client, object{"action": "update", "id": id, "fields": object{"industry": "Toys", "employees": 12.5, "name": "Acme"}})
		s.Get(card).Has("changes.0.before", `{"employees":12,"industry":"Mining"}`).Has("changes.0.after", `{"employees":12.5,"industry":"Toys"}`)
		s.Get(acme).Has("industry", `"Mining"`)

		s.Do("PATCH", acme, `{"fields":{"city":"Oslo"}}`).OK() // another field, so the card still fits
		statuses := make([]int, 6)
		var approvers sync.WaitGroup
		for i := range statuses {
			approvers.Go(func() { statuses[i] = person.Post(card+"/approve", nil).Status })
		}
		approvers.Wait()
		sum := 0
		for _, status := range statuses {
			sum += status
		}
		if sum != 200+5*409 {
			t.Errorf("six approvals at once gave %v", statuses)
		}
		s.Get(acme).Has("industry", `"Toys"`).Has("city", `"Oslo"`)
		s.Get(acme+"/history").Has("total", "3").Has("history.0.reason", `"Their site says so."`).Has("history.0.approved_by", s.Get(card).Get("decided_by").Raw)
	})
}

func TestStaleCardsChangeNothing(t *testing.T) {
	t.Parallel()
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		person := s.SignIn(op.Admin)
		id := create(s.Client, "companies", object{"name": "Acme"})
		fresh := object{"action": "create", "fields": object{"name": "New", "website": "new.test"}}
		batch := propose(s.Client, object{"changes": []object{fresh, {"action": "update", "id": id, "fields": object{"city": "Rome"}}}})
		deletion := propose(s.Client, object{"action": "delete", "id": id})
		first, second := propose(s.Client, fresh), propose(person, fresh)

		s.Do("PATCH", path("companies", id), `{"fields":{"city":"Oslo"}}`).OK()
		person.Post(batch+"/approve", nil).Refused(409, "the city of the company")
		person.Post(deletion+"/approve", nil).Refused(409, "stale")
		s.Get(batch).Has("[status,stale_count]", `["pending",1]`).Has("changes.#(stale)#.title", `["Acme"]`)
		s.Get(deletion).Has("status", `"stale"`)
		s.Get("/companies").Has("companies.#.name", `["Acme"]`)

		made := person.Post(first+"/approve", nil).OK().Get("changes.0.id").Int()
		s.Get(path("companies", made)).Has("domain", `"new.test"`)
		person.Post(second+"/approve", nil).Refused(409, "new.test")

		named := object{"action": "create", "fields": object{"name": "Only A Name"}}
		first, second = propose(s.Client, named), propose(person, named)
		person.Post(first+"/approve", nil).OK()
		person.Post(second+"/approve", nil).Refused(409, "Only A Name")
		person.Post(propose(s.Client, named)+"/approve", nil).OK() // this card warned of it

		update := propose(s.Client, object{"action": "update", "id": made, "fields": object{"city": "Rome"}})
		person.Post(propose(s.Client, object{"action": "delete", "id": made})+"/approve", nil).OK()
		person.Post(update+"/approve", nil).Refused(409, "No company")
	})
}

func TestProposalsAreChecked(t *testing.T) {
	t.Parallel()
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		id := create(s.Client, "companies", object{"name": "Acme", "domain": "acme.test"})
		for change, want := range map[string]string{
			`"fields":{"name":"X"}`:                                                 "action is required",
			`"action":"update","fields":{"name":"X"}`:                               "id is required",
			`"action":"create","fields":{"colour":"X"}`:                             "valid fields",
			fmt.Sprintf(`"action":"update","id":%d,"fields":{"name":"Acme"}`, id):   "already has these values",
			fmt.Sprintf(`"action":"delete","changes":[{"id":%d},{"id":%[1]d}]`, id): "changes[1]: The company",
		} {
			s.Post("/approvals", `{"object":"company","reason":"r",`+change+`}`).Refused(400, want)
		}
		keyWith(s, op.ChangesPropose).Post("/approvals", object{"object": "company", "action": "delete", "id": id, "reason": "r"}).Refused(403, "companies.view")

		card := propose(s.Client, object{"action": "create", "changes": []object{
			{"fields": object{"name": "ACME, Inc."}}, {"fields": object{"name": "Roadrunner", "website": "http://acme.test/x"}},
			{"fields": object{"name": "Solo"}}, {"fields": object{"name": "Solo Ltd"}},
		}})
		s.Get(card).Has("warning_count", "3").
			Has("changes.0.warnings", fmt.Sprintf(`["ACME, Inc. is a likely duplicate of company %d (Acme, acme.test)"]`, id))
		s.SignIn(op.Admin).Post(card+"/approve", object{"skip": []int{0, 3}}).OK()
		s.Get("/companies").Has("companies.#.name", `["Acme","Roadrunner","Solo"]`)
	})
}

func TestACardSaysWhatItDoes(t *testing.T) {
	t.Parallel()
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		load(s.Client, "contacts", "name,company\nAnn,Acme\nBo,Acme\nCy,Beta\n")
		acme, beta, ann := idOf(s, "companies", "acme"), idOf(s, "companies", "beta"), idOf(s, "contacts", "ann")
		batch := propose(s.Client, object{"changes": []object{
			{"action": "delete", "id": acme}, {"action": "update", "id": beta, "fields": object{"city": "Rome"}}, {"action": "create", "fields": object{"name": "Beta Inc"}},
		}})
		s.Get(batch).Has("summary", `"Change 3 companies: 1 creation, 1 update, 1 deletion, 1 warning (touches 2 contacts)"`).Has("changes.0.affects", `{"contacts":2}`)

		move := path("approvals", s.Call("propose_change", object{"object": "contact", "action": "update", "id": ann, "fields": object{"company_id": beta}, "reason": "r"}).Get("approval_id").Int())
		s.Get(move).Has("changes.0.links", `{"company_id":{"before":"Acme","after":"Beta"}}`)
		keyWith(s, op.ContactsView|op.ChangesPropose).Get(move).Has("changes.#.links", "[]")

		s.Do("PATCH", path("companies", beta), object{"fields": object{"city": "Oslo"}}).OK()
		person := s.SignIn(op.Admin)
		person.Post(batch+"/approve", nil).Refused(409, "1 stale change").Has("error.stale", "[1]")
		person.Post(batch+"/approve", object{"skip_stale": true}).OK().Has("changes.#(skipped==true)#.title", `["Beta"]`)
		s.Get("/companies").Has("companies.#.[name,city]", `[["Beta"],["Beta Inc"]]`)
	})
}

func TestOnlyOneOfTwoEditsOfAFieldHolds(t *testing.T) {
	t.Parallel()
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		acme := path("companies", create(s.Client, "companies", object{"name": "Acme", "employees": 5, "description": "a\nb"}))
		var statuses [6]int
		var editors sync.WaitGroup
		for i := range statuses {
			editors.Go(func() {
				expected := object{"employees": "5", "city": nil, "description": "a\r\nb"}
				statuses[i] = s.Do("PATCH", acme, object{"fields": object{"employees": 10 + i}, "expected": expected}).Status
			})
		}
		editors.Wait()
		if slices.Sort(statuses[:]); statuses != [...]int{200, 409, 409, 409, 409, 409} {
			t.Errorf("the answers are %v", statuses)
		}
		stale := object{"fields": object{"name": "Beta"}, "expected": object{"name": "Old"}}
		s.Do("PATCH", acme, stale).Refused(409, "has changed").Has("error.value", `"Acme"`)
		keyWith(s, op.RecordsWrite).Do("PATCH", acme, stale).Refused(403, "companies.view")
	})
}

func TestACardSaysThatTheDeskWroteIt(t *testing.T) {
	t.Parallel()
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		change := object{"object": "activity", "action": "create", "fields": object{"body": "Rang"}, "reason": "r"}
		receipt, err := op.Do[approval.Receipt](t.Context(), s.Gate, s.Operator("default"), op.ViaDesk, "propose_change", change)
		if err != nil {
			t.Fatal(err)
		}
		s.Get(path("approvals", receipt.ApprovalID)).Has("[by_desk,summary]", `[true,"Create the activity Rang"]`)
	})
}
