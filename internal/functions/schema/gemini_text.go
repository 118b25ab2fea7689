package schema

import (
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"
)

// ForGeminiAsText is ForGemini for a route that has no "parametersJsonSchema", such as chat completions. A value whose
// shape the subset cannot state is asked for as JSON text, which FromGeminiText reads. It gives nil for no parameters.
func ForGeminiAsText(raw json.RawMessage) json.RawMessage {
	converted, ok := geminiConverter{asText: true}.convert(gjson.ParseBytes(raw))
	if !ok {
		return nil
	}
	encoded, _ := json.Marshal(converted) // parts of valid JSON
	return encoded
}

func jsonText(v gjson.Result) geminiSchema {
	return geminiSchema{"type": "string", "description": strings.TrimSpace(v.Get("description").Str + " Write it as JSON text.")}
}

// FromGeminiText turns arguments that follow ForGeminiAsText(raw) into arguments that follow raw.
// Text that is no JSON stays text, and so do arguments that are none.
func FromGeminiText(raw json.RawMessage, arguments string) string {
	if !gjson.Valid(arguments) {
		return arguments
	}
	return fromText(gjson.ParseBytes(raw), gjson.Parse(arguments))
}

func fromText(schema, value gjson.Result) string {
	if _, hasShape := (geminiConverter{asText: true}).convert(schema); !hasShape {
		if value.Type == gjson.String && gjson.Valid(value.Str) {
			return value.Str
		}
		return value.Raw
	}
	var parts []string
	switch {
	case value.IsObject():
		properties := branchWith("properties", schema)
		for name, member := range value.ForEach {
			parts = append(parts, name.Raw+":"+fromText(properties.Get(gjson.Escape(name.Str)), member))
		}
		return "{" + strings.Join(parts, ",") + "}"
	case value.IsArray():
		items := branchWith("items", schema)
		for _, item := range value.Array() {
			parts = append(parts, fromText(items, item))
		}
		return "[" + strings.Join(parts, ",") + "]"
	}
	return value.Raw
}

// branchWith gives a keyword of a schema, or of the first of its alternatives that has it.
func branchWith(keyword string, schema gjson.Result) gjson.Result {
	if own := schema.Get(keyword); own.Exists() {
		return own
	}
	return schema.Get("anyOf.#." + keyword + "|0")
}
