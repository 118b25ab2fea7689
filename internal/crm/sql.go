package crm

import (
	"context"
	"fmt"
	"strings"

	"errand/internal/store"
)

func isPostgres(q store.Querier) bool {
	if tx, ok := q.(*store.Tx); ok {
		return tx.Postgres
	}
	db, ok := q.(*store.DB)
	return ok && db.Postgres
}

// oneOf is the test, to follow a column, for being in a list of any length.
func oneOf[T int64 | string](postgres bool, args *store.Args, list []T) string {
	if postgres {
		return ` = ANY(` + args.Add(list) + `)`
	}
	return ` IN (SELECT value FROM json_each(` + args.Add(store.JSON(&list)) + `))`
}

// trustIndexes makes PostgreSQL plan this transaction's queries by their
// arguments and indexes. Its statistics are far off during and after an import,
// and a bitmap that outgrows its memory recomputes every row's trigrams.
func trustIndexes(ctx context.Context, tx *store.Tx) error {
	if !tx.Postgres {
		return nil
	}
	_, err := tx.Exec(ctx, `SET LOCAL enable_seqscan = off; SET LOCAL plan_cache_mode = force_custom_plan; SET LOCAL jit = off; SET LOCAL work_mem = '64MB'`)
	return err
}

// A bulkInsert writes many rows with one statement and one argument, a JSON
// list of lists. That is faster on both engines than binding each value.
type bulkInsert struct {
	table string
	// columns are a name and a type each: BIGINT, TEXT, or JSON or JSONB for a nested value.
	columns [][2]string
	// key, if set, is the column on which a row replaces an earlier one.
	key string
}

func (b bulkInsert) exec(ctx context.Context, tx *store.Tx, rows [][]any) error {
	if len(rows) == 0 {
		return nil
	}
	var names, values, updates []string
	for i, column := range b.columns {
		name, value := column[0], fmt.Sprintf("CAST(value ->> %d AS %s)", i, column[1])
		switch {
		case column[1] == "JSONB" && !tx.Postgres:
			value = fmt.Sprintf("jsonb_extract(value, '$[%d]')", i)
		case strings.HasPrefix(column[1], "JSON"):
			value = fmt.Sprintf("value -> %d", i)
		}
		names, values = append(names, name), append(values, value)
		if name != b.key {
			updates = append(updates, name+" = excluded."+name)
		}
	}
	each := "jsonb_each"
	if tx.Postgres {
		each = "jsonb_array_elements"
	}
	query := fmt.Sprintf(`INSERT INTO %s (%s) SELECT %s FROM %s($1) WHERE TRUE`, b.table, strings.Join(names, ", "), strings.Join(values, ", "), each)
	if b.key != "" {
		query += ` ON CONFLICT (` + b.key + `) DO UPDATE SET ` + strings.Join(updates, ", ")
	}
	_, err := tx.Exec(ctx, query, store.JSON(&rows))
	return err
}

// execOn runs a statement that ends in a column, on the rows where that is one of keys.
func execOn(ctx context.Context, tx *store.Tx, statement string, keys []int64, args ...any) error {
	if len(keys) == 0 {
		return nil
	}
	statement += oneOf(tx.Postgres, (*store.Args)(&args), keys)
	_, err := tx.Exec(ctx, statement, args...)
	return err
}
