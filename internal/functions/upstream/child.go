package upstream

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"errand/internal/base/fair"
	"errand/internal/core/op"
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
	declared := slices.Sorted(maps.Keys(s.Commands))
	refusal := op.Invalid("command must be a name that the operator has declared with --mcp-command NAME=COMMAND, never a command line")
	if len(declared) > 0 {
		refusal.Message += ". Those are: " + strings.Join(declared, ", ")
	}
	return refusal.With("field", "command").With("commands", declared)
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

// admitChild counts a new child, if the space has not had its share.
func (p *Pool) admitChild(space op.Space) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	free := MaxChildren
	for _, running := range p.children {
		free -= running
	}
	if free == 0 || !fair.Allows(int64(p.children[space]), 1, int64(free)) {
		return false
	}
	if p.children == nil {
		p.children = map[op.Space]int{}
	}
	p.children[space]++
	return true
}

func (p *Pool) childEnded(space op.Space) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.children[space]--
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
	if err == nil && !c.pool.admitChild(c.Space) {
		err = op.RateLimited(time.Minute, "The MCP server %s cannot start: this workspace has its share of the %d commands that errand runs at once", c.Name, MaxChildren)
	}
	if err != nil {
		running.closePipes()
		return nil, err
	}
	sweep, err := start(cmd)
	if err != nil {
		c.pool.childEnded(c.Space)
		running.closePipes()
		return nil, err
	}
	running.process = cmd.Process
	go func() {
		defer close(running.exited)
		defer c.pool.childEnded(c.Space)
		running.exit = cmd.Wait()
		sweep() // what it started holds the pipes open
		if running.exit != nil {
			slog.Warn("an MCP command ended", "command", c.Command, "error", running.exit, "stderr", string(c.scrub(stderr.last)))
		}
	}()
	return running, nil
}

// start runs a command that cannot outlive errand. Sweep ends the processes that it leaves behind.
func start(cmd *exec.Cmd) (sweep func(), err error) {
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	if sweep, err = killGroupAtExit(cmd.Process); err != nil {
		killGroup(cmd.Process)
		_ = cmd.Wait() // it has just been killed
	}
	return sweep, err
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
