package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riversqlite"

	"errand/internal/base/fair"
	"errand/internal/core/op"
)

// SQLiteFile is the database's name in a data directory.
const SQLiteFile = "errand.db"

// serveLock is held by the one server of a directory.
const serveLock = "serve"

// writerOptions keep a statement's undo pages in memory, and let the log grow to
// 40 MB between checkpoints: a bulk write changes the same index pages again and again.
const writerOptions = "_txlock=immediate&_pragma=journal_mode(wal)&_pragma=synchronous(full)&_pragma=foreign_keys(on)" +
	"&_pragma=cache_size(-16000)&_pragma=temp_store(memory)&_pragma=wal_autocheckpoint(10000)&_pragma=journal_size_limit(67108864)"

// OpenSQLite opens the database in a directory, making both if need be.
func OpenSQLite(ctx context.Context, dir string, goSteps GoSteps) (*DB, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("cannot make the data directory: %w", err)
	}
	path := filepath.Join(dir, SQLiteFile)
	writer, err := openSQLitePool(path, 1, writerOptions)
	if err != nil {
		return nil, err
	}
	reader, err := openSQLitePool(path, max(8, 2*runtime.GOMAXPROCS(0)), "_pragma=query_only(on)&_pragma=cache_size(-8000)")
	if err != nil {
		return nil, err
	}
	reader.statements = map[string]*sql.Stmt{}
	reader.SetConnMaxIdleTime(time.Minute)
	db := &DB{reader: reader, writer: writer, engine: sqliteEngine{dir, writer.DB}, writeTurns: fair.New[op.Space](1)}
	err = db.Exclusive(ctx, "schema", func() error {
		if err := createPrivate(path); err != nil {
			return err
		}
		if err := db.migrate(ctx, goSteps); err != nil {
			return err
		}
		return db.scrub(ctx)
	})
	if err != nil {
		_ = db.Close()
		return nil, fmt.Errorf("cannot open %s: %w", path, err)
	}
	return db, nil
}

// scrub rewrites the files once, since what an upgrade masks or encrypts stays readable in their free space.
// It is noted only when it is done, so an interrupted one is repeated.
func (db *DB) scrub(ctx context.Context) error {
	scrubbed, err := Value[bool](ctx, db, `SELECT user_version > 0 FROM pragma_user_version`)
	if err != nil || scrubbed {
		return err
	}
	inUse, err := Value[bool](ctx, db, `SELECT EXISTS (SELECT 1 FROM workspaces)`)
	if err != nil {
		return err
	}
	if inUse {
		const rewrite = `PRAGMA temp_store = file; VACUUM; PRAGMA temp_store = memory; PRAGMA wal_checkpoint(TRUNCATE)`
		if _, err := db.writer.ExecContext(ctx, rewrite); err != nil {
			return fmt.Errorf("rewriting it after the upgrade, which takes free disk space of twice its size: %w", err)
		}
	}
	_, err = db.writer.ExecContext(ctx, `PRAGMA user_version = 1`)
	return err
}

// createPrivate leaves an existing file unopened: closing it would drop this process's SQLite locks.
func createPrivate(path string) error {
	if _, err := os.Stat(path); err == nil {
		return nil
	}
	return os.WriteFile(path, nil, 0o600)
}

func openSQLitePool(path string, size int, options string) (*pool, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	file := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: "_pragma=busy_timeout(30000)&" + options}
	conns, err := sql.Open("sqlite", file.String())
	if err != nil {
		return nil, err
	}
	conns.SetMaxOpenConns(size)
	conns.SetMaxIdleConns(size)
	return &pool{DB: conns}, nil
}

type sqliteEngine struct {
	dir    string
	writer *sql.DB
}

func (e sqliteEngine) lockFile(name string) *flock.Flock {
	return flock.New(filepath.Join(e.dir, name+".lock"))
}

func (e sqliteEngine) lock(ctx context.Context, name string) (func(), error) {
	file := e.lockFile(name)
	if _, err := file.TryLockContext(ctx, 5*time.Millisecond); err != nil {
		return nil, err
	}
	return func() { _ = file.Unlock() }, nil
}

func (e sqliteEngine) jobDriver() riverdriver.Driver[*sql.Tx] { return riversqlite.New(e.writer) }

// join makes this the directory's only server, so whatever was running belonged to a dead one.
func (e sqliteEngine) join(ctx context.Context, _ string) (riverdriver.Driver[*sql.Tx], func(), error) {
	file := e.lockFile(serveLock)
	brief, cancel := context.WithTimeout(ctx, time.Second) // a command that asks whether there is a server holds the lock for an instant
	defer cancel()
	if _, err := file.TryLockContext(brief, 5*time.Millisecond); errors.Is(err, context.DeadlineExceeded) {
		return nil, nil, fmt.Errorf("another errand server is using %s; several servers need --database-url", e.dir)
	} else if err != nil {
		return nil, nil, err
	}
	leave := func() { _ = file.Unlock() }
	if _, err := e.writer.ExecContext(ctx, `DELETE FROM river_leader; UPDATE river_job SET state = 'available' WHERE state = 'running'`); err != nil {
		leave()
		return nil, nil, err
	}
	return e.jobDriver(), leave, nil
}

func (sqliteEngine) rescue(context.Context, string) error { return nil }

func (e sqliteEngine) served(context.Context) (bool, error) {
	file := e.lockFile(serveLock)
	defer file.Close()
	free, err := file.TryLock()
	return !free, err
}
