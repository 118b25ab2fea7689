package dashboard_test

import (
	"html"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"errand/internal/app"
	"errand/internal/app/apptest"
	"errand/internal/core/op"
	"errand/internal/core/store/storetest"
	"errand/internal/research/crawl/sitetest"
)

// browsing sends a person's token as the cookie, and bodies as forms.
func browsing(person *apptest.Client) *apptest.Client {
	return person.As("").With("Cookie", "errand_session="+person.Token).With("Content-Type", "application/x-www-form-urlencoded")
}

var linkPattern = regexp.MustCompile(`<a [^>]*href="([^"]*)"`)

// crawl follows the dashboard's links from a page, but only once for each shape of query.
func crawl(t *testing.T, person *apptest.Client, start string) map[string]string {
	t.Helper()
	pages, seen := map[string]string{}, map[string]bool{}
	for queue := []string{start}; len(queue) > 0; queue = queue[1:] {
		reply := browsing(person).Get(queue[0])
		if reply.Status == http.StatusSeeOther {
			reply = browsing(person).Get(reply.Header.Get("Location"))
		}
		if reply.Status != http.StatusOK {
			t.Errorf("%s is linked to, and answers %d", queue[0], reply.Status)
		}
		pages[queue[0]] = reply.Body
		for _, match := range linkPattern.FindAllStringSubmatch(reply.Body, -1) {
			link := html.UnescapeString(match[1])
			shape, query, _ := strings.Cut(link, "?")
			if name, _, _ := strings.Cut(query, "="); !seen[shape+name] && strings.HasPrefix(link, start) {
				seen[shape+name], queue = true, append(queue, link)
			}
		}
	}
	return pages
}

func TestEveryLinkWorksForItsRole(t *testing.T) {
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		owner := crawl(t, furnish(t, s).owner, "/app/test")
		viewer := s.SignIn(op.Viewer)
		seenByViewer := crawl(t, viewer, "/app/test")
		for _, path := range []string{"/activity", "/monitors", "/desk", "/settings/members", "/settings/providers", "/functions/new", "/records/companies/import"} {
			path = "/app/test" + path
			if status := browsing(viewer).Get(path).Status; owner[path] == "" || seenByViewer[path] != "" || status != http.StatusForbidden {
				t.Errorf("%s should be for an owner alone; a viewer gets %d", path, status)
			}
		}
		if status := browsing(viewer).Post("/app/billing", "amount_usd=5").Status; status != http.StatusForbidden {
			t.Errorf("a viewer's top-up got %d", status)
		}
	})
}

func TestOutsideTextStaysText(t *testing.T) {
	s := apptest.Start(t, storetest.SQLite(t))
	const markup = `<img src=x onerror=alert(1)>`
	shop := sitetest.New(t)
	products := sitetest.Products("Kettle "+html.EscapeString(markup), 4)
	shop.Page("/shop", strings.Replace(sitetest.List(products, ""), `href="/p/`, `href="javascript:alert(1)//`, 1))
	run := s.Call("extract", map[string]any{"url": shop.URL + "/shop", "entity": "product", "max_spend_usd": 0.1}).Get("session_id").Str
	apptest.Eventually(t, "the run ends", func() bool { return s.Get("/sessions/"+run).Get("status").Str == "answered" })
	fields := map[string]any{"name": markup, "linkedin_url": "javascript:alert(1)", "description": "https://plain.example/about"}
	s.Post("/companies", map[string]any{"fields": fields}).OK()
	s.Call("propose_change", map[string]any{"object": "company", "action": "create", "fields": fields, "reason": markup})

	var shown, linked int
	for address, page := range crawl(t, s.SignIn(op.Owner), "/app/") {
		if strings.Contains(page, markup) {
			t.Errorf("%s holds the markup", address)
		}
		shown += min(1, strings.Count(page, html.EscapeString(markup)))
		for _, match := range linkPattern.FindAllStringSubmatch(page, -1) {
			linked += strings.Count(match[1], "plain.example")
			if !slices.ContainsFunc([]string{"/", "#main", "#receipts", "http://", "https://"}, func(start string) bool { return strings.HasPrefix(match[1], start) }) {
				t.Errorf("%s links to %s", address, match[1])
			}
		}
	}
	if shown < 4 || linked == 0 {
		t.Errorf("the text is on %d pages, and the web address is linked %d times", shown, linked)
	}
}

func TestFormsFromOtherSitesDoNothing(t *testing.T) {
	s := apptest.Start(t, storetest.SQLite(t))
	admin := browsing(s.SignIn(op.Admin))
	for _, from := range []*apptest.Client{
		admin.With("Sec-Fetch-Site", "cross-site"), admin.With("Sec-Fetch-Site", "same-site"), admin.With("Origin", "http://127.0.0.1:1"), admin.With("Origin", "null"),
	} {
		if reply := from.Post("/app/billing", "amount_usd=5"); reply.Status != http.StatusForbidden {
			t.Errorf("got %d", reply.Status)
		}
	}
	admin.Get("/app/billing?amount_usd=5")
	admin.Post("/credits", `{"amount_usd":5}`).Refused(401, "")
	browsing(s.Client).Post("/app/billing", "amount_usd=5")
	s.Get("/whoami").Has("balance_usd", "10")

	admin.With("Origin", s.URL).Post("/app/test/billing", "amount_usd=5")
	s.Get("/whoami").Has("balance_usd", "10")
	s.TestMode().Get("/whoami").Has("balance_usd", "105")
}

func TestSignIn(t *testing.T) {
	s := apptest.Start(t, storetest.SQLite(t), func(c *app.Config) { c.PublicURL = "https://errand.example" })
	person := s.SignIn(op.Viewer)
	email := person.Get("/whoami").Get("key_name").Str
	var reply apptest.Reply
	for next, want := range map[string]string{
		"/app/test/billing?kind=grant": "/app/test/billing?kind=grant",
		"":                             "/app",
		"https://other.example/app/x":  "/app",
		"//other.example/app/x":        "/app",
		`/app/../\other.example`:       "/app",
	} {
		reply = browsing(person.As("")).Post("/app/login", url.Values{"email": {email}, "password": {apptest.Password}, "next": {next}}.Encode())
		if got := reply.Header.Get("Location"); got != want {
			t.Errorf("next=%s led to %q", next, got)
		}
	}
	cookie, err := http.ParseSetCookie(reply.Header.Get("Set-Cookie"))
	if err != nil || cookie.Name != "__Host-errand_session" || !cookie.Secure || !cookie.HttpOnly || cookie.SameSite != http.SameSiteLaxMode {
		t.Fatalf("the cookie is %v (%v)", cookie, err)
	}

	signedIn := s.As("").With("Cookie", cookie.Name+"="+cookie.Value)
	header := signedIn.Get("/app").OK().Header
	if policy := header.Get("Content-Security-Policy"); !strings.Contains(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") ||
		header.Get("Referrer-Policy") != "same-origin" || header.Get("Cache-Control") != "no-store" {
		t.Errorf("the headers are %v", header)
	}
	signedIn.Post("/app/logout", nil)
	if to := signedIn.Get("/app/billing").Header.Get("Location"); to != "/app/login?next=%2Fapp%2Fbilling" {
		t.Errorf("after signing out, the old cookie leads to %q", to)
	}
}

func TestACardShowsHiddenCharacters(t *testing.T) {
	s := apptest.Start(t, storetest.SQLite(t))
	const joined = "می\u200cخواهم"
	fields := map[string]any{"name": "Acme", "description": "pay \u202eelbuod\U000e0100 " + joined}
	card := s.Call("propose_change", map[string]any{"object": "company", "action": "create", "fields": fields, "reason": "New"}).Get("approval_id").Raw
	if page := browsing(s.SignIn(op.Admin)).Get("/app/approvals/" + card).OK().Body; !strings.Contains(page, "pay ‹U&#43;202E›elbuod‹U&#43;E0100› "+joined) {
		t.Errorf("the card is %s", page)
	}
	if page := browsing(s.SignIn(op.Viewer)).Get("/app/approvals/" + card).Body; !strings.Contains(page, "needs the role member, and yours is viewer") {
		t.Errorf("a viewer is told %s", page)
	}
}

func TestConsentForOneAgent(t *testing.T) {
	s := apptest.Start(t, storetest.SQLite(t))
	member, request := browsing(s.SignIn(op.Member)), authorization(s, "http://127.0.0.1:1/callback")
	review := func(agent string) apptest.Reply {
		request.Set("resource", s.URL+"/agents/"+agent+"/mcp")
		return member.Get("/app/authorize?" + request.Encode())
	}
	if reply := review("nobody"); reply.Status != http.StatusNotFound || strings.Contains(reply.Body, ">Allow<") {
		t.Errorf("an agent that does not exist got %d", reply.Status)
	}
	id := s.TestMode().Post("/agents", `{"name":"Reception"}`).OK().Get("id").Str
	s.TestMode().Post("/agents/"+id+"/functions", `{"functions":`+s.Get("/tools/catalog").Get("[tools.3.template]").Raw+`}`).OK()
	inView, folded, _ := strings.Cut(review(id).OK().Body, "<details>")
	if !strings.Contains(inView, "<b>Reception</b>, in test mode") || !strings.Contains(inView, "Run functions") || !strings.Contains(folded, "Read contacts") {
		t.Errorf("the page shows %s and folds %s", inView, folded)
	}
}

func TestAListShowsTheColumnsThatHaveValues(t *testing.T) {
	s := apptest.Start(t, storetest.SQLite(t))
	s.Post("/imports/companies", "Name,Industry,Seats\nAcme,Freight,12\n").OK()
	viewer := browsing(s.SignIn(op.Viewer))
	for query, want := range map[string][]string{"": {"Name", "Industry", "Seats"}, "?sort=city": {"Name", "Industry", "City", "Seats"}} {
		var got []string
		for _, match := range regexp.MustCompile(`>(\w[\w ]*)</a></th>`).FindAllStringSubmatch(viewer.Get("/app/records/companies"+query).OK().Body, -1) {
			got = append(got, match[1])
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q has the columns %q, want %q", query, got, want)
		}
	}
}

func TestPagingGoesBothWays(t *testing.T) {
	s := apptest.Start(t, storetest.SQLite(t))
	var companies []map[string]string
	for _, product := range sitetest.Products("Firm", 120) {
		companies = append(companies, map[string]string{"name": product.Name})
	}
	s.Post("/companies/bulk", map[string]any{"records": companies}).OK()
	viewer := browsing(s.SignIn(op.Viewer))
	page := viewer.Get("/app/records/companies?sort=name").OK().Body
	for _, step := range [][2]string{{"next", "K050"}, {"next", "K100"}, {"prev", "K050"}, {"prev", "K000"}} {
		link := regexp.MustCompile(`href="([^"]*)" rel="` + step[0]).FindStringSubmatch(page)
		if link == nil {
			t.Fatalf("no %s link before %s", step[0], step[1])
		}
		page = viewer.Get(html.UnescapeString(link[1])).OK().Body
		if first := regexp.MustCompile(`Firm (K\d+)`).FindStringSubmatch(page); first[1] != step[1] {
			t.Fatalf("%s starts at %s, want %s", step[0], first[1], step[1])
		}
	}
}

// Each form is sent with the fields that its page gives it, and the page that follows shows the effect.
func TestFormsTakeEffect(t *testing.T) {
	s := apptest.Start(t, storetest.SQLite(t))
	f := furnish(t, s)
	owner := browsing(f.owner)
	hook := "/settings/webhooks/" + f.owner.Get("/webhooks").Get("webhooks.0.id").Str
	member := "/settings/members/" + f.owner.Get("/members").Get(`members.#(email=="bo@example.com").id`).Raw
	f.owner.Post("/agents/"+f.agent+"/functions", `{"functions":[{"name":"held","description":"Look up an order",
		"value":{"method":"GET","url":"https://api.hearth.example/orders?order_id=ORD-1001","needs_approval":true}}]}`).OK()
	f.owner.Post("/agents/"+f.agent+"/tools/held", "{}").OK()
	call := f.owner.Get("/approvals").Get("approvals.0.approval_id").Raw
	recipe := f.owner.Get("/recipes").Get("recipes.0.id").Raw
	for path, want := range map[string]string{
		"/records/companies/export?format=csv&field=country&op=eq&value=Canada": "northwind.example",
		"/records/companies/export?format=jsonl&segment_id=" + f.segment:        "eisental.example",
	} {
		if file := owner.Get("/app/test" + path).OK().Body; !strings.Contains(file, want) || strings.Contains(file, "Dunmore") {
			t.Errorf("%s gave %s", path, file)
		}
	}
	for _, step := range []struct{ path, form, list, field, want string }{
		{"/keys", "name=Ops&scopes=records.write&days=7&rate_per_minute=60", "/keys", `keys.#(name=="Ops").rate_per_minute`, "60"},
		{"/keys", "name=Brief&scopes=records.write&days=7", "/keys", `keys.#(name=="Brief")#.expires_at|#`, "1"},
		{"/keys", "name=Partner&scopes=companies.view&external=on", "/keys", `keys.#(name=="Partner").desk_scopes`, `["companies.view"]`},
		{hook + "/test", "", "/webhooks/deliveries", `deliveries.#(event=="webhook.test")#|#`, "2"},
		{"/research/" + f.run + "/forget-recipe", "recipe_id=" + recipe, "/recipes", `recipes.#(id==` + recipe + `)#|#`, "0"},
	} {
		owner.Post("/app/test"+step.path, step.form)
		f.owner.Get(step.list).Has(step.field, step.want)
	}
	const quietHours = "quiet_from=20:00&quiet_until=09:30&texts_per_hour=2&texts_per_day=7"
	for _, step := range []struct{ path, form, shown, gone string }{
		{"/approvals/" + f.card + "/approve", "note=", "Decided by", ">Approve<"},
		{"/approvals/" + f.batch + "/reject", "note=Wrong+year&offered=2", "Wrong year", ">Approve<"},
		{"/approvals/" + call + "/approve", "", "shipped", ">Approve<"},
		{"/keys", "name=Voice&scopes=agent.use&scopes=functions.run&agent_id=" + f.agent, "/agents/" + f.agent + "/mcp", ""},
		{"/settings/members", "email=bo@example.com", "/app/join?token=", ""},
		{"/agents", "name=Night+shift", "Night shift", ""},
		{"/agents/" + f.agent, "name=Reception&builtin_tools=whoami&version=3", `value="whoami" checked`, `value="search_companies" checked`},
		{"/agents/" + f.agent + "/remove-function", "name=end_call", "check_order_status", "end_call"},
		{"/agents/" + f.agent + "/delete", "", "Night shift", "Reception"},
		{"/records/segments", "name=Canadian&object=company&field=country&op=eq&value=Canada", "Northwind Freight", "Dunmore"},
		{"/records/segments/" + f.segment + "/delete", "", "Canadian", "Large accounts"},
		{"/records/contacts/fields", "name=Tier&type=text&values=Gold%0D%0A%0D%0A+Silver", "Only Gold, Silver", "No custom fields"},
		{"/records/contacts/delete-field", "name=Tier", "No custom fields", "Gold"},
		{"/records/contacts/fields", "name=Seats&type=number&values=left+over", "Seats", "left over"},
		{"/records/contacts", "set:name=Noor+Haddad&set:company_id=Northwind+Freight", "Northwind Freight", ""},
		{"/records/companies/" + f.company, "was:description=Moves+chilled+goods+between+the+Great+Lakes+ports.&set:description=", "Northwind Freight", `name="was:description" value="Moves`},
		{"/records/companies/fields", "name=Partner&type=boolean", "Partner", ""},
		{"/records/companies/" + f.company, "was:Partner=&set:Partner=Yes", `value="Yes" selected`, ""},
		{"/records/companies/" + f.company, "was:Partner=Yes&set:Partner=No", `value="No" selected`, ""},
		{"/records/companies/" + f.company + "/delete", "", "Deleted", "Timeline"},
		{"/research/" + f.companies + "/propose", "reason=Fair", "Isarwerk Elektro", ""},
		{"/monitors/" + f.monitor, "name=Prices&every=@hourly&max_spend_usd=0.2&max_month_usd=3", "at most $0.20", ""},
		{"/monitors/" + f.monitor, "webhook_url=http://127.0.0.1:1/prices", "whsec_", ""},
		{"/monitors/" + f.monitor + "/pause", "", "Paused", ""},
		{"/monitors/" + f.monitor + "/resume", "", "Active", ""},
		{"/monitors/" + f.monitor + "/delete", "", "No monitors yet", ""},
		{"/desk/" + f.thread + "/delete", "", "No threads yet", ""},
		{member, "role=viewer", `value="viewer" selected`, `value="admin" selected`},
		{member + "/remove", "", "ada@example.com", "bo@example.com"},
		{hook, "enabled=false", "Resume", ""},
		{hook + "/delete", "", "No endpoints", ""},
		{"/settings/webhooks", "url=http://127.0.0.1:1/new&events=monitor.changed", "whsec_", ""},
		{"/settings/telephony", quietHours + "&account_sid=AC" + strings.Repeat("0", 32) + "&auth_token=twilio-secret", "This account", "twilio-secret"},
		{"/settings/telephony", quietHours + "&account_sid=&auth_token=", `value="09:30"`, "This account"},
		{"/settings/opt-outs", "number=%2B12025550177", "12025550177", ""},
		{"/settings/opt-outs/remove", "number=%2B12025550177", "Never text", "12025550177"},
	} {
		reply := owner.Post("/app/test"+step.path, step.form)
		if reply.Status == http.StatusSeeOther {
			reply = owner.Get(reply.Header.Get("Location"))
		}
		if _, page, _ := strings.Cut(reply.Body, "<h"); reply.Status != http.StatusOK || !strings.Contains(page, step.shown) || step.gone != "" && strings.Contains(page, step.gone) {
			t.Errorf("%s with %s: want %q without %q, got %d: %s", step.path, step.form, step.shown, step.gone, reply.Status, reply.Body[max(0, strings.Index(reply.Body, "<main")):])
		}
	}

	change := url.Values{"current_password": {apptest.Password}, "password": {" a new password "}}
	owner.Post("/app/settings/password", change.Encode())
	f.owner.Get("/whoami").Refused(401, "")
	s.As("").Post("/auth/login", `{"email":"ada@example.com","password":" a new password "}`).OK()
}

func BenchmarkPage(b *testing.B) {
	s := apptest.Start(b, storetest.SQLite(b))
	person := browsing(s.SignIn(op.Owner))
	var companies []map[string]string
	for _, product := range sitetest.Products("Firm", 1000) {
		companies = append(companies, map[string]string{"name": product.Name, "industry": "Freight"})
	}
	s.Post("/companies/bulk", map[string]any{"records": companies}).OK()
	for _, path := range []string{"/app", "/app/records/companies", "/app/activity"} {
		b.Run(path, func(b *testing.B) {
			for b.Loop() {
				person.Get(path).OK()
			}
		})
	}
}
