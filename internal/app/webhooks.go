package app

import "context"

type webhookParts struct{}

func (a *App) wireWebhooks(context.Context) error { return nil }
