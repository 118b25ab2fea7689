package dashboard

import (
	"cmp"
	"errors"
	"net/url"
	"slices"

	"errand/internal/core/op"
	"errand/internal/functions/agent"
	"errand/internal/functions/importer"
	"errand/internal/functions/request"
)

// The ways to start a function, and to save it.

// newAgentChoice is the value of "A new agent" in a menu of agents.
const newAgentChoice = "new"

type functionSources struct {
	Templates []request.Template
	openAPIForm
}

func newFunction(v *visit) error {
	if err := need(v, agent.ValidateFunctionOp); err != nil {
		return err
	}
	catalog := load(v, agent.GetToolCatalogOp, nil)
	templates := slices.Concat(catalog.Tools, catalog.ExtraTools)
	if i := slices.IndexFunc(templates, func(t request.Template) bool { return string(t.Key) == v.Value("template") }); i >= 0 {
		return v.page("editor", "New function", openEditor(v, draftOf(templates[i].Function), editOf{}))
	}
	return v.page("new-function", "New function", functionSources{templates, openAPIForm{agents(v), storedCredentials(v)}})
}

func editFunction(v *visit) error {
	a, err := call(v, agent.GetAgentOp, v.params("agent_id"))
	if err != nil {
		return err
	}
	name := v.Value("name")
	d, found := functionOf(a, name)
	if !found {
		return op.NotFound("%s has no function of that name.", a.Name)
	}
	return v.page("editor", name, openEditor(v, d, editOf{name, text(a.Version), d.JSON()}))
}

func fromCurl(v *visit) error {
	variables, err := v.lines("variables")
	if err != nil {
		return err
	}
	made, err := call(v, importer.FromCurlOp, importer.CurlIn{Curl: v.r.PostForm.Get("curl"), Variables: variables})
	switch refusal, ok := errors.AsType[*op.Error](err); {
	case ok && refusal.Details["variables"] != nil:
		return refusal.With("field", "variables")
	case ok && refusal.Code == op.CodeInvalid:
		return refusal.With("field", "curl")
	case err != nil:
		return err
	}
	e := openEditor(v, draftOf(made.Function), editOf{})
	e.Needed, e.Notes = neededFor(v, made.Credentials, made.Warnings)
	e.Notes = slices.DeleteFunc(e.Notes, func(note string) bool { return slices.Contains(e.Advice, note) })
	e.suggest(made.SampleArguments)
	return v.fragment("editor", "main", e)
}

// chosenAgent is the agent that a function will be saved to, or the zero Agent for a new one.
func chosenAgent(v *visit) (a agent.Agent) {
	id := v.Value("agent_id")
	if id == "" { // the menu starts with the first
		if all := agents(v); len(all) > 0 {
			id = all[0].ID
		}
	}
	if id == "" || id == newAgentChoice {
		return a
	}
	return load(v, agent.GetAgentOp, url.Values{"agent_id": {id}})
}

// saveFunctions makes a new agent together with its functions, so that a refusal leaves no empty one behind.
func saveFunctions(v *visit, in agent.SaveFunctions, warnings ...string) (err error) {
	var a agent.Agent
	in.ID = v.Value("agent_id")
	taken := "agent_name"
	if in.ID == newAgentChoice {
		a, err = createAgentWith(v, in)
	} else {
		taken = "name"
		a, err = call(v, agent.SaveFunctionsOp, in)
	}
	if refusal, ok := errors.AsType[*op.Error](err); ok && refusal.Code == op.CodeConflict && refusal.Details["version"] == nil {
		return refusal.With("field", taken)
	}
	if err != nil {
		return err
	}
	return v.done("/functions/"+a.ID, "Saved "+count(len(in.Functions), "function")+".", append(warnings, inEditorWords(a.Warnings)...)...)
}

func createAgentWith(v *visit, in agent.SaveFunctions) (a agent.Agent, err error) {
	set := make(request.Set, len(in.Functions))
	for i, raw := range in.Functions {
		if set[i], err = request.Parse(raw, "function"); err != nil {
			return a, op.Invalid("%v", err)
		}
	}
	tools, err := op.Marshal(set)
	if err != nil {
		return a, err
	}
	return call(v, agent.CreateAgentOp, agent.Edit{Name: cmp.Or(v.Value("agent_name"), "My agent"), ToolsConfig: agent.ToolsEdit{APITools: tools}})
}
