package app

import (
	"context"
	"time"

	"errand/internal/core/access"
	"errand/internal/core/egress"
	"errand/internal/core/op"
	"errand/internal/transport/manual"
	"errand/internal/transport/oauth"
)

// wireWeb adds what clients find by themselves: sign-in by OAuth or single sign-on, and the manual.
func (a *App) wireWeb(context.Context) error {
	authorization := &oauth.Server{
		Settings: a.Config.OAuth, DB: a.DB, Access: a.Access, Gate: a.Gate, Issuer: a.publicURL,
		Fetcher: a.Egress.Client(op.NoSpace, egress.Function),
	}
	a.Gate.Add(authorization.Ops()...)
	a.Jobs.Every(time.Hour, "purge OAuth clients", authorization.PurgeUnused)
	sso := &access.SSO{SSOSettings: a.Config.SSO, Access: a.Access, Client: a.Egress.Client(op.NoSpace, egress.Trusted)}
	a.Gate.Add(sso.Ops()...)
	site := &manual.Site{Gate: a.Gate, PublicURL: a.Config.PublicURL, Version: Version()}
	a.pages = append(a.pages, authorization.Mount, site.Mount)
	return a.Config.SSO.Validate()
}
