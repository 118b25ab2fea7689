package agent

import (
	"context"
	"encoding/json"
	"time"

	"errand/internal/base/fit"
	"errand/internal/core/op"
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

func (s *Service) call(ctx context.Context, c *op.Caller, in Call) (result request.Result, err error) {
	variables, err := in.variables(ctx)
	if err != nil {
		return result, err
	}
	set, err := s.load(ctx, c.Space, in.ID)
	if err != nil {
		return result, err
	}
	t, err := set.find(c, in.Name)
	if err != nil {
		return result, err
	}
	r := set.carried(ctx, c, t, in.Arguments, variables)
	if t.compile == nil {
		started := time.Now()
		answer := s.Gate.CallTool(ctx, t.Op, r)
		if answer.Err != nil {
			return result, answer.Err
		}
		return request.Reply{Body: answer.Text, Took: time.Since(started)}.Result(fit.Reply), nil
	}
	// The tool again, but keeping the whole Reply, of which a model gets only the text.
	var reply request.Reply
	_, failure := s.Gate.Call(ctx, op.Dynamic(t.Spec, nil, func(ctx context.Context, r *op.Request) (_ op.Text, err error) {
		if reply, err = s.run(ctx, t, r); err == nil && reply.Problem != "" {
			err = reply.Failure()
		}
		return nil, err
	}), r)
	if failure != nil && reply.Problem == "" {
		return result, failure
	}
	return reply.Result(fit.Reply), nil
}

// carried makes the request for a tool call that arrived inside another operation.
func (set *toolset) carried(ctx context.Context, c *op.Caller, t *tool, arguments, variables json.RawMessage) *op.Request {
	outer := op.RequestFrom(ctx)
	r := &op.Request{Caller: c, Via: outer.Via, ID: outer.ID, Agent: set.ID, Input: arguments, Variables: variables}
	if t.compile == nil {
		r.Via = op.ViaMCP // a model is asking, so it gets what the tool takes rather than what the route does
	}
	return r
}
