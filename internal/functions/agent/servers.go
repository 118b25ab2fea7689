package agent

import (
	"context"
	"slices"

	"errand/internal/core/op"
)

// The operations on an agent's MCP servers. server.go has what a server is, and differences.go what happens when one changes.

// AddServer gives an agent the tools of an MCP server.
type AddServer struct {
	Ref
	Server
	Replace bool `json:"replace,omitempty" jsonschema:"Replace the server of this name. Its tools keep their pinned definitions, and their gates unless needs_approval is given."`
	DryRun  bool `json:"dry_run,omitempty" jsonschema:"Answer with the agent as it would be, and save nothing."`
}

func (s *Service) addServer(ctx context.Context, c *op.Caller, in AddServer) (Agent, error) {
	checkName := func(a *saved) error {
		if !in.Replace && a.serverIndex(in.Name) >= 0 {
			return op.Conflict("The agent already has a server named %s; choose another name, or replace it", in.Name)
		}
		return nil
	}
	present, err := s.read(ctx, s.DB, c.Space, in.ID, "")
	if err == nil {
		err = checkName(present)
	}
	if err != nil {
		return Agent{}, err
	}
	server, err := s.pin(ctx, c, in.ID, in.Server, present.server(in.Name))
	if err != nil {
		return Agent{}, err
	}
	return s.change(ctx, c, in.ID, basis{dryRun: in.DryRun}, func(a *saved) ([]string, error) {
		if err := checkName(a); err != nil {
			return nil, err
		}
		added := server
		warnings := added.succeed(a.server(in.Name))
		if i := a.serverIndex(in.Name); i >= 0 {
			a.Servers[i] = added
		} else {
			a.Servers = append(a.Servers, added)
		}
		return warnings, nil
	})
}

// ServerRef names one of an agent's servers.
type ServerRef struct {
	Ref
	Name string `json:"name"`
}

func errServerNotFound() error { return op.NotFound("Server not found on this agent") }

func (s *Service) removeServer(ctx context.Context, c *op.Caller, in ServerRef) (Agent, error) {
	return s.change(ctx, c, in.ID, basis{}, func(a *saved) ([]string, error) {
		i := a.serverIndex(in.Name)
		if i < 0 {
			return nil, errServerNotFound()
		}
		a.Servers = slices.Delete(a.Servers, i, i+1)
		return nil, nil
	})
}

// Servers lists an agent's servers.
type Servers struct {
	Servers []ServerState `json:"servers"`
}

// ServerState is a server and how its tools stand.
type ServerState struct {
	Name    string       `json:"name"`
	URL     string       `json:"url,omitempty"`
	Command string       `json:"command,omitempty"`
	Tools   []ServerTool `json:"tools"`
	Differences
}

// ServerTool is one pinned tool.
type ServerTool struct {
	Name          string `json:"name" jsonschema:"What a model calls it."`
	Tool          string `json:"tool" jsonschema:"What the server calls it."`
	Description   string `json:"description,omitempty"`
	NeedsApproval bool   `json:"needs_approval"`
	HeldBack      bool   `json:"held_back,omitempty" jsonschema:"The server has changed or removed it."`
}

// State gives the server's tools, beside what is known to differ.
func (s Server) State(differences Differences) ServerState {
	state := ServerState{Name: s.Name, URL: s.masked().URL, Command: s.Command, Tools: []ServerTool{}, Differences: differences}
	for _, tool := range s.Pinned {
		state.Tools = append(state.Tools, ServerTool{s.nameOf(tool), tool.Name, tool.Description, s.NeedsApproval.cover(tool), differences.concern(tool.Name)})
	}
	return state
}

func (s *Service) listServers(ctx context.Context, c *op.Caller, in Ref) (Servers, error) {
	a, err := s.read(ctx, s.DB, c.Space, in.ID, "")
	if err != nil {
		return Servers{}, err
	}
	states, err := s.serverStates(ctx, a)
	return Servers{states}, err
}
