// Package upstream is errand's client of other MCP servers, over Streamable HTTP or a child's standard input and output.
//
// A [Pool] keeps one session for each [Target], opens it when it is first needed, and opens another when it has expired
// or its child has died. A call is sent again only if it cannot have run. Before a call, the tool's pinned definition is
// compared with what the server offers now.
//
// Start with [Pool.Call] in call.go. The official SDK speaks the protocol; http.go and child.go are what it runs on.
package upstream

import (
	"context"
	"maps"
	"sync"
	"time"

	"errand/internal/core/op"
	"errand/internal/functions/credential"
)

const (
	// IdleFor is how long a session that nobody uses stays open, and its child running.
	IdleFor = 10 * time.Minute
	// MaxChildren bounds the processes that one errand runs, since each may take 100 MB.
	MaxChildren = 64
	// MaxReplyBytes is the most that is read of one message.
	MaxReplyBytes = 16 << 20
)

// Settings are what the operator declares.
type Settings struct {
	Commands map[string]string `name:"mcp-command" mapsep:"none" placeholder:"NAME=COMMAND" help:"An MCP server that agents may start by its name. A shell runs the command, without errand's environment. Repeatable."`
}

// A Target is one agent's use of one server. Agents share no session, since a session may hold state.
type Target struct {
	Space       op.Space
	Agent, Name string
	// Either URL or Command is set. Command is a name from Settings.
	URL, Command string
	Credential   string
}

// Pool keeps the sessions. Set its fields before the first call, and Close it to end its children.
type Pool struct {
	Settings
	Credentials *credential.Service
	// Version is errand's own, which servers are told.
	Version string
	// OnListed is told of a server's tools when a call finds them new or changed.
	OnListed func(context.Context, Target, []Tool)

	mu       sync.Mutex
	clients  map[Target]*client
	children map[op.Space]int
	closing  sync.WaitGroup
}

// acquire gives the target's client, which stays open until release.
func (p *Pool) acquire(t Target) *client {
	p.mu.Lock()
	defer p.mu.Unlock()
	c := p.clients[t]
	if c == nil {
		if p.clients == nil {
			p.clients = map[Target]*client{}
		}
		c = newClient(p, t)
		p.clients[t] = c
	}
	c.users++
	return c
}

func (p *Pool) release(c *client) {
	p.mu.Lock()
	defer p.mu.Unlock()
	c.users, c.lastUsed = c.users-1, time.Now()
	if c.users == 0 && p.clients[c.Target] != c {
		p.closing.Go(c.close)
	}
}

// Drop closes the sessions of the targets that match, each once its calls have ended.
func (p *Pool) Drop(match func(Target) bool) {
	p.drop(func(c *client) bool { return match(c.Target) })
}

// DropIdle closes the sessions that have not been used for IdleFor.
func (p *Pool) DropIdle(context.Context) error {
	p.drop(func(c *client) bool { return c.users == 0 && time.Since(c.lastUsed) > IdleFor })
	return nil
}

func (p *Pool) drop(match func(*client) bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	maps.DeleteFunc(p.clients, func(_ Target, c *client) bool {
		if !match(c) {
			return false
		}
		if c.users == 0 {
			p.closing.Go(c.close)
		}
		return true
	})
}

// Close ends every session and child, also those in use.
func (p *Pool) Close() {
	p.mu.Lock()
	for _, c := range p.clients {
		p.closing.Go(c.close)
	}
	p.clients = nil
	p.mu.Unlock()
	p.closing.Wait()
}
