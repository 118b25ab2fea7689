package dashboard

import (
	"cmp"
	"errors"
	"fmt"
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
		Keys: loadIfAllowed[access.KeyList](v, "list_keys", query), Agents: agents(v),
		Offered: v.Caller.Scopes &^ op.PersonOnly, Suggested: op.ForAgents, Emails: map[int64]string{},
	}
	for _, m := range loadIfAllowed[access.MemberList](v, "list_members", op.Paging{Limit: mostMembers}).Members {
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
	key := access.NewKey{Name: v.Value("name"), Role: op.Member, Scopes: &scopes, Caps: caps, Agent: v.Value("agent_id")}
	if !key.Role.Scopes().Has(scopes) {
		key.Role = op.Admin
	}
	if v.Value("external") != "" {
		key.Scopes, key.DeskScopes = new(op.ExternalAgent), scopes
	}
	if days, err := strconv.Atoi(v.Value("days")); err == nil {
		key.ExpiresAt = store.At(time.Now().AddDate(0, 0, days))
	}
	created, err := callWith[access.CreatedKey](v, "create_key", key, "rate_per_minute")
	if err != nil {
		return err
	}
	return v.fragment("connect", "created", created)
}

// Endpoint is the MCP address of the built-in tools, or of an agent's.
func (v *visit) Endpoint(agent string) string {
	if agent == "" {
		return v.Origin() + "/mcp"
	}
	return v.Origin() + "/agents/" + agent + "/mcp"
}

// A snippet sets up one client.
type snippet struct{ Client, Where, Code string }

// snippets connect with a key, or by OAuth if there is none.
func snippets(endpoint, key string) []snippet {
	claude := "claude mcp add --transport http errand " + endpoint
	codex := "codex mcp add errand --url " + endpoint
	server := fmt.Sprintf(`"url": %q`, endpoint)
	if key != "" {
		claude += " \\\n  --header \"Authorization: Bearer " + key + `"`
		codex = "export ERRAND_KEY=" + key + "\n" + codex + " \\\n  --bearer-token-env-var ERRAND_KEY"
		server += fmt.Sprintf(",\n      \"headers\": { \"Authorization\": %q }", "Bearer "+key)
	}
	const file = "{\n  %q: {\n    \"errand\": {\n      %s\n    }\n  }\n}"
	all := []snippet{
		{"Claude Code", "Run this in a terminal.", claude},
		{"Cursor", "Add this to ~/.cursor/mcp.json.", fmt.Sprintf(file, "mcpServers", server)},
		{"VS Code", "Add this to your user mcp.json (MCP: Open User Configuration).", fmt.Sprintf(file, "servers", "\"type\": \"http\",\n      "+server)},
		{"Codex", "Run this in a terminal.", codex},
	}
	if key == "" {
		all = append(all, snippet{"Claude.ai and ChatGPT", "Add a custom connector with this address. They call from their own servers, so it must be public and https.", endpoint})
	}
	return all
}
