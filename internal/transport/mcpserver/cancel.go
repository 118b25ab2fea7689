package mcpserver

import (
	"context"
	"net"
	"net/http"
	"slices"
	"sync"

	"github.com/tidwall/gjson"

	"errand/internal/core/op"
)

// running lets notifications/cancelled reach a call. Clients of the revisions before 2026 cancel that way, and leave
// the call's own request open.
type running struct {
	mu    sync.Mutex
	calls map[callKey][]*context.CancelFunc
}

// callKey names a call as well as a server without sessions can: clients number their requests alike.
type callKey struct {
	op.Identity
	agent, host, program, id string
}

func keyOf(r *http.Request, x *exchange, id string) callKey {
	host, _, _ := net.SplitHostPort(r.RemoteAddr)
	return callKey{x.Caller.Identity, x.Agent, host, r.UserAgent(), id}
}

// track gives a context that cancel can end. Call done when the call has ended.
func (r *running) track(ctx context.Context, key callKey) (_ context.Context, done func()) {
	ctx, cancel := context.WithCancel(ctx)
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.calls == nil {
		r.calls = map[callKey][]*context.CancelFunc{}
	}
	r.calls[key] = append(r.calls[key], &cancel)
	return ctx, func() {
		cancel()
		r.mu.Lock()
		defer r.mu.Unlock()
		r.calls[key] = slices.DeleteFunc(r.calls[key], func(other *context.CancelFunc) bool { return other == &cancel })
		if len(r.calls[key]) == 0 {
			delete(r.calls, key)
		}
	}
}

// cancel ends the call with that key. If several have it, it cannot tell which is meant, and ends none.
func (r *running) cancel(key callKey) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if calls := r.calls[key]; len(calls) == 1 {
		(*calls[0])()
	}
}

// cancelledID gives the id, as JSON, of the request that a message cancels.
func cancelledID(body []byte) (id string, ok bool) {
	if gjson.GetBytes(body, "method").Str != "notifications/cancelled" {
		return "", false
	}
	return gjson.GetBytes(body, "params.requestId").Raw, true
}
