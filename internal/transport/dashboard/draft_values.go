package dashboard

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"errand/internal/core/op"
	"errand/internal/functions/request"
)

// valuePlaces are the members of a request that the editor shows as rows of values.
var valuePlaces = []string{"query", "param", "headers", "secrets"}

// A valueSource says where a value of the request comes from.
type valueSource string

const (
	fixedValue    valueSource = "fixed"
	fromModel     valueSource = "model"
	fromCall      valueSource = "call"
	templateValue valueSource = "template"
)

// A requestValue is one row of the editor: a field of the request, or with no Place, a placeholder inside other text.
type requestValue struct {
	// Was is the field's position in the draft, such as param/2/0. It is empty for a new row.
	Place, Was string
	// Parent is the path to a nested field, such as "attendee.". InList marks a list's item, whose Name is its index.
	Parent, Name string
	InList       bool
	Source       valueSource
	// Text is the fixed value or the template. Variable names the parameter or the call variable.
	Text, Variable    string
	Type, Description string
	Required          bool
	// Unused marks a parameter that no placeholder names.
	Unused bool

	// index counts the rows of the form that was sent.
	index int
}

// A blank is a fixed value that a template of the catalog leaves to be filled in. The editor asks for it by itself.
type blank struct{ Label, Example, Hint, InputMode string }

var blanks = map[string]blank{
	request.TransferNumberField: {"Transfer to", "+1 202 555 0100", "A phone number with its country code, or a sip: address.", "tel"},
	"eventTypeId":               {"Event type ID", "1234567", "The number in the address of the event type's page in Cal.com.", "numeric"},
}

// Blank is how the editor asks for a row's value, or nil for an ordinary row.
func (d draft) Blank(row requestValue) *blank {
	asked, found := blanks[row.path()]
	if !found || d.Kind() == request.CustomTask || row.Place != "param" || row.Source != fixedValue {
		return nil
	}
	return &asked
}

func (row requestValue) path() string { return row.Parent + row.Name }

// refuse points at one of the row's fields in the form.
func (row requestValue) refuse(field, format string, args ...any) *op.Error {
	return op.Invalid(format, args...).With("field", "v_"+field).With("index", row.index)
}

func (draft) NewValue(place string) requestValue {
	row := requestValue{Place: place, Source: fromModel, Type: "string", Required: true}
	if place == "headers" {
		row.Source = fixedValue
	}
	return row
}

func (d draft) template(place string) gjson.Result {
	return gjson.ParseBytes(request.Expanded(json.RawMessage(gjson.GetBytes(d, "value."+place).Raw)))
}

// HasFields tells whether a place can be shown as rows. A body of text, or one that is a list, is edited whole.
func (d draft) HasFields(place string) bool {
	if place == "param" && request.BodyType(d.Field("body_type")).IsWhole() {
		return false
	}
	template := d.template(place)
	_, isOneArgument := request.Placeholders(json.RawMessage(template.Raw))
	return template.Type == gjson.Null || template.IsObject() && !isOneArgument
}

// IsInQuery tells a field that is listed with the body's, but travels in the query.
func (d draft) IsInQuery(row requestValue) bool {
	name, _, _ := strings.Cut(row.Parent, ".")
	isIt := func(listed gjson.Result) bool { return listed.Str == cmp.Or(name, row.Name) }
	return row.Place == "param" && slices.ContainsFunc(d.template("in_query").Array(), isIt)
}

// InQueryValues are the rows of those fields.
func (d draft) InQueryValues() []requestValue {
	return slices.DeleteFunc(d.Values("param"), func(row requestValue) bool { return !d.IsInQuery(row) || d.Blank(row) != nil })
}

// holdsFields tells a value whose members get rows of their own.
func holdsFields(value gjson.Result) bool {
	names, alone := request.Placeholders(json.RawMessage(value.Raw))
	return value.IsObject() && !alone && len(value.Map()) > 0 || value.IsArray() && len(names) > 0
}

// Values gives the rows of one place.
func (d draft) Values(place string) (rows []requestValue) {
	if !d.HasFields(place) {
		return nil
	}
	names := d.names()
	var walk func(holder gjson.Result, was, parent string)
	walk = func(holder gjson.Result, was, parent string) {
		position := 0
		for key, value := range holder.ForEach {
			row := requestValue{Place: place, Was: was + "/" + strconv.Itoa(position), Parent: parent, Name: key.String(), InList: holder.IsArray()}
			position++
			if holdsFields(value) {
				walk(value, row.Was, row.path()+".")
			} else {
				rows = append(rows, d.described(row, value, names))
			}
		}
	}
	if template := d.template(place); template.IsObject() {
		walk(template, place, "")
	}
	return rows
}

// described completes a row from its value. A parameter that fills several values is described once, among the
// placeholders, so its fields show as templates.
func (d draft) described(row requestValue, value gjson.Result, names draftNames) requestValue {
	row.Variable, row.Type, row.Required = parameterNameFor(row.Name), "string", true
	placeholders, alone := request.Placeholders(json.RawMessage(value.Raw))
	if len(placeholders) == 0 || row.Place == "secrets" {
		row.Source, row.Type, row.Text = fixedValue, typeOf(value), request.Unescape(value.Str)
		isLeftBlank := d.Blank(row) != nil && value.Raw == "0"
		if value.Type != gjson.String && !isLeftBlank {
			row.Text = value.Get("@ugly").Raw
		}
		return row
	}
	name := placeholders[0]
	declared, isParameter := names.parameters[name]
	switch {
	case !alone:
		row.Source, row.Text = templateValue, value.Str
	case names.secrets[name], isParameter && names.uses[name] > 1:
		row.Source, row.Text = templateValue, cmp.Or(value.Str, "%("+name+")s")
	case isParameter:
		row.Source, row.Variable = fromModel, name
		row.Type, row.Description, row.Required = declared.Type, declared.Description, declared.Required
	default:
		row.Source, row.Variable = fromCall, name
	}
	return row
}

// typeOf names a value's type as a schema does. Null has none.
func typeOf(value gjson.Result) string {
	switch {
	case value.Type == gjson.String:
		return "string"
	case value.Type == gjson.Number:
		return "number"
	case value.IsBool():
		return "boolean"
	case value.IsArray():
		return "array"
	case value.IsObject():
		return "object"
	}
	return ""
}
