package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"errand/internal/app"
	"errand/internal/core/op"
	"errand/internal/functions/agent"
)

type agentsCmd struct {
	List     agentsListCmd     `cmd:"" help:"List the agents."`
	Export   agentsExportCmd   `cmd:"" help:"Print an agent as a file for version control, without its credentials."`
	Apply    agentsApplyCmd    `cmd:"" help:"Make or change the agent that a file names, so that it matches the file."`
	Set      agentsSetCmd      `cmd:"" help:"Turn an agent's options on or off."`
	Versions agentsVersionsCmd `cmd:"" help:"List who changed an agent, and what."`
	Restore  agentsRestoreCmd  `cmd:"" help:"Bring back an earlier version of an agent."`
	Delete   agentsDeleteCmd   `cmd:"" help:"Delete an agent, and revoke its keys."`
}

type agentsListCmd struct{ stored }

func (c *agentsListCmd) Run(ctx context.Context) error {
	console, err := c.open(ctx, noCredentials)
	if err != nil {
		return err
	}
	defer console.Close()
	var agents []agent.Summary
	for query, more := (agent.Query{}), true; more; {
		page, err := do(ctx, console, agent.ListAgentsOp, query)
		if err != nil {
			return err
		}
		agents, query.Cursor, more = append(agents, page.Agents...), page.NextCursor, page.Truncated
	}
	return printTable("NAME TOOLS MCP", agents, func(a agent.Summary) []string { return []string{a.Name, strconv.Itoa(a.ToolCount), a.MCPURL} })
}

// oneAgent is the start of a command about an agent.
type oneAgent struct {
	stored
	Agent string `arg:"" help:"The agent's name or id."`
}

// with opens the data and finds the agent.
func (c oneAgent) with(ctx context.Context, act func(console, agent.Ref) error, adjust ...func(*app.Config)) error {
	console, err := c.open(ctx, adjust...)
	if err != nil {
		return err
	}
	defer console.Close()
	ref, err := findAgent(ctx, console, c.Agent)
	if err != nil {
		return err
	}
	return act(console, ref)
}

func findAgent(ctx context.Context, c console, nameOrID string) (agent.Ref, error) {
	if strings.TrimSpace(nameOrID) == "" {
		return agent.Ref{}, op.Invalid("the agent needs a name")
	}
	named, err := do(ctx, c, agent.ListAgentsOp, agent.Query{Name: strings.TrimSpace(nameOrID)})
	switch {
	case err != nil:
		return agent.Ref{}, err
	case len(named.Agents) > 0:
		return agent.Ref{ID: named.Agents[0].ID}, nil
	case uuid.Validate(nameOrID) == nil:
		return agent.Ref{ID: nameOrID}, nil
	}
	return agent.Ref{}, op.NotFound("there is no agent named %q in %s mode; errand agents list shows them", nameOrID, c.operator.Space.Mode())
}

type agentsExportCmd struct{ oneAgent }

func (c *agentsExportCmd) Run(ctx context.Context) error {
	return c.with(ctx, func(console console, ref agent.Ref) error {
		file, err := do(ctx, console, agent.ExportAgentOp, ref)
		if err != nil {
			return err
		}
		return printIndented(file)
	})
}

type agentsDeleteCmd struct{ oneAgent }

func (c *agentsDeleteCmd) Run(ctx context.Context) error {
	return c.with(ctx, func(console console, ref agent.Ref) error {
		_, err := do(ctx, console, agent.DeleteAgentOp, ref)
		return err
	}, noCredentials)
}

type agentsApplyCmd struct {
	stored
	File   string `arg:"" help:"A file from errand agents export, or - for standard input. Credentials come from its ERRAND_CREDENTIAL_* variables, or stay as stored."`
	DryRun bool   `help:"Check the file and its variables, list what would change, and save nothing."`
	reach
}

func (c *agentsApplyCmd) Run(ctx context.Context) error {
	text, err := readInput(ctx, c.File)
	if err != nil {
		return err
	}
	file, err := agent.ParseFile(text)
	if err != nil {
		return fmt.Errorf("%s: %w", c.File, err)
	}
	console, err := c.open(ctx, c.adjust)
	if err != nil {
		return err
	}
	defer console.Close()
	var present agent.File
	ref, err := findAgent(ctx, console, file.Name)
	if err == nil {
		present, err = do(ctx, console, agent.ExportAgentOp, ref)
	}
	if err != nil && op.CodeOf(err) != op.CodeNotFound {
		return err
	}
	edit, err := file.Edit(present, os.Getenv)
	if err != nil {
		return fmt.Errorf("%s: %w", c.File, err)
	}
	edit.DryRun = c.DryRun
	var applied agent.Agent
	if ref.ID == "" {
		applied, err = do(ctx, console, agent.CreateAgentOp, edit)
	} else {
		applied, err = do(ctx, console, agent.UpdateAgentOp, agent.Update{Ref: ref, Edit: edit})
	}
	if err != nil {
		return err
	}
	warn(applied.Warnings)
	if c.DryRun {
		printChanges(os.Stdout, applied.Changes)
		return nil
	}
	_, err = fmt.Println(applied.ID)
	return err
}

func printChanges(w io.Writer, changes []agent.Change) {
	if len(changes) == 0 {
		fmt.Fprintln(w, "no change")
	}
	for _, change := range changes {
		for line := range strings.SplitSeq(change.String(), "\n") {
			fmt.Fprintln(w, printable(line))
		}
	}
}

type agentsSetCmd struct {
	oneAgent
	OnDemand  *bool `negatable:"" help:"List only find_tools and call_tool, which lead to the other tools."`
	LogValues *bool `negatable:"" help:"Keep arguments and successful replies in the call log."`
}

func (c *agentsSetCmd) Run(ctx context.Context) error {
	return c.with(ctx, func(console console, ref agent.Ref) error {
		return printChanged(do(ctx, console, agent.UpdateAgentOp, agent.Update{Ref: ref, Edit: agent.Edit{OnDemand: c.OnDemand, LogValues: c.LogValues}}))
	})
}

// printChanged reports the outcome of an operation that edits an agent.
func printChanged(a agent.Agent, err error) error {
	if err == nil {
		warn(a.Warnings)
		printChanges(os.Stdout, a.Changes)
	}
	return err
}

type agentsVersionsCmd struct {
	oneAgent
	Limit int `default:"20" help:"How many versions to list."`
}

func (c *agentsVersionsCmd) Run(ctx context.Context) error {
	return c.with(ctx, func(console console, ref agent.Ref) error {
		page, err := do(ctx, console, agent.ListAgentVersionsOp, agent.VersionsQuery{Ref: ref, Paging: op.Paging{Limit: c.Limit}})
		for _, v := range page.Versions {
			fmt.Printf("version %d, %s, by %s\n", v.Version, v.CreatedAt.Format(time.RFC3339), printable(cmp.Or(v.Actor, "(not recorded)")))
			if len(v.Changes) > 0 {
				printChanges(os.Stdout, v.Changes)
			}
			fmt.Println()
		}
		return err
	})
}

type agentsRestoreCmd struct {
	oneAgent
	Version     int64 `arg:"" help:"A version from errand agents versions."`
	RemoveGates bool  `help:"Also take needs_approval off the tools that did not have it in that version."`
	DryRun      bool  `help:"List what would change, and save nothing."`
}

func (c *agentsRestoreCmd) Run(ctx context.Context) error {
	return c.with(ctx, func(console console, ref agent.Ref) error {
		restore := agent.Restore{Ref: ref, Version: c.Version, RemoveGates: c.RemoveGates, DryRun: c.DryRun}
		return printChanged(do(ctx, console, agent.RestoreAgentVersionOp, restore))
	})
}
