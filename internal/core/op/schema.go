package op

import (
	"encoding"
	"encoding/json"
	"reflect"
	"slices"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
)

// Schemer is a type whose JSON is not what its Go shape suggests. It returns a new schema each time.
type Schemer interface{ JSONSchema() *jsonschema.Schema }

// schemaWalk derives schemas from types. Inputs are closed and never nullable,
// which every model vendor accepts; outputs are open, so that adding a field
// breaks no client, and admit the nulls that Go encodes.
type schemaWalk struct {
	output bool
	inside []reflect.Type
}

func outputSchema(t reflect.Type) *jsonschema.Schema {
	s := (&schemaWalk{output: true}).of(indirect(t))
	s.Type, s.Types = "object", nil // MCP requires exactly this of a result
	return s
}

func implements[I any](t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(reflect.TypeFor[I]())
}

func (w *schemaWalk) of(t reflect.Type) *jsonschema.Schema {
	switch {
	case t.Kind() == reflect.Pointer:
		return w.nullable(w.of(t.Elem()))
	case implements[Schemer](t):
		return reflect.New(t).Interface().(Schemer).JSONSchema()
	case t == reflect.TypeFor[time.Time]():
		return &jsonschema.Schema{Type: "string", Format: "date-time"}
	case t == reflect.TypeFor[json.Number]():
		return &jsonschema.Schema{Type: "number"}
	case implements[json.Marshaler](t), slices.Contains(w.inside, t):
		return anyValue()
	case implements[encoding.TextMarshaler](t):
		return &jsonschema.Schema{Type: "string"}
	}
	w.inside = append(w.inside, t)
	defer func() { w.inside = w.inside[:len(w.inside)-1] }()

	switch t.Kind() {
	case reflect.Struct:
		return w.object(fieldsOf(t))
	case reflect.Slice, reflect.Array:
		return w.nullable(&jsonschema.Schema{Type: "array", Items: w.of(t.Elem())})
	case reflect.Map:
		s := &jsonschema.Schema{Type: "object"}
		if values := w.of(t.Elem()); !reflect.DeepEqual(values, anyValue()) {
			s.AdditionalProperties = values
		}
		return w.nullable(s)
	case reflect.Interface:
		return anyValue()
	}
	return &jsonschema.Schema{Type: jsonType(t)}
}

// anyValue is not the empty schema, which encodes as true: some clients refuse that.
func anyValue() *jsonschema.Schema { return &jsonschema.Schema{Description: "Any JSON value."} }

func (w *schemaWalk) nullable(s *jsonschema.Schema) *jsonschema.Schema {
	if w.output && s.Type != "" {
		s.Type, s.Types = "", []string{s.Type, "null"}
	}
	return s
}

func (w *schemaWalk) object(fields []field) *jsonschema.Schema {
	s := &jsonschema.Schema{Type: "object", Properties: map[string]*jsonschema.Schema{}}
	for _, f := range fields {
		property := w.of(f.typ)
		if f.description != "" {
			property.Description = f.description
		}
		if !w.output {
			f.constrain(property)
			if f.required() {
				s.Required = append(s.Required, f.name)
			}
		}
		s.Properties[f.name] = property
		s.PropertyOrder = append(s.PropertyOrder, f.name)
	}
	return s
}

func (f field) required() bool { return !f.omittable && f.typ.Kind() != reflect.Pointer }

func (f field) constrain(s *jsonschema.Schema) {
	switch s.Type {
	case "integer", "number":
		s.Minimum, s.Maximum = f.min, f.max
	case "array":
		if f.max != nil {
			s.MaxItems = new(int(*f.max))
		}
		s = s.Items
	}
	if len(f.enum) > 0 {
		s.Enum = enumValues(f.enum)
	}
}

func enumValues(names []string) []any {
	values := make([]any, len(names))
	for i, name := range names {
		values[i] = name
	}
	return values
}

// jsonType names the JSON type that a plain Go type is read from.
func jsonType(t reflect.Type) string {
	switch v := reflect.Zero(indirect(t)); {
	case v.Kind() == reflect.String:
		return "string"
	case v.Kind() == reflect.Bool:
		return "boolean"
	case v.CanInt(), v.CanUint():
		return "integer"
	case v.CanFloat():
		return "number"
	case v.Kind() == reflect.Slice, v.Kind() == reflect.Array:
		return "array"
	}
	return "object"
}

// RESTSchema describes the whole input, with the fields that only REST takes.
func (o *Op) RESTSchema() *jsonschema.Schema { return o.input.schema(true) }

// TakesUpload tells whether the request's body goes to the handler unread.
func (o *Op) TakesUpload() bool { return o.input.upload != nil }

// MayDownload tells whether the result can be a file instead of JSON.
func (o *Op) MayDownload() bool { return implements[Downloader](indirect(o.output)) }

// PicksStatus tells whether the REST status depends on the result.
func (o *Op) PicksStatus() bool { return implements[StatusCoder](indirect(o.output)) }
