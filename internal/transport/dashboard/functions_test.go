package dashboard_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"errand/internal/app/apptest"
	"errand/internal/core/op"
	"errand/internal/core/store/storetest"
	"errand/internal/research/crawl/sitetest"
)

func TestFunctionsInBrowser(t *testing.T) {
	chromium := startChromium(t)
	for _, journey := range []struct {
		name string
		walk func(*testing.T, *apptest.Server, *tab)
	}{
		{"curl", curlToSavedTool}, {"values", editValues}, {"secrets", replaceSecrets}, {"keys", pressKeys}, {"two tabs", editInTwoTabs},
		{"voice", setUpTransfer}, {"calendar", setUpCalendar}, {"openapi", importOpenAPI}, {"openapi credential", importWithCredential}, {"signed", importSignedCommand},
		{"filters", addTwoFilters}, {"fixed", fixAPastedValue},
		{"credentials", storeCredentials}, {"oauth", connectOAuth}, {"server", addMCPServer}, {"history", debugAndRestore}, {"layout", functionPagesFit},
	} {
		t.Run(journey.name, func(t *testing.T) {
			s := apptest.Start(t, storetest.SQLite(t))
			b := newTab(t, chromium, s.URL)
			b.signInAs(s.SignIn(op.Admin))
			journey.walk(t, s, b)
		})
	}
}

// setValue types or chooses in one field of the editor's row for a value of the request.
func (b *tab) setValue(row, field, text string) {
	b.t.Helper()
	await[bool](b, `
		const e = shown(a)[0];
		if (!e) return;
		e.value = e.options ? [...e.options].find((o) => o.text === b).value : b;
		return ["input", "change"].every((type) => e.dispatchEvent(new Event(type, { bubbles: true })));`, valueField(row, field), text)
}

func valueField(row, field string) string { return `[data-value="` + row + `"] [name=v_` + field + `]` }

// ordersAPI answers with the query that it got, if the request has the token.
func ordersAPI(t *testing.T) *sitetest.Site {
	api := sitetest.New(t)
	api.Handle("/orders", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer s3cret-token" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		fmt.Fprintf(w, `{"order":%q,"status":"shipped","query":%q}`, r.FormValue("order_id"), r.URL.RawQuery)
	})
	return api
}

// ordersFunction calls ordersAPI.
func ordersFunction(name, address, token string) string {
	return fmt.Sprintf(`{"name":%q,"description":"Look up an order",
		"parameters":{"type":"object","required":["order_id"],"properties":{"order_id":{"type":"string"},"lines":{"type":"integer"},"lang":{"type":"string"}}},
		"value":{"method":"GET","url":%q,"api_token":%q,"param":{"order_id":"%%(order_id)s","lines":"%%(lines)i","lang":"%%(lang)s"}}}`, name, address+"/orders", token)
}

func agentWith(c *apptest.Client, name string, functions ...string) (id string) {
	id = c.Post("/agents", map[string]string{"name": name}).OK().Get("id").Str
	if functions != nil {
		c.Post("/agents/"+id+"/functions", `{"functions":[`+strings.Join(functions, ",")+`]}`).OK()
	}
	return id
}

func curlToSavedTool(t *testing.T, s *apptest.Server, b *tab) {
	api := ordersAPI(t)
	b.open("/app/functions")
	b.press("New function")
	b.fill("curl", `curl "`+api.URL+`/orders?order_id=A-17" -H "Authorization: Bearer $TOKEN"`)
	b.press("Make a function")
	b.fill("variables", "s3cret-token")
	b.press("Make a function")
	b.seeProblem("[name=variables]", "Line 1")
	b.fill("variables", "TOKEN=s3cret-token")
	b.press("Make a function")
	b.see("What the model sees")

	b.setValue("order_id", "description", "The order's number")
	b.press("Send test")
	b.see("HTTP 200", `"order": "A-17"`, "Authorization: **********")
	b.fill("name", "order status")
	b.see("from before your last change")
	b.press("Send test")
	b.seeProblem("[name=name]", "Name ")
	b.seeNo("HTTP 200")
	b.fill("name", "order_status")
	b.fill("agent_name", "Front desk")
	b.press("Save function")
	b.see("Saved 1 function")

	// Editing again keeps the credential that the browser no longer has.
	b.press("order_status")
	if token := b.read("[name=api_token]"); token != "**********" {
		t.Errorf("the stored token is shown as %q", token)
	}
	b.fill("response_filter", ".status")
	b.press("Send test")
	b.seeProblem(`[name="argument:order_id"]`, "order_id is required")
	b.fill("argument:order_id", "B-2")
	b.press("Edit as JSON")
	b.see("The whole function")
	b.press("Send test")
	b.see("HTTP 200", "order_id=B-2")
	b.press("Save function")
	b.see("Saved 1 function")

	id := s.Get("/agents").OK().Has("agents.0.name", `"Front desk"`).Get("agents.0.id").Str
	s.Get("/agents/"+id).Has("tools_config.api_tools.tools.0.parameters.properties.order_id.description", `"The order's number"`)
	s.Post("/agents/"+id+"/tools/order_status", `{"arguments":{"order_id":"C-3"}}`).OK().Has("body", `"shipped"`)
}

func editValues(t *testing.T, s *apptest.Server, b *tab) {
	api := ordersAPI(t)
	id := agentWith(s.Client, "Shop", ordersFunction("orders", api.URL, "Bearer s3cret-token"))
	b.open("/app/functions/" + id + "/orders")
	b.press("Remove lang")
	b.setValue("lines", "type", "Number")
	b.press("Add a field")
	b.paste(`[data-value=""]:has([value=param]) [name=v_name]`, "order_id")
	b.press("Send test")
	b.seeProblem("[name=v_name]", "Two fields are named order_id")
	b.paste(`[name=v_name][aria-invalid]`, "_caller")
	b.setValue("", "source", "From the call")
	b.fill("url", api.URL+"/orders?shop=%(shop)s")
	b.fill("argument:order_id", "A-1")
	b.setValue("shop", "description", "Which shop")
	b.fill("argument:lines", "2.5")
	b.fill("argument:shop", "north")
	b.fill("variable:order_id_caller", "555")
	b.press("Send test")
	b.see("HTTP 200", "shop=north&order_id=A-1&lines=2.5&order_id_caller=555")

	b.fill("description", " ")
	b.enter("[name=name]", false)
	b.see("1 warning", "There is no description")
	for _, width := range []int64{1280, 390} {
		b.resize(width, 600)
		await[bool](b, `
			scrollTo(0, document.body.scrollHeight);
			return shown(a).length === 3 && shown(a).every((e) => e.getBoundingClientRect().top >= 0);`, "#save, #send-test, #warned a")
	}
	b.press("Save function")
	if warning := b.read("#notices .warn"); !strings.Contains(warning, "no description") || b.read("#notices .notice") != "Saved 1 function." {
		t.Errorf("the warning is %q", warning)
	}
	s.Get("/agents/"+id).Has("tools_config.api_tools.tools.0.parameters.properties",
		`{"order_id":{"type":"string"},"lines":{"type":"number"},"shop":{"type":"string","description":"Which shop"}}`)
	s.Post("/agents/"+id+"/tools/orders", `{"arguments":{"order_id":"B","lines":0.5,"shop":"x"},"context":{"order_id_caller":"7"}}`).Has("ok", "true")
}

func replaceSecrets(t *testing.T, s *apptest.Server, b *tab) {
	api, other := ordersAPI(t), ordersAPI(t)
	id := agentWith(s.Client, "Shop", ordersFunction("orders", api.URL, "Bearer old-token-1"), ordersFunction("refunds", api.URL, "Bearer other-token-2"))
	b.open("/app/functions/" + id + "/orders")
	b.paste("[name=api_token]", "Bearer s3cret-token")
	b.press("Save function")
	b.press("orders")

	// Its own token goes with it, whatever it is called, but not to another server.
	b.fill("argument:order_id", "A-1")
	b.fill("name", "refunds")
	b.press("Send test")
	b.see("HTTP 200")
	b.press("Save function")
	b.seeProblem("[name=name]", "already has a function named refunds")
	b.fill("url", other.URL+"/orders")
	b.enter("[name=url]", false)
	b.see("1 warning", "the token is not sent")
	b.press("Send test")
	if result := b.read("#result:has(.bad)"); !strings.Contains(result, "HTTP 401") || strings.Contains(result, "is not sent") {
		t.Errorf("the result is %q", result)
	}
	b.fill("url", "http://127.0.0.1:1/orders")
	b.press("Send test")
	b.see("Connection error: connection refused")
	b.fill("name", "orders")
	b.press("Save function")
	b.see("Saved 1 function")

	s.Do("PATCH", "/agents/"+id, `{"retell_api_key":"key_old"}`).OK()
	b.press("Agent settings")
	b.paste("[name=retell_api_key]", "key_new")
	if typed := b.read("[name=retell_api_key]"); typed != "key_new" {
		t.Errorf("the field holds %q", typed)
	}
	b.press("Save")
	b.see("Agent saved")
	b.resize(390, 700)
	b.press("Delete agent")
	b.see("Are you sure?")
	b.press("Delete agent")
	b.see("Agent deleted")
}

func pressKeys(t *testing.T, s *apptest.Server, b *tab) {
	other := agentWith(s.Client, "Other")
	b.open("/app/functions/new?template=custom_task")
	api := sitetest.New(t)
	api.Handle("/", func(http.ResponseWriter, *http.Request) { t.Error("the request was sent") })
	b.fill("url", api.URL+"/")
	b.fill("argument:order_id", "A-1")
	b.choose("agent_id", "A new agent")
	b.fill("agent_name", "Night shift")
	b.enter("[name=agent_name]", false)
	b.enter("[name=description]", true)
	b.press("Edit as JSON")
	b.press("Back to the form")
	b.see("What the model sees")
	s.Get("/agents").Has("agents.#", "1")
	b.enter("[name=agent_name]", true)
	b.see("Saved 1 function")
	s.Get("/agents").Has("agents.#.[name,tool_count]", `[["Night shift",1],["Other",0]]`)
	s.Get("/agents/"+other).Has("version", "1")
}

func editInTwoTabs(t *testing.T, s *apptest.Server, b *tab) {
	orders := ordersFunction("orders", ordersAPI(t).URL, "Bearer s3cret-token")
	id := agentWith(s.Client, "Shop", orders)
	path := "tools_config.api_tools.tools_params.orders."
	b.open("/app/functions/" + id + "/orders")
	s.Post("/agents/"+id+"/functions", `{"replace":true,"functions":[`+strings.Replace(orders, `"method"`, `"needs_approval":true,"method"`, 1)+`]}`).OK()
	b.fill("timeout_s", "3")
	b.press("Save function")
	b.see("Nothing was saved yet", "Needs approval Empty Yes")
	s.Get("/agents/"+id).Has(path+"timeout_s", "")

	// A change to another function is no obstacle.
	s.Post("/agents/"+id+"/functions", `{"functions":[`+strings.Replace(orders, `"orders"`, `"more"`, 1)+`]}`).OK()
	b.press("Save function")
	b.see("Saved 1 function")
	s.Get("/agents/"+id).Has(path+"timeout_s", "3").Has(path+"needs_approval", "true")

	b.press("orders")
	b.press("Needs approval")
	b.press("Save function")
	b.see("Saved 1 function")
	s.Post("/agents/"+id+"/tools/orders", `{"arguments":{"order_id":"A-1"}}`).Has("status_code", "200")

	b.press("Agent settings")
	b.press("Let the model search for tools")
	s.Do("PATCH", "/agents/"+id, `{"name":"Store"}`).OK()
	b.press("Save")
	b.see("has changed these settings")
	s.Get("/agents/"+id).Has("name", `"Store"`)
}

func setUpTransfer(_ *testing.T, s *apptest.Server, b *tab) {
	b.open("/app/functions/new?from=template")
	b.press("Transfer Call")
	b.see("“Transfer to” is still to be filled in", "--public-url", "A Twilio account")
	number := valueField("call_transfer_number", "text")
	b.paste(number, "555-CALL-NOW")
	b.press("Save function")
	b.seeProblem(number, "must be a number with its country code")
	s.Get("/agents").Has("agents.#", "0")

	s.SignIn(op.Admin).Do("PATCH", "/telephony", map[string]string{"account_sid": "AC" + strings.Repeat("0", 32), "auth_token": "old-token", "base_url": "http://127.0.0.1:1"}).OK()
	b.setValue("call_transfer_number", "text", "+1 (202) 555-0100")
	b.seeNo("A Twilio account")
	b.press("Save function")
	b.see("Saved 1 function")
	id := s.Get("/agents").Get("agents.0.id").Str
	s.Post("/agents/"+id+"/tools/transfer_call", `{"arguments":{"call_sid":""}}`).Has("body.to", `"+12025550100"`)

	s.SignIn(op.Admin).Do("PATCH", "/telephony", `{"auth_token":"**********new-token"}`).Refused(400, "replace the whole of it")
	b.open("/app/settings/telephony")
	b.paste("[name=auth_token]", "new-token")
	b.fill("from", "the office")
	b.press("Save settings")
	b.seeProblem("[name=from]", "“Texts come from” must be a number")
	await[bool](b, `return shown("[name=auth_token]")[0].value === a`, "new-token")
}

func setUpCalendar(_ *testing.T, s *apptest.Server, b *tab) {
	b.open("/app/functions/new?template=book_appointment")
	b.see("“Event type ID” is still to be filled in", "“API key” is still to be filled in")
	b.fill("api_token", "cal_live_12345678")
	b.setValue("eventTypeId", "text", "30min")
	b.press("Save function")
	b.seeProblem(valueField("eventTypeId", "text"), "must be a number")
	b.setValue("eventTypeId", "text", "42")
	b.seeNo("still to be filled in")
	b.press("Edit as JSON")
	b.see("The whole function")
	await[bool](b, `return shown("[name=function]")[0].value.includes(a)`, `"Bearer cal_live_12345678"`)
	b.press("Save function")
	b.see("Saved 1 function")
	s.Get("/agents/"+s.Get("/agents").Get("agents.0.id").Str).Has("tools_config.api_tools.tools_params.book_appointment.param.eventTypeId", "42")
}

func addTwoFilters(t *testing.T, s *apptest.Server, b *tab) {
	s.Post("/companies/bulk", `{"records":[{"name":"Acme","employees":5},{"name":"Acorn","employees":50}]}`).OK()
	b.open("/app/records/companies?" + url.Values{"field": {"name"}, "op": {"contains"}, "value": {"Ac"}}.Encode())
	b.press("Filter")
	b.choose("field", "Employees")
	if test := b.read("select[name=op]"); test == "contains" {
		t.Errorf("a number is tested with %s", test)
	}
	b.fill("value", "50")
	b.press("Filter")
	b.see("Name contains Ac", "Employees is 50", "Acorn")
	b.seeNo("Acme")
	b.open("/app/records/companies/export?format=csv&field=employees&op=gt&value=many")
	b.see("Filter 1: employees")
	b.seeNo("filter[")
}

func fixAPastedValue(t *testing.T, _ *apptest.Server, b *tab) {
	api := ordersAPI(t)
	b.open("/app/functions/new")
	b.fill("curl", `curl "`+api.URL+`/orders?store=7" -H "Authorization: Bearer s3cret-token" --json '{"note":"Ring first"}'`)
	b.press("Make a function")
	b.setValue("store", "source", "Fixed")
	b.press("Send test")
	b.see(`"query": "store=7"`)
	if heading := b.read(`fieldset.values:has([data-value="store"]) > legend`); heading != "Query" {
		t.Errorf("store stands under %q", heading)
	}
}
