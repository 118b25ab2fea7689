package store

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// maxArgs is enough to spread the cost of a statement: a round trip on PostgreSQL, and on SQLite
// the writing out of any search index. A longer one only takes longer to prepare.
const maxArgs = 2000

// Insert writes many rows with few statements. Into is "table (a, b)", and
// suffix is empty or an ON CONFLICT clause.
func Insert[T any](ctx context.Context, tx *Tx, into string, rows []T, values func(T) []any, suffix string) error {
	var stmt *sql.Stmt
	var args []any
	width, prepared := columnCount(into), 0
	for i, row := range rows {
		args = append(args, values(row)...)
		if len(args)+width <= maxArgs && i < len(rows)-1 {
			continue
		}
		if prepared == 0 && i == len(rows)-1 { // one statement, which PostgreSQL's driver keeps for the next time
			_, err := tx.Exec(ctx, tx.insertSQL(into, args, 0, suffix), args...)
			return err
		}
		if len(args) != prepared {
			var err error
			if stmt, err = tx.SQL.PrepareContext(ctx, tx.insertSQL(into, args, 0, suffix)); err != nil {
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

// An Insertion is the arguments of Insert, for rows that are listed already.
type Insertion struct {
	Into   string
	Rows   [][]any
	Suffix string
}

// InsertAll inserts into several tables, none of which depends on another. On PostgreSQL a few rows take one round trip.
func (tx *Tx) InsertAll(ctx context.Context, insertions ...Insertion) error {
	const fewRows = 8
	insertions = slices.DeleteFunc(insertions, func(in Insertion) bool { return len(in.Rows) == 0 })
	if tx.Postgres && len(insertions) > 1 && !slices.ContainsFunc(insertions, func(in Insertion) bool { return len(in.Rows) > fewRows }) {
		var steps []string
		var args []any
		for i, in := range insertions {
			own := slices.Concat(in.Rows...)
			steps = append(steps, fmt.Sprintf("step%d AS (%s)", i, tx.insertSQL(in.Into, own, len(args), in.Suffix)))
			args = append(args, own...)
		}
		_, err := tx.Exec(ctx, "WITH "+strings.Join(steps, ", ")+" SELECT", args...)
		return err
	}
	for _, in := range insertions {
		if err := Insert(ctx, tx, in.Into, in.Rows, func(row []any) []any { return row }, in.Suffix); err != nil {
			return err
		}
	}
	return nil
}

func columnCount(into string) int { return strings.Count(into, ",") + 1 }

// insertSQL numbers its placeholders after some earlier arguments. They are bare on SQLite, which binds numbered ones in quadratic time.
func (tx *Tx) insertSQL(into string, args []any, earlier int, suffix string) string {
	var list strings.Builder
	width := columnCount(into)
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
			list.WriteString("$" + strconv.Itoa(earlier+n+1))
		case binary:
			list.WriteString("jsonb(?)")
		default:
			list.WriteString("?")
		}
	}
	return "INSERT INTO " + into + " VALUES " + list.String() + ") " + suffix
}
