package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/netip"
	"os"
	"slices"
	"strings"

	"errand/internal/app"
	"errand/internal/core/op"
	"errand/internal/functions/agent"
	"errand/internal/functions/upstream"
)

// reach is the flags of a command that may call an API or an MCP server itself.
type reach struct {
	AllowNet []netip.Prefix `placeholder:"CIDR" help:"Private range that the command may reach. Repeatable."`
	upstream.Settings
}

func (r reach) adjust(config *app.Config) {
	config.Egress.AllowNet, config.Upstream = r.AllowNet, r.Settings
}

type serversCmd struct {
	Add    serversAddCmd    `cmd:"" help:"Add an MCP server's tools to an agent. Makes the agent if need be."`
	List   serversListCmd   `cmd:"" help:"List the tools that an agent has from MCP servers."`
	Check  serversCheckCmd  `cmd:"" help:"Show how a server's tools differ from those pinned. Fails if they do."`
	Accept serversAcceptCmd `cmd:"" help:"Pin what a server offers now."`
	Remove serversRemoveCmd `cmd:"" help:"Remove a server and its tools from an agent."`
}

// oneServer is the start of a command about an agent's server.
type oneServer struct {
	oneAgent
	Server string `arg:"" help:"Your name for the server."`
}

type serversAddCmd struct {
	oneServer
	Source        string   `arg:"" help:"Its URL, or the name of a command declared with --mcp-command."`
	Credential    string   `help:"The credential that signs requests to the URL."`
	Tool          []string `placeholder:"NAME" help:"Take only this tool. Repeatable."`
	Prefix        string   `help:"Put this before each tool's name."`
	NeedsApproval string   `placeholder:"all|none|TOOL,…" help:"Which tools wait for a person. Default: those that the server does not mark as read-only."`
	Timeout       float64  `placeholder:"SECONDS" help:"How long a call may take. Default: 60."`
	Replace       bool     `help:"Replace the server of this name."`
	DryRun        bool     `help:"List the tools, and save nothing."`
	reach
}

func (c *serversAddCmd) Run(ctx context.Context) error {
	server := agent.Server{Name: c.Server, Credential: c.Credential, Tools: c.Tool, Prefix: c.Prefix, TimeoutSeconds: c.Timeout}
	if strings.Contains(c.Source, "://") {
		server.URL = c.Source
	} else {
		server.Command = c.Source
	}
	listed, _ := json.Marshal(strings.Split(c.NeedsApproval, ",")) // strings
	gates := cmp.Or(map[string]string{"": "null", "all": "true", "none": "false"}[c.NeedsApproval], string(listed))
	if err := json.Unmarshal([]byte(gates), &server.NeedsApproval); err != nil {
		return err
	}
	console, err := c.open(ctx, c.adjust)
	if err != nil {
		return err
	}
	defer console.Close()
	var saved agent.Agent
	switch ref, findErr := findAgent(ctx, console, c.Agent); {
	case op.CodeOf(findErr) == op.CodeNotFound:
		saved, err = do(ctx, console, agent.CreateAgentOp, agent.Edit{Name: c.Agent, Servers: []agent.Server{server}, DryRun: c.DryRun})
	case findErr != nil:
		return findErr
	default:
		saved, err = do(ctx, console, agent.AddServerOp, agent.AddServer{Ref: ref, Server: server, Replace: c.Replace, DryRun: c.DryRun})
	}
	if err != nil {
		return err
	}
	warn(saved.Warnings)
	if c.Replace {
		printChanges(os.Stderr, saved.Changes)
	}
	if !c.DryRun {
		fmt.Fprintf(os.Stderr, "The agent %q has its tools at %s\n", saved.Name, saved.MCPURL)
	}
	added := saved.Servers[slices.IndexFunc(saved.Servers, func(s agent.Server) bool { return s.Name == c.Server })]
	return printServerTools([]agent.ServerState{added.State(agent.Differences{})})
}

func printServerTools(servers []agent.ServerState) error {
	var rows [][]string
	for _, server := range servers {
		for _, tool := range server.Tools {
			calls := "run at once"
			switch {
			case tool.HeldBack:
				calls = "are held back"
			case tool.NeedsApproval:
				calls = "need approval"
			}
			rows = append(rows, []string{server.Name, tool.Name, calls})
		}
	}
	return printTable("SERVER TOOL CALLS", rows, func(row []string) []string { return row })
}

type serversListCmd struct{ oneAgent }

func (c *serversListCmd) Run(ctx context.Context) error {
	return c.with(ctx, func(console console, ref agent.Ref) error {
		list, err := do(ctx, console, agent.ListServersOp, ref)
		if err != nil {
			return err
		}
		return printServerTools(list.Servers)
	})
}

type serversCheckCmd struct {
	oneServer
	reach
}

func (c *serversCheckCmd) Run(ctx context.Context) error {
	return c.with(ctx, func(console console, ref agent.Ref) error {
		state, err := do(ctx, console, agent.CheckServerOp, agent.ServerRef{Ref: ref, Name: c.Server})
		if err != nil {
			return err
		}
		printChanges(os.Stdout, state.Changes)
		if len(state.Changes) > 0 {
			return fmt.Errorf("the server %s differs from what is pinned; errand servers accept takes these differences in", c.Server)
		}
		return nil
	}, c.adjust)
}

type serversAcceptCmd struct {
	oneServer
	Tool []string `placeholder:"NAME" help:"Accept only this tool's difference. Repeatable."`
	reach
}

func (c *serversAcceptCmd) Run(ctx context.Context) error {
	return c.with(ctx, func(console console, ref agent.Ref) error {
		accept := agent.AcceptTools{ServerRef: agent.ServerRef{Ref: ref, Name: c.Server}, Tools: c.Tool}
		return printChanged(do(ctx, console, agent.AcceptServerToolsOp, accept))
	}, c.adjust)
}

type serversRemoveCmd struct{ oneServer }

func (c *serversRemoveCmd) Run(ctx context.Context) error {
	return c.with(ctx, func(console console, ref agent.Ref) error {
		return printChanged(do(ctx, console, agent.RemoveServerOp, agent.ServerRef{Ref: ref, Name: c.Server}))
	})
}
