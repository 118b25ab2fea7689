package credential

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"errand/internal/core/egress"
	"errand/internal/core/op"
)

// Transport sends requests through the address guard, each at most once, signed with one credential.
// It follows changes to that credential, so it may be kept. A request's body needs GetBody.
//
// When the credential is what fails, the error is an *op.Error, and nothing has been carried out.
type Transport struct {
	service *Service
	next    http.RoundTripper
	entry   *entry // nil for no credential
}

// Transport signs with the named credential, or with none if the name is empty.
// Recordings need no credential, so in test mode none is looked up.
func (s *Service) Transport(space op.Space, name string) *Transport {
	t := &Transport{service: s, next: s.Egress.Client(space, egress.Function).Transport}
	if name != "" && !space.Test() {
		t.entry = s.cache.entry(space, name)
	}
	return t
}

// Scrub masks the credential's secrets and tokens in what a server sent back.
func (t *Transport) Scrub(b []byte) []byte {
	if t.entry == nil || t.entry.scrubber.Load() == nil {
		return b
	}
	return t.entry.scrubber.Load().Scrub(b)
}

// RoundTrip sends the request. A 401 for a fetched token gets one new token and one more try: the server did nothing.
func (t *Transport) RoundTrip(r *http.Request) (*http.Response, error) {
	if t.entry == nil {
		return t.next.RoundTrip(r)
	}
	if r.Body != nil {
		defer r.Body.Close() // each attempt sends a copy
	}
	c, err := t.service.load(r.Context(), t.entry, trustFor)
	if err == nil {
		err = c.admit(r)
	}
	if err == nil && c.Type.fetchesTokens() && !c.token.usable() {
		c, err = t.service.renew(r.Context(), t.entry, c.token.Access)
	}
	if err != nil {
		return nil, err
	}
	response, err := t.send(c, r)
	if err != nil || response.StatusCode != http.StatusUnauthorized || !c.Type.fetchesTokens() {
		return response, err
	}
	_ = response.Body.Close()
	if c, err = t.service.renew(r.Context(), t.entry, c.token.Access); err != nil {
		return nil, err
	}
	return t.send(c, r)
}

func (t *Transport) send(c *stored, r *http.Request) (*http.Response, error) {
	if err := c.admit(r); err != nil { // a renewal may bring a newer version, with other origins
		return nil, err
	}
	body := r.GetBody
	switch {
	case r.Body == nil || r.Body == http.NoBody:
		body = func() (io.ReadCloser, error) { return r.Body, nil }
	case body == nil:
		return nil, errors.New("a request whose body cannot be read twice cannot be signed")
	}
	signed, err := c.sign(r, body)
	if err != nil {
		return nil, err
	}
	return t.next.RoundTrip(signed)
}

// admit refuses a request that the credential may not go with. A Host header counts too: behind one address,
// it can choose another party's server.
func (c *stored) admit(r *http.Request) error {
	if c.Status == NeedsSecret {
		return op.Errorf(op.CodeUnavailable, "The credential %s needs its secret again: %s", c.Name, c.Problem)
	}
	if r.Host != "" {
		if err := c.checkOrigin(&url.URL{Scheme: r.URL.Scheme, Host: r.Host}); err != nil {
			return err
		}
	}
	return c.checkOrigin(r.URL)
}

func (c *stored) checkOrigin(u *url.URL) error {
	if origin := Origin(u); !slices.Contains(c.Origins, origin) {
		return op.Invalid("The credential %s is not for %.200s: it is sent only to %s", c.Name, origin, strings.Join(c.Origins, ", "))
	}
	return nil
}

// Check tells why requests to a URL could not use the named credential. An empty name, and test mode, need none.
func (s *Service) Check(ctx context.Context, space op.Space, name, target string) error {
	if name == "" || space.Test() {
		return nil
	}
	c, err := find(ctx, s.DB, space, name, "")
	if err != nil {
		return err
	}
	u, err := url.Parse(target)
	if err != nil {
		return op.Invalid("%v", egress.Cause(err))
	}
	return c.checkOrigin(u)
}
