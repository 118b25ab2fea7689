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
// draft_rows.go does that for the values of the request, and draft_parameters.go keeps the parameters in step.
type draft json.RawMessage

// The members that have a field, by how a field's text is read.
var (
	toolTexts    = []string{"name", "description", "pre_call_message"}
	requestTexts = []string{"method", "url", "api_token", "credential", "response_filter"}
	requestJSON  = []string{"timeout_s", "needs_approval"}
)

func draftOf(f request.Function) draft {
	raw, _ := f.MarshalJSON() // it was read from JSON
	return raw
}

func (d draft) JSON() json.RawMessage { return json.RawMessage(d) }

// Kind is the kind of tool that the draft is.
func (d draft) Kind() request.Key {
	return request.Tool{Name: d.Field("name"), Key: request.Key(gjson.GetBytes(d, "key").Str)}.Kind()
}

// UsesCalendar tells the functions that were made from the templates for Cal.com.
func (d draft) UsesCalendar() bool {
	return d.Kind() == request.CheckAvailability || d.Kind() == request.BookAppointment
}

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

func withPlainNewlines(typed string) string { return strings.ReplaceAll(typed, "\r\n", "\n") }

// sameText overlooks what a browser changes in a field that nobody has touched.
func sameText(a, b string) bool {
	return strings.TrimSpace(withPlainNewlines(a)) == strings.TrimSpace(withPlainNewlines(b))
}

// overlay sets a member to what was typed. One that was a string stays one, and so does plain text.
func overlay(object *request.Object, name, typed string, plain bool) {
	was := gjson.ParseBytes(object.Get(name))
	typed = withPlainNewlines(typed)
	switch {
	case sameText(typed, fieldText(was)):
	case strings.TrimSpace(typed) == "":
		*object = object.Without(name)
	case plain && !was.IsObject():
		object.Set(name, request.String(strings.TrimSpace(typed)))
	case was.Type == gjson.String:
		object.Set(name, request.String(typed))
	default:
		object.Set(name, asJSON(typed))
	}
}

// with gives the draft with one member of its request replaced.
func (d draft) with(name string, member json.RawMessage) draft {
	tool := request.Members(d)
	value := request.Members(tool.Get("value"))
	value.Set(name, member)
	tool.Set("value", value.JSON())
	return draft(tool.JSON())
}

func (d draft) edited(form url.Values) (draft, error) {
	tool := request.Members(d)
	value := request.Members(tool.Get("value"))
	for _, name := range toolTexts {
		overlay(&tool, name, form.Get(name), true)
	}
	for _, name := range slices.Concat(requestTexts, requestJSON) {
		overlay(&value, name, form.Get(name), slices.Contains(requestTexts, name))
	}
	if token := strings.TrimSpace(form.Get("api_token")); d.UsesCalendar() && strings.HasPrefix(token, "cal_") {
		value.Set("api_token", request.String("Bearer "+token))
	}
	rows := valuesIn(form)
	for _, place := range valuePlaces {
		if !d.HasFields(place) {
			overlay(&value, place, form.Get(place), false)
		} else if err := d.layFields(&value, place, rows); err != nil {
			return nil, err
		}
	}
	tool.Set("value", value.JSON())
	return draft(tool.JSON()).withParameters(d, rows)
}
