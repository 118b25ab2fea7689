package dashboard

import (
	"encoding/json"
	"errors"
	"strings"

	"errand/internal/core/op"
	"errand/internal/functions/agent"
	"errand/internal/functions/request"
)

// An editor is a function being written. It lives in the browser's form alone, until it is saved.
type editor struct {
	draft
	Kind    request.Key
	Methods []string
	// AsJSON shows the whole function in one field, which reaches the settings that have no field of their own.
	AsJSON             bool
	Arguments, Context string
	Warnings           []string
	Agents             []agent.Summary
	// Saved is the name that the function has on its agent, and Version is the agent's when it was read.
	Saved, Version string
}

func editorOf(v *visit, f request.Function) editor {
	raw, _ := op.Marshal(f) // it was read from JSON
	e := editor{draft: draft(raw), Kind: f.Kind(), Methods: request.Methods, Agents: agents(v)}
	e.Arguments = e.blankArguments()
	return e
}

// draft reads the function from either view of the editor.
func (v *visit) draft() (json.RawMessage, error) {
	if !v.r.PostForm.Has("original") {
		return v.jsonField("function")
	}
	named := map[string]bool{}
	for _, p := range parametersIn(v.r.PostForm) {
		if named[p.Name] {
			return nil, op.Invalid("Two parameters are named %s", p.Name).With("field", "parameters")
		}
		named[p.Name] = true
	}
	original, err := v.jsonField("original")
	return json.RawMessage(draft(original).edited(v.r.PostForm)), err
}

func (v *visit) jsonField(name string) (raw json.RawMessage, err error) {
	if typed := v.Value(name); typed != "" {
		if err := json.Unmarshal([]byte(typed), &raw); err != nil {
			return nil, op.Invalid("%s must be JSON: %v", name, err).With("field", name)
		}
	}
	return raw, nil
}

func switchEditor(v *visit) error {
	raw, err := v.draft()
	if err != nil {
		return err
	}
	f, err := request.Parse(raw, "function")
	if err != nil {
		return op.Invalid("%v", err)
	}
	e := editorOf(v, f)
	e.AsJSON, e.Saved, e.Version = v.Value("view") == "json", v.Value("renames"), v.Value("version")
	e.Arguments, e.Context = v.Value("arguments"), v.Value("context")
	return v.fragment("editor", "main", e)
}

// inEditor validates the draft before h gets it, and points a refusal at the field that it is about.
func inEditor(h func(*visit, json.RawMessage, agent.Validated) error) handler {
	return func(v *visit) error {
		raw, err := v.draft()
		if err != nil {
			return err
		}
		checked, err := call[agent.Validated](v, "validate_function", agent.Draft{Function: raw})
		if err == nil {
			err = h(v, raw, checked)
		}
		if refusal, ok := errors.AsType[*op.Error](err); ok && refusal.Code == op.CodeInvalid {
			return atField(refusal, !v.r.PostForm.Has("original"))
		}
		return err
	}
}

// atField reads the path that a message starts with, such as function.value.url.
func atField(refusal *op.Error, asJSON bool) error {
	message, aboutFunction := strings.CutPrefix(refusal.Message, "function.")
	if aboutFunction && asJSON {
		return op.Invalid("%s", message).With("field", "function")
	}
	message = strings.TrimPrefix(message, "value.")
	field := message[:max(0, strings.IndexAny(message, " .:["))]
	if !aboutFunction && field != "arguments" && field != "context" {
		return refusal
	}
	return op.Invalid("%s", message).With("field", field)
}

func checkFunction(v *visit, _ json.RawMessage, checked agent.Validated) error {
	return v.fragment("editor", "advice", checked.Warnings)
}

func testFunction(v *visit, raw json.RawMessage, _ agent.Validated) error {
	arguments, badArguments := v.jsonField("arguments")
	context, badContext := v.jsonField("context")
	if err := errors.Join(badArguments, badContext); err != nil {
		return err
	}
	test := agent.Test{Draft: agent.Draft{Function: raw}, Values: agent.Values{Arguments: arguments, Context: context}}
	if v.Value("renames") != "" {
		test.AgentID = v.Value("agent_id") // it holds the credentials that the form has only masks of
	}
	return v.fragment("editor", "result", load[request.Result](v, "test_function", test))
}

func saveFunction(v *visit, raw json.RawMessage, _ agent.Validated) error {
	return saveFunctions(v, []json.RawMessage{raw})
}
