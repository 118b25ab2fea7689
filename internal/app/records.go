package app

import (
	"context"
	"time"

	"errand/internal/approval"
	"errand/internal/crm"
	"errand/internal/store"
)

type recordsConfig struct {
	Approvals approval.Settings `embed:""`
}

type recordParts struct {
	Approvals *approval.Service
	Records   *crm.Service
}

func (a *App) wireRecords(context.Context) error {
	a.Approvals = &approval.Service{DB: a.DB, Webhooks: a.Webhooks, PublicURL: a.Config.PublicURL, Settings: a.Config.Approvals}
	a.Records = crm.New(a.DB, a.Approvals)
	a.Gate.Add(a.Records.Ops()...)
	a.Gate.Add(a.Approvals.Ops()...)
	a.Jobs.Every(time.Minute, "sweep abandoned imports", a.Records.SweepAbandoned)
	return nil
}

func recordSteps(boxOpener) store.GoSteps {
	return store.GoSteps{}
}
