package record

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/text/currency"

	"errand/internal/base/filter"
	"errand/internal/base/value"
)

// Limits on what a record holds.
const (
	MaxLabel        = 500 // characters in a name or a source's id
	MaxText         = 200_000
	MaxRecordBytes  = 1_000_000
	MaxCustomFields = 1000
	MaxFieldName    = 150
	// NumberLimit is the size from which a float64 skips whole numbers. Stored ones are smaller.
	NumberLimit int64 = 1 << 53
)

// A Field is a standard or custom field of an object.
type Field struct {
	Name string
	// Key is the field's name in Values: Name, unless the field is custom.
	Key  string
	Kind filter.Kind
	// Choices, if any, are the only values allowed.
	Choices []string
	// Link is the object whose id the field holds.
	Link     *Object
	Custom   bool
	ReadOnly bool
	// Listed fields are shown in search results.
	Listed bool
	// Stage fields take any value, but a filter must name one that is in use.
	Stage bool
	// Indexed marks a text field whose values many records share. The database has an index for each.
	Indexed bool
	// Percent marks a number from 0 to 100.
	Percent bool
	// Partner is the field that gives this one its meaning, as a currency does an amount. Once someone has changed
	// either, neither an undo nor an older export may change the other.
	Partner string
	// Headers are what files call the field, the best first: in lower case, without accents, spaces or punctuation.
	// Hints are words that may mean it, if a column's values fit and no header does.
	Headers, Hints string

	slug string
	// locates is set for a field that tells namesakes apart.
	locates locator
	clean   func(string) (string, error)
}

// Custom makes a custom field. One that is not stored yet has no key, and gets a provisional one.
func Custom(key, name string, kind filter.Kind, choices []string) Field {
	f := Field{Name: name, Key: cmp.Or(key, "new "+name), Kind: kind, Choices: choices, Custom: true, slug: Slug(name)}
	if kind == filter.Text && len(choices) == 0 && NamesPhone(name) {
		f.locates = phone
	}
	return f
}

// Read types a value from JSON. Nil, the result for an empty value, clears the field.
func (f Field) Read(v any) (any, error) {
	text, ok := scalar(v)
	if !ok {
		return nil, fmt.Errorf("%s takes a single value, not a list or an object", f.Name)
	}
	if text = strings.TrimSpace(text); text == "" {
		return nil, nil
	}
	switch f.Kind {
	case filter.Number:
		n, err := strconv.ParseFloat(text, 64)
		if err != nil || math.IsNaN(n) || f.Link != nil && (n < 1 || n != math.Trunc(n)) {
			return nil, f.Refuse(text)
		}
		if math.Abs(n) >= float64(NumberLimit) {
			return nil, fmt.Errorf("%s cannot hold %.60s exactly; a number has at most 15 digits", f.Name, text)
		}
		if f.Percent && (n < 0 || n > 100) {
			return nil, fmt.Errorf("%s is a percentage from 0 to 100, not %.60s", f.Name, text)
		}
		return n, nil
	case filter.Bool:
		if b, err := strconv.ParseBool(text); err == nil {
			return b, nil
		}
		if b, ok := value.ParseBool(text); ok {
			return b, nil
		}
		return nil, f.Refuse(text)
	case filter.Date:
		t, ok := instant(text)
		if !ok {
			return nil, f.Refuse(text)
		}
		if len(text) == len(time.DateOnly) {
			return text, nil
		}
		return t.Format(time.RFC3339), nil
	default:
		return f.readText(text)
	}
}

// Equal tells whether a value from JSON is the stored one. White space does not count, since forms rewrite line breaks.
func (f Field) Equal(stored, given any) bool {
	if read, err := f.Read(given); err == nil { // a choice that has been withdrawn since stays as it is
		given = read
	}
	a, _ := scalar(stored)
	b, ok := scalar(given)
	return ok && slices.Equal(strings.Fields(a), strings.Fields(b))
}

// Refuse is the error for text that is not of the field's kind.
func (f Field) Refuse(text string) error {
	want := map[filter.Kind]string{
		filter.Number: "a number", filter.Bool: "true or false", filter.Date: "a date such as 2026-03-31",
	}[f.Kind]
	if f.Link != nil {
		want = "the id of a " + f.Link.Name
	}
	return fmt.Errorf("%s takes %s, not %.60q", f.Name, want, text)
}

// TooLong is the error for a text of more than MaxText bytes.
func TooLong(field, text string) error {
	return fmt.Errorf("%s has %d bytes; the limit is %d", field, len(text), MaxText)
}

func (f Field) readText(text string) (any, error) {
	if len(text) > MaxText {
		return nil, TooLong(f.Name, text)
	}
	if strings.ContainsRune(text, 0) {
		return nil, fmt.Errorf("%s holds a NUL character", f.Name)
	}
	if len(f.Choices) > 0 {
		i := slices.IndexFunc(f.Choices, func(choice string) bool { return Slug(choice) == Slug(text) })
		if i < 0 {
			return nil, fmt.Errorf("unknown %s %.60q; valid values: %s", f.Name, text, strings.Join(f.Choices, ", "))
		}
		return f.Choices[i], nil
	}
	if f.clean == nil {
		return text, nil
	}
	cleaned, err := f.clean(text)
	if err != nil {
		return nil, fmt.Errorf("%s %.60q %w", f.Name, text, err)
	}
	if cleaned == "" {
		return nil, nil
	}
	return cleaned, nil
}

func scalar(v any) (string, bool) {
	switch v := v.(type) {
	case nil:
		return "", true
	case string:
		return v, true
	case json.Number:
		return v.String(), true
	case float64:
		return strconv.FormatFloat(v, 'f', -1, 64), true
	case bool, int, int64:
		return fmt.Sprint(v), true
	}
	return "", false
}

// instant reads an ISO 8601 day or time. One without a zone is in UTC.
func instant(text string) (time.Time, bool) {
	for _, layout := range []string{time.DateOnly, time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateTime} {
		if t, err := time.Parse(layout, text); err == nil {
			t = t.UTC()
			return t, t.Year() > 0 && t.Year() <= 9999
		}
	}
	return time.Time{}, false
}

func cleanLabel(text string) (string, error) {
	if utf8.RuneCountInString(text) > MaxLabel {
		return "", fmt.Errorf("is longer than %d characters", MaxLabel)
	}
	return strings.Join(strings.Fields(text), " "), nil
}

func cleanCurrency(text string) (string, error) {
	unit, err := currency.ParseISO(text)
	if err != nil {
		return "", errors.New("is not a three-letter code such as USD")
	}
	return unit.String(), nil
}

// listOf cleans each item of a list that is kept as one text.
func listOf(clean func(string) (string, error)) func(string) (string, error) {
	return func(text string) (string, error) {
		items := Split(text)
		for i := range items {
			var err error
			if items[i], err = clean(items[i]); err != nil {
				return "", err
			}
		}
		return strings.Join(items, ", "), nil
	}
}

// A Schema is an object's standard fields, followed by a space's custom ones.
type Schema struct {
	Object *Object
	Fields []Field
}

// Schema joins the standard fields and the custom ones.
func (o *Object) Schema(custom ...Field) Schema {
	return Schema{Object: o, Fields: slices.Concat(o.Fields, custom)}
}

// Custom lists the custom fields, oldest first.
func (s Schema) Custom() []Field { return s.Fields[len(s.Object.Fields):] }

// Filterable describes the fields to the filter language.
func (s Schema) Filterable() filter.Fields {
	fields := make(filter.Fields, len(s.Fields))
	for i, f := range s.Fields {
		fields[i] = filter.Field{Name: f.Name, Kind: f.Kind, Choices: f.Choices}
	}
	return fields
}

// Lookup finds a field by its name, whatever the case, accents and punctuation.
func (s Schema) Lookup(name string) (Field, bool) {
	i := slices.IndexFunc(s.Fields, func(f Field) bool { return f.Name == name })
	if i < 0 {
		slug := Slug(name)
		i = slices.IndexFunc(s.Fields, func(f Field) bool { return f.slug == slug })
	}
	if i < 0 {
		return Field{}, false
	}
	return s.Fields[i], true
}

// Find is Lookup with an error that lists the valid names.
func (s Schema) Find(name string) (Field, error) {
	if f, ok := s.Lookup(name); ok {
		return f, nil
	}
	_, err := s.Filterable().Find(name)
	return Field{}, err
}

// Patch types the fields that a caller wants to set. Custom fields stand beside
// the others or, as they are read back, under custom_fields.
func (s Schema) Patch(fields map[string]any) (Values, error) {
	if custom, ok := fields["custom_fields"].(map[string]any); ok {
		fields = maps.Clone(fields)
		delete(fields, "custom_fields")
		maps.Copy(fields, custom)
	}
	patch := make(Values, len(fields))
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		f, ok := s.Lookup(name)
		if !ok {
			writable := Schema{Fields: slices.DeleteFunc(slices.Clone(s.Fields), func(f Field) bool { return f.ReadOnly })}
			_, err := writable.Find(name)
			return nil, err
		}
		if f.ReadOnly {
			return nil, fmt.Errorf("%s cannot be set", f.Name)
		}
		if _, twice := patch[f.Key]; twice {
			return nil, fmt.Errorf("%s is given twice", f.Name)
		}
		v, err := f.Read(fields[name])
		if err != nil {
			return nil, err
		}
		patch[f.Key] = v
	}
	return patch, nil
}

// Named gives values under their fields' names, leaving out those of deleted fields.
func (s Schema) Named(values Values) map[string]any {
	named := make(map[string]any, len(values))
	for _, f := range s.Fields {
		if v, ok := values[f.Key]; ok {
			named[f.Name] = v
		}
	}
	return named
}

// Keyed undoes Named for values that were once stored, whatever the rules are now. It leaves out those whose field is gone.
func (s Schema) Keyed(named map[string]any) Values {
	values := make(Values, len(named))
	for name, v := range named {
		f, ok := s.Lookup(name)
		if !ok {
			continue
		}
		if read, err := (Field{Kind: f.Kind}).Read(v); err == nil {
			values[f.Key] = read
		}
	}
	return values
}
