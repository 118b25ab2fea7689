package rest

import (
	"net/http"
	"net/netip"
	"net/url"
)

// Loopback tells whether a host, with or without a port, names this machine.
func Loopback(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	addr, _ := netip.ParseAddr(name)
	return name == "localhost" || addr.IsLoopback()
}

// SameServer tells whether host is the public URL's, or another name for it on loopback.
func SameServer(public *url.URL, host string) bool {
	return host == public.Host || Loopback(public.Host) && Loopback(host) && (&url.URL{Host: host}).Port() == public.Port()
}

// Origin is the public URL as this client spells it: OAuth clients take localhost and 127.0.0.1 for different servers.
func Origin(public *url.URL, r *http.Request) string {
	if SameServer(public, r.Host) {
		return public.Scheme + "://" + r.Host
	}
	return public.String()
}
