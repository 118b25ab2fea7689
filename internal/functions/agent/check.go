package agent

import (
	"context"
	"fmt"
	"slices"

	"errand/internal/core/op"
	"errand/internal/functions/request"
	"errand/internal/functions/telephony"
)

// credentialUse is a stored credential at one server.
type credentialUse struct{ name, origin string }

func useOf(f request.Function) credentialUse {
	return credentialUse{f.Value.Credential, f.Value.Origin()}
}

// unusable holds, for each use of a credential that was checked, why it would fail, or nil.
type unusable map[credentialUse]error

// warnings name each problem once. They are no errors, since an import names credentials that are made afterwards.
func (u unusable) warnings(functions request.Set) (warnings []string) {
	warned := map[credentialUse]bool{}
	for _, f := range functions {
		if f.Value.Credential == "" {
			continue
		}
		if use := useOf(f); u[use] != nil && !warned[use] {
			warned[use], warnings = true, append(warnings, fmt.Sprintf("%s: %v. Until that is put right, no call is sent", f.Name, u[use]))
		}
	}
	return warnings
}

// checkFunctions applies the rules for saving functions that go beyond each one's own form.
func (s *Service) checkFunctions(ctx context.Context, space op.Space, functions request.Set) (unusable, error) {
	problems := unusable{}
	for _, f := range functions {
		if err := telephony.CheckDestination(f); err != nil {
			return nil, op.Invalid("%s: %v", f.Name, err).With("field", request.TransferNumberField)
		}
		if f.Value.Credential == "" {
			continue
		}
		if _, checked := problems[useOf(f)]; checked {
			continue
		}
		err := s.Credentials.Check(ctx, space, f.Value.Credential, f.Value.Server())
		if err != nil && op.CodeOf(err) == "" {
			return nil, err
		}
		problems[useOf(f)] = err
	}
	return problems, nil
}

// ownedName is a tool's name, and in words what the tool is.
type ownedName struct{ name, owner string }

// toolNames lists the names by which a model calls the agent's tools.
func (c config) toolNames() (names []ownedName) {
	for _, f := range c.APITools {
		names = append(names, ownedName{f.Name, "a function"})
	}
	for _, name := range c.BuiltinTools {
		names = append(names, ownedName{name, "a built-in tool"})
	}
	for _, server := range c.Servers {
		for _, tool := range server.Pinned {
			names = append(names, ownedName{server.nameOf(tool), "a tool of the server " + server.Name})
		}
	}
	return names
}

// checkTools requires each of an agent's tools to exist and to have a name of its own.
func (s *Service) checkTools(a *saved) error {
	names := a.toolNames()
	if count := len(names) - len(a.BuiltinTools); count > request.MaxFunctions {
		return op.TooLarge("An agent holds at most %d functions, not %d", request.MaxFunctions, count)
	}
	if len(a.Servers) > maxServers {
		return errTooManyServers()
	}
	if err := s.checkBuiltins(a); err != nil {
		return err
	}
	owners := map[string]string{}
	if a.OnDemand {
		owners[findToolsName], owners[callToolName] = "a tool of on_demand", "a tool of on_demand"
	}
	for _, named := range names {
		name, owner := named.name, named.owner
		if !request.UsableName(name) {
			return op.Invalid("%.80q, %s, is no name that models accept: it must start with a letter, and have at most %d characters. "+
				"Change the prefix, or leave the tool out", name, owner, request.MaxNameLength)
		}
		if first, taken := owners[name]; taken {
			return op.Conflict("%s would be the name of both %s and %s. Rename one, give the server a prefix, or leave the tool out", name, first, owner)
		}
		owners[name] = owner
	}
	return nil
}

func (s *Service) checkBuiltins(a *saved) error {
	for i, name := range a.BuiltinTools {
		switch {
		case s.Gate.Tool(name) == nil:
			var names []string
			for _, tool := range s.Gate.Tools() {
				names = append(names, tool.Name)
			}
			return op.Invalid("tools_config.builtin_tools[%d] is %.80q, which is no built-in tool", i, name).With("builtin_tools", names)
		case slices.Index(a.BuiltinTools, name) < i, a.indexOf(name) >= 0:
			return op.Invalid("tools_config.builtin_tools[%d] is a duplicate: the agent has another tool named %s", i, name)
		}
	}
	return nil
}
