package request

import (
	"encoding/json"
	"regexp"

	"github.com/tidwall/gjson"
)

// What an editor needs to know of templates, without compiling a function.

// Expanded gives Param, Query or Headers as a JSON value, also where it is stored as JSON text in a string.
func Expanded(template json.RawMessage) json.RawMessage {
	if v := gjson.ParseBytes(template); v.Type == gjson.String {
		if quoted := quotePlaceholders(v.Str); json.Valid([]byte(quoted)) {
			return json.RawMessage(quoted)
		}
	}
	return template
}

// Placeholders names the placeholders in a JSON value, in order, and tells whether the value is one of them and
// nothing else. A value with a broken placeholder has none.
func Placeholders(value json.RawMessage) (names []string, alone bool) {
	n, _ := parseNode(gjson.ParseBytes(value), "", 0)
	n.eachText(func(t text) {
		for _, p := range t {
			if p.name != "" {
				names = append(names, p.name)
			}
		}
	})
	return names, n.kind == textNode && len(n.text) == 1 && n.text[0].format == ""
}

// Unescape gives the constant that a template without placeholders stands for.
func Unescape(template string) string {
	t, err := parseText(template)
	if constant, ok := t.constant(); ok && err == nil {
		return constant
	}
	return template
}

// Retyped makes the placeholders of one name, anywhere in a JSON value, take a parameter of the given type.
func Retyped(value json.RawMessage, name, kind string) json.RawMessage {
	refusing := "idf"
	switch kind {
	case "integer":
		return value
	case "number":
		refusing = "id"
	}
	placeholder := regexp.MustCompile(`%%|%\(` + regexp.QuoteMeta(name) + `\)[0-9.+-]*[` + refusing + `]`)
	return placeholder.ReplaceAllFunc(value, func(found []byte) []byte {
		if string(found) == "%%" {
			return found
		}
		return []byte("%(" + name + ")s")
	})
}
