package records_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"errand/internal/app/apptest"
	"errand/internal/core/op"
	"errand/internal/core/store"
	"errand/internal/records"
)

// importFile imports as the command does, calling progress between batches.
func importFile(ctx context.Context, gate *op.Gate, c *op.Caller, plural, name string, progress func(done, rows int)) (records.ImportReport, error) {
	file, err := os.Open(name)
	if err != nil {
		return records.ImportReport{}, err
	}
	defer file.Close()
	return op.Send(ctx, gate, records.ImportRecordsOp, &op.Request{
		Caller: c, Via: op.ViaCLI, Input: fmt.Appendf(nil, `{"object":%q}`, plural),
		Upload: &op.Upload{Body: records.LocalFile{File: file, Progress: progress}},
	})
}

// twoBatches writes a file that starts with some rows, and goes on past the first batch.
func twoBatches(t *testing.T, start string) string {
	t.Helper()
	var text strings.Builder
	text.WriteString(start)
	for n := range 1000 {
		fmt.Fprintf(&text, "Filler %d\n", n)
	}
	name := filepath.Join(t.TempDir(), "records.csv")
	if err := os.WriteFile(name, []byte(text.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	return name
}

func midway(fn func()) func(done, rows int) {
	return func(done, rows int) {
		if 0 < done && done < rows {
			fn()
		}
	}
}

func wantStored(t *testing.T, s *apptest.Server, want int) {
	t.Helper()
	got, err := store.Value[int](t.Context(), s.DB, `SELECT count(*) FROM records WHERE space = $1`, s.Operator("default").Space)
	if err != nil || got != want {
		t.Errorf("%d versions are stored (%v), want %d", got, err, want)
	}
}

func TestWritesDuringAnImportHold(t *testing.T) {
	t.Parallel()
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		acme := create(s.Client, "companies", object{"name": "Acme"})
		ann, bo := create(s.Client, "contacts", object{"name": "Ann"}), create(s.Client, "contacts", object{"name": "Bo"})
		file := twoBatches(t, "name,title,city,Score,company\nAnn,CEO,Oslo,5,\nBo,CTO,,,\nCy,,,,Acme\n")
		_, err := importFile(t.Context(), s.Gate, s.Operator("default"), "contacts", file, midway(func() {
			s.Get("/contacts").Has("contacts.#.title", "[null,null]").Has("total", "2")
			s.Get("/contacts?query=filler").Has("total", "0")
			s.Get("/fields").Has("fields.#(custom==true)#", "[]")
			s.Do("PATCH", path("contacts", ann), `{"fields":{"city":"Rome"}}`).OK()
			s.Get(path("contacts", ann)).Has("[title,city]", `[null,"Rome"]`)
			s.Do("DELETE", path("contacts", bo), nil).OK()
			s.Do("DELETE", path("companies", acme), nil).OK()
		}))
		if err != nil {
			t.Fatal(err)
		}
		s.Get(path("contacts", ann)).Has("[title,city,custom_fields]", `["CEO","Rome",{"Score":5}]`)
		s.Get("/contacts?sort=-score").Has("contacts.0.custom_fields.Score", "5").Has("total", "1002")
		s.Call("search_contacts", object{"filter": []object{{"field": "score", "value": 5}}}).Has("total", "1")
		s.Get(path("contacts", bo)).Refused(404, "No contact")
		only(s.Client, "contacts", "cy").Has("company_id", "null")
		wantStored(t, s, 1002)
	})
}

func TestAnExportTakenDuringAnImportRevertsNothing(t *testing.T) {
	t.Parallel()
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		ann := path("contacts", create(s.Client, "contacts", object{"name": "Ann", "title": "Intern", "city": "Bergen"}))
		var export string
		_, err := importFile(t.Context(), s.Gate, s.Operator("default"), "contacts", twoBatches(t, "name,title,city\nAnn,CEO,Oslo\n"), midway(func() {
			s.Do("PATCH", ann, `{"fields":{"city":"Rome"}}`).OK()
			export = s.Get("/exports/contacts").OK().Body
		}))
		if err != nil {
			t.Fatal(err)
		}
		load(s.Client, "contacts", export).Has("[unchanged,problems.total]", "[1,0]")
		s.Get(ann).Has("[title,city]", `["CEO","Rome"]`)

		edited := strings.NewReplacer("Intern", "CTO", "Rome", "Lima").Replace(export)
		load(s.Client, "contacts", edited).Has("[updated,problems.total]", "[1,1]")
		s.Get(ann).Has("[title,city]", `["CEO","Lima"]`)
	})
}

func TestInterruptedImportLeavesNothing(t *testing.T) {
	t.Parallel()
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		acme := path("companies", create(s.Client, "companies", object{"name": "Acme", "domain": "acme.test"}))
		// Cancelling stops the cleaning up too, which leaves what a kill would.
		interrupt := func() {
			ctx, kill := context.WithCancel(t.Context())
			file := twoBatches(t, "name,domain,Score\nZenith,acme.test,5\n")
			if _, err := importFile(ctx, s.Gate, s.Operator("default"), "companies", file, midway(kill)); err == nil {
				t.Fatal("a cancelled import succeeded")
			}
		}
		untouched := func(total string) {
			s.Get("/companies").Has("total", total)
			s.Get("/companies?query=zenith").Has("total", "0")
			s.Get(acme).Has("name", `"Acme"`).Has("custom_fields", "{}")
			s.Get(acme+"/history").Has("total", "1")
			s.Get("/fields").Has("fields.#(custom==true)#", "[]")
		}
		interrupt()
		untouched("1")
		load(s.Client, "companies", "name\nBeta\n")
		untouched("2")
		wantStored(t, s, 2)

		// What it left is in no write's way, even before it is swept. PostgreSQL takes a moment to see a connection close.
		interrupt()
		apptest.Eventually(t, "a write", func() bool { return s.Post("/companies", object{"fields": object{"name": "Filler 1"}}).Status == 201 })
		s.Post("/fields", object{"object": "company", "name": "Score", "type": "text"}).OK()
		s.Do("PATCH", acme, object{"fields": object{"Score": "high"}}).OK()
		if err := s.Records.Tidy(t.Context()); err != nil {
			t.Fatal(err)
		}
		wantStored(t, s, 3)
		s.Get(acme).Has("[name,custom_fields]", `["Acme",{"Score":"high"}]`)
	})
}

func TestWritesDoNotDuplicateWhatAnImportIsAdding(t *testing.T) {
	t.Parallel()
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		person, acme := s.SignIn(op.Admin), object{"name": "Acme", "domain": "acme.test"}
		card := propose(s.Client, object{"action": "create", "fields": acme})
		_, err := importFile(t.Context(), s.Gate, s.Operator("default"), "companies", twoBatches(t, "name,domain,Score\nAcme,acme.test,5\n"), midway(func() {
			s.Post("/companies", object{"fields": acme}).Refused(503, "import")
			s.Post("/companies/bulk", object{"records": []object{acme}}).Refused(503, "import")
			s.Post("/fields", object{"object": "company", "name": "Score", "type": "text"}).Refused(503, "import")
			person.Post(card+"/approve", nil).Refused(503, "import")
			s.Get(card).Has("status", `"pending"`) // the import may yet fail
			create(s.Client, "companies", object{"name": "Beta"})
			s.Get("/companies").Has("total", "1")
		}))
		if err != nil {
			t.Fatal(err)
		}
		person.Post(card+"/approve", nil).Refused(409, "stale")
		only(s.Client, "companies", "acme")
		s.Get("/companies").Has("total", "1002")
	})
}

func TestDeletingACompanyKeepsTheLinksThatAnImportMoved(t *testing.T) {
	t.Parallel()
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		old := create(s.Client, "companies", object{"name": "Old"})
		ann := create(s.Client, "contacts", object{"name": "Ann", "email": "ann@mail.test", "company_id": old})
		file := twoBatches(t, "name,email,company\nAnn,ann@mail.test,New\n")
		_, err := importFile(t.Context(), s.Gate, s.Operator("default"), "contacts", file, midway(func() {
			s.Do("DELETE", path("companies", old), nil).OK()
			s.Get(path("contacts", ann)).Has("company_id", "null")
		}))
		if err != nil {
			t.Fatal(err)
		}
		s.Get(path("contacts", ann)).Has("company_name", `"New"`)
		s.Get("/companies").Has("total", "1")
	})
}

func TestAnImportThatLostItsPlaceLeavesTheNextAlone(t *testing.T) {
	t.Parallel()
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		c := s.Operator("default")
		file := twoBatches(t, "name\n")
		_, err := importFile(t.Context(), s.Gate, c, "companies", file, func(done, _ int) {
			if done == 0 {
				return
			}
			// What another server's import has done once it has swept this one away and added its fields.
			for _, statement := range []string{
				`UPDATE record_spaces SET importer = 'another' WHERE space = $1`,
				`DELETE FROM records WHERE space = $1`, `DELETE FROM record_history WHERE space = $1`,
				`INSERT INTO record_fields (space, object, number, born, name, kind, choices) VALUES ($1, 1, 1, 1, 'Score', 'number', 'null')`,
			} {
				if _, err := s.DB.Exec(t.Context(), statement, c.Space); err != nil {
					t.Fatal(err)
				}
			}
		})
		if err == nil {
			t.Fatal("the import was published")
		}
		if n, err := store.Value[int](t.Context(), s.DB, `SELECT count(*) FROM record_fields WHERE space = $1`, c.Space); n != 1 {
			t.Errorf("the other import has %d fields (%v), want 1", n, err)
		}
	})
}

func TestAMergeDuringAnImportHolds(t *testing.T) {
	t.Parallel()
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		keep, drop := create(s.Client, "companies", object{"name": "Acme"}), create(s.Client, "companies", object{"name": "Zenith", "industry": "Toys"})
		file := twoBatches(t, "name,city\nAcme,Oslo\nZenith,Rome\n")
		_, err := importFile(t.Context(), s.Gate, s.Operator("default"), "companies", file, midway(func() {
			s.Post(path("companies", drop)+"/merge", object{"into": keep}).OK()
		}))
		if err != nil {
			t.Fatal(err)
		}
		s.Get(path("companies", drop)).Has("[name,city,industry]", `["Acme","Oslo","Toys"]`)
		s.Get("/companies").Has("total", "1001")
		s.Get("/companies?query=z").Has("total", "0")
	})
}

func TestAnImportDoesNotFillAFieldThatAnUndoHasDeleted(t *testing.T) {
	t.Parallel()
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		const rows = "name,Tier\nAcme,gold\n"
		undo := path("imports", load(s.Client, "companies", rows).Get("import_id").Int()) + "/undo"
		name := filepath.Join(t.TempDir(), "records.csv")
		if err := os.WriteFile(name, []byte(rows), 0o600); err != nil {
			t.Fatal(err)
		}
		_, err := importFile(t.Context(), s.Gate, s.Operator("default"), "companies", name, func(done, _ int) {
			if done == 0 { // the file has been read, and nothing is staged yet
				s.SignIn(op.Admin).Post(undo, nil).OK()
			}
		})
		if op.CodeOf(err) != op.CodeConflict {
			t.Errorf("the import gave %v, and the companies %s", err, s.Get("/exports/companies").Body)
		}
		load(s.Client, "companies", rows)
		only(s.Client, "companies", "acme").Has("custom_fields.Tier", `"gold"`)
	})
}

func TestUndoingAnImportKeepsAFieldThatAnotherAddedFirst(t *testing.T) {
	t.Parallel()
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		report, err := importFile(t.Context(), s.Gate, s.Operator("default"), "companies", twoBatches(t, "name,Tier\nAcme,gold\n"), func(done, _ int) {
			if done == 0 {
				load(s.Client, "companies", "name,Tier\nBeta,silver\n")
			}
		})
		if err != nil {
			t.Fatal(err)
		}
		s.SignIn(op.Admin).Post(path("imports", report.ID)+"/undo", nil).OK()
		only(s.Client, "companies", "beta").Has("custom_fields.Tier", `"silver"`)
	})
}
