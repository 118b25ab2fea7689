package app

import (
	"context"

	"errand/internal/core/egress"
	"errand/internal/core/model"
	"errand/internal/core/op"
	"errand/internal/desk"
)

func (a *App) wireDesk(context.Context) error {
	a.Gate.Add(desk.New(desk.Config{
		DB: a.DB, Jobs: a.Jobs, Gate: a.Gate, Ledger: a.Ledger, Resolve: a.Access.Resolve, AgentTools: a.agentTools,
		Model: model.New(a.Config.Model, a.Egress.Client(op.SpaceOf(0, false), egress.Trusted)),
	}).Ops()...)
	return nil
}
