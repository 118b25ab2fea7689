package dashboard

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"

	"errand/internal/core/op"
	"errand/internal/functions/agent"
	"errand/internal/functions/importer"
	"errand/internal/functions/openapi"
	"errand/internal/functions/request"
)

// The ways to start a function, and to save it.

func newFunction(v *visit) error {
	if err := v.need("validate_function"); err != nil {
		return err
	}
	catalog := load[request.Catalog](v, "get_tool_catalog", nil)
	templates := slices.Concat(catalog.Tools, catalog.ExtraTools)
	if i := slices.IndexFunc(templates, func(t request.Template) bool { return string(t.Key) == v.Value("template") }); i >= 0 {
		return v.page("editor", "New function", editorOf(v, templates[i].Function))
	}
	return v.page("new-function", "New function", templates)
}

func editFunction(v *visit) error {
	a, err := call[agent.Agent](v, "get_agent", v.params("agent_id"))
	if err != nil {
		return err
	}
	i := slices.IndexFunc(a.ToolsConfig.APITools, func(f request.Function) bool { return f.Name == v.Value("name") })
	if i < 0 {
		return op.NotFound("%s has no function of that name.", a.Name)
	}
	e := editorOf(v, a.ToolsConfig.APITools[i])
	e.Saved, e.Version = v.Value("name"), text(a.Version)
	return v.page("editor", e.Saved, e)
}

func fromCurl(v *visit) error {
	made, err := call[importer.CurlOut](v, "from_curl", importer.CurlIn{Curl: v.r.PostForm.Get("curl"), Variables: v.lines("variables")})
	if refusal, ok := errors.AsType[*op.Error](err); ok && refusal.Details["variables"] != nil {
		return refusal.With("field", "variables")
	}
	if err != nil {
		return err
	}
	e := editorOf(v, made.Function)
	e.Warnings = made.Warnings
	if e.Arguments, err = indentJSON(made.SampleArguments); err != nil {
		return err
	}
	return v.fragment("editor", "main", e)
}

type openAPIChoice struct {
	importer.OpenAPIOut
	Agents []agent.Summary
}

func fromOpenAPI(v *visit) error {
	document := v.r.PostForm.Get("document")
	if v.Value("filename") != "" {
		file, err := io.ReadAll(http.MaxBytesReader(v.w, v.r.Body, openapi.MaxBytes))
		if err != nil {
			return err
		}
		document = string(file)
	}
	in := importer.OpenAPIIn{Document: request.String(document), BaseURL: v.Value("base_url"), Credentials: v.lines("credentials")}
	in.Arguments = strings.Fields(strings.ReplaceAll(v.Value("arguments"), ",", " "))
	return v.fragment("new-function", "operations", openAPIChoice{load[importer.OpenAPIOut](v, "from_openapi", in), agents(v)})
}

func saveImported(v *visit) error {
	var functions []json.RawMessage
	for _, chosen := range v.r.PostForm["functions"] {
		functions = append(functions, asJSON(chosen))
	}
	if len(functions) == 0 {
		return op.Invalid("Tick the operations that you want")
	}
	return saveFunctions(v, functions)
}

// saveFunctions makes a new agent together with its functions, so that a refusal leaves no empty one behind.
func saveFunctions(v *visit, functions []json.RawMessage) (err error) {
	var a agent.Agent
	if v.Value("agent_id") == "" {
		a, err = createAgentWith(v, functions)
	} else {
		a, err = callWith[agent.Agent](v, "save_functions", struct {
			Functions []json.RawMessage `json:"functions"`
		}{functions}, "agent_id", "renames", "version", "replace")
	}
	if err != nil {
		return err
	}
	notice := "Saved " + count(len(functions), "function") + ". " + strings.Join(a.Warnings, " ")
	return v.done("/functions/"+a.ID, clip(300, notice))
}

func createAgentWith(v *visit, functions []json.RawMessage) (a agent.Agent, err error) {
	set := make(request.Set, len(functions))
	for i, raw := range functions {
		if set[i], err = request.Parse(raw, "function"); err != nil {
			return a, op.Invalid("%v", err)
		}
	}
	tools, err := op.Marshal(set)
	if err != nil {
		return a, err
	}
	return call[agent.Agent](v, "create_agent", agent.Edit{Name: cmp.Or(v.Value("agent_name"), "My agent"), ToolsConfig: agent.ToolsEdit{APITools: tools}})
}
