package agent

import (
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"errand/internal/core/op"
)

const (
	// trustFor bounds how late a change by another process is seen. One made in this process holds at once.
	trustFor = 500 * time.Millisecond
	// IdleFor is how long an agent that nobody calls stays in memory.
	IdleFor = 10 * time.Minute
)

// cache keeps the database, decryption and parsing off the path of a call.
type cache struct {
	mu      sync.RWMutex
	entries map[cacheKey]*entry
}

type cacheKey struct {
	space op.Space
	id    string
}

type entry struct {
	current atomic.Pointer[checked]
	refresh sync.Mutex
}

// checked is a toolset that was the latest at a moment.
type checked struct {
	*toolset
	at time.Time
}

func (c *checked) within(age time.Duration) bool { return c != nil && time.Since(c.at) < age }

// Toolset gives the tools behind an agent's MCP endpoint.
func (s *Service) Toolset(ctx context.Context, space op.Space, id string) (op.Toolset, error) {
	return s.load(ctx, space, id)
}

func (s *Service) load(ctx context.Context, space op.Space, id string) (*toolset, error) {
	key := cacheKey{space, id}
	// The entry is taken before the database is read. If a change commits meanwhile, it discards the entry,
	// and what was read reaches no later call.
	e := s.cache.entry(key)
	if c := e.current.Load(); c.within(trustFor) {
		return c.toolset, nil
	}
	e.refresh.Lock()
	defer e.refresh.Unlock()
	known := e.current.Load()
	if known.within(trustFor) {
		return known.toolset, nil
	}
	fresh := &checked{at: time.Now()}
	var err error
	if fresh.toolset, err = s.latest(ctx, key, known); err != nil {
		if known == nil || op.CodeOf(err) == op.CodeNotFound { // one cancelled call must not cost the others their agent
			s.cache.forget(key)
		}
		return nil, err
	}
	e.current.Store(fresh)
	return fresh.toolset, nil
}

func (s *Service) latest(ctx context.Context, key cacheKey, known *checked) (*toolset, error) {
	a, err := s.latestVersion(ctx, key, known)
	if err != nil {
		return nil, err
	}
	// Another process may have found or cleared differences, which makes no new version.
	heldBack, err := s.heldBack(ctx, a)
	if err != nil {
		return nil, err
	}
	if known != nil && known.saved == a && slices.Equal(known.heldBack, heldBack) {
		return known.toolset, nil
	}
	return s.newToolset(a, heldBack), nil
}

func (s *Service) latestVersion(ctx context.Context, key cacheKey, known *checked) (*saved, error) {
	if known != nil {
		if version, err := s.version(ctx, key); err != nil || version == known.Version {
			return known.saved, err
		}
	}
	return s.read(ctx, s.DB, key.space, key.id, "")
}

func (c *cache) entry(key cacheKey) *entry {
	c.mu.RLock()
	e := c.entries[key]
	c.mu.RUnlock()
	if e != nil {
		return e
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.entries == nil {
		c.entries = map[cacheKey]*entry{}
	}
	if c.entries[key] == nil {
		c.entries[key] = new(entry)
	}
	return c.entries[key]
}

func (c *cache) forget(key cacheKey) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.entries, key)
}

// DropIdle frees the agents that have not been called for IdleFor.
func (s *Service) DropIdle(context.Context) error {
	s.cache.mu.Lock()
	defer s.cache.mu.Unlock()
	maps.DeleteFunc(s.cache.entries, func(_ cacheKey, e *entry) bool { return !e.current.Load().within(IdleFor) })
	return nil
}
