package records

import (
	"context"
	"fmt"
	"strings"

	"errand/internal/core/op"
	"errand/internal/core/store"
	"errand/internal/records/record"
)

// A phoneRow is a stored version with a phone number.
type phoneRow struct {
	slot               int64
	values, comparable record.Values
}

func (r *phoneRow) columns() []any {
	return []any{&r.slot, (*document)(&r.values), (*document)(&r.comparable)}
}

// IndexPhones is the upgrade step that lets stored phone numbers be found however they are spelt.
func IndexPhones(ctx context.Context, tx *store.Tx) error {
	spaces, err := store.All(ctx, tx, func(space *op.Space) []any { return []any{space} }, `SELECT space FROM record_spaces`)
	if err != nil {
		return err
	}
	for _, space := range spaces {
		for _, o := range record.Objects {
			if err := indexPhonesOf(ctx, tx, space, o); err != nil {
				return err
			}
		}
	}
	return nil
}

func indexPhonesOf(ctx context.Context, tx *store.Tx, space op.Space, o *record.Object) error {
	schema, err := readSchema(ctx, tx, space, o)
	if err != nil {
		return err
	}
	hasPhone := `FALSE`
	for _, f := range schema.Fields {
		if f.IsPhone() {
			hasPhone += ` OR fields LIKE '%"` + f.Key + `":%'`
		}
	}
	for after := int64(0); ; {
		batch, err := store.All(ctx, tx, (*phoneRow).columns, `SELECT slot, fields, `+comparableText(tx)+` FROM records
			WHERE space = $1 AND object = $2 AND slot > $3 AND (`+hasPhone+`) ORDER BY slot LIMIT 100`, space, o.Code, after)
		if err != nil || len(batch) == 0 {
			return err
		}
		if err := reindex(ctx, tx, schema, batch); err != nil {
			return err
		}
		after = batch[len(batch)-1].slot
	}
}

// reindex uses one statement, since SQLite writes its trigram index out after each.
func reindex(ctx context.Context, tx *store.Tx, schema record.Schema, batch []phoneRow) error {
	asBinary := `jsonb(compared)`
	if tx.Postgres {
		asBinary = `CAST(compared AS JSONB)`
	}
	var args store.Args
	rows := make([]string, len(batch))
	for i, r := range batch {
		comparable := r.comparable.With(schema.Comparable(r.values))
		rows[i] = fmt.Sprintf(`(%d, %s, %s)`, r.slot, args.Add(schema.SearchText(r.values)), args.Add(store.JSON(&comparable)))
	}
	_, err := tx.Exec(ctx, `WITH batch (id, searched, compared) AS (VALUES `+strings.Join(rows, ", ")+`)
		UPDATE records SET search = searched, comparable = `+asBinary+` FROM batch WHERE slot = id`, args...)
	return err
}
