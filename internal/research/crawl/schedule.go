package crawl

import (
	"context"
	"maps"
	"sync"
	"time"
)

// maxWait is the longest that a request waits for its turn at a host.
const maxWait = 2 * time.Minute

// A Schedule hands out turns at hosts. Crawlers that share one share each host's limit.
type Schedule interface {
	// Book returns host's first free turn from earliest on, and keeps the gap after it free.
	Book(ctx context.Context, host string, earliest time.Time, gap time.Duration) (time.Time, error)
}

// localSchedule is the Schedule of a single process.
type localSchedule struct {
	mu    sync.Mutex
	free  map[string]time.Time
	swept time.Time
}

func (s *localSchedule) Book(_ context.Context, host string, earliest time.Time, gap time.Duration) (time.Time, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if now := time.Now(); now.Sub(s.swept) > time.Minute {
		maps.DeleteFunc(s.free, func(_ string, free time.Time) bool { return free.Before(now) })
		s.swept = now
	}
	turn := earliest
	if s.free[host].After(turn) {
		turn = s.free[host]
	}
	s.free[host] = turn.Add(gap)
	return turn, nil
}

// awaitTurn blocks until host may be asked. delay is the gap that its robots.txt asks for.
func (c *Crawler) awaitTurn(ctx context.Context, host string, delay time.Duration) error {
	var gap time.Duration
	if c.HostRate > 0 {
		gap = max(delay, time.Duration(float64(time.Second)/c.HostRate))
	}
	for {
		turn, err := c.Schedule.Book(ctx, host, time.Now(), gap)
		if err != nil {
			return err
		}
		wait := time.Until(turn)
		if wait > maxWait {
			return &Failure{Status: Failed, Reason: "the site takes no more requests until " + turn.UTC().Format(time.RFC3339)}
		}
		if wait <= 0 {
			return ctx.Err()
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(wait):
		}
		if !c.paused(host) {
			return nil
		}
	}
}

// pause keeps every request from host until a time.
func (c *Crawler) pause(ctx context.Context, host string, until time.Time) error {
	if _, err := c.Schedule.Book(ctx, host, until, 0); err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	maps.DeleteFunc(c.pauses, func(_ string, end time.Time) bool { return end.Before(time.Now()) })
	if until.After(c.pauses[host]) {
		c.pauses[host] = until
	}
	return nil
}

func (c *Crawler) paused(host string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.pauses[host].After(time.Now())
}
