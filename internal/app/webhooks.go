package app

import (
	"context"

	"errand/internal/core/mail"
	"errand/internal/core/webhook"
)

type webhookParts struct {
	Webhooks *webhook.Service
}

func (a *App) wireWebhooks(context.Context) error {
	sender, err := mail.New(a.Config.Mail)
	if err != nil {
		return err
	}
	a.Webhooks = webhook.New(a.DB, a.Jobs, a.Box, a.Egress, sender)
	a.Access.Mail = sender
	a.Ledger.Announce, a.Ledger.LowBalance = a.Webhooks.Announce, a.Config.LowBalance
	a.Gate.Add(a.Webhooks.Ops()...)
	return nil
}
