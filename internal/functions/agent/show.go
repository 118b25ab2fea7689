package agent

import (
	"context"
	"fmt"

	"errand/internal/core/op"
	"errand/internal/core/store"
	"errand/internal/functions/request"
)

// get reads the database rather than the cache, so that its version is the latest.
func (s *Service) get(ctx context.Context, c *op.Caller, in Ref) (Agent, error) {
	a, err := s.read(ctx, s.DB, c.Space, in.ID, "")
	if err != nil {
		return Agent{}, err
	}
	return s.show(a, nil), s.noteRead(ctx, c, a)
}

// Query picks agents.
type Query struct {
	Name string `json:"name,omitempty" jsonschema:"Only the agent of exactly this name."`
	op.Paging
}

// List is one page of agents.
type List struct {
	Agents []Summary `json:"agents"`
	op.More
}

func (s *Service) list(ctx context.Context, c *op.Caller, in Query) (List, error) {
	agents, more, err := op.Page(in.Paging, func(a Summary) int64 { return a.position }, func(below int64, limit int) ([]Summary, error) {
		args := store.Args{c.Space, below, limit}
		query := `SELECT ` + summaryColumns + ` FROM agents WHERE space = $1 AND position < $2` + args.AndEqual("name", in.Name)
		return store.All(ctx, s.DB, (*Summary).columns, query+` ORDER BY position DESC LIMIT $3`, args...)
	})
	for i := range agents {
		agents[i].MCPURL = s.mcpURL(agents[i].ID)
	}
	return List{agents, more}, err
}

func (s *Service) show(a *saved, warnings []string) Agent {
	shown := Agent{Summary: a.Summary, Servers: mapServers(a.Servers, Server.masked), Options: a.Options, Warnings: firstWarnings(warnings)}
	shown.MCPURL, shown.ToolsConfig.BuiltinTools = s.mcpURL(a.ID), append([]string{}, a.BuiltinTools...)
	for _, f := range a.APITools {
		shown.ToolsConfig.APITools = append(shown.ToolsConfig.APITools, f.Masked())
	}
	if a.Retell.APIKey != "" {
		shown.RetellAPIKey = request.Mask
	}
	return shown
}

func (s *Service) mcpURL(id string) string { return s.PublicURL + "/agents/" + id + "/mcp" }

func firstWarnings(warnings []string) []string {
	const shown = 50
	if len(warnings) <= shown {
		return warnings
	}
	return append(warnings[:shown], fmt.Sprintf("and %d more", len(warnings)-shown))
}
