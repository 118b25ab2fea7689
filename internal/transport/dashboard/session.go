package dashboard

import (
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"

	"errand/internal/core/access"
	"errand/internal/core/op"
)

const (
	sessionCookie = "errand_session"
	noticeCookie  = "errand_notice"
	noticeLife    = time.Minute
)

// cookie is locked to this host where https allows that.
func (v *visit) cookie(name string) *http.Cookie {
	c := &http.Cookie{Name: name, Path: liveBase, HttpOnly: true, SameSite: http.SameSiteLaxMode}
	if v.PublicURL.Scheme == "https" {
		c.Name, c.Path, c.Secure = "__Host-"+name, "/", true
	}
	return c
}

func (v *visit) setCookie(name, value string, life time.Duration) {
	c := v.cookie(name)
	c.Value, c.MaxAge = value, int(life.Seconds())
	http.SetCookie(v.w, c)
}

func (v *visit) dropCookie(name string) { v.setCookie(name, "", -time.Second) }

func (v *visit) readCookie(name string) string {
	c, err := v.r.Cookie(v.cookie(name).Name)
	if err != nil {
		return ""
	}
	return c.Value
}

// takeNotice leaves the notice for the page that the person is going to, if this one is fetched in the background.
func (v *visit) takeNotice() string {
	if v.scripted() && v.r.Method == http.MethodGet {
		return ""
	}
	notice, _ := url.QueryUnescape(v.readCookie(noticeCookie)) // a damaged notice is no notice
	if notice != "" {
		v.dropCookie(noticeCookie)
	}
	return notice
}

// identify finds the person. A key in the cookie is nobody.
func (v *visit) identify() error {
	v.Caller = &op.Caller{}
	c, err := v.Authenticate(v.r.Context(), v.readCookie(sessionCookie))
	if op.CodeOf(err) == op.CodeUnauthorized {
		return nil
	}
	if err == nil && c.Kind == op.Person {
		v.Caller = c.InMode(v.Test())
	}
	return err
}

// SignedIn tells whether the visitor is a member.
func (v *visit) SignedIn() bool { return v.Caller.Kind == op.Person }

// Test tells whether the visit is in test mode.
func (v *visit) Test() bool { return v.Base == testBase }

func signedIn(h handler) handler {
	return func(v *visit) error {
		switch {
		case v.SignedIn():
			return h(v)
		case v.r.Method == http.MethodPost:
			return op.Errorf(op.CodeUnauthorized, "You have been signed out. Sign in, then come back and send this again.")
		case v.r.URL.Path == liveBase:
			return v.goTo(liveBase + "/login")
		}
		return v.goTo(liveBase + "/login?" + url.Values{"next": {v.r.URL.RequestURI()}}.Encode())
	}
}

// safeNext keeps a sign-in from leading anywhere but the dashboard.
func safeNext(next string) string {
	u, err := url.Parse(next)
	if err != nil || u.Scheme != "" || u.Host != "" || !strings.HasPrefix(path.Clean(u.Path), liveBase+"/") {
		return liveBase
	}
	return (&url.URL{Path: path.Clean(u.Path), RawQuery: u.RawQuery}).String()
}

func loginPage(v *visit) error {
	if v.SignedIn() {
		return v.goTo(safeNext(v.Value("next")))
	}
	return v.page("login", "Sign in", nil)
}

// startSession runs an operation that signs the person in. Passwords are passed untrimmed.
func (v *visit) startSession(operation op.Handle[access.SignIn], in any) error {
	session, err := call(v, operation, in)
	if err == nil {
		v.setCookie(sessionCookie, session.Token, time.Until(session.ExpiresAt.Time))
	}
	return err
}

func login(v *visit) error {
	if err := v.startSession(access.SignInOp, access.Credentials{Email: v.Value("email"), Password: v.r.PostForm.Get("password")}); err != nil {
		return err
	}
	return v.goTo(safeNext(v.Value("next")))
}

func logout(v *visit) error {
	if _, err := call(v, access.SignOutOp, access.TokenRef{Token: v.readCookie(sessionCookie)}); err != nil {
		return err
	}
	v.dropCookie(sessionCookie)
	return v.goTo(liveBase + "/login")
}

func join(v *visit) error {
	acceptance := access.Acceptance{Token: v.Value("token"), Email: v.Value("email"), Password: v.r.PostForm.Get("password")}
	if err := v.startSession(access.AcceptInvitationOp, acceptance); err != nil {
		return err
	}
	return v.done("", "")
}

func changePassword(v *visit) error {
	change := access.PasswordChange{Current: v.r.PostForm.Get("current_password"), Password: v.r.PostForm.Get("password")}
	if err := v.startSession(access.ChangePasswordOp, change); err != nil {
		return err
	}
	return v.done("/settings", "Your password is changed, and your other sign-ins have ended.")
}
