package faults

import (
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"errand/internal/app/proctest"
	"errand/internal/core/store/storetest"
	"errand/internal/research/crawl/sitetest"
)

// behindPgBouncer puts a pooler in session mode, with its default pool size, in front of a database.
func behindPgBouncer(t *testing.T, at storetest.Location) storetest.Location {
	program, err := exec.LookPath("pgbouncer")
	if err != nil {
		program, err = exec.LookPath("/usr/sbin/pgbouncer") // off the PATH for all but root
	}
	if err != nil && os.Getenv("CI") == "" {
		t.Skip("this needs pgbouncer")
	}
	check(t, err)
	database, err := url.Parse(at.URL)
	check(t, err)
	dir, err := os.MkdirTemp("", "errand-pgbouncer")
	check(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	check(t, os.Chmod(dir, 0o755)) // it may run as another user
	pooler := proctest.Run(t, func(addr string) *exec.Cmd {
		_, port, _ := net.SplitHostPort(addr)
		config := filepath.Join(dir, "pgbouncer.ini")
		check(t, os.WriteFile(config, fmt.Appendf(nil, "[databases]\n* = host=127.0.0.1 port=%s user=errand\n"+
			"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = %s\nunix_socket_dir =\nauth_type = any\npool_mode = session\n", database.Port(), port), 0o644))
		if os.Geteuid() == 0 { // it refuses to run as root
			return exec.Command(program, "-u", "nobody", config)
		}
		return exec.Command(program, config)
	})
	database.Host = pooler.Addr
	return storetest.Location{Dir: at.Dir, URL: database.String()}
}

func TestAServerWorksBehindPgBouncer(t *testing.T) {
	t.Parallel()
	installation := proctest.Install(t, behindPgBouncer(t, storetest.Postgres(t)))
	server := installation.Serve("--host-rate", "0")
	admin := server.Client(installation.AdminKey())
	var writers sync.WaitGroup
	for n := range 100 {
		writers.Go(func() {
			if status, reply := try(admin, http.MethodPost, "/companies", `{"fields":{"name":"Company %d"}}`, n); status != http.StatusCreated {
				t.Errorf("a write answered %d %s", status, reply.Raw)
			}
		})
	}
	writers.Wait()
	installation.Run("keys", "list")
	run := startRun(admin, sitetest.New(t).Shop(sitetest.Products("Kettle", 50), 10))
	server.Kill()
	server.Start()
	finished(t, admin, run).Has("records", "50")
}
