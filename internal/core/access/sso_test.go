package access_test

import (
	"io"
	"net/http"
	"net/http/cookiejar"
	"strings"
	"testing"

	"github.com/golang-jwt/jwt/v5"
	"github.com/oauth2-proxy/mockoidc"

	"errand/internal/app"
	"errand/internal/app/apptest"
	"errand/internal/core/access"
	"errand/internal/core/op"
	"errand/internal/core/store/storetest"
)

func user(email string, verified bool) *mockoidc.MockUser {
	return &mockoidc.MockUser{Subject: "1", Email: email, EmailVerified: verified}
}

// An entraUser's token has no email_verified, and the optional claim xms_edov.
type entraUser struct{ *mockoidc.MockUser }

func (u entraUser) Claims(_ []string, standard *mockoidc.IDTokenClaims) (jwt.Claims, error) {
	return struct {
		*mockoidc.IDTokenClaims
		Email          string `json:"email"`
		DomainVerified bool   `json:"xms_edov"`
	}{standard, u.Email, true}, nil
}

func TestSingleSignOnAdmitsInvitedVerifiedAddresses(t *testing.T) {
	provider, err := mockoidc.Run()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = provider.Shutdown() })
	s := apptest.Start(t, storetest.SQLite(t), func(c *app.Config) {
		c.SSO = access.SSOSettings{OIDCIssuer: provider.Issuer(), OIDCClientID: provider.ClientID, OIDCClientSecret: provider.ClientSecret}
	})
	owner := s.SignIn(op.Owner)
	owner.Post("/members", access.Invite{Email: "ada@example.com"}).OK()
	if !strings.Contains(s.As("").Get("/app/login").OK().Body, `href="/app/sso`) {
		t.Error("the sign-in page does not offer it")
	}
	for _, tc := range []struct {
		user         mockoidc.User
		keepsCookie  bool
		endsAt, says string
	}{
		{user("ada@example.com", false), true, "/app/sso/callback", "verified"},
		{user("eve@example.com", true), true, "/app/sso/callback", "has not been invited"},
		{user("ada@example.com", true), false, "/app/sso/callback", "another browser"},
		{user("Ada@Example.com", true), true, "/app/billing", "ada@example.com"},
		{entraUser{user("ada@example.com", false)}, true, "/app/billing", "ada@example.com"},
	} {
		provider.QueueUser(tc.user)
		browser := new(http.Client)
		if tc.keepsCookie {
			browser.Jar, _ = cookiejar.New(nil)
		}
		reply, err := browser.Get(s.URL + "/app/sso?next=/app/billing")
		if err != nil {
			t.Fatal(err)
		}
		page, _ := io.ReadAll(reply.Body)
		_ = reply.Body.Close()
		if reply.Request.URL.Path != tc.endsAt || !strings.Contains(string(page), tc.says) {
			t.Errorf("%+v ended at %s with %.3000s", tc, reply.Request.URL, page)
		}
	}
	owner.Get("/members").OK().Has("members.0.joined", "true")
}
