package apptest

import (
	"bytes"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"errand/internal/base/fit"
)

// Client calls a server over HTTP, as one caller. Where a method takes a body or
// arguments, a string or []byte is sent as it is, and anything else as JSON.
type Client struct {
	URL, Token, MCPPath string

	tb     testing.TB
	header http.Header
}

// NewClient calls a server that the test runs in some other way.
func NewClient(tb testing.TB, url, token string) *Client {
	return &Client{tb: tb, URL: url, Token: token, MCPPath: "/mcp"}
}

// As calls with another token; an empty one is no token.
func (c Client) As(token string) *Client {
	c.Token = token
	return &c
}

// At calls another MCP endpoint.
func (c Client) At(mcpPath string) *Client {
	c.MCPPath = mcpPath
	return &c
}

// In reports to another test, such as a subtest.
func (c Client) In(tb testing.TB) *Client {
	c.tb = tb
	return &c
}

// With also sends a header.
func (c Client) With(name, value string) *Client {
	before := c.header
	c.header = http.Header{}
	maps.Copy(c.header, before)
	c.header.Set(name, value)
	return &c
}

func (c *Client) check(err error) {
	c.tb.Helper()
	if err != nil {
		c.tb.Fatal(err)
	}
}

func (c *Client) encode(value any) []byte {
	c.tb.Helper()
	switch value := value.(type) {
	case nil:
		return nil
	case string:
		return []byte(value)
	case []byte:
		return value
	}
	data, err := json.Marshal(value)
	c.check(err)
	return data
}

var noRedirects = &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

// Do sends one request, and follows no redirect.
func (c *Client) Do(method, path string, body any) Reply {
	c.tb.Helper()
	r, err := http.NewRequestWithContext(c.tb.Context(), method, c.URL+path, bytes.NewReader(c.encode(body)))
	c.check(err)
	r.Header.Set("Content-Type", "application/json")
	if c.Token != "" {
		r.Header.Set("Authorization", "Bearer "+c.Token)
	}
	maps.Copy(r.Header, c.header)
	resp, err := noRedirects.Do(r)
	c.check(err)
	defer resp.Body.Close()
	text, err := io.ReadAll(resp.Body)
	c.check(err)
	return Reply{c.tb, resp.StatusCode, resp.Header, string(text)}
}

func (c *Client) Get(path string) Reply {
	c.tb.Helper()
	return c.Do(http.MethodGet, path, nil)
}

func (c *Client) Post(path string, body any) Reply {
	c.tb.Helper()
	return c.Do(http.MethodPost, path, body)
}

// RPC sends one MCP request, as a client of revision 2025-11-25 does.
func (c *Client) RPC(method string, params any) Reply {
	c.tb.Helper()
	message := map[string]any{"jsonrpc": "2.0", "id": 1, "method": method}
	if params != nil {
		message["params"] = json.RawMessage(c.encode(params))
	}
	return c.With("Accept", "application/json, text/event-stream").With("Mcp-Protocol-Version", "2025-11-25").Post(c.MCPPath, message)
}

// Tools names the tools that the caller is offered.
func (c *Client) Tools() (names []string) {
	c.tb.Helper()
	for _, name := range c.RPC("tools/list", nil).OK().Get("result.tools.#.name").Array() {
		names = append(names, name.Str)
	}
	return names
}

// Call calls an MCP tool, and fails the test unless it succeeds. The Reply's Body is the result's text.
func (c *Client) Call(tool string, arguments any) Reply {
	c.tb.Helper()
	return c.callTool(tool, arguments, false)
}

// CallFails is Call for a result with isError.
func (c *Client) CallFails(tool string, arguments any) Reply {
	c.tb.Helper()
	return c.callTool(tool, arguments, true)
}

func (c *Client) callTool(tool string, arguments any, wantError bool) Reply {
	c.tb.Helper()
	reply := c.RPC("tools/call", map[string]any{"name": tool, "arguments": json.RawMessage(c.encode(arguments))}).OK()
	text := reply.Get("result.content.0.text")
	if !text.Exists() || reply.Get("result.isError").Bool() != wantError || len(text.Str) > fit.Reply {
		c.tb.Fatalf("%s answered %.2000s", tool, reply.Body)
	}
	reply.Body = text.Str
	return reply
}

// Reply is a whole HTTP reply, with checks that end the test when they fail.
type Reply struct {
	tb     testing.TB
	Status int
	Header http.Header
	Body   string
}

// Get reads a gjson path, such as "rows.0.title".
func (r Reply) Get(path string) gjson.Result { return gjson.Get(r.Body, path) }

// OK requires a 2xx status.
func (r Reply) OK() Reply {
	r.tb.Helper()
	if r.Status/100 != 2 {
		r.tb.Fatalf("status %d: %.2000s", r.Status, r.Body)
	}
	return r
}

// Refused requires a status, and an error whose message contains the text.
func (r Reply) Refused(status int, text string) Reply {
	r.tb.Helper()
	if r.Status != status || !strings.Contains(r.Get("error.message").Str, text) {
		r.tb.Fatalf("want %d %q, got %d: %.2000s", status, text, r.Status, r.Body)
	}
	return r
}

// Has requires the value at a path to be this JSON, apart from spacing.
func (r Reply) Has(path, want string) Reply {
	r.tb.Helper()
	if got := r.Get(path).Raw; gjson.Get(got, "@ugly").Raw != gjson.Get(want, "@ugly").Raw {
		r.tb.Fatalf("%s is %.500s, want %s, in %.2000s", path, got, want, r.Body)
	}
	return r
}

// Into decodes the body.
func (r Reply) Into(target any) {
	r.tb.Helper()
	if err := json.Unmarshal([]byte(r.Body), target); err != nil {
		r.tb.Fatalf("%v in %.2000s", err, r.Body)
	}
}

// Eventually waits for something that happens in the background.
func Eventually(tb testing.TB, what string, done func() bool) {
	tb.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			tb.Fatalf("gave up waiting until %s", what)
		}
	}
}
