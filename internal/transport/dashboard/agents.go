package dashboard

import (
	"io"
	"slices"
	"strings"

	"errand/internal/core/audit"
	"errand/internal/core/ledger"
	"errand/internal/core/op"
	"errand/internal/functions/agent"
	"errand/internal/functions/credential"
	"errand/internal/functions/request"
	"errand/internal/transport/rest"
)

// agents lists what a menu offers.
func agents(v *visit) []agent.Summary {
	return loadIfAllowed(v, agent.ListAgentsOp, op.Paging{Limit: 1000}).Agents
}

// FunctionTabs are the lists of the functions area.
func (v *visit) FunctionTabs() []place {
	return v.allowed([]place{
		{Label: "Agents", Path: "/functions"},
		{Label: "Credentials", Path: credentialsPath, operation: string(credential.ListCredentialsOp)},
		{Label: "Calls", Path: "/functions/calls", operation: string(audit.ListCallsOp)},
	})
}

// agentPath leads to one of an agent's pages. The dash keeps them apart from its functions, which may have any name.
func agentPath(id, page string) string { return "/functions/" + id + "/-/" + page }

// AgentTabs are the pages of one agent.
func (v *visit) AgentTabs(id string) []place {
	return v.allowed([]place{
		{Label: "Tools", Path: "/functions/" + id},
		{Label: "Connect", Path: agentPath(id, "connect")},
		{Label: "Calls", Path: agentPath(id, "calls"), operation: string(audit.ListCallsOp)},
		{Label: "Versions", Path: agentPath(id, "versions")},
		{Label: "Agent settings", Path: agentPath(id, "settings"), operation: string(agent.UpdateAgentOp)},
	})
}

func loadAgent(v *visit) agent.Agent { return load(v, agent.GetAgentOp, v.params("agent_id")) }

type agentTools struct {
	agent.Agent
	Functions window[request.Function]
	States    []agent.ServerState
	// Unready are the credentials that its tools name and that cannot sign. One that does not exist has only its name.
	Unready []credential.Credential
}

func agentPage(v *visit) error {
	a := loadAgent(v)
	wanted := strings.ToLower(v.Value("query"))
	matching := slices.DeleteFunc(slices.Clone(a.ToolsConfig.APITools), func(f request.Function) bool {
		return !strings.Contains(strings.ToLower(f.Name+" "+f.Value.URL), wanted)
	})
	page := agentTools{Agent: a, Functions: windowOf(v, matching)}
	if !v.Test() { // recordings need no secret
		page.Unready = unreadyCredentials(a, storedCredentials(v))
	}
	if len(a.Servers) > 0 {
		page.States = load(v, agent.ListServersOp, v.params("agent_id")).Servers
	}
	return v.page("agent", a.Name, page)
}

func unreadyCredentials(a agent.Agent, stored []credential.Credential) (unready []credential.Credential) {
	var named []string
	for _, f := range a.ToolsConfig.APITools {
		named = append(named, f.Value.Credential)
	}
	for _, server := range a.Servers {
		named = append(named, server.Credential)
	}
	slices.Sort(named)
	for _, name := range slices.Compact(named) {
		c := credential.Credential{Name: name}
		if i := slices.IndexFunc(stored, func(c credential.Credential) bool { return c.Name == name }); i >= 0 {
			c = stored[i]
		}
		if name != "" && c.Status != credential.Ready {
			unready = append(unready, c)
		}
	}
	return unready
}

type agentConnections struct {
	agent.Agent
	Voice []voicePlatform
}

func connectAgent(v *visit) error {
	a := loadAgent(v)
	return v.page("agent-connect", a.Name, agentConnections{a, voiceSetup(v, a, a.ToolsConfig.APITools)})
}

type agentSettings struct {
	agent.Agent
	Builtins []toolGroup
}

type toolGroup struct {
	Area  string
	Tools []*op.Op
}

// groupTools sorts the built-in tools by the scopes that they need.
func groupTools(tools []*op.Op) []toolGroup {
	groups := []toolGroup{{Area: "Records"}, {Area: "Research"}, {Area: "Desk and account"}}
	for _, tool := range tools {
		group := &groups[0]
		switch {
		case tool.Scopes&(op.ResearchView|op.ResearchRun) != 0:
			group = &groups[1]
		case tool.Scopes.Has(op.DeskChat), tool.Name == string(ledger.WhoamiOp):
			group = &groups[2]
		}
		group.Tools = append(group.Tools, tool)
	}
	return groups
}

func editAgent(v *visit) error {
	if err := need(v, agent.UpdateAgentOp); err != nil {
		return err
	}
	a := loadAgent(v)
	return v.page("agent-settings", a.Name, agentSettings{a, groupTools(v.Gate.Tools())})
}

func createAgent(v *visit) error {
	a, err := call(v, agent.CreateAgentOp, v.params("name"))
	if err != nil {
		return err
	}
	return v.done("/functions/"+a.ID, "Agent created.")
}

func updateAgent(v *visit) error {
	a := loadAgent(v)
	if err := refuseIfChanged(v, "these settings", func(c agent.Change) bool { return c.Object == "setting" }); err != nil {
		return err
	}
	update := agent.Update{Ref: agent.Ref{ID: a.ID}, Version: a.Version, Edit: agent.Edit{
		Name: v.Value("name"), ToolsConfig: agent.ToolsEdit{BuiltinTools: append([]string{}, v.r.PostForm["builtin_tools"]...)},
		OnDemand: new(v.Value("on_demand") != ""), LogValues: new(v.Value("log_values") != ""), RetellAPIKey: new(v.Value("retell_api_key")),
	}}
	a, err := call(v, agent.UpdateAgentOp, update)
	if err != nil {
		return err
	}
	return v.done(agentPath(a.ID, "settings"), "Agent saved.", a.Warnings...)
}

func exportAgent(v *visit) error {
	file, err := call(v, agent.ExportAgentOp, v.params("agent_id"))
	if err != nil {
		return err
	}
	content, err := indentJSON(file)
	if err != nil {
		return err
	}
	rest.WriteDownload(v.w, &op.Download{ContentType: "application/json", Filename: file.Name + ".json", Write: func(w io.Writer) error {
		_, err := io.WriteString(w, content+"\n")
		return err
	}})
	return nil
}
