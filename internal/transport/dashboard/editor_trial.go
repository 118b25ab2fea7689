package dashboard

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"errand/internal/functions/agent"
	"errand/internal/functions/request"
)

// The names of a test's fields start with these.
const (
	argumentField = "argument:"
	variableField = "variable:"
)

// A testValue is a field of the editor's test: an argument, or a call variable.
type testValue struct {
	parameter
	Field, Value string
	FromCall     bool
}

func (d draft) testValues(v *visit) (values []testValue) {
	for _, p := range d.parameters() {
		if p.Type == "boolean" {
			p.Choices = []string{"true", "false"}
		}
		values = append(values, testValue{p, argumentField + p.Name, v.Posted(argumentField + p.Name), false})
	}
	for _, name := range d.names().callVariables() {
		p := parameter{Name: name, Type: "string", Required: true}
		values = append(values, testValue{p, variableField + name, v.Posted(variableField + name), true})
	}
	return values
}

// suggest fills the test's fields with the values of an imported command.
func (e editor) suggest(arguments json.RawMessage) {
	samples := request.Members(arguments)
	for i, value := range e.TestValues {
		e.TestValues[i].Value = fieldText(gjson.ParseBytes(samples.Get(value.Name)))
	}
}

func testFunction(v *visit, d draft, checked agent.Validated) error {
	var arguments, variables request.Object
	for _, value := range d.testValues(v) {
		typed := withPlainNewlines(value.Value)
		switch {
		case typed == "":
		case value.FromCall:
			variables.Set(value.Name, request.String(typed))
		case value.Type == "string":
			arguments.Set(value.Name, request.String(typed))
		default:
			arguments.Set(value.Name, asJSON(strings.TrimSpace(typed)))
		}
	}
	made, warnings, err := storeNeeded(v, neededIn(v), request.Set{*checked.Function})
	defer forget(v, made)
	if err != nil {
		return err
	}
	test := agent.Test{Draft: agent.Draft{Function: d.JSON()}, Values: agent.Values{Arguments: arguments.JSON(), Context: variables.JSON()}}
	if saved := v.editOf().Saved; saved != "" { // the agent holds the credentials that the form has only masks of
		test.AgentID, test.Name = v.Value("agent_id"), saved
	}
	result := load(v, agent.TestFunctionOp, test)
	isInAdvice := func(warning string) bool { return strings.Contains(warning, secretStaysBehind) }
	result.Warnings = append(slices.DeleteFunc(inEditorWords(result.Warnings), isInAdvice), warnings...)
	if result.Error != nil {
		result.Error = new(v.Worded(editorWords.Replace(*result.Error)))
	}
	return v.fragment("editor", "result", result)
}
