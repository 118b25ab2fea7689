package op

import (
	"reflect"

	"github.com/google/jsonschema-go/jsonschema"
)

// SchemaOf derives the schema of a result, for a Schemer that builds on another type's.
func SchemaOf[T any]() *jsonschema.Schema {
	return (&schemaWalk{output: true}).of(reflect.TypeFor[T]())
}
