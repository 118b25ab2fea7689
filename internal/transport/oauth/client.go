package oauth

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode"

	"errand/internal/base/fit"
	"errand/internal/core/egress"
	"errand/internal/core/op"
	"errand/internal/core/secret"
	"errand/internal/core/store"
)

const (
	// unusedLife is how long a registration waits for its first consent.
	unusedLife            = 30 * 24 * time.Hour
	registrationsEachHour = 1000
	maxRedirects          = 20
	maxRedirectLength     = 500
)

// client is what a client says of itself, in a registration or a metadata document.
type client struct {
	ID           string   `json:"client_id"`
	Name         string   `json:"client_name"`
	RedirectURIs []string `json:"redirect_uris"`
}

// tidy drops what is unusable and carries on, since real clients list more than we support.
func (c *client) tidy() error {
	c.Name, _ = fit.Text(strings.Join(strings.FieldsFunc(c.Name, func(r rune) bool { return !unicode.IsPrint(r) || r == ' ' }), " "), 80)
	c.Name = cmp.Or(c.Name, "Unnamed client")
	c.RedirectURIs = slices.DeleteFunc(c.RedirectURIs, func(uri string) bool { return !usableRedirect(uri) })
	if len(c.RedirectURIs) == 0 || len(c.RedirectURIs) > maxRedirects {
		return refuse("invalid_redirect_uri", "redirect_uris needs 1 to %d addresses that are https, http on loopback, or an app's own scheme", maxRedirects)
	}
	return nil
}

func usableRedirect(uri string) bool {
	u, err := url.Parse(uri)
	if err != nil || len(uri) > maxRedirectLength || strings.Contains(uri, "#") || u.User != nil || u.Opaque != "" {
		return false
	}
	switch u.Scheme {
	case "https":
		return u.Host != ""
	case "http":
		return egress.Loopback(u.Host)
	case "", "javascript", "vbscript", "data", "blob", "file", "filesystem", "about", "view-source", "ws", "wss", "ftp":
		return false
	}
	return true
}

// allows ignores the port on loopback, which a native client picks anew each time.
func (c *client) allows(uri string) bool {
	portless := func(uri string) string {
		u, err := url.Parse(uri)
		if err != nil || u.Scheme != "http" {
			return uri
		}
		u.Host, u.Path = u.Hostname(), cmp.Or(u.Path, "/")
		return u.String()
	}
	return usableRedirect(uri) && slices.ContainsFunc(c.RedirectURIs, func(own string) bool { return portless(own) == portless(uri) })
}

type registration struct {
	client
	IssuedAt      int64    `json:"client_id_issued_at"`
	AuthMethod    string   `json:"token_endpoint_auth_method"`
	GrantTypes    []string `json:"grant_types"`
	ResponseTypes []string `json:"response_types"`
}

func (registration) StatusCode() int { return http.StatusCreated }

// register is RFC 7591. Every client is registered as a public one, whatever it asks.
func (s *Server) register(r *http.Request) (any, error) {
	var c client
	if err := json.NewDecoder(r.Body).Decode(&c); err != nil {
		return nil, refuse("invalid_client_metadata", "The body must be a JSON object with redirect_uris, of at most %d bytes", maxRequest)
	}
	if err := c.tidy(); err != nil {
		return nil, err
	}
	c.ID = "client_" + secret.Hash(fmt.Sprintf("%q %q", c.Name, c.RedirectURIs))[:32]
	if _, err := s.registered(r.Context(), c.ID); err != nil {
		if err := s.Access.Throttle(r.Context(), "new OAuth clients", registrationsEachHour, time.Hour); err != nil {
			return nil, err
		}
	}
	_, err := s.DB.Exec(r.Context(), `
		INSERT INTO oauth_clients (id, name, redirect_uris, expires_at) VALUES ($1, $2, $3, $4)
		ON CONFLICT (id) DO UPDATE SET expires_at = $4 WHERE oauth_clients.expires_at IS NOT NULL`,
		c.ID, c.Name, store.JSON(&c.RedirectURIs), store.In(unusedLife))
	return registration{c, time.Now().Unix(), noSecret[0], grantTypes, responseTypes}, err
}

// PurgeUnused deletes the registrations that nobody consented to.
func (s *Server) PurgeUnused(ctx context.Context) error {
	return s.DB.Purge(ctx, "oauth_clients", "expires_at < $1", store.Now())
}

func (s *Server) registered(ctx context.Context, id string) (client, error) {
	return store.One(ctx, s.DB, func(c *client) []any { return []any{&c.ID, &c.Name, store.JSON(&c.RedirectURIs)} },
		`SELECT id, name, redirect_uris FROM oauth_clients WHERE id = $1`, id)
}

// documentHost is the host that vouches for a client whose id is a URL, or empty.
func documentHost(id string) string {
	u, err := url.Parse(id)
	if err != nil || len(u.Path) < 2 || u.User != nil || u.Fragment != "" || u.Scheme != "https" && (u.Scheme != "http" || !egress.Loopback(u.Host)) {
		return ""
	}
	return u.Host
}

func (s *Server) findClient(ctx context.Context, id string) (client, error) {
	if documentHost(id) != "" && s.ClientDocuments {
		c, err := s.fetchDocument(ctx, id)
		if err != nil {
			return c, op.Invalid("The client's metadata document cannot be used: %v", err)
		}
		return c, nil
	}
	c, err := s.registered(ctx, strings.ToValidUTF8(strings.ReplaceAll(id, "\x00", "?"), "?"))
	return c, store.OrNotFound(err, "This server does not know the client. Remove the connection in the client, and add it again")
}

func (s *Server) fetchDocument(ctx context.Context, id string) (c client, err error) {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	r, err := http.NewRequestWithContext(ctx, http.MethodGet, id, nil)
	if err != nil {
		return c, err
	}
	r.Header.Set("Accept", "application/json")
	resp, err := s.Fetcher.Do(r) //nolint:bodyclose // ReadBody closes it
	if err != nil {
		return c, err
	}
	body, err := egress.ReadBody(resp, maxRequest)
	switch {
	case err != nil:
		return c, err
	case resp.StatusCode != http.StatusOK:
		return c, fmt.Errorf("HTTP %d", resp.StatusCode)
	case json.Unmarshal(body, &c) != nil || c.ID != id:
		return c, fmt.Errorf("it is not JSON whose client_id is %s", id)
	}
	return c, c.tidy()
}
