package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"errand/internal/base/fit"
	"errand/internal/core/op"
	"errand/internal/functions/request"
)

// The two tools of an agent with OnDemand.
const (
	findToolsName = "find_tools"
	callToolName  = "call_tool"
)

// FindTools asks for the tools that suit a task.
type FindTools struct {
	Query string `json:"query" min:"1" max:"500" jsonschema:"The task in a few words, with the action and the kind of thing, such as: delete a call recording."`
	Limit int    `json:"limit,omitempty" min:"1" max:"20" jsonschema:"Default: 5."`
}

// FoundTools are the best matches, best first.
type FoundTools struct {
	Tools []FoundTool `json:"tools"`
	Total int         `json:"total" jsonschema:"How many tools match at all."`
}

// FoundTool is all that a model needs to call a tool.
type FoundTool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	InputSchema json.RawMessage `json:"input_schema,omitempty" jsonschema:"Left out where the reply is full. Search for the tool's name to get it."`
}

func (s *Service) onDemandTools(set *toolset) []*op.Op {
	find := op.Declare(findToolsName, op.Spec{
		Tool: true, ReadOnly: true, Idempotent: true,
		Description: fmt.Sprintf("Search this agent's %d tools by their words, and get the input schemas of the best. Run one with %s. "+
			"If none fits, search again with other words.", len(set.offered), callToolName),
	}, set.findTools)
	const parameters = `{"type":"object","properties":{"name":{"type":"string","description":"A name from find_tools."},` +
		`"arguments":{"type":"object","description":"As that tool's input_schema describes them.","additionalProperties":true}},"required":["name"]}`
	call := op.Dynamic(op.Spec{
		Name: callToolName, Carrier: true, Destructive: true, OpenWorld: true, Provenance: op.APIResponse,
		Description: "Run a tool that " + findToolsName + " gave.",
	}, json.RawMessage(parameters), func(ctx context.Context, r *op.Request) (op.Content, error) { return s.useTool(ctx, set, r) })
	return []*op.Op{find, call}
}

const (
	defaultFound = 5
	// foundEnvelope is room for the punctuation around the found tools.
	foundEnvelope = 2000
)

func (set *toolset) findTools(_ context.Context, c *op.Caller, in FindTools) (FoundTools, error) {
	matches := slices.DeleteFunc(set.index().search(in.Query), func(o *op.Op) bool { return !o.UsableBy(c) })
	found := FoundTools{Tools: []FoundTool{}, Total: len(matches)}
	room := fit.Reply - foundEnvelope
	for _, o := range matches[:min(len(matches), cmp.Or(in.Limit, defaultFound))] {
		found.Tools = append(found.Tools, FoundTool{o.Name, o.Description, o.InputSchema()})
		room -= len(o.Name) + len(o.Description)
	}
	// The names matter most, so schemas go first, from the end. The best match keeps its own.
	for i, tool := range found.Tools {
		room -= len(tool.InputSchema)
		if room < 0 && i > 0 {
			found.Tools[i].InputSchema = nil
		}
	}
	return found, nil
}

func (s *Service) useTool(ctx context.Context, set *toolset, r *op.Request) (op.Content, error) {
	members := request.Members(r.Input)
	name, arguments := gjson.ParseBytes(members.Get("name")).Str, members.Get("arguments")
	if text := gjson.ParseBytes(arguments); text.Type == gjson.String && gjson.Valid(text.Str) { // some models write an open object as text
		arguments = json.RawMessage(strings.TrimSpace(text.Str))
	}
	if name == "" || len(members.Without("name", "arguments")) > 0 {
		return op.Content{}, op.Invalid("%s takes name, and that tool's own values under arguments", callToolName)
	}
	t, err := set.find(r.Caller, name)
	if err != nil || t.Carrier {
		return op.Content{}, op.NotFound("There is no tool named %.80q; %s gives the names", name, findToolsName)
	}
	result := s.Gate.CallTool(ctx, t.Op, set.carried(ctx, r.Caller, t, arguments, r.Variables))
	if result.Err != nil {
		return op.Content{}, result.Err
	}
	return result.Content, nil
}
