package app

import "context"

func (a *App) wireDesk(context.Context) error { return nil }
