package openapi

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"errand/internal/functions/draft"
	"errand/internal/functions/request"
)

// shape is one level of a schema, with its $ref and allOf merged in.
type shape struct {
	sources    []*node            // nearest first: the first to have a keyword decides it
	names      []string           // of its properties, in the document's order
	properties map[string][]*node // each property's schemas, all of which apply
	required   map[string]bool
}

// maxSources bounds the schemas that are merged into one. Real documents have a handful.
const maxSources = 200

// shapeOf gives the shape of a value that all the schemas describe. It is shared: change only a copy.
// All the work of an import passes through here, so this is where it stops when its caller has left.
func (im *importer) shapeOf(schemas ...*node) (shape, error) {
	if err := im.ctx.Err(); err != nil {
		return shape{}, err
	}
	if len(schemas) != 1 || !onlyRefers(schemas[0]) {
		return im.newShape(schemas...)
	}
	target, err := im.target(schemas[0].get("$ref").text())
	if err != nil {
		return shape{}, err
	}
	s, known := im.shapes[target]
	if !known {
		if s, err = im.newShape(target); err != nil {
			return s, err
		}
		im.shapes[target] = s
	}
	s.sources = slices.Concat(schemas, s.sources)
	return s, nil
}

// onlyRefers tells a reference that adds no structure to its target, though it may add a description or a bound.
func onlyRefers(n *node) bool {
	return n.get("$ref").text() != "" && !holdsSchemas(n) && cmp.Or(n.get("allOf"), n.get("required"), n.get("discriminator")) == nil
}

func (im *importer) newShape(schemas ...*node) (shape, error) {
	s, err := im.merge(schemas...)
	if err == nil {
		err = im.addSubtypes(&s)
	}
	return s, err
}

func (d document) merge(schemas ...*node) (shape, error) {
	var s shape
	var add func(n *node) error
	add = func(n *node) error {
		if !n.isObject() || len(s.sources) == maxSources || slices.Contains(s.sources, n) {
			return nil
		}
		s.sources = append(s.sources, n)
		parts := n.get("allOf").list()
		if ref := n.get("$ref").text(); ref != "" {
			target, err := d.target(ref)
			if err != nil {
				return err
			}
			parts = append([]*node{target}, parts...)
		}
		for _, keyword := range []string{"oneOf", "anyOf"} {
			if only := n.get(keyword).list(); len(only) == 1 {
				parts = slices.Concat(parts, only)
			}
		}
		for _, part := range parts {
			if err := add(part); err != nil {
				return err
			}
		}
		s.addProperties(n)
		return nil
	}
	for _, n := range schemas {
		if err := add(n); err != nil {
			return shape{}, err
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.required)) {
		if s.names != nil && s.properties[name] == nil { // Required, though never described.
			s.names, s.properties[name] = append(s.names, name), []*node{nil}
		}
	}
	return s, nil
}

func (s *shape) addProperties(n *node) {
	properties, required := n.get("properties"), n.get("required").list()
	if s.properties == nil && (properties != nil || required != nil) {
		s.properties, s.required = map[string][]*node{}, map[string]bool{}
	}
	for _, name := range required {
		s.required[name.text()] = true
	}
	if !properties.isObject() {
		return
	}
	for _, property := range properties.list() {
		if s.properties[property.name] == nil {
			s.names = append(s.names, property.name)
		}
		// What a schema says of an inherited property refines it, and so comes first.
		s.properties[property.name] = slices.Insert(s.properties[property.name], 0, property)
	}
}

func (s shape) get(keyword string) *node {
	for _, source := range s.sources {
		if n := source.get(keyword); n != nil {
			return n
		}
	}
	return nil
}

// variants returns the alternatives of a oneOf or anyOf.
func (s shape) variants() []*node {
	for _, source := range s.sources {
		for _, keyword := range []string{"oneOf", "anyOf"} {
			if list := source.get(keyword).list(); len(list) > 1 {
				return list
			}
		}
	}
	return nil
}

// discriminant returns a schema that pins the property by which the API tells this alternative from the others, or nil.
func (s shape) discriminant(variant *node) *node {
	property, ref := s.get("discriminator").get("propertyName").text(), variant.get("$ref").text()
	if property == "" || ref == "" {
		return nil
	}
	name := ref[strings.LastIndexByte(ref, '/')+1:]
	var values []string
	for _, mapping := range s.get("discriminator").get("mapping").list() {
		if mapping.text() == ref || mapping.text() == name {
			values = append(values, mapping.name)
		}
	}
	if values == nil {
		values = []string{name}
	}
	return literal(`{"properties":{%s:{"type":"string","enum":%s}},"required":[%[1]s]}`, request.String(property), draft.Strings(values))
}

// literal makes a schema that the document implies.
func literal(format string, args ...any) *node {
	return &node{value: gjson.Parse(fmt.Sprintf(format, args...))}
}

var jsonTypes = []string{"string", "integer", "number", "boolean", "array", "object", "null"}

// types returns the JSON types that the schema allows, or none for any.
func (s shape) types() []string {
	var types []string
	for _, name := range s.get("type").texts() {
		if name == "file" {
			name = "string"
		}
		if slices.Contains(jsonTypes, name) && !slices.Contains(types, name) {
			types = append(types, name)
		}
	}
	switch {
	case types == nil && s.names != nil:
		types = []string{"object"}
	case types == nil && s.get("items") != nil:
		types = []string{"array"}
	}
	if types != nil && s.isNullable() && !slices.Contains(types, "null") {
		types = append(types, "null")
	}
	return types
}

// isNullable reads the ways to allow null other than by type.
func (s shape) isNullable() bool {
	choices := s.get("enum").list()
	listsNull := len(choices) <= maxChoices && slices.ContainsFunc(choices, func(choice *node) bool { return choice.value.Type == gjson.Null })
	return s.get("nullable").isTrue() || s.get("x-nullable").isTrue() || listsNull
}

func (s shape) is(jsonType string) bool { return slices.Contains(s.types(), jsonType) }

func (s shape) isEmptyObject() bool {
	extra := s.get("additionalProperties")
	return s.is("object") && s.names == nil && s.variants() == nil && (extra.text() == "false" || extra == nil && s.get("properties") != nil)
}

// isFile tells whether a value is a file's contents.
func (s shape) isFile() bool {
	return s.get("format").text() == "binary" || s.get("type").text() == "file" ||
		s.get("contentMediaType") != nil && s.get("contentEncoding") == nil
}
