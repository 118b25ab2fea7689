package openapi

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"errand/internal/functions/draft"
	"errand/internal/functions/request"
)

// subtype is a schema that a discriminator chooses, and the values that choose it.
type subtype struct {
	schema *node
	values []string
}

// discriminatorOf names the property that tells a schema's subtypes apart. In 2.0 the keyword is that name itself.
func discriminatorOf(n *node) string {
	return cmp.Or(n.get("discriminator").get("propertyName").text(), n.get("discriminator").text())
}

// subtypesOf lists the schemas that a parent's mapping names, and those that inherit from it at any remove.
func (im *importer) subtypesOf(parent *node) (all []subtype) {
	place := map[*node]int{parent: -1}
	for _, mapping := range parent.get("discriminator").get("mapping").list() {
		schema := im.namedSchemas().get(mapping.text())
		if schema == nil {
			schema, _ = im.target(mapping.text()) // a broken mapping costs only its own fields
		}
		switch i, listed := place[schema]; {
		case schema == nil || schema == parent:
		case listed:
			all[i].values = append(all[i].values, mapping.name)
		default:
			place[schema], all = len(all), append(all, subtype{schema, []string{mapping.name}})
		}
	}
	visited := map[*node]bool{parent: true}
	for queue := slices.Clone(im.heirs()[parent]); len(queue) > 0; queue = queue[1:] {
		heir := queue[0]
		if visited[heir] {
			continue
		}
		visited[heir], queue = true, append(queue, im.heirs()[heir]...)
		if _, listed := place[heir]; !listed {
			all = append(all, subtype{heir, []string{cmp.Or(heir.get("x-ms-discriminator-value").text(), heir.name)}})
		}
	}
	return all
}

func (d document) namedSchemas() *node {
	return cmp.Or(d.get("components").get("schemas"), d.get("definitions"))
}

// findHeirs gives, for each schema, the named ones that have it in their allOf.
func (d document) findHeirs() map[*node][]*node {
	heirs := map[*node][]*node{}
	for _, schema := range d.namedSchemas().list() {
		for _, part := range schema.get("allOf").list() {
			if parent, err := d.resolve(part); err == nil && parent != part {
				heirs[parent] = append(heirs[parent], schema)
			}
		}
	}
	return heirs
}

// addSubtypes gives a parent that has a discriminator the fields of its subtypes, each optional and described by
// when it applies. Models handle one flat object better than alternatives, and the API checks the combination.
func (im *importer) addSubtypes(s *shape) error {
	i := slices.IndexFunc(s.sources, func(n *node) bool { return discriminatorOf(n) != "" })
	if i < 0 || s.variants() != nil {
		return nil
	}
	property, subtypes := discriminatorOf(s.sources[i]), im.subtypesOf(s.sources[i])
	isHeir := slices.ContainsFunc(subtypes, func(sub subtype) bool { return slices.Contains(s.sources, sub.schema) })
	if subtypes == nil || isHeir {
		return nil
	}
	var names, values []string
	fields := map[string]*subtypeField{}
	for _, sub := range subtypes {
		merged, err := im.merge(sub.schema)
		if err != nil {
			return err
		}
		values = append(values, sub.values...)
		for _, name := range merged.names {
			if s.properties[name] != nil || name == property {
				continue
			}
			if fields[name] == nil {
				names, fields[name] = append(names, name), new(subtypeField)
			}
			fields[name].add(merged.properties[name][0], sub.values)
		}
	}
	s.describe(property, "One of "+strings.Join(values, ", ")+".", cmp.Or(append(slices.Clone(s.properties[property]), literal(`{"type":"string"}`))...))
	for _, name := range names {
		s.describe(name, "Only when "+property+" is "+strings.Join(fields[name].values, " or ")+".", fields[name].schema())
	}
	return nil
}

// describe puts a sentence before a property's own description, adding the property if it is new.
func (s *shape) describe(name, sentence string, schema *node) {
	if s.properties == nil {
		s.properties, s.required = map[string][]*node{}, map[string]bool{}
	}
	if s.properties[name] == nil {
		s.names, s.properties[name] = append(s.names, name), []*node{schema}
	}
	description := request.String(clip(sentence+" "+schema.get("description").text(), maxFieldDescription))
	s.properties[name] = slices.Insert(s.properties[name], 0, literal(`{"description":%s}`, description))
}

// subtypeField is a field that some subtypes have, perhaps each with a schema of its own.
type subtypeField struct {
	schemas []*node
	values  []string
}

func (f *subtypeField) add(schema *node, values []string) {
	f.values = append(f.values, values...)
	if schema != nil && !slices.ContainsFunc(f.schemas, func(known *node) bool { return known.value.Raw == schema.value.Raw }) {
		f.schemas = append(f.schemas, schema)
	}
}

func (f *subtypeField) schema() *node {
	if len(f.schemas) == 1 {
		return f.schemas[0]
	}
	alternatives := make([]json.RawMessage, len(f.schemas))
	for i, schema := range f.schemas {
		alternatives[i] = schema.raw()
	}
	return literal(`{"anyOf":%s}`, draft.List(alternatives))
}
