package rest

import (
	"net/http"
	"net/url"

	"errand/internal/core/egress"
)

// SameServer tells whether host is the public URL's, or another name for it on loopback.
func SameServer(public *url.URL, host string) bool {
	return host == public.Host || egress.Loopback(public.Host) && egress.Loopback(host) && (&url.URL{Host: host}).Port() == public.Port()
}

// Origin is the public URL as this client spells it: OAuth clients take localhost and 127.0.0.1 for different servers.
func Origin(public *url.URL, r *http.Request) string {
	if SameServer(public, r.Host) {
		return public.Scheme + "://" + r.Host
	}
	return public.String()
}
