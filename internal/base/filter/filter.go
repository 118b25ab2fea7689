// Package filter is the one filter and sort language of records and research.
//
// A filter is a flat list of conditions, all of which must hold:
//
//	[{"field": "amount", "op": "gte", "value": 5000}, {"field": "country", "op": "in", "value": ["DE", "AT"]}]
//
// A sort is a string such as "-amount,name". The language is flat so that a
// model writes it right the first time and its schema costs few tokens.
// [Fields.Check] turns what a caller sent into typed [Terms], which can be
// evaluated in memory or compiled to SQL.
package filter

import (
	"fmt"
	"slices"
	"strings"

	"errand/internal/base/value"
)

// Limits on what one call may ask for.
const (
	MaxConditions = 30
	MaxValues     = 200
	MaxTextBytes  = 1000
	MaxSortKeys   = 4
)

// A Filter holds when all of its conditions do. An empty one always holds.
type Filter []Condition

// A Condition is one test of one field, as a caller writes it.
type Condition struct {
	Field string `json:"field"`
	Op    string `json:"op,omitempty" jsonschema:"eq ne lt lte gt gte between in not_in contains not_contains starts_with exists missing"`
	Value any    `json:"value,omitempty"`
}

// Kind is the type of a field's values.
type Kind string

// The kinds of field.
const (
	Text   Kind = "text"
	Number Kind = "number"
	Bool   Kind = "boolean"
	Date   Kind = "date" // a day or an instant
)

// A Field is something that can be filtered and sorted on.
type Field struct {
	Name string `json:"name"`
	Kind Kind   `json:"type"`
	// Choices, if any, are the only values that a text field can have.
	Choices []string `json:"values,omitempty"`
}

// Fields are the fields of one kind of record.
type Fields []Field

// Find returns the field of that name. An exact match wins; otherwise case
// and the choice between spaces, hyphens and underscores do not matter.
// The error lists the valid names.
func (fs Fields) Find(name string) (Field, error) {
	if i := slices.IndexFunc(fs, func(f Field) bool { return f.Name == name }); i >= 0 {
		return fs[i], nil
	}
	want := loosely(name)
	names := make([]string, len(fs))
	for i, f := range fs {
		if loosely(f.Name) == want {
			return f, nil
		}
		names[i] = f.Name
	}
	return Field{}, fmt.Errorf("unknown field %.80q; valid fields: %s", name, list(names))
}

func loosely(name string) string {
	words := strings.FieldsFunc(fold(name), func(r rune) bool { return r == ' ' || r == '_' || r == '-' })
	return strings.Join(words, "_")
}

// list joins names for an error message, which must stay bounded.
func list(names []string) string {
	const most = 100
	switch {
	case len(names) == 0:
		return "none"
	case len(names) > most:
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}

func fold(s string) string { return value.Fold(strings.TrimSpace(s)) }
