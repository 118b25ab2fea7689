package agent

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"

	"errand/internal/core/op"
	"errand/internal/core/store"
	"errand/internal/core/webhook"
	"errand/internal/functions/upstream"
)

// Differences are how a server's tools depart from those pinned.
type Differences struct {
	Changes     []Change `json:"differences,omitempty" jsonschema:"What the server has added, changed or removed. Those tools are held back."`
	Fingerprint string   `json:"fingerprint,omitempty" jsonschema:"Names these differences, for accept_server_tools."`
}

func (d Differences) concern(tool string) bool {
	return slices.ContainsFunc(d.Changes, func(c Change) bool { return c.Name == tool })
}

// differences compares the pinned tools with those offered. Tools that the agent does not take are not its concern.
func (s Server) differences(offered []upstream.Tool) (d Differences) {
	taken := slices.DeleteFunc(slices.Clone(offered), func(t upstream.Tool) bool { return !s.takes(t) })
	itself := func(t upstream.Tool) upstream.Tool { return t }
	d.Changes = diffParts("tool", s.Pinned, taken, toolName, itself)
	slices.SortFunc(d.Changes, func(a, b Change) int { return strings.Compare(a.Name, b.Name) })
	sum := sha256.New()
	for i, change := range d.Changes {
		fmt.Fprintf(sum, "%s %q", change.Action, change.Name)
		if change.Action == Removed {
			continue
		}
		tool := taken[findTool(taken, change.Name)]
		sum.Write(tool.Definition())
		if change.Action == Added { // whoever accepts it must be able to read it
			d.Changes[i].Fields = diffFields(upstream.Tool{Name: tool.Name}, tool, itself)
		}
	}
	if d.Changes != nil {
		d.Fingerprint = fmt.Sprintf("%x", sum.Sum(nil)[:8])
	}
	return d
}

// NoteListed compares what a server was just seen to offer with what is pinned.
func (s *Service) NoteListed(ctx context.Context, target upstream.Target, offered []upstream.Tool) {
	set, err := s.load(ctx, target.Space, target.Agent)
	if err == nil && set.server(target.Name).target(target.Space, target.Agent) == target {
		err = s.noteDifferences(ctx, set.saved, target.Name, set.server(target.Name).differences(offered))
	}
	if err != nil && op.CodeOf(err) != op.CodeNotFound {
		slog.ErrorContext(ctx, "an MCP server's changes were not stored", "server", target.Name, "error", err)
	}
}

// ToolsChanged is the data of the event that announces differences.
type ToolsChanged struct {
	Agent       string   `json:"agent_id"`
	Server      string   `json:"server"`
	Tools       []string `json:"tools"`
	Fingerprint string   `json:"fingerprint"`
}

// noteDifferences stores the latest differences of a server, and announces them if they are new.
func (s *Service) noteDifferences(ctx context.Context, a *saved, server string, d Differences) error {
	return s.DB.Tx(ctx, func(tx *store.Tx) error {
		forget := func() { s.cache.forget(cacheKey{a.space, a.ID}) }
		if d.Changes == nil {
			cleared, err := forgetDifferences(ctx, tx, a.ID, server)
			if cleared > 0 {
				tx.AfterCommit(forget)
			}
			return err
		}
		tx.AfterCommit(forget) // also if another errand has stored them first
		stored, err := tx.Exec(ctx, `
			INSERT INTO server_differences (agent_id, server, fingerprint, changes) SELECT id, $2, $3, $4 FROM agents WHERE id = $1 AND version = $5
			ON CONFLICT (agent_id, server) DO UPDATE SET fingerprint = excluded.fingerprint, changes = excluded.changes
			WHERE server_differences.fingerprint <> excluded.fingerprint`, a.ID, server, d.Fingerprint, store.JSON(&d.Changes), a.Version)
		if err != nil || stored == 0 {
			return err
		}
		data := ToolsChanged{Agent: a.ID, Server: server, Fingerprint: d.Fingerprint}
		const named = 100 // keeps the event small
		for _, change := range d.Changes[:min(len(d.Changes), named)] {
			data.Tools = append(data.Tools, change.Name)
		}
		return s.Announce(ctx, tx, a.space, webhook.Event{
			Type: webhook.ToolChanged, Data: data, Link: s.PublicURL + "/app/functions/" + a.ID,
			Summary: fmt.Sprintf("The MCP server %s of the agent %s has changed its tools.\nThese are held back until someone accepts the difference: %s.",
				server, a.Name, strings.Join(data.Tools, ", ")),
		})
	})
}

func forgetDifferences(ctx context.Context, tx *store.Tx, agent, server string) (int64, error) {
	return tx.Exec(ctx, `DELETE FROM server_differences WHERE agent_id = $1 AND server = $2`, agent, server)
}

// serverStates reads the differences last found. It asks no server.
func (s *Service) serverStates(ctx context.Context, a *saved) ([]ServerState, error) {
	states := []ServerState{}
	if len(a.Servers) == 0 {
		return states, nil
	}
	found, err := store.All(ctx, s.DB, func(d *ServerState) []any { return []any{&d.Name, &d.Fingerprint, store.JSON(&d.Changes)} },
		`SELECT server, fingerprint, changes FROM server_differences WHERE agent_id = $1`, a.ID)
	for _, server := range a.Servers {
		var differences Differences
		if i := slices.IndexFunc(found, func(d ServerState) bool { return d.Name == server.Name }); i >= 0 {
			differences = found[i].Differences
		}
		states = append(states, server.State(differences))
	}
	return states, err
}

// heldBack names, as a model would, the tools that their servers have changed or removed.
func (s *Service) heldBack(ctx context.Context, a *saved) (names []string, err error) {
	states, err := s.serverStates(ctx, a)
	for _, state := range states {
		for _, tool := range state.Tools {
			if tool.HeldBack {
				names = append(names, tool.Name)
			}
		}
	}
	return names, err
}

// ask finds a server, and what it offers now.
func (s *Service) ask(ctx context.Context, c *op.Caller, in ServerRef) (*saved, Server, []upstream.Tool, error) {
	a, err := s.read(ctx, s.DB, c.Space, in.ID, "")
	if err != nil {
		return nil, Server{}, nil, err
	}
	server := a.server(in.Name)
	if server.Name == "" {
		return nil, server, nil, errServerNotFound()
	}
	offered, err := s.Upstream.Tools(ctx, server.target(c.Space, a.ID))
	return a, server, offered, err
}

func (s *Service) checkServer(ctx context.Context, c *op.Caller, in ServerRef) (ServerState, error) {
	a, server, offered, err := s.ask(ctx, c, in)
	if err != nil {
		return ServerState{}, err
	}
	differences := server.differences(offered)
	return server.State(differences), s.noteDifferences(ctx, a, server.Name, differences)
}

// AcceptTools pins what a server offers now.
type AcceptTools struct {
	ServerRef
	Tools       []string `json:"tools,omitempty" jsonschema:"Accept the differences of these tools only. Default: all."`
	Fingerprint string   `json:"fingerprint,omitempty" jsonschema:"That of the differences which were read. If the server has changed since, the answer is 409. Default: that of those last found."`
}

func (s *Service) acceptTools(ctx context.Context, c *op.Caller, in AcceptTools) (Agent, error) {
	a, server, offered, err := s.ask(ctx, c, in.ServerRef)
	if err != nil {
		return Agent{}, err
	}
	differences := server.differences(offered)
	in.Tools = server.ownNames(in.Tools, slices.Concat(offered, server.Pinned))
	if err := s.checkReviewed(ctx, a, in, differences); err != nil {
		return Agent{}, err
	}
	accepted := server
	accepted.Pinned, accepted.Tools = slices.Clone(server.Pinned), slices.Clone(server.Tools)
	accepted.NeedsApproval.byTool = maps.Clone(server.NeedsApproval.byTool)
	for _, change := range differences.Changes {
		if len(in.Tools) == 0 || slices.Contains(in.Tools, change.Name) {
			accepted.accept(change, offered)
		}
	}
	if len(accepted.Pinned) == 0 {
		return Agent{}, op.Conflict("The MCP server %s offers none of the agent's tools any more; replace it or remove it", server.Name)
	}
	shown, err := s.change(ctx, c, in.ID, basis{version: a.Version}, func(a *saved) ([]string, error) {
		warnings := accepted.keepGates(server)
		a.Servers[a.serverIndex(server.Name)] = accepted
		return warnings, nil
	})
	if err != nil {
		return shown, err
	}
	a.Version = shown.Version
	return shown, s.noteDifferences(ctx, a, server.Name, accepted.differences(offered))
}

// checkReviewed refuses to accept differences other than those that the caller can have read.
func (s *Service) checkReviewed(ctx context.Context, a *saved, in AcceptTools, now Differences) error {
	for _, name := range in.Tools {
		if !now.concern(name) {
			return op.Invalid("tools names %.80q, which the server has not added, changed or removed", name).With("field", "tools")
		}
	}
	states, err := s.serverStates(ctx, a)
	if err != nil {
		return err
	}
	read := cmp.Or(in.Fingerprint, states[a.serverIndex(in.Name)].Fingerprint)
	if read == "" || read == now.Fingerprint {
		return nil
	}
	if err := s.noteDifferences(ctx, a, in.Name, now); err != nil {
		return err
	}
	return op.Conflict("The MCP server %s has changed again; read its differences once more", in.Name).With("differences", now.Changes)
}

func (s *Server) accept(change Change, offered []upstream.Tool) {
	switch pinned := findTool(s.Pinned, change.Name); change.Action {
	case Added:
		s.Pinned = append(s.Pinned, offered[findTool(offered, change.Name)])
	case Changed:
		s.Pinned[pinned] = offered[findTool(offered, change.Name)]
	case Removed:
		s.Pinned = slices.Delete(s.Pinned, pinned, pinned+1)
		s.Tools = slices.DeleteFunc(s.Tools, func(name string) bool { return name == change.Name })
		delete(s.NeedsApproval.byTool, change.Name)
	}
}
