// Package mcpserver serves the gate's tools over stateless Streamable HTTP.
//
// The official SDK speaks the protocol. The handler in front of it authenticates,
// answers 403 for a missing scope (which an SDK handler cannot), and itself
// answers a plainly well-formed tools/call, which is where the time goes.
package mcpserver

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"errand/internal/base/memory"
	"errand/internal/core/egress"
	"errand/internal/core/op"
	"errand/internal/core/tracing"
	"errand/internal/functions/request"
	"errand/internal/transport/rest"
)

// Config is what the server needs of the rest of errand.
type Config struct {
	Gate         *op.Gate
	Authenticate rest.Authenticate
	// AgentTools gives an agent's functions and the built-ins that it lists, or not_found.
	AgentTools func(ctx context.Context, space op.Space, agent string) (op.Toolset, error)
	PublicURL  *url.URL
	Version    string
}

// maxBatch bounds the replies that one request of revision 2025-03-26 can make the server hold.
const maxBatch = 20

type server struct {
	Config
	sdk http.Handler
	// serverInfo is the member of _meta that names this server.
	serverInfo string
	running    running
}

// Mount serves the built-in tools at /mcp, and each agent's at /agents/{id}/mcp.
func Mount(mux *http.ServeMux, config Config) {
	self := &mcp.Implementation{Name: "errand", Version: config.Version}
	encoded, _ := op.Marshal(self) // two strings
	s := &server{Config: config, serverInfo: fmt.Sprintf("%q:%s", mcp.MetaKeyServerInfo, encoded)}
	s.sdk = s.newSDKHandler(self)
	for _, path := range []string{"/mcp", "/agents/{agent_id}/mcp"} {
		mux.Handle(path, s)
		mux.Handle(path+"/{$}", s)
	}
}

// exchange is one authenticated HTTP request.
type exchange struct {
	op.Request
	tools op.Toolset
	// ctx ends when the client goes away.
	ctx context.Context
	// metaVariables are a lone call's variables as they were sent: the SDK would round their numbers.
	metaVariables json.RawMessage
	// held is the memory of a large body.
	held *memory.Reservation
}

// call is the request for one tool call. Variables in its _meta are put over those of the header.
func (x *exchange) call(arguments, variables json.RawMessage) *op.Request {
	request := x.Request
	request.Input = arguments
	switch {
	case request.Variables != nil && bytes.HasPrefix(variables, []byte("{")):
		request.Variables = op.MergeObjects(request.Variables, variables)
	case variables != nil && string(variables) != "null":
		request.Variables = variables
	}
	return &request
}

// waitArgument is added by Gemini CLI to the calls of any tool. It tells that client how to order them.
const waitArgument = "wait_for_previous"

// withoutClientArguments drops what a client has added to the arguments for its own use, unless the tool declares it.
func withoutClientArguments(o *op.Op, arguments json.RawMessage) json.RawMessage {
	if !bytes.Contains(arguments, []byte(waitArgument)) || gjson.GetBytes(o.InputSchema(), "properties."+waitArgument).Exists() {
		return arguments
	}
	if members := request.Members(arguments); members.Get(waitArgument) != nil {
		return members.Without(waitArgument).JSON()
	}
	return arguments
}

// find returns the tool of that name, if it exists for this caller.
func (x *exchange) find(name string) *op.Op {
	if o := x.tools.Tool(name); o != nil && o.OfferedTo(x.Caller) {
		return o
	}
	return nil
}

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if !s.addressedToUs(r) {
		rest.WriteErrorAs(w, http.StatusForbidden, op.Invalid("The Host or Origin is not this server's; behind a proxy, set --public-url"))
		return
	}
	x, body, err := s.open(w, r)
	defer x.held.Release()
	if err != nil {
		failure := s.Gate.Refuse(r.Context(), "mcp", &x.Request, err)
		if failure.Code == op.CodeUnauthorized {
			w.Header().Set("WWW-Authenticate", s.challenge(r, "invalid_token", op.ForAgents))
		}
		rest.WriteError(w, failure)
		return
	}
	if tracing.On() {
		meta := gjson.GetBytes(body, "params._meta")
		x.ctx = tracing.Parent{TraceParent: meta.Get("traceparent").Str, TraceState: meta.Get("tracestate").Str}.Continue(x.ctx)
	}
	if c, ok := readCall(body); ok {
		x.metaVariables = c.variables
		var done func()
		x.ctx, done = s.running.track(x.ctx, keyOf(r, x, c.id))
		defer done()
		if o := x.find(c.name); o != nil && (c.plain(r) || o.Authorize(&x.Request) != nil) {
			s.answer(w, r, x.Caller, c, o, s.Gate.CallTool(x.ctx, o, x.call(withoutClientArguments(o, c.arguments), c.variables)))
			return
		}
	} else if id, ok := cancelledID(body); ok {
		s.running.cancel(keyOf(r, x, id))
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	s.sdk.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), exchangeKey{}, x)))
}

func (s *server) open(w http.ResponseWriter, r *http.Request) (x *exchange, body []byte, err error) {
	request, err := rest.Begin(w, r, op.ViaMCP, s.Authenticate)
	x = &exchange{Request: *request, tools: s.Gate, ctx: r.Context()}
	c := x.Caller
	switch {
	case err != nil:
		return x, nil, err
	case c.Kind == op.Anonymous:
		return x, nil, op.ErrNoKey
	case c.Kind == op.ByOAuth && x.Agent == "":
		x.Agent = c.Agent // the person chose an agent for a client that knows only /mcp
	case c.Kind == op.ByOAuth && x.Agent != c.Agent:
		return x, nil, op.Errorf(op.CodeUnauthorized, "This token was issued for another MCP endpoint")
	}
	if err := c.Reaches(x.Agent); err != nil {
		return x, nil, err
	}
	if x.Agent != "" {
		if x.tools, err = s.AgentTools(x.ctx, c.Space, x.Agent); err != nil {
			return x, nil, err
		}
	}
	body, x.held, err = rest.ReadBody(s.Gate.Bodies.For(x.ctx, int64(c.Space)), w, r, op.DefaultMaxBody)
	if bytes.HasPrefix(bytes.TrimSpace(body), []byte("[")) && gjson.GetBytes(body, "#").Int() > maxBatch {
		err = op.TooLarge("A batch can hold at most %d messages", maxBatch)
	}
	return x, body, err
}

// challenge tells a client how to get a token. It names an error only if a token was sent.
func (s *server) challenge(r *http.Request, problem string, scopes op.Scopes) string {
	var named string
	if r.Header.Get("Authorization") != "" {
		named = fmt.Sprintf("error=%q, ", problem)
	}
	return fmt.Sprintf("Bearer %sscope=%q, resource_metadata=%q", named, scopes,
		rest.Origin(s.PublicURL, r)+"/.well-known/oauth-protected-resource"+strings.TrimSuffix(r.URL.EscapedPath(), "/"))
}

// addressedToUs keeps other sites' pages, and names rebound to loopback, away from the endpoint.
func (s *server) addressedToUs(r *http.Request) bool {
	ours := func(host string) bool {
		return egress.Loopback(host) || strings.EqualFold((&url.URL{Host: host}).Hostname(), s.PublicURL.Hostname())
	}
	if header := r.Header.Get("Origin"); header != "" {
		if origin, err := url.Parse(header); err != nil || !ours(origin.Host) {
			return false
		}
	}
	if r.Host == s.PublicURL.Host {
		return true
	}
	local, _ := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
	return local == nil || !local.IP.IsLoopback() || ours(r.Host)
}
