package schema

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// Strict rewrites a function's parameters as the plain JSON Schema that every client takes. One that finds a fault in
// any tool's schema often refuses them all. Arguments are still checked against the schema as it was written.
// A schema with nothing to mend comes back as it is.
func Strict(raw json.RawMessage) json.RawMessage {
	if mended, changed := strict(gjson.ParseBytes(raw), 0); changed {
		return json.RawMessage(mended)
	}
	return raw
}

// refusedAtTop are the keywords that OpenAI and Anthropic refuse in the object of all arguments.
var refusedAtTop = []string{"anyOf", "oneOf", "allOf", "not", "enum", "const"}

func strict(s gjson.Result, depth int) (_ string, changed bool) {
	if s.Type == gjson.True {
		return "{}", true
	}
	if !s.IsObject() || depth > MaxDepth {
		return s.Raw, false
	}
	var members []string
	for keyword, value := range s.ForEach {
		mended := ""
		if depth > 0 || !slices.Contains(refusedAtTop, keyword.Str) {
			mended = strictKeyword(s, keyword.Str, value, depth)
		}
		changed = changed || mended != value.Raw
		if mended != "" {
			members = append(members, keyword.Raw+":"+mended)
		}
	}
	if hasType(s, "array") && !s.Get("items").Exists() {
		members, changed = append(members, `"items":{}`), true
	}
	if !changed {
		return s.Raw, false
	}
	return "{" + strings.Join(members, ",") + "}", true
}

// strictKeyword gives the value of one keyword of s, or "" to leave the keyword out.
func strictKeyword(s gjson.Result, keyword string, v gjson.Result, depth int) string {
	switch keyword {
	case "properties", "patternProperties", "$defs", "definitions", "anyOf", "oneOf", "allOf", "prefixItems":
		return strictEach(v, depth)
	case "items", "additionalProperties", "not":
		return strictOne(keyword, v, depth)
	case "$schema", "nullable": // an older draft's address is unknown to validators of the present one
		return ""
	case "type", "enum", "required":
		return strictList(s, keyword, v)
	case "exclusiveMinimum", "exclusiveMaximum": // draft 4 has a flag here, and the bound beside it
		if v.Type == gjson.True {
			return s.Get("m" + strings.TrimPrefix(keyword, "exclusiveM")).Raw
		}
		if v.Type == gjson.False {
			return ""
		}
	case "examples":
		if !v.IsArray() {
			return "[" + v.Raw + "]"
		}
	}
	return v.Raw
}

func strictOne(keyword string, v gjson.Result, depth int) string {
	switch {
	case v.IsArray() && len(v.Array()) == 0:
		return "{}"
	case v.IsArray(): // an older draft's tuple
		return `{"anyOf":` + strictEach(v, depth) + "}"
	case v.IsBool() && keyword == "additionalProperties":
		return v.Raw
	}
	mended, _ := strict(v, depth+1)
	return mended
}

// strictEach mends a list of schemas, or an object of them.
func strictEach(schemas gjson.Result, depth int) string {
	if schemas.Type != gjson.JSON {
		return ""
	}
	var members []string
	changed := false
	for name, s := range schemas.ForEach {
		mended, itChanged := strict(s, depth+1)
		changed = changed || itChanged
		if schemas.IsObject() {
			mended = name.Raw + ":" + mended
		}
		members = append(members, mended)
	}
	switch {
	case schemas.IsArray() && members == nil:
		return ""
	case !changed:
		return schemas.Raw
	case schemas.IsArray():
		return "[" + strings.Join(members, ",") + "]"
	}
	return "{" + strings.Join(members, ",") + "}"
}

// strictList drops repeated items, and lists null wherever the schema allows it.
func strictList(s gjson.Result, keyword string, v gjson.Result) string {
	written := v.Array()
	items, seen := make([]string, 0, len(written)+1), make(map[string]bool, len(written))
	add := func(raw string) {
		if !seen[raw] {
			items, seen[raw] = append(items, raw), true
		}
	}
	for _, item := range written {
		add(item.Raw)
	}
	unique := len(items) == len(written)
	switch nullable := s.Get("nullable").Bool(); {
	case keyword == "type" && nullable:
		add(`"null"`)
	case keyword == "enum" && (nullable || hasType(s, "null")):
		add("null")
	}
	if unique && len(items) == len(written) {
		return v.Raw
	}
	return "[" + strings.Join(items, ",") + "]"
}

func hasType(s gjson.Result, name string) bool {
	types, _ := stringsOf(s.Get("type"))
	return slices.Contains(types, name)
}
