package egress

import (
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"syscall"

	"code.dny.dev/ssrf"
)

// BlockedError is a connection that the address guard refused.
type BlockedError struct {
	Addr netip.Addr
	// Flag is the setting that would allow it.
	Flag string
}

func (e *BlockedError) Error() string {
	return fmt.Sprintf("%s is a private or reserved address (the operator can allow it with %s)", e.Addr, e.Flag)
}

// Blocked finds the guard's refusal in a request's error, or returns nil.
func Blocked(err error) *BlockedError {
	blocked, _ := errors.AsType[*BlockedError](err)
	return blocked
}

// guard admits public addresses and the ranges that the operator opened.
type guard struct {
	allowed []netip.Prefix
	flag    string
}

var public = ssrf.New(ssrf.WithAnyPort())

func (g guard) check(target netip.AddrPort) error {
	addr := target.Addr().Unmap().WithZone("")
	if slices.ContainsFunc(g.allowed, func(p netip.Prefix) bool { return p.Contains(addr) }) {
		return nil
	}
	network := "tcp6"
	if addr.Is4() {
		network = "tcp4"
	}
	if public.Safe(network, netip.AddrPortFrom(addr, target.Port()).String(), nil) != nil {
		return &BlockedError{addr, g.flag}
	}
	return nil
}

// control runs after name resolution, on the address about to be dialled, so
// neither DNS nor a redirect gets round it.
func (g guard) control(_, address string, _ syscall.RawConn) error {
	target, err := netip.ParseAddrPort(address)
	if err != nil {
		return err
	}
	return g.check(target)
}

// Loopback tells whether a host, with or without a port, names this machine.
func Loopback(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	addr, _ := netip.ParseAddr(name)
	return name == "localhost" || addr.IsLoopback()
}
