package records

import (
	"context"

	"errand/internal/core/store"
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

// comparableText selects a record's comparable values as JSON.
func comparableText(tx *store.Tx) string {
	if tx.Postgres {
		return `CAST(comparable AS TEXT)`
	}
	return `json(comparable)`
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

// useIndexes is an expression that does the part of trustIndexes which an editor needs, without a round trip.
// Its queries look up keys, so their plans can be kept.
func useIndexes(tx *store.Tx) string {
	if tx.Postgres {
		return `set_config('enable_seqscan', 'off', TRUE) || set_config('jit', 'off', TRUE)`
	}
	return `''`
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
