package credential

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/singleflight"

	"errand/internal/core/op"
	"errand/internal/functions/scrub"
)

const (
	// trustFor bounds how late a change by another process is seen. One made in this process holds at once.
	trustFor = 500 * time.Millisecond
	// retiredSecrets is how many replaced secrets and tokens are still scrubbed, for calls that left with them.
	retiredSecrets = 4
)

// cache keeps the database and decryption off the path of a call.
type cache struct{ entries sync.Map }

type cacheKey struct {
	space op.Space
	name  string
}

// entry is one credential in this process.
type entry struct {
	cacheKey
	scrubber atomic.Pointer[scrub.Scrubber]
	renewals singleflight.Group

	mu        sync.Mutex
	current   *stored
	checkedAt time.Time
	known     []string // what the scrubber looks for, newest first
}

func (c *cache) entry(space op.Space, name string) *entry {
	key := cacheKey{space, name}
	e, found := c.entries.Load(key)
	if !found {
		e, _ = c.entries.LoadOrStore(key, &entry{cacheKey: key})
	}
	return e.(*entry)
}

// expire makes the next call read the credential again.
func (c *cache) expire(space op.Space, name string) {
	e := c.entry(space, name)
	e.mu.Lock()
	defer e.mu.Unlock()
	e.checkedAt = time.Time{}
}

// load gives the credential as it was no longer than maxAge ago.
func (s *Service) load(ctx context.Context, e *entry, maxAge time.Duration) (*stored, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if time.Since(e.checkedAt) < maxAge {
		return e.current, nil
	}
	started := time.Now()
	c, err := s.read(ctx, s.DB, e.space, e.name, "")
	if err != nil {
		return nil, err
	}
	if e.current == nil || e.current.ID != c.ID || e.current.version != c.version {
		e.learn(c.sentSecrets())
	}
	e.current, e.checkedAt = c, started
	return c, nil
}

func (e *entry) learn(secrets []string) {
	retired := slices.DeleteFunc(e.known, func(old string) bool { return slices.Contains(secrets, old) })
	e.known = slices.Concat(secrets, retired[:min(len(retired), retiredSecrets)])
	e.scrubber.Store(new(scrubberOf(e.known)))
}

func scrubberOf(secrets []string) (s scrub.Scrubber) {
	for _, secret := range secrets {
		s = s.With(secret)
	}
	return s
}

// sentSecrets lists what a server could send back. A private key is not among it: no server ever has it.
func (c *stored) sentSecrets() []string {
	if c.Type == Basic {
		return []string{c.secrets.basicHeader()}
	}
	s := c.secrets
	all := []string{c.token.Access, c.token.Refresh, s.Token, s.ClientSecret, s.AccessKeyID, s.SecretAccessKey, s.SessionToken, s.Secret}
	return slices.DeleteFunc(all, func(secret string) bool { return secret == "" })
}
