package store

import (
	"context"
	"database/sql"
	"iter"
	"strconv"
	"strings"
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

// maxArgs is enough to spread the cost of a statement: a round trip on PostgreSQL, and on SQLite
// the writing out of any search index. A longer one only takes longer to prepare.
const maxArgs = 2000

// Insert writes many rows with few statements. Into is "table (a, b)", and
// suffix is empty or an ON CONFLICT clause.
func Insert[T any](ctx context.Context, tx *Tx, into string, rows []T, values func(T) []any, suffix string) error {
	var stmt *sql.Stmt
	var args []any
	width, prepared := strings.Count(into, ",")+1, 0
	for i, row := range rows {
		args = append(args, values(row)...)
		if len(args)+width <= maxArgs && i < len(rows)-1 {
			continue
		}
		if prepared == 0 && i == len(rows)-1 { // one statement, which PostgreSQL's driver keeps for the next time
			_, err := tx.Exec(ctx, "INSERT INTO "+into+" VALUES "+tx.placeholders(args, width)+" "+suffix, args...)
			return err
		}
		if len(args) != prepared {
			var err error
			if stmt, err = tx.SQL.PrepareContext(ctx, "INSERT INTO "+into+" VALUES "+tx.placeholders(args, width)+" "+suffix); err != nil {
				return err
			}
			defer stmt.Close() // at most twice: the full batches and the last
			prepared = len(args)
		}
		if _, err := stmt.ExecContext(ctx, args...); err != nil {
			return err
		}
		args = args[:0]
	}
	return nil
}

// placeholders are bare on SQLite, which binds numbered ones in quadratic time.
func (tx *Tx) placeholders(args []any, width int) string {
	var list strings.Builder
	for n, arg := range args {
		switch {
		case n == 0:
			list.WriteString("(")
		case n%width == 0:
			list.WriteString("),(")
		default:
			list.WriteString(",")
		}
		switch _, binary := arg.(JSONB); {
		case tx.Postgres:
			list.WriteString("$" + strconv.Itoa(n+1))
		case binary:
			list.WriteString("jsonb(?)")
		default:
			list.WriteString("?")
		}
	}
	return list.String() + ")"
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
