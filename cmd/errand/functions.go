package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/netip"
	"os"
	"strings"

	"errand/internal/agent"
	"errand/internal/app"
	"errand/internal/function"
	"errand/internal/function/importer"
	"errand/internal/op"
)

type functionCommands struct {
	Functions functionsCmd `cmd:"" help:"Add functions to an agent from cURL or OpenAPI, and test them."`
	Agents    agentsCmd    `cmd:"" help:"List agents, and keep them in files."`
}

type functionsCmd struct {
	Add    functionsAddCmd    `cmd:"" help:"Add functions from a cURL command or an OpenAPI document. Makes the agent if need be."`
	List   functionsListCmd   `cmd:"" help:"List an agent's functions."`
	Test   functionsTestCmd   `cmd:"" help:"Send a function's request once, for real, and show what came back."`
	Remove functionsRemoveCmd `cmd:"" help:"Remove a function from an agent."`
}

type functionsAddCmd struct {
	oneAgent
	File    string `arg:"" default:"-" help:"A cURL command or an OpenAPI document, as a file. Default: standard input."`
	Replace bool   `help:"Replace functions of the same names."`
	DryRun  bool   `help:"Print the functions, with credentials masked, and save nothing."`

	Name        string            `group:"cURL" help:"The function's name. Default: from its method and path."`
	Description string            `group:"cURL" help:"When a model should call it."`
	Var         map[string]string `group:"cURL" mapsep:"none" placeholder:"NAME=VALUE" help:"A variable of the command. Repeatable."`
	Env         []string          `group:"cURL" placeholder:"NAME" help:"Take this variable of the command from the environment. Repeatable."`

	BaseURL    string            `group:"OpenAPI" placeholder:"URL" help:"Call this server instead of the document's."`
	Operation  []string          `group:"OpenAPI" sep:"none" placeholder:"ID" help:"Only this operationId, tag, or method and path. Repeatable."`
	Credential map[string]string `group:"OpenAPI" mapsep:"none" placeholder:"SCHEME=VALUE" help:"The credential for a security scheme. Repeatable."`
}

func (c *functionsAddCmd) Run(ctx context.Context) error {
	text, err := readInput(ctx, c.File)
	if err != nil {
		return err
	}
	console, err := c.open(ctx)
	if err != nil {
		return err
	}
	defer console.Close()
	read := c.fromCurl
	if isOpenAPI(string(text)) {
		read = c.fromOpenAPI
	}
	functions, err := read(ctx, console, string(text))
	if err != nil {
		return err
	}
	if c.DryRun {
		for i, f := range functions {
			functions[i] = f.Masked()
		}
		return printIndented(functions)
	}
	saved, err := c.save(ctx, console, functions)
	if err != nil {
		return err
	}
	warn(saved.Warnings)
	for _, f := range functions {
		fmt.Println(f.Name)
	}
	fmt.Fprintf(os.Stderr, "The agent %q has its tools at %s\n", saved.Name, saved.MCPURL)
	return nil
}

// isOpenAPI tells a document from a command, which is never JSON and has no such line at the left margin.
func isOpenAPI(text string) bool {
	for line := range strings.Lines(text) {
		key, _, _ := strings.Cut(line, ":")
		if key = strings.TrimRight(strings.TrimLeft(key, `"'`), `"' `); key == "openapi" || key == "swagger" {
			return true
		}
	}
	return strings.HasPrefix(strings.TrimSpace(text), "{")
}

func (c *functionsAddCmd) fromCurl(ctx context.Context, console console, text string) ([]function.Function, error) {
	variables := map[string]string{}
	for _, name := range c.Env {
		if value, set := os.LookupEnv(name); set {
			variables[name] = value
		}
	}
	maps.Copy(variables, c.Var)
	out, err := do[importer.CurlOut](ctx, console, "from_curl", importer.CurlIn{Curl: text, Variables: variables})
	if failure, ok := errors.AsType[*op.Error](err); ok && failure.Details["variables"] != nil {
		return nil, fmt.Errorf("%w (give each with --var NAME=VALUE or --env NAME)", err)
	}
	if err != nil {
		return nil, err
	}
	warn(out.Warnings)
	f := out.Function
	f.Name, f.Description = cmp.Or(c.Name, f.Name), cmp.Or(c.Description, f.Description)
	fmt.Fprintf(os.Stderr, "Sample arguments: %s\n", printable(string(out.SampleArguments)))
	return []function.Function{f}, nil
}

func (c *functionsAddCmd) fromOpenAPI(ctx context.Context, console console, text string) ([]function.Function, error) {
	if c.Name != "" || c.Description != "" {
		return nil, errors.New("--name and --description are for a cURL command; this is an OpenAPI document")
	}
	out, err := do[importer.OpenAPIOut](ctx, console, "from_openapi",
		importer.OpenAPIIn{Document: function.String(text), BaseURL: c.BaseURL, Operations: c.Operation, Credentials: c.Credential})
	if err != nil {
		return nil, err
	}
	warn(out.Warnings)
	for _, skipped := range out.Skipped {
		fmt.Fprintln(os.Stderr, "skipped", printable(skipped.Operation+": "+skipped.Reason))
	}
	if len(out.Functions) == 0 {
		return nil, errors.New("no operation could become a function")
	}
	return out.Functions, nil
}

func (c *functionsAddCmd) save(ctx context.Context, console console, functions []function.Function) (agent.Agent, error) {
	ref, err := findAgent(ctx, console, c.Agent)
	if op.CodeOf(err) == op.CodeNotFound {
		apiTools, err := op.Marshal(function.Set(functions))
		if err != nil {
			return agent.Agent{}, err
		}
		return do[agent.Agent](ctx, console, "create_agent", agent.Edit{Name: c.Agent, ToolsConfig: agent.ToolsEdit{APITools: apiTools}})
	}
	save := agent.SaveFunctions{Ref: ref, Replace: c.Replace, Functions: make([]json.RawMessage, len(functions))}
	for i := 0; i < len(functions) && err == nil; i++ {
		save.Functions[i], err = op.Marshal(functions[i])
	}
	if err != nil {
		return agent.Agent{}, err
	}
	return do[agent.Agent](ctx, console, "save_functions", save)
}

type functionsListCmd struct{ oneAgent }

func (c *functionsListCmd) Run(ctx context.Context) error {
	return c.with(ctx, func(console console, ref agent.Ref) error {
		a, err := do[agent.Agent](ctx, console, "get_agent", ref)
		if err != nil {
			return err
		}
		return printTable("NAME KEY METHOD URL", a.ToolsConfig.APITools, func(f function.Function) []string {
			return []string{f.Name, string(f.Kind()), f.Value.Method, f.Value.URL}
		})
	})
}

type functionsTestCmd struct {
	oneAgent
	Function  string         `arg:"" help:"The function's name."`
	Arguments string         `arg:"" default:"{}" help:"Its arguments, as a JSON object."`
	Context   string         `default:"{}" placeholder:"JSON" help:"Call variables, as a JSON object."`
	AllowNet  []netip.Prefix `placeholder:"CIDR" help:"Private range that the function may reach. Repeatable."`
}

func (c *functionsTestCmd) Run(ctx context.Context) error {
	values := agent.Values{Arguments: json.RawMessage(c.Arguments), Context: json.RawMessage(c.Context)}
	if !json.Valid(values.Arguments) || !json.Valid(values.Context) {
		return errors.New(`the arguments and --context must be JSON objects, such as '{"order_id": "ORD-1001"}'`)
	}
	return c.with(ctx, func(console console, ref agent.Ref) error {
		result, err := do[function.Result](ctx, console, "test_function", agent.Test{AgentID: ref.ID, Name: c.Function, Values: values})
		if err == nil {
			err = printIndented(result)
		}
		if err == nil && !result.OK {
			err = errors.New(*result.Error)
		}
		return err
	}, func(config *app.Config) { config.Egress.AllowNet = c.AllowNet })
}

type functionsRemoveCmd struct {
	oneAgent
	Function string `arg:"" help:"The function's name."`
}

func (c *functionsRemoveCmd) Run(ctx context.Context) error {
	return c.with(ctx, func(console console, ref agent.Ref) error {
		_, err := do[agent.Agent](ctx, console, "remove_function", agent.ToolRef{Ref: ref, Name: c.Function})
		return err
	})
}
