// Package store runs one set of SQL on SQLite and on PostgreSQL. Queries use $1
// placeholders; each feature owns its queries. Start with DB and Tx here; migrate.go says how the schema changes.
package store

import (
	"context"
	"database/sql"
	"errors"
	"sync"

	"errand/internal/base/fair"
	"errand/internal/core/op"
)

// Querier is a DB or a Tx.
type Querier interface {
	Exec(ctx context.Context, query string, args ...any) (changed int64, err error)
	Query(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// DB is an open database. On SQLite all writes share one connection: inside a
// transaction use only its Tx (DB.Exec would wait for ever), keep it short, and
// make no network request.
type DB struct {
	// Postgres tells the few queries that differ which engine this is.
	Postgres bool

	reader, writer *pool
	engine         engine
	// writeTurns gives SQLite's one writer to the spaces in turn. It is nil on PostgreSQL.
	writeTurns *fair.Pool[op.Space]
}

// engine is what differs between the two databases, apart from SQL.
type engine interface {
	// lock holds a named lock against every process that uses the database.
	lock(ctx context.Context, name string) (unlock func(), err error)
	jobEngine
}

// Close closes the connections.
func (db *DB) Close() error { return errors.Join(db.reader.Close(), db.writer.Close()) }

// Exec runs one statement in a transaction of its own.
func (db *DB) Exec(ctx context.Context, query string, args ...any) (int64, error) {
	endTurn, err := db.awaitWriter(ctx)
	if err != nil {
		return 0, err
	}
	defer endTurn()
	return changed(db.writer.ExecContext(ctx, query, args...))
}

func (db *DB) awaitWriter(ctx context.Context) (endTurn func(), err error) {
	if db.writeTurns == nil {
		return func() {}, nil
	}
	space := op.SpaceFrom(ctx)
	return func() { db.writeTurns.Release(space, 1) }, db.writeTurns.Acquire(ctx, space, 1)
}

// Query reads. A write with RETURNING needs a Tx.
func (db *DB) Query(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	if stmt := db.reader.prepared(ctx, query); stmt != nil {
		return stmt.QueryContext(ctx, args...)
	}
	return db.reader.QueryContext(ctx, query, args...)
}

// Exclusive runs fn while no other process or goroutine holds the lock of that name.
func (db *DB) Exclusive(ctx context.Context, name string, fn func() error) error {
	unlock, err := db.engine.lock(ctx, name)
	if err != nil {
		return err
	}
	defer unlock()
	return fn()
}

// Tx is a transaction.
type Tx struct {
	Postgres bool
	// SQL is the transaction itself, for prepared statements.
	SQL *sql.Tx

	committed []func()
}

// Tx commits what fn does, unless it fails. SQLite runs one at a time. PostgreSQL
// reads committed data, so lock (ForUpdate) the rows that a decision rests on.
// After a deadlock fn runs again.
func (db *DB) Tx(ctx context.Context, fn func(*Tx) error) error {
	for attempt := 1; ; attempt++ {
		tx, err := db.write(ctx, fn)
		if deadlocked(err) && attempt < maxTxAttempts {
			continue
		}
		if err != nil {
			return err
		}
		for _, then := range tx.committed {
			then()
		}
		return nil
	}
}

const maxTxAttempts = 4

func (db *DB) write(ctx context.Context, fn func(*Tx) error) (*Tx, error) {
	endTurn, err := db.awaitWriter(ctx)
	if err != nil {
		return nil, err
	}
	defer endTurn()
	return db.transact(ctx, db.writer, nil, fn)
}

// Snapshot gives fn one unchanging view, for reads that must agree with each other.
func (db *DB) Snapshot(ctx context.Context, fn func(*Tx) error) error {
	options := &sql.TxOptions{ReadOnly: true}
	if db.Postgres {
		options.Isolation = sql.LevelRepeatableRead
	}
	_, err := db.transact(ctx, db.reader, options, fn)
	return err
}

func (db *DB) transact(ctx context.Context, p *pool, options *sql.TxOptions, fn func(*Tx) error) (*Tx, error) {
	begun, err := p.BeginTx(ctx, options)
	if err != nil {
		return nil, err
	}
	defer func() { _ = begun.Rollback() }() // fails harmlessly after a commit
	tx := &Tx{Postgres: db.Postgres, SQL: begun}
	if err := fn(tx); err != nil {
		return nil, err
	}
	return tx, begun.Commit()
}

func (tx *Tx) Exec(ctx context.Context, query string, args ...any) (int64, error) {
	return changed(tx.SQL.ExecContext(ctx, query, args...))
}

func (tx *Tx) Query(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	return tx.SQL.QueryContext(ctx, query, args...)
}

// ForUpdate ends a SELECT whose rows must not change before the commit.
func (tx *Tx) ForUpdate() string {
	if tx.Postgres {
		return " FOR UPDATE"
	}
	return ""
}

// AfterCommit runs fn once the transaction has committed, and never otherwise.
func (tx *Tx) AfterCommit(fn func()) { tx.committed = append(tx.committed, fn) }

func changed(result sql.Result, err error) (int64, error) {
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

// pool is a set of connections. SQLite's driver parses a query anew on each
// call, so its readers keep statements; PostgreSQL's driver does that itself.
type pool struct {
	*sql.DB
	mu         sync.Mutex
	statements map[string]*sql.Stmt
}

// maxStatements bounds the cache, since filters make queries without end.
const maxStatements = 200

// prepared returns nil if the query should simply be run, which reports any error in it.
func (p *pool) prepared(ctx context.Context, query string) *sql.Stmt {
	p.mu.Lock()
	stmt, full := p.statements[query], p.statements == nil || len(p.statements) >= maxStatements
	p.mu.Unlock()
	if stmt != nil || full {
		return stmt
	}
	stmt, err := p.PrepareContext(ctx, query)
	if err != nil {
		return nil
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if first := p.statements[query]; first != nil {
		_ = stmt.Close()
		return first
	}
	p.statements[query] = stmt
	return stmt
}
