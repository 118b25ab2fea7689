package agent

import (
	"context"
	"encoding/json"

	"errand/internal/core/op"
	"errand/internal/functions/request"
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
		return Validated{Valid: true}, invalid(err)
	}
	f, err := in.compile()
	if err != nil {
		return Validated{}, err
	}
	f.Key = f.Kind()
	return Validated{true, &f.Tool, &f.Value, &f.Function, f.Warnings()}, nil
}

// Test is a function to try, saved or not, and the values to try it with.
type Test struct {
	Draft
	AgentID string `json:"agent_id,omitempty" jsonschema:"With name, test a saved function. With an unsaved one, fill its masked credentials from this agent."`
	Name    string `json:"name,omitempty" jsonschema:"The saved function's name."`
	Values
}

func (s *Service) test(ctx context.Context, c *op.Caller, in Test) (result request.Result, err error) {
	variables, err := in.variables(ctx)
	if err != nil {
		return result, err
	}
	var f *request.Compiled
	if in.AgentID != "" && in.empty() {
		f, err = s.savedForTest(ctx, c, in.AgentID, in.Name)
	} else {
		f, err = s.draftForTest(ctx, c, in)
	}
	if err != nil {
		return result, err
	}
	if f.Kind().ControlsCall() {
		return result, errNotTestable(f.Kind())
	}
	out, err := f.Build(in.Arguments, variables)
	if err != nil {
		return result, invalid(err)
	}
	shown, err := f.ShowBuilt(out)
	if err != nil {
		return result, invalid(err)
	}
	reply, err := f.Send(ctx, s.Credentials.Transport(c.Space, f.Value.Credential), out)
	result = reply.Result(request.MaxTextCharacters)
	result.Request = shown
	return result, err
}

func errNotTestable(key request.Key) error {
	return op.Invalid("Only tools that call an API can be tested; %s does not make a request", key)
}

func (s *Service) savedForTest(ctx context.Context, c *op.Caller, id, name string) (*request.Compiled, error) {
	set, err := s.load(ctx, c.Space, id)
	if err != nil {
		return nil, err
	}
	if name == "" {
		return nil, op.Invalid("name is required with agent_id: the saved tool's name")
	}
	t := set.byName[name]
	if t == nil {
		return nil, errToolNotFound()
	}
	if t.compile == nil {
		return nil, errNotTestable(request.Key(name))
	}
	f, err := t.compile()
	if err == nil && f.Value.NeedsApproval {
		// A test waits for nobody, so it is only for those who could remove the mark anyway.
		err = c.Need(op.AgentsManage)
	}
	return f, invalid(err)
}

func (s *Service) draftForTest(ctx context.Context, c *op.Caller, in Test) (*request.Compiled, error) {
	draft, err := in.compile()
	if err != nil {
		return nil, err
	}
	if in.AgentID != "" || draft.Value.Credential != "" {
		// Sending stored credentials with a request of one's own is as good as editing the agent.
		if err := c.Need(op.AgentsManage); err != nil {
			return nil, err
		}
	}
	stored := new(saved)
	if in.AgentID != "" {
		set, err := s.load(ctx, c.Space, in.AgentID)
		if err != nil {
			return nil, err
		}
		stored = set.saved
	}
	restored, _, err := stored.restore(request.Set{draft.Function})
	if err != nil {
		return nil, invalid(err)
	}
	f, err := request.Compile(restored[0])
	return f, invalid(err)
}
