package upstream_test

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"errand/internal/app/apptest"
)

func TestMain(m *testing.M) { apptest.Main(m) }

// shop is an MCP server with sessions, as before 2026, or without.
type shop struct {
	*httptest.Server
	mcp     *mcp.Server
	handler atomic.Pointer[http.Handler]
	refunds atomic.Int64
}

func newShop(t *testing.T, stateless bool) *shop {
	s := &shop{mcp: mcp.NewServer(&mcp.Implementation{Name: "shop", Version: "1"}, nil)}
	s.offer("orders.find", "Finds an order.", true, func(_ context.Context, r *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return text(string(r.Params.Arguments) + r.Extra.Header.Get("Authorization")), nil
	})
	s.offer("refund", "Refunds an order.", false, func(_ context.Context, r *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		s.refunds.Add(1)
		return text(string(r.Params.Arguments)), nil
	})
	s.restart(stateless)
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { (*s.handler.Load()).ServeHTTP(w, r) }))
	t.Cleanup(sync.OnceFunc(func() {
		s.CloseClientConnections()
		s.Close()
	}))
	return s
}

// restart forgets every session.
func (s *shop) restart(stateless bool) {
	options := &mcp.StreamableHTTPOptions{Stateless: stateless, JSONResponse: stateless, PropagateRequestCancellation: true}
	s.handler.Store(new(http.Handler(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return s.mcp }, options))))
}

func (s *shop) offer(name, description string, readOnly bool, handler mcp.ToolHandler) {
	schema := json.RawMessage(`{"type":"object","properties":{"id":{"type":"integer"}}}`)
	s.mcp.AddTool(&mcp.Tool{Name: name, Description: description, InputSchema: schema, Annotations: &mcp.ToolAnnotations{ReadOnlyHint: readOnly}}, handler)
}

func (s *shop) answers(name string, result *mcp.CallToolResult) {
	s.offer(name, "Answers.", true, func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) { return result, nil })
}

func text(text string) *mcp.CallToolResult {
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}
}

// connect makes an agent with one server, whose members are given, and returns the agent's path and a client of its tools.
func connect(c *apptest.Client, members string) (string, *apptest.Client) {
	path := "/agents/" + c.Post("/agents", `{"name": "helper"}`).OK().Get("id").Str
	c.Post(path+"/servers", `{"name": "shop", `+members+`}`).OK()
	return path, c.At(path + "/mcp")
}

// result is a whole MCP result.
func result(c *apptest.Client, tool, arguments string) apptest.Reply {
	return c.RPC("tools/call", `{"name": "`+tool+`", "arguments": `+arguments+`}`).OK()
}

func says(t *testing.T, reply apptest.Reply, want string) {
	t.Helper()
	if got := reply.Get("result.content.0.text").Str; !strings.Contains(got, want) {
		t.Fatalf("want %q in %.1000s", want, reply.Body)
	}
}
