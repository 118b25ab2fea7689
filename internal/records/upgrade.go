package records

import (
	"context"
	"fmt"
	"strings"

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
	asText := `json(comparable)`
	if tx.Postgres {
		asText = `CAST(comparable AS TEXT)`
	}
	for _, o := range []*record.Object{record.Company, record.Contact} {
		for after := int64(0); ; {
			batch, err := store.All(ctx, tx, (*phoneRow).columns, `SELECT slot, fields, `+asText+` FROM records
				WHERE +object = $1 AND slot > $2 AND fields LIKE '%phone":%' ORDER BY slot LIMIT 100`, o.Code, after)
			if err != nil {
				return err
			}
			if len(batch) == 0 {
				break
			}
			if err := reindex(ctx, tx, o, batch); err != nil {
				return err
			}
			after = batch[len(batch)-1].slot
		}
	}
	return nil
}

// reindex uses one statement, since SQLite writes its trigram index out after each.
func reindex(ctx context.Context, tx *store.Tx, o *record.Object, batch []phoneRow) error {
	asBinary := `jsonb(compared)`
	if tx.Postgres {
		asBinary = `CAST(compared AS JSONB)`
	}
	var args store.Args
	rows, schema := make([]string, len(batch)), o.Schema()
	for i, r := range batch {
		comparable := r.comparable.With(schema.Comparable(r.values))
		rows[i] = fmt.Sprintf(`(%d, %s, %s)`, r.slot, args.Add(o.SearchText(r.values)), args.Add(store.JSON(&comparable)))
	}
	_, err := tx.Exec(ctx, `WITH batch (id, searched, compared) AS (VALUES `+strings.Join(rows, ", ")+`)
		UPDATE records SET search = searched, comparable = `+asBinary+` FROM batch WHERE slot = id`, args...)
	return err
}
