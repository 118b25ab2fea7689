package agent_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"errand/internal/app/apptest"
	"errand/internal/base/fit"
	"errand/internal/core/access"
	"errand/internal/core/op"
	"errand/internal/core/store"
	"errand/internal/core/store/storetest"
)

func TestTheCallLogKeepsFailuresAndValuesOnlyWhenAsked(t *testing.T) {
	t.Parallel()
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		api := newAPI(t)
		path := newAgent(s.Client, lookup("find", api.URL))
		bot := s.NewKey(access.NewKey{Name: "bot", Agent: idOf(path)}).At(path + "/mcp")
		latest := func() apptest.Reply {
			return s.Get("/calls/" + s.Get("/calls?agent_id="+idOf(path)).Get("calls.0.id").Raw).OK()
		}

		bot.Call("find", `{"id": "private"}`)
		latest().Has("ok", "true").Has("status_code", "200").Has("error", "null").Has("actor", `"bot"`).Has("arguments", "").Has("reply", "")
		bot.CallFails("find", `{"id": "missing"}`)
		failure := latest().Has("error", `"HTTP 404"`).Has("method", `"GET"`).Has("url", `"`+api.URL+`/orders"`).Has("arguments", "")
		if reply := failure.Get("reply").Str; !strings.Contains(reply, `"auth": "**********"`) {
			t.Errorf("the reply is %q", reply)
		}
		s.Do("PATCH", path, `{"log_values": true}`).OK()
		bot.Post(path+"/tools/find", `{"arguments": {"id": "7"}}`).OK()
		latest().Has("arguments", `{"id":"7"}`).Has("via", `"rest"`)
		s.Get("/calls?ok=false").Has("calls.#.tool", `["find"]`)
		s.NewKey(access.NewKey{Role: op.Viewer}).Get("/calls").Refused(403, "agents.manage")

		if _, err := s.DB.Exec(t.Context(), `UPDATE audit SET at = $1`, store.In(-31*24*time.Hour)); err != nil {
			t.Fatal(err)
		}
		if err := s.Audit.Purge(t.Context()); err != nil {
			t.Fatal(err)
		}
		s.Get("/calls").Has("calls", "[]")
		s.Get("/audit?operation=find").Has("entries.#", "3")
		if kept, err := store.Value[int](t.Context(), s.DB, `SELECT COUNT(detail) FROM audit`); err != nil || kept != 0 {
			t.Errorf("%d details are left, %v", kept, err)
		}
	})
}

func TestTheAuditLogSaysWhyWithoutTheCallersValues(t *testing.T) {
	t.Parallel()
	s, api := apptest.Start(t, storetest.SQLite(t)), newAPI(t)
	path := newAgent(s.Client, lookup("find", api.URL))
	name := s.Get(path).Get("name").Raw
	s.Post("/agents", `{"name": `+name+`}`).Refused(409, "already")
	s.Post("/agents", `{"title": "a"}`).Refused(400, "Unknown")
	s.Post(path+"/functions", `{"functions": [`+lookup("find", api.URL)+`]}`).Refused(409, "already")
	s.Post("/tools/test", `{"agent_id": "`+idOf(path)+`", "name": "find", "arguments": {"id": "missing"}}`).OK()
	entries := s.Get("/audit?outcome=failed").Has("entries.0.operation", `"test_function"`).Has("entries.0.message", `"HTTP 404"`).
		Has("entries.1.message", `"The agent already has a function named …; choose another name, or replace it"`).
		Has("entries.3.message", `"There is already an agent named \"…\""`)
	if message := entries.Get("entries.2.message").Str; !strings.HasPrefix(message, `Unknown argument "title"`) {
		t.Errorf("the message is %q", message)
	}
}

func TestAVersionIsRestoredWithItsCredentials(t *testing.T) {
	t.Parallel()
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		api := newAPI(t)
		path := newAgent(s.Client, lookup("find", api.URL))
		editor := s.NewKey(access.NewKey{Name: "editor"})
		editor.Post(path+"/functions", `{"replace": true, "functions": [`+strings.Replace(lookup("find", api.URL), "Finds an", "Gets an", 1)+`]}`).OK()
		editor.Do("DELETE", path+"/functions/find", nil).OK()
		versions := s.Get(path+"/versions").Has("versions.#.version", "[4,3,2,1]").Has("versions.1.actor", `"editor"`).
			Has("versions.0.changes", `[{"action":"remove","object":"function","name":"find"}]`).
			Has("versions.1.changes.0.fields", `[{"field":"description","before":"Finds an order.","after":"Gets an order."}]`)
		if strings.Contains(versions.Body, "hush") {
			t.Errorf("a credential is in %s", versions.Body)
		}
		s.Post(path+"/versions/9/restore", nil).Refused(404, "no version 9")
		s.Post(path+"/versions/2/restore", nil).OK().Has("version", "5")
		s.Do("PATCH", path, `{}`).OK().Has("version", "6")
		s.Post(path+"/versions/6/restore", nil).OK()
		s.Get(path+"/versions?limit=1").Has("versions.#.version", "[5]")
		s.At(path+"/mcp").Call("find", `{"id": "1"}`)
		api.saw(t, "GET /orders?id=1 ["+token+"]")
	})
}

func TestARestoreKeepsTheGateOfARenamedFunction(t *testing.T) {
	t.Parallel()
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		path := newAgent(s.Client, refund("https://a.test", ""), lookup("find", "https://a.test"))
		renamed := strings.Replace(refund("https://a.test", gated), `"refund"`, `"pay_back"`, 1)
		s.Post(path+"/functions", `{"renames": "refund", "functions": [`+renamed+`]}`).OK()
		const gates = "tools_config.api_tools.tools_params.[refund.needs_approval,find.needs_approval]"
		s.Post(path+"/versions/2/restore", nil).OK().Has(gates, "[true]").Has("warnings.#", "1")
		s.Post(path+"/versions/2/restore", `{"remove_gates": true}`).OK().Has(gates, "[]")
	})
}

func TestAnEditOfAnOutdatedFunctionIsAConflict(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, storetest.SQLite(t))
	path := newAgent(s.Client, refund("https://a.test", ""), lookup("find", "https://a.test"))
	replace := func(function string) string { return `{"replace": true, "functions": [` + function + `]}` }
	slow := s.NewKey(access.NewKey{})
	slow.Get(path).OK()
	s.Post(path+"/functions", replace(refund("https://a.test", gated))).OK()
	slow.Post(path+"/functions", replace(refund("https://b.test", ""))).Refused(409, "since this key read version 2").
		Has("error.versions.0.changes.0.fields", `[{"field":"value.needs_approval","after":true}]`)
	slow.Post(path+"/functions", replace(lookup("find", "https://b.test"))).OK()
}

func TestARenamedDraftIsTestedWithItsOwnToken(t *testing.T) {
	t.Parallel()
	s, api, elsewhere := apptest.Start(t, storetest.SQLite(t)), newAPI(t), newAPI(t)
	path := newAgent(s.Client, lookup("find", api.URL), strings.Replace(lookup("other", api.URL), token, "Bearer other-token", 1))
	try := func(name, url string) apptest.Reply {
		draft := strings.Replace(lookup(name, url), token, "**********", 1)
		return s.Post("/tools/test", `{"agent_id": "`+idOf(path)+`", "name": "find", "function": `+draft+`, "arguments": {"id": "1"}}`).OK()
	}
	try("renamed", api.URL)
	try("other", api.URL)
	api.saw(t, "GET /orders?id=1 ["+token+"]", "GET /orders?id=1 ["+token+"]")
	try("renamed", elsewhere.URL).Has("warnings.#", "1")
	elsewhere.saw(t, "GET /orders?id=1 []")
}

func TestDeletingAnAgentRevokesItsKeysAndVoidsItsCards(t *testing.T) {
	t.Parallel()
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		path := newAgent(s.Client, refund("https://a.test", gated))
		key := s.NewKey(access.NewKey{Agent: idOf(path)})
		card := callRefund(key, path, `{"id": "1"}`, `{"from_number": "5"}`).Get("body.approval_id").Raw
		s.Do("DELETE", path, nil).OK()
		key.Get(path).Refused(401, "revoked")
		s.Get("/approvals/"+card).Has("status", `"stale"`)
	})
}

func TestPicturesAndPagingReachAModel(t *testing.T) {
	t.Parallel()
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body := "GIF89a\x00"
		if r.FormValue("id") == "list" {
			w.Header().Set("Link", `</orders?page=2>; rel="next"`)
			body = "[" + strings.Repeat("1,", fit.Reply/2-2) + "1]"
		}
		_, _ = w.Write([]byte(body))
	}))
	defer api.Close()
	s := apptest.Start(t, storetest.SQLite(t))
	tools := s.At(newAgent(s.Client, lookup("find", api.URL)) + "/mcp")
	tools.RPC("tools/call", `{"name": "find", "arguments": {"id": "picture"}}`).Has("result.content.1", `{"type":"image","mimeType":"image/gif","data":"R0lGODlhAA=="}`)
	texts := tools.RPC("tools/call", `{"name": "find", "arguments": {"id": "list"}}`).Get("result.content.#.text").Array()
	if len(texts) != 2 || !fit.Valid([]byte(texts[0].Str)) || !strings.Contains(texts[1].Str, "page=2") || len(texts[0].Str+texts[1].Str) > fit.Reply {
		t.Errorf("got %.200v", texts)
	}
}
