package app

import (
	"context"

	"errand/internal/core/webhook"
)

type webhookParts struct {
	Webhooks *webhook.Service
}

func (a *App) wireWebhooks(context.Context) error {
	a.Webhooks = webhook.New(a.DB, a.Jobs, a.Box, a.Egress)
	a.Gate.Add(a.Webhooks.Ops()...)
	return nil
}
