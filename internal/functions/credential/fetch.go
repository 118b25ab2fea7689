package credential

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"
	"golang.org/x/oauth2/jwt"

	"errand/internal/core/egress"
	"errand/internal/core/op"
	"errand/internal/core/store"
)

// assertionLifetime is short because Salesforce refuses a JWT that is good for more than a few minutes.
const assertionLifetime = 3 * time.Minute

// grantEndedError is a refusal that only a person's new consent can mend.
type grantEndedError struct{ reason string }

func (e *grantEndedError) Error() string { return e.reason }

// A grant asks the token endpoint once, with the client's secret in the given place.
type grant func(context.Context, oauth2.AuthStyle) (*oauth2.Token, error)

// fetch gets a token without a person.
func (s *Service) fetch(ctx context.Context, c *stored) (token, error) {
	ask := c.clientGrant
	switch {
	case c.Type == JWTBearer:
		ask = c.jwtGrant
	case c.Type == OAuth2User && c.token.Refresh == "":
		return token{}, &grantEndedError{"its token has expired or was refused, and the provider gave no refresh token"}
	case c.Type == OAuth2User:
		ask = c.refreshGrant
	}
	fresh, err := s.exchange(ctx, c, ask)
	switch {
	case err == nil:
		return fresh, nil
	case c.Type == OAuth2User && isRefusal(err):
		return fresh, &grantEndedError{c.explain(err)}
	}
	return fresh, c.errNoToken(err)
}

func (c *stored) errNoToken(err error) error {
	if blocked := egress.Blocked(err); blocked != nil {
		return op.Invalid("The token_url of the credential %s is not allowed: %v", c.Name, blocked)
	}
	return op.Errorf(op.CodeUpstream, "The credential %s got no token: %s", c.Name, c.explain(err))
}

func (c *stored) clientGrant(ctx context.Context, style oauth2.AuthStyle) (*oauth2.Token, error) {
	config := clientcredentials.Config{
		ClientID: c.ClientID, ClientSecret: c.secrets.ClientSecret, TokenURL: c.TokenURL, Scopes: c.Scopes, AuthStyle: style, EndpointParams: url.Values{},
	}
	for name, value := range c.Params {
		config.EndpointParams.Set(name, value)
	}
	return config.Token(ctx)
}

func (c *stored) jwtGrant(ctx context.Context, _ oauth2.AuthStyle) (*oauth2.Token, error) {
	config := jwt.Config{
		Email: c.Issuer, Subject: c.Subject, Audience: c.Audience, Scopes: c.Scopes, TokenURL: c.TokenURL, Expires: assertionLifetime,
		PrivateKey: []byte(c.secrets.PrivateKey), PrivateKeyID: c.KeyID, PrivateClaims: map[string]any{},
	}
	for name, value := range c.Params {
		config.PrivateClaims[name] = value
	}
	return config.TokenSource(ctx).Token()
}

// refreshGrant goes through clientcredentials, which unlike oauth2.Config can add the resource that MCP servers want.
func (c *stored) refreshGrant(ctx context.Context, style oauth2.AuthStyle) (*oauth2.Token, error) {
	config := clientcredentials.Config{
		ClientID: c.ClientID, ClientSecret: c.secrets.ClientSecret, TokenURL: c.TokenURL, AuthStyle: style,
		EndpointParams: url.Values{"grant_type": {"refresh_token"}, "refresh_token": {c.token.Refresh}},
	}
	if c.Resource != "" {
		config.EndpointParams.Set("resource", c.Resource)
	}
	return config.Token(ctx) // which keeps the old refresh token if the reply has none
}

var authStyles = map[string]oauth2.AuthStyle{"header": oauth2.AuthStyleInHeader, "body": oauth2.AuthStyleInParams}

// clientAuths lists the places to try for the client's secret. x/oauth2 would try both after any failure, even a
// timeout, and a provider that sees a refresh token twice revokes the grant.
func (c *stored) clientAuths() []string {
	switch known := cmp.Or(c.ClientAuth, c.token.ClientAuth); {
	case c.secrets.ClientSecret == "":
		return []string{"body"}
	case known != "":
		return []string{known}
	}
	return []string{"header", "body"}
}

func (s *Service) exchange(ctx context.Context, c *stored, ask grant) (_ token, err error) {
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	client := *s.Egress.Client(c.space, egress.Function)
	client.Timeout = fetchTimeout // the jwt package sends without the context
	ctx = context.WithValue(ctx, oauth2.HTTPClient, &client)
	for _, place := range c.clientAuths() {
		var given *oauth2.Token
		if given, err = ask(ctx, authStyles[place]); err == nil {
			return tokenOf(given, place)
		}
		if refused, _ := errors.AsType[*oauth2.RetrieveError](err); !isRefusal(err) || refused.ErrorCode == "invalid_grant" {
			break
		}
	}
	return token{}, err
}

func tokenOf(given *oauth2.Token, clientAuth string) (token, error) {
	t := token{Access: given.AccessToken, Refresh: given.RefreshToken, ClientAuth: clientAuth}
	if t.Access == "" {
		return t, errors.New("the reply has no access_token")
	}
	if !given.Expiry.IsZero() {
		t.RenewAt = store.At(given.Expiry.Add(-min(renewEarly, time.Until(given.Expiry)/10)))
	}
	return t, nil
}

// isRefusal tells a token endpoint's "no" from its being down or busy. GitHub and Slack say no with a 200.
func isRefusal(err error) bool {
	refused, ok := errors.AsType[*oauth2.RetrieveError](err)
	if !ok || refused.ErrorCode == "temporarily_unavailable" || refused.ErrorCode == "server_error" {
		return false
	}
	status := refused.Response.StatusCode
	return status == http.StatusBadRequest || status == http.StatusUnauthorized || status == http.StatusOK ||
		status == http.StatusForbidden && refused.ErrorCode != ""
}

// explain words a failure to get a token, with no secret in it. Only a reply's own error fields are quoted, since the
// rest may hold a token that errand has not seen.
func (c *stored) explain(err error) string {
	text := egress.Cause(err).Error()
	if refused, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		said := gjson.GetManyBytes(refused.Body, "error", "error_description", "message")
		reason := cmp.Or(refused.ErrorCode, said[0].Str) + " " + cmp.Or(refused.ErrorDescription, said[1].Str, said[2].Str)
		text = strings.TrimSpace(fmt.Sprintf("token_url answered HTTP %d %s", refused.Response.StatusCode, reason))
	}
	scrubbed := scrubberOf(c.sentSecrets()).Scrub([]byte(text))
	return fmt.Sprintf("%.400s", strings.Join(strings.FieldsFunc(strings.ToValidUTF8(string(scrubbed), ""), isBlank), " "))
}

func isBlank(r rune) bool { return r <= ' ' }
