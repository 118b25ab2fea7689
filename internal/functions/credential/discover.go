package credential

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"errand/internal/core/egress"
	"errand/internal/core/op"
)

// discover completes an oauth2_user definition from its resource, as the MCP specification describes: the server
// names its authorization server, which lists its endpoints and may register errand as a client.
func (s *Service) discover(ctx context.Context, space op.Space, d *Definition) error {
	resource, ok := parseHTTP(d.Resource)
	if !ok {
		return op.Invalid("resource must be an http or https URL with no password in it").With("field", "resource")
	}
	if d.Origins == nil {
		d.Origins = []string{Origin(resource)}
	}
	if d.AuthorizationURL != "" && d.TokenURL != "" && d.ClientID != "" {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	client := s.Egress.Client(space, egress.Function)
	server, err := findAuthorizationServer(ctx, client, resource, d)
	if err == nil && d.ClientID == "" {
		err = register(ctx, client, server, s.redirectURL(d.Name), d)
	}
	if blocked := egress.Blocked(err); blocked != nil {
		return op.Invalid("The resource or its authorization server is not allowed: %v", blocked).With("field", "resource")
	}
	if err != nil {
		return op.Errorf(op.CodeUpstream, "Could not find out how to sign in to %s: %.400v", Origin(resource), egress.Cause(err))
	}
	return nil
}

func findAuthorizationServer(ctx context.Context, client *http.Client, resource *url.URL, d *Definition) (*oauthex.AuthServerMeta, error) {
	challenge, err := challengeOf(ctx, client, resource)
	if err != nil {
		return nil, err
	}
	issuer, scopes := Origin(resource), strings.Fields(challenge["scope"]) // older servers are their own issuers
	if described := describeResource(ctx, client, resource, challenge["resource_metadata"]); described != nil {
		issuer, d.Resource = described.AuthorizationServers[0], described.Resource
		if len(scopes) == 0 {
			scopes = described.ScopesSupported
		}
	}
	server, err := auth.GetAuthServerMetadata(ctx, issuer, client)
	switch {
	case err != nil:
		return nil, err
	case server == nil:
		return nil, errors.New("it publishes no OAuth metadata; give authorization_url, token_url and client_id")
	case !slices.Contains(server.CodeChallengeMethodsSupported, "S256"):
		return nil, errors.New("its authorization server does not support PKCE")
	}
	const asksForRefreshToken = "offline_access"
	if slices.Contains(server.ScopesSupported, asksForRefreshToken) && !slices.Contains(scopes, asksForRefreshToken) {
		scopes = append(scopes, asksForRefreshToken)
	}
	if d.Scopes == nil {
		d.Scopes = scopes
	}
	d.AuthorizationURL, d.TokenURL = cmp.Or(d.AuthorizationURL, server.AuthorizationEndpoint), cmp.Or(d.TokenURL, server.TokenEndpoint)
	return server, nil
}

// challengeOf gives the parameters with which an MCP server turns away a request that has no token.
func challengeOf(ctx context.Context, client *http.Client, resource *url.URL) (map[string]string, error) {
	ping, err := http.NewRequestWithContext(ctx, http.MethodPost, resource.String(), strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"ping"}`))
	if err != nil {
		return nil, err
	}
	ping.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
	response, err := client.Do(ping)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	challenges, _ := oauthex.ParseWWWAuthenticate(response.Header.Values("WWW-Authenticate")) // the well-known paths remain
	for _, challenge := range challenges {
		if challenge.Scheme == "bearer" {
			return challenge.Params, nil
		}
	}
	return nil, nil
}

// describeResource reads RFC 9728's metadata, from where the server said or from its well-known paths. It may return nil.
func describeResource(ctx context.Context, client *http.Client, resource *url.URL, named string) *oauthex.ProtectedResourceMetadata {
	root := Origin(resource) + "/.well-known/oauth-protected-resource"
	for _, at := range slices.Compact([]string{cmp.Or(named, root+resource.EscapedPath()), root + resource.EscapedPath(), root}) {
		for _, subject := range []string{resource.String(), Origin(resource)} {
			described, err := oauthex.GetProtectedResourceMetadata(ctx, at, subject, client)
			if err == nil && described != nil && len(described.AuthorizationServers) > 0 {
				return described
			}
		}
	}
	return nil
}

func register(ctx context.Context, client *http.Client, server *oauthex.AuthServerMeta, redirect string, d *Definition) error {
	if server.RegistrationEndpoint == "" {
		return fmt.Errorf("it does not register clients by itself; make an app there with the redirect URL %s, and give its client_id and client_secret", redirect)
	}
	method := "none"
	if offered := server.TokenEndpointAuthMethodsSupported; len(offered) > 0 && !slices.Contains(offered, method) {
		method = offered[max(0, slices.IndexFunc(offered, func(m string) bool { return strings.HasPrefix(m, "client_secret_") }))]
	}
	registered, err := oauthex.RegisterClient(ctx, server.RegistrationEndpoint, &oauthex.ClientRegistrationMetadata{
		ClientName: "errand", RedirectURIs: []string{redirect}, TokenEndpointAuthMethod: method,
		GrantTypes: []string{"authorization_code", "refresh_token"}, ResponseTypes: []string{"code"}, Scope: strings.Join(d.Scopes, " "),
	}, client)
	if err != nil {
		return err
	}
	d.ClientID, d.ClientSecret = registered.ClientID, registered.ClientSecret
	if registered.TokenEndpointAuthMethod == "client_secret_post" {
		d.ClientAuth = "body"
	}
	return nil
}
