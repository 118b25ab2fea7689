package access_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"errand/internal/app"
	"errand/internal/app/apptest"
	"errand/internal/core/access"
	"errand/internal/core/op"
	"errand/internal/core/store"
	"errand/internal/core/store/storetest"
)

func TestKeyIsShownOnceAndRevokedAtOnce(t *testing.T) {
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		created := s.Post("/keys", `{"name":"bot"}`).OK().Has("caps", `{"run_usd":null,"day_usd":20,"month_usd":null}`)
		text := created.Get("key").Str
		bot := s.As(text)
		bot.Get("/whoami").OK().Has("key_name", `"bot"`).Has("role", `"member"`)
		stored, err := store.Value[string](t.Context(), s.DB, `SELECT hash || hint FROM keys WHERE name = 'bot'`)
		if err != nil || !strings.HasPrefix(text, "fn_live_") || strings.Contains(stored+s.Get("/keys").OK().Body, text[8:20]) {
			t.Errorf("%s is stored as %s (%v)", text, stored, err)
		}
		path := "/keys/" + created.Get("id").Raw
		s.TestMode().Do(http.MethodDelete, path, nil).Refused(404, "Key not found")
		s.Stranger().Do(http.MethodDelete, path, nil).Refused(404, "Key not found")
		s.Do(http.MethodDelete, path, nil).OK()
		bot.Get("/whoami").Refused(401, "revoked")
		s.Get("/audit?outcome=unauthorized").Has("entries.#.actor", `["bot"]`)
	})
}

func TestRevocationByAnotherProcessHolds(t *testing.T) {
	storetest.Locations(t, func(t *testing.T, at storetest.Location) {
		s := apptest.Start(t, at)
		created := s.Post("/keys", `{"name":"bot"}`).OK()
		bot := s.As(created.Get("key").Str)
		bot.Get("/whoami").OK()
		other, err := app.Open(t.Context(), apptest.Config(at))
		if err != nil {
			t.Fatal(err)
		}
		defer other.Close()
		if err := other.Access.Revoke(t.Context(), created.Get("id").Int()); err != nil {
			t.Fatal(err)
		}
		time.Sleep(time.Second) // the promise itself; a slow machine only waits longer
		bot.Get("/whoami").Refused(401, "revoked")
	})
}

func TestKeyExpiresAndKeepsItsRate(t *testing.T) {
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		slow := s.NewKey(access.NewKey{Name: "slow", RatePerMinute: 1, ExpiresAt: store.In(time.Hour)})
		slow.Get("/whoami").OK()
		if reply := slow.Get("/whoami").Refused(429, "1 calls a minute"); reply.Header.Get("Retry-After") == "" {
			t.Error("no Retry-After")
		}
		if _, err := s.DB.Exec(t.Context(), `UPDATE keys SET expires_at = $1 WHERE name = 'slow'`, store.Now()); err != nil {
			t.Fatal(err)
		}
		s.Access.Forget()
		slow.Get("/whoami").Refused(401, "expired")
	})
}

func TestKeyCannotMakeAStrongerOne(t *testing.T) {
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		parent := s.As(s.Post("/keys", `{"name":"parent","role":"admin","scopes":["keys.manage","agent.use","companies.view"],
			"caps":{"run_usd":1,"day_usd":5},"rate_per_minute":1000,"expires_at":"2999-01-01T00:00:00Z"}`).OK().Get("key").Str)
		for ask, want := range map[string]string{
			`"scopes":["research.run"]`:           "research.run",
			`"desk_scopes":["contacts.view"]`:     "contacts.view",
			`"caps":{"day_usd":6}`:                "higher caps",
			`"mode":"test"`:                       "another mode",
			`"role":"owner"`:                      "higher role",
			`"rate_per_minute":1001`:              "higher rate",
			`"expires_at":"3000-01-01T00:00:00Z"`: "longer life",
		} {
			parent.Post("/keys", `{"name":"child",`+ask+`}`).Refused(403, want)
		}
		parent.Post("/keys", `{"name":"child","caps":{"day_usd":null}}`).OK().
			Has("scopes", `["agent.use","companies.view"]`).Has("caps", `{"run_usd":1,"day_usd":5,"month_usd":null}`).
			Has("rate_per_minute", `1000`).Has("expires_at", `"2999-01-01T00:00:00Z"`)
	})
}

func TestSomeScopesAreNeverOrOnlyOnRequestAKeys(t *testing.T) {
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		scopes := s.NewKey(access.NewKey{Role: op.Owner}).Get("/whoami").Get("scopes").Raw
		for _, name := range (op.PersonOnly | op.OptIn).Names() {
			if strings.Contains(scopes, name) {
				t.Errorf("an owner's key has %s", name)
			}
		}
		s.Post("/keys", `{"name":"k","role":"admin","scopes":["changes.approve"]}`).Refused(400, "signed-in people")
		s.Post("/keys", `{"name":"k","scopes":["records.write"]}`).Refused(400, "ask for a higher role")
		s.Post("/keys", `{"name":"k","scopes":["everything"]}`).Refused(400, "the scopes are agent.use")
		external := s.Post("/keys", `{"name":"k","desk_scopes":["companies.view"]}`).OK().Has("scopes", `["agent.use","desk.chat"]`)
		s.As(external.Get("key").Str).Get("/whoami").Refused(403, "only chats")
	})
}

func TestKeysAndMembersArePaged(t *testing.T) {
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		owner := s.SignIn(op.Owner)
		for _, name := range []string{"revoked", "expired", "older", "newer"} {
			id := owner.Post("/keys", access.NewKey{Name: name}).OK().Get("id").Raw
			owner.Post("/members", access.Invite{Email: name + "@example.com"}).OK()
			if name == "revoked" {
				owner.Do(http.MethodDelete, "/keys/"+id, nil).OK()
			}
		}
		if _, err := s.DB.Exec(t.Context(), `UPDATE keys SET expires_at = $1 WHERE name = 'expired'`, store.In(-time.Minute)); err != nil {
			t.Fatal(err)
		}
		owner.Get("/keys?state=ended").Has("[keys.#.name,truncated]", `[["expired","revoked"],false]`)
		page := owner.Get("/keys?state=active&limit=1").Has("[keys.#.name,truncated]", `[["newer"],true]`)
		owner.Get("/keys?limit=2&cursor="+page.Get("next_cursor").Str).Has("keys.#.name", `["older","expired"]`)
		page = owner.Get("/members?limit=1").Has("members.#.email", `["newer@example.com"]`)
		owner.Get("/members?limit=1&cursor="+page.Get("next_cursor").Str).Has("members.#.email", `["older@example.com"]`)
	})
}
