package app

import (
	"context"
	"time"

	"errand/internal/core/approval"
	"errand/internal/core/store"
	"errand/internal/records"
)

type recordsConfig struct {
	Approvals approval.Settings `embed:""`
}

type recordParts struct {
	Approvals *approval.Service
	Records   *records.Service
}

func (a *App) wireRecords(context.Context) error {
	a.Approvals = &approval.Service{DB: a.DB, Webhooks: a.Webhooks, PublicURL: a.Config.PublicURL, Settings: a.Config.Approvals}
	a.Records = records.New(a.DB, a.Approvals)
	a.Gate.Add(a.Records.Ops()...)
	a.Gate.Add(a.Approvals.Ops()...)
	a.Jobs.Every(time.Minute, "fail unfinished cards", a.Approvals.FailUnfinished)
	a.Jobs.Every(time.Minute, "tidy records", a.Records.Tidy)
	return nil
}

func recordSteps(boxOpener) store.GoSteps {
	return store.GoSteps{"phone_search": records.IndexPhones}
}
