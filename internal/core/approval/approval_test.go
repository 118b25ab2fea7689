package approval_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"errand/internal/app"
	"errand/internal/app/apptest"
	"errand/internal/core/access"
	"errand/internal/core/approval"
	"errand/internal/core/op"
)

func TestMain(m *testing.M) { apptest.Main(m) }

type object = map[string]any

// propose makes a card of a kind that counts its runs, and fails if its payload says so.
func propose(t *testing.T, s *apptest.Server, p approval.Proposal) (path string, runs *atomic.Int64) {
	t.Helper()
	runs = new(atomic.Int64)
	p.Kind, p.Summary = op.NewID("kind"), "Send a parcel"
	s.Approvals.Register(approval.Kind{Name: p.Kind, Run: func(_ context.Context, card *approval.Card) (json.RawMessage, error) {
		if runs.Add(1); string(card.Payload) == `"fail"` {
			return nil, op.Errorf(op.CodeUpstream, "The courier is away")
		}
		return card.Payload, nil
	}})
	receipt, err := s.Approvals.Propose(t.Context(), s.Operator("default"), p)
	if err != nil {
		t.Fatal(err)
	}
	return fmt.Sprint("/approvals/", receipt.ApprovalID), runs
}

func TestOnlyAPersonDecidesAndOnlyOnce(t *testing.T) {
	t.Parallel()
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		card, runs := propose(t, s, approval.Proposal{Payload: []byte(`{"parcel":7}`)})
		rejected, neverRuns := propose(t, s, approval.Proposal{})
		failing, _ := propose(t, s, approval.Proposal{Payload: []byte(`"fail"`)})
		if body := s.Get(card).Has("status", `"pending"`).Body; strings.Contains(body, `"parcel"`) {
			t.Errorf("the payload is shown: %s", body)
		}
		s.Post(card+"/approve", nil).Refused(403, "changes.approve")
		s.SignIn(op.Member).Post(card+"/reject", nil).Refused(403, "changes.approve")
		s.TestMode().Get(card).Refused(404, "No card")

		admin := s.SignIn(op.Admin)
		admin.Post(card+"/approve", nil).OK().Has("status", `"approved"`)
		admin.Post(card+"/approve", nil).Refused(409, "already approved")
		admin.Post(card+"/reject", nil).Refused(409, "already approved")
		admin.Post(rejected+"/reject", object{"note": "Not today."}).OK()
		admin.Post(rejected+"/approve", nil).Refused(409, "already rejected")
		admin.Post(failing+"/approve", nil).OK()

		s.Get(card).Has("result", `{"parcel":7}`)
		s.Get(rejected).Has("[status,note]", `["rejected","Not today."]`)
		s.Get(failing).Has("[status,problem]", `["failed","The courier is away"]`)
		if runs.Load() != 1 || neverRuns.Load() != 0 {
			t.Errorf("the approved card ran %d times and the rejected one %d", runs.Load(), neverRuns.Load())
		}
	})
}

func TestExpiredCardsAreRefused(t *testing.T) {
	t.Parallel()
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		card, _ := propose(t, s, approval.Proposal{})
		s.SignIn(op.Admin).Post(card+"/approve", nil).Refused(409, "expired")
		s.Get("/approvals?status=pending").Has("total", "0")
		s.Get("/approvals?status=expired").Has("approvals.#.status", `["expired"]`)
	}, func(c *app.Config) { c.Approvals.TTL = time.Nanosecond })
}

func TestListsHideCardsBeyondTheCallersScopes(t *testing.T) {
	t.Parallel()
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		hidden, _ := propose(t, s, approval.Proposal{Scopes: op.ContactsView})
		for range 3 {
			propose(t, s, approval.Proposal{Scopes: op.CompaniesView})
		}
		narrow := s.NewKey(access.NewKey{Role: op.Member, Scopes: new(op.ChangesPropose | op.CompaniesView)})
		narrow.Get(hidden).Refused(403, "contacts.view")
		first := narrow.Get("/approvals?limit=2").Has("total", "3").Has("approvals.#.approval_id", "[4,3]")
		narrow.Get("/approvals?cursor="+first.Get("next_cursor").String()).Has("approvals.#.approval_id", "[2]").Has("truncated", "false")
		s.Stranger().Get("/approvals").Has("total", "0")
	})
}

func TestALargeCardIsReadInPages(t *testing.T) {
	t.Parallel()
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		items := make([]approval.Item, 50)
		for i := range items {
			items[i] = approval.Item{Title: fmt.Sprint(i), After: object{"description": strings.Repeat("x", 2000)}}
		}
		card, _ := propose(t, s, approval.Proposal{Items: items})
		s.Get(card+"?full=true").Has("changes.#", "50").Has("changes.49.after.description", `"`+strings.Repeat("x", 2000)+`"`)
		read := int64(0)
		for in := (object{"approval_id": 1}); in["cursor"] != ""; {
			page := s.Call("get_approval", in).Has("changes.0.title", fmt.Sprintf(`"%d"`, read)).Has("changes.0.truncated_fields", `["description"]`)
			read, in["cursor"] = read+page.Get("changes.#").Int(), page.Get("next_cursor").String()
		}
		if read != 50 {
			t.Errorf("the pages held %d of 50 changes", read)
		}
	})
}

func TestAWebhookAnnouncesANewCard(t *testing.T) {
	t.Parallel()
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		var delivered atomic.Pointer[string]
		receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			delivered.Store(new(string(body)))
		}))
		defer receiver.Close()
		s.Post("/webhooks", object{"url": receiver.URL}).OK()
		card, _ := propose(t, s, approval.Proposal{})
		apptest.Eventually(t, "the delivery", func() bool { return delivered.Load() != nil })
		if body := *delivered.Load(); !strings.Contains(body, `"approval.created"`) || !strings.Contains(body, "/app"+card) {
			t.Errorf("the receiver got %s", body)
		}
	})
}
