package schema

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// geminiKeywords are those that Gemini's parameters take as they are. It refuses any that it does not know.
var geminiKeywords = []string{
	"title", "description", "nullable", "required", "default", "pattern",
	"minimum", "maximum", "minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties",
}

// ForGemini rewrites a schema in the OpenAPI subset that Gemini's "parameters" takes. It reports false when that
// would lose the shape of a value; such a schema goes in "parametersJsonSchema" instead.
func ForGemini(raw json.RawMessage) (json.RawMessage, bool) {
	converted, ok := geminiConverter{}.convert(gjson.ParseBytes(raw))
	if !ok {
		return nil, false
	}
	encoded, err := json.Marshal(converted)
	return encoded, err == nil
}

type geminiSchema map[string]any

type geminiConverter struct {
	// asText asks for a part whose shape would be lost as JSON text, instead of failing.
	asText bool
}

func (c geminiConverter) convertPart(v gjson.Result) (geminiSchema, bool) {
	s, ok := c.convert(v)
	if !ok && c.asText {
		return jsonText(v), true
	}
	return s, ok
}

func (c geminiConverter) convert(v gjson.Result) (_ geminiSchema, ok bool) {
	s := geminiSchema{}
	for key, value := range v.ForEach {
		if !c.add(s, key.Str, value) {
			return nil, false
		}
	}
	switch s["type"] {
	case nil:
		return s, s["anyOf"] != nil
	case "object":
		return s, s["properties"] != nil
	case "array":
		return s, s["items"] != nil
	case "string":
	default:
		if options, has := s["enum"].(json.RawMessage); has { // Gemini's enums hold strings only
			s["description"] = strings.TrimSpace(v.Get("description").Str + " One of " + string(options) + ".")
			delete(s, "enum")
		}
	}
	return s, true
}

func (c geminiConverter) add(s geminiSchema, keyword string, v gjson.Result) (ok bool) {
	switch keyword {
	case "$ref", "allOf", "prefixItems":
		return false
	case "type":
		types, _ := stringsOf(v)
		if i := slices.Index(types, "null"); i >= 0 {
			types, s["nullable"] = slices.Delete(types, i, i+1), true
		}
		s["type"] = strings.Join(types, "")
		return len(types) == 1
	case "const":
		s["enum"] = json.RawMessage("[" + v.Raw + "]")
	case "enum":
		var options []string
		for _, option := range v.Array() {
			if option.Type != gjson.Null {
				options = append(options, option.Raw)
			}
		}
		s["enum"] = json.RawMessage("[" + strings.Join(options, ",") + "]")
	case "format":
		if v.Str == "date-time" {
			s["format"] = v.Str
		}
	case "items":
		s["items"], ok = c.convertPart(v)
		return ok
	case "properties":
		return c.addProperties(s, v)
	case "anyOf", "oneOf":
		return c.addBranches(s, v)
	default:
		if slices.Contains(geminiKeywords, keyword) {
			s[keyword] = json.RawMessage(v.Raw)
		}
	}
	return true
}

func (c geminiConverter) addProperties(s geminiSchema, v gjson.Result) (ok bool) {
	properties := map[string]geminiSchema{}
	for name, value := range v.ForEach {
		properties[name.Str], ok = c.convertPart(value)
		if !ok || strings.ContainsAny(name.Str, ".-") {
			return false
		}
		s["properties"] = properties
	}
	return true
}

func (c geminiConverter) addBranches(s geminiSchema, v gjson.Result) bool {
	var branches []geminiSchema
	for _, value := range v.Array() {
		if value.Get("type").Str == "null" {
			s["nullable"] = true
			continue
		}
		branch, ok := c.convertPart(value)
		if !ok {
			return false
		}
		branches = append(branches, branch)
	}
	s["anyOf"] = branches
	return branches != nil
}
