package upstream

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"errand/internal/functions/credential"
	"errand/internal/functions/request"
	"errand/internal/functions/scrub"
)

// recheckAfter is how old a list of tools may be when a call relies on it. Few servers announce their changes.
const recheckAfter = 10 * time.Second

// client is the connection to one target, across its sessions.
type client struct {
	Target
	pool      *Pool
	transport *credential.Transport
	// secrets are those in a child's command line.
	secrets scrub.Scrubber

	// users and lastUsed are guarded by pool.mu.
	users    int
	lastUsed time.Time

	// turn is held to open a session or to list its tools. Unlike a mutex, it can be waited for with a deadline.
	turn    chan struct{}
	current atomic.Pointer[session]
	// reported is what OnListed was last told.
	reported atomic.Pointer[listing]
}

// session is an MCP session, and what it offers.
type session struct {
	*mcp.ClientSession
	// stop ends the child, if there is one.
	stop    func()
	ended   atomic.Bool
	listing atomic.Pointer[listing]
}

// listing is a server's tools at one moment.
type listing struct {
	at          time.Time
	tools       []Tool
	definitions map[string]Definition
}

func newClient(p *Pool, t Target) *client {
	return &client{
		Target: t, pool: p, transport: p.Credentials.Transport(t.Space, t.Credential),
		secrets: p.secretsOf(t), turn: make(chan struct{}, 1),
	}
}

func (c *client) scrub(b []byte) []byte { return c.secrets.Scrub(c.transport.Scrub(b)) }

// ready gives an open session with a listing no older than since.
func (c *client) ready(ctx context.Context, since time.Time) (*session, *listing, error) {
	if s, l := c.usable(since); l != nil {
		return s, l, nil
	}
	select {
	case c.turn <- struct{}{}:
		defer func() { <-c.turn }()
	case <-ctx.Done():
		return nil, nil, ctx.Err()
	}
	s, l := c.usable(since)
	if l != nil {
		return s, l, nil
	}
	// Listing is harmless to repeat, so any failure on an old session gets a new one.
	if s != nil {
		l, err := c.list(ctx, s)
		if err == nil || ctx.Err() != nil {
			return s, l, err
		}
		c.retire(s)
	}
	s, err := c.open(ctx)
	if err != nil {
		return nil, nil, err
	}
	c.current.Store(s)
	l, err = c.list(ctx, s)
	return s, l, err
}

// usable gives the session if it is open, and its listing if that is recent enough.
func (c *client) usable(since time.Time) (*session, *listing) {
	s := c.current.Load()
	if s == nil || s.ended.Load() {
		return nil, nil
	}
	if l := s.listing.Load(); l != nil && !l.at.Before(since) {
		return s, l
	}
	return s, nil
}

func (c *client) open(ctx context.Context) (s *session, err error) {
	s = &session{stop: func() {}}
	// With no capabilities, a server can ask nothing of errand: no roots, sampling or forms.
	sdk := mcp.NewClient(&mcp.Implementation{Name: "errand", Version: c.pool.Version}, &mcp.ClientOptions{
		Capabilities: &mcp.ClientCapabilities{}, MultiRoundTrip: &mcp.MultiRoundTripOptions{Disabled: true},
	})
	// The SDK's own handler for this would also keep a stream open to each server.
	sdk.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
			if method == "notifications/tools/list_changed" {
				s.listing.Store(nil)
			}
			return next(ctx, method, request)
		}
	})
	if c.Command != "" {
		err = c.startChild(ctx, sdk, s)
	} else {
		s.ClientSession, err = sdk.Connect(ctx, c.overHTTP(), nil)
		if err != nil {
			err = fmt.Errorf("it opened no session, so check that url is its Streamable HTTP endpoint: %w", err)
		}
	}
	if err != nil {
		return nil, err
	}
	go func() {
		_ = s.Wait()
		s.ended.Store(true)
		s.stop()
	}()
	return s, nil
}

// list needs c.turn.
func (c *client) list(ctx context.Context, s *session) (*listing, error) {
	l := &listing{at: time.Now(), definitions: map[string]Definition{}}
	for offered, err := range s.Tools(ctx, nil) {
		if err != nil {
			return nil, err
		}
		encoded, err := json.Marshal(offered)
		if err != nil {
			return nil, err
		}
		if err := l.add(c.scrub(encoded)); err != nil {
			return nil, err
		}
	}
	s.listing.Store(l)
	return l, nil
}

func (l *listing) add(encoded []byte) error {
	var tool Tool
	if err := json.Unmarshal(encoded, &tool); err != nil {
		return err
	}
	switch {
	case l.definitions[tool.Name] != nil:
		return fmt.Errorf("it lists the tool %.80q twice", tool.Name)
	case len(l.tools) == request.MaxFunctions:
		return fmt.Errorf("it lists more than %d tools", request.MaxFunctions)
	}
	l.tools, l.definitions[tool.Name] = append(l.tools, tool), tool.Definition()
	return nil
}

// report tells OnListed of a listing that differs from the last that it was told of.
func (c *client) report(ctx context.Context, l *listing) {
	before := c.reported.Load()
	if before == l || !c.reported.CompareAndSwap(before, l) {
		return
	}
	if before == nil || !maps.EqualFunc(before.definitions, l.definitions, Definition.Equal) {
		c.pool.OnListed(context.WithoutCancel(ctx), c.Target, l.tools)
	}
}

// retire takes a session out of use. It closes once the calls on it have ended.
func (c *client) retire(s *session) {
	if !s.ended.Swap(true) {
		go func() { _ = s.Close() }()
	}
}

// closeWithin is how long a server gets to take note of a session's end.
const closeWithin = 2 * time.Second

func (c *client) close() {
	s := c.current.Swap(nil)
	if s == nil {
		return
	}
	defer s.stop()
	closed := make(chan error, 1)
	go func() { closed <- s.Close() }()
	select {
	case <-closed:
	case <-time.After(closeWithin):
	}
}
