package dashboard

import (
	"io"
	"slices"
	"strings"

	"errand/internal/core/op"
	"errand/internal/functions/agent"
	"errand/internal/functions/request"
	"errand/internal/transport/rest"
)

// agents lists what a menu offers.
func agents(v *visit) []agent.Summary {
	return loadIfAllowed[agent.List](v, "list_agents", op.Paging{Limit: 1000}).Agents
}

type agentView struct {
	agent.Agent
	Functions window[request.Function]
	Builtins  []*op.Op
}

func agentPage(v *visit) error {
	a := load[agent.Agent](v, "get_agent", v.params("agent_id"))
	wanted := strings.ToLower(v.Value("query"))
	matching := slices.DeleteFunc(slices.Clone(a.ToolsConfig.APITools), func(f request.Function) bool {
		return !strings.Contains(strings.ToLower(f.Name+" "+f.Value.URL), wanted)
	})
	return v.page("agent", a.Name, agentView{a, windowOf(v, matching), v.Gate.Tools()})
}

func createAgent(v *visit) error {
	a, err := call[agent.Agent](v, "create_agent", v.params("name"))
	if err != nil {
		return err
	}
	return v.done("/functions/"+a.ID, "Agent created.")
}

func updateAgent(v *visit) error {
	edit := agent.Edit{Name: v.Value("name"), ToolsConfig: agent.ToolsEdit{BuiltinTools: append([]string{}, v.r.PostForm["builtin_tools"]...)}}
	if key := v.Value("retell_api_key"); key != v.Value("retell_was") {
		edit.RetellAPIKey = &key
	}
	a, err := callWith[agent.Agent](v, "update_agent", edit, "agent_id", "version")
	if err != nil {
		return err
	}
	return v.done("/functions/"+a.ID, "Agent saved.")
}

func exportAgent(v *visit) error {
	file, err := call[agent.File](v, "export_agent", v.params("agent_id"))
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
