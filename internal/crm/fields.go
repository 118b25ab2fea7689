package crm

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"errand/internal/crm/record"
	"errand/internal/filter"
	"errand/internal/op"
	"errand/internal/store"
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
	switch other, exists := taken.Lookup(name); {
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

// mostStages is the number of distinct values beyond which a field is not a list of stages.
const mostStages = 200

// withStages limits each stage field that a filter names to the values in use.
// A misspelt stage is then an error that lists them, not an empty result.
func withStages(ctx context.Context, tx *store.Tx, space op.Space, schema record.Schema, conditions filter.Filter) (record.Schema, error) {
	for _, condition := range conditions {
		i := slices.IndexFunc(schema.Fields, func(f record.Field) bool { return f.Stage && f.Name == record.Slug(condition.Field) })
		if i < 0 || schema.Fields[i].Choices != nil {
			continue
		}
		stage := `comparable ->> '` + schema.Fields[i].Key + `'`
		rows, err := readRows(ctx, tx, schema.Object, `slot IN (
			SELECT min(slot) FROM records WHERE space = $1 AND object = $2 AND `+current+` AND `+stage+` IS NOT NULL
			GROUP BY `+stage+` LIMIT $3)`, space, schema.Object.Code, mostStages+1)
		if err != nil {
			return schema, err
		}
		if len(rows) <= mostStages {
			schema.Fields[i].Choices = commonValues(rows, schema.Fields[i].Key)
		}
	}
	return schema, nil
}

// commonValues lists the texts in a field, the most frequent first.
func commonValues(rows []*row, key string) []string {
	counts := map[string]int{}
	for _, r := range rows {
		if text := r.Values.Text(key); text != "" {
			counts[text]++
		}
	}
	return slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], strings.Compare(a, b)) })
}

// readable lists the objects that the caller may view: the one named, or all.
func readable(c *op.Caller, name string) ([]*record.Object, error) {
	if name != "" {
		o, err := record.Find(name)
		if err != nil {
			return nil, err
		}
		return []*record.Object{o}, c.Need(o.View)
	}
	return slices.DeleteFunc(slices.Clone(record.Objects), func(o *record.Object) bool { return !c.Scopes.Has(o.View) }), nil
}
