package store

import (
	"database/sql/driver"
	"errors"
	"io"
	"net"
	"strings"
	"syscall"

	"github.com/jackc/pgx/v5/pgconn"
	"modernc.org/sqlite"
	sqlitelib "modernc.org/sqlite/lib"

	"errand/internal/core/op"
)

// sqlState is PostgreSQL's code for err, or empty.
func sqlState(err error) string {
	if e, ok := errors.AsType[*pgconn.PgError](err); ok {
		return e.Code
	}
	return ""
}

// resultCode is SQLite's extended code for err, or 0.
func resultCode(err error) int {
	if e, ok := errors.AsType[*sqlite.Error](err); ok {
		return e.Code()
	}
	return 0
}

// Duplicate tells whether err is the violation of a unique index. On PostgreSQL
// that ends the transaction; use ON CONFLICT to carry on.
func Duplicate(err error) bool {
	code := resultCode(err)
	return sqlState(err) == "23505" || code == sqlitelib.SQLITE_CONSTRAINT_UNIQUE || code == sqlitelib.SQLITE_CONSTRAINT_PRIMARYKEY
}

func deadlocked(err error) bool { return sqlState(err) == "40P01" }

// Explain names the database failures that are no bug and will pass. It returns nil for others.
func Explain(err error) *op.Error {
	state, code := sqlState(err), resultCode(err)&0xff
	_, refused := errors.AsType[*pgconn.ConnectError](err)
	_, broken := errors.AsType[*net.OpError](err)
	switch {
	case state == "53100", code == sqlitelib.SQLITE_FULL, errors.Is(err, syscall.ENOSPC):
		return op.Errorf(op.CodeUnavailable, "The server's disk is full; nothing was changed. Try again once there is room")
	case code == sqlitelib.SQLITE_IOERR:
		return op.Errorf(op.CodeUnavailable, "The database cannot write to its disk, which may be full. Try again later")
	case code == sqlitelib.SQLITE_BUSY:
		return op.Errorf(op.CodeUnavailable, "Another process is keeping the database busy. Try again")
	case refused, broken, strings.HasPrefix(state, "08"), strings.HasPrefix(state, "57P"), strings.HasPrefix(state, "53"),
		errors.Is(err, driver.ErrBadConn), errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, pgconn.ErrConnClosed):
		return op.Errorf(op.CodeUnavailable, "The database is unreachable. Try again shortly")
	}
	return nil
}

// OrNotFound turns ErrNoRows into a not_found with that message, and leaves any other error as it is.
func OrNotFound(err error, format string, args ...any) error {
	if errors.Is(err, ErrNoRows) {
		return op.NotFound(format, args...)
	}
	return err
}
