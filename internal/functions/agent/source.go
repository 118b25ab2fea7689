package agent

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"errand/internal/core/audit"
	"errand/internal/core/op"
	"errand/internal/functions/request"
	"errand/internal/functions/schema"
	"errand/internal/functions/upstream"
)

// A source is where the calls of one tool go: an HTTP API or an MCP server. What is the same for both is in run.go.
type source interface {
	// definition is the tool as a model sees it.
	definition() (op.Spec, json.RawMessage)
	needsApproval() bool
	// fingerprint changes when a call would do something else. It leaves credentials out: rotating one does not void a card.
	fingerprint() string
	// uses tells whether a call variable may affect a call.
	uses(variable string) bool
	// show checks a call's values, and describes the call to whoever is to approve it.
	show(Values) (map[string]any, error)
	// send checks a call's values, and makes the call at most once. An error means that nothing was sent.
	send(context.Context, *Service, *op.Request) (upstream.Result, error)
	// address is where calls go, for the call log.
	address() audit.Detail
}

// sources lists an agent's functions, and then the tools of its servers.
func (c config) sources() []source {
	sources := make([]source, 0, len(c.APITools))
	for _, f := range c.APITools {
		sources = append(sources, newFunctionSource(f))
	}
	for _, server := range c.Servers {
		for _, tool := range server.Pinned {
			sources = append(sources, newServerSource(server, tool))
		}
	}
	return sources
}

// source finds the source of the tool of that name. It is nil if there is none.
func (c config) source(name string) source {
	if i := c.indexOf(name); i >= 0 {
		return newFunctionSource(c.APITools[i])
	}
	for _, server := range c.Servers {
		for _, tool := range server.Pinned {
			if server.nameOf(tool) == name {
				return newServerSource(server, tool)
			}
		}
	}
	return nil
}

type functionSource struct {
	request.Function
	// compile waits for the first call, so an agent with a thousand functions pays only for those in use.
	compile func() (*request.Compiled, error)
}

func newFunctionSource(f request.Function) *functionSource {
	return &functionSource{f, sync.OnceValues(func() (*request.Compiled, error) {
		compiled, err := request.Compile(f)
		return compiled, invalid(err)
	})}
}

func (f *functionSource) definition() (op.Spec, json.RawMessage) {
	return op.Spec{
		Name: f.Name, Description: f.Description, ReadOnly: f.ReadOnly(), Idempotent: f.ReadOnly(), Destructive: !f.ReadOnly(), OpenWorld: true,
	}, f.Schema()
}

func (f *functionSource) needsApproval() bool {
	return f.Value.NeedsApproval && !f.Kind().ControlsCall()
}

func (f *functionSource) fingerprint() string {
	encoded, _ := json.Marshal(f.Masked().Value) // it was read from JSON
	return fmt.Sprintf("%x", sha256.Sum256(encoded))
}

func (f *functionSource) uses(variable string) bool {
	encoded, _ := op.Marshal(f.Function) // it was read from JSON
	return bytes.Contains(encoded, []byte(variable))
}

func (f *functionSource) show(v Values) (map[string]any, error) {
	compiled, err := f.compile()
	if err != nil {
		return nil, err
	}
	shown, err := compiled.Show(v.Arguments, v.Context)
	if err != nil {
		return nil, invalid(err)
	}
	sent := map[string]any{"method": shown.Method, "url": shown.URL, "headers": shown.Headers}
	if given(shown.Body) {
		sent["body"] = shown.Body
	}
	return sent, nil
}

func (f *functionSource) send(ctx context.Context, s *Service, r *op.Request) (result upstream.Result, err error) {
	compiled, err := f.compile()
	if err != nil {
		return result, err
	}
	out, err := compiled.Build(r.Input, r.Variables)
	switch {
	case err != nil:
		return result, invalid(err)
	case f.Kind().ControlsCall():
		result.Reply, err = s.Telephony.Run(ctx, r, compiled, out)
	default:
		result.Reply, err = compiled.Send(ctx, s.Credentials.Transport(r.Caller.Space, f.Value.Credential), out)
	}
	return result, err
}

func (f *functionSource) address() audit.Detail {
	return audit.Detail{Method: f.Value.Method, URL: f.Masked().Value.URL}
}

type serverSource struct {
	server Server
	tool   upstream.Tool
	pinned func() upstream.Definition
}

func newServerSource(server Server, tool upstream.Tool) *serverSource {
	return &serverSource{server, tool, sync.OnceValue(tool.Definition)}
}

// definition has no output schema: a client would check against it a result that was cut, or that is a card.
func (t *serverSource) definition() (op.Spec, json.RawMessage) {
	hints, orTrue := t.tool.Hints, func(hint *bool) bool { return hint == nil || *hint }
	return op.Spec{
		Name: t.server.nameOf(t.tool), Description: t.tool.Description, ReadOnly: hints.ReadOnly && !t.needsApproval(),
		Idempotent: hints.ReadOnly || hints.Idempotent, Destructive: !hints.ReadOnly && orTrue(hints.Destructive), OpenWorld: orTrue(hints.OpenWorld),
	}, request.Tool{Parameters: t.tool.InputSchema}.Schema()
}

func (t *serverSource) needsApproval() bool { return t.server.NeedsApproval.cover(t.tool) }

func (t *serverSource) fingerprint() string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q %q %q %s", t.server.URL, t.server.Command, t.server.Credential, t.pinned())))
}

func (*serverSource) uses(string) bool { return false }

func asObject(arguments json.RawMessage) (json.RawMessage, error) {
	if !given(arguments) {
		return json.RawMessage("{}"), nil
	}
	if !json.Valid(arguments) || !gjson.ParseBytes(arguments).IsObject() {
		return nil, op.Invalid("arguments must be an object")
	}
	return arguments, nil
}

// show checks the arguments itself, so that nobody is asked to approve a call that the server would refuse.
// A schema that errand cannot read is left to the server.
func (t *serverSource) show(v Values) (map[string]any, error) {
	arguments, err := asObject(v.Arguments)
	if err != nil {
		return nil, err
	}
	if !jsontext.Value(arguments).IsValid() { // the approver and the server might each read another of the two values
		return nil, op.Invalid("arguments must not name a member twice")
	}
	if parameters, err := schema.Parse(t.tool.InputSchema, ""); err == nil {
		if mismatch := parameters.Check(gjson.ParseBytes(arguments)); mismatch != nil {
			return nil, op.Invalid("arguments%s %s", mismatch.Path, mismatch.Problem)
		}
	}
	return map[string]any{"server": t.server.Name, "tool": t.tool.Name, "arguments": arguments}, nil
}

func (t *serverSource) send(ctx context.Context, s *Service, r *op.Request) (upstream.Result, error) {
	arguments, err := asObject(r.Input)
	if err != nil {
		return upstream.Result{}, err
	}
	call := upstream.Call{Tool: t.tool.Name, Pinned: t.pinned(), Arguments: arguments, Timeout: t.server.timeout()}
	return s.Upstream.Call(ctx, t.server.target(r.Caller.Space, r.Agent), call)
}

func (t *serverSource) address() audit.Detail {
	return audit.Detail{Method: "tools/call", URL: t.server.masked().URL, Server: t.server.Name}
}
