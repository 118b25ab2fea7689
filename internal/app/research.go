package app

import "context"

type researchConfig struct{}

type researchParts struct{}

func (a *App) wireResearch(context.Context) error { return nil }
