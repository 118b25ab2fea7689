package dashboard

import (
	"cmp"
	"encoding/json"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"errand/internal/functions/request"
)

// The way back from the editor's rows to the request. draft_values.go makes the rows.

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
		isUntouched := row.Was == "" && row.Name == "" && row.Variable == "" && row.Text == ""
		if !isUntouched {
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
