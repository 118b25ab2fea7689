package access_test

import (
	"net/http"
	"strings"
	"testing"

	"errand/internal/app/apptest"
	"errand/internal/core/access"
	"errand/internal/core/op"
)

func tokenOf(link string) string { return link[strings.LastIndex(link, "=")+1:] }

func TestOnlyTheSetupLinkClaimsTheServerAndOnlyOnce(t *testing.T) {
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		first, err := s.Welcome(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		if scopes := s.As(first.LiveKey).Get("/whoami").OK().Get("scopes").Raw; strings.Contains(scopes, ".manage") {
			t.Errorf("the first key has %s", scopes)
		}
		s.As(first.TestKey).Get("/whoami").Has("mode", `"test"`)
		second, _ := s.Welcome(t.Context())
		if second.LiveKey != "" || second.SetupLink == "" {
			t.Errorf("the second start says %+v", second)
		}

		visitor := s.As("")
		claim := access.Acceptance{Token: "fn_invite_guess", Email: "Ada@Example.com", Password: apptest.Password}
		visitor.Post("/auth/accept", claim).Refused(404, "expired or has been used")
		claim.Token = tokenOf(first.SetupLink)
		visitor.Post("/auth/accept", claim).Refused(404, "expired or has been used")
		claim.Token = tokenOf(second.SetupLink)
		s.As(visitor.Post("/auth/accept", claim).OK().Get("token").Str).Get("/members").OK().Has("members.0.email", `"ada@example.com"`)
		visitor.Post("/auth/accept", claim).Refused(404, "expired or has been used")
		if third, _ := s.Welcome(t.Context()); third.SetupLink != "" {
			t.Error("a claimed server still offers set-up")
		}
	})
}

func TestSetupLinkDiesOnceAnotherOwnerJoins(t *testing.T) {
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		welcome, _ := s.Welcome(t.Context())
		link := access.TokenRef{Token: tokenOf(welcome.SetupLink)}
		s.SignIn(op.Admin)
		s.As("").Post("/auth/invitation", link).OK()
		s.SignIn(op.Owner)
		s.As("").Post("/auth/invitation", link).Refused(404, "expired or has been used")
	})
}

func TestSignInSignOutAndThrottle(t *testing.T) {
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		before := s.SignIn(op.Member)
		email := before.Get("/whoami").Get("key_name").Str
		before.With("Errand-Mode", "test").Get("/whoami").Has("mode", `"test"`)
		s.With("Errand-Mode", "test").Get("/whoami").Refused(400, "only its own mode")

		before.Post("/auth/password", access.PasswordChange{Current: "wrong", Password: "a new password"}).Refused(400, "current_password")
		before.Post("/auth/password", access.PasswordChange{Current: apptest.Password, Password: "a new password"}).OK()
		before.Get("/whoami").Refused(401, "not valid")

		visitor, right := s.As(""), access.Credentials{Email: strings.ToUpper(email), Password: "a new password"}
		person := s.As(visitor.Post("/auth/login", right).OK().Get("token").Str)
		person.Get("/whoami").OK()
		person.Post("/auth/logout", access.TokenRef{Token: person.Token}).OK()
		person.Get("/whoami").Refused(401, "not valid")

		for range 10 {
			visitor.Post("/auth/login", access.Credentials{Email: email, Password: "guess"}).Refused(401, "is wrong")
		}
		visitor.Post("/auth/login", right).Refused(429, "Too many attempts")
		s.Get("/audit?operation=sign_in&outcome=unauthorized").Has("entries.#", "10")
	})
}

func TestKeysFollowTheirMembersRole(t *testing.T) {
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		owner, admin := s.SignIn(op.Owner), s.SignIn(op.Admin)
		created := admin.Post("/keys", `{"name":"theirs","role":"admin"}`).OK()
		key, member := s.As(created.Get("key").Str), "/members/"+created.Get("member_id").Raw
		key.Get("/audit").OK()

		owner.Do(http.MethodPatch, member, `{"role":"viewer"}`).OK()
		key.Get("/audit").Refused(403, "audit.view")
		key.Get("/whoami").Has("role", `"viewer"`)

		owner.Do(http.MethodDelete, member, nil).OK()
		key.Get("/whoami").Refused(401, "revoked")
		admin.Get("/whoami").Refused(401, "not valid")

		self := "/members/" + owner.Get("/members").Get("members.#(joined==true).id").Raw
		owner.Do(http.MethodPatch, self, `{"role":"admin"}`).Refused(409, "needs an owner")
	})
}

func TestInvitationCannotTakeOverAnotherWorkspacesMember(t *testing.T) {
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		email := s.SignIn(op.Member).Get("/whoami").Get("key_name").Str
		other := s.Stranger().Get("/whoami").Get("account").Str
		_, err := op.Do(t.Context(), s.Gate, s.Operator(other), op.ViaCLI, access.InviteMemberOp, access.Invite{Email: email})
		if op.CodeOf(err) != op.CodeConflict {
			t.Errorf("got %v", err)
		}
	})
}
