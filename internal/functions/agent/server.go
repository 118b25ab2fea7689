package agent

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"errand/internal/core/op"
	"errand/internal/functions/request"
	"errand/internal/functions/upstream"
)

const (
	// maxServers is far more than a model can make use of.
	maxServers = 50
	// defaultServerTimeout is what MCP's own clients wait.
	defaultServerTimeout = 60 * time.Second
)

// A Server is an MCP server whose tools an agent has.
type Server struct {
	Name           string          `json:"name" max:"64" jsonschema:"Unique among the agent's servers."`
	URL            string          `json:"url,omitempty" max:"2000" jsonschema:"A Streamable HTTP endpoint. Give this or command."`
	Command        string          `json:"command,omitempty" max:"64" jsonschema:"A name that the operator declared with --mcp-command."`
	Credential     string          `json:"credential,omitempty" max:"200" jsonschema:"The name of the credential that signs requests to url."`
	Tools          []string        `json:"tools,omitempty" jsonschema:"The tools to take, by the server's names. Default: all."`
	Prefix         string          `json:"prefix,omitempty" max:"32" jsonschema:"Put before each tool's name."`
	NeedsApproval  Gates           `json:"needs_approval,omitzero" jsonschema:"true or false for all tools, a list of the only tools that need it, or true or false by tool. Default: those without readOnlyHint."`
	TimeoutSeconds float64         `json:"timeout_s,omitempty" min:"0" max:"120" jsonschema:"Default: 60."`
	Pinned         []upstream.Tool `json:"pinned,omitempty" jsonschema:"The accepted definitions. Leave it out to take them from the server."`
}

func (s Server) target(space op.Space, agent string) upstream.Target {
	return upstream.Target{Space: space, Agent: agent, Name: s.Name, URL: s.URL, Command: s.Command, Credential: s.Credential}
}

func (s Server) timeout() time.Duration {
	return cmp.Or(time.Duration(s.TimeoutSeconds*float64(time.Second)), defaultServerTimeout)
}

// nameOf is what a model calls a tool. MCP allows characters, such as dots, that model APIs do not.
func (s Server) nameOf(tool upstream.Tool) string {
	return strings.Map(func(r rune) rune {
		if request.UsableName("_" + string(r)) {
			return r
		}
		return '_'
	}, s.Prefix+tool.Name)
}

// ownNames gives the server's name for each of the tools that is written as a model calls it, as listings show it.
func (s Server) ownNames(written []string, tools []upstream.Tool) []string {
	names := slices.Clone(written)
	for i, name := range names {
		if findTool(tools, name) >= 0 {
			continue
		}
		if j := slices.IndexFunc(tools, func(t upstream.Tool) bool { return s.nameOf(t) == name }); j >= 0 {
			names[i] = tools[j].Name
		}
	}
	return names
}

func toolName(t upstream.Tool) string { return t.Name }

func findTool(tools []upstream.Tool, name string) int {
	return slices.IndexFunc(tools, func(t upstream.Tool) bool { return t.Name == name })
}

func (c config) serverIndex(name string) int {
	return slices.IndexFunc(c.Servers, func(s Server) bool { return s.Name == name })
}

// server gives the server of that name, or the zero Server.
func (c config) server(name string) Server {
	if i := c.serverIndex(name); i >= 0 {
		return c.Servers[i]
	}
	return Server{}
}

// pin completes a server that is being saved in place of before, which may be the zero Server. A definition that was
// accepted before stays, so that only accept_server_tools takes in a change. The server is asked only for those that are missing.
func (s *Service) pin(ctx context.Context, c *op.Caller, agent string, server, before Server) (Server, error) {
	server = server.unmasked(before)
	if err := server.checkAddress(); err != nil {
		return server, err
	}
	// A command of the operator's cannot know what the running server has declared.
	if server.Command != "" && server.Command != before.Command && !c.Space.Test() && (server.Pinned == nil || c.Kind != op.Operator) {
		if err := s.Upstream.CheckCommand(server.Command); err != nil {
			return server, err
		}
	}
	if err := s.Credentials.Check(ctx, c.Space, server.Credential, server.URL); err != nil {
		return server, err
	}
	known, takesAll := server.Pinned, len(server.Tools) == 0
	if known == nil && server.URL == before.URL && server.Command == before.Command {
		known = before.Pinned
	}
	lacks := func(name string) bool { return findTool(known, name) < 0 }
	widened := takesAll && server.Pinned == nil && len(before.Tools) > 0
	if known == nil || widened || slices.ContainsFunc(server.Tools, lacks) {
		target := server.target(c.Space, agent)
		if target != before.target(c.Space, agent) { // it may never be saved
			defer s.Upstream.Drop(func(t upstream.Target) bool { return t == target })
		}
		offered, err := s.Upstream.Tools(ctx, target)
		if err != nil {
			return server, err
		}
		known = slices.Concat(known, slices.DeleteFunc(slices.Clone(offered), func(t upstream.Tool) bool { return !lacks(t.Name) }))
	}
	server.Tools = server.ownNames(server.Tools, known)
	if i := slices.IndexFunc(server.Tools, lacks); i >= 0 {
		return server, errNoSuchTool(server, "tools", server.Tools[i], known)
	}
	server.Pinned = slices.DeleteFunc(slices.Clone(known), func(t upstream.Tool) bool { return !server.takes(t) })
	if len(server.Pinned) == 0 {
		return server, op.Invalid("The MCP server %s offers no tools", server.Name)
	}
	return server, server.settleGates()
}

func (s Server) takes(tool upstream.Tool) bool {
	return len(s.Tools) == 0 || slices.Contains(s.Tools, tool.Name)
}

func errNoSuchTool(s Server, field, name string, tools []upstream.Tool) error {
	names := make([]string, len(tools))
	for i, tool := range tools {
		names[i] = tool.Name
	}
	return op.Invalid("%s names %.80q, which is not among the tools of %s: %.2000s", field, name, s.Name, strings.Join(names, ", ")).With("field", field)
}

// succeed readies s to take the place of before, which may be the zero Server, and gives the warnings for saving it.
func (s *Server) succeed(before Server) (warnings []string) {
	if s.NeedsApproval.IsZero() {
		if all := before.NeedsApproval.all; all != nil && *all {
			s.NeedsApproval = before.NeedsApproval
		}
		warnings = s.keepGates(before)
	}
	for _, tool := range s.Pinned {
		if name := s.nameOf(tool); len(name) > request.ShortNameLength {
			warnings = append(warnings, name+": its name may be too long for Cursor, which then leaves the tool out")
		}
	}
	return warnings
}

// pinAll is pin for all the servers of an agent, which may not exist yet.
func (s *Service) pinAll(ctx context.Context, c *op.Caller, agent string, servers []Server) (pinned []Server, err error) {
	if len(servers) == 0 {
		return nil, nil
	}
	present, err := s.read(ctx, s.DB, c.Space, agent, "")
	if op.CodeOf(err) == op.CodeNotFound {
		present, err = new(saved), nil
	}
	if err != nil {
		return nil, err
	}
	if len(servers) > maxServers {
		return nil, errTooManyServers()
	}
	for i, server := range servers {
		if (config{Servers: pinned}).serverIndex(server.Name) >= 0 {
			return nil, op.Invalid("servers[%d].name is a duplicate: an earlier server is also named %s", i, server.Name)
		}
		if server, err = s.pin(ctx, c, agent, server, present.server(server.Name)); err != nil {
			return nil, err
		}
		pinned = append(pinned, server)
	}
	return pinned, nil
}

func errTooManyServers() error { return op.TooLarge("An agent has at most %d servers", maxServers) }

// setServers replaces all of an agent's servers.
func (c *config) setServers(servers []Server) (warnings []string) {
	before := *c
	c.Servers = slices.Clone(servers)
	for i := range c.Servers {
		warnings = append(warnings, c.Servers[i].succeed(before.server(servers[i].Name))...)
	}
	for _, server := range before.Servers {
		if c.serverIndex(server.Name) < 0 {
			warnings = append(warnings, "The server "+server.Name+" was removed, because servers leaves it out")
		}
	}
	return warnings
}
