package agent

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"errand/internal/core/op"
	"errand/internal/functions/request"
)

// SaveFunctions adds to an agent's functions.
type SaveFunctions struct {
	Ref
	Functions []json.RawMessage `json:"functions" min:"1" jsonschema:"In the editor form."`
	Replace   bool              `json:"replace,omitempty" jsonschema:"Replace functions of the same names, which keep the settings that the new ones leave out. Otherwise a name that is taken is a 409."`
	Renames   string            `json:"renames,omitempty" jsonschema:"The present name of the one function given, which may get another. It is saved exactly as given, but for needs_approval."`
	Version   int64             `json:"version,omitempty" jsonschema:"The version that was read. If the agent has changed since, the answer is 409."`
	DryRun    bool              `json:"dry_run,omitempty" jsonschema:"Answer with the changes, and save nothing."`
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
	return functions, warnings, invalid(functions.RefusePlaceholders())
}

func (s *Service) saveFunctions(ctx context.Context, c *op.Caller, in SaveFunctions) (Agent, error) {
	functions, advice, err := in.parse()
	if err != nil {
		return Agent{}, err
	}
	unsigned, err := s.checkFunctions(ctx, c.Space, functions)
	if err != nil {
		return Agent{}, err
	}
	on := basis{version: in.Version, dryRun: in.DryRun}
	if in.Replace || in.Renames != "" {
		saving := ToolsConfig{APITools: functions}
		on.overwrites = func(other Change) bool {
			return other.Object == "function" && (other.Name == in.Renames || saving.indexOf(other.Name) >= 0)
		}
	}
	return s.change(ctx, c, in.ID, on, func(a *saved) ([]string, error) {
		if err := a.rename(in.Renames, functions[0].Name); err != nil {
			return nil, err
		}
		restored, dropped, err := a.restore(functions)
		if err != nil {
			return nil, err
		}
		kept := a.keepGates(restored)
		for _, f := range restored {
			problem := unsigned[useOf(f)]
			if err := in.put(a, f, problem != nil); err != nil {
				return nil, err
			}
			if problem != nil && a.APITools[a.indexOf(f.Name)].Value.Credential != f.Value.Credential {
				kept = append(kept, fmt.Sprintf("%s keeps the credential that it had. %v", f.Name, problem))
			}
		}
		return slices.Concat(dropped, kept, unsigned.warnings(a.APITools), advice), nil
	})
}

// put takes whether f names a credential that cannot be used, as an import without the secret does.
func (in SaveFunctions) put(a *saved, f request.Function, lacksCredential bool) (err error) {
	i := a.indexOf(f.Name)
	switch {
	case i < 0:
		a.APITools = append(a.APITools, f)
	case in.Renames != "":
		a.APITools[i] = f
	case in.Replace:
		if a.APITools[i], err = keepSettings(f, a.APITools[i], lacksCredential); err != nil {
			return err
		}
		return a.APITools[i].Validate(f.Name)
	default:
		return errNameTaken(f.Name)
	}
	return nil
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
		if from, ok := a.source(in.Name).(*serverSource); ok {
			return nil, op.NotFound("%s is no function but a tool of the MCP server %s: replace that server, naming the tools to keep", in.Name, from.server.Name)
		}
		if i < 0 {
			return nil, errToolNotFound()
		}
		a.APITools = slices.Delete(a.APITools, i, i+1)
		return nil, nil
	})
}
