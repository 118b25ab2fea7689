package rest_test

import (
	"bufio"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"errand/internal/transport/rest"
)

// pipeListener serves in-memory connections, on which time can be simulated.
type pipeListener chan net.Conn

func (l pipeListener) Accept() (net.Conn, error) {
	if conn, open := <-l; open {
		return conn, nil
	}
	return nil, net.ErrClosed
}
func (l pipeListener) Close() error { close(l); return nil }
func (pipeListener) Addr() net.Addr { return &net.TCPAddr{} }

func TestABodyMustKeepArriving(t *testing.T) {
	for name, tc := range map[string]struct {
		piece        int
		pause, think time.Duration
		want         int
	}{
		"slow but steady":           {20_000, 15 * time.Second, 0, http.StatusOK},
		"the handler is not ready":  {100_000, 0, 5 * time.Minute, http.StatusOK},
		"stalled":                   {20_000, time.Minute, 0, http.StatusBadRequest},
		"a byte every five seconds": {1, 5 * time.Second, 0, http.StatusBadRequest},
	} {
		synctest.Test(t, func(t *testing.T) {
			server := &http.Server{Handler: rest.CutStalledBodies(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				time.Sleep(tc.think)
				_, err := io.ReadAll(r.Body)
				time.Sleep(tc.think)
				if err != nil || r.Context().Err() != nil {
					w.WriteHeader(http.StatusBadRequest)
				}
			}))}
			listener := make(pipeListener)
			go func() { _ = server.Serve(listener) }()
			client, accepted := net.Pipe()
			listener <- accepted
			go func() {
				_, err := io.WriteString(client, "POST / HTTP/1.1\r\nHost: a\r\nContent-Length: 100000\r\n\r\n")
				for sent := 0; err == nil && sent < 100_000; sent += tc.piece {
					_, err = io.WriteString(client, strings.Repeat("x", tc.piece))
					time.Sleep(tc.pause)
				}
			}()
			reply, err := http.ReadResponse(bufio.NewReader(client), nil)
			if err != nil || reply.Body.Close() != nil || reply.StatusCode != tc.want {
				t.Errorf("%s: got %+v, %v", name, reply, err)
			}
			_, _ = client.Close(), server.Close()
			time.Sleep(time.Hour)
		})
	}
}
