// Package dashboard serves /app. It is a transport like the others: it turns
// forms into calls through the gate and results into pages, and holds no rules.
//
// The mode is part of the address (/app/test/…), not of the session, so a form
// always acts in the mode that its page showed, whatever other tabs are doing.
package dashboard

import (
	"context"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"errand/internal/core/op"
)

const (
	liveBase = "/app"
	testBase = "/app/test"
)

// Dashboard is the pages of one server.
type Dashboard struct {
	// SSO offers single sign-on on the sign-in page.
	SSO          bool
	Gate         *op.Gate
	Authenticate func(ctx context.Context, token string) (*op.Caller, error)
	PublicURL    *url.URL
	Version      string
	// Providers tell the settings page what the operator has set.
	Providers []Provider

	// terms are read from the schemas when a message first needs them.
	terms func() map[string]term
}

// Provider is one outside service or server setting. It holds no credential.
type Provider struct {
	Name, Purpose string
	// Value is empty if it is not set.
	Value string
	Flags string
}

// Mount adds the dashboard's routes.
func (d *Dashboard) Mount(mux *http.ServeMux) {
	d.terms = sync.OnceValue(func() map[string]term { return termsOf(d.Gate) })
	pages := http.NewServeMux()
	for pattern, h := range openRoutes() {
		pages.Handle(under(liveBase, pattern), d.serve(liveBase, h))
	}
	for pattern, h := range memberRoutes() {
		for _, base := range []string{liveBase, testBase} {
			pages.Handle(under(base, pattern), d.serve(base, signedIn(h)))
		}
	}
	pages.HandleFunc("GET /app/static/{file}", serveAsset)

	sameOrigin := http.NewCrossOriginProtection()
	_ = sameOrigin.AddTrustedOrigin(d.PublicURL.String()) // it was checked at the start; a proxy may rewrite Host
	sameOrigin.SetDenyHandler(d.serve(liveBase, func(*visit) error {
		return op.Errorf(op.CodeInsufficientScope, "This form was sent from another site, so nothing was done")
	}))
	guarded := withSafeHeaders(sameOrigin.Handler(pages))
	mux.Handle(liveBase, guarded)
	mux.Handle(liveBase+"/", guarded)
	mux.Handle("GET /{$}", http.RedirectHandler(liveBase, http.StatusFound))
	mux.Handle("GET /favicon.ico", http.RedirectHandler(liveBase+"/static/icon.svg", http.StatusFound))
}

func under(base, pattern string) string {
	method, path, _ := strings.Cut(pattern, " ")
	return method + " " + base + path
}

const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"form-action 'self'; frame-ancestors 'none'; base-uri 'none'"

func withSafeHeaders(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", contentPolicy)
		// With no-referrer, browsers would send forms with "Origin: null", which looks like another site.
		header.Set("Referrer-Policy", "same-origin")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("X-Frame-Options", "DENY")
		header.Set("Cache-Control", "no-store")
		next.ServeHTTP(w, r)
	})
}
