package op

import (
	"context"

	"errand/internal/base/fit"
)

// Toolset is the tools behind one MCP endpoint, whatever scopes they need.
type Toolset interface {
	// Tool returns the tool of that name, or nil.
	Tool(name string) *Op
	Tools() []*Op
}

// Tool makes the gate the Toolset of the built-in tools.
func (g *Gate) Tool(name string) *Op {
	if o := g.byName[name]; o != nil && o.Tool {
		return o
	}
	return nil
}

// Tools lists the built-in tools.
func (g *Gate) Tools() []*Op {
	var tools []*Op
	for _, o := range g.ops {
		if o.Tool {
			tools = append(tools, o)
		}
	}
	return tools
}

// OfferedTo tells whether the tool exists for this caller.
func (o *Op) OfferedTo(c *Caller) bool { return o.Offered == nil || o.Offered(c) }

// Usable lists the tools of a set that the caller may call.
func Usable(set Toolset, c *Caller) []*Op {
	var tools []*Op
	for _, o := range set.Tools() {
		if o.OfferedTo(c) && c.Scopes.Has(o.needs(c, ViaMCP)) {
			tools = append(tools, o)
		}
	}
	return tools
}

// ToolResult is what a model gets to read: never more than fit.Reply bytes.
type ToolResult struct {
	Text []byte
	// Structured tells that Text is a JSON object of the tool's output schema.
	Structured bool
	// Err is set if the call failed; Text then describes it.
	Err *Error
}

const narrowAdvice = "Ask for fewer items or fields, or use the REST route for the whole."

// CallTool is Call with the result encoded and bounded.
func (g *Gate) CallTool(ctx context.Context, o *Op, r *Request) ToolResult {
	out, failure := g.Call(ctx, o, r)
	if text, ok := out.(Text); ok {
		return ToolResult{Text: boundText(text)}
	}
	if failure == nil {
		data, err := Marshal(out)
		if err == nil {
			data, _ = fit.JSON(data, fit.Reply, narrowAdvice)
			return ToolResult{Text: data, Structured: true}
		}
		failure = g.Public(ctx, r, err)
	}
	text, _ := fit.JSON(failure.toolText(), fit.Reply, "")
	return ToolResult{Text: text, Err: failure}
}

func boundText(text Text) []byte {
	if len(text) <= fit.Reply {
		return text
	}
	if fit.Valid(text) {
		data, _ := fit.JSON(text, fit.Reply, narrowAdvice)
		return data
	}
	const note = "\n[Cut: the rest does not fit a reply.]"
	kept, _ := fit.Bytes(string(text), fit.Reply-len(note))
	return []byte(kept + note)
}
