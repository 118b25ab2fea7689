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
	"unicode/utf8"

	"golang.org/x/net/html/charset"

	"errand/internal/core/egress"
	"errand/internal/core/op"
	"errand/internal/functions/jq"
)

// MaxReplyBytes is the most that is read of a reply, after decompression.
const MaxReplyBytes = 16 << 20

// Reply is what came of sending a request. It holds no credential.
type Reply struct {
	// Status is 0 when no reply came.
	Status int
	// Body is text in UTF-8, after the function's filter.
	Body []byte
	// Problem says why the call failed, such as "HTTP 404". It is empty on success.
	Problem string
	// Unknown is set when the request may have arrived although no reply did.
	Unknown bool
	Took    time.Duration

	location string // of a redirect
}

// Send makes the request once, and follows no redirect. It fails only when the address guard refuses:
// an API's failure is a Reply with a Problem.
func (c *Compiled) Send(ctx context.Context, client *http.Client, out *Outgoing) (Reply, error) {
	started := time.Now()
	reply, err := c.exchange(ctx, client, out)
	reply.Took = time.Since(started)
	if err != nil {
		if blocked := egress.Blocked(err); blocked != nil {
			return reply, op.Invalid("The function's url is not allowed: %v", blocked)
		}
		reply.Problem, reply.Unknown = string(c.scrub(out, []byte(c.explain(err)))), egress.MayHaveArrived(err)
		return reply, nil
	}
	// Scrubbing comes first, since a filter could disguise a credential.
	reply.Body = c.scrub(out, reply.Body)
	switch {
	case reply.location != "":
		target := cutURL(string(c.scrub(out, []byte(reply.location))))
		reply.Problem = fmt.Sprintf("HTTP %d: a redirect to %.200q, which a function does not follow", reply.Status, target.scheme+target.host+target.path)
	case reply.Status/100 != 2:
		reply.Problem = "HTTP " + strconv.Itoa(reply.Status)
	case c.Value.ResponseFilter != "" && len(reply.Body) > 0:
		if reply.Body, err = jq.Run(ctx, c.Value.ResponseFilter, reply.Body); err != nil {
			reply.Problem = "The request succeeded, but response_filter failed: " + err.Error()
		}
	}
	return reply, nil
}

func (c *Compiled) exchange(ctx context.Context, client *http.Client, out *Outgoing) (reply Reply, err error) {
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	var body io.Reader
	if len(out.Body) > 0 {
		body = bytes.NewReader(out.Body)
	}
	request, err := http.NewRequestWithContext(ctx, out.Method, out.URL, body)
	if err != nil {
		return reply, err
	}
	// Like curl and browsers, it names no default port in Host: some servers route or sign by that text.
	request.Header, request.Host = out.Header, strings.TrimSuffix(request.Host, defaultPorts[request.URL.Scheme])
	if host := out.Header["Host"]; host != nil {
		request.Host = host[0]
	}
	// The transport alone: it cannot follow a redirect, and does not copy the headers in case of one.
	response, err := client.Transport.RoundTrip(request) //nolint:bodyclose // ReadBody closes it
	if err != nil {
		return reply, err
	}
	if reply.Status = response.StatusCode; reply.Status/100 == 3 {
		reply.location = response.Header.Get("Location")
	}
	if reply.Body, err = egress.ReadBody(response, MaxReplyBytes); err != nil {
		return reply, err
	}
	reply.Body = asText(reply.Body, response.Header.Get("Content-Type"))
	return reply, nil
}

func asText(body []byte, contentType string) []byte {
	if !utf8.Valid(body) || bytes.IndexByte(body, 0) >= 0 { // UTF-16 is often valid UTF-8
		encoding, _, _ := charset.DetermineEncoding(body, contentType)
		decoded, err := encoding.NewDecoder().Bytes(body)
		if err != nil || bytes.IndexByte(decoded, 0) >= 0 {
			return fmt.Appendf(nil, "[%d bytes of %.100q, which is not text]", len(body), contentType)
		}
		body = decoded
	}
	return bytes.TrimPrefix(body, []byte("\ufeff"))
}

func (c *Compiled) explain(err error) string {
	_, tooLarge := errors.AsType[*egress.TooLargeError](err)
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return fmt.Sprintf("Timed out after %g s", c.timeout.Seconds())
	case errors.Is(err, egress.ErrNoRecording):
		return "no_recording: test mode reaches no network, and has no recording of this request"
	case tooLarge:
		return "The API answered, but " + err.Error()
	}
	return "Connection error: " + err.Error()
}
