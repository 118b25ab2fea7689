package op

import (
	"context"
	"encoding/json"
	"slices"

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

// UsableBy tells whether the caller may call the tool.
func (o *Op) UsableBy(c *Caller) bool { return o.OfferedTo(c) && c.Scopes.Has(o.needs(c, ViaMCP)) }

// Usable lists the tools of a set that the caller may call.
func Usable(set Toolset, c *Caller) []*Op {
	var tools []*Op
	for _, o := range set.Tools() {
		if o.UsableBy(c) {
			tools = append(tools, o)
		}
	}
	return tools
}

// Content is what a model gets to read. Its text is never more than fit.Reply bytes.
type Content struct {
	// Text is all of it, for a reader that takes only text.
	Text Text
	// Blocks, if set, are the MCP content blocks to send in place of Text.
	Blocks []json.RawMessage
	// Structured, if set, is a JSON object to send beside them.
	Structured json.RawMessage
}

// TextBlock encodes an MCP content block.
func TextBlock(text []byte) json.RawMessage {
	return slices.Concat([]byte(`{"type":"text","text":`), mustMarshal(string(text)), []byte("}"))
}

// ToolResult is a call's Content. If the call failed, Err is set and Text describes it.
type ToolResult struct {
	Content
	Err *Error
}

const narrowAdvice = "Ask for fewer items or fields, or use the REST route for the whole."

// CallTool is Call with the result encoded and bounded.
func (g *Gate) CallTool(ctx context.Context, o *Op, r *Request) ToolResult {
	out, failure := g.Call(ctx, o, r)
	if content, ok := out.(Content); ok {
		content.Text = BoundText(content.Text, fit.Reply)
		return ToolResult{Content: content}
	}
	if failure == nil {
		data, err := Marshal(out)
		if err == nil {
			data, _ = fit.JSON(data, fit.Reply, narrowAdvice)
			return ToolResult{Content: Content{Text: data, Structured: data}}
		}
		failure = g.Public(ctx, r, err)
	}
	text, _ := fit.JSON(failure.toolText(), fit.Reply, "")
	return ToolResult{Content{Text: text}, failure}
}

// BoundText cuts a text to limit bytes, and says so in it. JSON stays JSON.
func BoundText(text Text, limit int) Text {
	if len(text) <= limit {
		return text
	}
	if fit.Valid(text) {
		data, _ := fit.JSON(text, limit, "Ask for fewer items or fields.")
		return data
	}
	const note = "\n[Cut: the rest does not fit a reply.]"
	kept, _ := fit.Bytes(string(text[:limit]), limit-len(note))
	return Text(kept + note)
}
