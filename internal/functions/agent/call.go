package agent

import (
	"context"
	"encoding/json"
	"time"

	"errand/internal/base/fit"
	"errand/internal/core/op"
	"errand/internal/functions/draft"
	"errand/internal/functions/request"
)

// Call runs one of an agent's tools.
type Call struct {
	ToolRef
	Values
}

// Values fill a function's placeholders.
type Values struct {
	Arguments json.RawMessage `json:"arguments,omitempty" jsonschema:"The parameters' values, as a model would supply them."`
	Context   json.RawMessage `json:"context,omitempty" jsonschema:"Call variables, for placeholders that are no parameters."`
}

// variables joins the body's call variables to those of the Errand-Context header.
func (v Values) variables(ctx context.Context) (json.RawMessage, error) {
	if given(v.Arguments) && v.Arguments[0] != '{' || given(v.Context) && v.Context[0] != '{' {
		return nil, invalid(request.ErrNotObjects)
	}
	if header := op.RequestFrom(ctx).Variables; header != nil {
		return op.MergeObjects(header, v.Context), nil
	}
	return v.Context, nil
}

// CallResult is a call's result as REST shows it.
type CallResult struct {
	request.Result
	Content    []json.RawMessage `json:"content,omitempty" jsonschema:"An MCP server's content blocks, if there is more than the one text in body."`
	Structured json.RawMessage   `json:"structured_content,omitempty" jsonschema:"An MCP server's structured result."`
}

// EncodeJSON adds to what the Result writes of itself.
func (r CallResult) EncodeJSON() ([]byte, error) {
	encoded, err := r.Result.EncodeJSON()
	if err != nil || r.Content == nil && r.Structured == nil {
		return encoded, err
	}
	members := request.Members(encoded)
	if r.Content != nil {
		members.Set("content", draft.List(r.Content))
	}
	if r.Structured != nil {
		members.Set("structured_content", r.Structured)
	}
	return members.JSON(), nil
}

func (s *Service) call(ctx context.Context, c *op.Caller, in Call) (CallResult, error) {
	variables, err := in.variables(ctx)
	if err != nil {
		return CallResult{}, err
	}
	set, err := s.load(ctx, c.Space, in.ID)
	if err != nil {
		return CallResult{}, err
	}
	t, err := set.find(c, in.Name)
	if err != nil {
		return CallResult{}, err
	}
	r := set.carried(ctx, c, t, in.Arguments, variables)
	if t.source != nil {
		result, err := s.runWhole(ctx, t, r, 0)
		return CallResult{result.Result(fit.Reply), result.Blocks, result.Structured}, err
	}
	started := time.Now()
	answer := s.Gate.CallTool(ctx, t.Op, r)
	if answer.Err != nil {
		return CallResult{}, answer.Err
	}
	return CallResult{Result: request.Reply{Body: answer.Text, Took: time.Since(started)}.Result(fit.Reply), Content: answer.Blocks}, nil
}

// carried makes the request for a tool call that arrived inside another operation.
func (set *toolset) carried(ctx context.Context, c *op.Caller, t *tool, arguments, variables json.RawMessage) *op.Request {
	outer := op.RequestFrom(ctx)
	r := &op.Request{Caller: c, Via: outer.Via, ID: outer.ID, Agent: set.ID, Input: arguments, Variables: variables}
	if t.source == nil {
		r.Via = op.ViaMCP // a model is asking, so it gets what the tool takes rather than what the route does
	}
	return r
}
