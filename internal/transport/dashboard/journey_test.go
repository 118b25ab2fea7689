package dashboard_test

import (
	"crypto/sha256"
	"encoding/base64"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"

	"errand/internal/app/apptest"
	"errand/internal/core/op"
	"errand/internal/core/store/storetest"
	"errand/internal/research/crawl/sitetest"
)

func TestMain(m *testing.M) { apptest.Main(m) }

func TestInBrowser(t *testing.T) {
	chromium := startChromium(t)
	for _, journey := range []struct {
		name string
		walk func(*testing.T, *apptest.Server, *tab)
	}{
		{"set-up", setUp}, {"key", makeKey}, {"research", searchToExport},
		{"progress", watchAndCancel}, {"sample research", followUpAndMonitor}, {"import", importWithCorrection}, {"approve", approveOnPhone}, {"top-up", topUp},
		{"recipe", correctRecipe}, {"consent", consent}, {"desk", askTheDesk}, {"names", namesInPlaceOfIDs}, {"chat", addAChatChannel},
		{"two tabs", saveSettingsInTwoTabs}, {"layout", everyPageFits}, {"wrong turns", takeEveryWrongTurn},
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
	b.do(chromedp.KeyEvent("\r")) // one Enter too many must not close it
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

const companiesFile = "Company name;Website;Line of work;Fax\nÅsgård Bryggeri;https://www.asgard.example;Brewing;1\nNorthwind;northwind.example;Freight;2\n"

func importWithCorrection(_ *testing.T, s *apptest.Server, b *tab) {
	b.signInAs(s.SignIn(op.Admin))
	b.open("/app/records")
	b.press("Import companies")
	b.upload("companies.csv", strings.Replace(companiesFile, "Åsgård", "\xc5sg\xe5rd", 1))
	b.see("line 2 is not UTF-8")
	b.choose("encoding", "Western (windows-1252)")
	b.see("Preview: 2 rows", "Åsgård")
	b.choose("column:Line of work", "Industry")
	b.choose("column:Fax", "Not imported")
	b.see("Nothing has changed yet")
	s.Get("/companies").Has("total", "0")

	b.press("Import companies")
	b.press("See the companies")
	b.fill("query", "asgard")
	b.see("1 company") // with no Enter
	b.arrive("query=asgard")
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

	// A contact is added with the keyboard alone, and its company found by name.
	b.open("/app/records/contacts")
	await[bool](b, `shown("[data-open=new-record]")[0].focus(); return true`)
	b.do(chromedp.KeyEvent("\r"))
	b.see("More fields")
	b.do(chromedp.KeyEvent("Noor\t\t\t\tnorthw"))
	b.fill("set:company_id", await[string](b, `return document.activeElement.list?.options[0]?.value`))
	b.do(chromedp.KeyEvent("\r"))
	b.see("Contact created", "Noor", "Northwind")
	b.press("Edit")
	b.fill("set:title", "Buyer")
	b.press("Save")
	b.see("Title Buyer", "Northwind")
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
	b.do(chromedp.KeyEvent(" \r")) // nor must Enter on a tick decide the card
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
	admin := s.SignIn(op.Admin)
	b.signInAs(admin)
	b.open(refusal.Get("error.top_up_url").Str)
	b.press("Add credit")
	b.fill("amount_usd", "0")
	b.press("Add credit")
	b.see("Amount must be above 0")
	b.press("$25")

	// A sign-in that ends under a form loses none of it.
	b.signInAs(s.As("ended"))
	b.press("Add credit")
	await[bool](b, `return shown(a).length > 0`, `.problem a[href="/app/login"][target]`)
	b.signInAs(admin)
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
