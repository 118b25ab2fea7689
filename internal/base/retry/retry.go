// Package retry holds what every client of a busy server needs: reading
// Retry-After, and waiting between a bounded number of attempts.
package retry

import (
	"context"
	"net/http"
	"strconv"
	"time"
)

// After returns the wait that a reply's Retry-After header asks for, in
// either of its forms, and whether it asks for one.
func After(h http.Header, now time.Time) (time.Duration, bool) {
	asked := h.Get("Retry-After")
	if seconds, err := strconv.ParseUint(asked, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second, true
	}
	if at, err := http.ParseTime(asked); err == nil {
		return max(at.Sub(now), 0), true
	}
	return 0, false
}

const (
	attempts  = 3
	firstWait = 500 * time.Millisecond
	patience  = 20 * time.Second
)

// Pause waits after a failed attempt, counted from 1, and reports whether to
// make another. It gives up after three attempts, when ctx ends, and at once
// when the server asks for more than twenty seconds. The header may be nil.
func Pause(ctx context.Context, attempt int, h http.Header) bool {
	wait, asked := After(h, time.Now())
	if attempt >= attempts || wait > patience {
		return false
	}
	if !asked {
		wait = firstWait << (attempt - 1)
	}
	select {
	case <-ctx.Done():
		return false
	case <-time.After(wait):
		return true
	}
}
