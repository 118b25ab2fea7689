package op

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"runtime/debug"
	"time"

	"errand/internal/base/memory"
	"errand/internal/core/tracing"
)

// Gate holds the declared operations and is the only way to run them. Set its
// fields and Add operations before the first call.
type Gate struct {
	Recorders []Recorder
	// Explain turns a failure below the features, such as a full disk, into an Error. It may return nil.
	Explain func(error) *Error
	// Memory is what large inputs of calls count against. Nil is unlimited.
	Memory *memory.Budget
	// Bodies is the part of the budget for request bodies. A body is held while its call waits for Memory, so one pool for both could deadlock.
	Bodies *memory.Budget

	ops     []*Op
	byName  map[string]*Op
	limiter limiter
}

// Add declares operations.
func (g *Gate) Add(ops ...*Op) {
	if g.byName == nil {
		g.byName = map[string]*Op{}
	}
	for _, o := range ops {
		if g.byName[o.Name] != nil {
			panic("op: declared twice: " + o.Name)
		}
		g.byName[o.Name] = o
		g.ops = append(g.ops, o)
	}
}

// Ops lists every operation, in the order of declaration.
func (g *Gate) Ops() []*Op { return g.ops }

// Find returns the operation of that name, or nil.
func (g *Gate) Find(name string) *Op { return g.byName[name] }

// Call authorizes, validates, runs and audits one call.
func (g *Gate) Call(ctx context.Context, o *Op, r *Request) (out any, failure *Error) {
	started := time.Now()
	r.audit = auditing{gate: g, name: o.Name, started: started, ownTool: o.input == nil}
	if o.Tool && !o.Carrier && r.Caller.Reaches(r.Agent) == nil {
		r.audit.toolOf = r.Agent
	}
	if tracing.On() {
		var end func(string)
		ctx, end = tracing.Start(ctx, tracing.Call, o.Name, "errand.via", string(r.Via), "errand.request_id", r.id(), "errand.mode", r.Caller.Space.Mode())
		defer func() { end(string(cmp.Or(failure, new(Error)).Code)) }()
	}
	ran, err := false, o.Authorize(r)
	if err == nil && !o.Carrier {
		if err = g.limiter.enter(r.Caller, o); err == nil {
			defer g.limiter.add(r.Caller, o, -1)
		}
	}
	if err == nil {
		out, err = run(g.Memory.For(ctx, int64(r.Caller.Space)), o, r)
		ran = true
	}
	if err != nil {
		out, failure = nil, g.Public(ctx, r, err)
	} else if made, ok := out.(Subjecter); ok {
		r.subject = made.AuditSubject()
	}
	g.record(ctx, o.Name, r, started, failure, ran && !o.ReadOnly && !o.Carrier)
	return out, failure
}

// Refuse audits a call that a transport could not hand over, such as one to an unknown tool.
func (g *Gate) Refuse(ctx context.Context, name string, r *Request, err error) *Error {
	failure := g.Public(ctx, r, err)
	g.record(ctx, name, r, time.Now(), failure, false)
	return failure
}

// Note audits a change that a protocol of its own has made, such as an OAuth token exchange. Code is empty on success.
func (g *Gate) Note(ctx context.Context, name string, r *Request, code Code) {
	g.record(ctx, name, r, time.Now(), &Error{Code: code}, true)
}

// Do calls an operation from Go, through the gate. The input is anything that encodes to its arguments.
func Do[Out any](ctx context.Context, g *Gate, c *Caller, via Via, name Handle[Out], in any) (Out, error) {
	input, err := Marshal(in)
	if err != nil {
		return *new(Out), err
	}
	return Send(ctx, g, name, &Request{Caller: c, Via: via, Input: input})
}

// Send is Do for a whole Request, which can carry an upload or a form.
func Send[Out any](ctx context.Context, g *Gate, name Handle[Out], r *Request) (out Out, err error) {
	o := g.Find(string(name))
	if o == nil {
		return out, fmt.Errorf("no operation is named %s", name)
	}
	result, failure := g.Call(ctx, o, r)
	if failure != nil {
		return out, failure
	}
	out, ok := result.(Out)
	if !ok {
		return out, fmt.Errorf("%s answers %T, not %T", name, result, out)
	}
	return out, nil
}

// ErrNoKey refuses an anonymous caller.
var ErrNoKey = Errorf(CodeUnauthorized, "Send a key in the header Authorization: Bearer KEY")

// Authorize refuses a request whose caller may not use the operation at all.
func (o *Op) Authorize(r *Request) error {
	c := r.Caller
	switch {
	case c.Kind == Anonymous && o.Public:
		return nil
	case c.Kind == Anonymous:
		return ErrNoKey
	case c.Kind == ByOAuth && !r.Via.tool():
		return Errorf(CodeUnauthorized, "An OAuth token is for MCP only; use a key")
	}
	if err := c.Reaches(r.Agent); err != nil {
		return err
	}
	return c.Need(o.needs(c, r.Via))
}

// Reaches refuses an agent's key on any route but that agent's; agent is empty for the others.
func (c *Caller) Reaches(agent string) error {
	if c.Agent != "" && c.Agent != agent {
		return Errorf(CodeInsufficientScope, "This key reaches only the routes under /agents/%s", c.Agent)
	}
	return nil
}

func (o *Op) needs(c *Caller, via Via) Scopes {
	scopes := o.Scopes
	if via.tool() {
		scopes |= AgentUse
	}
	if c.Scopes&o.AnyOf == 0 {
		scopes |= o.AnyOf
	}
	return scopes
}

func run(ctx context.Context, o *Op, r *Request) (out any, err error) {
	defer Recover(&err)
	return o.run(context.WithValue(ctx, requestKey{}, r), r)
}

// Recover, when deferred, turns a panic into an error with its stack.
func Recover(err *error) {
	if p := recover(); p != nil {
		*err = fmt.Errorf("panic: %v\n%s", p, debug.Stack())
	}
}

// Public gives the part of err that a caller may read, and logs what they may not.
func (g *Gate) Public(ctx context.Context, r *Request, err error) *Error {
	if big, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return TooLarge("The request body is over the limit of %d bytes", big.Limit).With("limit_bytes", big.Limit)
	}
	if e, ok := errors.AsType[*Error](err); ok {
		return e
	}
	if errors.Is(err, memory.ErrBusy) {
		return Errorf(CodeRateLimited, "The server is busy with other large inputs; try again shortly")
	}
	if ctx.Err() != nil {
		return Errorf(CodeUnavailable, "The call was cancelled before it finished")
	}
	slog.ErrorContext(ctx, "call failed", "request_id", r.id(), "error", err)
	if g.Explain != nil {
		if e := g.Explain(err); e != nil {
			return e
		}
	}
	return Errorf(CodeInternal, "Something went wrong on the server; its log has the cause").With("request_id", r.id())
}

func (r *Request) id() string {
	if r.ID == "" {
		r.ID = NewID("req")
	}
	return r.ID
}
