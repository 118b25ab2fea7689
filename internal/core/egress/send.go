package egress

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/http/httptrace"
	"sync/atomic"
	"time"
)

const maxReplyBytes = 4 << 20

// A Request is one attempt at a JSON API: a POST if it has a body, else a GET.
type Request struct {
	URL     string
	Header  http.Header
	Body    []byte
	Timeout time.Duration
}

// A Reply is read whole, up to 4 MB.
type Reply struct {
	Status int
	Header http.Header
	Body   []byte
	// Sent is set, even with an error, once the server may have acted on the request.
	Sent bool
}

// Send makes one attempt. Its error does not name the URL, which may hold a credential.
func Send(ctx context.Context, client *http.Client, r Request) (Reply, error) {
	ctx, cancel := context.WithTimeout(ctx, r.Timeout)
	defer cancel()
	var connected atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }})
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, r.URL, bytes.NewReader(r.Body))
	if err != nil {
		return Reply{}, Cause(err)
	}
	if r.Header != nil {
		req.Header = r.Header.Clone()
	}
	req.Header.Set("Accept", "application/json")
	if r.Body != nil {
		req.Method = http.MethodPost
		req.Header.Set("Content-Type", "application/json")
	}
	resp, err := client.Do(req)
	if err != nil {
		return Reply{Sent: connected.Load()}, Cause(err)
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(io.LimitReader(resp.Body, maxReplyBytes))
	return Reply{resp.StatusCode, resp.Header, body, true}, err
}
