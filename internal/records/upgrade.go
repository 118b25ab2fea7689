package records

import (
	"context"

	"errand/internal/core/store"
	"errand/internal/records/record"
)

// IndexPhones is the upgrade step that lets stored phone numbers be found however they are spelt.
func IndexPhones(ctx context.Context, tx *store.Tx) error {
	type stored struct {
		slot               int64
		values, comparable record.Values
	}
	columns := func(s *stored) []any { return []any{&s.slot, (*document)(&s.values), (*document)(&s.comparable)} }
	asText, asBinary := `json(comparable)`, `jsonb($3)`
	if tx.Postgres {
		asText, asBinary = `CAST(comparable AS TEXT)`, `CAST($3 AS JSONB)`
	}
	for _, o := range []*record.Object{record.Company, record.Contact} {
		for after := int64(0); ; {
			batch, err := store.All(ctx, tx, columns, `SELECT slot, fields, `+asText+` FROM records
				WHERE +object = $1 AND slot > $2 AND fields LIKE '%phone":%' ORDER BY slot LIMIT 200`, o.Code, after)
			if err != nil {
				return err
			}
			if len(batch) == 0 {
				break
			}
			for _, r := range batch {
				comparable := r.comparable.With(o.Schema().Comparable(r.values))
				_, err := tx.Exec(ctx, `UPDATE records SET search = $2, comparable = `+asBinary+` WHERE slot = $1`, r.slot, o.SearchText(r.values), store.JSON(&comparable))
				if err != nil {
					return err
				}
				after = r.slot
			}
		}
	}
	return nil
}
