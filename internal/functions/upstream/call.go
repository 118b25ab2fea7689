package upstream

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"errand/internal/base/memory"
	"errand/internal/core/egress"
	"errand/internal/core/op"
)

// listTimeout leaves time for a command such as npx, which downloads its server on the first start.
const listTimeout = 90 * time.Second

// Tools asks a server what it offers now.
func (p *Pool) Tools(ctx context.Context, t Target) ([]Tool, error) {
	ctx, cancel := context.WithTimeout(ctx, listTimeout)
	defer cancel()
	c := p.acquire(t)
	defer p.release(c)
	var l *listing
	var err error
	if t.Space.Test() {
		l, err = c.listRecorded(ctx)
	} else {
		_, l, err = c.ready(ctx, time.Now())
	}
	if err == nil {
		return l.tools, nil
	}
	result, err := c.failure(ctx, err, listTimeout)
	if err != nil {
		return nil, err
	}
	result.Unknown = false // it matters only for a call
	return nil, result.Failure()
}

// A Call is one call of a pinned tool.
type Call struct {
	Tool string
	// Pinned is the definition that was accepted. The call is refused if the server now has another.
	Pinned    Definition
	Arguments json.RawMessage
	Timeout   time.Duration
}

// Call runs a tool at most once. A server's failure is a Result with a Problem; an error means that nothing was sent.
func (p *Pool) Call(ctx context.Context, t Target, call Call) (result Result, err error) {
	started := time.Now()
	ctx, cancel := context.WithTimeout(ctx, call.Timeout)
	defer cancel()
	c := p.acquire(t)
	defer p.release(c)
	sent := new(delivery)
	defer sent.release()
	answered, err := c.call(ctx, call, sent)
	if err == nil {
		result = c.result(answered)
	} else {
		result, err = c.failure(ctx, err, call.Timeout)
		result.Unknown = result.Unknown && sent.written.Load()
	}
	result.Took = time.Since(started)
	return result, err
}

func (c *client) call(ctx context.Context, call Call, sent *delivery) (*answer, error) {
	params := &mcp.CallToolParams{Name: call.Tool, Arguments: call.Arguments}
	if c.Space.Test() {
		recorded, err := c.askRecording(ctx, "tools/call", params)
		if err != nil {
			return nil, err
		}
		return decodeAnswer(recorded)
	}
	for lastTry := false; ; lastTry = true {
		now := time.Now()
		s, l, err := c.ready(ctx, now.Add(-recheckAfter))
		if err == nil && c.checkPin(call, l) != nil {
			s, l, err = c.ready(ctx, now) // the pin may be the newer of the two, if another process has accepted a change
		}
		if err != nil {
			return nil, err
		}
		c.report(ctx, l)
		if err := c.checkPin(call, l); err != nil {
			return nil, err
		}
		decoded, err := s.CallTool(context.WithValue(ctx, deliveryKey{}, sent), params)
		if err == nil {
			return sent.result(decoded)
		}
		if lastTry || ctx.Err() != nil || !lostSession(s, sent, err) {
			return nil, err
		}
		sent.written.Store(false)
		c.retire(s)
	}
}

// lostSession tells whether a call failed, without running, because its session was gone.
func lostSession(s *session, sent *delivery, err error) bool {
	if refusal, ok := errors.AsType[*statusError](err); ok {
		// The specification asks for 404. Servers that follow the TypeScript SDK's examples answer 400.
		return s.ID() != "" && (refusal.status == http.StatusNotFound || refusal.status == http.StatusBadRequest)
	}
	_, tried := errors.AsType[*sendError](err)
	return !sent.written.Load() && !tried
}

func (c *client) checkPin(call Call, l *listing) error {
	switch offered := l.definitions[call.Tool]; {
	case offered == nil:
		return op.Conflict("The MCP server %s no longer offers the tool %s. Nothing was sent", c.Name, call.Tool)
	case !offered.Equal(call.Pinned):
		return op.Conflict("The MCP server %s has changed the tool %s, which is held back until a person accepts the difference. Nothing was sent", c.Name, call.Tool)
	}
	return nil
}

// failure words what went wrong, and names the server. It returns an error for what is errand's own refusal.
// The Result is Unknown unless the server has said what it did with the request.
func (c *client) failure(ctx context.Context, err error, timeout time.Duration) (result Result, _ error) {
	if refusal, ok := errors.AsType[*op.Error](err); ok {
		return result, refusal
	}
	if blocked := egress.Blocked(err); blocked != nil {
		return result, op.Invalid("The url of the MCP server %s is not allowed: %v", c.Name, blocked)
	}
	refusal, refused := errors.AsType[*statusError](err)
	failed, unreachable := errors.AsType[*sendError](err)
	rejection, rejected := errors.AsType[*jsonrpc.Error](err)
	var problem string
	switch {
	case refused:
		problem, result.Status, result.Body = c.explainStatus(refusal.status), refusal.status, c.scrub(refusal.body)
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		problem, result.Unknown = fmt.Sprintf("did not answer within %g s", timeout.Seconds()), true
	case ctx.Err() != nil:
		problem, result.Unknown = "was told that the call is cancelled", true
	case errors.Is(err, egress.ErrNoRecording):
		problem = "has no_recording of this request, and test mode reaches no network and starts nothing"
	case errors.Is(err, memory.ErrTooLarge):
		problem = fmt.Sprintf("answered, but with more than the limit of %d bytes", MaxReplyBytes)
	case unreachable:
		problem, result.Unknown = "cannot be reached: "+egress.Cause(failed.error).Error(), true
	case rejected && !errors.Is(err, mcp.ErrConnectionClosed):
		problem = fmt.Sprintf("answered with error %d", rejection.Code)
		result.Body = c.scrub([]byte(rejection.Message))
	default:
		problem, result.Unknown = fmt.Sprintf("failed: %.300s", c.scrub([]byte(err.Error()))), true
	}
	result.Problem = string(c.scrub([]byte("The MCP server " + c.Name + " " + problem)))
	return result, nil
}

func (c *client) explainStatus(status int) string {
	switch {
	case status == http.StatusUnauthorized && c.Credential == "":
		return "answered HTTP 401: it needs a credential, such as a token, or one of type oauth2_user with this url as its resource"
	case status == http.StatusUnauthorized:
		return "answered HTTP 401: it refuses the credential " + c.Credential
	}
	return fmt.Sprintf("answered HTTP %d", status)
}
