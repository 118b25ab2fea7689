package agent

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"

	"errand/internal/functions/upstream"
)

// Gates say which of a server's tools need approval. By default those are the ones without readOnlyHint.
type Gates struct {
	all    *bool
	byTool map[string]bool
	// exhaustive is set while byTool comes from a list, which ungates the tools that it leaves out.
	exhaustive bool
}

func (g Gates) cover(tool upstream.Tool) bool {
	if gated, named := g.byTool[tool.Name]; named {
		return gated
	}
	if g.all != nil {
		return *g.all
	}
	return !tool.Hints.ReadOnly
}

// With gates the tools as byTool says. A rule for all tools stays while each agrees with it, so that it covers later ones too.
func (g Gates) With(byTool map[string]bool) Gates {
	if g.all != nil && !slices.Contains(slices.Collect(maps.Values(byTool)), !*g.all) {
		return g
	}
	return Gates{byTool: byTool}
}

// IsZero tells whether nothing was said.
func (g Gates) IsZero() bool { return g.all == nil && g.byTool == nil }

func (g Gates) MarshalJSON() ([]byte, error) {
	switch {
	case g.exhaustive:
		return json.Marshal(append([]string{}, slices.Sorted(maps.Keys(g.byTool))...))
	case g.all != nil:
		return json.Marshal(*g.all)
	}
	return json.Marshal(g.byTool)
}

func (g *Gates) UnmarshalJSON(raw []byte) error {
	var all *bool
	var byTool map[string]bool
	var listed []string
	switch {
	case json.Unmarshal(raw, &all) == nil:
		*g = Gates{all: all}
	case json.Unmarshal(raw, &byTool) == nil:
		*g = Gates{byTool: byTool}
	case json.Unmarshal(raw, &listed) == nil:
		*g = Gates{byTool: map[string]bool{}, exhaustive: true}
		for _, name := range listed {
			g.byTool[name] = true
		}
	default:
		return errors.New("needs_approval must be true, false, a list of tools, or an object of true or false by tool")
	}
	return nil
}

func (Gates) JSONSchema() *jsonschema.Schema {
	return &jsonschema.Schema{AnyOf: []*jsonschema.Schema{
		{Type: "boolean"},
		{Type: "array", Items: &jsonschema.Schema{Type: "string"}},
		{Type: "object", AdditionalProperties: &jsonschema.Schema{Type: "boolean"}},
	}}
}

// settleGates checks the names in NeedsApproval, since a misspelt one would leave a tool open. It spells out a list,
// so that a tool which is accepted later gets the default.
func (s *Server) settleGates() error {
	written := s.NeedsApproval
	if written.byTool == nil {
		return nil
	}
	settled := map[string]bool{}
	for _, tool := range s.Pinned {
		if written.exhaustive && !tool.Hints.ReadOnly {
			settled[tool.Name] = false
		}
	}
	for name, gated := range written.byTool {
		i := slices.IndexFunc(s.Pinned, func(t upstream.Tool) bool { return t.Name == name || s.nameOf(t) == name })
		if i < 0 {
			return errNoSuchTool(*s, "needs_approval", name, s.Pinned)
		}
		settled[s.Pinned[i].Name] = gated
	}
	s.NeedsApproval = Gates{byTool: settled}
	return nil
}

// keepGates holds for approval each tool that before held and s would not, and warns of each.
func (s *Server) keepGates(before Server) (warnings []string) {
	byTool := map[string]bool{}
	for _, tool := range s.Pinned {
		gated := s.NeedsApproval.cover(tool)
		if i := findTool(before.Pinned, tool.Name); !gated && i >= 0 && before.NeedsApproval.cover(before.Pinned[i]) {
			gated, warnings = true, append(warnings, s.nameOf(tool)+" still needs approval; only needs_approval on its server removes that")
		}
		if gated != (Gates{}).cover(tool) {
			byTool[tool.Name] = gated
		}
	}
	if warnings != nil {
		s.NeedsApproval = Gates{byTool: byTool}
	}
	return warnings
}
