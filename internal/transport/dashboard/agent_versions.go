package dashboard

import (
	"cmp"
	"encoding/json"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"errand/internal/core/op"
	"errand/internal/functions/agent"
)

type agentVersions struct {
	agent.Agent
	agent.Versions
}

// versionsPerPage is low because each version shows its changes.
const versionsPerPage = "20"

func listVersions(v *visit) error {
	a, query := loadAgent(v), v.params("agent_id", "cursor")
	query.Set("limit", versionsPerPage)
	return v.page("agent-versions", a.Name, agentVersions{a, load(v, agent.ListAgentVersionsOp, query)})
}

// previewRestore shows what a restore would change, before anything is.
func previewRestore(v *visit) error {
	in := v.params("agent_id", "version")
	in.Set("dry_run", "true")
	return v.fragment("agent-versions", "restore", load(v, agent.RestoreAgentVersionOp, in))
}

func restoreVersion(v *visit) error {
	a, err := call(v, agent.RestoreAgentVersionOp, v.params("agent_id", "version", "remove_gates"))
	if err != nil {
		return err
	}
	return v.done(agentPath(a.ID, "versions"), "Version "+v.Value("version")+" is restored.", a.Warnings...)
}

// versionsSince gives the agent's versions after the one that a form was made from, with only the changes that concern it.
func versionsSince(v *visit, version string, concerns func(agent.Change) bool) (since []agent.Version) {
	seen, _ := strconv.ParseInt(version, 10, 64) // with none, all are news
	query := url.Values{"agent_id": {v.Value("agent_id")}, "limit": {"100"}}
	for _, later := range load(v, agent.ListAgentVersionsOp, query).Versions {
		later.Changes = slices.DeleteFunc(later.Changes, func(c agent.Change) bool { return !concerns(c) })
		if later.Version > seen && len(later.Changes) > 0 {
			since = append(since, later)
		}
	}
	return since
}

// refuseIfChanged stops a form from overwriting a change that its page did not show.
func refuseIfChanged(v *visit, what string, concerns func(agent.Change) bool) error {
	if missed := versionsSince(v, v.Value("version"), concerns); len(missed) > 0 {
		return op.Conflict("%s has changed %s since you opened this page, so nothing was saved. Reload it to see the change", cmp.Or(missed[0].Actor, "Someone"), what)
	}
	return v.failed
}

// changedFields are the words for the starts of the paths in a change.
var changedFields = [][2]string{
	{"value.param.", "Field "}, {"value.query.", "Query field "}, {"value.headers.", "Header "}, {"value.secrets.", "Secret "},
	{"parameters.properties.", "Parameter "}, {"inputSchema.properties.", "Parameter "}, {"pinned.", "Tool "}, {"annotations.", "Hint "},
	{"parameters.required", "Required parameters"}, {"inputSchema.required", "Required parameters"}, {"inputSchema.", "Input "},
	{"value.api_token", "Token"}, {"value.response_filter", "Reply filter"}, {"value.timeout_s", "Timeout"},
	{"pre_call_message", "Said while it runs"}, {"builtin_tools", "Built-in tools"}, {"retell_api_key", "Retell API key"},
}

// changedField words a path such as value.param.order_id.
func changedField(path string) string {
	for _, words := range changedFields {
		if rest, found := strings.CutPrefix(path, words[0]); found {
			return words[1] + strings.ReplaceAll(rest, ".", " › ")
		}
	}
	return label(strings.ReplaceAll(strings.TrimPrefix(path, "value."), ".", " › "))
}

// settingText words one side of a change.
func settingText(raw json.RawMessage) string {
	setting := gjson.ParseBytes(raw)
	if setting.IsBool() {
		return text(setting.Bool())
	}
	return fieldText(setting)
}
