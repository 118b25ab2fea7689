package audit_test

import (
	"testing"
	"time"

	"errand/internal/app/apptest"
	"errand/internal/core/access"
	"errand/internal/core/ledger"
	"errand/internal/core/op"
	"errand/internal/core/store"
)

func TestEveryCallIsListedWithItsOutcome(t *testing.T) {
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		bot := s.NewKey(access.NewKey{Name: "bot"})
		id := bot.Get("/whoami").OK().Header.Get("X-Request-Id")
		bot.Get("/audit").Refused(403, "audit.view")
		bot.CallFails("whoami", `{"x":1}`)
		bot.RPC("tools/call", `{"name":"no\u0000such"}`)
		s.Get("/audit?actor=bot").
			Has("entries.#.operation", `["nosuch","whoami","list_audit","whoami"]`).
			Has("entries.#.outcome", `["not_found","invalid_request","insufficient_scope","ok"]`).
			Has("entries.#.via", `["mcp","mcp","rest","rest"]`).
			Has("entries.3.request_id", `"`+id+`"`)
		s.Get("/audit?actor=bot&outcome=failed").Has("entries.#", "3")
		if _, err := op.Do(t.Context(), s.Gate, s.Operator(access.DefaultWorkspace), op.ViaDashboard, ledger.WhoamiOp, nil); err != nil {
			t.Fatal(err)
		}
		s.Get("/audit?via=dashboard").Has("entries.#", "1")
		s.Get("/audit?via=dashboard&hide_browsing=true").Has("entries.#", "0")
		s.TestMode().Get("/audit?actor=bot").Has("entries", "[]")
	})
}

func TestChangeIsStoredBeforeItIsAnswered(t *testing.T) {
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		id := s.Post("/credits", `{"amount_usd":1}`).OK().Header.Get("X-Request-Id")
		if name, err := store.Value[string](t.Context(), s.DB, `SELECT operation FROM audit WHERE request_id = $1`, id); name != "add_credit" {
			t.Errorf("got %q, %v", name, err)
		}
	})
}

func TestOldEntriesArePurged(t *testing.T) {
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		s.Audit.Flush()
		if _, err := s.DB.Exec(t.Context(), `UPDATE audit SET at = $1`, store.In(-91*24*time.Hour)); err != nil {
			t.Fatal(err)
		}
		s.Audit.Record(t.Context(), op.Event{Identity: s.Operator(access.DefaultWorkspace).Identity, Name: "kept", At: time.Now().AddDate(0, 0, -89), Durable: true})
		if err := s.Audit.Purge(t.Context()); err != nil {
			t.Fatal(err)
		}
		s.Get("/audit").Has("entries.#.operation", `["kept"]`)
	})
}
