package op

import (
	"encoding/json"
	"net/url"
	"slices"
	"strings"
)

// mergeParams adds the text of a path, query or form to the arguments, as the
// JSON that each field's type expects. Text that is no such JSON stays a
// string, and fails with the same message as it would in a body.
func mergeParams(members map[string]json.RawMessage, params url.Values, fields []field) error {
	for name, values := range params {
		kind := "string"
		if i := slices.IndexFunc(fields, func(f field) bool { return f.name == name }); i >= 0 {
			kind = fields[i].kind()
		}
		if len(values) > 1 && kind != "array" {
			return Invalid("%s is given more than once", name).With("field", name)
		}
		raw := paramJSON(kind, values)
		if inBody, ok := members[name]; ok && string(inBody) != string(raw) {
			return Invalid("%s differs between the URL and the body", name).With("field", name)
		}
		members[name] = raw
	}
	return nil
}

func paramJSON(kind string, values []string) json.RawMessage {
	text := values[0]
	switch {
	case kind == "string":
		return mustMarshal(text)
	case len(values) == 1 && text == "":
		return json.RawMessage("null")
	case kind == "array" && !strings.HasPrefix(text, "["):
		return listJSON(values)
	case json.Valid([]byte(text)):
		return json.RawMessage(text)
	}
	return mustMarshal(text)
}

// unquoted reads "3", "true" or a list in a string, as models send them, where the field takes no string.
func (f field) unquoted(raw json.RawMessage) json.RawMessage {
	var text string
	if raw[0] != '"' || f.kind() == "string" || f.kind() == "" || json.Unmarshal(raw, &text) != nil {
		return raw
	}
	text = strings.TrimSpace(text)
	if strings.EqualFold(text, "true") || strings.EqualFold(text, "false") {
		text = strings.ToLower(text)
	}
	if text == "null" || !json.Valid([]byte(text)) {
		return raw
	}
	return json.RawMessage(text)
}

// listJSON reads a repeated parameter, whose values are JSON objects or lists of words.
func listJSON(values []string) json.RawMessage {
	var items []json.RawMessage
	for _, text := range values {
		if strings.HasPrefix(text, "{") && json.Valid([]byte(text)) {
			items = append(items, json.RawMessage(text))
			continue
		}
		for word := range strings.SplitSeq(text, ",") {
			items = append(items, mustMarshal(word))
		}
	}
	return mustMarshal(items)
}
