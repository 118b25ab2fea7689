package openapi

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"errand/internal/functions/draft"
	"errand/internal/functions/request"
	"errand/internal/functions/schema"
)

// schemaWriter writes a document's schemas as self-contained JSON Schema. References are written out, since not every
// model follows them; a schema deeper than the limit is given as its type and description alone.
type schemaWriter struct {
	*importer
	depth  int // the deepest level to write out
	budget int // bytes left
	within []*node
}

var errTooLarge = errors.New("its parameters are too large for a model, even with nested objects left undescribed")

const maxFieldDescription = 400

// write returns the schema of a shape at a level of nesting. A description replaces the shape's own.
func (w *schemaWriter) write(s shape, level int, description string) (json.RawMessage, error) {
	var out request.Object
	types := s.types()
	switch len(types) {
	case 0:
	case 1:
		out.Set("type", request.String(types[0]))
	default:
		out.Set("type", draft.Strings(types))
	}
	description = clip(cmp.Or(description, s.get("description").text(), s.get("title").text()), maxFieldDescription)
	if description != "" {
		out.Set("description", request.String(description))
	}
	w.constraints(&out, s, types)
	for _, m := range out {
		w.budget -= len(m.Name) + len(m.Value) + len(`"":,`)
	}
	w.budget -= len("{}")
	if w.budget < 0 {
		return nil, errTooLarge
	}
	if level >= w.depth {
		if slices.Contains(types, "array") { // OpenAI refuses an array without items.
			item, _ := w.shapeOf(s.get("items")) // What is not written out need not be readable.
			var items request.Object
			if types := item.types(); len(types) == 1 && types[0] != "array" {
				items.Set("type", request.String(types[0]))
			}
			out.Set("items", items.JSON())
		}
		return out.JSON(), nil
	}
	// A schema inside itself is written once more, one level deep, which shows a model how it goes on.
	if i := slices.IndexFunc(s.sources, holdsSchemas); i >= 0 {
		if slices.Contains(w.within, s.sources[i]) {
			level = w.depth - 1
		}
		w.within = append(w.within, s.sources[i])
		defer func() { w.within = w.within[:len(w.within)-1] }()
	}
	err := w.structure(&out, s, level)
	return out.JSON(), err
}

func holdsSchemas(n *node) bool {
	return cmp.Or(n.get("properties"), n.get("additionalProperties"), n.get("items"), n.get("oneOf"), n.get("anyOf")) != nil
}

func (w *schemaWriter) nested(level int, schemas ...*node) (json.RawMessage, error) {
	s, err := w.shapeOf(schemas...)
	if err != nil {
		return nil, err
	}
	return w.write(s, level, "")
}

// structure writes the keywords that hold other schemas.
func (w *schemaWriter) structure(out *request.Object, s shape, level int) (err error) {
	set := func(keyword string, inner *node) {
		var written json.RawMessage
		if err == nil {
			written, err = w.nested(level+1, inner)
			out.Set(keyword, written)
		}
	}
	if s.is("array") {
		set("items", s.get("items"))
	}
	if extra := s.get("additionalProperties"); extra.isObject() && len(extra.list()) > 0 {
		set("additionalProperties", extra)
	}
	if err != nil {
		return err
	}
	if err := w.properties(out, s, level); err != nil {
		return err
	}
	// oneOf becomes anyOf: alternatives that are not written out in full could both match.
	var variants []json.RawMessage
	for _, variant := range s.variants() {
		written, err := w.nested(level+1, s.discriminant(variant), variant)
		if err != nil {
			return err
		}
		variants = append(variants, written)
	}
	if variants != nil && s.isNullable() {
		variants = append(variants, json.RawMessage(`{"type":"null"}`))
	}
	if variants != nil {
		out.Set("anyOf", draft.List(variants))
	}
	return nil
}

func (w *schemaWriter) properties(out *request.Object, s shape, level int) error {
	var properties request.Object
	var required []string
	for _, name := range s.names {
		property, err := w.shapeOf(s.properties[name]...)
		if err != nil {
			return err
		}
		if property.get("readOnly").isTrue() || w.withholds(name, property) {
			continue
		}
		written, err := w.write(property, level+1, "")
		if err != nil {
			return err
		}
		w.budget -= len(name)
		properties = append(properties, request.Member{Name: name, Value: written})
		if s.required[name] {
			required = append(required, name)
		}
	}
	if s.names == nil { // An alternative may only say which of its parent's properties it needs.
		required = slices.Sorted(maps.Keys(s.required))
	} else {
		out.Set("properties", properties.JSON())
	}
	if required != nil {
		out.Set("required", draft.Strings(required))
	}
	return nil
}

// maxChoices is the longest list of choices that a model is shown. The API still checks a longer one.
const maxChoices = 300

// constraints writes the keywords that hold plain values, leaving out those that a document got wrong.
func (w *schemaWriter) constraints(out *request.Object, s shape, types []string) {
	if choices := choicesOf(s, types); choices != nil {
		out.Set("enum", draft.List(choices))
	}
	if v := valueOfType(s.get("default"), types); v != nil && len(v) < maxFieldDescription {
		out.Set("default", v)
	}
	if format := s.get("format").text(); format != "" && !s.isFile() {
		out.Set("format", request.String(format))
	}
	if pattern := s.get("pattern").text(); pattern != "" && w.compiles(pattern) {
		out.Set("pattern", request.String(pattern))
	}
	addBounds(out, s)
	if s.get("uniqueItems").isTrue() {
		out.Set("uniqueItems", json.RawMessage("true"))
	}
}

func choicesOf(s shape, types []string) (values []json.RawMessage) {
	choices := s.get("enum").list()
	if only := s.get("const"); only != nil {
		choices = []*node{only}
	}
	if len(choices) > maxChoices {
		return nil
	}
	for _, choice := range choices {
		if v := valueOfType(choice, types); v != nil && choice.value.Type != gjson.Null {
			values = append(values, v)
		}
	}
	if values != nil && (s.isNullable() || slices.Contains(types, "null")) {
		values = append(values, json.RawMessage("null"))
	}
	return values
}

// maxCountDigits keeps a count within the 32 bits that some clients read it into.
const maxCountDigits = 9

func addBounds(out *request.Object, s shape) {
	for _, keyword := range []string{"minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties"} {
		if count := s.get(keyword).number(); count != nil && len(count) <= maxCountDigits && len(bytes.Trim(count, "0123456789")) == 0 {
			out.Set(keyword, count)
		}
	}
	for _, bound := range [][2]string{{"minimum", "exclusiveMinimum"}, {"maximum", "exclusiveMaximum"}} {
		switch inclusive, exclusive := s.get(bound[0]).number(), s.get(bound[1]); {
		case exclusive.number() != nil:
			out.Set(bound[1], exclusive.number())
		case inclusive != nil && exclusive.isTrue(): // Before 3.1 it is a flag.
			out.Set(bound[1], inclusive)
		case inclusive != nil:
			out.Set(bound[0], inclusive)
		}
	}
	if step := s.get("multipleOf").number(); gjson.ParseBytes(step).Num > 0 {
		out.Set("multipleOf", step)
	}
}

// valueOfType returns a choice or a default as one of the types, or nil. YAML makes a number of the choice 1.0, and
// generators put quotes round numbers.
func valueOfType(n *node, types []string) json.RawMessage {
	if n == nil {
		return nil
	}
	allows := func(jsonType string) bool { return types == nil || slices.Contains(types, jsonType) }
	switch v := n.value; {
	case allows(schema.TypeOf(v)):
		return n.raw()
	case (allows("number") || allows("integer")) && n.number() != nil:
		return n.number()
	case allows("boolean") && (v.Str == "true" || v.Str == "false"):
		return json.RawMessage(v.Str)
	case allows("string") && (v.Type == gjson.Number || v.IsBool()):
		return request.String(v.Raw)
	}
	return nil
}

// compiles tells whether arguments can be checked against a pattern: Go has no look-around.
func (w *schemaWriter) compiles(pattern string) bool {
	ok, known := w.patterns[pattern]
	if !known {
		_, err := regexp.Compile(pattern)
		ok, w.patterns[pattern] = err == nil, err == nil
	}
	return ok
}

// clip shortens prose to about limit bytes, at the end of a sentence or else of a word.
func clip(text string, limit int) string {
	text = strings.TrimSpace(text)
	if len(text) <= limit {
		return text
	}
	text = strings.ToValidUTF8(text[:limit-len(" …")], "")
	if end := max(strings.LastIndex(text, ". "), strings.LastIndex(text, ".\n")); end > limit/2 {
		return text[:end+1] + " …"
	}
	if end := strings.LastIndexAny(text, " \n"); end > limit/2 {
		text = text[:end]
	}
	return text + " …"
}
