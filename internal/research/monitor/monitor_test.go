package monitor_test

import (
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/tidwall/gjson"
	"golang.org/x/sync/errgroup"

	"errand/internal/app/apptest"
	"errand/internal/core/access"
	"errand/internal/core/op"
	"errand/internal/core/store"
	"errand/internal/core/store/storetest"
	"errand/internal/core/webhook"
	"errand/internal/research/crawl/sitetest"
)

func TestMain(m *testing.M) { apptest.Main(m) }

type object = map[string]any

var kettles = sitetest.Products("Kettle", 12)

// watch extracts a shop and monitors it. No check is due until the test says that time has passed.
func watch(t *testing.T, c *apptest.Client, shop string, settings object) (path string, created apptest.Reply) {
	t.Helper()
	id := c.Call("extract", object{"url": shop, "entity": "product", "max_spend_usd": 1}).Get("extraction_id").Str
	apptest.Eventually(t, "the run ends", func() bool { return c.Get("/sessions/"+id+"?wait_s=20").Get("status").Str != "running" })
	settings["session_id"], settings["schedule"], settings["max_spend_usd"] = id, "@every 1h", 0.01
	created = c.Post("/monitors", settings).OK()
	return "/monitors/" + created.Get("id").Str, created
}

// clock is a time early in a month to come, which moves on by two hours at each tick.
type clock struct{ time.Time }

func newClock() *clock {
	return &clock{time.Date(time.Now().Year()+2, time.March, 1, 0, 0, 0, 0, time.UTC)}
}

// tick has every server look for due monitors at once, and waits for the check to end.
func (c *clock) tick(t *testing.T, path string, servers ...*apptest.Server) (monitor apptest.Reply) {
	t.Helper()
	c.Time = c.Add(2 * time.Hour)
	var ticks errgroup.Group
	for _, s := range slices.Concat(servers, servers) {
		ticks.Go(func() error { return s.Monitors.Tick(t.Context(), c.Time) })
	}
	if err := ticks.Wait(); err != nil {
		t.Fatal(err)
	}
	apptest.Eventually(t, "the check ends", func() bool {
		monitor = servers[0].Get(path).OK()
		return monitor.Get("checks.0.status").Str != "running"
	})
	return monitor
}

func TestOnlyARealChangeSendsAWebhook(t *testing.T) {
	storetest.Locations(t, func(t *testing.T, at storetest.Location) {
		servers := []*apptest.Server{apptest.Start(t, at)}
		if at.URL != "" {
			servers = append(servers, apptest.Start(t, at))
		}
		s, site, receiver, now := servers[0], sitetest.New(t), sitetest.New(t), newClock()
		path, created := watch(t, s.Client, site.Shop(kettles, 20), object{"max_month_usd": 1, "webhook_url": receiver.URL + "/hook"})
		verifier, err := standardwebhooks.NewWebhook(created.Get("webhook_secret").Str)
		if err != nil {
			t.Fatal(err)
		}
		received := make(chan string, 10)
		receiver.Handle("/hook", func(_ http.ResponseWriter, r *http.Request) {
			body, err := io.ReadAll(r.Body)
			if err := errors.Join(err, verifier.Verify(body, r.Header)); err != nil {
				t.Error(err)
			}
			received <- string(body)
		})

		reversed := slices.Clone(kettles)
		slices.Reverse(reversed)
		site.Shop(reversed, 20)
		now.tick(t, path, servers...).Has("checks.#.status", `["answered"]`)
		site.Fail("/shop", http.StatusNotFound)
		if reason := now.tick(t, path, servers...).Get("checks.0.reason").Str; !strings.Contains(reason, "/shop: HTTP 404") {
			t.Errorf("the check of a failed source says %q", reason)
		}
		site.Shop(kettles[1:], 20)
		monitor := now.tick(t, path, servers...).Has("[checks.#,checks.0.diff.removed]", `[3,1]`)
		now.tick(t, path, servers...)

		apptest.Eventually(t, "the webhook arrives", func() bool { return len(received) > 0 })
		if event := <-received; gjson.Get(event, "data.diff.sample.0.title").Str != "Kettle K000" || gjson.Get(event, "data.session_id").Str != monitor.Get("session_id").Str {
			t.Errorf("got %s", event)
		}
		deliveries, err := op.Do(t.Context(), s.Gate, s.Operator(access.DefaultWorkspace), op.ViaCLI, webhook.ListWebhookDeliveriesOp, op.None{})
		if err != nil || len(deliveries.Deliveries) != 1 || monitor.Get("webhook_secret").Exists() {
			t.Errorf("%d deliveries (%v) for %s", len(deliveries.Deliveries), err, monitor.Body)
		}
	})
}

func TestTheMonthsCeilingHolds(t *testing.T) {
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		now := newClock()
		path, _ := watch(t, s.Client, sitetest.New(t).Shop(kettles, 6), object{"max_month_usd": 0.0003})
		now.tick(t, path, s)
		now.tick(t, path, s)
		now.tick(t, path, s).Has("checks.#.[status,spend_usd]", `[["skipped",0],["answered",0.0001],["answered",0.0002]]`).Has("checks.1.diff.removed", "0")
		s.Post(path+"/check", nil).Refused(402, "for this month")
		now.Time = now.AddDate(0, 1, 0)
		now.tick(t, path, s).Has("checks.0.[status,spend_usd]", `["answered",0.0002]`)
	})
}

func TestPausingAndRevoking(t *testing.T) {
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		now, maker := newClock(), s.Admin(access.DefaultWorkspace, "live")
		path, _ := watch(t, maker, sitetest.New(t).Shop(kettles, 20), object{"max_month_usd": 1})
		maker.Post(path+"/pause", nil).Has("[paused,next_check_at]", `[true,null]`)
		now.tick(t, path, s).Has("checks", "")
		maker.Post(path+"/resume", nil).Has("paused", "false")

		if _, err := s.DB.Exec(t.Context(), `UPDATE keys SET revoked_at = 1 WHERE id = (SELECT MAX(id) FROM keys)`); err != nil {
			t.Fatal(err)
		}
		now.tick(t, path, s).Has("paused", "true").Has("checks", "")
		s.Post(path+"/resume", nil).OK()
		now.tick(t, path, s).Has("checks.#.status", `["answered"]`)

		for schedule, why := range map[string]string{"often": "cannot be read", "@every 5s": "once a minute", "0 0 30 2 *": "never comes", "TZ=UTC": "time zone"} {
			s.Do(http.MethodPatch, path, object{"schedule": schedule}).Refused(400, why)
		}
		s.Do(http.MethodPatch, path, object{"max_month_usd": 0}).Refused(400, "max_month_usd")
		s.Do(http.MethodPatch, path, object{"name": "Kettles", "schedule": "0 8 * * 1-5"}).Has("[name,max_month_usd]", `["Kettles",1]`)
		s.NewKey(access.NewKey{Role: op.Member}).Get("/monitors").Refused(403, "monitors.manage")
		s.Stranger().Get(path).Refused(404, "Monitor not found")
		s.Get("/monitors").Has("monitors.#", "1")
		s.Do(http.MethodDelete, path, nil).OK()
		s.Get("/monitors").Has("monitors", "[]")
	})
}

func TestTroubleIsAnnouncedOnce(t *testing.T) {
	s, site, now := apptest.Start(t, storetest.SQLite(t)), sitetest.New(t), newClock()
	s.Post("/webhooks", object{"url": sitetest.New(t).URL, "events": []string{webhook.MonitorFailed, webhook.MonitorPaused}}).OK()
	path, _ := watch(t, s.Admin(access.DefaultWorkspace, "live"), site.Shop(kettles, 20), object{"max_month_usd": 1})
	site.Fail("/shop", http.StatusNotFound)
	now.tick(t, path, s)
	now.tick(t, path, s).Has("checks.#.status", `["failed","failed"]`).Has("checks.0.diff", "")
	site.Shop(kettles, 20)
	now.tick(t, path, s).Has("checks.0.[status,diff.added]", `["answered",0]`)
	if _, err := s.DB.Exec(t.Context(), `UPDATE keys SET revoked_at = 1 WHERE id = (SELECT MAX(id) FROM keys)`); err != nil {
		t.Fatal(err)
	}
	now.tick(t, path, s)
	events, err := store.All(t.Context(), s.DB, store.Itself[string], `SELECT event FROM webhook_deliveries ORDER BY id`)
	if err != nil || !slices.Equal(events, []string{webhook.MonitorFailed, webhook.MonitorPaused}) {
		t.Errorf("the events are %q: %v", events, err)
	}
}
