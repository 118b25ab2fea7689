package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	"golang.org/x/sync/semaphore"
)

// defaultConnections leaves room, in PgBouncer's default pool of 20, for the job listener and a command beside the server.
const defaultConnections = 16

// OpenPostgres connects to a database and brings its schema up to date. The
// URL's pool_max_conns sets how many connections this process may hold.
func OpenPostgres(ctx context.Context, url string, goSteps GoSteps) (*DB, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil { // pgx's message could repeat the password
		return nil, errors.New("the database URL is not of the form postgres://user:password@host:5432/name")
	}
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = 5 * time.Second
	}
	size := defaultConnections
	if strings.Contains(url, "pool_max_conns") {
		size = max(4, int(config.MaxConns))
	}
	conns := stdlib.OpenDB(*config.ConnConfig)
	conns.SetMaxOpenConns(size)
	conns.SetMaxIdleConns(size)
	conns.SetConnMaxIdleTime(30 * time.Second) // behind a pooler, an idle connection keeps another client waiting
	shared := &pool{DB: conns}
	db := &DB{Postgres: true, reader: shared, writer: shared, engine: postgresEngine{conns, config, new(sync.Map), semaphore.NewWeighted(int64(size / 2))}}
	if err := db.Exclusive(ctx, "schema", func() error { return db.migrate(ctx, goSteps) }); err != nil {
		_ = db.Close()
		return nil, fmt.Errorf("cannot use the database at %s:%d: %w", config.ConnConfig.Host, config.ConnConfig.Port, lastAttempt{err})
	}
	return db, nil
}

// lastAttempt shortens pgx's error, which has a line for each way that it tried to connect.
type lastAttempt struct{ error }

func (e lastAttempt) Unwrap() error { return e.error }

func (e lastAttempt) Error() string {
	all := e.error.Error()
	last, _, _ := strings.Cut(all[strings.LastIndex(all, "\n\t")+1:], "\n")
	return strings.TrimSpace(last)
}

type postgresEngine struct {
	conns  *sql.DB
	config *pgxpool.Config
	// A lock holds a connection, even while it waits, and its holder needs others. So only one goroutine
	// asks for each name (localLocks), and locks take at most half of the pool (lockSlots).
	localLocks *sync.Map
	lockSlots  *semaphore.Weighted
}

func (e postgresEngine) lock(ctx context.Context, name string) (func(), error) {
	entry, _ := e.localLocks.LoadOrStore(name, semaphore.NewWeighted(1))
	local := entry.(*semaphore.Weighted)
	if err := local.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	if err := e.lockSlots.Acquire(ctx, 1); err != nil {
		local.Release(1)
		return nil, err
	}
	release := func() {
		e.lockSlots.Release(1)
		local.Release(1)
	}
	unlock, err := e.advisoryLock(ctx, name)
	if err != nil {
		release()
		return nil, err
	}
	return func() {
		unlock()
		release()
	}, nil
}

func (e postgresEngine) advisoryLock(ctx context.Context, name string) (func(), error) {
	conn, err := e.conns.Conn(ctx)
	if err != nil {
		return nil, err
	}
	// Discarding the connection frees the lock, whatever state it is in.
	unlock := func() { _ = conn.Raw(func(any) error { return driver.ErrBadConn }) }
	if _, err := conn.ExecContext(ctx, `SELECT pg_advisory_lock(hashtext($1))`, "errand "+name); err != nil {
		unlock()
		return nil, err
	}
	return unlock, nil
}

func (e postgresEngine) jobDriver() riverdriver.Driver[*sql.Tx] { return riverdatabasesql.New(e.conns) }

// join gives the job listener's connection this server's name. A server is alive
// as long as that connection is, which PostgreSQL notices at once for a dead
// process and within 30 seconds for a dead host.
func (e postgresEngine) join(ctx context.Context, server string) (riverdriver.Driver[*sql.Tx], func(), error) {
	config := e.config.Copy()
	config.MaxConns = 1
	config.ConnConfig.RuntimeParams["application_name"] = server
	config.AfterConnect = func(ctx context.Context, conn *pgx.Conn) error { // PgBouncer refuses these as start-up parameters
		_, err := conn.Exec(ctx, `SET tcp_keepalives_idle = 15; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 3`)
		return err
	}
	listener, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return nil, nil, err
	}
	if _, err := e.conns.ExecContext(ctx, rescueOrphans, server); err != nil {
		listener.Close()
		return nil, nil, err
	}
	return riverdatabasesql.NewWithPgxListener(e.conns, listener), listener.Close, nil
}

const rescueOrphans = `
	UPDATE river_job SET state = 'available'
	WHERE state = 'running' AND attempted_by[cardinality(attempted_by)] NOT IN (
		SELECT application_name FROM pg_stat_activity WHERE application_name IS NOT NULL UNION SELECT $1::text)`

// rescue first gives live servers time to reconnect to a database that has restarted.
func (e postgresEngine) rescue(ctx context.Context, server string) error {
	_, err := e.conns.ExecContext(ctx, rescueOrphans+` AND pg_postmaster_start_time() < now() - interval '20 seconds'`, server)
	return err
}

func (e postgresEngine) served(ctx context.Context) (served bool, err error) {
	err = e.conns.QueryRowContext(ctx, `
		SELECT EXISTS (SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND starts_with(application_name, $1))`,
		serverPrefix+"_").Scan(&served)
	return served, err
}
