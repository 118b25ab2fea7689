package metrics_test

import (
	"strings"
	"testing"

	"errand/internal/app/apptest"
	"errand/internal/core/access"
)

func TestMain(m *testing.M) { apptest.Main(m) }

func TestMetricsCountCallsBehindAKey(t *testing.T) {
	apptest.Each(t, testMetrics)
}

func testMetrics(t *testing.T, s *apptest.Server) {
	agent := s.Post("/agents", `{"name": "a", "tools_config": {"api_tools": {"tools": [{"name": "look", "description": "Look."}],
		"tools_params": {"look": {"method": "GET", "url": "`+s.URL+`/healthz"}}}}}`).OK().Get("id").Str
	s.At("/agents/"+agent+"/mcp").Call("look", `{}`)
	s.Post("/approvals", `{"object": "company", "action": "create", "fields": {"name": "Acme"}, "reason": "New."}`).OK()
	s.Call("whoami", nil)
	s.RPC("tools/call", `{"name":"a name of the caller's"}`)
	s.As("").Get("/metrics").Refused(401, "Send a key")
	s.NewKey(access.NewKey{}).Get("/metrics").Refused(403, "audit.view")
	s.Stranger().Get("/metrics").Refused(404, "live key")
	body := s.Get("/metrics").OK().Body
	for _, want := range []string{
		`errand_calls_total{operation="whoami",outcome="ok",via="mcp"} 1`,
		`errand_calls_total{operation="other",outcome="not_found",via="mcp"} 1`,
		`errand_function_calls_total{agent="` + agent + `",function="look",outcome="ok"} 1`,
		`errand_pending_approvals{workspace="1"} 1`,
		`errand_balance_usd{workspace="1"} 10`,
		"go_goroutines ",
	} {
		if !strings.Contains(body, want) {
			t.Errorf("no %s in\n%s", want, body)
		}
	}
}
