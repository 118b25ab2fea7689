package rest

import (
	"io"
	"net"
	"net/http"
	"time"
)

const (
	// bodyPatience is the longest that a request's body may pause.
	bodyPatience = 30 * time.Second
	// patiencePerByte is what each byte of a body earns back, so a body must average 1 kB a second.
	patiencePerByte = time.Millisecond
	// replyPatience is the longest that a client may take over each replyChunk of a reply.
	replyPatience = time.Minute
	replyChunk    = 256 << 10
)

// CutStalledBodies ends a request whose body stops arriving, or only trickles.
// Time in which the handler does not read, as when it waits for memory, is not held against the client.
func CutStalledBodies(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.ContentLength == 0 {
			next.ServeHTTP(w, r)
			return
		}
		body := &timedBody{ReadCloser: r.Body, control: http.NewResponseController(w), patience: bodyPatience}
		body.allow(bodyPatience) // net/http itself reads what a handler leaves unread
		timed := *r
		timed.Body = body
		next.ServeHTTP(w, &timed)
	})
}

type timedBody struct {
	io.ReadCloser
	control  *http.ResponseController
	patience time.Duration
	// ended is set at the body's end. From then on a deadline would cancel the request's context.
	ended bool
}

func (b *timedBody) allow(wait time.Duration) {
	_ = b.control.SetReadDeadline(time.Now().Add(wait)) // a writer that has no deadlines goes without
}

func (b *timedBody) Read(into []byte) (int, error) {
	if b.ended {
		return b.ReadCloser.Read(into)
	}
	started := time.Now()
	b.allow(b.patience)
	n, err := b.ReadCloser.Read(into)
	b.patience = min(b.patience-time.Since(started)+time.Duration(n)*patiencePerByte, bodyPatience)
	b.ended = err != nil
	return n, err
}

// CutStalledReaders closes the connections of clients that stop reading a reply.
func CutStalledReaders(listener net.Listener) net.Listener { return timedListener{listener} }

type timedListener struct{ net.Listener }

func (l timedListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if tcp, ok := conn.(*net.TCPConn); ok {
		return timedConn{tcp, tcp}, nil
	}
	return conn, err
}

type timedConn struct {
	net.Conn
	tcp *net.TCPConn
}

// CloseWrite lets net/http deliver a refusal to a client that is still sending.
func (c timedConn) CloseWrite() error { return c.tcp.CloseWrite() }

func (c timedConn) Write(data []byte) (written int, err error) {
	for written < len(data) && err == nil {
		_ = c.SetWriteDeadline(time.Now().Add(replyPatience)) // fails only on a closed connection, as the write will
		var n int
		n, err = c.Conn.Write(data[written:min(written+replyChunk, len(data))])
		written += n
	}
	return written, err
}
