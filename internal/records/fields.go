package records

import (
	"context"
	"slices"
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
		return []any{&f.Key, &f.Name, &f.Kind, store.JSON(&f.Choices)}
	}, `SELECT 'c' || number, name, kind, choices FROM record_fields
		WHERE space = $1 AND object = $2 AND NOT deleted AND born <= `+generation+` ORDER BY number`, args...)
	for i, f := range custom {
		custom[i] = record.Custom(f.Key, f.Name, f.Kind, f.Choices)
	}
	return o.Schema(custom...), err
}

// FieldDefinition describes a custom field.
type FieldDefinition struct {
	Name   string      `json:"name" min:"1"`
	Type   filter.Kind `json:"type" enum:"text,number,boolean,date"`
	Values []string    `json:"values,omitempty" max:"200" jsonschema:"For text, the only values allowed."`
}

// addFields defines custom fields. A field's key is a number, which is short and safe in SQL whatever its name.
func (e *editor) addFields(ctx context.Context, o *record.Object, wanted ...FieldDefinition) (added []record.Field, err error) {
	visible, err := e.schema(ctx, o)
	if err != nil {
		return nil, err
	}
	taken, err := e.takenFields(ctx, o)
	if err != nil {
		return nil, err
	}
	for _, d := range wanted {
		name := strings.Join(strings.Fields(d.Name), " ")
		switch other, exists := taken.Lookup(name); {
		case exists && !slices.ContainsFunc(visible.Fields, func(f record.Field) bool { return f.Key == other.Key }):
			return nil, retryLater("A running import is adding the field %q too", name)
		case exists:
			return nil, op.Conflict("The %s already have the field %q", o.Plural, other.Name)
		case record.Slug(name) == "" || utf8.RuneCountInString(name) > record.MaxFieldName || strings.ContainsRune(name, 0):
			return nil, op.Invalid("A field's name has 1 to %d characters", record.MaxFieldName)
		case len(d.Values) > 0 && d.Type != filter.Text:
			return nil, op.Invalid("Only a text field takes values")
		case len(taken.Custom()) >= record.MaxCustomFields:
			return nil, op.Invalid("The %s have at most %d custom fields", o.Plural, record.MaxCustomFields)
		}
		key, err := store.Value[string](ctx, e.tx, `
			INSERT INTO record_fields (space, object, number, born, name, kind, choices)
			VALUES ($1, $2, (SELECT coalesce(max(number), 0) + 1 FROM record_fields WHERE space = $1 AND object = $2), $3, $4, $5, $6)
			RETURNING 'c' || number`, e.space, o.Code, e.generation, name, d.Type, store.JSON(&d.Values))
		if err != nil {
			return nil, err
		}
		f := record.Custom(key, name, d.Type, d.Values)
		added, taken.Fields = append(added, f), append(taken.Fields, f)
	}
	delete(e.schemas, o)
	return added, nil
}

// takenFields are the fields whose names are in use, those of a running import too.
func (e *editor) takenFields(ctx context.Context, o *record.Object) (record.Schema, error) {
	runs, err := e.importRuns(ctx)
	if err != nil {
		return record.Schema{}, err
	}
	upTo := e.generation
	if runs {
		upTo = forever
	}
	return readSchemaAt(ctx, e.tx, o, `$3`, e.space, o.Code, upTo)
}

// ensureFields adds those of the custom fields that do not exist yet, and returns the schema with them.
func (e *editor) ensureFields(ctx context.Context, o *record.Object, wanted []FieldDefinition) (record.Schema, error) {
	schema, err := e.schema(ctx, o)
	if err != nil {
		return schema, err
	}
	missing := slices.DeleteFunc(slices.Clone(wanted), func(d FieldDefinition) bool {
		_, exists := schema.Lookup(d.Name)
		return exists
	})
	if len(missing) == 0 {
		return schema, nil
	}
	if _, err := e.addFields(ctx, o, missing...); err != nil {
		return schema, err
	}
	return e.schema(ctx, o)
}

// CreateFieldInput adds a custom field to an object.
type CreateFieldInput struct {
	Object string `json:"object" jsonschema:"Such as company."`
	FieldDefinition
}

func (s *Service) createField(ctx context.Context, c *op.Caller, in CreateFieldInput) (info FieldInfo, err error) {
	o, err := record.Find(in.Object)
	if err != nil {
		return FieldInfo{}, err
	}
	err = s.write(ctx, c, func(e *editor) error {
		added, err := e.addFields(ctx, o, in.FieldDefinition)
		if err == nil {
			info = describe(o, added[0], nil)
		}
		return err
	})
	return info, err
}

// DeleteFieldInput names a custom field.
type DeleteFieldInput struct {
	Object         string `json:"object"`
	Name           string `json:"name"`
	ChangeSegments bool   `json:"change_segments,omitempty" jsonschema:"Also take the field out of the segments that use it. Otherwise those are a conflict."`
}

// FieldDeleted confirms that a custom field is gone.
type FieldDeleted struct {
	Segments []string `json:"changed_segments" jsonschema:"The names of the segments that no longer filter or sort by it."`
}

func (s *Service) deleteField(ctx context.Context, c *op.Caller, in DeleteFieldInput) (out FieldDeleted, err error) {
	o, err := record.Find(in.Object)
	if err != nil {
		return out, err
	}
	err = s.write(ctx, c, func(e *editor) error {
		schema, err := e.schema(ctx, o)
		if err != nil {
			return err
		}
		f, ok := schema.Lookup(in.Name)
		if !ok || !f.Custom {
			return op.NotFound("The %s have no custom field %.80q", o.Plural, in.Name)
		}
		segments, err := e.segmentsWithout(ctx, o, f)
		if err != nil {
			return err
		}
		out.Segments = make([]string, len(segments))
		for i, g := range segments {
			out.Segments[i] = g.Name
		}
		if len(segments) > 0 && !in.ChangeSegments {
			return op.Conflict("These segments use the field %q: %.1000s. Change or delete them first, or set change_segments to take it out of them",
				f.Name, strings.Join(out.Segments, ", ")).With("segments", out.Segments)
		}
		for _, g := range segments {
			if _, err := e.tx.Exec(ctx, `UPDATE segments SET definition = $1 WHERE id = $2`, store.JSON(&g.SegmentDefinition), g.ID); err != nil {
				return err
			}
		}
		return e.dropField(ctx, o, f)
	})
	return out, err
}

func (e *editor) dropField(ctx context.Context, o *record.Object, f record.Field) error {
	_, err := e.tx.Exec(ctx, `UPDATE record_fields SET deleted = TRUE WHERE space = $1 AND object = $2 AND 'c' || number = $3`, e.space, o.Code, f.Key)
	if err == nil { // packing no longer knows the field, so its blocks would stay for good
		_, err = e.tx.Exec(ctx, `DELETE FROM record_blocks WHERE space = $1 AND object = $2 AND field = $3`, e.space, o.Code, f.Key)
	}
	return err
}

// segmentsWithout returns the segments that filter or sort by a field, as they would be without it.
func (e *editor) segmentsWithout(ctx context.Context, o *record.Object, f record.Field) (changed []Segment, err error) {
	isField := func(name string) bool { return record.Slug(name) == record.Slug(f.Name) }
	segments, err := readSegments(ctx, e.tx, e.space)
	for _, g := range segments {
		keys := strings.Split(g.Sort, ",")
		uses := len(g.Filter) + len(keys)
		g.Filter = slices.DeleteFunc(g.Filter, func(c filter.Condition) bool { return isField(c.Field) })
		keys = slices.DeleteFunc(keys, func(key string) bool {
			sort, err := o.Schema(f).Filterable().Sort(key)
			return err == nil && len(sort) == 1 && isField(sort[0].Field.Name)
		})
		if g.Object == o.Name && len(g.Filter)+len(keys) < uses {
			g.Sort = strings.Join(keys, ",")
			changed = append(changed, g)
		}
	}
	return changed, err
}
