package storetest

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5"
)

// Server is a private PostgreSQL server on loopback.
type Server struct {
	bin, dir  string
	port      int
	databases atomic.Int64
}

var errNotInstalled = errors.New("PostgreSQL's server programs (initdb, pg_ctl) are not installed")

var (
	shared      *Server
	startShared = sync.OnceValue(func() (err error) {
		shared, err = newServer()
		return err
	})
)

func stopShared() {
	if shared != nil {
		shared.remove()
	}
}

// Postgres gives a new database on the server that this package's tests share.
// Without PostgreSQL the test is skipped, or fails if CI is set.
func Postgres(tb testing.TB) Location {
	tb.Helper()
	require(tb, startShared())
	return shared.Database(tb)
}

// OwnServer starts a server that only this test uses, so it may stop it.
func OwnServer(tb testing.TB) *Server {
	tb.Helper()
	s, err := newServer()
	require(tb, err)
	tb.Cleanup(s.remove)
	return s
}

func require(tb testing.TB, err error) {
	tb.Helper()
	if errors.Is(err, errNotInstalled) && os.Getenv("CI") == "" {
		tb.Skip("skipped on PostgreSQL: ", err)
	}
	if err != nil {
		tb.Fatal(err)
	}
}

// Database makes an empty database.
func (s *Server) Database(tb testing.TB) Location {
	tb.Helper()
	name := fmt.Sprint("test", s.databases.Add(1))
	conn, err := pgx.Connect(tb.Context(), s.url("postgres"))
	require(tb, err)
	defer conn.Close(context.Background())
	_, err = conn.Exec(tb.Context(), "CREATE DATABASE "+name)
	require(tb, err)
	return Location{Dir: tb.TempDir(), URL: s.url(name)}
}

func (s *Server) url(database string) string {
	return fmt.Sprintf("postgres://errand@127.0.0.1:%d/%s?sslmode=disable", s.port, database)
}

// Dir is the server's data directory.
func (s *Server) Dir() string { return filepath.Join(s.dir, "data") }

// Start starts a stopped server again, on the same port.
func (s *Server) Start() error {
	benchmarking := flag.Lookup("test.bench").Value.String() != "" // tests are quicker without waiting for the disk
	options := fmt.Sprintf("-p %d -h 127.0.0.1 -k '' -c fsync=%t -c max_connections=400", s.port, benchmarking)
	return s.run("pg_ctl", "start", "-w", "-t", "120", "-D", s.Dir(), "-l", filepath.Join(s.dir, "log"), "-o", options)
}

// Stop ends the server as a crash would.
func (s *Server) Stop() error { return s.run("pg_ctl", "stop", "-w", "-D", s.Dir(), "-m", "immediate") }

func (s *Server) remove() {
	_ = s.Stop()
	_ = os.RemoveAll(s.dir)
}

func newServer() (s *Server, err error) {
	s = new(Server)
	if s.bin, err = findPrograms(); err != nil {
		return nil, err
	}
	if s.dir, err = os.MkdirTemp("", "errand-postgres"); err != nil {
		return nil, err
	}
	if err := os.Chmod(s.dir, 0o777); err != nil { // the server may run as another user
		return nil, err
	}
	if err := s.run("initdb", "-D", s.Dir(), "-U", "errand", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync"); err != nil {
		return nil, err
	}
	for range 5 { // another process may take the port first
		if s.port, err = FreePort(); err == nil {
			err = s.Start()
		}
		if err == nil {
			return s, nil
		}
	}
	s.remove()
	return nil, err
}

// findPrograms also looks where Debian keeps them, off the PATH.
func findPrograms() (string, error) {
	if initdb, err := exec.LookPath("initdb"); err == nil {
		return filepath.Dir(initdb), nil
	}
	if found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb"); len(found) > 0 {
		return filepath.Dir(found[len(found)-1]), nil
	}
	return "", errNotInstalled
}

func (s *Server) run(program string, args ...string) error {
	args = append([]string{filepath.Join(s.bin, program)}, args...)
	if os.Geteuid() == 0 { // PostgreSQL refuses to run as root
		args = append([]string{"setpriv", "--reuid=" + strconv.Itoa(nobody), "--regid=" + strconv.Itoa(nobody), "--clear-groups"}, args...)
	}
	command := exec.Command(args[0], args[1:]...)
	command.Dir = s.dir
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w: %s", program, err, output)
	}
	return nil
}

const nobody = 65534

// FreePort finds a loopback port that nothing listens on. It is below the range
// that the system hands out, so it stays free while its server restarts.
func FreePort() (port int, err error) {
	for range 100 {
		port = 10_000 + rand.IntN(20_000)
		var listener net.Listener
		if listener, err = net.Listen("tcp", fmt.Sprint("127.0.0.1:", port)); err == nil {
			return port, listener.Close()
		}
	}
	return 0, err
}
