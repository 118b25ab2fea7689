package research_test

import (
	"testing"

	"errand/internal/app/apptest"
	"errand/internal/core/access"
	"errand/internal/research/crawl/sitetest"
)

func TestAnAgentDoesNotSeeWhatOthersBuildOnItsRun(t *testing.T) {
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		tools := object{"builtin_tools": []string{"extract", "get_session", "refine", "refresh"}}
		agentID := s.Post("/agents", object{"name": "Scout", "tools_config": tools}).OK().Get("id").Str
		agent := s.NewKey(access.NewKey{Agent: agentID}).At("/agents/" + agentID + "/mcp")
		id := agent.Call("extract", object{"url": sitetest.New(t).Shop(kettles, 20), "entity": "product", "max_spend_usd": 0.0001}).Get("session_id").Str
		finished(t, s.Client, id)

		others, _ := refine(s.Client, id, object{"sort": "price"})
		agent.CallFails("get_session", object{"session_id": others}).Has("code", `"not_found"`)

		own, _ := refine(agent, id, object{"sort": "price"})
		continuation := agent.Call("refresh", object{"id": id, "continue": true, "max_spend_usd": 0.1}).Get("id").Str
		refresh, _ := refreshed(t, s.Client, id)
		for _, visible := range []string{own, continuation, refresh} {
			agent.Call("get_session", object{"session_id": visible})
		}
	})
}
