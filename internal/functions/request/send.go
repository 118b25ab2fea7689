package request

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"errand/internal/base/memory"
	"errand/internal/core/egress"
	"errand/internal/core/op"
	"errand/internal/functions/jq"
)

const (
	// MaxReplyBytes is the most that is read of a reply, after decompression.
	MaxReplyBytes = 16 << 20
	// replyGrowth counts the copies of a large reply: as read, decoded or scrubbed, compacted, and parsed to be cut.
	replyGrowth = 5
)

// Transport sends a function's requests. It may sign them, and then knows more secrets than the function does.
type Transport interface {
	http.RoundTripper
	Scrub([]byte) []byte
}

// Unsigned is the Transport of a request that carries its own credentials.
type Unsigned struct{ http.RoundTripper }

// Scrub has nothing to mask.
func (Unsigned) Scrub(b []byte) []byte { return b }

// Send makes the request once, and follows no redirect. Waiting for memory or for a filter counts towards the
// function's timeout. It fails only for what the function's author must correct, such as an address that the guard
// refuses: an API's failure is a Reply with a Problem.
func (c *Compiled) Send(ctx context.Context, via Transport, out *Outgoing) (Reply, error) {
	if c.lost != nil {
		return Reply{}, op.Invalid("%s lost its %s with the server's secret key. Nothing is sent until that is entered again", c.Name, strings.Join(c.lost, " and "))
	}
	started := time.Now()
	limited, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	scrub := func(b []byte) []byte { return via.Scrub(out.lent.Scrub(c.secrets.Scrub(b))) }

	response, err := roundTrip(limited, via, out)
	if err != nil {
		if blocked := egress.Blocked(err); blocked != nil {
			return Reply{}, op.Invalid("The function's url is not allowed: %v", blocked)
		}
		if op.CodeOf(err) == op.CodeInvalid {
			return Reply{}, err
		}
		return Reply{Problem: string(scrub([]byte(c.explain(err)))), Unknown: egress.MayHaveArrived(err), Took: time.Since(started)}, nil
	}
	defer response.Body.Close()
	reply := Reply{Status: response.StatusCode, Headers: c.keptHeaders(response.Header, scrub)}
	body, held, err := memory.ReadAll(limited, response.Body, memory.Input{Size: response.ContentLength, Limit: MaxReplyBytes, Growth: replyGrowth})
	reply.Took = time.Since(started)
	if err != nil {
		reply.Problem = string(scrub([]byte(c.explainUnread(reply.Status, err))))
		return reply, nil
	}
	// Scrubbing comes before the filter, which could disguise a credential.
	reply.setContent(body, response.Header.Get("Content-Type"), scrub)
	c.judge(limited, &reply)
	reply.bound()
	if reply.Media == nil {
		held.Release()
	} else {
		releaseWhenAnswered(ctx, held)
	}
	return reply, nil
}

// releaseWhenAnswered keeps a picture in the memory budget while it is encoded for the caller.
func releaseWhenAnswered(ctx context.Context, held *memory.Reservation) {
	ctx, cancel := context.WithTimeout(ctx, DefaultTimeout) // a job's context may never end
	context.AfterFunc(ctx, func() {
		cancel()
		held.Release()
	})
}

func roundTrip(ctx context.Context, via Transport, out *Outgoing) (*http.Response, error) {
	var body io.Reader
	if len(out.Body) > 0 {
		body = bytes.NewReader(out.Body)
	}
	request, err := http.NewRequestWithContext(ctx, out.Method, out.URL, body)
	if err != nil {
		return nil, egress.Cause(err)
	}
	// Like curl and browsers, it names no default port in Host: some servers route or sign by that text.
	request.Header, request.Host = out.Header, strings.TrimSuffix(request.Host, defaultPorts[request.URL.Scheme])
	if host := out.Header["Host"]; host != nil {
		request.Host = host[0]
	}
	return via.RoundTrip(request)
}

// judge sets the Problem of a reply that is no success, and filters one that is.
func (c *Compiled) judge(ctx context.Context, reply *Reply) {
	switch location := reply.Headers["Location"]; {
	case reply.Status/100 == 3 && location != "":
		target := cutURL(location) // without its query, which often grants access
		reply.Problem = fmt.Sprintf("HTTP %d: a redirect to %.200q, which a function does not follow", reply.Status, target.scheme+target.host+target.path)
		delete(reply.Headers, "Location")
	case reply.Status/100 != 2:
		reply.Problem = "HTTP " + strconv.Itoa(reply.Status)
	case c.Value.ResponseFilter != "" && len(reply.Body) > 0:
		var err error
		reply.Body, err = jq.Run(ctx, c.Value.ResponseFilter, reply.Body)
		if errors.Is(err, context.DeadlineExceeded) {
			err = fmt.Errorf("it did not finish within the function's %g s", c.timeout.Seconds())
		}
		if err != nil {
			reply.Problem = "The request succeeded, but response_filter failed: " + err.Error()
		}
	}
}

// explain words the failure of a request that got no reply.
func (c *Compiled) explain(err error) string {
	switch {
	case op.CodeOf(err) != "": // the credential's, which says what to do
		return err.Error()
	case errors.Is(err, context.DeadlineExceeded):
		return fmt.Sprintf("Timed out after %g s", c.timeout.Seconds())
	case errors.Is(err, egress.ErrNoRecording):
		return "no_recording: test mode reaches no network, and has no recording of this request"
	}
	return "Connection error: " + egress.Cause(err).Error()
}

// explainUnread words the failure to read a reply's body. The API has acted by then, which a model must know.
func (c *Compiled) explainUnread(status int, err error) string {
	switch {
	case errors.Is(err, memory.ErrTooLarge):
		return "The API answered, but " + (&egress.TooLargeError{Limit: MaxReplyBytes}).Error()
	case errors.Is(err, memory.ErrBusy):
		return fmt.Sprintf("The API answered HTTP %d, but its large reply was not read in time: %v", status, memory.ErrBusy)
	}
	return fmt.Sprintf("The API answered HTTP %d, but its reply broke off. %s", status, c.explain(err))
}
