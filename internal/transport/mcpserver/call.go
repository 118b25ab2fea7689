package mcpserver

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"errand/internal/core/op"
	"errand/internal/transport/rest"
)

// perRequestRevision is the first revision with no handshake: each request says what it speaks.
const perRequestRevision = "2026-07-28"

var handshakeRevisions = []string{"", "2025-03-26", "2025-06-18", "2025-11-25"}

// call is a single tools/call request.
type call struct {
	id                   string // as JSON
	name                 string
	arguments, variables json.RawMessage
	revision             string
	hasCapabilities      bool
	// unusual is anything that only the SDK should judge.
	unusual bool
}

func readCall(body []byte) (c call, ok bool) {
	if !jsontext.Value(body).IsValid() { // it refuses repeated names too, which parsers disagree on
		return c, false
	}
	var version, method string
	gjson.ParseBytes(body).ForEach(func(key, value gjson.Result) bool {
		switch key.Str {
		case "jsonrpc":
			version = value.Str
		case "method":
			method = value.Str
		case "id":
			c.id = value.Raw
			wholeNumber := value.Type == gjson.Number && len(value.Raw) < 16 && !strings.ContainsAny(value.Raw, ".eE")
			c.unusual = c.unusual || value.Type != gjson.String && !wholeNumber
		case "params":
			value.ForEach(c.readParam)
		default:
			c.unusual = true
		}
		return true
	})
	return c, version == "2.0" && method == "tools/call" && c.id != ""
}

func (c *call) readParam(key, value gjson.Result) bool {
	switch {
	case key.Str == "name":
		c.name = value.Str
	case key.Str == "arguments":
		c.arguments = json.RawMessage(value.Raw)
	case key.Str == "_meta" && value.IsObject():
		value.ForEach(c.readMeta)
	default:
		c.unusual = true
	}
	return true
}

func (c *call) readMeta(key, value gjson.Result) bool {
	switch key.Str {
	case contextKey:
		c.variables = json.RawMessage(value.Raw)
	case mcp.MetaKeyProtocolVersion:
		c.revision = value.Str
	case mcp.MetaKeyClientCapabilities:
		c.hasCapabilities = value.IsObject()
	case mcp.MetaKeyClientInfo:
		c.unusual = c.unusual || !value.IsObject()
	}
	return true
}

// plain tells whether the SDK would certainly accept the call.
func (c *call) plain(r *http.Request) bool {
	header := func(name string) string { return strings.Join(r.Header[name], ",") }
	accept, revision := header("Accept"), header("Mcp-Protocol-Version")
	switch {
	case c.unusual, r.Method != http.MethodPost, header("Content-Type") != "application/json", header("Last-Event-Id") != "",
		!strings.Contains(accept, "application/json"), !strings.Contains(accept, "text/event-stream"):
		return false
	case revision == perRequestRevision:
		return c.revision == revision && c.hasCapabilities && header("Mcp-Method") == "tools/call" && header("Mcp-Name") == c.name
	}
	return c.revision == "" && slices.Contains(handshakeRevisions, revision)
}

var buffers = sync.Pool{New: func() any { return new([]byte) }}

// answer writes what the SDK would for the result, scanning its text once.
func (s *server) answer(w http.ResponseWriter, r *http.Request, caller *op.Caller, c call, o *op.Op, result op.ToolResult) {
	if forbidden := scopeError(result); forbidden != nil {
		w.Header().Set("WWW-Authenticate", s.challenge(r, string(op.CodeInsufficientScope), scopesToAsk(r, caller, result.Err.Missing)))
		encoded, _ := op.Marshal(forbidden) // our own strings
		rest.WriteJSON(w, http.StatusForbidden, fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,"error":%s}`, c.id, encoded))
		return
	}
	buffer := buffers.Get().(*[]byte)
	defer buffers.Put(buffer)
	b := appendAll((*buffer)[:0], `{"jsonrpc":"2.0","id":`, c.id, `,"result":{`)
	b = appendContent(b, result.Content)
	if result.Err != nil {
		b = append(b, `,"isError":true`...)
	}
	switch perRequest := c.revision == perRequestRevision; {
	case perRequest && o.Provenance != "":
		b = appendAll(b, `,"resultType":"complete","_meta":{`, s.serverInfo, `,"`+provenanceKey+`":"`, string(o.Provenance), `"}`)
	case perRequest:
		b = appendAll(b, `,"resultType":"complete","_meta":{`, s.serverInfo, `}`)
	case o.Provenance != "":
		b = appendAll(b, `,"_meta":{"`+provenanceKey+`":"`, string(o.Provenance), `"}`)
	}
	*buffer = append(b, "}}"...)
	rest.SetRetryAfter(w, result.Err)
	rest.WriteJSON(w, http.StatusOK, *buffer)
}

// appendContent writes the members of a result that hold its content.
func appendContent(b []byte, content op.Content) []byte {
	b = append(b, `"content":[`...)
	if content.Blocks == nil {
		b = append(appendQuoted(append(b, `{"type":"text","text":`...), content.Text), '}')
	}
	for i, block := range content.Blocks {
		if i > 0 {
			b = append(b, ',')
		}
		b = append(b, block...)
	}
	b = append(b, ']')
	if content.Structured != nil { // never for an error, which clients would check against the output schema
		b = append(append(b, `,"structuredContent":`...), content.Structured...)
	}
	return b
}

// scopesToAsk is what a client should sign in for after a call lacked scopes. Before 2026 a client asks for exactly what
// the challenge names, so that must include what it already has.
func scopesToAsk(r *http.Request, caller *op.Caller, missing op.Scopes) op.Scopes {
	if r.Header.Get("Mcp-Protocol-Version") >= perRequestRevision {
		return missing
	}
	return missing | caller.Scopes
}

func appendAll(b []byte, parts ...string) []byte {
	for _, part := range parts {
		b = append(b, part...)
	}
	return b
}
