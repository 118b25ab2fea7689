package dashboard

import (
	"encoding/json"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"errand/internal/functions/request"
)

// A draft is a function in the editor form, as JSON. The editor's fields are laid over it one by
// one, and only where they were changed, so that whatever the form cannot show comes through whole.
type draft json.RawMessage

// The members that have a field, by how a field's text is read.
var (
	toolTexts    = []string{"name", "description", "pre_call_message"}
	requestTexts = []string{"method", "url", "api_token", "response_filter"}
	requestJSON  = []string{"headers", "param", "timeout_s", "needs_approval"}
)

func (d draft) JSON() json.RawMessage { return json.RawMessage(d) }

// Field is the text of a member: a string as it is, and anything else as JSON.
func (d draft) Field(name string) string {
	if !slices.Contains(toolTexts, name) {
		name = "value." + name
	}
	return fieldText(gjson.GetBytes(d, name))
}

func fieldText(member gjson.Result) string {
	if member.Type == gjson.String {
		return member.Str
	}
	indented, _ := indentJSON(json.RawMessage(member.Raw)) // part of valid JSON
	return indented
}

// asJSON takes text that is not JSON for a string.
func asJSON(typed string) json.RawMessage {
	if json.Valid([]byte(typed)) {
		return json.RawMessage(typed)
	}
	return request.String(typed)
}

// overlay sets a member to what was typed. One that was a string stays one, and so does plain text.
func overlay(object *request.Object, name, typed string, plain bool) {
	was := gjson.ParseBytes(object.Get(name))
	typed = strings.ReplaceAll(typed, "\r\n", "\n")
	switch {
	case strings.TrimSpace(typed) == strings.TrimSpace(strings.ReplaceAll(fieldText(was), "\r\n", "\n")):
	case strings.TrimSpace(typed) == "":
		*object = slices.DeleteFunc(*object, func(m request.Member) bool { return m.Name == name })
	case plain && !was.IsObject():
		object.Set(name, request.String(strings.TrimSpace(typed)))
	case was.Type == gjson.String:
		object.Set(name, request.String(typed))
	default:
		object.Set(name, asJSON(typed))
	}
}

func (d draft) edited(form url.Values) draft {
	tool := request.Members(d)
	request := request.Members(tool.Get("value"))
	for _, name := range toolTexts {
		overlay(&tool, name, form.Get(name), true)
	}
	wasGated := d.Field("needs_approval") != ""
	for _, name := range slices.Concat(requestTexts, requestJSON) {
		overlay(&request, name, form.Get(name), slices.Contains(requestTexts, name))
	}
	if wasGated && request.Get("needs_approval") == nil { // a gate that is merely left out stays
		request.Set("needs_approval", json.RawMessage("false"))
	}
	if rows := parametersIn(form); !slices.Equal(rows, d.Parameters()) {
		tool.Set("parameters", d.schemaWith(rows))
	}
	tool.Set("value", request.JSON())
	return draft(tool.JSON())
}

// A parameter is one row of the editor. Was is its name in the draft, where the rest of its schema is.
type parameter struct {
	Was, Name, Type, Description string
	Required                     bool
}

func (d draft) schema() gjson.Result {
	schema := gjson.GetBytes(d, "parameters")
	if schema.Type == gjson.String {
		return gjson.Parse(schema.Str)
	}
	return schema
}

func (d draft) Parameters() (rows []parameter) {
	required := d.schema().Get("required").Array()
	for name, property := range d.schema().Get("properties").ForEach {
		rows = append(rows, parameter{
			Was: name.Str, Name: name.Str, Type: property.Get("type").Str, Description: strings.Join(strings.Fields(property.Get("description").Str), " "),
			Required: slices.ContainsFunc(required, func(r gjson.Result) bool { return r.Str == name.Str }),
		})
	}
	return rows
}

func (draft) BlankParameter() parameter { return parameter{Type: "string", Required: true} }

func parametersIn(form url.Values) (rows []parameter) {
	was, names, types, descriptions, required := form["p_was"], form["p_name"], form["p_type"], form["p_description"], form["p_required"]
	for i := range min(len(was), len(names), len(types), len(descriptions), len(required)) {
		if name := strings.TrimSpace(names[i]); name != "" {
			rows = append(rows, parameter{was[i], name, types[i], strings.TrimSpace(descriptions[i]), required[i] == "true"})
		}
	}
	return rows
}

func (d draft) schemaWith(rows []parameter) json.RawMessage {
	schema := request.Members([]byte(d.schema().Raw))
	before, shown := request.Members(schema.Get("properties")), d.Parameters()
	var properties request.Object
	required := []string{}
	for _, row := range rows {
		property := request.Members(before.Get(row.Was))
		var was parameter
		if i := slices.IndexFunc(shown, func(p parameter) bool { return p.Name == row.Was }); i >= 0 {
			was = shown[i]
		}
		if row.Type != was.Type {
			overlay(&property, "type", row.Type, true)
		}
		if row.Description != was.Description {
			overlay(&property, "description", row.Description, true)
		}
		if properties.Set(row.Name, property.JSON()); row.Required {
			required = append(required, row.Name)
		}
	}
	schema.Set("type", request.String("object"))
	schema.Set("properties", properties.JSON())
	schema.Set("required", asJSON(text(required)))
	return schema.JSON()
}

// blankArguments has an empty value for each required parameter, to be filled in for a test.
func (d draft) blankArguments() string {
	empty := map[string]string{"integer": "0", "number": "0", "boolean": "false", "array": "[]", "object": "{}"}
	var arguments request.Object
	for _, p := range d.Parameters() {
		if p.Required {
			arguments.Set(p.Name, asJSON(empty[p.Type]))
		}
	}
	return fieldText(gjson.ParseBytes(arguments.JSON()))
}
