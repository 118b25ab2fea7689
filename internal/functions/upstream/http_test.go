package upstream_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"errand/internal/app"
	"errand/internal/app/apptest"
	"errand/internal/base/fit"
	"errand/internal/core/access"
	"errand/internal/core/op"
	"errand/internal/core/store/storetest"
	"errand/internal/functions/agent"
	"errand/internal/functions/upstream"
)

func eachKindOfServer(t *testing.T, test func(*testing.T, *apptest.Server, *shop)) {
	for name, stateless := range map[string]bool{"sessions": false, "stateless": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server := newShop(t, stateless)
			test(t, apptest.Start(t, storetest.SQLite(t)), server)
		})
	}
}

func TestAWriteWaitsForAPersonAndAReadDoesNot(t *testing.T) {
	t.Parallel()
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		server := newShop(t, false)
		s.Post("/credentials", fmt.Sprintf(`{"name": "shop", "type": "token", "token": "hush-token-1", "origins": [%q]}`, server.URL)).OK()
		path, _ := connect(s.Client, `"url": "`+server.URL+`", "credential": "shop", "prefix": "shop_"`)
		tools := s.NewKey(access.NewKey{Agent: strings.TrimPrefix(path, "/agents/")}).At(path + "/mcp")
		if got := tools.Tools(); !slices.Equal(got, []string{"shop_orders_find", "shop_refund", "get_approval"}) {
			t.Fatalf("the tools are %v", got)
		}
		says(t, result(tools, "shop_orders_find", `{"id":9007199254740993}`), `{"id":9007199254740993}Bearer **********`)

		says(t, result(tools, "shop_refund", `{"id": "seven"}`), "arguments.id must be")
		card := tools.Call("shop_refund", `{"id": 7, "approval_reason": "It broke."}`).Has("status", `"pending"`).Get("approval_id").Raw
		tools.Call("shop_refund", `{"id":7}`).Has("approval_id", card)
		s.Get("/approvals/"+card).Has("reason", `"It broke."`).Has("changes.0.after", `{"arguments":{"id":7},"server":"shop","tool":"refund"}`)
		if server.refunds.Load() != 0 {
			t.Fatal("the refund ran before it was approved")
		}
		s.SignIn(op.Admin).Post("/approvals/"+card+"/approve", nil).OK()
		tools.Call("get_approval", `{"approval_id": `+card+`}`).Has("status", `"approved"`).Has("result.body", `{"id":7}`)
		ran := s.Get("/calls?tool=shop_refund&ok=true").Has("calls.#.outcome", `["ok","proposed","proposed"]`).Get("calls.0.id").Raw
		s.Get("/calls/"+ran).Has("approval_id", card).Has("server", `"shop"`)
	})
}

func TestResultsPassThroughBoundedAndScrubbed(t *testing.T) {
	eachKindOfServer(t, func(t *testing.T, s *apptest.Server, server *shop) {
		picture := &mcp.ImageContent{MIMEType: "image/png", Data: []byte{0, 1, 2}}
		server.answers("mixed", &mcp.CallToolResult{
			Content:           []mcp.Content{picture, &mcp.TextContent{Text: "by hush-token-1"}, &mcp.ImageContent{MIMEType: "image/svg+xml", Data: []byte("<svg>hush-token-1")}},
			StructuredContent: json.RawMessage(`{"id":9007199254740993,"token":"hush-token-1"}`),
		})
		long := &mcp.TextContent{Text: strings.Repeat("é", fit.Reply/3)}
		server.answers("long", &mcp.CallToolResult{Content: []mcp.Content{long, picture, long}, StructuredContent: map[string]string{"all": long.Text + long.Text}})
		server.answers("huge", text(strings.Repeat("x", upstream.MaxReplyBytes)))
		server.answers("broken", &mcp.CallToolResult{IsError: true, Content: text("No such order").Content})
		s.Post("/credentials", fmt.Sprintf(`{"name": "shop", "type": "token", "token": "hush-token-1", "origins": [%q]}`, server.URL)).OK()
		path, tools := connect(s.Client, `"url": "`+server.URL+`", "credential": "shop"`)

		result(tools, "mixed", `{}`).Has("result.content.#.type", `["image","text","text"]`).Has("result.content.0.data", `"AAEC"`).
			Has("result.content.1.text", `"by **********"`).Has("result.structuredContent", `{"id":9007199254740993,"token":"**********"}`)
		s.Post(path+"/tools/mixed", `{}`).Has("ok", "true").Has("content.0.data", `"AAEC"`).Has("structured_content.id", "9007199254740993")
		cut := result(tools, "long", `{}`).Has("result.content.#.type", `["text","image"]`).Has("result.structuredContent", "")
		says(t, cut, "[Cut:")
		if len(cut.Get("result.content.0.text").Str) > fit.Reply {
			t.Error("the text passes the limit")
		}
		says(t, result(tools, "huge", `{}`).Has("result.isError", "true"), "The MCP server shop")
		says(t, result(tools, "broken", `{}`).Has("result.isError", "true"), "No such order")
		s.Get("/calls/"+s.Get("/calls?tool=broken").Get("calls.0.id").Raw).Has("reply", `"No such order"`)
	})
}

func TestChangedAndNewToolsAreHeldBackUntilAccepted(t *testing.T) {
	t.Parallel()
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		server := newShop(t, false)
		path, tools := connect(s.Client, `"url": "`+server.URL+`"`)
		card := tools.Call("refund", `{"id": 1}`).Get("approval_id").Raw
		s.Post("/webhooks", fmt.Sprintf(`{"url": %q, "events": ["mcp_tool.changed"]}`, server.URL)).OK()
		server.answers("orders.find", text("changed"))
		server.answers("refund", text("now said to be read-only"))
		server.answers("extra", text("new"))

		says(t, result(tools, "orders_find", `{}`), "held back")
		says(t, result(tools, "orders_find", `{}`), "held back")
		if got := tools.Tools(); !slices.Equal(got, []string{"get_approval"}) {
			t.Fatalf("the tools are %v", got)
		}
		s.Get(path+"/servers").Has("servers.0.differences.#.action", `["add","change","change"]`).
			Has("servers.0.differences.1.fields", `[{"field":"description","before":"Finds an order.","after":"Answers."}]`)
		s.Post(path+"/servers/shop/check", nil).OK().Has("tools.#.held_back", "[true,true]")
		s.Get("/webhooks/deliveries").Has("deliveries.#", "1")
		// Saving the server again is no way to accept it unread.
		s.Post(path+"/servers", `{"name": "shop", "url": "`+server.URL+`", "timeout_s": 5, "replace": true}`).OK().Has("changes.0.fields.#.field", `["timeout_s"]`)
		says(t, result(tools, "orders_find", `{}`), "held back")

		server.offer("extra", "Something else.", true, nil)
		s.Post(path+"/servers/shop/accept", nil).Refused(409, "changed again")
		s.Post(path+"/servers/shop/accept", `{"tools": ["orders.find", "refund"]}`).OK().Has("servers.0.needs_approval", `{"refund":true}`)
		s.Get(path+"/servers").Has("servers.0.differences.#.name", `["extra"]`)
		s.Get("/approvals/"+card).Has("status", `"stale"`)
		says(t, result(tools, "orders_find", `{}`), "changed")
		tools.Call("refund", `{"id": 1}`).Has("status", `"pending"`)
	})
}

func TestToolsCanBePickedByTheNamesThatAreListed(t *testing.T) {
	t.Parallel()
	server, s := newShop(t, true), apptest.Start(t, storetest.SQLite(t))
	path, _ := connect(s.Client, `"url": "`+server.URL+`", "prefix": "shop_", "tools": ["shop_orders_find"]`)
	s.Get(path).Has("servers.0.tools", `["orders.find"]`)
	server.answers("orders.find", text("changed"))
	s.Post(path+"/servers/shop/accept", `{"tools": ["shop_orders_find"]}`).OK().Has("servers.0.pinned.0.description", `"Answers."`)
}

func TestAnExpiredSessionIsReplacedAndNoCallRunsTwice(t *testing.T) {
	t.Parallel()
	server := newShop(t, false)
	s := apptest.Start(t, storetest.SQLite(t))
	path, tools := connect(s.Client, `"url": "`+server.URL+`", "needs_approval": false`)
	result(tools, "refund", `{}`)
	server.restart(false)
	var calls sync.WaitGroup
	for range 8 {
		calls.Go(func() { result(tools, "refund", `{}`).Has("result.isError", "") })
	}
	calls.Wait()

	working := *server.handler.Load()
	broken := new(http.Handler(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); strings.Contains(string(body), "tools/call") {
			server.refunds.Add(1)
		}
		panic(http.ErrAbortHandler)
	})))
	server.handler.Store(broken)
	says(t, result(tools, "refund", `{}`), "may have arrived")
	server.handler.Store(&working)
	result(tools, "refund", `{}`).Has("result.isError", "")
	server.handler.Store(broken)
	if got := s.Post(path+"/tools/refund", `{}`).Get("error").Str; !strings.Contains(got, "may have arrived") {
		t.Errorf("over REST the error is %q", got)
	}
	server.handler.Store(&working)
	result(tools, "refund", `{}`).Has("result.isError", "")
	if got := server.refunds.Load(); got != 13 {
		t.Errorf("13 calls made %d refunds", got)
	}

	server.Close()
	down := result(tools, "refund", `{}`)
	says(t, down, "The MCP server shop cannot be reached")
	if strings.Contains(down.Body, "may have arrived") || len(tools.Tools()) != 2 {
		t.Errorf("a server that is down gives %s, and the tools %v", down.Body, tools.Tools())
	}
}

func TestCancellationReachesTheServer(t *testing.T) {
	eachKindOfServer(t, func(t *testing.T, s *apptest.Server, server *shop) {
		ctx, hangUp := context.WithCancel(t.Context())
		cancelled := make(chan struct{})
		server.offer("wait", "Waits.", true, func(ctx context.Context, _ *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			hangUp()
			<-ctx.Done()
			close(cancelled)
			return nil, ctx.Err()
		})
		path, _ := connect(s.Client, `"url": "`+server.URL+`"`)
		r, _ := http.NewRequestWithContext(ctx, http.MethodPost, s.URL+path+"/tools/wait", strings.NewReader(`{}`))
		r.Header.Set("Authorization", "Bearer "+s.Token)
		if response, err := http.DefaultClient.Do(r); err == nil {
			t.Error("the call was answered", response.Body.Close())
		}
		<-cancelled
	})
}

func TestAFaultyServerIsRefusedAndNothingSaved(t *testing.T) {
	t.Parallel()
	server := newShop(t, true)
	s := apptest.Start(t, storetest.SQLite(t))
	path, _ := connect(s.Client, `"url": "`+server.URL+`", "tools": ["refund"]`)
	at := `"url": "` + server.URL + `"`
	for _, c := range []struct {
		members string
		status  int
		want    string
	}{
		{at, 409, "refund would be the name of both"},
		{at + `, "tools": ["refnud"]`, 400, "not among the tools of other: orders.find, refund"},
		{at + `, "prefix": "b_", "needs_approval": ["refnud"]`, 400, "needs_approval names"},
		{at + `, "needs_approval": "yes"`, 400, "needs_approval must be"},
		{at + `, "prefix": "1"`, 400, "no name that models accept"},
		{at + `, "credential": "missing"`, 404, "missing"},
		{`"url": "` + server.URL + `?api_key=hush"`, 400, "holds a secret"},
		{`"url": "` + s.URL + `/mcp"`, 502, "it needs a credential"},
		{`"command": "touch /tmp/x"`, 400, "--mcp-command"},
		{`"command": "touch", "pinned": [{"name": "a"}]`, 400, "--mcp-command"},
	} {
		s.Post(path+"/servers", `{"name": "other", `+c.members+`}`).Refused(c.status, c.want)
	}
	s.Post(path+"/servers", `{"name": "shop", `+at+`}`).Refused(409, "already has a server")
	s.Get(path).Has("version", "2")

	guarded := apptest.Start(t, storetest.SQLite(t), func(c *app.Config) { c.Egress.AllowNet = nil })
	guarded.Post("/agents", `{"name": "a", "servers": [{"name": "shop", `+at+`}]}`).Refused(400, "--allow-net")
}

func TestAnotherErrandIsReachedWithOAuth(t *testing.T) {
	t.Parallel()
	crm := apptest.Start(t, storetest.SQLite(t))
	s := apptest.Start(t, storetest.SQLite(t))
	crm.Post("/companies", `{"fields": {"name": "Bloom"}}`).OK()
	consent, err := url.Parse(s.Post("/credentials", `{"name": "crm", "type": "oauth2_user", "resource": "`+crm.URL+`/mcp"}`).OK().Get("connect_url").Str)
	if err != nil {
		t.Fatal(err)
	}
	back := crm.SignIn(op.Member).Post("/oauth/consent", map[string]any{"query": consent.RawQuery, "allow": true}).OK().Get("redirect_url").Str
	s.As("").Get(strings.TrimPrefix(back, s.URL)).OK()
	_, tools := connect(s.Client, `"url": "`+crm.URL+`/mcp", "credential": "crm", "tools": ["search_companies"]`)
	result(tools, "search_companies", `{"query": "bloom"}`).Has("result.structuredContent.total", "1")

	if _, err := crm.DB.Exec(t.Context(), `UPDATE tokens SET expires_at = 1 WHERE purpose = $1`, access.OAuthAccess); err != nil {
		t.Fatal(err)
	}
	crm.Access.Forget()
	result(tools, "search_companies", `{"query": "bloom"}`).Has("result.structuredContent.total", "1")
}

func TestTestModeAnswersFromRecordingsAndStartsNothing(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	entry := func(request, response string) string {
		return fmt.Sprintf(`{"request": {"method": "POST", "url": "stdio://files/", "postData": {"text": %q}}, "response": {"status": 200, "content": {"text": %q}}}`,
			`{"jsonrpc": "2.0", "id": 1, `+request+`}`, `{"result": `+response+`}`)
	}
	har := `{"log": {"entries": [` + entry(`"method": "tools/list"`, `{"tools": [{"name": "read", "annotations": {"readOnlyHint": true}}]}`) + `,` +
		entry(`"method": "tools/call", "params": {"name": "read", "arguments": {"path": "a"}}`, `{"content": [{"type": "text", "text": "recorded"}]}`) + `]}}`
	if err := os.WriteFile(filepath.Join(dir, "files.har"), []byte(har), 0o600); err != nil {
		t.Fatal(err)
	}
	started := filepath.Join(dir, "started")
	s := apptest.Start(t, storetest.SQLite(t), func(c *app.Config) {
		c.Recordings, c.Upstream.Commands = dir, map[string]string{"files": "touch " + started}
	})
	_, tools := connect(s.TestMode(), `"command": "files"`)
	says(t, result(tools, "read", `{"path": "a"}`), "recorded")
	says(t, result(tools, "read", `{"path": "b"}`), "no_recording")
	if _, err := os.Stat(started); err == nil {
		t.Error("the command was started")
	}
}

func TestAKeyInThePathIsUsedAndNeverShown(t *testing.T) {
	t.Parallel()
	const key = "ZTk4YjM1NjItOWQ3Yy00YzE5"
	server := newShop(t, true)
	serve := *server.handler.Load()
	server.handler.Store(new(http.StripPrefix("/s/"+key, serve)))
	s := apptest.Start(t, storetest.SQLite(t))
	path, tools := connect(s.Client, `"url": "`+server.URL+`/s/`+key+`/mcp"`)

	shown := server.URL + "/s/**********/mcp"
	s.Get(path).Has("servers.0.url", `"`+shown+`"`)
	s.Post(path+"/servers", `{"name": "shop", "url": "`+shown+`", "timeout_s": 5, "replace": true}`).OK()
	says(t, result(tools, "orders_find", `{"id": 7}`), `{"id":7}`)
	s.Post(path+"/servers", `{"name": "other", "url": "`+shown+`"}`).Refused(400, "Give the whole address")

	export := s.Get(path + "/export").OK()
	file, err := agent.ParseFile([]byte(export.Body))
	if err != nil {
		t.Fatal(err)
	}
	for value, want := range map[string]string{"": shown, key: server.URL + "/s/" + key + "/mcp"} {
		if edit, err := file.Edit(file, func(string) string { return value }); err != nil || edit.Servers[0].URL != want {
			t.Errorf("with the variable set to %q: got %+v, %v", value, edit.Servers, err)
		}
	}

	server.handler.Store(new(http.Handler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.Error(w, "Cannot POST "+r.URL.Path, http.StatusGone)
	}))))
	replies := []apptest.Reply{
		export, result(tools, "orders_find", `{}`), s.Post(path+"/servers/shop/check", `{}`),
		s.Get(path + "/servers").OK(), s.Get(path + "/versions").OK(), s.Get("/calls").OK(),
	}
	for _, reply := range replies {
		if strings.Contains(reply.Body, key) {
			t.Errorf("the key is in %s", reply.Body)
		}
	}
}
