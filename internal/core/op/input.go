package op

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/google/jsonschema-go/jsonschema"

	"errand/internal/base/fit"
)

// input reads and validates the arguments of one operation.
type input struct {
	all, tool []field
	upload    []int
	hint      string
}

func newInput(t reflect.Type, spec Spec) *input {
	in := &input{all: slices.Clone(fieldsOf(t)), hint: spec.Hint}
	for i, f := range in.all {
		if f.name == "id" && spec.IDName != "" {
			in.all[i].name = spec.IDName
		}
	}
	in.tool = slices.DeleteFunc(slices.Clone(in.all), func(f field) bool { return f.restOnly })
	for f := range t.Fields() {
		if f.Type == reflect.TypeFor[Upload]() {
			in.upload = f.Index
		}
	}
	return in
}

func (in *input) fields(rest bool) []field {
	if rest {
		return in.all
	}
	return in.tool
}

func (in *input) schema(rest bool) *jsonschema.Schema {
	s := new(schemaWalk).object(in.fields(rest))
	s.AdditionalProperties = &jsonschema.Schema{Not: &jsonschema.Schema{}} // encodes as false
	return s
}

func (in *input) decode(r *Request, into reflect.Value) error {
	members, err := splitObject(r.Input)
	if err != nil {
		return err
	}
	fields := in.fields(!r.Via.tool())
	if err := mergeParams(members, r.Params, fields); err != nil {
		return err
	}
	if err := refuseUnknown(members, fields); err != nil {
		err.Message = strings.TrimSpace(in.hint + " " + err.Message)
		return err
	}
	for _, f := range fields {
		raw := members[f.name]
		if raw == nil || string(raw) == "null" {
			if f.required() {
				return Invalid("%s is required", f.name).With("field", f.name)
			}
			continue
		}
		if r.Via.tool() {
			raw = f.unquoted(raw)
		}
		if r.subject == "" && (f.name == "id" || strings.HasSuffix(f.name, "_id")) {
			r.subject = strings.Trim(string(raw), `"`)
		}
		if err := f.decode(raw, into.FieldByIndex(f.index)); err != nil {
			return err
		}
	}
	if in.upload != nil {
		if r.Upload == nil {
			return Invalid("This operation needs a request body")
		}
		into.FieldByIndex(in.upload).Set(reflect.ValueOf(*r.Upload))
	}
	return nil
}

func splitObject(data []byte) (map[string]json.RawMessage, error) {
	var members map[string]json.RawMessage
	if len(bytes.TrimSpace(data)) > 0 {
		err := json.Unmarshal(data, &members)
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			return nil, Invalid("The body is not valid JSON: %v, at byte %d", syntax, syntax.Offset)
		}
		if err != nil {
			return nil, Invalid("The input must be a JSON object")
		}
	}
	if members == nil {
		members = map[string]json.RawMessage{}
	}
	return members, nil
}

func refuseUnknown(members map[string]json.RawMessage, fields []field) *Error {
	valid := make([]string, len(fields))
	for i, f := range fields {
		valid[i] = f.name
	}
	for _, name := range slices.Sorted(maps.Keys(members)) {
		if !slices.Contains(valid, name) {
			name, _ = fit.Text(name, 100)
			if len(valid) == 0 {
				return Invalid("Unknown argument %q; this operation takes none", name).With("field", name)
			}
			return Invalid("Unknown argument %q; the arguments are %s", name, strings.Join(valid, ", ")).With("field", name)
		}
	}
	return nil
}

func (f field) decode(raw json.RawMessage, into reflect.Value) error {
	if f.typ == reflect.TypeFor[json.RawMessage]() { // it was found valid when the input was split
		into.SetBytes(raw)
		return nil
	}
	if whole, fraction, ok := bytes.Cut(raw, []byte(".")); ok && len(bytes.Trim(fraction, "0")) == 0 && jsonType(f.typ) == "integer" {
		raw = whole // 5.0 is an integer to JSON Schema
	}
	err := unmarshal(raw, into.Addr().Interface())
	if err == nil {
		return f.check(into, f.name)
	}
	if CodeOf(err) != "" {
		return err
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		path := strings.TrimSuffix(f.name+"."+wrong.Field, ".")
		got, _ := fit.Text(wrong.Value, 40)
		return Invalid("%s must be %s, not %s", path, withArticle(jsonType(wrong.Type)), got).With("field", path)
	}
	return Invalid("%s: %s", f.name, strings.TrimPrefix(err.Error(), "json: ")).With("field", f.name)
}

func unmarshal(raw json.RawMessage, into any) error {
	if raw[0] == '"' { // a Decoder costs several times as much, and its options mean nothing for a string
		return json.Unmarshal(raw, into)
	}
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.DisallowUnknownFields()
	decoder.UseNumber()
	return decoder.Decode(into)
}

func withArticle(noun string) string {
	if strings.ContainsAny(noun[:1], "aeiou") {
		return "an " + noun
	}
	return "a " + noun
}

// check applies the rules of f, and of the structs inside it, to a decoded value.
func (f field) check(v reflect.Value, path string) error {
	switch v = reflect.Indirect(v); {
	case !v.IsValid():
		return nil
	case v.Kind() == reflect.String:
		return f.checkText(v.String(), path)
	case v.CanInt():
		return f.checkBounds(float64(v.Int()), path, "be", "")
	case v.CanFloat():
		return f.checkBounds(v.Float(), path, "be", "")
	case v.Kind() == reflect.Slice && v.Type().Elem().Kind() != reflect.Uint8:
		if err := f.checkBounds(float64(v.Len()), path, "have", " items"); err != nil {
			return err
		}
		for i := range v.Len() {
			if err := (field{enum: f.enum}).check(v.Index(i), fmt.Sprintf("%s[%d]", path, i)); err != nil {
				return err
			}
		}
	case v.Kind() == reflect.Struct && !implements[json.Unmarshaler](v.Type()):
		for _, inner := range fieldsOf(v.Type()) {
			value, err := v.FieldByIndexErr(inner.index)
			if err != nil || value.IsZero() {
				continue
			}
			if err := inner.check(value, path+"."+inner.name); err != nil {
				return err
			}
		}
	}
	return nil
}

func (f field) checkText(text, path string) error {
	switch {
	case strings.ContainsRune(text, 0): // PostgreSQL cannot hold it, and both engines must agree
		return Invalid("%s must not contain a NUL character", path).With("field", path)
	case len(f.enum) > 0 && !slices.Contains(f.enum, text) && (text != "" || !f.omittable):
		return Invalid("%s must be one of %s", path, strings.Join(f.enum, ", ")).With("field", path)
	}
	return f.checkBounds(float64(utf8.RuneCountInString(text)), path, "have", " characters")
}

func (f field) checkBounds(n float64, path, verb, unit string) error {
	switch {
	case f.min != nil && n < *f.min && *f.min == 1 && unit != "":
		return Invalid("%s must not be empty", path).With("field", path)
	case f.min != nil && n < *f.min:
		return Invalid("%s must %s at least %.12g%s", path, verb, *f.min, unit).With("field", path)
	case f.max != nil && n > *f.max:
		return Invalid("%s must %s at most %.12g%s", path, verb, *f.max, unit).With("field", path)
	}
	return nil
}
