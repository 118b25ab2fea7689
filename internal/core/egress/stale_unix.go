//go:build unix

package egress

import (
	"errors"
	"net"
	"syscall"
)

// closedByPeer looks at an idle socket without reading from it. Anything that waits there is the server's goodbye,
// which net/http's own reader may not have been scheduled to see yet.
func closedByPeer(socket net.Conn) bool {
	tcp, direct := socket.(*net.TCPConn)
	if !direct { // a tunnel through a proxy over TLS
		return false
	}
	raw, err := tcp.SyscallConn()
	if err != nil {
		return true
	}
	var peekErr error
	err = raw.Control(func(fd uintptr) {
		var one [1]byte
		_, _, peekErr = syscall.Recvfrom(int(fd), one[:], syscall.MSG_PEEK) // Go's sockets do not block
	})
	return err != nil || !errors.Is(peekErr, syscall.EAGAIN)
}
