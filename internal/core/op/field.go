package op

import (
	"cmp"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// field is one JSON member of a struct, with the rules in its tags.
type field struct {
	name  string
	index []int
	typ   reflect.Type
	// kind is the type in its JSON Schema, or empty for any.
	kind        func() string
	description string
	omittable   bool
	restOnly    bool
	enum        []string
	min, max    *float64
}

var fieldCache sync.Map // reflect.Type to []field

// fieldsOf lists a struct's members as encoding/json sees them.
func fieldsOf(t reflect.Type) []field {
	if cached, ok := fieldCache.Load(t); ok {
		return cached.([]field)
	}
	var fields []field
	for f := range t.Fields() {
		name, options, _ := strings.Cut(f.Tag.Get("json"), ",")
		switch {
		case name == "-":
		case name == "" && f.Anonymous && indirect(f.Type).Kind() == reflect.Struct:
			for _, inner := range fieldsOf(indirect(f.Type)) {
				inner.index = slices.Concat(f.Index, inner.index)
				inner.omittable = inner.omittable || f.Type.Kind() == reflect.Pointer
				fields = addField(fields, inner)
			}
		case f.IsExported():
			fields = addField(fields, field{
				name:        cmp.Or(name, f.Name),
				index:       f.Index,
				typ:         f.Type,
				kind:        sync.OnceValue(func() string { return new(schemaWalk).of(f.Type).Type }),
				description: f.Tag.Get("jsonschema"),
				omittable:   strings.Contains(options, "omit"),
				restOnly:    f.Tag.Get("rest") == "only",
				enum:        strings.FieldsFunc(f.Tag.Get("enum"), func(r rune) bool { return r == ',' }),
				min:         bound(f.Tag.Get("min")),
				max:         bound(f.Tag.Get("max")),
			})
		}
	}
	fieldCache.Store(t, fields)
	return fields
}

// addField lets the shallower of two fields with one name win.
func addField(fields []field, f field) []field {
	i := slices.IndexFunc(fields, func(other field) bool { return other.name == f.name })
	if i < 0 {
		return append(fields, f)
	}
	if len(f.index) < len(fields[i].index) {
		fields[i] = f
	}
	return fields
}

func bound(tag string) *float64 {
	if tag == "" {
		return nil
	}
	n, err := strconv.ParseFloat(tag, 64)
	if err != nil {
		panic("op: a min or max tag is not a number: " + tag)
	}
	return &n
}

func indirect(t reflect.Type) reflect.Type {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return t
}
