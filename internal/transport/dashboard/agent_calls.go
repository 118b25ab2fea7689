package dashboard

import (
	"slices"

	"github.com/tidwall/gjson"

	"errand/internal/core/audit"
	"errand/internal/functions/agent"
	"errand/internal/functions/request"
)

// A callLog is the calls of one agent, or with no Agent those of all.
type callLog struct {
	agent.Agent
	audit.Calls
	AgentNames map[string]string
	// Tools are the choices of the filter.
	Tools []string
}

func listCalls(v *visit) error {
	query := v.params("agent_id", "tool", "ok", "cursor")
	log := callLog{Calls: load(v, audit.ListCallsOp, query), AgentNames: map[string]string{}, Tools: query["tool"]}
	if query.Has("agent_id") {
		log.Agent = loadAgent(v)
	}
	for _, a := range agents(v) {
		log.AgentNames[a.ID] = a.Name
	}
	for _, f := range log.ToolsConfig.APITools {
		log.Tools = append(log.Tools, f.Name)
	}
	for _, c := range log.Calls.Calls {
		log.Tools = append(log.Tools, c.Tool)
	}
	log.Tools = slices.Compact(slices.Sorted(slices.Values(log.Tools)))
	return v.page("calls", "Calls", log)
}

type loggedCall struct {
	audit.DetailedCall
	// Of is the zero Agent if it has been deleted.
	Of         agent.Agent
	IsFunction bool
}

// ShownReply is the reply laid out for reading, if it is JSON.
func (c loggedCall) ShownReply() string {
	return fieldText(gjson.ParseBytes(asJSON(c.Reply)))
}

func showCall(v *visit) error {
	page := loggedCall{DetailedCall: load(v, audit.GetCallOp, v.params("call_id"))}
	if v.failed == nil {
		page.Of, _ = call(v, agent.GetAgentOp, agent.Ref{ID: page.Agent}) // its calls outlast it
	}
	page.IsFunction = slices.ContainsFunc(page.Of.ToolsConfig.APITools, func(f request.Function) bool { return f.Name == page.Tool })
	return v.page("call", page.Tool, page)
}
