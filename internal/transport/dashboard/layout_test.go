package dashboard_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"errand/internal/app/apptest"
	"errand/internal/base/money"
	"errand/internal/core/access"
	"errand/internal/core/op"
)

var screenshots = flag.String("screenshots", "", "save a picture of every page in this `directory`")

// furnished is a test mode with something on every page.
type furnished struct {
	owner                                                *apptest.Client
	agent, run, refreshed, monitor, company, card, batch string
	segment, thread, companies                           string
}

func furnish(t *testing.T, s *apptest.Server) (f furnished) {
	invited, err := op.Do(t.Context(), s.Gate, s.Operator(access.DefaultWorkspace), op.ViaCLI, access.InviteMemberOp, access.Invite{Email: "ada@example.com", Role: op.Owner})
	if err != nil {
		t.Fatal(err)
	}
	accepted := s.As("").Post("/auth/accept", access.Acceptance{Token: invited.URL[len(s.URL+"/app/join?token="):], Password: apptest.Password})
	f.owner = s.As(accepted.OK().Get("token").Str).With("Errand-Mode", "test")
	f.owner.Post("/members", `{"email":"bo@example.com","role":"admin"}`).OK()
	bot := s.NewKey(access.NewKey{Name: "Sales assistant", Mode: "test"})
	s.NewKey(access.NewKey{Name: "Nightly price watch", Mode: "test", Caps: &op.Caps{Run: new(money.Dollar), Month: new(50 * money.Dollar)}})

	finished := func(id string) string {
		apptest.Eventually(t, "the run ends", func() bool { return bot.Get("/sessions/"+id+"?wait_s=20").Get("status").Str != "running" })
		return id
	}
	f.companies = finished(bot.Call("extract", `{"url":"https://makers.example/companies","entity":"company","max_spend_usd":0.1}`).Get("session_id").Str)
	f.run = finished(bot.Call("search", `{"query":"kettles under $30","max_spend_usd":0.5}`).Get("session_id").Str)
	f.refreshed = finished(bot.Post("/sessions/"+f.run+"/refresh", `{"max_spend_usd":0.5,"max_age_s":0}`).OK().Get("id").Str)
	f.monitor = f.owner.Post("/monitors", `{"session_id":"`+f.run+`","schedule":"@daily","max_spend_usd":0.1,"max_month_usd":2}`).OK().Get("id").Str
	f.owner.Post("/monitors/"+f.monitor+"/check", nil).OK()
	f.agent = f.owner.Post("/agents", `{"name":"Front desk","tools_config":{"builtin_tools":["search_companies"]}}`).OK().Get("id").Str
	f.owner.Post("/agents/"+f.agent+"/functions", `{"functions":`+bot.Get("/tools/catalog").Get("[tools.0.template,tools.3.template,tools.4.template]").Raw+`}`).OK()

	f.company = f.owner.Post("/companies", `{"fields":{"name":"Northwind Freight","domain":"northwind.example","industry":"Logistics","country":"Canada",
		"employees":1240,"description":"Moves chilled goods between the Great Lakes ports."}}`).OK().Get("id").Raw
	f.owner.Post("/contacts", `{"fields":{"name":"Imani Okafor","email":"imani@northwind.example","title":"Head of Operations","company_id":`+f.company+`}}`).OK()
	f.owner.Post("/opportunities", `{"fields":{"name":"Fleet renewal","stage":"Negotiation","amount":84000,"currency":"USD","company_id":`+f.company+`}}`).OK()
	f.owner.Do("PATCH", "/companies/"+f.company, `{"fields":{"prospecting_stage":"Qualified"}}`).OK()
	f.segment = f.owner.Post("/segments", `{"name":"Large accounts","filter":[{"field":"employees","op":"gte","value":100}]}`).OK().Get("id").Raw
	f.batch = bot.Call("propose_change", `{"object":"company","reason":"Both exhibit at the spring fair","changes":[
		{"action":"create","fields":{"name":"Juniper Pottery","domain":"juniper.example"},"source_url":"https://makers.example/companies"},
		{"action":"create","fields":{"name":"Northwind Freight Ltd"}}]}`).Get("approval_id").Raw
	f.card = bot.Call("propose_change", `{"object":"company","action":"update","id":`+f.company+`,"fields":{"employees":1310,"industry":"Cold-chain logistics","city":"Hamilton"},
		"reason":"Their annual report, published last week, gives these figures."}`).Get("approval_id").Raw
	f.thread = f.owner.Post("/threads", `{"question":"Which companies do we have?"}`).OK().Get("thread_id").Str
	hook := f.owner.Post("/webhooks", `{"url":"http://127.0.0.1:1/hooks/errand"}`).OK().Get("id").Str
	f.owner.Post("/webhooks/"+hook+"/test", nil).OK()
	apptest.Eventually(t, "the Desk and the monitor finish", func() bool {
		return !strings.Contains(f.owner.Get("/threads/"+f.thread).Body+f.owner.Get("/monitors/"+f.monitor).Body, `"running"`)
	})
	return f
}

// pages are the paths of test mode's pages, by their pictures' names.
func (f furnished) pages() map[string]string {
	return map[string]string{
		"home": "", "missing": "/nowhere", "approvals": "/approvals", "card": "/approvals/" + f.card, "batch": "/approvals/" + f.batch,
		"agents": "/functions", "agent": "/functions/" + f.agent, "templates": "/functions/new?from=template",
		"research": "/research", "refreshed": "/research/" + f.refreshed, "run": "/research/" + f.run, "changes": "/research/" + f.refreshed + "/changes",
		"history": "/research/" + f.run + "/history", "monitors": "/monitors", "monitor": "/monitors/" + f.monitor,
		"companies": "/records/companies", "opportunities": "/records/opportunities", "company": "/records/companies/" + f.company,
		"fields": "/records/companies/fields", "recipe": "/research/" + f.companies + "/recipe?url=https://makers.example/companies",
		"segments": "/records/segments", "segment": "/records/segments?segment_id=" + f.segment, "desk": "/desk", "thread": "/desk/" + f.thread,
		"connect": "/connect", "billing": "/billing", "activity": "/activity", "account": "/settings", "members": "/settings/members",
		"webhooks": "/settings/webhooks", "telephony": "/settings/telephony", "providers": "/settings/providers",
		"contacts": "/records/contacts", "activities": "/records/activities", "board": "/records/pipeline", "new-function": "/functions/new",
		"function": "/functions/" + f.agent + "/check_order_status", "agent-settings": "/functions/" + f.agent + "/-/settings", "all-calls": "/functions/calls",
		"new-server": "/functions/" + f.agent + "/-/new-server", "new-credential": "/functions/credentials/new?type=oauth2_client",
	}
}

// spendForAMonth gives the chart a past, which no call can.
func spendForAMonth(t *testing.T, s *apptest.Server, f furnished) {
	for k, key := range f.owner.Get("/keys").Get("keys.#.id").Array() {
		for ago := 1; ago < 30; ago++ {
			amount := money.USD((ago*ago*(k+3))%23+(30-ago)/2) * money.Cent * money.USD(k+1)
			_, err := s.DB.Exec(t.Context(), `INSERT INTO daily_spend (space, day, key_id, amount) VALUES ($1, $2, $3, $4)`,
				s.Operator(access.DefaultWorkspace).InMode(true).Space, time.Now().UTC().AddDate(0, 0, -ago).Format(time.DateOnly), key.Int(), amount)
			if err != nil {
				t.Fatal(err)
			}
		}
	}
}

// everyPageFits opens each page on a phone's width, where nothing may stick out.
func everyPageFits(t *testing.T, s *apptest.Server, b *tab) {
	f := furnish(t, s)
	spendForAMonth(t, s, f)
	look := b.look
	look("login", "/app/login")
	look("join", f.owner.Post("/members", `{"email":"cy@example.com"}`).Get("url").Str)
	b.signInAs(f.owner)
	look("consent", "/oauth/authorize?"+authorization(s, "http://127.0.0.1:1/callback").Encode())
	look("empty-home", "/app")
	for path := range strings.FieldsSeq(`approvals functions functions/calls functions/credentials research monitors records records/pipeline
		records/segments records/companies/duplicates desk billing settings/webhooks`) {
		look("empty-"+strings.ReplaceAll(path, "/", "-"), "/app/"+path)
	}
	for name, path := range f.pages() {
		look(name, "/app/test"+path)
	}
	b.open("/app/test/records/pipeline")
	if stages := b.read(".board"); strings.Index(stages, "Negotiation") < strings.Index(stages, "Proposal") {
		t.Errorf("a deal without a probability has moved its stage: %s", stages)
	}
	b.open("/app/test/monitors/" + f.monitor)
	b.see("none is sent")
	look("edit-monitor", "", "Edit")
	look("menu", "/app/test", "Menu")
	look("texts", "/app/test/settings/telephony?list=texts")
	look("deal", "/app/test/records/opportunities", "Fleet renewal")
	look("contact", "/app/test/records/contacts", "Imani Okafor")
	look("as-json", "/app/test/functions/"+f.agent+"/check_order_status", "Edit as JSON")
	await[bool](b, `return !document.querySelector("[data-edited]")?.removeAttribute("data-edited")`)
	look("evidence", "/app/test/research/"+f.run, "Qualified: Larch Basic Kettle")
	look("export", "", "Close", "Export")
	look("new-monitor", "", "Close", "Monitor")
	b.press("Cancel")
	b.fill("text", "only those under $20")
	look("follow-up", "", "Ask")
	look("edit-record", "/app/test/records/companies/"+f.company, "Edit")
	look("confirm", "", "Cancel", "Delete")
	look("new-contact", "/app/test/records/contacts", "New contact")
	look("invite", "/app/test/settings/members", "Invite")
	look("top-up", "/app/test/billing", "Add credit")
	look("filter", "/app/test/records/companies", "Filter")
	look("new-agent", "/app/test/functions", "New agent")
	look("new-field", "/app/test/records/companies/fields", "Add field")
	look("new-endpoint", "/app/test/settings/webhooks", "Add endpoint")
	look("add-column", "/app/test/research/"+f.run, "Add column")
	look("run-columns", "", "Cancel", "Columns")
	look("refresh", "", "Cancel", "Refresh")
	look("stages", "/app/test/records/pipeline", "Arrange stages")
	look("edit-selected", "/app/test/records/contacts", "Select all", "Edit")
	look("empty-fields", "/app/test/records/companies/"+f.company, "12 empty fields")
	look("manual", "/docs/dashboard")
	look("new-key", "/app/test/connect", "Create key")
	b.fill("name", "Support bot")
	look("key", "", "Create key")
	b.open("/app/test/records/companies/import")
	b.upload("companies.csv", companiesFile+";;Nameless;3\n")
	b.see("Preview:")
	look("import", "", "How to read it")
	b.open("/app/test/functions/new?from=openapi")
	b.fill("document", petsDocument)
	look("openapi", "", "List its operations")
	look("curl", "/app/test/functions/new", "Use the recorded example")
	look("editor", "", "Make a function", "Send test")
}

// look opens a page, if a path is given, and presses its controls. Nothing may stick out of a phone's width then.
func (b *tab) look(name, path string, presses ...string) {
	b.t.Helper()
	b.resize(390, 800)
	if path != "" {
		b.open(path)
	}
	for _, words := range presses {
		b.press(words)
	}
	await[bool](b, `return !document.querySelector("[data-poll]")`)
	if over := await[string](b, `return String(Math.max(document.documentElement.scrollWidth - innerWidth, root.scrollWidth - root.clientWidth))`); over != "0" {
		b.t.Errorf("%s is %s pixels too wide", name, over)
	}
	b.checkWording()
	b.photograph(name)
}

func (b *tab) photograph(name string) {
	if *screenshots == "" {
		return
	}
	for _, view := range []struct {
		width  int64
		scheme string
	}{{390, "light"}, {1400, "dark"}, {1400, "light"}} {
		b.resize(view.width, 800)
		_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
			Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: view.scheme}},
		})
		b.check(err)
		b.resize(view.width, await[int64](b, `scrollTo(0, 0); return Math.min(root === document.body ? document.documentElement.scrollHeight : 800, 1900)`))
		picture, err := run(b, chromedp.CaptureScreenshot())
		b.check(err)
		b.check(os.WriteFile(filepath.Join(*screenshots, fmt.Sprintf("%s-%d-%s.png", name, view.width, view.scheme)), picture, 0o600))
	}
}
