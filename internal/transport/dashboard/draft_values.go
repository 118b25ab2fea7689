package dashboard

import (
	"cmp"
	"encoding/json"
	"net/url"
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

// InQuery names the fields of the body that travel in the query.
func (d draft) InQuery() (names []string) {
	_ = json.Unmarshal([]byte(d.template("in_query").Raw), &names) // anything else names none
	return names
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
			if position++; holdsFields(value) {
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
		if isLeftBlank := d.Blank(row) != nil && value.Raw == "0"; value.Type != gjson.String && !isLeftBlank {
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

// valuesIn reads the rows of a form, which has each row's every field, shown or not.
func valuesIn(form url.Values) (rows []requestValue) {
	for i := range form["v_place"] {
		field := func(name string) string {
			if column := form["v_"+name]; i < len(column) {
				return withPlainNewlines(column[i])
			}
			return ""
		}
		row := requestValue{
			Place: field("place"), Was: field("was"), Parent: field("parent"), Name: strings.TrimSpace(field("name")),
			Source: valueSource(field("source")), Text: field("text"), Variable: strings.TrimSpace(field("variable")),
			Type: field("type"), Description: strings.TrimSpace(field("description")), Required: field("required") == "true", index: i,
		}
		row.Variable = cmp.Or(row.Variable, parameterNameFor(row.Name))
		if isUntouched := row.Was == "" && row.Name == "" && row.Variable == "" && row.Text == ""; !isUntouched {
			rows = append(rows, row)
		}
	}
	return rows
}

// written is the row's value in the request. One that was not changed keeps its spelling.
func (row requestValue) written(before requestValue, was json.RawMessage) (json.RawMessage, error) {
	isNamed := row.Source == fromModel || row.Source == fromCall
	typed := strings.TrimSpace(row.Text)
	switch {
	case isNamed && row.Variable == before.Variable && (before.Source == fromModel || before.Source == fromCall):
		return was, nil
	case isNamed:
		return request.String("%(" + row.Variable + ")s"), nil
	case row.Source == before.Source && row.Type == before.Type && sameText(typed, before.Text):
		return was, nil
	case row.Source == templateValue, row.Place == "secrets":
		return request.String(row.Text), nil
	case row.Type == "string", row.Place == "headers":
		return request.String(request.Escape(row.Text)), nil
	}
	wanted := strings.Replace(row.Type, "integer", "number", 1)
	if !json.Valid([]byte(typed)) || wanted != "" && typeOf(gjson.Parse(typed)) != wanted {
		return nil, row.refuse("text", "This must be %s", typeWords[row.Type])
	}
	return json.RawMessage(typed), nil
}

var typeWords = map[string]string{
	"integer": "a whole number", "number": "a number", "boolean": "true or false",
	"array": `a list, such as ["a", "b"]`, "object": `an object, such as {"a": 1}`, "": "JSON",
}

// A fieldEdit lays the form's rows over the fields of one place.
type fieldEdit struct {
	// shown and sent are the rows that the form was given and that it sent back, by position.
	shown, sent map[string]requestValue
}

func byPosition(rows []requestValue) map[string]requestValue {
	found := make(map[string]requestValue, len(rows))
	for _, row := range rows {
		found[row.Was] = row
	}
	return found
}

// layFields sets a place in the request from its rows, unless they say what it says already.
func (d draft) layFields(value *request.Object, place string, rows []requestValue) error {
	edit, template := fieldEdit{byPosition(d.Values(place)), byPosition(rows)}, d.template(place)
	fields, err := edit.kept(template, place)
	if err != nil {
		return err
	}
	for _, row := range rows {
		if row.Place != place || row.Was != "" {
			continue
		}
		written, err := row.written(requestValue{}, nil)
		if err == nil {
			err = addField(&fields, row, row.Name, written)
		}
		if err != nil {
			return err
		}
	}
	if !sameJSON(fields.JSON(), request.Members([]byte(template.Raw)).JSON()) {
		value.Set(place, fields.JSON())
	}
	if place == "param" {
		edit.followNames(value)
	}
	return nil
}

// kept gives the members of an object or a list whose rows the form still has.
func (e fieldEdit) kept(holder gjson.Result, was string) (fields request.Object, err error) {
	if holder.Type != gjson.JSON {
		return nil, nil
	}
	position := 0
	for key, value := range holder.ForEach {
		at := was + "/" + strconv.Itoa(position)
		position++
		if holdsFields(value) {
			inner, err := e.kept(value, at)
			if err != nil {
				return nil, err
			}
			if len(inner) > 0 {
				fields = append(fields, request.Member{Name: key.String(), Value: encodedLike(value, inner)})
			}
		} else if row, found := e.sent[at]; found {
			if sameText(row.Name, key.String()) {
				row.Name = key.String()
			}
			written, err := row.written(e.shown[at], json.RawMessage(value.Raw))
			if err := cmp.Or(err, row.checkName(fields, row.Name)); err != nil {
				return nil, err
			}
			fields = append(fields, request.Member{Name: row.Name, Value: written})
		}
	}
	return fields, nil
}

func encodedLike(holder gjson.Result, fields request.Object) json.RawMessage {
	if holder.IsObject() {
		return fields.JSON()
	}
	items := make([]string, len(fields))
	for i, field := range fields {
		items[i] = string(field.Value)
	}
	return json.RawMessage("[" + strings.Join(items, ",") + "]")
}

func (row requestValue) checkName(siblings request.Object, name string) error {
	switch {
	case name == "":
		return row.refuse("name", "Give this field the name that the API knows it by")
	case siblings.Get(name) != nil:
		return row.refuse("name", "Two fields are named %s", row.path())
	}
	return nil
}

// addField puts a name such as attendee.language inside the object attendee, if there is one.
func addField(fields *request.Object, row requestValue, name string, value json.RawMessage) error {
	parent, rest, isPath := strings.Cut(name, ".")
	if inner := request.Members(fields.Get(parent)); isPath && inner != nil {
		err := addField(&inner, row, rest, value)
		fields.Set(parent, inner.JSON())
		return err
	}
	err := row.checkName(*fields, name)
	fields.Set(name, value)
	return err
}

// followNames keeps the settings that name fields of param in step with those that were renamed or removed.
func (e fieldEdit) followNames(value *request.Object) {
	renamed := map[string]string{}
	for at, before := range e.shown {
		if now := e.sent[at].Name; before.Parent == "" && !sameText(now, before.Name) {
			renamed[before.Name] = now
		}
	}
	if len(renamed) == 0 {
		return
	}
	follow := func(name string) string {
		if now, changed := renamed[name]; changed {
			return now
		}
		return name
	}
	var inQuery []string
	if json.Unmarshal(value.Get("in_query"), &inQuery) == nil {
		for i, name := range inQuery {
			inQuery[i] = follow(name)
		}
		value.Set("in_query", asJSON(text(slices.DeleteFunc(inQuery, func(name string) bool { return name == "" }))))
	}
	for _, setting := range []string{"styles", "parts"} {
		if byField := request.Members(value.Get(setting)); byField != nil {
			for i := range byField {
				byField[i].Name = follow(byField[i].Name)
			}
			value.Set(setting, byField.Without("").JSON())
		}
	}
}
