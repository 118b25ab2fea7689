package access_test

import (
	"io"
	"net/http"
	"net/http/cookiejar"
	"strings"
	"testing"

	"github.com/oauth2-proxy/mockoidc"

	"errand/internal/app"
	"errand/internal/app/apptest"
	"errand/internal/core/access"
	"errand/internal/core/op"
	"errand/internal/core/store/storetest"
)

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
		email                 string
		verified, keepsCookie bool
		endsAt, says          string
	}{
		{"ada@example.com", false, true, "/app/sso/callback", "verified"},
		{"eve@example.com", true, true, "/app/sso/callback", "has not been invited"},
		{"ada@example.com", true, false, "/app/sso/callback", "another browser"},
		{"Ada@Example.com", true, true, "/app/billing", "ada@example.com"},
	} {
		provider.QueueUser(&mockoidc.MockUser{Subject: "1", Email: tc.email, EmailVerified: tc.verified})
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
