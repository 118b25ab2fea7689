//go:build !unix

package egress

import "net"

// closedByPeer leaves it to net/http's own reader to notice, since this system has no way to look without waiting.
func closedByPeer(net.Conn) bool { return false }
