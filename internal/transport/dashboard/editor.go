package dashboard

import (
	"encoding/json"
	"errors"
	"slices"

	"errand/internal/core/op"
	"errand/internal/functions/agent"
	"errand/internal/functions/credential"
	"errand/internal/functions/request"
)

// An editor is a function being written. It lives in the browser's form alone, until it is saved.
type editor struct {
	draft
	// AsJSON shows the whole function in one field, which reaches the settings that have no field of their own.
	AsJSON       bool
	Placeholders []requestValue
	TestValues   []testValue
	// Notes are an importer's, and Advice follows the draft as it is edited.
	Notes, Advice []string
	Voice         []voicePlatform
	Agents        []agent.Summary
	Credentials   []credential.Credential
	Needed        []neededCredential
	editOf
	// Merged marks a form that has taken in what others changed while it was open, which Missed lists.
	Merged bool
	Missed []agent.Version
}

// editOf is the saved function that a form edits. It is zero for a new one.
type editOf struct {
	// Saved is its name on the agent. Loaded is the function as it was read, and Version is the agent's at that time.
	Saved, Version string
	Loaded         json.RawMessage
}

func (v *visit) editOf() editOf {
	return editOf{v.Posted("renames"), v.Posted("version"), json.RawMessage(v.Posted("loaded"))}
}

func (editor) Methods() []string { return request.Methods }

// openEditor describes a draft afresh, whatever rows the form had before.
func openEditor(v *visit, d draft, of editOf) editor {
	var warnings []string
	if may(v, agent.ValidateFunctionOp) {
		checked, _ := call(v, agent.ValidateFunctionOp, agent.Draft{Function: d.JSON()}) // a test or a save will say what is wrong
		warnings = checked.Warnings
	}
	e := describeDraft(v, d, of, d.Fields(), warnings)
	e.Agents, e.Credentials, e.Needed = agents(v), storedCredentials(v), neededIn(v)
	return e
}

// describeDraft gives the parts of the editor that follow from the draft.
func describeDraft(v *visit, d draft, of editOf, fields []requestValue, warnings []string) editor {
	e := editor{
		draft: d, editOf: of, Placeholders: d.placeholderRows(fields), TestValues: d.testValues(v),
		Advice: inEditorWords(append(of.droppedSecrets(d), warnings...)),
	}
	if d.UsesCalendar() && d.Field("api_token") == "" && d.Field("credential") == "" {
		e.Advice = append(e.Advice, "“API key” is still to be filled in")
	}
	if f, err := request.Parse(d.JSON(), "function"); err == nil && f.Kind().ControlsCall() {
		e.Voice = voiceSetup(v, chosenAgent(v), request.Set{f})
	}
	return e
}

// droppedSecrets warns at once of the stored secrets that will not follow the function to another server.
func (of editOf) droppedSecrets(d draft) []string {
	before, notSaved := request.Parse(of.Loaded, "function")
	now, broken := request.Parse(d.JSON(), "function")
	if of.Saved == "" || notSaved != nil || broken != nil {
		return nil
	}
	before.Name = now.Name
	_, warnings, _ := request.Set{now}.Restore(request.Set{before}) // a test or a save will say what is wrong
	return warnings
}

// draft reads the function from either view of the editor.
func (v *visit) draft() (draft, error) {
	if !v.r.PostForm.Has("original") {
		raw, err := v.jsonField("function")
		return draft(raw), err
	}
	original, err := v.jsonField("original")
	if err != nil {
		return nil, err
	}
	return draft(original).edited(v.r.PostForm)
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
	d, err := v.draft()
	if err != nil {
		return err
	}
	f, err := request.Parse(d.JSON(), "function")
	if err != nil {
		return v.atField(op.Invalid("%v", err))
	}
	e := openEditor(v, draftOf(f), v.editOf())
	e.AsJSON = v.Value("view") == "json"
	return v.fragment("editor", "main", e)
}

// inEditor validates the draft before h gets it, and points a refusal at the field that it is about.
func inEditor(h func(*visit, draft, agent.Validated) error) handler {
	return func(v *visit) error {
		d, err := v.draft()
		if err != nil {
			return err
		}
		checked, err := call(v, agent.ValidateFunctionOp, agent.Draft{Function: d.JSON()})
		if err == nil {
			err = h(v, d, checked)
		}
		if refusal, ok := errors.AsType[*op.Error](err); ok && refusal.Code == op.CodeInvalid {
			return v.atField(refusal)
		}
		return err
	}
}

func checkFunction(v *visit, d draft, checked agent.Validated) error {
	return v.fragment("editor", "checked", describeDraft(v, d, v.editOf(), valuesIn(v.r.PostForm), checked.Warnings))
}

func saveFunction(v *visit, d draft, checked agent.Validated) error {
	_, warnings, err := storeNeeded(v, neededIn(v), request.Set{*checked.Function})
	if err != nil {
		return err
	}
	of := v.editOf()
	if of.Saved == "" {
		return saveFunctions(v, agent.SaveFunctions{Functions: []json.RawMessage{d.JSON()}}, warnings...)
	}
	a, err := call(v, agent.GetAgentOp, v.params("agent_id"))
	if err != nil {
		return err
	}
	if present, found := functionOf(a, of.Saved); !found || !sameJSON(present.JSON(), of.Loaded) {
		return showMerged(v, a, d, of)
	}
	// The operation keeps a gate that is merely left out, but this form has shown the gate.
	if draft(of.Loaded).Field("needs_approval") == "true" && d.Field("needs_approval") == "" {
		d = d.with("needs_approval", json.RawMessage("false"))
	}
	return saveFunctions(v, agent.SaveFunctions{Functions: []json.RawMessage{d.JSON()}, Renames: of.Saved, Version: a.Version})
}

func functionOf(a agent.Agent, name string) (d draft, found bool) {
	i := slices.IndexFunc(a.ToolsConfig.APITools, func(f request.Function) bool { return f.Name == name })
	if i < 0 {
		return nil, false
	}
	return draftOf(a.ToolsConfig.APITools[i]), true
}

// showMerged saves nothing. It shows what someone else changed meanwhile, and the form with both their edits and these.
func showMerged(v *visit, a agent.Agent, d draft, of editOf) error {
	var now editOf // a function that is gone can be saved as a new one
	if present, found := functionOf(a, of.Saved); found {
		d, now = draft(mergeEdits(of.Loaded, d.JSON(), present.JSON())), editOf{of.Saved, text(a.Version), present.JSON()}
	}
	e := openEditor(v, d, now)
	e.Merged, e.AsJSON = true, !v.r.PostForm.Has("original")
	e.Missed = versionsSince(v, of.Version, func(c agent.Change) bool { return c.Object == "function" && c.Name == of.Saved })
	return v.fragment("editor", "main", e)
}
