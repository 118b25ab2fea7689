// Package app puts errand together. Each feature is wired in a file of its own.
package app

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"time"

	"errand/internal/core/access"
	"errand/internal/core/audit"
	"errand/internal/core/egress"
	"errand/internal/core/ledger"
	"errand/internal/core/op"
	"errand/internal/core/secret"
	"errand/internal/core/store"
)

// App is an open installation. Commands call its Gate; a server also runs its jobs and its Handler.
type App struct {
	// Config has PublicURL filled in, without a final slash.
	Config Config

	DB     *store.DB
	Jobs   *store.Jobs
	Gate   *op.Gate
	Box    *secret.Box
	Egress *egress.Egress
	Access *access.Service
	Ledger *ledger.Ledger
	Audit  *audit.Log
	webhookParts
	recordParts
	functionParts
	researchParts

	publicURL *url.URL
	// agentTools serves /agents/{id}/mcp.
	agentTools func(ctx context.Context, space op.Space, agent string) (op.Toolset, error)
	// samples fill a new workspace's test mode. After a crash they run again.
	samples []func(ctx context.Context, operator *op.Caller) error
	// pages add the routes that are no operations.
	pages []func(*http.ServeMux)
	// closers run last to first.
	closers []func()
}

// Open opens the data, making it first if need be.
func Open(ctx context.Context, config Config) (*App, error) {
	db, err := config.openDB(ctx)
	if err != nil {
		return nil, err
	}
	a := &App{Config: config, DB: db, closers: []func(){func() { _ = db.Close() }}}
	for _, step := range []func(context.Context) error{
		a.unlock, a.wireSpine, a.wireWebhooks, a.wireRecords, a.wireFunctions, a.wireResearch, a.wireDesk,
		a.wireWeb, a.wireDashboard, a.prepareWorkspaces,
	} {
		if err := step(ctx); err != nil {
			a.Close()
			return nil, err
		}
	}
	return a, nil
}

func (s Storage) openDB(ctx context.Context) (*store.DB, error) {
	if s.DatabaseURL != "" {
		return store.OpenPostgres(ctx, s.DatabaseURL, s.goSteps())
	}
	dir, err := s.Dir()
	if err := cmp.Or(err, refuseMoved(dir)); err != nil {
		return nil, err
	}
	return store.OpenSQLite(ctx, dir, s.goSteps())
}

// Close stops the jobs, stores the last audit entries and closes the database.
func (a *App) Close() {
	for len(a.closers) > 0 {
		last := len(a.closers) - 1
		a.closers[last]()
		a.closers = a.closers[:last]
	}
}

func (a *App) wireSpine(ctx context.Context) error {
	// A command makes its links with the address that the server last had.
	served, err := setting(ctx, a.DB, publicURLSetting)
	if err != nil {
		return err
	}
	if a.publicURL, err = parsePublicURL(cmp.Or(a.Config.PublicURL, served, "http://"+DefaultAddr)); err != nil {
		return err
	}
	a.Config.PublicURL = a.publicURL.String()

	a.Jobs = store.NewJobs(a.DB)
	forWork, forBodies := a.Config.memoryBudgets()
	a.Jobs.Memory = forWork
	a.Egress = egress.New(a.Config.Egress)
	a.Access = access.New(a.DB, a.Config.PublicURL)
	a.Ledger = ledger.New(a.DB, a.Config.PublicURL)
	a.Audit = audit.New(a.DB, a.Config.Audit)
	a.Gate = &op.Gate{Recorders: []op.Recorder{a.Audit}, Explain: store.Explain, Memory: forWork, Bodies: forBodies}
	a.Gate.Add(a.Ledger.Ops()...)
	a.Gate.Add(a.Access.Ops()...)
	a.Gate.Add(a.Audit.Ops()...)
	a.agentTools = func(context.Context, op.Space, string) (op.Toolset, error) {
		return nil, op.NotFound("Agent not found")
	}
	a.Jobs.Every(time.Hour, "purge audit entries", a.Audit.Purge)
	a.Jobs.Every(time.Hour, "purge tokens", a.Access.PurgeExpired)
	a.closers = append(a.closers, a.Egress.Close, a.Audit.Close)
	return nil
}
