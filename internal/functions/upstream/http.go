package upstream

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"errand/internal/base/memory"
	"errand/internal/core/egress"
)

const (
	// replyGrowth is how many copies of a reply are held at once, to decode, scrub and cut it.
	replyGrowth = 6
	// maxRefusalBytes is how much of a refusal's body is kept.
	maxRefusalBytes = 8 << 10
)

func (c *client) overHTTP() mcp.Transport {
	// An HTTP server's changes are found by listing its tools, so no stream stays open for them.
	return &mcp.StreamableClientTransport{
		Endpoint: c.URL, DisableStandaloneSSE: true, MaxEventSize: MaxReplyBytes,
		HTTPClient: &http.Client{Transport: watchedTransport{c.transport}},
	}
}

// statusError is an HTTP answer that is no success.
type statusError struct {
	status int
	body   []byte
}

func (e *statusError) Error() string { return fmt.Sprintf("HTTP %d", e.status) }

// sendError is a failure of the network or of the credential, as opposed to the session's.
type sendError struct{ error }

func (e *sendError) Unwrap() error { return e.error }

// watchedTransport bounds replies, and notes how far a call got. It hands the SDK a call's refusal as an error, which
// fails that call alone; given the reply, the SDK would end the session and every other call on it.
type watchedTransport struct{ next http.RoundTripper }

func (t watchedTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	call := deliveryIn(r.Context())
	response, err := t.next.RoundTrip(r)
	if call != nil && (err == nil || egress.MayHaveArrived(err)) {
		call.written.Store(true)
	}
	if err != nil {
		return nil, &sendError{err}
	}
	// Outside a call, the SDK needs to read a 400 to agree on a revision.
	if response.StatusCode/100 != 2 && (call != nil || response.StatusCode != http.StatusBadRequest) {
		defer response.Body.Close()
		body, _ := io.ReadAll(io.LimitReader(response.Body, maxRefusalBytes)) // the status says enough without it
		return nil, &statusError{response.StatusCode, body}
	}
	if strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream") {
		budgeted := &budgetedReader{ReadCloser: response.Body, ctx: r.Context()}
		response.Body = &eventStream{Closer: budgeted, lines: bufio.NewReader(budgeted), call: call}
		return response, nil
	}
	defer response.Body.Close()
	body, held, err := memory.ReadAll(r.Context(), response.Body, memory.Input{Size: response.ContentLength, Limit: MaxReplyBytes, Growth: replyGrowth})
	if err != nil || call == nil {
		defer held.Release()
	}
	if err != nil {
		return nil, &sendError{err}
	}
	if call != nil {
		call.hold(held)
		if message, ok := readResponse(body); ok {
			body = call.keep(message)
		}
	}
	return withBody(response, body), nil
}

func withBody(response *http.Response, body []byte) *http.Response {
	copied := *response
	copied.Body = io.NopCloser(bytes.NewReader(body))
	return &copied
}

// eventStream passes server-sent events on to the SDK, without the result of its call, if it has one.
type eventStream struct {
	io.Closer
	lines  *bufio.Reader
	call   *delivery
	unread []byte
}

func (s *eventStream) Read(p []byte) (int, error) {
	if len(s.unread) == 0 {
		line, err := readLine(s.lines)
		if len(line) == 0 {
			return 0, err
		}
		s.unread = line
		if data, isData := bytes.CutPrefix(line, []byte("data:")); isData && s.call != nil {
			if message, ok := readResponse(data); ok {
				s.unread = fmt.Appendf(nil, "data: %s\n", s.call.keep(message))
			}
		}
	}
	n := copy(p, s.unread)
	s.unread = s.unread[n:]
	return n, nil
}

// budgetedReader is a stream that waits for its share of the memory budget once it proves large.
type budgetedReader struct {
	io.ReadCloser
	ctx  context.Context
	read int
	held *memory.Reservation
}

func (s *budgetedReader) Read(p []byte) (n int, err error) {
	if s.read > memory.Small && s.held == nil {
		if s.held, err = memory.Reserve(s.ctx, replyGrowth*MaxReplyBytes); err != nil {
			return 0, err
		}
	}
	n, err = s.ReadCloser.Read(p)
	s.read += n
	return n, err
}

// take hands over the memory of what has been read, and starts counting anew.
func (s *budgetedReader) take() *memory.Reservation {
	held := s.held
	s.held, s.read = nil, 0
	return held
}

func (s *budgetedReader) Close() error {
	s.held.Release()
	return s.ReadCloser.Close()
}
