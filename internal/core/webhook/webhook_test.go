package webhook_test

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"errand/internal/app"
	"errand/internal/app/apptest"
	"errand/internal/core/access"
	"errand/internal/core/op"
	"errand/internal/core/store"
	"errand/internal/core/webhook"
)

func TestMain(m *testing.M) { apptest.Main(m) }

type received struct {
	header http.Header
	body   []byte
}

// receiver answers with the statuses in turn, and then with 204.
func receiver(t *testing.T, retryAfter string, statuses ...int) (url string, seen func() []received) {
	t.Helper()
	var mu sync.Mutex
	var got []received
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		mu.Lock()
		defer mu.Unlock()
		w.Header().Set("Retry-After", retryAfter)
		w.Header().Set("Location", "/elsewhere")
		w.WriteHeader(append(statuses, http.StatusNoContent)[min(len(got), len(statuses))])
		got = append(got, received{r.Header, body})
	}))
	t.Cleanup(server.Close)
	return server.URL, func() []received {
		mu.Lock()
		defer mu.Unlock()
		return slices.Clone(got)
	}
}

func subscribe(c *apptest.Client, url string, events ...string) (e webhook.Endpoint) {
	c.Post("/webhooks", webhook.NewEndpoint{URL: url, Events: events}).OK().Into(&e)
	return e
}

// newest waits until the newest delivery has had so many attempts.
func newest(t *testing.T, c *apptest.Client, attempts int) webhook.Delivery {
	t.Helper()
	var page webhook.Deliveries
	apptest.Eventually(t, "an attempt", func() bool {
		page = webhook.Deliveries{}
		c.Get("/webhooks/deliveries").OK().Into(&page)
		return len(page.Deliveries) > 0 && page.Deliveries[0].Attempts >= attempts
	})
	return page.Deliveries[0]
}

func TestACommittedEventArrivesSignedAfterAFailure(t *testing.T) {
	t.Parallel()
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		url, seen := receiver(t, "", http.StatusTemporaryRedirect)
		e := subscribe(s.Client, url, webhook.MonitorChanged)
		subscribe(s.Client, url, webhook.ApprovalCreated)
		subscribe(s.Stranger(), url)
		for _, ending := range []error{errors.New("roll back"), nil} {
			err := s.DB.Tx(t.Context(), func(tx *store.Tx) error {
				event := webhook.Event{Type: webhook.MonitorChanged, Data: map[string]int{"added": 2}}
				return errors.Join(s.Webhooks.Announce(t.Context(), tx, s.Operator("default").Space, event), ending)
			})
			if !errors.Is(err, ending) {
				t.Fatal(err)
			}
		}
		d := newest(t, s.Client, 2)
		if d.Status != webhook.Delivered || len(seen()) != 2 {
			t.Fatalf("got %+v after %d requests", d, len(seen()))
		}
		verifier, _ := standardwebhooks.NewWebhook(e.Secret)
		for _, r := range seen() {
			if err := verifier.Verify(r.body, r.header); err != nil || r.header.Get("Webhook-Id") != d.Message || !strings.HasSuffix(string(r.body), `"data":{"added":2}}`) {
				t.Errorf("got %v %s: %v", r.header, r.body, err)
			}
		}
		if body := s.Get("/webhooks").Has("webhooks.#", "2").Body; strings.Contains(body, "whsec_") {
			t.Errorf("the secret is shown again: %s", body)
		}
		blind := s.NewKey(access.NewKey{Role: op.Admin, Scopes: new(op.MonitorsManage)})
		blind.Post("/webhooks", webhook.NewEndpoint{URL: url}).Refused(403, "research.view")
		if d := newest(t, blind, 0); d.Body != "" {
			t.Errorf("a key without research.view reads %s", d.Body)
		}
	})
}

func TestTheReceiverIsHeeded(t *testing.T) {
	t.Parallel()
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		url, _ := receiver(t, "7200", http.StatusTooManyRequests, http.StatusGone)
		path := "/webhooks/" + subscribe(s.Client, url).ID
		resend := "/webhooks/deliveries/" + s.Post(path+"/test", "{}").OK().Get("id").String() + "/resend"
		first := newest(t, s.Client, 1)
		if first.Status != webhook.Pending || first.NextAt.Sub(first.CreatedAt.Time) < 2*time.Hour {
			t.Errorf("after 429: %+v", first)
		}
		s.Post(resend, "{}").OK()
		if d := newest(t, s.Client, 1); d.Status != webhook.Failed || d.Problem != "HTTP 410" || d.Message != first.Message {
			t.Errorf("after 410: %+v", d)
		}
		s.Get("/webhooks").Has("webhooks.0.enabled", "false")
		s.Do("PATCH", path, `{"enabled":true}`).Has("enabled", "true")
		for _, other := range []*apptest.Client{s.Stranger(), s.TestMode()} {
			other.Post(resend, "{}").Refused(404, "not found")
			other.Do("PATCH", path, `{"enabled":false}`).Refused(404, "not found")
			other.Do("DELETE", path, nil).Refused(404, "not found")
		}
		s.Do("DELETE", path, nil).OK()
		s.Get("/webhooks/deliveries").Has("deliveries", "[]")
	})
}

func TestWhatIsNeverSent(t *testing.T) {
	t.Parallel()
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		url, seen := receiver(t, "")
		test := s.TestMode()
		test.Post("/webhooks/"+subscribe(test, url).ID+"/test", "{}").Has("status", `"skipped"`)
		s.Post("/webhooks/"+subscribe(s.Client, url).ID+"/test", "{}").OK()
		if d := newest(t, s.Client, 1); d.Status != webhook.Failed || !strings.Contains(d.Problem, "--allow-net") || len(seen()) > 0 {
			t.Errorf("got %+v after %d requests", d, len(seen()))
		}
		s.Post("/webhooks", `{"url":"hooks.example.test"}`).Refused(400, "http(s) URL")
		s.Post("/webhooks", webhook.NewEndpoint{URL: url, Events: []string{"all"}}).Refused(400, "valid events: approval.created, ")
	}, func(c *app.Config) { c.Egress.AllowNet = nil })
}
