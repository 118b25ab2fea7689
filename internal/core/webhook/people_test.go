package webhook_test

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"errand/internal/app"
	"errand/internal/app/apptest"
	"errand/internal/base/money"
	"errand/internal/core/access"
	"errand/internal/core/mail/mailtest"
	"errand/internal/core/op"
	"errand/internal/core/store"
	"errand/internal/core/store/storetest"
	"errand/internal/core/webhook"
)

const scraped = "New: <!channel> @here <https://evil.test|click> & [x](https://evil.test)\r\nBcc: eve@evil.test"

func announce(t *testing.T, s *apptest.Server) {
	t.Helper()
	event := webhook.Event{Type: webhook.MonitorChanged, Summary: scraped, Link: s.URL + "/app/monitors/1"}
	space := s.Operator(access.DefaultWorkspace).Space
	if err := s.DB.Tx(t.Context(), func(tx *store.Tx) error { return s.Webhooks.Announce(t.Context(), tx, space, event) }); err != nil {
		t.Fatal(err)
	}
}

func TestAChatGetsPlainTextAndItsAddressStaysSecret(t *testing.T) {
	s := apptest.Start(t, storetest.SQLite(t))
	url, seen := receiver(t, "")
	made := s.Post("/webhooks", webhook.NewEndpoint{URL: url + "/services/T1/hush", Format: webhook.Slack}).OK()
	announce(t, s)
	newest(t, s.Client, 1)
	message := gjson.ParseBytes(seen()[0].body)
	text, link, _ := strings.Cut(message.Get("text").Str, "\n<"+s.URL)
	if strings.ContainsAny(text, "<>") || strings.Contains(text, "@here") || strings.Contains(text, "](") || link != "/app/monitors/1|Open in errand>" {
		t.Errorf("the text is %q", message.Get("text").Str)
	}
	if block := message.Get("blocks.0.text"); block.Get("type").Str != "plain_text" || block.Get("text").Str != scraped {
		t.Errorf("the block is %s", block.Raw)
	}
	stored, err := store.Value[string](t.Context(), s.DB, `SELECT url || secret FROM webhook_endpoints`)
	if err != nil || strings.Contains(made.Body+s.Get("/webhooks").OK().Body+stored, "hush") {
		t.Errorf("the address can be read back: %s, %v", made.Body, err)
	}
}

func TestAMailboxGetsEventsAndInvitations(t *testing.T) {
	settings, inbox := mailtest.Start(t)
	s := apptest.Start(t, storetest.SQLite(t), func(c *app.Config) { c.Mail = settings })
	s.Post("/webhooks", webhook.NewEndpoint{URL: "mailto:a@example.com?bcc=eve@evil.test"}).Refused(400, "mailto:")
	subscribe(s.Client, "mailto:ada@example.com")
	announce(t, s)
	got := <-inbox
	if len(got.Recipients) != 1 || got.Header.Get("Bcc") != "" || !strings.HasPrefix(got.Subject, "[errand] New: <!channel>") ||
		!strings.HasPrefix(got.Header.Get("Content-Type"), "text/plain") || !strings.Contains(got.Text, s.URL+"/app/monitors/1") {
		t.Errorf("got %+v", got)
	}

	s.Post("/webhooks/"+subscribe(s.Client, "mailto:nobody@example.com").ID+"/test", nil).OK()
	if d := newest(t, s.Client, 1); d.Status != webhook.Failed || !strings.Contains(d.Problem, "No such mailbox") {
		t.Errorf("got %+v", d)
	}

	owner := s.SignIn(op.Owner)
	<-inbox
	invited := owner.Post("/members", access.Invite{Email: "bo@example.com"}).OK().Has("emailed", "true")
	if got := <-inbox; got.Recipients[0] != "bo@example.com" || !strings.Contains(got.Text, invited.Get("url").Str) {
		t.Errorf("got %+v", got)
	}
	if bounced := owner.Post("/members", access.Invite{Email: "nobody@example.com"}).OK().Has("emailed", "false"); bounced.Get("email_problem").Str == "" {
		t.Errorf("got %s", bounced.Body)
	}
}

func TestEmailNeedsAServer(t *testing.T) {
	apptest.Start(t, storetest.SQLite(t)).Post("/webhooks", webhook.NewEndpoint{URL: "mailto:ada@example.com"}).Refused(400, "--smtp-url")
}

func TestALowBalanceIsAnnouncedOnce(t *testing.T) {
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		url, _ := receiver(t, "")
		subscribe(s.Client, url, webhook.BalanceLow)
		ctx, caller, dollar := t.Context(), s.Operator(access.DefaultWorkspace), money.USD(1_000_000)
		err := s.DB.Tx(ctx, func(tx *store.Tx) error {
			err := s.Ledger.Reserve(ctx, tx, caller, "run", 10*dollar, "")
			for i, amount := range []money.USD{9 * dollar, dollar / 2, dollar / 4} {
				if err == nil {
					_, err = s.Ledger.Charge(ctx, tx, caller.Space, "run", string(rune('a'+i)), amount, "")
				}
			}
			return err
		})
		sent := s.Get("/webhooks/deliveries").OK().Has("deliveries.#", "1").Get("deliveries.0.body").Str
		if err != nil || gjson.Get(sent, "data.balance_usd").Float() != 0.5 {
			t.Errorf("got %s, %v", sent, err)
		}
	})
}
