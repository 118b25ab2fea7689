package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"

	"github.com/google/uuid"

	"errand/internal/core/approval"
	"errand/internal/core/op"
	"errand/internal/core/store"
	"errand/internal/functions/request"
	"errand/internal/functions/upstream"
)

// Edit is the parts of an agent to set. Those left out stay as they are.
type Edit struct {
	Name         string    `json:"name,omitempty" max:"200" jsonschema:"Unique among the workspace's agents. Required for a new one."`
	ToolsConfig  ToolsEdit `json:"tools_config,omitzero"`
	Servers      []Server  `json:"servers,omitzero" jsonschema:"All the MCP servers."`
	OnDemand     *bool     `json:"on_demand,omitempty" jsonschema:"List only find_tools and call_tool, which lead to the others."`
	LogValues    *bool     `json:"log_values,omitempty" jsonschema:"Keep arguments and successful replies in the call log."`
	RetellAPIKey *string   `json:"retell_api_key,omitempty" max:"500" jsonschema:"The Retell API key that signs this agent's webhooks. Empty removes it."`
	DryRun       bool      `json:"dry_run,omitempty" jsonschema:"Answer with the changes, and save nothing."`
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
	Changes   json.RawMessage `json:"changes,omitempty" jsonschema:"Ignored."`
}

// prepare does what needs no lock, which is most of the work for many functions or for a server, and returns the rest.
func (s *Service) prepare(ctx context.Context, c *op.Caller, id string, e Edit) (apply func(*saved) ([]string, error), err error) {
	const where = "tools_config.api_tools"
	functions, err := request.ParseSet(e.ToolsConfig.APITools, where)
	if err != nil {
		return nil, invalid(err)
	}
	advice, err := functions.Validate(where)
	if err := cmp.Or(err, functions.RefusePlaceholders()); err != nil {
		return nil, invalid(err)
	}
	unsigned, err := s.checkFunctions(ctx, c.Space, functions)
	if err != nil {
		return nil, err
	}
	advice = append(unsigned.warnings(functions), advice...)
	servers, err := s.pinAll(ctx, c, id, e.Servers)
	if err != nil {
		return nil, err
	}
	return func(a *saved) (warnings []string, err error) {
		if e.ToolsConfig.BuiltinTools != nil {
			a.BuiltinTools = e.ToolsConfig.BuiltinTools
		}
		if given(e.ToolsConfig.APITools) {
			if warnings, err = a.setFunctions(functions); err != nil {
				return nil, err
			}
		}
		if e.Servers != nil {
			warnings = append(warnings, a.setServers(servers)...)
		}
		a.Options = Options{*cmp.Or(e.OnDemand, &a.OnDemand), *cmp.Or(e.LogValues, &a.LogValues)}
		a.Name = cmp.Or(strings.TrimSpace(e.Name), a.Name) // last, since references hold the old one
		return append(warnings, advice...), a.setRetellKey(c, e.RetellAPIKey)
	}, nil
}

func (a *saved) setFunctions(functions request.Set) (warnings []string, err error) {
	before := a.ToolsConfig
	if a.APITools, warnings, err = a.restore(functions); err != nil {
		return nil, err
	}
	warnings = append(warnings, before.keepGates(a.APITools)...)
	for _, f := range before.APITools {
		if a.indexOf(f.Name) < 0 {
			warnings = append(warnings, f.Name+" was removed, because api_tools leaves it out")
		}
	}
	return warnings, nil
}

func given(raw json.RawMessage) bool { return len(raw) > 0 && string(raw) != "null" }

func (a *saved) setRetellKey(c *op.Caller, key *string) error {
	switch {
	case key == nil, *key == request.Mask && a.Retell.APIKey != "":
	case *key == request.Mask:
		return op.Invalid("retell_api_key is masked, and none is stored: send its real value")
	case strings.Contains(*key, request.Mask):
		return op.Invalid("retell_api_key still holds the mask %s: replace the whole of it", request.Mask).With("field", retellPlace)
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
	blank := &saved{Summary: Summary{ID: uuid.NewString()}, space: c.Space}
	apply, err := s.prepare(ctx, c, blank.ID, in)
	if err != nil {
		return Agent{}, err
	}
	return s.save(ctx, c, in.DryRun, apply, func(*store.Tx) (*saved, error) { return blank, nil })
}

func (s *Service) update(ctx context.Context, c *op.Caller, in Update) (Agent, error) {
	if err := s.Find(ctx, c.Space, in.ID); err != nil {
		return Agent{}, err
	}
	apply, err := s.prepare(ctx, c, in.ID, in.Edit)
	if err != nil {
		return Agent{}, err
	}
	on := basis{version: in.Version, dryRun: in.DryRun}
	if given(in.ToolsConfig.APITools) || in.ToolsConfig.BuiltinTools != nil || in.Servers != nil {
		on.overwrites = func(Change) bool { return true }
	}
	return s.change(ctx, c, in.ID, on, apply)
}

// delete also revokes the agent's keys, and turns its pending calls stale.
func (s *Service) delete(ctx context.Context, c *op.Caller, in Ref) (op.None, error) {
	if err := s.Find(ctx, c.Space, in.ID); err != nil {
		return op.None{}, err
	}
	return op.None{}, s.DB.Tx(ctx, func(tx *store.Tx) error {
		tx.AfterCommit(func() {
			s.cache.forget(cacheKey{c.Space, in.ID})
			s.Upstream.Drop(func(t upstream.Target) bool { return t.Agent == in.ID })
		})
		if _, err := tx.Exec(ctx, `DELETE FROM agents WHERE space = $1 AND id = $2`, c.Space, in.ID); err != nil {
			return err
		}
		if err := s.Access.RevokeAgentKeys(ctx, tx, c.Space, in.ID); err != nil {
			return err
		}
		return s.Approvals.MarkStale(ctx, tx, c.Space, in.ID, cardKind, func(*approval.Card) error { return errAgentDeleted() })
	})
}
