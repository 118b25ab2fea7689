package store

import (
	"context"
	"database/sql"
	"iter"
	"strconv"
)

// ErrNoRows is what One and Value return when nothing matches.
var ErrNoRows = sql.ErrNoRows

// Columns points at the parts of a T, in the order that a query selects them.
// A method such as (*Key).columns is one.
type Columns[T any] func(*T) []any

// Itself is the Columns of a query that selects one value.
func Itself[T any](v *T) []any { return []any{v} }

// Each streams a query's rows. It holds a connection until the loop ends; in a
// Tx, finish the loop before the next statement.
func Each[T any](ctx context.Context, q Querier, columns Columns[T], query string, args ...any) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		rows, err := q.Query(ctx, query, args...)
		if err != nil {
			yield(*new(T), err)
			return
		}
		defer rows.Close()
		for rows.Next() {
			var row T
			err := rows.Scan(columns(&row)...)
			if !yield(row, err) || err != nil {
				return
			}
		}
		if err := rows.Err(); err != nil {
			yield(*new(T), err)
		}
	}
}

// All collects a query's rows. No rows is an empty list, not nil.
func All[T any](ctx context.Context, q Querier, columns Columns[T], query string, args ...any) ([]T, error) {
	all := []T{}
	for row, err := range Each(ctx, q, columns, query, args...) {
		if err != nil {
			return nil, err
		}
		all = append(all, row)
	}
	return all, nil
}

// One returns a query's first row, or ErrNoRows.
func One[T any](ctx context.Context, q Querier, columns Columns[T], query string, args ...any) (T, error) {
	for row, err := range Each(ctx, q, columns, query, args...) {
		return row, err
	}
	return *new(T), ErrNoRows
}

// Value returns the one value that a query selects, or ErrNoRows.
func Value[T any](ctx context.Context, q Querier, query string, args ...any) (T, error) {
	return One(ctx, q, Itself[T], query, args...)
}

// Args collects the arguments of a query that is put together from parts.
type Args []any

// Add appends a value and returns its placeholder.
func (a *Args) Add(value any) string {
	*a = append(*a, value)
	return "$" + strconv.Itoa(len(*a))
}

// AndEqual returns a further condition on a column, or nothing if value is empty.
func (a *Args) AndEqual(column, value string) string {
	if value == "" {
		return ""
	}
	return " AND " + column + " = " + a.Add(value)
}

// Purge deletes the rows of a table that match where, a few at a time, so that
// other writers never wait long. The table has a key named id.
func (db *DB) Purge(ctx context.Context, table, where string, args ...any) error {
	const batch = 2000
	query := "DELETE FROM " + table + " WHERE id IN (SELECT id FROM " + table + " WHERE " + where + " LIMIT " + strconv.Itoa(batch) + ")"
	for {
		if n, err := db.Exec(ctx, query, args...); err != nil || n < batch {
			return err
		}
	}
}
