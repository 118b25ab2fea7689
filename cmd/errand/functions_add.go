package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"errand/internal/core/op"
	"errand/internal/functions/agent"
	"errand/internal/functions/importer"
	"errand/internal/functions/openapi"
	"errand/internal/functions/request"
)

type functionsAddCmd struct {
	oneAgent
	File    string `arg:"" default:"-" help:"A file with a cURL command, an OpenAPI document or functions as JSON; or the command itself. Default: standard input."`
	Replace bool   `help:"Replace functions of the same names. They keep the settings that the new source does not give."`
	DryRun  bool   `help:"Print the functions, with credentials masked, list what would change, and save nothing."`

	SignWith      string `env:"-" placeholder:"CREDENTIAL" help:"Sign the calls with this stored credential."`
	NeedsApproval *bool  `negatable:"" help:"Hold each call until a person approves it, or stop doing so. Default: as it is."`

	Name        string            `group:"cURL" help:"The function's name. Default: from its method and path."`
	Description string            `group:"cURL" help:"When a model should call it."`
	Var         map[string]string `group:"cURL" mapsep:"none" placeholder:"NAME=VALUE" help:"A variable of the command. Repeatable."`
	Env         []string          `group:"cURL" placeholder:"NAME" help:"Take this variable of the command from the environment. Repeatable."`

	BaseURL    string            `group:"OpenAPI" placeholder:"URL" help:"Call this server instead of the document's."`
	Operation  []string          `group:"OpenAPI" sep:"none" placeholder:"ID" help:"Only this operationId, tag, or method and path. Repeatable."`
	Credential map[string]string `group:"OpenAPI" mapsep:"none" placeholder:"SCHEME=VALUE" help:"The value for a security scheme, or for OAuth client_id=… and client_secret=…. VALUE may be env:VARIABLE or file:PATH. Repeatable."`
	Argument   []string          `group:"OpenAPI" sep:"none" placeholder:"NAME" help:"A field that is named like a credential, but is data for a model to supply. Repeatable."`
}

func (c *functionsAddCmd) Run(ctx context.Context) error {
	text, err := c.text(ctx)
	if err != nil {
		return err
	}
	console, err := c.open(ctx)
	if err != nil {
		return err
	}
	defer console.Close()
	found, err := c.read(ctx, console, text)
	if err != nil {
		return err
	}
	if c.SignWith != "" {
		found.signWith(c.SignWith)
	}
	functions := found.functions
	if err := c.setGates(functions); err != nil {
		return err
	}
	if len(found.credentials) > 0 && !c.DryRun { // an import that is refused must change no credential
		if _, err := c.save(ctx, console, functions, true); err != nil {
			return err
		}
	}
	if err := c.storeCredentials(ctx, console, found); err != nil {
		return err
	}
	saved, err := c.save(ctx, console, functions, c.DryRun)
	if err != nil {
		return err
	}
	warn(saved.Warnings)
	if c.DryRun {
		printChanges(os.Stderr, saved.Changes)
		return printIndented(slices.DeleteFunc([]request.Function(saved.ToolsConfig.APITools), func(f request.Function) bool {
			return !slices.ContainsFunc(functions, func(added request.Function) bool { return added.Name == f.Name })
		}))
	}
	for _, f := range functions {
		fmt.Println(f.Name)
	}
	fmt.Fprintf(os.Stderr, "The agent %q has its tools at %s\n", saved.Name, saved.MCPURL)
	return nil
}

// setGates writes the flag into each function, where even false must be spelt out to count.
func (c *functionsAddCmd) setGates(functions []request.Function) error {
	if c.NeedsApproval == nil {
		return nil
	}
	for i, f := range functions {
		tool, toolErr := op.Marshal(f.Tool)
		written, valueErr := op.Marshal(f.Value)
		value := request.Members(written)
		value.Set("needs_approval", strconv.AppendBool(nil, *c.NeedsApproval))
		var err error
		functions[i], err = request.ParsePair(tool, value.JSON(), f.Name, f.Name)
		if err := cmp.Or(toolErr, valueErr, err); err != nil {
			return err
		}
	}
	return nil
}

func (c *functionsAddCmd) text(ctx context.Context) (string, error) {
	if strings.HasPrefix(c.File, "curl ") {
		return c.File, nil
	}
	text, err := readInput(ctx, c.File)
	return string(text), err
}

// read makes functions of whichever kind of text it is given, and refuses the flags of another kind.
func (c *functionsAddCmd) read(ctx context.Context, console console, text string) (imported, error) {
	forCurl := c.Name != "" || c.Description != "" || len(c.Var)+len(c.Env) > 0
	forOpenAPI := c.BaseURL != "" || len(c.Operation)+len(c.Credential)+len(c.Argument) > 0
	written := writtenFunctions(text)
	document := written == nil && openapi.IsDocument(text)
	switch {
	case forCurl && (document || written != nil):
		return imported{}, errors.New("--name, --description, --var and --env are for a cURL command, and this is none")
	case forOpenAPI && !document:
		return imported{}, errors.New("--base-url, --operation, --credential and --argument are for an OpenAPI document, and this is none")
	case document:
		return c.fromOpenAPI(ctx, console, text)
	case written == nil:
		return c.fromCurl(ctx, console, text)
	}
	functions := make([]request.Function, len(written))
	for i, one := range written {
		var err error
		if functions[i], err = request.Parse(json.RawMessage(one.Raw), fmt.Sprintf("functions[%d]", i)); err != nil {
			return imported{}, err
		}
	}
	return imported{functions: functions}, nil
}

// writtenFunctions finds functions in the editor form: one, a list, or those of an import's reply or an agent's file.
func writtenFunctions(text string) []gjson.Result {
	if !json.Valid([]byte(text)) {
		return nil
	}
	for _, path := range []string{"@this", "function", "functions"} {
		if found := gjson.Get(text, path).Array(); len(found) > 0 && found[0].Get("value").Exists() {
			return found
		}
	}
	return nil
}

func (c *functionsAddCmd) fromCurl(ctx context.Context, console console, text string) (imported, error) {
	variables := map[string]string{}
	for _, name := range c.Env {
		if value, set := os.LookupEnv(name); set {
			variables[name] = value
		}
	}
	maps.Copy(variables, c.Var)
	out, err := do(ctx, console, importer.FromCurlOp, importer.CurlIn{Curl: text, Variables: variables})
	if failure, ok := errors.AsType[*op.Error](err); ok && failure.Details["variables"] != nil {
		return imported{}, fmt.Errorf("the command's variables %s have no value: give each with --var NAME=VALUE or --env NAME", failure.Details["variables"])
	}
	if err != nil {
		return imported{}, err
	}
	warnOfImport(out.Warnings, out.Credentials)
	f := out.Function
	f.Name, f.Description = cmp.Or(c.Name, f.Name), cmp.Or(c.Description, f.Description)
	fmt.Fprintf(os.Stderr, "Sample arguments: %s\n", printable(string(out.SampleArguments)))
	return imported{[]request.Function{f}, out.Credentials}, nil
}

func (c *functionsAddCmd) fromOpenAPI(ctx context.Context, console console, text string) (_ imported, err error) {
	for name, written := range c.Credential {
		if c.Credential[name], err = readSecret(ctx, written); err != nil {
			return imported{}, fmt.Errorf("--credential %s: %w", name, err)
		}
	}
	out, err := do(ctx, console, importer.FromOpenAPIOp, importer.OpenAPIIn{
		Document: request.String(text), BaseURL: c.BaseURL, Operations: c.Operation, Credentials: c.Credential, Credential: c.SignWith, Arguments: c.Argument,
	})
	if err != nil {
		return imported{}, err
	}
	warnOfImport(out.Warnings, out.Credentials)
	for _, skipped := range out.Skipped {
		fmt.Fprintln(os.Stderr, "skipped", printable(skipped.Operation+": "+skipped.Reason))
	}
	if len(out.Functions) == 0 {
		return imported{}, errors.New("no operation could become a function")
	}
	return imported{out.Functions, out.Credentials}, nil
}

func (c *functionsAddCmd) save(ctx context.Context, console console, functions []request.Function, dryRun bool) (agent.Agent, error) {
	ref, err := findAgent(ctx, console, c.Agent)
	if op.CodeOf(err) == op.CodeNotFound {
		apiTools, err := op.Marshal(request.Set(functions))
		if err != nil {
			return agent.Agent{}, err
		}
		return do(ctx, console, agent.CreateAgentOp, agent.Edit{Name: c.Agent, ToolsConfig: agent.ToolsEdit{APITools: apiTools}, DryRun: dryRun})
	}
	save := agent.SaveFunctions{Ref: ref, Replace: c.Replace, DryRun: dryRun, Functions: make([]json.RawMessage, len(functions))}
	for i := 0; i < len(functions) && err == nil; i++ {
		save.Functions[i], err = op.Marshal(functions[i])
	}
	if err != nil {
		return agent.Agent{}, err
	}
	saved, err := do(ctx, console, agent.SaveFunctionsOp, save)
	if op.CodeOf(err) == op.CodeConflict && !c.Replace {
		err = fmt.Errorf("%w with --replace", err)
	}
	return saved, err
}
