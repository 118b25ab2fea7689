package app

import "context"

func (a *App) wireDashboard(context.Context) error { return nil }
