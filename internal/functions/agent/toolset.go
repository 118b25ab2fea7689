package agent

import (
	"context"
	"slices"
	"strings"
	"sync"

	"errand/internal/core/op"
)

// toolset is one version of an agent, ready for calls. It never changes.
type toolset struct {
	*saved
	heldBack []string
	// offered are the tools that a model is told of: all but those that are held back.
	offered []*op.Op
	// listed are the offered tools or, for an agent with OnDemand, the two that lead to them.
	listed []*op.Op
	byName map[string]*tool
	index  func() *index
}

// tool is a built-in tool, or one with a source.
type tool struct {
	*op.Op
	agent  *saved
	source source
	gated  bool
}

// newToolset takes the names of the tools that are held back. A call of one is still answered, with the reason.
func (s *Service) newToolset(a *saved, heldBack []string) *toolset {
	set := &toolset{saved: a, heldBack: heldBack, byName: make(map[string]*tool, a.ToolCount)}
	add := func(t *tool) {
		set.byName[t.Name] = t
		if !slices.Contains(heldBack, t.Name) {
			set.offered = append(set.offered, t.Op)
		}
	}
	var anyGated bool
	for _, source := range a.sources() {
		t := s.newTool(a, source)
		anyGated = anyGated || t.gated
		add(t)
	}
	for _, name := range a.BuiltinTools {
		if builtin := s.Gate.Tool(name); builtin != nil {
			add(&tool{Op: builtin})
		}
	}
	if anyGated && set.byName[cardReader] == nil {
		add(&tool{Op: s.ownCardReader()})
	}
	set.listed = set.offered
	if a.OnDemand {
		set.index = sync.OnceValue(set.newIndex)
		set.listed = s.onDemandTools(set)
		for _, o := range set.listed {
			set.byName[o.Name] = &tool{Op: o}
		}
	}
	return set
}

func (s *Service) newTool(a *saved, from source) *tool {
	t := &tool{agent: a, source: from, gated: from.needsApproval()}
	spec, parameters := from.definition()
	spec.Scopes, spec.Provenance = op.FunctionsRun, op.APIResponse
	if t.gated {
		spec.Description = strings.TrimSpace(spec.Description + " A person must approve each call before it runs.")
		parameters = withReason(parameters)
	}
	t.Op = op.Dynamic(spec, parameters, func(ctx context.Context, r *op.Request) (op.Content, error) {
		result, err := s.run(ctx, t, r, 0)
		if err != nil {
			return op.Content{}, err
		}
		return contentOf(result)
	})
	return t
}

func (set *toolset) Tools() []*op.Op { return set.listed }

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
