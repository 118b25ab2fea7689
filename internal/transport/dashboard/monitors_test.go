package dashboard_test

import (
	"strings"
	"testing"
	"time"

	"errand/internal/app/apptest"
	"errand/internal/core/op"
	"errand/internal/research/crawl/sitetest"
)

func TestAMonitorThatIsSkippedIsNotActive(t *testing.T) { apptest.Each(t, skipForWantOfCredit) }

func skipForWantOfCredit(t *testing.T, s *apptest.Server) {
	admin, shop := s.SignIn(op.Admin), sitetest.New(t).Shop(sitetest.Products("Kettle", 5), 5)
	run := s.Call("extract", `{"url":"`+shop+`","entity":"kettle","max_spend_usd":0.1}`).Get("session_id").Str
	apptest.Eventually(t, "the run ends", func() bool { return s.Get("/sessions/"+run+"?wait_s=20").Get("status").Str != "running" })
	id := admin.Post("/monitors", `{"session_id":"`+run+`","schedule":"@hourly","max_spend_usd":5000,"max_month_usd":5000}`).OK().Get("id").Str
	for hours := range 31 {
		if err := s.Monitors.Tick(t.Context(), time.Now().Add(time.Duration(hours+1)*2*time.Hour)); err != nil {
			t.Fatal(err)
		}
	}
	for _, path := range []string{"/app", "/app/monitors", "/app/monitors/" + id} {
		if page := browsing(admin).Get(path).Body; !strings.Contains(page, "Skipped") || strings.Contains(page, "Active") || strings.Contains(page, "max_spend_usd ") {
			t.Errorf("%s shows %s", path, page[strings.Index(page, "<main"):])
		}
	}
	cursor := admin.Get("/monitors/" + id + "/checks?limit=30").Get("next_cursor").Str
	if page := browsing(admin).Get("/app/monitors/" + id).Body; !strings.Contains(page, "cursor="+cursor) {
		t.Error("the history does not page back")
	}
	admin.Get("/monitors/"+id+"/checks?cursor="+cursor).Has("checks.#", "1")
}
