package proctest

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"errand/internal/app/apptest"
	"errand/internal/core/op"
	"errand/internal/core/store/storetest"
)

var (
	building sync.Mutex
	programs string
)

// Main is the TestMain of every package that uses this one.
func Main(m *testing.M) {
	var err error
	if programs, err = os.MkdirTemp("", "errand-programs"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(programs)
	apptest.Main(m)
}

// Build compiles a main package as a release would, once, and returns the program's path.
func Build(tb testing.TB, pkg string) string {
	tb.Helper()
	building.Lock()
	defer building.Unlock()
	program := filepath.Join(programs, filepath.Base(pkg))
	if _, err := os.Stat(program); err != nil {
		if output, err := exec.Command("go", "build", "-race=false", "-buildvcs=false", "-o", program, pkg).CombinedOutput(); err != nil {
			tb.Fatalf("building %s: %v\n%s", pkg, err, output)
		}
	}
	return program
}

// Installation is some stored data, and the errand command set up to use it and to reach loopback only.
type Installation struct {
	storetest.Location
	Program string
	// Env holds the settings. Later ones win.
	Env []string

	tb testing.TB
}

// Install builds errand for the data at a location.
func Install(tb testing.TB, at storetest.Location) *Installation {
	tb.Helper()
	env := slices.DeleteFunc(os.Environ(), func(setting string) bool { return strings.HasPrefix(setting, "ERRAND_") })
	env = append(env, "ERRAND_DATA="+at.Dir, "ERRAND_ALLOW_NET=127.0.0.1/32", "ERRAND_ALLOW_CRAWL_NET=127.0.0.1/32",
		"ERRAND_SEARCH_PROVIDER=searxng", "ERRAND_SEARCH_URL=http://127.0.0.1:1")
	if at.URL != "" {
		env = append(env, "ERRAND_DATABASE_URL="+at.URL, "ERRAND_SECRET_KEY=a secret key for tests")
	}
	return &Installation{at, Build(tb, "errand/cmd/errand"), env, tb}
}

// Command is errand with these arguments.
func (i *Installation) Command(args ...string) *exec.Cmd {
	command := exec.Command(i.Program, args...)
	command.Env = i.Env
	return command
}

// Try runs a command to its end. Its error holds what the command printed on stderr.
func (i *Installation) Try(args ...string) (stdout string, err error) {
	var stderr bytes.Buffer
	command := i.Command(args...)
	command.Stderr = &stderr
	output, err := command.Output()
	if err != nil {
		err = fmt.Errorf("%w: %s", err, &stderr)
	}
	return strings.TrimSpace(string(output)), err
}

// Run is Try for a command that must succeed.
func (i *Installation) Run(args ...string) string {
	i.tb.Helper()
	stdout, err := i.Try(args...)
	if err != nil {
		i.tb.Fatalf("errand %s: %v", strings.Join(args, " "), err)
	}
	return stdout
}

// AdminKey makes a live key with every scope that a key can have, and no cap.
func (i *Installation) AdminKey() string {
	i.tb.Helper()
	return i.Run("keys", "create", "--name", "admin", "--role", "admin", "--cap-day", "none", "--scopes", (op.AllScopes &^ op.PersonOnly).String())
}

// Serve starts a server.
func (i *Installation) Serve(flags ...string) *Process {
	i.tb.Helper()
	return Run(i.tb, func(addr string) *exec.Cmd { return i.Command(append([]string{"serve", "--addr", addr}, flags...)...) })
}

// Client calls the process with a token.
func (p *Process) Client(token string) *apptest.Client {
	return apptest.NewClient(p.tb, "http://"+p.Addr, token)
}

// SignIn makes a member with a role, and returns their sign-in token.
func (i *Installation) SignIn(server *Process, role op.Role) string {
	i.tb.Helper()
	return server.Client("").Accept(i.Run("members", "invite", op.NewID("person")+"@example.com", "--role", string(role))).Token
}
