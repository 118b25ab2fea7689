package app

import (
	"context"
	"errors"
	"net/http"

	"errand/internal/app/sample"
	"errand/internal/core/egress"
	"errand/internal/core/model"
	"errand/internal/core/op"
	"errand/internal/core/store"
	"errand/internal/research"
	"errand/internal/research/browser"
	"errand/internal/research/crawl"
	"errand/internal/research/followup"
	"errand/internal/research/monitor"
	"errand/internal/research/reader"
	"errand/internal/research/run"
	"errand/internal/research/session"
	"errand/internal/research/websearch"
)

// ResearchConfig is the settings of research, and of the model that it shares with the Desk.
type ResearchConfig struct {
	Research   run.Settings       `embed:""`
	Search     websearch.Settings `embed:"" group:"Research"`
	Browser    browser.Settings   `embed:"" group:"Research"`
	Model      model.Settings     `embed:"" group:"Model"`
	Recordings string             `placeholder:"DIR" type:"path" group:"Research" help:"Directory of HAR files that test mode answers from, beside the sample sites."`
}

type researchConfig = ResearchConfig

// SetResearch replaces the settings of research.
func (c *Config) SetResearch(settings ResearchConfig) { c.researchConfig = settings }

type researchParts struct {
	Research *research.Service
	Monitors *monitor.Service
	Reader   *reader.Service
}

// Model gives the model as a space reaches it, or nil if none is set.
func (a *App) Model(space op.Space) *model.Client {
	return model.New(a.Config.Model, a.Egress.Client(space, egress.Trusted))
}

func (a *App) wireResearch(context.Context) error {
	config := a.Config.researchConfig
	if err := errors.Join(config.Research.Validate(), config.Search.Validate(), config.Model.Validate(), config.Browser.Validate()); err != nil {
		return err
	}
	recordings, err := sample.Recordings(config.Recordings)
	if err != nil {
		return err
	}
	a.Egress.Recordings = func(op.Space) http.RoundTripper { return recordings }
	engine, err := run.New(run.Config{
		Settings: config.Research, Search: config.Search, Browser: config.Browser,
		Model: a.Model(op.NoSpace), Recordings: recordings, PublicURL: a.Config.PublicURL,
		Box: a.Box, DB: a.DB, Jobs: a.Jobs, Ledger: a.Ledger, Egress: a.Egress,
	})
	if err != nil {
		return err
	}
	a.Research = research.New(engine, a.Records)
	a.Monitors = monitor.New(a.DB, a.Jobs, a.Access, a.Research, a.Webhooks)
	a.Reader = reader.New(reader.Config{
		DB: a.DB, Ledger: a.Ledger, FetchPrice: config.Research.FetchPrice, RenderPrice: config.Research.RenderPrice,
		Crawler: func(space op.Space) *crawl.Crawler { return engine.ClientsFor(space).Crawler },
	}, a.Jobs)
	a.Gate.Add(a.Research.Ops()...)
	a.Gate.Add(a.Reader.Ops()...)
	a.Gate.Add(followup.New(a.Research).Ops()...)
	a.Gate.Add(a.Monitors.Ops()...)
	a.samples = append(a.samples, func(ctx context.Context, operator *op.Caller) error { return sample.Seed(ctx, a.Gate, operator) })
	return nil
}

func researchSteps(openBox boxOpener) store.GoSteps {
	return store.GoSteps{
		"rulings":         session.ApplyLimits,
		"typed_queries":   session.TypeQueries,
		"run_credentials": func(ctx context.Context, tx *store.Tx) error { return session.SealCredentials(ctx, tx, openBox) },
	}
}
