package dashboard

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"errand/internal/core/op"
	"errand/internal/functions/agent"
	"errand/internal/functions/credential"
)

// A serverForm adds an MCP server to an agent, or changes which of its tools the agent has.
type serverForm struct {
	agent.Agent
	Server      agent.Server
	Credentials []credential.Credential
}

func serverOf(a agent.Agent, name string) (server agent.Server, found bool) {
	i := slices.IndexFunc(a.Servers, func(s agent.Server) bool { return s.Name == name })
	if i < 0 {
		return server, false
	}
	return a.Servers[i], true
}

func editServer(v *visit) error {
	if err := need(v, agent.AddServerOp); err != nil {
		return err
	}
	form := serverForm{Agent: loadAgent(v), Credentials: storedCredentials(v)}
	if name := v.r.PathValue("name"); name != "" && v.failed == nil {
		server, found := serverOf(form.Agent, name)
		if !found {
			return op.NotFound("%s has no MCP server of that name.", form.Name)
		}
		form.Server = server
	}
	return v.page("agent-server", "MCP server", form)
}

// serverIn reads the form's server. Its timeout has no field, and stays as it was.
func serverIn(v *visit, a agent.Agent) (server, before agent.Server, err error) {
	before, exists := serverOf(a, v.Value("name"))
	if exists && v.Value("replace") == "" {
		return server, before, op.Conflict("%s has a server of this name already", a.Name).With("field", "name")
	}
	server = agent.Server{
		Name: v.Value("name"), URL: v.Value("url"), Command: v.Value("command"), Credential: v.Value("credential"),
		Prefix: v.Value("prefix"), TimeoutSeconds: before.TimeoutSeconds,
	}
	return server, before, v.failed
}

// An offeredTool is a row of the list to pick from.
type offeredTool struct {
	agent.ServerTool
	Taken bool
}

// listServerTools tries the server as the agent's only one, so that a clash of names can be settled by unticking.
func listServerTools(v *visit) error {
	a := loadAgent(v)
	server, before, err := serverIn(v, a)
	if err != nil {
		return err
	}
	alone := agent.Edit{
		Servers: []agent.Server{server}, DryRun: true,
		ToolsConfig: agent.ToolsEdit{APITools: json.RawMessage(`{"tools":[],"tools_params":{}}`), BuiltinTools: []string{}},
	}
	tried, err := call(v, agent.UpdateAgentOp, agent.Update{Ref: agent.Ref{ID: a.ID}, Edit: alone})
	if err != nil {
		return atServerField(err, server)
	}
	had := before.State(agent.Differences{}).Tools
	var offered []offeredTool
	for _, tool := range tried.Servers[0].State(agent.Differences{}).Tools {
		row := offeredTool{tool, len(had) == 0}
		if slices.Contains(v.r.PostForm["offered"], tool.Tool) { // the list is being renewed
			row.Taken, row.NeedsApproval = slices.Contains(v.r.PostForm["tools"], tool.Tool), slices.Contains(v.r.PostForm["gated"], tool.Tool)
		} else if i := slices.IndexFunc(had, func(t agent.ServerTool) bool { return t.Tool == tool.Tool }); i >= 0 {
			row.Taken, row.NeedsApproval = true, had[i].NeedsApproval
		}
		offered = append(offered, row)
	}
	return v.fragment("agent-server", "offered", offered)
}

func saveServer(v *visit) error {
	a := loadAgent(v)
	server, before, err := serverIn(v, a)
	if err == nil {
		err = refuseIfChanged(v, "this server", func(c agent.Change) bool { return c.Object == "server" && c.Name == server.Name })
	}
	if err != nil {
		return err
	}
	taken := v.r.PostForm["tools"]
	if len(taken) == 0 {
		return op.Invalid("Tick the tools that you want")
	}
	if len(taken) < len(v.r.PostForm["offered"]) { // an agent that takes all is also told of those that the server adds
		server.Tools = taken
	}
	gates := map[string]bool{}
	for _, tool := range taken {
		gates[tool] = slices.Contains(v.r.PostForm["gated"], tool)
	}
	server.NeedsApproval = before.NeedsApproval.With(gates)
	a, err = call(v, agent.AddServerOp, agent.AddServer{Ref: agent.Ref{ID: a.ID}, Server: server, Replace: v.Value("replace") != ""})
	if err != nil {
		return atServerField(err, server)
	}
	return v.done("/functions/"+a.ID, "Saved "+server.Name+", with "+count(len(taken), "tool")+".", a.Warnings...)
}

func atServerField(err error, server agent.Server) error {
	refusal, ok := errors.AsType[*op.Error](err)
	switch {
	case !ok:
		return err
	case fieldOf(refusal) == "command":
		var declared []string
		if json.Unmarshal(refusal.Details["commands"], &declared) != nil || len(declared) == 0 {
			return op.Invalid("No command has been declared. Whoever runs errand does that with --mcp-command").With("field", "command")
		}
		return op.Invalid("The declared commands are %s", strings.Join(declared, ", ")).With("field", "command")
	case refusal.Code == op.CodeConflict:
		return refusal.With("field", "prefix")
	case strings.Contains(refusal.Message, "HTTP 401") && server.Credential == "":
		return op.Invalid("The server wants a credential: a token, or “%s” with the server's URL", typeOfCredential(credential.OAuth2User).Title).With("field", "credential")
	case refusal.Code == op.CodeUpstream && server.URL != "":
		return op.Invalid("%s", refusal.Message).With("field", "url")
	}
	return refusal
}

func checkServer(v *visit) error {
	state, err := call(v, agent.CheckServerOp, v.params("agent_id", "name"))
	if err != nil {
		return err
	}
	path := "/functions/" + v.Value("agent_id")
	if len(state.Changes) > 0 {
		return v.done(path, "")
	}
	return v.done(path, "The tools of "+state.Name+" are as you accepted them.")
}

func acceptServerTools(v *visit) error {
	in := agent.AcceptTools{
		ServerRef: agent.ServerRef{Ref: agent.Ref{ID: v.Value("agent_id")}, Name: v.Value("name")},
		Tools:     v.r.PostForm["tools"], Fingerprint: v.Value("fingerprint"),
	}
	if len(in.Tools) == 0 {
		return op.Invalid("Tick the changes that you accept")
	}
	a, err := call(v, agent.AcceptServerToolsOp, in)
	if refusal, ok := errors.AsType[*op.Error](err); ok && refusal.Details["differences"] != nil {
		return v.done("/functions/"+in.ID, "", "Nothing was accepted. "+refusal.Message+".")
	}
	if err != nil {
		return err
	}
	return v.done("/functions/"+a.ID, "Accepted "+count(len(in.Tools), "change")+".", a.Warnings...)
}
