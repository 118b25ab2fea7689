package dashboard

import (
	"net/http"
	"net/url"
	"strings"
	"time"

	"errand/internal/core/access"
	"errand/internal/core/op"
)

const (
	// ssoCookie holds the attempt and the page to return to, while the person is at the provider.
	ssoCookie = "errand_sso"
	ssoLife   = 10 * time.Minute
)

func startSSO(v *visit) error {
	start, err := call(v, access.StartSSOOp, nil)
	if err != nil {
		return err
	}
	v.setCookie(ssoCookie, start.Attempt+":"+url.QueryEscape(v.Value("next")), ssoLife)
	http.Redirect(v.w, v.r, start.URL, http.StatusSeeOther)
	return nil
}

func finishSSO(v *visit) error {
	attempt, next, _ := strings.Cut(v.readCookie(ssoCookie), ":")
	v.dropCookie(ssoCookie)
	if v.Value("code") == "" {
		return op.Errorf(op.CodeUnauthorized, "The sign-in provider did not let you in")
	}
	if err := v.startSession(access.FinishSSOOp, access.SSOReturn{Attempt: attempt, State: v.Value("state"), Code: v.Value("code")}); err != nil {
		return err
	}
	next, _ = url.QueryUnescape(next) // a damaged one leads home
	return v.goTo(safeNext(next))
}
