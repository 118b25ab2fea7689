package dashboard_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"errand/internal/app/apptest"
	"errand/internal/core/op"
	"errand/internal/research/crawl/sitetest"
)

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
    get: {operationId: list_pets, summary: List the pets, parameters: [{name: token, in: query, required: true, schema: {type: string}}], responses: {"200": {description: Pets}}}
    delete: {operationId: delete_pets, summary: Delete every pet, responses: {"200": {description: Gone}}}
`

func importOpenAPI(_ *testing.T, s *apptest.Server, b *tab) {
	b.signInAs(s.SignIn(op.Member))
	b.open("/app/functions/new?from=openapi")
	b.upload("pets.yaml", petsDocument)
	b.fill("arguments", "token")
	b.press("List its operations")
	b.press("list_pets")
	b.press("Save the ticked functions")
	b.see("Saved 1 function")
	s.Get("/agents/"+s.Get("/agents").Get("agents.0.id").Str).Has("tools_config.api_tools.tools.#.name", `["list_pets"]`).
		Has("tools_config.api_tools.tools.0.parameters.required", `["token"]`)
}
