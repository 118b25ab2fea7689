package dashboard

import (
	"cmp"
	"errors"
	"strconv"
	"time"

	"errand/internal/core/access"
	"errand/internal/core/op"
	"errand/internal/core/store"
	"errand/internal/functions/agent"
)

type connectPage struct {
	Keys               access.KeyList
	Agents             []agent.Summary
	Offered, Suggested op.Scopes
	// Emails tell like-named connections apart, for those who may list members.
	Emails map[int64]string
}

// mostMembers is a whole page of them. A connection of an older member goes without its address.
const mostMembers = 200

func connect(v *visit) error {
	query := v.params("cursor")
	query.Set("state", cmp.Or(v.Value("state"), "active"))
	page := connectPage{
		Keys: loadIfAllowed(v, access.ListKeysOp, query), Agents: agents(v),
		Offered: v.Caller.Scopes &^ op.PersonOnly, Suggested: op.ForAgents, Emails: map[int64]string{},
	}
	for _, m := range loadIfAllowed(v, access.ListMembersOp, op.Paging{Limit: mostMembers}).Members {
		page.Emails[m.ID] = m.Email
	}
	return v.page("connect", "Connect", page)
}

func createKey(v *visit) error {
	scopes, badScopes := v.chosenScopes()
	caps, badCaps := v.chosenCaps()
	if err := errors.Join(badScopes, badCaps); err != nil {
		return err
	}
	key := access.NewKey{Name: v.Value("name"), Role: access.LeastRole, Scopes: &scopes, Caps: caps, Agent: v.Value("agent_id")}
	if v.Value("external") != "" {
		key.Scopes, key.DeskScopes = new(op.ExternalAgent), scopes
	}
	if days, err := strconv.Atoi(v.Value("days")); err == nil {
		key.ExpiresAt = store.At(time.Now().AddDate(0, 0, days))
	}
	created, err := callWith(v, access.CreateKeyOp, key, "rate_per_minute")
	if err != nil {
		return err
	}
	page := createdKey{CreatedKey: created}
	if created.Agent == "" {
		page.Servers = []mcpServer{v.BuiltIn()}
	}
	for _, a := range agents(v) {
		if created.Agent == a.ID || created.Agent == "" && created.Scopes.Has(op.FunctionsRun) {
			page.Servers = append(page.Servers, v.ServerOf(a))
		}
	}
	return v.fragment("connect", "created", page)
}

type createdKey struct {
	access.CreatedKey
	// Servers are all that the key reaches.
	Servers []mcpServer
}
