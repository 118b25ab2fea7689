package op

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"net/url"
	"strings"
)

// Via is the interface that a call came through.
type Via string

const (
	ViaMCP       Via = "mcp"
	ViaREST      Via = "rest"
	ViaDashboard Via = "dashboard"
	ViaDesk      Via = "desk"
	ViaCLI       Via = "cli"
)

// tool tells whether a model is the one calling.
func (v Via) tool() bool { return v == ViaMCP || v == ViaDesk }

// Request is one call, as a transport hands it to the gate.
type Request struct {
	Caller *Caller
	Via    Via
	// ID ties together the reply, the log and the audit entry. The gate makes one if it is empty.
	ID string
	// Agent is the agent whose route was used, if any.
	Agent string
	// Input is a JSON object, or empty.
	Input json.RawMessage
	// Params are further arguments as text: from a path, a query or a form.
	Params url.Values
	Upload *Upload
	// Variables is a JSON object of call variables for a function's placeholders, or empty.
	Variables json.RawMessage

	subject  string
	concerns *Caller
	audit    auditing
}

type requestKey struct{}

// RequestFrom gives a handler the request that it is serving, or nil outside the gate.
func RequestFrom(ctx context.Context) *Request {
	r, _ := ctx.Value(requestKey{}).(*Request)
	return r
}

// Attribute audits the call under the caller whom a Public operation has found it to concern.
func Attribute(ctx context.Context, c *Caller) {
	if r := RequestFrom(ctx); r != nil {
		r.concerns = c
	}
}

// NewID makes an identifier of 100 random bits, such as sess_4f7k2m….
func NewID(prefix string) string { return prefix + "_" + strings.ToLower(rand.Text()[:20]) }
