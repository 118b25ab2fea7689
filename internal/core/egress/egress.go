// Package egress is the only way out to the network. It guards the address
// really dialled (guard.go), pools connections, keeps writes from being
// repeated (once.go), and gives test mode recordings instead.
package egress

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"strings"
	"time"

	"errand/internal/core/op"
	"errand/internal/core/tracing"
)

// Purpose decides which addresses a request may reach.
type Purpose int

const (
	// Function is for URLs that users configure: functions and webhooks. It follows no redirect, and sends
	// each request at most once.
	Function Purpose = iota
	// Crawl is for pages. It follows redirects, each one guarded.
	Crawl
	// Trusted is for hosts that the operator named, such as the model's. Otherwise it is like Function.
	Trusted
)

// Settings open private ranges.
type Settings struct {
	AllowNet      []netip.Prefix `placeholder:"CIDR" help:"Private range that functions and webhooks may reach. Repeatable."`
	AllowCrawlNet []netip.Prefix `placeholder:"CIDR" help:"Private range that research may reach. Repeatable."`
}

// ErrNoRecording is the failure of a test-mode request that no recording answers.
var ErrNoRecording = errors.New("no_recording")

// Egress hands out HTTP clients. Callers set their own deadlines, and read
// bodies with ReadBody; the limits here are only a backstop.
type Egress struct {
	// Recordings answers every request of a test space. Set it before the first request.
	Recordings func(op.Space) http.RoundTripper

	live [Trusted + 1]*http.Client
	// crawl and trusted are the pools themselves, which tell no host of a trace.
	crawl, trusted http.RoundTripper
}

// New makes the pools.
func New(s Settings) *Egress {
	e := &Egress{crawl: newTransport(&guard{s.AllowCrawlNet, "--allow-crawl-net"}), trusted: newAtMostOnce(newTransport(nil))}
	e.live[Function] = newClient(Function, newAtMostOnce(newTransport(&guard{s.AllowNet, "--allow-net"})))
	e.live[Crawl] = newClient(Crawl, e.crawl)
	e.live[Trusted] = newClient(Trusted, e.trusted)
	return e
}

// Client gives the client for a space. It is shared: copy it to change it.
func (e *Egress) Client(space op.Space, p Purpose) *http.Client {
	if !space.Test() {
		return e.live[p]
	}
	if e.Recordings == nil {
		return newClient(p, roundTripper(func(*http.Request) (*http.Response, error) { return nil, ErrNoRecording }))
	}
	return newClient(p, e.Recordings(space))
}

// CrawlTrusting gives a live Crawl client that also trusts one site, which the operator named.
func (e *Egress) CrawlTrusting(site *url.URL) *http.Client {
	return newClient(Crawl, roundTripper(func(r *http.Request) (*http.Response, error) {
		if strings.EqualFold(r.URL.Host, site.Host) {
			return e.trusted.RoundTrip(r)
		}
		return e.crawl.RoundTrip(r)
	}))
}

// Close drops the idle connections.
func (e *Egress) Close() {
	for _, client := range e.live {
		client.CloseIdleConnections()
	}
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func newClient(p Purpose, transport http.RoundTripper) *http.Client {
	client := &http.Client{Transport: tracing.Transport(transport, p != Crawl)}
	if p != Crawl {
		client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	}
	return client
}

func newTransport(g *guard) *http.Transport {
	dialer := &net.Dialer{Timeout: 10 * time.Second}
	transport := &http.Transport{
		DialContext:            dialer.DialContext,
		ForceAttemptHTTP2:      true,
		MaxIdleConns:           1024,
		MaxIdleConnsPerHost:    op.MaxCallsPerCaller,
		IdleConnTimeout:        90 * time.Second,
		TLSHandshakeTimeout:    10 * time.Second,
		MaxResponseHeaderBytes: 256 << 10,
	}
	if g == nil {
		// Only here: through a proxy the guard would see the proxy's address, not the target's.
		transport.Proxy = http.ProxyFromEnvironment
	} else {
		dialer.Control = g.control
	}
	return transport
}

// Cause is a client's error without the request's URL, which may hold a credential, and without Go's "dial tcp" and "EOF".
func Cause(err error) error {
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err
	}
	if failed, ok := errors.AsType[*net.OpError](err); ok {
		return networkError{failed}
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return closedEarly{err}
	}
	return err
}

type closedEarly struct{ cause error }

func (e closedEarly) Unwrap() error { return e.cause }
func (closedEarly) Error() string   { return "the server closed the connection too early" }

// networkError says what went wrong, and leaves out the socket operation that found it.
type networkError struct{ failed *net.OpError }

func (e networkError) Unwrap() error { return e.failed }

// Timeout is for os.IsTimeout, which does not unwrap.
func (e networkError) Timeout() bool { return e.failed.Timeout() }

func (e networkError) Error() string {
	if lookup, ok := errors.AsType[*net.DNSError](e.failed); ok {
		return lookup.Name + ": " + lookup.Err
	}
	if call, ok := errors.AsType[*os.SyscallError](e.failed); ok {
		return call.Err.Error()
	}
	return e.failed.Err.Error()
}

// TooLargeError is a body past its limit, counted after decompression.
type TooLargeError struct{ Limit int64 }

func (e *TooLargeError) Error() string {
	return fmt.Sprintf("the reply is over the limit of %d bytes", e.Limit)
}

// ReadBody reads and closes a reply's body, refusing one of more than limit bytes.
func ReadBody(resp *http.Response, limit int64) ([]byte, error) {
	defer resp.Body.Close()
	if resp.ContentLength > limit {
		return nil, &TooLargeError{limit}
	}
	const trustedLength = 1 << 20 // a claimed length costs nothing to send
	body := bytes.NewBuffer(make([]byte, 0, min(max(resp.ContentLength, 0), trustedLength)+bytes.MinRead))
	if _, err := body.ReadFrom(io.LimitReader(resp.Body, limit+1)); err != nil {
		return nil, err
	}
	if int64(body.Len()) > limit {
		return nil, &TooLargeError{limit}
	}
	return body.Bytes(), nil
}
