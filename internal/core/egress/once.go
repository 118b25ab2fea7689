package egress

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"sync/atomic"

	"golang.org/x/net/http2"
)

// atMostOnce is a transport that never sends again what a server may have acted on.
//
// Left alone, net/http repeats a GET, or any request with an Idempotency-Key, when a reused connection closes without
// an answer, and repeats any request after an HTTP/2 protocol error. Here a request gets another connection only when
// none of it was written, or when an HTTP/2 server says that it was not processed.
type atMostOnce struct {
	*http.Transport
	// protocolErrors counts HTTP/2 streams that servers reset that way. net/http does not say why it tries again,
	// and its other reasons (GOAWAY, REFUSED_STREAM) are safe.
	protocolErrors atomic.Int64
}

func newAtMostOnce(transport *http.Transport) *atMostOnce {
	t := &atMostOnce{Transport: transport}
	//nolint:staticcheck // http.HTTP2Config.CountError, its successor, is not called for a client's reset streams
	h2, _ := http2.ConfigureTransports(transport) // fails only for a transport that has been configured before
	h2.CountError = func(kind string) {           //nolint:staticcheck // as above
		if kind == "recv_rststream_PROTOCOL_ERROR" {
			t.protocolErrors.Add(1)
		}
	}
	return t
}

var errDropped = errors.New("the server dropped the connection without an answer")

// unansweredError is the failure of a request that was written.
type unansweredError struct{ error }

func (e unansweredError) Unwrap() error { return e.error }

// MayHaveArrived tells whether a failed request of a Function or Trusted client may have reached its server.
func MayHaveArrived(err error) bool {
	_, written := errors.AsType[unansweredError](err)
	return written
}

func (t *atMostOnce) RoundTrip(r *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancelCause(r.Context())
	d := &delivery{transport: t, cancel: cancel}
	r = r.WithContext(httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: d.gotConn, WroteHeaders: d.wroteHeaders}))
	response, err := t.Transport.RoundTrip(r)
	// Each turn uses up one stale connection, so this ends with the pool at the latest.
	for err != nil && ctx.Err() == nil && d.foundStale() && rewind(r) {
		response, err = t.Transport.RoundTrip(r)
	}
	if err == nil {
		response.Body = cancelOnClose{response.Body, cancel}
		return response, nil
	}
	cancel(nil)
	if errors.Is(context.Cause(ctx), errDropped) {
		err = errDropped
	}
	if d.written.Load() {
		err = unansweredError{err}
	}
	return nil, err
}

// rewind readies a request for another attempt, and tells whether it could.
func rewind(r *http.Request) bool {
	if r.GetBody == nil {
		return r.Body == nil || r.Body == http.NoBody
	}
	var err error
	r.Body, err = r.GetBody()
	return err == nil
}

// delivery follows one request through the connections that net/http tries for it.
type delivery struct {
	transport *atMostOnce
	cancel    context.CancelCauseFunc
	written   atomic.Bool

	// The rest is about the latest connection.
	multiplexed    bool
	protocolErrors int64
	// reused is the socket of an HTTP/1 connection that has been idle.
	reused atomic.Pointer[net.Conn]
}

func (d *delivery) gotConn(info httptrace.GotConnInfo) {
	protocolErrors := d.transport.protocolErrors.Load()
	socket, multiplexed := info.Conn, false
	if secure, ok := socket.(*tls.Conn); ok {
		socket, multiplexed = secure.NetConn(), secure.ConnectionState().NegotiatedProtocol == http2.NextProtoTLS
	}
	refused := d.multiplexed && protocolErrors == d.protocolErrors
	if d.written.Load() && !refused {
		d.cancel(errDropped)
		if !multiplexed { // HTTP/1 writes without looking at the context
			_ = socket.Close()
		}
		return
	}
	d.multiplexed, d.protocolErrors = multiplexed, protocolErrors
	d.written.Store(multiplexed) // HTTP/2 may give up on a request while it is still being written
	d.reused.Store(nil)
	if info.Reused && !multiplexed {
		d.reused.Store(&socket)
	}
}

// wroteHeaders runs while the end of an HTTP/1 request's head is still in a buffer: the last moment to hold it back.
func (d *delivery) wroteHeaders() {
	if socket := d.reused.Load(); socket != nil && closedByPeer(*socket) {
		_ = (*socket).Close()
		return
	}
	d.written.Store(true)
}

// foundStale tells, once, that the attempt failed on a reused connection before anything was written.
func (d *delivery) foundStale() bool { return !d.written.Load() && d.reused.Swap(nil) != nil }

type cancelOnClose struct {
	io.ReadCloser
	cancel context.CancelCauseFunc
}

func (b cancelOnClose) Close() error {
	defer b.cancel(nil)
	return b.ReadCloser.Close()
}
