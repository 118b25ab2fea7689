package access

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net/http"
	"strings"
	"sync/atomic"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"errand/internal/core/op"
	"errand/internal/core/secret"
	"errand/internal/core/store"
)

// SSOSettings name an OpenID Connect provider. With no issuer there is no single sign-on.
type SSOSettings struct {
	OIDCIssuer       string `name:"oidc-issuer" placeholder:"URL" help:"OpenID Connect provider that invited members may sign in with."`
	OIDCClientID     string `name:"oidc-client-id" placeholder:"ID" help:"errand's client id there. Its redirect address is PUBLIC-URL/app/sso/callback."`
	OIDCClientSecret string `name:"oidc-client-secret" placeholder:"SECRET" help:"That client's secret."`
}

// Validate names the first setting that cannot work.
func (s SSOSettings) Validate() error {
	if (s.OIDCIssuer == "") != (s.OIDCClientID == "") {
		return errors.New("single sign-on needs both --oidc-issuer and --oidc-client-id")
	}
	isURL := strings.HasPrefix(s.OIDCIssuer, "https://") || strings.HasPrefix(s.OIDCIssuer, "http://")
	if s.OIDCIssuer != "" && (!isURL || strings.Contains(s.OIDCIssuer, "/.well-known/")) {
		return errors.New("--oidc-issuer must be the issuer's URL exactly as the provider gives it, such as https://accounts.example.com, without /.well-known/")
	}
	return nil
}

// SSO signs in members by the authorization code flow. It stores nothing about an attempt:
// the browser keeps one secret, from which the state, the nonce and the PKCE challenge follow.
type SSO struct {
	SSOSettings
	Access *Service
	// Client reaches the provider.
	Client *http.Client

	// provider is discovered on first use, so that errand starts while it is down.
	provider atomic.Pointer[oidc.Provider]
}

// SSOStart is where to send a browser, and what it must keep until it returns.
type SSOStart struct {
	URL     string `json:"url"`
	Attempt string `json:"attempt"`
}

// SSOReturn is what the browser brings back.
type SSOReturn struct {
	Attempt string `json:"attempt" max:"200"`
	State   string `json:"state" max:"200"`
	Code    string `json:"code" max:"10000"`
}

// Ops declares the two halves of a sign-in. They have no route, since only a browser can use them.
func (s *SSO) Ops() []*op.Op {
	return []*op.Op{
		op.Declare(StartSSOOp, op.Spec{Public: true, ReadOnly: true, Description: "Start a single sign-on."}, s.start),
		op.Declare(FinishSSOOp, op.Spec{Public: true, Description: "Finish a single sign-on."}, s.finish),
	}
}

func (s *SSO) discover(ctx context.Context) (*oidc.Provider, error) {
	if s.OIDCIssuer == "" {
		return nil, op.NotFound("Single sign-on is not set up on this server")
	}
	if known := s.provider.Load(); known != nil {
		return known, nil
	}
	found, err := oidc.NewProvider(ctx, s.OIDCIssuer)
	if err != nil {
		return nil, providerFailed(ctx, err)
	}
	s.provider.Store(found)
	return found, nil
}

func providerFailed(ctx context.Context, err error) error {
	slog.WarnContext(ctx, "single sign-on failed", "error", err)
	return op.Errorf(op.CodeUnavailable, "The sign-in provider did not confirm who you are; the server's log has the cause")
}

func (s *SSO) client(provider *oidc.Provider) *oauth2.Config {
	return &oauth2.Config{
		ClientID: s.OIDCClientID, ClientSecret: s.OIDCClientSecret, Endpoint: provider.Endpoint(),
		RedirectURL: s.Access.publicURL + "/app/sso/callback", Scopes: []string{oidc.ScopeOpenID, "email"},
	}
}

func stateOf(attempt string) string { return secret.Hash("state " + attempt) }
func nonceOf(attempt string) string { return secret.Hash("nonce " + attempt) }

func (s *SSO) start(ctx context.Context, _ *op.Caller, _ op.None) (SSOStart, error) {
	provider, err := s.discover(oidc.ClientContext(ctx, s.Client))
	if err != nil {
		return SSOStart{}, err
	}
	attempt := oauth2.GenerateVerifier()
	return SSOStart{s.client(provider).AuthCodeURL(stateOf(attempt), oidc.Nonce(nonceOf(attempt)), oauth2.S256ChallengeOption(attempt)), attempt}, nil
}

func (s *SSO) finish(ctx context.Context, _ *op.Caller, in SSOReturn) (SignIn, error) {
	if in.Attempt == "" || in.State != stateOf(in.Attempt) {
		return SignIn{}, unauthorized("This sign-in was started in another browser, or too long ago; start again")
	}
	email, err := s.verifiedEmail(oidc.ClientContext(ctx, s.Client), in)
	if err != nil {
		return SignIn{}, err
	}
	var member int64
	var out SignIn
	err = s.Access.db.Tx(ctx, func(tx *store.Tx) (err error) {
		member, err = store.Value[int64](ctx, tx, `UPDATE members SET used_sso = TRUE WHERE email = $1 AND role <> '' RETURNING id`, email)
		if errors.Is(err, store.ErrNoRows) {
			return op.Errorf(op.CodeUnauthorized, "%s has not been invited; ask an owner to invite that address", email)
		}
		if err == nil {
			out, err = admit(ctx, tx, member)
		}
		return err
	})
	if err != nil {
		return out, err
	}
	return out, s.Access.attribute(ctx, member)
}

func (s *SSO) verifiedEmail(ctx context.Context, in SSOReturn) (string, error) {
	provider, err := s.discover(ctx)
	if err != nil {
		return "", err
	}
	person, err := s.identify(ctx, provider, in)
	if err != nil {
		return "", providerFailed(ctx, err)
	}
	if person.Email == "" || !person.EmailVerified {
		return "", unauthorized("The sign-in provider does not say that your email address is verified")
	}
	return strings.ToLower(person.Email), nil
}

// identify reads the address from the ID token or, as some providers give it only there, from the UserInfo endpoint.
func (s *SSO) identify(ctx context.Context, provider *oidc.Provider, in SSOReturn) (*oidc.UserInfo, error) {
	token, err := s.client(provider).Exchange(ctx, in.Code, oauth2.VerifierOption(in.Attempt))
	if err != nil {
		return nil, err
	}
	signed, _ := token.Extra("id_token").(string)
	id, err := provider.Verifier(&oidc.Config{ClientID: s.OIDCClientID}).Verify(ctx, signed)
	if err != nil {
		return nil, err
	}
	if id.Nonce != nonceOf(in.Attempt) {
		return nil, errors.New("the ID token is for another sign-in")
	}
	var claims struct {
		Email    string `json:"email"`
		Verified *bool  `json:"email_verified"`
		// DomainVerified is what Microsoft Entra says instead: that the tenant owns the address's domain.
		DomainVerified bool `json:"xms_edov"`
	}
	if id.Claims(&claims) == nil && *cmp.Or(claims.Verified, &claims.DomainVerified) {
		return &oidc.UserInfo{Email: claims.Email, EmailVerified: true}, nil
	}
	person, err := provider.UserInfo(ctx, oauth2.StaticTokenSource(token))
	if err == nil && person.Subject != id.Subject {
		return nil, errors.New("the UserInfo endpoint describes another person")
	}
	return person, err
}
