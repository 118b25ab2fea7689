package app

import "context"

type functionsConfig struct{}

type functionParts struct{}

func (a *App) wireFunctions(context.Context) error { return nil }
