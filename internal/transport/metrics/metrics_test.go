package metrics_test

import (
	"strings"
	"testing"

	"errand/internal/app/apptest"
	"errand/internal/core/access"
	"errand/internal/core/store/storetest"
)

func TestMain(m *testing.M) { apptest.Main(m) }

func TestMetricsCountCallsBehindAKey(t *testing.T) {
	s := apptest.Start(t, storetest.SQLite(t))
	s.Call("whoami", nil)
	s.RPC("tools/call", `{"name":"a name of the caller's"}`)
	s.As("").Get("/metrics").Refused(401, "Send a key")
	s.NewKey(access.NewKey{}).Get("/metrics").Refused(403, "audit.view")
	s.Stranger().Get("/metrics").Refused(404, "live key")
	body := s.Get("/metrics").OK().Body
	for _, want := range []string{
		`errand_calls_total{operation="whoami",outcome="ok",via="mcp"} 1`,
		`errand_calls_total{operation="other",outcome="not_found",via="mcp"} 1`,
		"go_goroutines ",
	} {
		if !strings.Contains(body, want) {
			t.Errorf("no %s in\n%s", want, body)
		}
	}
}
