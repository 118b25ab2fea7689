package app

import (
	"context"
	"time"

	"errand/internal/core/once"
	"errand/internal/core/store"
	"errand/internal/functions/agent"
	"errand/internal/functions/credential"
	"errand/internal/functions/importer"
	"errand/internal/functions/telephony"
	"errand/internal/functions/upstream"
)

type functionsConfig struct {
	Telephony telephony.ServerSettings `embed:"" group:"Telephony"`
	Upstream  upstream.Settings        `embed:"" group:"MCP servers"`
}

type functionParts struct {
	Credentials *credential.Service
	Agents      *agent.Service
	Telephony   *telephony.Service
}

func (a *App) wireFunctions(context.Context) error {
	if err := a.Config.Telephony.Check(); err != nil {
		return err
	}
	effects := once.Effects{DB: a.DB, Box: a.Box}
	a.Telephony = &telephony.Service{
		DB: a.DB, Box: a.Box, Egress: a.Egress, Ledger: a.Ledger, Effects: effects,
		Server: a.Config.Telephony, PublicURL: a.Config.PublicURL, Now: time.Now,
	}
	a.Credentials = &credential.Service{
		DB: a.DB, Box: a.Box, Gate: a.Gate, Egress: a.Egress, Announce: a.Webhooks.Announce, PublicURL: a.Config.PublicURL,
	}
	a.Gate.Add(a.Credentials.Ops()...)
	a.pages, a.closers = append(a.pages, a.Credentials.Mount), append(a.closers, a.Credentials.Close)
	servers := &upstream.Pool{Settings: a.Config.Upstream, Credentials: a.Credentials, Version: Version()}
	a.Agents = &agent.Service{
		DB: a.DB, Box: a.Box, Gate: a.Gate, Credentials: a.Credentials, Upstream: servers, Announce: a.Webhooks.Announce, Effects: effects,
		Telephony: a.Telephony, Approvals: a.Approvals, Access: a.Access, PublicURL: a.Config.PublicURL,
	}
	servers.OnListed, a.closers = a.Agents.NoteListed, append(a.closers, servers.Close)
	a.Gate.Add(importer.Ops()...)
	a.Gate.Add(a.Agents.Ops()...)
	a.Gate.Add(a.Telephony.Ops()...)
	a.Approvals.Register(a.Agents.CardKind())
	a.agentTools, a.Access.FindAgent = a.Agents.Toolset, a.Agents.Find
	a.samples = append(a.samples, a.Agents.AddSample)
	a.Jobs.Every(time.Hour, "purge effects", effects.Purge)
	a.Jobs.Every(upstream.IdleFor, "close idle MCP sessions", servers.DropIdle)
	a.Jobs.Every(agent.IdleFor, "drop idle agents", a.Agents.DropIdle)
	a.Jobs.Every(time.Minute, "settle abandoned texts", a.Telephony.SettleAbandoned)
	return nil
}

func functionSteps(openBox boxOpener) store.GoSteps {
	steps := agent.UpgradeSteps(agent.OpenBox(openBox))
	steps["function_fields"] = func(ctx context.Context, tx *store.Tx) error {
		return agent.RenameAddedFields(ctx, tx, agent.OpenBox(openBox))
	}
	return steps
}
