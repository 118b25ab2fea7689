package dashboard_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"errand/internal/app/apptest"
	"errand/internal/core/op"
	"errand/internal/research/crawl/sitetest"
)

const petsDocument = `
openapi: 3.0.3
info: {title: Pets, version: "1"}
servers: [{url: "https://pets.example"}]
paths:
  /pets:
    get: {operationId: list_pets, summary: List the pets, parameters: [{name: token, in: query, required: true, schema: {type: string}}], responses: {"200": {description: Pets}}}
    delete: {operationId: delete_pets, summary: Delete every pet, responses: {"200": {description: Gone}}}
`

const ordersDocument = `
openapi: 3.0.3
info: {title: Orders, version: "1"}
servers: [{url: "http://127.0.0.1:1"}]
security: [{bearerAuth: []}]
components: {securitySchemes: {bearerAuth: {type: http, scheme: bearer}}}
paths:
  /orders:
    get: {operationId: list_orders, summary: List the orders, responses: {"200": {description: Orders}}}
    delete: {operationId: delete_orders, summary: Delete every order, responses: {"200": {description: Gone}}}
`

func importOpenAPI(t *testing.T, s *apptest.Server, b *tab) {
	api, id := ordersAPI(t), agentWith(s.Client, "Shop")
	agentWith(s.Client, "Newest")
	b.open("/app/functions/new?from=openapi")
	b.upload("orders.yaml", ordersDocument)
	b.press("List its operations")
	b.choose("agent_id", "Shop")
	b.press("Save the ticked functions")
	b.see("Tick the operations")
	b.press("list_orders")
	b.paste("[data-narrow]", "list")
	b.enter("[data-narrow]", false)

	b.fill("credentials", "Authorization: Bearer s3cret-token")
	b.press("List its operations")
	b.seeProblem("[name=credentials]", "Line 1")
	b.fill("credentials", "bearerAuth=wrong-token")
	b.press("List its operations")
	s.Get("/agents").Has("agents.#.tool_count", "[0,0]")

	// What is typed after the list was made still counts.
	b.fill("credentials", "bearerAuth=s3cret-token")
	b.fill("base_url", api.URL)
	b.press("Save the ticked functions")
	b.see("Saved 1 function")
	s.Post("/agents/"+id+"/tools/list_orders", "{}").Has("status_code", "200")
}

func importWithCredential(t *testing.T, s *apptest.Server, b *tab) {
	b.open("/app/functions/new?from=openapi")
	b.fill("document", ordersDocument)
	b.press("List its operations")
	b.press("list_orders")
	api := ordersAPI(t)
	b.fill("base_url", api.URL)
	b.press("List its operations")
	const token = `[name^="needed:"]`
	b.press("Save the ticked functions")
	b.seeProblem(token, "Token is required")
	b.paste(token, "YOUR_API_KEY")
	b.press("Save the ticked functions")
	b.seeProblem(token, "Token holds a mask or a placeholder")
	field, carried := await[string](b, `return shown(a)[0].name`, token), await[string](b, `return document.querySelector(a).value`, "[name=needed]")
	action := await[string](b, `return document.querySelector(a).getAttribute("formaction")`, "#save")
	b.fill(field, "s3cret-token")
	b.press("Save the ticked functions")
	b.see("Saved 1 function")
	callIt := func() {
		s.Post("/agents/"+s.Get("/agents").Get(`agents.#(name!="Second").id`).Str+"/tools/list_orders", "{}").Has("status_code", "200")
	}
	callIt()

	// A form that was opened before the credential was stored must not replace it.
	late := url.Values{"document": {ordersDocument}, "base_url": {api.URL}, "functions": {"list_orders"}, "agent_id": {"new"}, "agent_name": {"Second"}, "needed": {carried}, field: {"other-token"}}
	browsing(s.SignIn(op.Admin)).Post(action, late.Encode())
	s.Get("/agents").Has("agents.#", "2")
	callIt()
}

func importSignedCommand(t *testing.T, s *apptest.Server, b *tab) {
	api := sitetest.New(t)
	api.Handle("/items", func(w http.ResponseWriter, r *http.Request) {
		if !strings.HasPrefix(r.Header.Get("Authorization"), "AWS4-HMAC-SHA256 Credential=AKID/") {
			w.WriteHeader(http.StatusForbidden)
		}
	})
	b.open("/app/functions/new")
	b.fill("curl", `curl --aws-sigv4 aws:amz:eu-west-1:execute-api -u TYPO:secret-key-1 `+api.URL+`/items`)
	b.press("Make a function")
	b.press("Send test")
	b.see("HTTP 403")
	s.Get("/credentials").Has("credentials.#", "0")

	await[bool](b, `return !document.querySelector("[data-edited]")?.removeAttribute("data-edited")`)
	b.open("/app/functions/new")
	b.fill("curl", `curl --aws-sigv4 aws:amz:eu-west-1:execute-api -u AKID:secret-key-1 `+api.URL+`/items`)
	b.press("Make a function")
	b.see("which will be stored under Credentials")
	b.press("Send test")
	b.see("HTTP 200")
	b.press("Edit as JSON")
	b.press("Save function")
	b.see("Saved 1 function")
	s.Get("/credentials").Has("credentials.#.type", `["aws_sigv4"]`)
}
