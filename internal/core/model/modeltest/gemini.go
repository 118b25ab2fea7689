package modeltest

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// geminiFields are the fields of Schema in the Gemini API's reference.
var geminiFields = strings.Fields(`type format title description nullable enum maxItems minItems properties required minProperties
	maxProperties minLength maxLength pattern example anyOf propertyOrdering default items minimum maximum`)

// geminiProblem refuses a tool's parameters as Gemini does.
func geminiProblem(schema gjson.Result) string {
	for name := range schema.ForEach {
		if !slices.Contains(geminiFields, name.Str) {
			return "Unknown name " + name.Raw + ": Cannot find field."
		}
	}
	parts := schema.Get("anyOf").Array()
	switch schema.Get("type").Str {
	case "":
		if len(parts) == 0 {
			return "type: must be specified when not using one_of, any_of or all_of fields"
		}
	case "object":
		if parts = schema.Get("properties.@values").Array(); len(parts) == 0 {
			return "properties: should be non-empty for OBJECT type"
		}
	case "array":
		parts = []gjson.Result{schema.Get("items")}
	}
	for _, part := range parts {
		if problem := geminiProblem(part); problem != "" {
			return problem
		}
	}
	return ""
}
