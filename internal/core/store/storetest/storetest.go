// Package storetest gives tests real, empty databases of both engines.
package storetest

import (
	"context"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"errand/internal/core/store"
)

// Location is where a test's database lives: in Dir, or at URL if that is set.
type Location struct{ Dir, URL string }

// Main is the TestMain of every package that uses this one. It stops the
// PostgreSQL server that the tests started.
func Main(m *testing.M) {
	defer stopShared()
	m.Run() // the test binary exits with its result
}

// Locations runs a test once for each engine, in parallel, on a database that nothing has opened yet.
func Locations(t *testing.T, test func(*testing.T, Location)) {
	t.Helper()
	t.Run("sqlite", func(t *testing.T) {
		t.Parallel()
		test(t, SQLite(t))
	})
	t.Run("postgres", func(t *testing.T) {
		t.Parallel()
		test(t, Postgres(t))
	})
}

// Each runs a test once for each engine, on an open database.
func Each(t *testing.T, test func(*testing.T, *store.DB)) {
	t.Helper()
	Locations(t, func(t *testing.T, at Location) { test(t, at.Open(t)) })
}

// SQLite gives a new data directory.
func SQLite(tb testing.TB) Location { return Location{Dir: tb.TempDir()} }

// SkipMigrations gives a new SQLite location its schema as a ready file: under the race detector, migrating takes half a second.
func (at Location) SkipMigrations(tb testing.TB) {
	tb.Helper()
	path := filepath.Join(at.Dir, store.SQLiteFile)
	if _, err := os.Stat(path); err == nil || at.URL != "" {
		return
	}
	file, err := migratedFile()
	require(tb, err)
	require(tb, os.WriteFile(path, file, 0o600))
}

var migratedFile = sync.OnceValues(func() ([]byte, error) {
	dir, err := os.MkdirTemp("", "errand-schema")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	db, err := store.OpenSQLite(context.Background(), dir, nil)
	if err == nil {
		err = db.Close()
	}
	if err != nil {
		return nil, err
	}
	return os.ReadFile(filepath.Join(dir, store.SQLiteFile))
})

// Open opens the database until the test ends. Each call is like another process.
func (at Location) Open(tb testing.TB) *store.DB {
	tb.Helper()
	open, where := store.OpenSQLite, at.Dir
	if at.URL != "" {
		open, where = store.OpenPostgres, at.URL
	}
	db, err := open(tb.Context(), where, nil)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { _ = db.Close() })
	return db
}
