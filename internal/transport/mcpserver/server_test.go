package mcpserver_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"errand/internal/app/apptest"
	"errand/internal/core/access"
	"errand/internal/core/op"
	"errand/internal/core/store/storetest"
	"errand/internal/transport/mcpserver"
)

var revisions = []string{"2025-03-26", "2025-06-18", "2025-11-25", "2026-07-28"}

// start adds tools that answer in each of the ways a tool can.
func start(t *testing.T) *apptest.Server {
	s := apptest.Start(t, storetest.SQLite(t))
	s.Gate.Add(
		op.Dynamic(op.Spec{Name: "mirror", Provenance: op.APIResponse}, []byte(`{"type":"object"}`), func(_ context.Context, r *op.Request) (op.Content, error) {
			return op.Content{Text: fmt.Appendf(nil, "<\"\\\n\x01\xff é\u2028> %s %s", r.Input, r.Variables)}, nil
		}),
		op.Dynamic(op.Spec{Name: "picture"}, []byte(`{"type":"object"}`), func(context.Context, *op.Request) (op.Content, error) {
			picture := []byte(`{"type":"image","mimeType":"image/png","data":"AAEC"}`)
			return op.Content{Blocks: []json.RawMessage{picture, op.TextBlock([]byte("A chart."))}, Structured: []byte(`{"n":1}`)}, nil
		}),
		op.Declare("guarded", op.Spec{Tool: true, Scopes: op.AuditView | op.KeysManage, Provenance: op.CRMRecord},
			func(context.Context, *op.Caller, op.None) (op.More, error) { return op.More{NextCursor: "<&>"}, nil }),
	)
	return s
}

// send makes a tools/call as a client of that revision does. Params are members of its params.
func send(c *apptest.Client, revision, id, tool, params string) apptest.Reply {
	meta := `"errand/context":{"n":9007199254740993}`
	c = c.With("Accept", "application/json, text/event-stream").With("Mcp-Protocol-Version", revision)
	if revision >= "2026" {
		c = c.With("Mcp-Method", "tools/call").With("Mcp-Name", tool)
		meta += fmt.Sprintf(`,%q:%q,%q:{}`, mcp.MetaKeyProtocolVersion, revision, mcp.MetaKeyClientCapabilities)
	}
	return c.Post("/mcp", fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"method":"tools/call","params":{"name":%q,"_meta":{%s}%s}}`, id, tool, meta, params))
}

func TestDirectAnswersEqualTheSDKs(t *testing.T) {
	s := start(t)
	for _, revision := range revisions {
		for _, id := range []string{`7`, `"a\"b"`} {
			for _, tool := range []string{"whoami", "mirror", "picture", "guarded"} {
				for _, params := range []string{``, `,"arguments":{}`, `,"arguments":null`, `,"arguments":{"n":9007199254740993}`, `,"arguments":[1]`} {
					var direct, bySDK map[string]any
					send(s.Client, revision, id, tool, params).OK().Into(&direct)
					// A member that the front does not know sends the call to the SDK.
					send(s.Client, revision, id, tool, params+`,"unknown":1`).OK().Into(&bySDK)
					if diff := cmp.Diff(bySDK, direct); diff != "" || direct["result"] == nil {
						t.Errorf("%s %s %s: %v\n%s", revision, tool, params, direct, diff)
					}
				}
			}
		}
	}
}

func TestMissingScopesAre403(t *testing.T) {
	s := start(t)
	narrow := s.NewKey(access.NewKey{Scopes: new(op.ResearchView)})
	for _, revision := range revisions {
		for _, params := range []string{``, `,"unknown":1`} {
			reply := send(narrow, revision, "1", "guarded", params).Refused(403, "lacks").Has("error.data.scopes", `["agent.use","keys.manage","audit.view"]`)
			scopes := "agent.use research.view keys.manage audit.view"
			if revision >= "2026" { // such a client keeps what it was granted by itself
				scopes = "agent.use keys.manage audit.view"
			}
			if challenge := reply.Header.Get("WWW-Authenticate"); !strings.HasPrefix(challenge, `Bearer error="insufficient_scope", scope="`+scopes+`"`) {
				t.Errorf("challenge %s", challenge)
			}
		}
		send(s.Client, revision, "1", "no_such_tool", "").Has("error.code", "-32602")
	}
	batch := `[{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"guarded"}}]`
	if reply := narrow.With("Accept", "application/json, text/event-stream").Post("/mcp", batch); !strings.Contains(reply.Body, `"scopes":["agent.use"`) {
		t.Errorf("a batch is answered %s", reply.Body)
	}
	if tools := narrow.Tools(); len(tools) > 0 {
		t.Errorf("a key without agent.use is offered %v", tools)
	}
	if tools := s.NewKey(access.NewKey{}).Tools(); slices.Contains(tools, "guarded") || !slices.Contains(tools, "whoami") {
		t.Errorf("a member is offered %v", tools)
	}
}

func TestTheArgumentThatGeminiCLIAddsIsIgnored(t *testing.T) {
	s := start(t)
	for _, params := range []string{``, `,"unknown":1`} {
		send(s.Client, "2025-06-18", "1", "whoami", `,"arguments":{"wait_for_previous":true}`+params).Has("result.isError", "")
		text := send(s.Client, "2025-06-18", "1", "mirror", `,"arguments":{"wait_for_previous":true,"a":"wait_for_previous"}`+params).Get("result.content.0.text").Str
		if !strings.Contains(text, ` {"a":"wait_for_previous"} `) {
			t.Errorf("the tool got %s", text)
		}
	}
}

func TestANotificationCancelsACall(t *testing.T) {
	s := start(t)
	started := make(chan struct{})
	s.Gate.Add(op.Dynamic(op.Spec{Name: "wait"}, []byte(`{"type":"object"}`), func(ctx context.Context, _ *op.Request) (op.Content, error) {
		close(started)
		<-ctx.Done()
		return op.Content{}, ctx.Err()
	}))
	var notifying sync.WaitGroup
	notifying.Go(func() {
		<-started
		s.With("Accept", "application/json, text/event-stream").Post("/mcp", `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":7}}`)
	})
	send(s.Client, "2025-06-18", "7", "wait", "").Has("result.isError", "true")
	notifying.Wait()
}

func TestOtherSitesAndStrangersAreKeptOut(t *testing.T) {
	s := start(t)
	s.With("Origin", "https://other.example").RPC("tools/list", nil).Refused(403, "Origin")
	s.With("Origin", "http://localhost:6274").RPC("tools/list", nil).OK()
	challenge := s.As("").RPC("tools/list", nil).Refused(401, "Send a key").Header.Get("WWW-Authenticate")
	if !strings.HasSuffix(challenge, `resource_metadata="`+s.URL+`/.well-known/oauth-protected-resource/mcp"`) || strings.Contains(challenge, "error=") {
		t.Errorf("challenge %s", challenge)
	}
	s.Post("/mcp", "["+strings.Repeat(`{"jsonrpc":"2.0","id":1,"method":"tools/list"},`, 20)+"{}]").Refused(413, "at most 20")
	s.Post("/mcp", strings.Repeat(" ", op.DefaultMaxBody+1)).Refused(413, "limit")
}

type bearer string

func (b bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+string(b))
	return http.DefaultTransport.RoundTrip(r)
}

func bridged(t *testing.T, url, key string) mcp.Transport {
	fromClient, toBridge := io.Pipe()
	fromBridge, toClient := io.Pipe()
	go func() {
		bridge := &mcpserver.Bridge{Client: http.DefaultClient, URL: url + "/mcp", Key: key}
		toClient.CloseWithError(bridge.Run(t.Context(), fromClient, toClient))
	}()
	return &mcp.IOTransport{Reader: fromBridge, Writer: toBridge}
}

func TestOfficialClientOverHTTPAndStdio(t *testing.T) {
	s := start(t)
	client := mcp.NewClient(&mcp.Implementation{Name: "test", Version: "1"}, nil)
	for _, revision := range revisions {
		for _, transport := range []mcp.Transport{
			&mcp.StreamableClientTransport{Endpoint: s.URL + "/mcp", HTTPClient: &http.Client{Transport: bearer(s.Token)}},
			bridged(t, s.URL, s.Token),
		} {
			session, err := client.Connect(t.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: revision})
			if err != nil {
				t.Fatalf("%s over %T: %v", revision, transport, err)
			}
			if list, err := session.ListTools(t.Context(), nil); err != nil || list.Tools[0].Name != "whoami" || list.CacheScope != "private" {
				t.Errorf("%s over %T: %v, %v", revision, transport, list, err)
			}
			result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "whoami"})
			if text, _ := json.Marshal(result); err != nil || !strings.Contains(string(text), `"balance_usd":10`) {
				t.Errorf("%s over %T: %s, %v", revision, transport, text, err)
			}
			_ = session.Close()
		}
	}
	if _, err := client.Connect(t.Context(), bridged(t, s.URL, "fn_live_wrong"), nil); err == nil || !strings.Contains(err.Error(), "not valid") {
		t.Errorf("a wrong key over stdio: %v", err)
	}
}
