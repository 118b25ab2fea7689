package egress

import (
	"bytes"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httptrace"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/net/http2"
	"golang.org/x/net/http2/hpack"
)

// clientOf is a Function client that trusts the test server's certificate.
func clientOf(t *testing.T, server *httptest.Server) *http.Client {
	e := New(Settings{AllowNet: loopback})
	t.Cleanup(e.Close)
	t.Cleanup(server.Close)
	client := e.Client(live, Function)
	if server.TLS != nil {
		client.Transport.(*atMostOnce).TLSClientConfig.RootCAs = server.Client().Transport.(*http.Transport).TLSClientConfig.RootCAs
	}
	return client
}

func send(t *testing.T, client *http.Client, method, url string, trace *httptrace.ClientTrace) error {
	var body io.Reader
	if method == http.MethodPost {
		body = strings.NewReader("amount=20")
	}
	r, _ := http.NewRequestWithContext(httptrace.WithClientTrace(t.Context(), trace), method, url, body)
	r.Header.Set("Idempotency-Key", "k1")
	response, err := client.Do(r)
	if err == nil {
		_, err = ReadBody(response, 100)
	}
	return err
}

func eachHTTP1(t *testing.T, handler http.HandlerFunc, test func(t *testing.T, server *httptest.Server, method string)) {
	for scheme, start := range map[string]func(http.Handler) *httptest.Server{"http": httptest.NewServer, "https": httptest.NewTLSServer} {
		for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodDelete} {
			t.Run(scheme+" "+method, func(t *testing.T) { test(t, start(handler), method) })
		}
	}
}

func TestADroppedRequestIsNotSentAgain(t *testing.T) {
	var dropped atomic.Int32
	eachHTTP1(t, func(_ http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/drop" {
			dropped.Add(1)
			panic(http.ErrAbortHandler)
		}
	}, func(t *testing.T, server *httptest.Server, method string) {
		client := clientOf(t, server)
		if err := send(t, client, method, server.URL, new(httptrace.ClientTrace)); err != nil {
			t.Fatal(err)
		}
		reused := false
		err := send(t, client, method, server.URL+"/drop", &httptrace.ClientTrace{GotConn: func(c httptrace.GotConnInfo) { reused = reused || c.Reused }})
		if got := dropped.Swap(0); got != 1 || !reused || !MayHaveArrived(err) {
			t.Errorf("it arrived %d times, reused a connection: %v, and failed with %v", got, reused, err)
		}
	})
}

func TestAConnectionThatClosesBeforeTheWriteFailsNoRequest(t *testing.T) {
	var arrived atomic.Int32
	eachHTTP1(t, func(http.ResponseWriter, *http.Request) { arrived.Add(1) }, func(t *testing.T, server *httptest.Server, method string) {
		client := clientOf(t, server)
		closeOnceChosen := &httptrace.ClientTrace{GotConn: func(c httptrace.GotConnInfo) {
			if c.Reused {
				server.CloseClientConnections()
			}
		}}
		for range 10 {
			if err := send(t, client, method, server.URL, closeOnceChosen); err != nil {
				t.Fatal(err)
			}
		}
		if got := arrived.Swap(0); got != 10 {
			t.Errorf("%d of 10 requests arrived", got)
		}
	})
}

func TestARefusedConnectionSentNothing(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	client := clientOf(t, server)
	server.Close()
	err := send(t, client, http.MethodPost, server.URL, new(httptrace.ClientTrace))
	if _, isDial := errors.AsType[*net.OpError](err); !isDial || MayHaveArrived(err) {
		t.Errorf("got %v", err)
	}
}

// newHTTP2Server answers 200 to each request but the second, which it hands to second.
func newHTTP2Server(arrived *atomic.Int32, second func(f *http2.Framer, stream uint32) error) *httptest.Server {
	var ok bytes.Buffer
	_ = hpack.NewEncoder(&ok).WriteField(hpack.HeaderField{Name: ":status", Value: "200"})
	server := httptest.NewUnstartedServer(nil)
	server.TLS = &tls.Config{NextProtos: []string{"h2"}}
	server.Config.TLSNextProto = map[string]func(*http.Server, *tls.Conn, http.Handler){"h2": func(_ *http.Server, c *tls.Conn, _ http.Handler) {
		_, _ = io.CopyN(io.Discard, c, int64(len(http2.ClientPreface)))
		framer := http2.NewFramer(c, c)
		for err := framer.WriteSettings(); err == nil; {
			var frame http2.Frame
			if frame, err = framer.ReadFrame(); err != nil || frame.Header().Type != http2.FrameHeaders {
				continue
			}
			if stream := frame.Header().StreamID; arrived.Add(1) == 2 {
				err = second(framer, stream)
			} else {
				err = framer.WriteHeaders(http2.HeadersFrameParam{StreamID: stream, BlockFragment: ok.Bytes(), EndHeaders: true, EndStream: true})
			}
		}
	}}
	server.StartTLS()
	return server
}

func TestHTTP2RepeatsOnlyWhatTheServerDidNotProcess(t *testing.T) {
	reset := func(code http2.ErrCode) func(*http2.Framer, uint32) error {
		return func(f *http2.Framer, stream uint32) error { return f.WriteRSTStream(stream, code) }
	}
	for name, c := range map[string]struct {
		second   func(*http2.Framer, uint32) error
		repeated bool
	}{
		"protocol error": {reset(http2.ErrCodeProtocol), false},
		"internal error": {reset(http2.ErrCodeInternal), false},
		"closed":         {func(*http2.Framer, uint32) error { return io.EOF }, false},
		"refused":        {reset(http2.ErrCodeRefusedStream), true},
		"going away":     {func(f *http2.Framer, stream uint32) error { return f.WriteGoAway(stream-2, http2.ErrCodeNo, nil) }, true},
	} {
		for _, method := range []string{http.MethodGet, http.MethodPost} {
			t.Run(name+" "+method, func(t *testing.T) {
				var arrived atomic.Int32
				server := newHTTP2Server(&arrived, c.second)
				client := clientOf(t, server)
				defer server.CloseClientConnections()
				if err := send(t, client, method, server.URL, new(httptrace.ClientTrace)); err != nil {
					t.Fatal(err)
				}
				err := send(t, client, method, server.URL, new(httptrace.ClientTrace))
				if repeated := arrived.Load() > 2; repeated != c.repeated || repeated != (err == nil) || !repeated && !MayHaveArrived(err) {
					t.Errorf("%d requests arrived; the second gave %v", arrived.Load(), err)
				}
			})
		}
	}
}
