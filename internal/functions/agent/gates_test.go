package agent_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"errand/internal/app/apptest"
	"errand/internal/core/access"
	"errand/internal/core/op"
	"errand/internal/core/store/storetest"
)

const gated = `, "needs_approval": true`

func callRefund(c *apptest.Client, path, arguments, context string) apptest.Reply {
	return c.Post(path+"/tools/refund", fmt.Sprintf(`{"arguments": %s, "context": %s}`, arguments, context)).OK()
}

func TestAnAgentsKeyReadsOnlyItsOwnAgentsCards(t *testing.T) {
	t.Parallel()
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		own, other := newAgent(s.Client, refund("https://a.test", gated)), newAgent(s.Client, refund("https://a.test", gated))
		s.Do("PATCH", own, `{"tools_config": {"builtin_tools": ["get_approval", "propose_change"]}}`).OK()
		key := s.NewKey(access.NewKey{Agent: idOf(own)})
		proposal := `{"object": "company", "action": "create", "fields": {"name": "Acme"}, "reason": "New."}`
		read := func(card string) apptest.Reply {
			return key.Post(own+"/tools/get_approval", `{"arguments": {"approval_id": `+card+`}}`)
		}
		read(callRefund(s.Client, own, `{"id": "1"}`, `{"from_number": "1"}`).Get("body.approval_id").Raw).OK()
		read(key.At(own+"/mcp").Call("propose_change", proposal).Get("approval_id").Raw).OK()
		read(callRefund(s.Client, other, `{"id": "1"}`, `{"from_number": "1"}`).Get("body.approval_id").Raw).Refused(404, "No card")
		read(s.Post("/approvals", proposal).OK().Get("approval_id").Raw).Refused(404, "No card")
		s.Get("/approvals").Has("total", "4")
	})
}

func TestTheSameGatedCallGetsTheSameCard(t *testing.T) {
	t.Parallel()
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		api := newAPI(t)
		path := newAgent(s.Client, refund(api.URL, gated))
		card := func(arguments, context string) string {
			return callRefund(s.Client, path, arguments, context).Get("body.approval_id").Raw
		}
		var callers sync.WaitGroup
		for i := range 8 {
			callers.Go(func() {
				card(`{"id":`+strings.Repeat(" ", i)+`"1"}`, fmt.Sprintf(`{"call_id": "c%d", "from_number": "5"}`, i))
			})
		}
		callers.Wait()
		card(`{"id": 1}`, `{"from_number": "5"}`)
		first := s.Get("/approvals").Has("total", "1").Get("approvals.0.approval_id").Raw
		if card(`{"id": "2"}`, `{"from_number": "5"}`) == first || card(`{"id": "1"}`, `{"from_number": "6"}`) == first {
			t.Error("another call got the same card")
		}
		s.SignIn(op.Admin).Post("/approvals/"+first+"/approve", nil).OK().Has("problem", "")
		api.saw(t, `POST /refunds [] {"id":"1","by":"5"}`)
		second := card(`{"id": "1"}`, `{"from_number": "5"}`)
		if _, err := s.DB.Exec(t.Context(), `UPDATE approvals SET expires_at = 1`); err != nil {
			t.Fatal(err)
		}
		if third := card(`{"id": "1"}`, `{"from_number": "5"}`); second == first || third == second {
			t.Errorf("a decided or expired card was given again: %s, %s, %s", first, second, third)
		}
	})
}

func TestACallIsOnRecordBeforeItEnds(t *testing.T) {
	t.Parallel()
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		api := newAPI(t)
		api.hold = make(chan struct{})
		release := sync.OnceFunc(func() { close(api.hold) })
		defer release()
		held, plain := newAgent(s.Client, refund(api.URL, gated)), newAgent(s.Client, refund(api.URL, ""))
		card := "/approvals/" + callRefund(s.Client, held, `{"id": "1"}`, `{"from_number": "5"}`).Get("body.approval_id").Raw
		admin := s.SignIn(op.Admin)
		var calls sync.WaitGroup
		calls.Go(func() { admin.Post(card+"/approve", nil).OK() })
		calls.Go(func() { callRefund(s.Client, plain, `{"id": "1"}`, `{"from_number": "5"}`) })
		apptest.Eventually(t, "the approval and both calls are audited", func() bool { return s.Get("/audit?outcome=unfinished").Get("entries.#").Int() == 3 })
		if problem := s.Get(card).Get("problem").Str; !strings.Contains(problem, "no outcome is known") {
			t.Errorf("the card says %q", problem)
		}

		if _, err := s.DB.Exec(t.Context(), `UPDATE approvals SET decided_at = 1`); err != nil {
			t.Fatal(err)
		}
		if err := s.Approvals.FailUnfinished(t.Context()); err != nil {
			t.Fatal(err)
		}
		s.Get(card).Has("status", `"failed"`)

		release()
		calls.Wait()
		s.Get("/audit?outcome=unfinished").Has("entries", "[]")
		s.Get("/audit?operation=approve").Has("entries.#.outcome", `["ok"]`)
		s.Get(card).Has("status", `"approved"`).Has("problem", "")
	})
}

func TestReplacingAFunctionKeepsWhatItsSourceCannotSay(t *testing.T) {
	t.Parallel()
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		path := newAgent(s.Client, `{"name": "post_refunds", "description": "Refunds.", "pre_call_message": "Refunding.",
			"parameters": {"type": "object", "properties": {"amount": {"type": "number", "maximum": 50}, "note": {"type": "string"}}, "required": ["amount"]},
			"value": {"method": "POST", "url": "https://a.test/refunds", "api_token": "Bearer old-token", "headers": {"X-Old": "1"},
				"param": {"amount": "%(amount)f", "note": "%(note)s"}, "timeout_s": 30, "response_filter": ".id", "needs_approval": true}}`)
		pasted := s.Post("/tools/from-curl", map[string]string{
			"curl": `curl https://a.test/v2/refunds -H 'Authorization: Bearer new-token' --json '{"amount": 2.5, "note": "x"}'`,
		}).OK().Get("function").Raw
		s.Post(path+"/functions", `{"replace": true, "dry_run": true, "functions": [`+pasted+`]}`).OK().
			Has(`changes.0.fields.#.field`, `["key","value.url","value.api_token","value.headers.Accept","value.headers.X-Old"]`).
			Has(`changes.0.fields.2`, `{"field":"value.api_token","before":"**********","after":"**********"}`)
		s.Get(path).Has("version", "2")
		s.Get("/audit?operation=save_functions").Has("entries.#.dry_run", "[true]")

		const gate = "tools_config.api_tools.tools_params.post_refunds.needs_approval"
		s.Post(path+"/functions", `{"replace": true, "functions": [`+pasted+`]}`).OK().Has(gate, "true")
		s.Post(path+"/functions", `{"renames": "post_refunds", "functions": [`+pasted+`]}`).OK().Has(gate, "true")
		s.Do("PATCH", path, `{"tools_config": {"api_tools": {"tools": [`+pasted+`], "tools_params": {"post_refunds": {"method": "POST", "url": "https://a.test"}}}}}`).
			OK().Has(gate, "true")
		open := strings.Replace(pasted, `"method"`, `"needs_approval":false,"method"`, 1)
		ungated := s.Post(path+"/functions", `{"replace": true, "functions": [`+open+`]}`).OK().Has(gate, "false").Get("version").Raw
		s.Post(path+"/versions/2/restore", nil).OK().Has(gate, "true")
		s.Post(path+"/versions/"+ungated+"/restore", nil).OK().Has(gate, "true")
		s.Post(path+"/versions/"+ungated+"/restore", `{"remove_gates": true}`).OK().Has(gate, "false")
	})
}

func TestAnImportWithoutItsSecretKeepsTheOldOne(t *testing.T) {
	t.Parallel()
	s, api := apptest.Start(t, storetest.SQLite(t)), newAPI(t)
	function := func(version, members string) string {
		return fmt.Sprintf(`{"name": "find", "description": "Finds.", "value": {"method": "GET", "url": "%s/%s", %s}}`, api.URL, version, members)
	}
	path := newAgent(s.Client, function("v1", `"api_token": "`+token+`", "param": {"api_key": "hush-key", "old": "1"}`))
	s.Post(path+"/functions", `{"replace": true, "functions": [`+function("v2", `"credential": "still_to_be_made"`)+`]}`).OK().Has("warnings.#", "1")
	s.Post(path+"/tools/find", `{}`).Has("ok", "true")
	api.saw(t, "GET /v2?api_key=hush-key ["+token+"]")
}
