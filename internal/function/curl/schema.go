package curl

import (
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"

	"errand/internal/function"
)

// schemaOf returns the schema that a sample suggests, and its type. With no sample that is a string.
func schemaOf(sample json.RawMessage) (function.Object, string) {
	if sample == nil {
		sample = function.String("")
	}
	return commonSchema([]gjson.Result{gjson.ParseBytes(sample)})
}

// commonSchema returns a schema that all the values satisfy. It has no type if theirs differ.
func commonSchema(values []gjson.Result) (function.Object, string) {
	var kind string
	var items []gjson.Result
	var names []string
	members := map[string][]gjson.Result{}
	for _, v := range values {
		switch own := typeOf(v); {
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
	schema := function.Object{{Name: "type", Value: function.String(kind)}}
	switch kind {
	case "array":
		item, _ := commonSchema(items)
		schema.Set("items", item.JSON())
	case "object":
		var properties function.Object
		for _, name := range names {
			property, _ := commonSchema(members[name])
			properties = append(properties, function.Member{Name: name, Value: property.JSON()})
		}
		schema.Set("properties", properties.JSON())
	}
	return schema, kind
}

func typeOf(v gjson.Result) string {
	switch {
	case v.IsObject():
		return "object"
	case v.IsArray():
		return "array"
	case v.IsBool():
		return "boolean"
	case v.Type == gjson.String:
		return "string"
	case v.Type == gjson.Null:
		return "null"
	case strings.ContainsAny(v.Raw, ".eE"):
		return "number"
	}
	return "integer"
}
