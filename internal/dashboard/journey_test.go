package dashboard_test

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"

	"errand/internal/app/apptest"
	"errand/internal/crawl/sitetest"
	"errand/internal/op"
	"errand/internal/store/storetest"
)

func TestMain(m *testing.M) { apptest.Main(m) }

func TestInBrowser(t *testing.T) {
	chromium := startChromium(t)
	for _, journey := range []struct {
		name string
		walk func(*testing.T, *apptest.Server, *tab)
	}{
		{"set-up", setUp}, {"key", makeKey}, {"curl", curlToSavedTool}, {"openapi", importOpenAPI}, {"research", searchToExport},
		{"progress", watchAndCancel}, {"sample research", followUpAndMonitor}, {"import", importWithCorrection}, {"approve", approveOnPhone}, {"top-up", topUp},
		{"consent", consent}, {"desk", askTheDesk}, {"layout", everyPageFits},
	} {
		t.Run(journey.name, func(t *testing.T) {
			s := apptest.Start(t, storetest.SQLite(t))
			journey.walk(t, s, newTab(t, chromium, s.URL))
		})
	}
}

func (b *tab) signInAs(person *apptest.Client) {
	b.t.Helper()
	_, err := chromedp.Call(b.ctx, network.SetCookie, network.SetCookieParams{Name: "errand_session", Value: person.Token, URL: b.origin, Path: "/app"})
	b.check(err)
}

func (b *tab) signIn(email, password string) {
	b.t.Helper()
	b.fill("email", email)
	b.fill("password", password)
	b.press("Sign in")
}

func setUp(t *testing.T, s *apptest.Server, b *tab) {
	welcome, err := s.Welcome(t.Context())
	b.check(err)
	b.open(welcome.SetupLink)
	b.fill("email", "ada@example.com")
	b.fill("password", apptest.Password)
	b.press("Continue")
	b.see("Start something", "ada@example.com")

	b.open(welcome.SetupLink)
	b.see("has been used")

	b.open("/app/settings/members")
	b.press("Invite")
	b.fill("email", "bo@example.com")
	b.press("Viewer")
	b.press("Make a link")
	invitation := b.read("#secret code")
	b.open("/app")
	b.press("Sign out")
	b.arrive("/app/login")

	b.open("/app/test/billing")
	b.signIn("ada@example.com", "not the password")
	b.see("The email address or password is wrong")
	b.signIn("ada@example.com", apptest.Password)
	b.see("Test mode", "Spend by day")

	b.open(invitation)
	b.see("role viewer")
	b.fill("password", apptest.Password)
	b.press("Continue")
	b.see("bo@example.com", "Viewer")
}

func makeKey(t *testing.T, s *apptest.Server, b *tab) {
	b.signInAs(s.SignIn(op.Admin))
	b.open("/app/test/connect")
	b.press("Create key")
	b.fill("name", "Support bot")
	b.fill("cap_run", "1.5")
	b.press("Spend on research")
	b.press("Create key")
	key := s.As(b.read("#secret code"))
	b.see("claude mcp add", "Bearer "+key.Token)
	me := key.Get("/whoami").OK().Has("mode", `"test"`).Has("caps", `{"run_usd":1.5,"day_usd":20,"month_usd":null}`)
	if scopes := me.Get("scopes").Raw; strings.Contains(scopes, "research.run") || !strings.Contains(scopes, "functions.run") {
		t.Errorf("the key has %s", scopes)
	}

	b.press("Done")
	b.see("Support bot")
	b.press("Revoke")
	b.see("Are you sure?")
	b.press("Revoke")
	b.see("Revoked.")
	key.Get("/whoami").Refused(401, "revoked")
}

func ordersAPI(t *testing.T) *sitetest.Site {
	api := sitetest.New(t)
	api.Handle("/orders", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer s3cret-token" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		fmt.Fprintf(w, `{"order":%q,"status":"shipped"}`, r.FormValue("order_id"))
	})
	return api
}

func curlToSavedTool(t *testing.T, s *apptest.Server, b *tab) {
	api := ordersAPI(t)
	b.signInAs(s.SignIn(op.Member))
	b.open("/app/functions")
	b.press("New function")
	b.fill("curl", `curl "`+api.URL+`/orders?order_id=A-17" -H "Authorization: Bearer $TOKEN"`)
	b.press("Make a function")
	b.fill("variables", "TOKEN=s3cret-token")
	b.press("Make a function")
	b.see("What the model sees")

	b.fill("name", "order status")
	b.press("Send test")
	if problem := b.read(".field:has([name=name]) .problem"); !strings.HasPrefix(problem, "Name ") {
		t.Errorf("the name's problem is %q", problem)
	}
	b.fill("name", "order_status")
	b.fill("p_description", "The order's number")
	b.press("Send test")
	b.see("HTTP 200", `"order": "A-17"`, "Authorization: **********")
	b.fill("agent_name", "Front desk")
	b.press("Save function")
	b.see("Saved 1 function")

	// Editing again keeps the credential that the browser no longer has.
	b.press("order_status")
	if token := b.read("[name=api_token]"); token != "**********" {
		t.Errorf("the stored token is shown as %q", token)
	}
	b.fill("response_filter", ".status")
	b.press("Edit as JSON")
	b.see("The whole function")
	b.fill("arguments", `{"order_id": "B-2"}`)
	b.press("Send test")
	b.see("HTTP 200")
	b.press("Save function")
	b.see("Saved 1 function")

	id := s.Get("/agents").OK().Has("agents.0.name", `"Front desk"`).Get("agents.0.id").Str
	s.Get("/agents/"+id).Has("tools_config.api_tools.tools.0.parameters.properties.order_id.description", `"The order's number"`)
	s.Post("/agents/"+id+"/tools/order_status", `{"arguments":{"order_id":"C-3"}}`).OK().Has("body", `"shipped"`)
}

const petsDocument = `
openapi: 3.0.3
info: {title: Pets, version: "1"}
servers: [{url: "https://pets.example"}]
paths:
  /pets:
    get: {operationId: list_pets, summary: List the pets, responses: {"200": {description: Pets}}}
    delete: {operationId: delete_pets, summary: Delete every pet, responses: {"200": {description: Gone}}}
`

func importOpenAPI(_ *testing.T, s *apptest.Server, b *tab) {
	b.signInAs(s.SignIn(op.Member))
	b.open("/app/functions/new?from=openapi")
	b.upload("pets.yaml", petsDocument)
	b.press("List its operations")
	b.press("list_pets")
	b.press("Save the ticked functions")
	b.see("Saved 1 function")
	s.Get("/agents/"+s.Get("/agents").Get("agents.0.id").Str).Has("tools_config.api_tools.tools.#.name", `["list_pets"]`)
}

func searchToExport(t *testing.T, s *apptest.Server, b *tab) {
	shop := sitetest.New(t).Shop(sitetest.Products("Kettle", 60), 20)
	b.signInAs(s.SignIn(op.Member))
	b.open("/app/research")
	b.fill("query", "kettles under $30 from "+shop)
	b.fill("max_spend_usd", "500")
	b.press("Search")
	b.see("Add credit")
	b.fill("max_spend_usd", "0.1")
	b.press("Search")
	b.see("Answered", "60 rows", "Receipts")

	b.press("Next")
	b.arrive("cursor=")
	b.press("Qualified")
	b.see("20 rows")
	b.press("Price")
	b.arrive("sort=price")
	b.press("Price")
	b.arrive("sort=-price")
	b.press("Filter")
	b.choose("field", "Price")
	b.choose("op", "is at least")
	b.fill("value", "27")
	b.press("Filter")
	b.see("Price is at least 27", "3 rows")
	b.press("Evidence")
	b.see("Kettle K017", "under $30", "Read from")
	b.press("Close")

	b.press("Export")
	lines := strings.Split(strings.TrimSpace(b.download("CSV")), "\n")
	if len(lines) != 4 || !strings.Contains(lines[1], "Kettle K019") || !strings.Contains(lines[3], "Kettle K017") {
		t.Errorf("exported %q", lines)
	}
}

func watchAndCancel(t *testing.T, s *apptest.Server, b *tab) {
	shop, proceed := sitetest.New(t), make(chan struct{})
	shop.Handle("/shop", func(w http.ResponseWriter, r *http.Request) {
		select {
		case <-proceed:
			sitetest.Serve(sitetest.List(sitetest.Products("Kettle", 7), "/slow"))(w, r)
		case <-r.Context().Done():
		}
	})
	shop.Handle("/slow", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	defer s.Stop() // the shop cannot close while a request hangs
	b.signInAs(s.SignIn(op.Member))
	b.open("/app/research")
	b.fill("query", "write me a poem")
	b.press("Search")
	b.see("Nothing was searched or spent")
	b.fill("query", shop.URL+"/shop")
	b.press("Search")
	b.see("Running", "Rows read 0")
	close(proceed)
	b.see("Running", "Rows read 7")
	b.photograph("running")
	b.press("Cancel run")
	b.see("Cancelled", "Kettle K006")
	s.Get("/whoami").Has("open_reserves_usd", "0")

	run := s.Get("/sessions").Get("sessions.0.session_id").Str
	b.open(s.Get("/sessions/" + run).Get("result_url").Str)
	b.press("Export")
	if har := b.download("Save HAR"); !strings.Contains(har, shop.URL+"/shop") {
		t.Errorf("the recording is %.300s", har)
	}
}

func followUpAndMonitor(t *testing.T, s *apptest.Server, b *tab) {
	b.signInAs(s.SignIn(op.Admin))
	b.open("/app/test/research")
	b.press("kettles under $30")
	b.press("Search")
	b.see("Answered", "Receipts")
	b.fill("text", "which is the cheapest?")
	b.press("Ask")
	if answer := b.read("#reply"); !strings.Contains(answer, "Larch Basic Kettle") {
		t.Errorf("the answer is %q", answer)
	}

	b.press("Refresh")
	b.press("Refresh now")
	b.see("What changed", "Ivy Ceramic Kettle")
	refreshed := b.arrive("/research/")

	b.fill("text", "also search for teapots")
	b.press("Ask")
	b.press("Accept and run")
	b.see("Nettle Glass Teapot")

	b.open(refreshed)
	b.press("Monitor")
	b.press("Hourly")
	b.press("Create monitor")
	b.see("Monitor saved")
	b.press("Pause")
	b.see("Resume")
	s.TestMode().Get("/monitors").Has("monitors.0.schedule", `"@hourly"`).Has("monitors.0.paused", "true")
}

const companiesFile = "Company name;Website;Line of work;Fax\nÅsgård Bryggeri;https://www.asgard.example;Brewing;1\nNorthwind;northwind.example;Freight;2\n"

func importWithCorrection(_ *testing.T, s *apptest.Server, b *tab) {
	b.signInAs(s.SignIn(op.Admin))
	b.open("/app/records")
	b.press("Import companies")
	b.upload("companies.csv", companiesFile)
	b.see("Preview: 2 rows")
	b.choose("column:Line of work", "Industry")
	b.choose("column:Fax", "Not imported")
	b.see("Nothing has changed yet")
	s.Get("/companies").Has("total", "0")

	b.press("Import companies")
	b.press("See the companies")
	b.fill("query", "asgard")
	b.do(chromedp.KeyEvent("\r"))
	b.see("1 company")
	b.press("Åsgård Bryggeri")
	b.see("History", "asgard.example")
	id := s.Get("/companies?query=northwind").Has("companies.0.industry", `"Freight"`).Get("companies.0.id").Raw
	s.Get("/companies/"+id).Has("custom_fields", "{}")

	// An edit sends only what was typed, so it keeps what someone else has changed meanwhile.
	b.open("/app/records/companies/" + id)
	b.press("Edit")
	s.Do(http.MethodPatch, "/companies/"+id, `{"fields":{"industry":"Rail"}}`).OK()
	b.fill("set:employees", "1200")
	b.press("Save")
	b.see("Employees 1,200", "Industry Rail")
}

func approveOnPhone(_ *testing.T, s *apptest.Server, b *tab) {
	agent := s.TestMode()
	id := agent.Post("/companies", `{"fields":{"name":"Quarry Ltd","industry":"Mining"}}`).OK().Get("id").Raw
	card := agent.Call("propose_change", `{"object":"company","reason":"Their site says so","changes":[
		{"action":"update","id":`+id+`,"fields":{"industry":"Robotics"}}, {"action":"create","fields":{"name":"Unwanted Inc"}}]}`)

	b.resize(390, 800)
	b.open(card.Get("approval_url").Str)
	b.signIn(s.SignIn(op.Admin).Get("/whoami").Get("key_name").Str, apptest.Password)
	b.see("Test mode", "Their site says so", "Industry Mining Robotics")
	b.fill("note", "Only the first")
	b.do(chromedp.KeyEvent("\r")) // must not approve both
	await[bool](b, `shown("[name=keep]")[1].focus(); return true`)
	b.do(chromedp.KeyEvent(" "))
	b.press("Approve")
	b.see("Decided by", "Left out")
	agent.Get("/companies/"+id).Has("industry", `"Robotics"`)
	agent.Get("/companies?query=Unwanted").Has("total", "0")

	b.press("Menu")
	b.press("Live")
	b.see("Nothing is waiting")
}

func topUp(_ *testing.T, s *apptest.Server, b *tab) {
	refusal := s.Post("/extractions", `{"url":"http://127.0.0.1:1/","entity":"product","max_spend_usd":30}`).Refused(402, "")
	b.signInAs(s.SignIn(op.Admin))
	b.open(refusal.Get("error.top_up_url").Str)
	b.press("Add credit")
	b.fill("amount_usd", "0")
	b.press("Add credit")
	b.see("must be above 0")
	b.press("$25")
	b.press("Add credit")
	b.see("Credit added", "Balance $35.00")
	s.Get("/whoami").Has("balance_usd", "35")
}

const verifier = "a-verifier-that-is-long-enough-for-the-rfc-7636"

// authorization registers a client, and returns what it asks with.
func authorization(s *apptest.Server, callback string) url.Values {
	client := s.As("").Post("/oauth/register", map[string]any{"client_name": "Notebook", "redirect_uris": []string{callback}}).OK()
	sum := sha256.Sum256([]byte(verifier))
	return url.Values{
		"client_id": {client.Get("client_id").Str}, "redirect_uri": {callback}, "response_type": {"code"}, "state": {"a&b"},
		"code_challenge_method": {"S256"}, "code_challenge": {base64.RawURLEncoding.EncodeToString(sum[:])},
	}
}

func consent(t *testing.T, s *apptest.Server, b *tab) {
	client := sitetest.New(t)
	client.Page("/callback", `<link rel="icon" href="data:,">Connected`)
	request := authorization(s, client.URL+"/callback")

	b.open("/oauth/authorize?" + request.Encode())
	b.signIn(s.SignIn(op.Member).Get("/whoami").Get("key_name").Str, apptest.Password)
	b.see("Notebook wants to use errand")
	b.press("Deny")
	b.arrive("error=access_denied")

	b.open("/oauth/authorize?" + request.Encode())
	b.press("Test")
	b.press("Read contacts")
	b.fill("cap_day", "3")
	b.press("Allow")
	back, err := url.Parse(b.arrive(client.URL + "/callback?code="))
	b.check(err)
	tokens := s.As("").With("Content-Type", "application/x-www-form-urlencoded").Post("/oauth/token", url.Values{
		"grant_type": {"authorization_code"}, "code": {back.Query().Get("code")}, "code_verifier": {verifier},
		"client_id": request["client_id"], "redirect_uri": request["redirect_uri"],
	}.Encode()).OK()
	me := s.As(tokens.Get("access_token").Str).Call("whoami", "{}").Has("mode", `"test"`).Has("caps.day_usd", "3")
	if scopes := me.Get("scopes").Raw; strings.Contains(scopes, "contacts.view") || !strings.Contains(scopes, "companies.view") || back.Query().Get("state") != "a&b" {
		t.Errorf("%s came back with %s", back, scopes)
	}
}

func askTheDesk(_ *testing.T, s *apptest.Server, b *tab) {
	b.signInAs(s.SignIn(op.Member))
	b.open("/app/desk")
	b.press("See an example in test mode")
	b.fill("question", "Which companies do we have?")
	b.press("Ask")
	b.see("recorded example")
	b.press("1")
	b.arrive("/app/test/records/companies/")
}
