package agent

import (
	"context"
	"strings"
	"sync"
	"time"

	"errand/internal/core/op"
	"errand/internal/functions/request"
)

// auditAheadAfter spares a quick write a second audit entry. A slower one is on record before it ends, in case the server does first.
const auditAheadAfter = 20 * time.Millisecond

// toolset is one version of an agent, ready for calls. It never changes.
type toolset struct {
	*saved
	tools  []*op.Op
	byName map[string]*tool
}

// tool is a built-in tool, or a function when compile is set.
type tool struct {
	*op.Op
	agent *saved
	// compile waits for the first call, so an agent with a thousand functions pays only for those in use.
	compile func() (*request.Compiled, error)
}

func (s *Service) newToolset(a *saved) *toolset {
	set := &toolset{saved: a, byName: make(map[string]*tool, a.ToolCount)}
	add := func(t *tool) { set.tools, set.byName[t.Name] = append(set.tools, t.Op), t }
	for _, f := range a.APITools {
		t := &tool{agent: a, compile: sync.OnceValues(func() (*request.Compiled, error) { return request.Compile(f) })}
		t.Op = op.Dynamic(specOf(f), f.Schema(), func(ctx context.Context, r *op.Request) (op.Text, error) {
			reply, err := s.run(ctx, t, r)
			if err != nil {
				return nil, err
			}
			return reply.Text()
		})
		add(t)
	}
	for _, name := range a.BuiltinTools {
		if builtin := s.Gate.Tool(name); builtin != nil {
			add(&tool{Op: builtin})
		}
	}
	return set
}

func specOf(f request.Function) op.Spec {
	spec := op.Spec{
		Name: f.Name, Description: f.Description, Scopes: op.FunctionsRun, Provenance: op.APIResponse,
		ReadOnly: f.ReadOnly(), Idempotent: f.ReadOnly(), Destructive: !f.ReadOnly(), OpenWorld: true,
	}
	if f.Value.NeedsApproval {
		spec.Description = strings.TrimSpace(spec.Description + " A person must approve each call before it runs.")
	}
	return spec
}

func (set *toolset) Tools() []*op.Op { return set.tools }

func (set *toolset) Tool(name string) *op.Op {
	if t := set.byName[name]; t != nil {
		return t.Op
	}
	return nil
}

// find returns the tool of that name, if the caller is offered it.
func (set *toolset) find(c *op.Caller, name string) (*tool, error) {
	if t := set.byName[name]; t != nil && t.OfferedTo(c) {
		return t, nil
	}
	return nil, errToolNotFound()
}

// run is the call of a saved function, whichever way it came.
func (s *Service) run(ctx context.Context, t *tool, r *op.Request) (request.Reply, error) {
	f, err := t.compile()
	if err != nil {
		return request.Reply{}, invalid(err)
	}
	out, err := f.Build(r.Input, r.Variables)
	switch {
	case err != nil:
		return request.Reply{}, invalid(err)
	case f.Kind().ControlsCall():
		return s.Telephony.Run(ctx, r, f, out)
	case f.Value.NeedsApproval:
		return s.propose(ctx, r, t.agent, f)
	case !t.ReadOnly:
		op.AuditAhead(ctx, auditAheadAfter)
	}
	return f.Send(ctx, s.Credentials.Transport(r.Caller.Space, f.Value.Credential), out)
}
