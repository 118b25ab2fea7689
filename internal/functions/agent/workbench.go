package agent

import (
	"cmp"
	"context"
	"encoding/json"

	"errand/internal/core/op"
	"errand/internal/functions/request"
	"errand/internal/functions/telephony"
	"errand/internal/functions/upstream"
)

func catalog(context.Context, *op.Caller, op.None) (request.Catalog, error) {
	return request.NewCatalog(), nil
}

const whereAFunctionGoes = "Send the function under 'function' (with its request under 'value')"

// Draft is one unsaved function, in either form.
type Draft struct {
	Function   json.RawMessage `json:"function,omitempty" jsonschema:"A function in the editor form."`
	Tool       json.RawMessage `json:"tool,omitempty" jsonschema:"A tool's definition in the API form; goes with tool_params."`
	ToolParams json.RawMessage `json:"tool_params,omitempty" jsonschema:"That tool's request."`
}

func (d Draft) empty() bool { return d.Function == nil && d.Tool == nil && d.ToolParams == nil }

func (d Draft) compile() (*request.Compiled, error) {
	switch {
	case d.Function != nil && (d.Tool != nil || d.ToolParams != nil):
		return nil, errSeveralShapes()
	case d.Function != nil:
		return compileEditorForm(d.Function, "function")
	case d.empty():
		return nil, op.Invalid(whereAFunctionGoes)
	}
	f, err := request.ParsePair(d.Tool, d.ToolParams, "tool", "tool_params")
	if err != nil {
		return nil, invalid(err)
	}
	compiled, err := request.CompileAt(f, "tool", "tool_params")
	return compiled, invalid(err)
}

func errSeveralShapes() error {
	return op.Invalid("Send exactly one of 'function', 'tool' with 'tool_params', or 'api_tools'")
}

func compileEditorForm(raw json.RawMessage, where string) (*request.Compiled, error) {
	f, err := request.Parse(raw, where)
	if err != nil {
		return nil, invalid(err)
	}
	compiled, err := request.CompileAt(f, where, where+".value")
	return compiled, invalid(err)
}

// Validate is one function, or all of an agent's.
type Validate struct {
	Draft
	APITools json.RawMessage `json:"api_tools,omitempty" jsonschema:"A whole {tools, tools_params} object."`
}

// Validated gives one function in both forms. For api_tools it only says that they are valid.
type Validated struct {
	Valid      bool              `json:"valid"`
	Tool       *request.Tool     `json:"tool,omitempty"`
	ToolParams *request.Request  `json:"tool_params,omitempty"`
	Function   *request.Function `json:"function,omitempty"`
	Warnings   []string          `json:"warnings,omitempty" jsonschema:"What is allowed but probably not meant."`
}

func validate(_ context.Context, _ *op.Caller, in Validate) (Validated, error) {
	if in.APITools != nil && !in.empty() {
		return Validated{}, errSeveralShapes()
	}
	if in.APITools != nil {
		set, err := request.ParseSet(in.APITools, "api_tools")
		if err == nil {
			_, err = set.Validate("api_tools")
		}
		for _, f := range set {
			err = cmp.Or(err, telephony.CheckDestination(f))
		}
		return Validated{Valid: true}, invalid(err)
	}
	f, err := in.compile()
	if err != nil {
		return Validated{}, err
	}
	if err := telephony.CheckDestination(f.Function); err != nil {
		return Validated{}, err
	}
	f.Key = f.Kind()
	return Validated{true, &f.Tool, &f.Value, &f.Function, f.Warnings()}, nil
}

// Test is a function to try, saved or not, and the values to try it with.
type Test struct {
	Draft
	AgentID string `json:"agent_id,omitempty" jsonschema:"With name, test a saved function. With an unsaved one, fill its masked credentials from this agent."`
	Name    string `json:"name,omitempty" jsonschema:"The saved function's name. With an unsaved one, the name that it has on the agent, if it is being renamed."`
	Values
}

func (s *Service) test(ctx context.Context, c *op.Caller, in Test) (result request.Result, err error) {
	if in.Context, err = in.variables(ctx); err != nil {
		return result, err
	}
	var from source
	var warnings []string
	if in.AgentID != "" && in.empty() {
		from, err = s.savedForTest(ctx, c, in.AgentID, in.Name)
	} else {
		from, warnings, err = s.draftForTest(ctx, c, in)
	}
	if err != nil {
		return result, err
	}
	var reply request.Reply
	var shown *request.Shown
	if f, isFunction := from.(*functionSource); isFunction {
		reply, shown, err = s.testFunction(ctx, c, f, in.Values)
	} else {
		var answer upstream.Result
		op.AuditAhead(ctx, auditAheadAfter)
		answer, err = from.send(ctx, s, &op.Request{Caller: c, Agent: in.AgentID, Input: in.Arguments})
		reply = answer.Reply
	}
	if reply.Problem != "" {
		op.AuditFailure(ctx, reply.Failure())
	}
	result = reply.Result(request.MaxTextCharacters)
	result.Request, result.Warnings = shown, warnings
	return result, err
}

func (s *Service) testFunction(ctx context.Context, c *op.Caller, from *functionSource, v Values) (reply request.Reply, shown *request.Shown, err error) {
	f, err := from.compile()
	if err != nil {
		return reply, nil, err
	}
	if f.Kind().ControlsCall() {
		return reply, nil, errNotTestable(f.Kind())
	}
	out, err := f.Build(v.Arguments, v.Context)
	if err == nil {
		shown, err = f.ShowBuilt(out)
	}
	if err != nil {
		return reply, nil, invalid(err)
	}
	op.AuditAhead(ctx, auditAheadAfter)
	reply, err = f.Send(ctx, s.Credentials.Transport(c.Space, f.Value.Credential), out)
	return reply, shown, err
}

func errNotTestable(key request.Key) error {
	return op.Invalid("Only tools that call an API can be tested; %s does not make a request", key)
}

func (s *Service) savedForTest(ctx context.Context, c *op.Caller, id, name string) (source, error) {
	set, err := s.load(ctx, c.Space, id)
	if err != nil {
		return nil, err
	}
	switch t := set.byName[name]; {
	case name == "":
		return nil, op.Invalid("name is required with agent_id: the saved tool's name")
	case t == nil:
		return nil, errToolNotFound()
	case t.source == nil:
		return nil, errNotTestable(request.Key(name))
	case t.gated: // a test waits for nobody, so it is only for those who could remove the gate anyway
		return t.source, c.Need(op.AgentsManage)
	default:
		return t.source, nil
	}
}

// draftForTest fills in the draft's masked credentials, and warns of those that it dropped.
func (s *Service) draftForTest(ctx context.Context, c *op.Caller, in Test) (source, []string, error) {
	draft, err := in.compile()
	if err != nil {
		return nil, nil, err
	}
	if in.AgentID != "" || draft.Value.Credential != "" {
		// Sending stored credentials with a request of one's own is as good as editing the agent.
		if err := c.Need(op.AgentsManage); err != nil {
			return nil, nil, err
		}
	}
	stored, f := new(saved), draft.Function
	if in.AgentID != "" {
		set, err := s.load(ctx, c.Space, in.AgentID)
		if err != nil {
			return nil, nil, err
		}
		stored = set.saved
	}
	if stored.indexOf(in.Name) >= 0 { // credentials are found by the function's name
		f.Name = in.Name
	}
	restored, warnings, err := stored.restore(request.Set{f})
	if err != nil {
		return nil, nil, invalid(err)
	}
	return newFunctionSource(restored[0]), warnings, nil
}
