package records

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"errand/internal/base/filter"
	"errand/internal/core/op"
	"errand/internal/core/store"
	"errand/internal/records/record"
)

func readSchema(ctx context.Context, q store.Querier, space op.Space, o *record.Object) (record.Schema, error) {
	return readSchemaAt(ctx, q, o, generation, space, o.Code)
}

// readSchemaAt reads the fields of a generation, given as SQL. The arguments start with the space and the object's code.
func readSchemaAt(ctx context.Context, q store.Querier, o *record.Object, generation string, args ...any) (record.Schema, error) {
	custom, err := store.All(ctx, q, func(f *record.Field) []any {
		f.Custom = true
		return []any{&f.Key, &f.Name, &f.Kind, store.JSON(&f.Choices)}
	}, `SELECT 'c' || number, name, kind, choices FROM record_fields
		WHERE space = $1 AND object = $2 AND NOT deleted AND born <= `+generation+` ORDER BY number`, args...)
	return o.Schema(custom...), err
}

// FieldDefinition describes a custom field.
type FieldDefinition struct {
	Name   string      `json:"name" min:"1"`
	Type   filter.Kind `json:"type" enum:"text,number,boolean,date"`
	Values []string    `json:"values,omitempty" max:"200" jsonschema:"For text, the only values allowed."`
}

// addField defines a custom field. Its key is a number, which is short and safe in SQL whatever the name.
func (e *editor) addField(ctx context.Context, o *record.Object, d FieldDefinition) (record.Field, error) {
	name := strings.Join(strings.Fields(d.Name), " ")
	taken, err := readSchemaAt(ctx, e.tx, o, strconv.Itoa(forever), e.space, o.Code) // with those of a running import
	if err != nil {
		return record.Field{}, err
	}
	visible, err := e.schema(ctx, o)
	if err != nil {
		return record.Field{}, err
	}
	_, published := visible.Lookup(name)
	switch other, exists := taken.Lookup(name); {
	case exists && !published:
		return record.Field{}, errStaged(fmt.Sprintf("the field %q", name))
	case exists:
		return record.Field{}, op.Conflict("A %s already has the field %q", o.Name, other.Name)
	case record.Slug(name) == "" || utf8.RuneCountInString(name) > record.MaxFieldName || strings.ContainsRune(name, 0):
		return record.Field{}, op.Invalid("A field's name has 1 to %d characters", record.MaxFieldName)
	case len(d.Values) > 0 && d.Type != filter.Text:
		return record.Field{}, op.Invalid("Only a text field takes values")
	case len(taken.Custom()) >= record.MaxCustomFields:
		return record.Field{}, op.Invalid("A %s has at most %d custom fields", o.Name, record.MaxCustomFields)
	}
	key, err := store.Value[string](ctx, e.tx, `
		INSERT INTO record_fields (space, object, number, born, name, kind, choices)
		VALUES ($1, $2, (SELECT coalesce(max(number), 0) + 1 FROM record_fields WHERE space = $1 AND object = $2), $3, $4, $5, $6)
		RETURNING 'c' || number`, e.space, o.Code, e.generation, name, d.Type, store.JSON(&d.Values))
	delete(e.schemas, o)
	return record.Field{Name: name, Key: key, Kind: d.Type, Choices: d.Values, Custom: true}, err
}

// ensureFields adds those of the custom fields that do not exist yet, and returns the schema with them.
func (e *editor) ensureFields(ctx context.Context, o *record.Object, wanted []FieldDefinition) (record.Schema, error) {
	schema, err := e.schema(ctx, o)
	if err != nil {
		return schema, err
	}
	for _, d := range wanted {
		if _, exists := schema.Lookup(d.Name); !exists {
			if _, err := e.addField(ctx, o, d); err != nil {
				return schema, err
			}
		}
	}
	return e.schema(ctx, o)
}

// CreateFieldInput adds a custom field to an object.
type CreateFieldInput struct {
	Object string `json:"object" jsonschema:"company, contact or opportunity."`
	FieldDefinition
}

func (s *Service) createField(ctx context.Context, c *op.Caller, in CreateFieldInput) (info FieldInfo, err error) {
	o, err := record.Find(in.Object)
	if err != nil {
		return FieldInfo{}, err
	}
	err = s.write(ctx, c, func(e *editor) error {
		f, err := e.addField(ctx, o, in.FieldDefinition)
		info = describe(o, f, nil)
		return err
	})
	return info, err
}

// FieldKey names a custom field.
type FieldKey struct {
	Object string `json:"object"`
	Name   string `json:"name"`
}

func (s *Service) deleteField(ctx context.Context, c *op.Caller, in FieldKey) (op.None, error) {
	o, err := record.Find(in.Object)
	if err != nil {
		return op.None{}, err
	}
	return op.None{}, s.write(ctx, c, func(e *editor) error {
		schema, err := e.schema(ctx, o)
		if err != nil {
			return err
		}
		f, ok := schema.Lookup(in.Name)
		if !ok || !f.Custom {
			return op.NotFound("A %s has no custom field %.80q", o.Name, in.Name)
		}
		_, err = e.tx.Exec(ctx, `UPDATE record_fields SET deleted = TRUE WHERE space = $1 AND object = $2 AND 'c' || number = $3`, c.Space, o.Code, f.Key)
		return err
	})
}
