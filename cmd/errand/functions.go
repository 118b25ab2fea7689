package main

import (
	"context"
	"encoding/json"
	"errors"

	"errand/internal/functions/agent"
	"errand/internal/functions/request"
)

type functionCommands struct {
	Functions   functionsCmd   `cmd:"" help:"Add functions to an agent from cURL or OpenAPI, and test them."`
	Credentials credentialsCmd `cmd:"" help:"Store the credentials that functions and MCP servers sign in with."`
	Agents      agentsCmd      `cmd:"" help:"List agents, and keep them in files."`
	Servers     serversCmd     `cmd:"" help:"Give an agent the tools of MCP servers."`
	Calls       callsCmd       `cmd:"" help:"Read the log of agents' calls."`
}

type functionsCmd struct {
	Add    functionsAddCmd    `cmd:"" help:"Add functions from a cURL command, an OpenAPI document or their own JSON. Makes the agent if need be."`
	List   functionsListCmd   `cmd:"" help:"List an agent's functions."`
	Test   functionsTestCmd   `cmd:"" help:"Send a function's request once, for real, and show what came back."`
	Remove functionsRemoveCmd `cmd:"" help:"Remove a function from an agent."`
}

type functionsListCmd struct{ oneAgent }

func (c *functionsListCmd) Run(ctx context.Context) error {
	return c.with(ctx, func(console console, ref agent.Ref) error {
		a, err := do(ctx, console, agent.GetAgentOp, ref)
		if err != nil {
			return err
		}
		return printTable("NAME KEY METHOD URL", a.ToolsConfig.APITools, func(f request.Function) []string {
			return []string{f.Name, string(f.Kind()), f.Value.Method, f.Value.URL}
		})
	})
}

type functionsTestCmd struct {
	oneAgent
	Function  string `arg:"" help:"The function's name."`
	Arguments string `arg:"" default:"{}" help:"Its arguments, as a JSON object."`
	Context   string `default:"{}" placeholder:"JSON" help:"Call variables, as a JSON object."`
	reach
}

func (c *functionsTestCmd) Run(ctx context.Context) error {
	values := agent.Values{Arguments: json.RawMessage(c.Arguments), Context: json.RawMessage(c.Context)}
	if !json.Valid(values.Arguments) || !json.Valid(values.Context) {
		return errors.New(`the arguments and --context must be JSON objects, such as '{"order_id": "ORD-1001"}'`)
	}
	return c.with(ctx, func(console console, ref agent.Ref) error {
		result, err := do(ctx, console, agent.TestFunctionOp, agent.Test{AgentID: ref.ID, Name: c.Function, Values: values})
		if err == nil {
			err = printIndented(result)
		}
		if err == nil && !result.OK {
			err = errors.New(*result.Error)
		}
		return err
	}, c.adjust)
}

type functionsRemoveCmd struct {
	oneAgent
	Function string `arg:"" help:"The function's name."`
}

func (c *functionsRemoveCmd) Run(ctx context.Context) error {
	return c.with(ctx, func(console console, ref agent.Ref) error {
		_, err := do(ctx, console, agent.RemoveFunctionOp, agent.ToolRef{Ref: ref, Name: c.Function})
		return err
	})
}
