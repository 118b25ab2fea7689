package upstream

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"errand/internal/core/op"
	"errand/internal/core/secret"
	"errand/internal/functions/scrub"
)

// inherited is all of errand's environment that a child gets: what programs need to start, and no secret.
var inherited = []string{
	"PATH", "HOME", "USER", "LOGNAME", "SHELL", "LANG", "LC_ALL", "TZ", "TMPDIR",
	"APPDATA", "LOCALAPPDATA", "PATHEXT", "SYSTEMROOT", "TEMP", "USERPROFILE",
}

// lastHandshakeRevision is tried first with a child: an older one may never answer the request that opens later revisions.
const lastHandshakeRevision = "2025-11-25"

// CheckCommand refuses a name that the operator has not declared.
func (s Settings) CheckCommand(name string) error {
	if s.Commands[name] != "" {
		return nil
	}
	return op.Invalid("command must be a name that the operator has declared with --mcp-command NAME=COMMAND, never a command line").
		With("field", "command").With("commands", slices.Sorted(maps.Keys(s.Commands)))
}

// assignment matches TOKEN=value and --token=value in a command line.
var assignment = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`([\w-]+)=("[^"]*"|'[^']*'|\S+)`) })

func secretsIn(command string) (secrets scrub.Scrubber) {
	if command == "" {
		return nil
	}
	for _, match := range assignment().FindAllStringSubmatch(command, -1) {
		if secret.IsCredential(match[1]) {
			secrets = secrets.With(strings.Trim(match[2], `"'`))
		}
	}
	return secrets
}

func (c *client) startChild(ctx context.Context, sdk *mcp.Client, s *session) error {
	if err := c.pool.CheckCommand(c.Command); err != nil {
		return op.Errorf(op.CodeUnavailable, "The MCP server %s needs the command %s, which this errand was started without", c.Name, c.Command)
	}
	err := c.connectChild(ctx, sdk, s, lastHandshakeRevision)
	if _, refused := errors.AsType[*jsonrpc.Error](err); refused {
		err = c.connectChild(ctx, sdk, s, "")
	}
	return err
}

func (c *client) connectChild(ctx context.Context, sdk *mcp.Client, s *session, revision string) error {
	child, err := c.spawn()
	if err != nil {
		return err
	}
	if s.ClientSession, err = sdk.Connect(ctx, child, &mcp.ClientSessionOptions{ProtocolVersion: revision}); err != nil {
		child.stop()
		if child.exit != nil && ctx.Err() == nil {
			return fmt.Errorf("its command ended (%w) before it answered; errand's log has what it wrote", child.exit)
		}
		return err
	}
	s.stop = child.stop
	return nil
}

// child is a running command. It is the transport of one session.
type child struct {
	process       *os.Process
	stdin, stdout *os.File
	// exited is closed once exit is set.
	exited chan struct{}
	exit   error
}

func (p *Pool) countChild(change int) (allowed bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.children+change > MaxChildren {
		return false
	}
	p.children += change
	return true
}

func (c *client) spawn() (*child, error) {
	cmd := shellCommand(c.pool.Commands[c.Command])
	cmd.Env = []string{}
	for _, name := range inherited {
		if value, set := os.LookupEnv(name); set {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
	}
	// The pipes are our own, since exec would close its own when the child exits, with the last reply unread.
	childIn, stdin, inErr := os.Pipe()
	stdout, childOut, outErr := os.Pipe()
	defer childIn.Close()
	defer childOut.Close()
	stderr := new(tail)
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = childIn, childOut, stderr, time.Second
	running := &child{stdin: stdin, stdout: stdout, exited: make(chan struct{})}
	err := errors.Join(inErr, outErr)
	if err == nil && !c.pool.countChild(1) {
		err = op.RateLimited(time.Minute, "The MCP server %s cannot start: errand is running %d commands, which is its limit", c.Name, MaxChildren)
	}
	if err != nil {
		running.closePipes()
		return nil, err
	}
	started := make(chan error)
	go func() {
		defer c.pool.countChild(-1)
		// Linux ends the child when the thread that started it ends, so that thread must outlive it.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		err := cmd.Start()
		started <- err
		if err != nil {
			return
		}
		running.exit = cmd.Wait()
		killGroup(cmd.Process) // what it started holds the pipes open
		if running.exit != nil {
			slog.Warn("an MCP command ended", "command", c.Command, "error", running.exit, "stderr", string(c.scrub(stderr.last)))
		}
		close(running.exited)
	}()
	if err := <-started; err != nil {
		running.closePipes()
		return nil, err
	}
	running.process = cmd.Process
	return running, nil
}

func (c *child) closePipes() { _, _ = c.stdin.Close(), c.stdout.Close() }

// stop asks the child to end by closing its input, as MCP says, and then makes it.
func (c *child) stop() {
	defer c.closePipes()
	_ = c.stdin.Close()
	select {
	case <-c.exited:
	case <-time.After(closeWithin):
		killGroup(c.process)
		<-c.exited
	}
}

// tail keeps the end of what is written to it.
type tail struct{ last []byte }

func (t *tail) Write(p []byte) (int, error) {
	const kept = 2000
	t.last = append(t.last, p...)
	t.last = t.last[max(0, len(t.last)-kept):]
	return len(p), nil
}
