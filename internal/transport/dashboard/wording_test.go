package dashboard_test

import (
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"errand/internal/app/apptest"
	"errand/internal/core/op"
	"errand/internal/core/store/storetest"
	"errand/internal/research/crawl/sitetest"
)

var (
	// apiWording matches a name in snake case, an index, an id, a scope, a route and a socket's error.
	apiWording = regexp.MustCompile(`\b[a-z]+(?:_[a-z0-9]+)+\b|\w\[\d+\]|\b[0-9a-f]{8}-[0-9a-f]{4}-|\b[a-z]+\.(?:view|run|manage|write)\b|\b(?:POST|PATCH) /|dial tcp`)
	// exactText is what a page rightly shows as it is: an address, a quotation, a placeholder, and a call variable that users must set.
	exactText = regexp.MustCompile(`\S+://\S+|"[^"\n]*"|\{\w+\}|\bsms_consent\b`)
)

func checkWording(t *testing.T, where, text string) {
	t.Helper()
	for line := range strings.Lines(exactText.ReplaceAllString(text, "")) {
		if found := apiWording.FindString(line); found != "" {
			t.Errorf("%s shows %q in: %.200s", where, found, line)
		}
	}
}

// checkWording reads the page's sentences. Every journey does so at each look, so that all their wrong turns are read too.
// Code, and the headings and cells that hold a user's own names, are not sentences.
func (b *tab) checkWording() {
	b.t.Helper()
	page := await[[2]string](b, `
		const sentences = [...shown("p, li, small, summary, legend, dd, .badge, .chip"), ...document.querySelectorAll("#notices > *")].map((e) => e.cloneNode(true));
		for (const e of sentences) e.querySelectorAll("code, pre, .mono, b, bdi, form").forEach((exact) => exact.remove());
		return [location.pathname, sentences.filter((e) => !e.matches(".mono")).map((e) => e.textContent).join("\n")];`)
	checkWording(b.t, page[0], page[1])
}

// wrongTurns sends each form of a page, as its script does, with each field wrong in turn. It gives the refusals.
const wrongTurns = `(async () => {
	const refusals = new Set();
	for (const form of document.querySelectorAll("form[method=post]")) {
		const fields = [...form.querySelectorAll("input:not([type=hidden], [type=checkbox], [type=radio], [type=file]), textarea")];
		for (const field of fields) if (field.required && !field.value) field.value = field.type === "number" ? "1" : "kettles";
		for (const field of fields.filter((field, i) => field.name && fields.findIndex((first) => first.name === field.name) === i)) {
			const right = field.value;
			for (field.value of field.type === "number" ? ["", "0", "-1", "1e12"] : ["", "?! %(", "y".repeat(5000)]) {
				const button = form.querySelector("#save");
				const { error } = await ask(option(form, button, "action"), request(form, button));
				if (error) refusals.add(error.message);
			}
			field.value = right;
		}
	}
	return [...refusals];
})()`

func takeEveryWrongTurn(t *testing.T, s *apptest.Server, b *tab) {
	f := furnish(t, s)
	b.signInAs(f.owner)
	pages, refused := f.pages(), map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(pages)) {
		b.open("/app/test" + pages[name])
		refusals, err := run(b, chromedp.Evaluate[[]string](wrongTurns, chromedp.EvalAwaitPromise))
		b.check(err)
		for _, refusal := range refusals {
			if !refused[refusal] {
				checkWording(t, name, refusal)
			}
			refused[refusal] = true
		}
	}
	if len(refused) < 50 {
		t.Errorf("only %d refusals were read", len(refused))
	}
	b.open("/app/test/activity?outcome=failed")
	b.see("Failed")
}

func TestMessagesAreWordedForPeople(t *testing.T) {
	s := apptest.Start(t, storetest.SQLite(t))
	admin := browsing(s.SignIn(op.Admin)).With("Errand-Script", "1")
	run := s.TestMode().Call("extract", `{"url":"https://makers.example/companies","entity":"company","max_spend_usd":0.5}`).Get("session_id").Str
	apptest.Eventually(t, "the run ends", func() bool { return s.TestMode().Get("/sessions/"+run+"?wait_s=20").Get("status").Str != "running" })
	agent := agentWith(s.Client, "search_companies")
	labelled := func(form, labels string) string { return form + "&errand-labels=" + url.QueryEscape(labels) }
	for _, step := range []struct{ path, form, want string }{
		{"/test/research", "query=kettles&max_spend_usd=0", "Max spend must be above 0"},
		{"/test/research", labelled("query=kettles&max_spend_usd=0", "max_spend_usd=Spend+at+most"), "“Spend at most” must be above 0"},
		{"/test/research/" + run + "/refresh", "continue=true&max_spend_usd=1", "The run “https://makers.example/companies” has read its sources to the end"},
		{"/settings/telephony", labelled("account_sid=AC"+strings.Repeat("0", 32), "account_sid=Account+SID&auth_token=Auth+token"), "“Account SID” and “Auth token” go together"},
		{"/records/segments", "name=Big&object=company&field=annual_revenue&op=gt&value=lots", "Filter 1: annual revenue takes a number"},
		{"/agents/" + agent + "/list-server-tools", labelled("url=http://127.0.0.1:1&name="+strings.Repeat("n", 99), "name=Name"), "Name must have at most 64"},
		{"/agents", labelled("name=search_companies", "name=Name"), "search_companies"},
	} {
		if got := admin.Post("/app"+step.path, step.form).Get("error.message").Str; !strings.Contains(got, step.want) {
			t.Errorf("%s with %s: got %q, want %q", step.path, step.form, got, step.want)
		}
	}
	admin.Post("/app/agents", labelled("name=search_companies", "name=Name")).Has("error.field", `"name"`)
	browsing(s.SignIn(op.Viewer)).With("Errand-Script", "1").Post("/app/billing", "amount_usd=5").Refused(403, "needs the role admin")
}

func TestANameCannotCutACardsWarning(t *testing.T) {
	s := apptest.Start(t, storetest.SQLite(t))
	addRecord(s, "companies", `"name":"Acme","domain":"acme.example"`)
	card := s.Call("propose_change", `{"object":"company","action":"create","reason":"New","fields":{"name":"Fine; get_session","domain":"acme.example"}}`)
	if page := browsing(s.SignIn(op.Admin)).Get("/app/approvals/" + card.Get("approval_id").Raw).Body; !strings.Contains(page, "duplicate of company “Acme") {
		t.Errorf("the card is %s", page)
	}
}

// The dashboard rewords a few sentences of other packages. This fails if one of them changes.
func TestRewordedSentencesStillMatch(t *testing.T) {
	s := apptest.Start(t, storetest.SQLite(t))
	admin, site := browsing(s.SignIn(op.Admin)).With("Errand-Script", "1"), sitetest.New(t)
	site.Fail("/mcp", http.StatusUnauthorized)
	agent := agentWith(s.Client, "Shop")
	function := func(value string) url.Values {
		return url.Values{"function": {`{"name":"f","description":"Finds an order","value":{"method":"GET","url":"` + site.URL + `",` + value + `}}`}}
	}
	nested := strings.Replace(petsDocument, "summary: Delete every pet,", "requestBody: {content: {application/json: {schema: {properties: {owner: {properties: {password: {type: string}}}}}}}},", 1)
	for _, step := range []struct {
		path string
		form url.Values
		want string
	}{
		{"/agents/" + agent + "/list-server-tools", url.Values{"name": {"shop"}, "url": {site.URL + "/mcp"}}, "The server wants a credential"},
		{"/functions/test", function(`"credential":"gone"`), "add it under Credentials"},
		{"/functions/check", function(`"response_filter":"{a"`), "unexpected EOF"},
		{"/functions/from-openapi", url.Values{"document": {nested}}, "under “Not credentials”"},
	} {
		if got := admin.Post("/app"+step.path, step.form.Encode()).Body; !strings.Contains(got, step.want) {
			t.Errorf("%s: want %q in %.2000s", step.path, step.want, got)
		}
	}
	for _, file := range []string{"name,close date\nFleet,01/02/2030\n", "name;amount\nFleet;1,234\nDepot;1.234\n"} {
		const fields = "filename=deals.csv"
		got := admin.With("Content-Type", "text/csv").With("Errand-Fields-Length", strconv.Itoa(len(fields))).Post("/app/records/opportunities/import", fields+file).Body
		if !strings.Contains(got, "Say which under “How to read it”") {
			t.Errorf("%q gave %.2000s", file, got)
		}
	}
}

func TestARefusedDocumentNamesItsField(t *testing.T) {
	admin := browsing(apptest.Start(t, storetest.SQLite(t)).SignIn(op.Admin)).With("Errand-Script", "1")
	for field, form := range map[string]url.Values{
		"document":    {"document": {"{not JSON"}},
		"base_url":    {"document": {strings.Replace(petsDocument, "https://pets.example", "/v1", 1)}},
		"credentials": {"document": {petsDocument}, "credentials": {"nobody=secret"}},
	} {
		admin.Post("/app/functions/from-openapi", form.Encode()).Has("error.field", strconv.Quote(field))
	}
}

func TestAMemberIsNotToldOfKeysThatTheyCannotSee(t *testing.T) {
	s := apptest.Start(t, storetest.SQLite(t))
	page := browsing(s.SignIn(op.Member)).Get("/app/functions/" + agentWith(s.Client, "Shop") + "/-/connect").OK().Body
	if strings.Contains(page, "A key for this agent") || strings.Contains(page, "Nothing missing") || !strings.Contains(page, "your role cannot see them") {
		t.Errorf("the page is %s", page)
	}
}
