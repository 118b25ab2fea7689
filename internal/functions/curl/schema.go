package curl

import (
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"

	"errand/internal/functions/request"
	"errand/internal/functions/schema"
)

// schemaOf returns the schema that a sample suggests, and its type. With no sample that is a string.
func schemaOf(sample json.RawMessage) (request.Object, string) {
	if sample == nil {
		sample = request.String("")
	}
	return commonSchema([]gjson.Result{gjson.ParseBytes(sample)})
}

// commonSchema returns a schema that all the values satisfy. It has no type if theirs differ.
func commonSchema(values []gjson.Result) (request.Object, string) {
	var kind string
	var items []gjson.Result
	var names []string
	members := map[string][]gjson.Result{}
	for _, v := range values {
		switch own := suggestedType(v); {
		case kind == "" || kind == own:
			kind = own
		case v.Type == gjson.Number && (kind == "integer" || kind == "number"):
			kind = "number"
		default:
			return nil, ""
		}
		if v.IsArray() {
			items = append(items, v.Array()...)
		} else if v.IsObject() {
			for name, member := range v.ForEach {
				if members[name.Str] == nil {
					names = append(names, name.Str)
				}
				members[name.Str] = append(members[name.Str], member)
			}
		}
	}
	if kind == "" || kind == "null" {
		return nil, ""
	}
	common := request.Object{{Name: "type", Value: request.String(kind)}}
	switch kind {
	case "array":
		item, _ := commonSchema(items)
		common.Set("items", item.JSON())
	case "object":
		var properties request.Object
		for _, name := range names {
			property, _ := commonSchema(members[name])
			properties = append(properties, request.Member{Name: name, Value: property.JSON()})
		}
		common.Set("properties", properties.JSON())
	}
	return common, kind
}

// suggestedType goes by a number's spelling: a sample price of 10.00 must not rule out 10.50.
func suggestedType(v gjson.Result) string {
	if v.Type == gjson.Number && strings.ContainsAny(v.Raw, ".eE") {
		return "number"
	}
	return schema.TypeOf(v)
}
