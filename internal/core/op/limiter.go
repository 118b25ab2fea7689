package op

import (
	"sync"
	"time"

	"golang.org/x/time/rate"

	"errand/internal/base/fair"
)

// Calls in progress on one server. One caller, and one space, gets only a share,
// so that an upstream that hangs cannot shut the others out.
const (
	MaxCalls          = 2048
	MaxCallsPerCaller = 256
)

// limiter turns overload, and a key's own rate limit, into refusals.
type limiter struct {
	mu      sync.Mutex
	total   int
	spaces  map[Space]int
	callers map[share]*usage
}

// share is whose calls count together. Anonymous ones count by operation, so a flood of sign-ins spares the webhooks.
type share struct {
	Identity
	public *Op
}

type usage struct {
	running   int
	perMinute int
	bucket    *rate.Limiter
}

// usageOf needs l.mu.
func (l *limiter) usageOf(c *Caller, o *Op) *usage {
	key := share{Identity: c.Identity}
	if c.Kind == Anonymous {
		key.public = o
	}
	if l.callers[key] == nil {
		if l.callers == nil {
			l.callers, l.spaces = map[share]*usage{}, map[Space]int{}
		}
		l.callers[key] = new(usage)
	}
	return l.callers[key]
}

func (l *limiter) enter(c *Caller, o *Op) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	u := l.usageOf(c, o)
	switch {
	case l.total >= MaxCalls:
		return RateLimited(time.Second, "The server has %d calls in progress, which is its limit", MaxCalls)
	case !fair.Allows(int64(l.spaces[c.Space]), 1, int64(MaxCalls-l.total)):
		return RateLimited(time.Second, "This workspace has %d calls in progress, which is its share of the server", l.spaces[c.Space])
	case u.running >= MaxCallsPerCaller:
		return RateLimited(time.Second, "This caller has %d calls in progress, which is its limit", MaxCallsPerCaller)
	}
	if wait := u.take(c.RatePerMinute); wait > 0 {
		return RateLimited(wait, "This key is limited to %d calls a minute", c.RatePerMinute)
	}
	l.total++
	l.spaces[c.Space]++
	u.running++
	return nil
}

// take spends one call of the rate, or tells how long to wait for one.
func (u *usage) take(perMinute int) time.Duration {
	if perMinute == 0 {
		return 0
	}
	if u.perMinute != perMinute {
		u.perMinute, u.bucket = perMinute, rate.NewLimiter(rate.Limit(perMinute)/60, perMinute)
	}
	now := time.Now()
	reservation := u.bucket.ReserveN(now, 1)
	wait := reservation.DelayFrom(now)
	if wait > 0 {
		reservation.CancelAt(now)
	}
	return wait
}

func (l *limiter) add(c *Caller, o *Op, calls int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.total += calls
	l.usageOf(c, o).running += calls
	l.spaces[c.Space] += calls
}

// Hold counts a call as still in progress until release, while its Download streams.
func (g *Gate) Hold(c *Caller, o *Op) (release func()) {
	g.limiter.add(c, o, 1)
	return func() { g.limiter.add(c, o, -1) }
}
