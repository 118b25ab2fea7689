package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/google/uuid"

	"errand/internal/core/op"
	"errand/internal/core/store"
	"errand/internal/functions/request"
)

// Edit is the parts of an agent to set. Those left out stay as they are.
type Edit struct {
	Name         string    `json:"name,omitempty" max:"200" jsonschema:"Unique among the workspace's agents. Required for a new one."`
	ToolsConfig  ToolsEdit `json:"tools_config,omitzero"`
	RetellAPIKey *string   `json:"retell_api_key,omitempty" max:"500" jsonschema:"The Retell API key that signs this agent's webhooks. Empty removes it."`
}

// ToolsEdit is the parts of a ToolsConfig to replace.
type ToolsEdit struct {
	APITools     json.RawMessage `json:"api_tools,omitempty" jsonschema:"All the functions, as {tools, tools_params}."`
	BuiltinTools []string        `json:"builtin_tools,omitzero" max:"200" jsonschema:"Names of built-in tools, such as search_companies."`
}

// Update changes an agent. What get_agent answered can be edited and sent back whole.
type Update struct {
	Ref
	Edit
	Version int64 `json:"version,omitempty" jsonschema:"The version that was read. If the agent has changed since, the answer is 409. Default: the one that this key read in the last hour, if any."`
	readOnly
}

type readOnly struct {
	SameID    json.RawMessage `json:"id,omitempty" jsonschema:"Ignored."`
	ToolCount json.RawMessage `json:"tool_count,omitempty" jsonschema:"Ignored."`
	MCPURL    json.RawMessage `json:"mcp_url,omitempty" jsonschema:"Ignored."`
	CreatedAt json.RawMessage `json:"created_at,omitempty" jsonschema:"Ignored."`
	UpdatedAt json.RawMessage `json:"updated_at,omitempty" jsonschema:"Ignored."`
	Warnings  json.RawMessage `json:"warnings,omitempty" jsonschema:"Ignored."`
}

// prepare does what needs no stored agent, which for many functions is most of the work, and returns the rest.
func (e Edit) prepare(c *op.Caller) (apply func(*saved) ([]string, error), err error) {
	const where = "tools_config.api_tools"
	functions, err := request.ParseSet(e.ToolsConfig.APITools, where)
	if err != nil {
		return nil, invalid(err)
	}
	advice, err := functions.Validate(where)
	if err != nil {
		return nil, invalid(err)
	}
	return func(a *saved) (dropped []string, err error) {
		if e.ToolsConfig.BuiltinTools != nil {
			a.BuiltinTools = e.ToolsConfig.BuiltinTools
		}
		if given(e.ToolsConfig.APITools) {
			before := a.APITools
			if a.APITools, dropped, err = a.restore(functions); err != nil {
				return nil, err
			}
			for _, f := range before {
				if a.indexOf(f.Name) < 0 {
					dropped = append(dropped, f.Name+" was removed, because api_tools leaves it out")
				}
			}
		}
		a.Name = cmp.Or(strings.TrimSpace(e.Name), a.Name) // last, since references hold the old one
		return append(dropped, advice...), a.setRetellKey(c, e.RetellAPIKey)
	}, nil
}

func given(raw json.RawMessage) bool { return len(raw) > 0 && string(raw) != "null" }

func (a *saved) setRetellKey(c *op.Caller, key *string) error {
	switch {
	case key == nil, *key == request.Mask && a.Retell.APIKey != "":
	case *key == request.Mask:
		return op.Invalid("retell_api_key is masked, and none is stored: send its real value")
	case *key == "":
		a.Retell = retell{}
	default:
		a.Retell = retell{*key, c.Identity}
		return c.Need(op.FunctionsRun) // signed calls will run as this caller
	}
	return nil
}

func (s *Service) create(ctx context.Context, c *op.Caller, in Edit) (Agent, error) {
	if strings.TrimSpace(in.Name) == "" {
		return Agent{}, op.Invalid("name is required").With("field", "name")
	}
	apply, err := in.prepare(c)
	if err != nil {
		return Agent{}, err
	}
	a := saved{Summary: Summary{ID: uuid.NewString()}, space: c.Space}
	warnings, err := apply(&a)
	if err = cmp.Or(invalid(err), s.checkNames(&a)); err != nil {
		return Agent{}, err
	}
	err = s.DB.Tx(ctx, func(tx *store.Tx) error {
		a.Version = 0 // a transaction may run again
		return s.write(ctx, tx, &a)
	})
	return s.show(&a, warnings), err
}

func (s *Service) update(ctx context.Context, c *op.Caller, in Update) (Agent, error) {
	apply, err := in.prepare(c)
	if err != nil {
		return Agent{}, err
	}
	replaces := given(in.ToolsConfig.APITools) || in.ToolsConfig.BuiltinTools != nil
	return s.change(ctx, c, in.ID, basis{in.Version, replaces}, apply)
}

// SaveFunctions adds to an agent's functions.
type SaveFunctions struct {
	Ref
	Functions []json.RawMessage `json:"functions" min:"1" jsonschema:"In the editor form."`
	Replace   bool              `json:"replace,omitempty" jsonschema:"Replace functions of the same names. Otherwise a name that is taken is a 409."`
	Renames   string            `json:"renames,omitempty" jsonschema:"The present name of the one function given, when it gets another."`
	Version   int64             `json:"version,omitempty" jsonschema:"The version that was read. If the agent has changed since, the answer is 409."`
}

func (in SaveFunctions) parse() (functions request.Set, warnings []string, err error) {
	if in.Renames != "" && len(in.Functions) > 1 {
		return nil, nil, op.Invalid("renames goes with one function, not %d", len(in.Functions))
	}
	seen := map[string]bool{}
	for i, raw := range in.Functions {
		where := fmt.Sprintf("functions[%d]", i)
		compiled, err := compileEditorForm(raw, where)
		if err != nil {
			return nil, nil, err
		}
		if seen[compiled.Name] {
			return nil, nil, errDuplicate(i, compiled.Name)
		}
		seen[compiled.Name], functions = true, append(functions, compiled.Function)
		for _, warning := range compiled.Warnings() {
			warnings = append(warnings, compiled.Name+": "+warning)
		}
	}
	return functions, warnings, nil
}

func (s *Service) saveFunctions(ctx context.Context, c *op.Caller, in SaveFunctions) (Agent, error) {
	functions, advice, err := in.parse()
	if err != nil {
		return Agent{}, err
	}
	return s.change(ctx, c, in.ID, basis{version: in.Version}, func(a *saved) ([]string, error) {
		if err := a.rename(in.Renames, functions[0].Name); err != nil {
			return nil, err
		}
		restored, dropped, err := a.restore(functions)
		if err != nil {
			return nil, err
		}
		for _, f := range restored {
			switch i := a.indexOf(f.Name); {
			case i < 0:
				a.APITools = append(a.APITools, f)
			case in.Replace || in.Renames != "":
				a.APITools[i] = f
			default:
				return nil, errNameTaken(f.Name)
			}
		}
		return append(dropped, advice...), nil
	})
}

func (a *saved) rename(from, to string) error {
	switch i := a.indexOf(from); {
	case from == "":
	case i < 0:
		return errToolNotFound()
	case from != to && a.indexOf(to) >= 0:
		return errNameTaken(to)
	default:
		a.APITools[i].Name = to
	}
	return nil
}

func errDuplicate(i int, name string) error {
	return op.Invalid("functions[%d].name is a duplicate: an earlier function is also named %s", i, name)
}

func errToolNotFound() error { return op.NotFound("Tool not found on this agent") }

func errNameTaken(name string) error {
	return op.Conflict("The agent already has a function named %s; choose another name, or replace it", name)
}

// ToolRef names one of an agent's tools.
type ToolRef struct {
	Ref
	Name string `json:"name"`
}

func (s *Service) removeFunction(ctx context.Context, c *op.Caller, in ToolRef) (Agent, error) {
	return s.change(ctx, c, in.ID, basis{}, func(a *saved) ([]string, error) {
		i := a.indexOf(in.Name)
		if i < 0 {
			return nil, errToolNotFound()
		}
		a.APITools = slices.Delete(a.APITools, i, i+1)
		return nil, nil
	})
}

func (s *Service) delete(ctx context.Context, c *op.Caller, in Ref) (op.None, error) {
	if err := s.Find(ctx, c.Space, in.ID); err != nil {
		return op.None{}, err
	}
	defer s.cache.forget(cacheKey{c.Space, in.ID})
	_, err := s.DB.Exec(ctx, `DELETE FROM agents WHERE space = $1 AND id = $2`, c.Space, in.ID)
	return op.None{}, err
}
