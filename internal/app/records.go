package app

import "context"

type recordsConfig struct{}

type recordParts struct{}

func (a *App) wireRecords(context.Context) error { return nil }
