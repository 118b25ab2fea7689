package records_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"errand/internal/app/apptest"
	"errand/internal/core/op"
	"errand/internal/core/store"
)

// everything is what all exports and some totals say, but for the times of the last changes.
func everything(c *apptest.Client) string {
	var all strings.Builder
	for _, plural := range plurals {
		var records []object
		c.Get("/exports/" + plural + "?format=json").OK().Into(&records)
		for _, r := range records {
			delete(r, "updated_at")
			fmt.Fprintln(&all, r)
		}
		fmt.Fprintln(&all, c.Get("/"+plural).Get("total"), c.Get("/"+plural+"?query=a").Get("total"))
	}
	return all.String()
}

// wantColumnsCurrent requires the same answers from the cached columns as from the database.
func wantColumnsCurrent(t *testing.T, s *apptest.Server) {
	t.Helper()
	for _, search := range []string{"/companies?sort=city,-name", "/contacts?sort=-company_id,updated_at", "/duplicates/contacts"} {
		var answers []string
		for _, s.Records.CacheFrom = range []int64{0, 1000} {
			answers = append(answers, s.Get(search).OK().Body)
		}
		if answers[0] != answers[1] {
			t.Fatalf("%s gives\n%s from the columns, and\n%s from the database", search, answers[0], answers[1])
		}
	}
}

func TestMerge(t *testing.T) {
	t.Parallel()
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		const file = "Record ID,name,domain,city,industry\n9007199251,Bloom Ltd,bloom.test,Oslo,\n9007199252,Flowers,flowers.test,Rome,Retail\n"
		load(s.Client, "companies", file)
		load(s.Client, "contacts", "name,company\nAda,Flowers\n")
		keep, drop, person := idOf(s, "companies", "bloom"), idOf(s, "companies", "flowers"), s.SignIn(op.Admin)
		before, export := everything(s.Client), s.Get("/exports/companies").Body

		card := propose(s.Client, object{"action": "merge", "id": drop, "into": keep})
		s.Get(card).Has("summary", `"Merge the company Flowers into Bloom Ltd (touches 1 contact)"`).Has("changes.0.after", `{"industry":"Retail","other_domains":"flowers.test"}`)
		person.Post(card+"/approve", nil).OK()
		merged := fmt.Sprintf(`[%d,"Bloom Ltd","Oslo","Retail"]`, keep)
		s.Get(path("companies", drop)).Has("[id,name,city,industry]", merged)
		s.Call("search_contacts", object{"filter": []object{{"field": "company_id", "value": drop}}}).Has("contacts.#.company_name", `["Bloom Ltd"]`)
		s.Get(path("companies", keep)+"/history").Has("history.#.action", `["merge","update","create","create"]`)
		s.Do("DELETE", path("companies", drop), nil).Refused(409, "merged")

		for _, again := range []string{file, export, "name\nFlowers\n"} {
			load(s.Client, "companies", again).Has("[created,updated,skipped]", "[0,0,0]")
		}
		only(s.Client, "companies", "flowers").Has("[id,name,city,industry]", merged)

		keyWith(s, op.RecordsWrite|op.ChangesPropose|op.CompaniesView).Post(card+"/undo", nil).Refused(403, "changes.approve")
		person.Post(card+"/undo", nil).OK().Has("[restored,reverted,kept_total]", "[1,2,0]")
		if after := everything(s.Client); after != before {
			t.Errorf("after the undo there is\n%s, want\n%s", after, before)
		}
		s.Get(card).Has("status", `"undone"`)
		person.Post(card+"/undo", nil).Refused(409, "undone")

		s.Post(path("companies", drop)+"/merge", object{"into": keep}).OK()
		load(s.Client, "companies", "Record ID,name,phone\n9007199252,Flowers,555\n").Has("updated", "1")
		load(s.Client, "contacts", "Record ID,name,Associated Company IDs\n1,Bo,9007199252\n")
		only(s.Client, "contacts", "bo").Has("company_name", `"Bloom Ltd"`)
		s.Get("/companies?fields=phone").Has("companies.#.[name,phone]", `[["Bloom Ltd","555"]]`)
		s.Do("DELETE", path("companies", keep), nil).OK()
		s.Get(path("companies", drop)).Refused(404, "No company")
		load(s.Client, "companies", file).Has("created", "2")
	})
}

func TestWhatAnUndoKeptCanBeUndoneLater(t *testing.T) {
	t.Parallel()
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		person := s.SignIn(op.Admin)
		undo := func(report apptest.Reply) apptest.Reply {
			return person.Post(path("imports", report.Get("import_id").Int())+"/undo", nil)
		}
		companies := load(s.Client, "companies", "name,domain,Tier\nAcme,a.test,gold\nBeta,b.test,\nBeta,b.test,silver\n")
		contacts := load(s.Client, "contacts", "name,company\nAnn,Acme\n")
		undo(companies).Has("[deleted,kept_total]", "[1,1]")
		undo(contacts).OK()
		s.Get("/imports").Has("imports.#(undo_until)#.kept_total", "[1]")
		undo(companies).Has("deleted", "1")
		undo(companies).Refused(409, "undone already")
		s.Get("/companies").Has("total", "0")
		s.Post("/fields", object{"object": "company", "name": "Tier", "type": "number"}).OK()
	})
}

func TestLikelyDuplicates(t *testing.T) {
	t.Parallel()
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		add := func(c *apptest.Client, plural string, fields object) int64 {
			return c.Post("/"+plural, object{"fields": fields, "allow_duplicate": true}).OK().Get("id").Int()
		}
		for _, c := range [][2]string{{"Acme", "a.test"}, {"Acme Inc", "a.test"}, {"Beta", "b.test"}, {"BETA, Ltd.", ""}, {"Solo", "s.test"}} {
			add(s.Client, "companies", object{"name": c[0], "domain": c[1]})
		}
		add(s.Stranger(), "companies", object{"name": "Solo", "domain": "s.test"})
		load(s.Client, "contacts", "name,email,company\nJo,0@x.test,R\nJo,1@x.test,P\nJo,2@x.test,P\nJo,3@x.test,Q\nAl,4@x.test,P\nAl,5@x.test,Q\n")
		check := func() {
			first := s.Call("list_duplicates", object{"object": "company", "limit": 1}).Has("duplicates.#.[same,records.#.name]", `[["domain",["Acme","Acme Inc"]]]`)
			s.Call("list_duplicates", object{"object": "company", "cursor": first.Get("next_cursor").Str}).
				Has("duplicates.#.[same,records.#.name]", `[["name",["Beta","BETA, Ltd."]]]`).Has("truncated", "false")
			s.Get("/duplicates/contacts").Has("duplicates.#.records.#.email", `[["1@x.test","2@x.test"]]`)
		}
		check()
		s.Records.PackFrom.Store(1)
		if err := s.Records.Tidy(t.Context()); err != nil {
			t.Fatal(err)
		}
		s.Records.CacheFrom = 0
		check() // from the stored blocks

		s.Do("DELETE", path("contacts", idOf(s, "contacts", "1@x.test")), nil).OK()
		add(s.Client, "contacts", object{"name": "Al", "email": "6@x.test"})
		s.Get("/duplicates/contacts").Has("duplicates.#.records.#.email", `[["4@x.test","6@x.test"],["5@x.test","6@x.test"]]`)
		keyWith(s, op.CompaniesView).Get("/duplicates/contacts").Refused(403, "contacts.view")
	})
}

func TestUndoLeavesLaterChangesAlone(t *testing.T) {
	t.Parallel()
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		person := s.SignIn(op.Admin)
		acme := path("companies", create(s.Client, "companies", object{"name": "Acme", "city": "Oslo", "industry": "Toys"}))
		report := load(s.Client, "companies", "name,city,industry,Junk,Kept\nAcme,Rome,Tools,1,\nEdited,,,,1\nLinked,,,,\nPlain,,,1,\n")
		s.Do("PATCH", acme, object{"fields": object{"city": "Pisa"}}).OK()
		s.Do("PATCH", path("companies", idOf(s, "companies", "edited")), object{"fields": object{"city": "Pisa"}}).OK()
		create(s.Client, "contacts", object{"name": "Ann", "company_id": idOf(s, "companies", "linked")})

		undo := path("imports", report.Get("import_id").Int()) + "/undo"
		s.Post(undo, nil).Refused(403, "changes.approve")
		person.Post(undo, nil).OK().Has("[reverted,deleted,kept_total,kept.#.field]", `[1,1,3,["city"]]`)
		s.Get("/companies?fields=city").Has("companies.#.[name,city,industry]", `[["Acme","Pisa","Toys"],["Edited","Pisa",null],["Linked",null,null]]`)
		s.Get("/fields").Has("fields.#(custom==true)#.name", `["Kept"]`)
		s.Get("/imports").Has("imports.#(undone_at)#.created", "[3]")
		person.Post(undo, nil).Refused(409, "already")
		wantStored(t, s, 4)

		change := s.Get(acme+"/history").Has("history.0.reason", `"Undid import `+report.Get("import_id").Raw+`"`).Get("history.1.change_id").Int()
		person.Post(path("history", change)+"/undo", nil).OK()
		person.Post(path("history", change)+"/undo", nil).Refused(409, "Nothing was undone")
		if _, err := s.DB.Exec(t.Context(), `UPDATE record_history SET at = $1`, store.In(-31*24*time.Hour)); err != nil {
			t.Fatal(err)
		}
		person.Post(path("history", change)+"/undo", nil).Refused(409, "30 days")
	})
}

// Whatever was done, undoing it all from the last step back gives each earlier state again.
func TestUndoingEveryStep(t *testing.T) {
	t.Parallel()
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		r, person := rand.New(rand.NewPCG(9, 10)), s.SignIn(op.Admin)
		var states, undos []string
		s.Records.PackFrom.Store(8) // so that some changes are in the stored blocks, and some only in the history
		for step := range 20 {
			wantColumnsCurrent(t, s)
			states = append(states, everything(s.Client))
			plural := pick(r, "companies", "contacts")
			ids := s.Get("/" + plural + "?limit=200").Get(plural + ".#.id").Array()
			r.Shuffle(len(ids), func(i, j int) { ids[i], ids[j] = ids[j], ids[i] })
			action := pick(r, "import", "import", "update", "merge", "delete", "direct")
			switch {
			case action == "import" || len(ids) < 2:
				file := fmt.Sprintf("name,company,contact\nnew %d\n", step)
				for range 3 {
					file += fmt.Sprintf("a%d,ca%d,a%d\n", r.IntN(8), r.IntN(5), r.IntN(8))
				}
				plural = pick(r, plurals[1:]...)
				undos = append(undos, path("imports", load(s.Client, plural, file).Get("import_id").Int()))
			case action == "direct":
				s.Do("DELETE", path(plural, ids[0].Int()), nil).OK()
				undos = append(undos, path("history", s.Get(path(plural, ids[0].Int())+"/history").Get("history.0.change_id").Int()))
			default:
				change := object{"object": plural, "action": action, "id": ids[0].Int(), "reason": "r"}
				switch action {
				case "merge":
					change["into"] = ids[1].Int()
				case "update":
					change["fields"] = object{"city": fmt.Sprint(step)}
				}
				undos = append(undos, path("approvals", s.Call("propose_change", change).Get("approval_id").Int()))
				person.Post(undos[step]+"/approve", nil).OK()
			}
		}
		for step, undo := range slices.Backward(undos) {
			person.Post(undo+"/undo", nil).OK().Has("kept_total", "0")
			wantColumnsCurrent(t, s)
			if got := everything(s.Client); got != states[step] {
				t.Fatalf("undoing %s gave\n%s, want\n%s", undo, got, states[step])
			}
		}
	})
}

func TestActivities(t *testing.T) {
	t.Parallel()
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		acme, ann := create(s.Client, "companies", object{"name": "Acme"}), create(s.Client, "contacts", object{"name": "Ann"})
		for range 6 {
			create(s.Client, "activities", object{"body": "Rang twice\n" + strings.Repeat("😀", 2000), "company_id": acme})
		}
		create(s.Client, "activities", object{"name": "Done", "done": true, "company_id": acme})
		create(s.Client, "activities", object{"name": "Later", "due_at": "2031-01-01", "company_id": acme})
		private := path("activities", create(s.Client, "activities", object{"name": "Sooner", "due_at": "2030-01-01", "company_id": acme, "contact_id": ann}))
		s.Call("get_company", object{"company_id": acme}).Has("[activities_total,activities.0.name,activities.3.kind,activities.3.truncated_fields]", `[9,"Sooner","note",["body"]]`).
			Has("[open_tasks_total,open_tasks.#.name]", `[2,["Sooner","Later"]]`)
		s.Call("search_activities", object{"query": "rang"}).Has("total", "6")

		narrow := keyWith(s, op.CompaniesView|op.ChangesPropose)
		narrow.Call("get_company", object{"company_id": acme}).Has("[activities_total,open_tasks.#.name]", `[8,["Later"]]`)
		narrow.Get("/activities?query=s").Has("total", "0")
		narrow.Get("/activities?group_by=kind").Has("total", "8")
		narrow.Get("/exports/activities?format=json").Has("#", "8")
		narrow.Get(private).Refused(404, "No activity")
		narrow.Get(private+"/history").Refused(404, "No activity")
		change := object{"object": "activity", "action": "delete", "id": s.Get(private).Get("id").Int(), "reason": "r"}
		narrow.Post("/approvals", change).Refused(404, "No activity")
		narrow.Get(path("approvals", s.Post("/approvals", change).OK().Get("approval_id").Int())).Refused(403, "contacts.view")
		keyWith(s, op.ResearchView).Get("/activities").Refused(403, "companies.view")
	})
}

func TestUndoingAgainLeavesAloneWhatCameAfterTheFirstUndo(t *testing.T) {
	t.Parallel()
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		person := s.SignIn(op.Admin)
		acme := path("companies", create(s.Client, "companies", object{"name": "Acme", "city": "Oslo", "industry": "Toys"}))
		report := load(s.Client, "companies", "name,city,industry,Tier\nAcme,Rome,Tools,\nLinked,,,\nPlain,,,gold\n")
		undo, plain := path("imports", report.Get("import_id").Int())+"/undo", path("companies", idOf(s, "companies", "plain"))
		ann := create(s.Client, "contacts", object{"name": "Ann", "company_id": idOf(s, "companies", "linked")})
		s.Do("PATCH", acme, object{"fields": object{"industry": "Games"}}).OK()
		person.Post(undo, nil).Has("[reverted,deleted,kept_total]", "[1,1,2]")

		s.Do("PATCH", acme, object{"fields": object{"city": "Rome", "industry": "Tools"}}).OK()
		person.Post(path("history", s.Get(plain+"/history").Get("history.0.change_id").Int())+"/undo", nil).Has("restored", "1")
		s.Post("/fields", object{"object": "company", "name": "Tier", "type": "number"}).OK()
		s.Do("DELETE", path("contacts", ann), nil).OK()

		person.Post(undo, nil).OK()
		s.Get("/companies?fields=city").Has("companies.#.[name,city,industry]", `[["Acme","Rome","Toys"],["Plain",null,null]]`)
		s.Get("/fields").Has("fields.#(custom==true)#.name", `["Tier"]`)
	})
}

func TestAnUndoThatDeletesNothingLeavesNoOldVersions(t *testing.T) {
	t.Parallel()
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		create(s.Client, "companies", object{"name": "Acme"})
		report := load(s.Client, "companies", "name,city\nAcme,Rome\nLinked,\n")
		create(s.Client, "contacts", object{"name": "Ann", "company_id": idOf(s, "companies", "linked")})
		s.SignIn(op.Admin).Post(path("imports", report.Get("import_id").Int())+"/undo", nil).Has("[reverted,deleted]", "[1,0]")
		wantStored(t, s, 3)
	})
}

func TestADeletedFieldLeavesNoBlocks(t *testing.T) {
	t.Parallel()
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		s.Records.PackFrom.Store(1)
		wantBlocks := func(want int) {
			if n, err := store.Value[int](t.Context(), s.DB, `SELECT count(*) FROM record_blocks WHERE field = 'c1'`); n != want {
				t.Errorf("the field has %d blocks (%v), want %d", n, err, want)
			}
		}
		load(s.Client, "companies", "name,Tier\nAcme,gold\n")
		wantBlocks(1)
		s.Do("DELETE", "/fields/company/Tier", nil).OK()
		wantBlocks(0)
	})
}

func TestUndoingADeletionAgainBringsBackALateLink(t *testing.T) {
	t.Parallel()
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		id := create(s.Client, "companies", object{"name": "Acme"})
		person, deal := s.SignIn(op.Admin), path("opportunities", create(s.Client, "opportunities", object{"name": "Roof", "company_id": id}))
		var undos []string
		for _, deleted := range []string{deal, path("companies", id)} {
			s.Do("DELETE", deleted, nil).OK()
			undos = append(undos, path("history", s.Get(deleted+"/history").Get("history.0.change_id").Int())+"/undo")
		}
		person.Post(undos[0], nil).OK().Has("kept.#.field", `["company_id"]`)
		person.Post(undos[1], nil).OK()
		person.Post(undos[0], nil).OK()
		s.Get(deal).Has("company_id", fmt.Sprint(id))
		person.Post(undos[0], nil).Refused(409, "brought back already")
	})
}

func TestAnApprovedCardSaysWhatWasSkipped(t *testing.T) {
	t.Parallel()
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		changes := []object{{"action": "create", "fields": object{"name": "Aro"}}, {"action": "create", "fields": object{"name": "Bex"}}}
		card := path("approvals", s.Call("propose_change", object{"object": "company", "changes": changes, "reason": "New."}).Get("approval_id").Int())
		s.SignIn(op.Admin).Post(card+"/approve", object{"skip": []int{0}}).OK()
		s.Get(card).Has("summary", `"Create 2 companies; 1 of the 2 changes skipped"`)
	})
}
