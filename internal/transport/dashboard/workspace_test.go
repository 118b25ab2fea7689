package dashboard_test

import (
	"net/http"
	"strings"
	"testing"

	"errand/internal/app/apptest"
	"errand/internal/core/op"
)

func namesInPlaceOfIDs(t *testing.T, s *apptest.Server, b *tab) {
	f := furnish(t, s)
	b.signInAs(f.owner)
	b.open("/app/test/activity")
	b.choose("operation", "Update company")
	b.arrive("operation=update_company")
	b.press("Northwind Freight")
	b.arrive("/records/companies/" + f.company)
	b.open("/app/test/billing")
	b.see("kettles under $30", "Sales assistant")

	b.open("/app/test/connect")
	b.press("Create key")
	b.fill("name", "Laptop")
	b.press("Create key")
	b.see("claude mcp add --transport http errand ", "claude mcp add --transport http front-desk "+s.URL+"/agents/"+f.agent+"/mcp")

	b.open("/app/settings/members")
	await[bool](b, `const e = shown("select").find((e) => e.ariaLabel.includes(a)); e.value = "viewer"; return e.dispatchEvent(new Event("input", { bubbles: true }))`, "ada@")
	b.press("Save")
	b.see("You will no longer be an owner")
}

func addAChatChannel(t *testing.T, s *apptest.Server, b *tab) {
	b.signInAs(s.SignIn(op.Admin))
	b.open("/app/settings/webhooks")
	b.press("Add endpoint")
	b.choose("format", "An email address")
	b.fill("url", "ada@example.com")
	b.press("Add endpoint")
	b.see("This server cannot send email")
	b.choose("format", "A Slack channel")
	b.fill("url", s.URL+"/hush")
	b.press("Add endpoint")
	b.press("Send a test")
	b.see("To "+s.URL+"/**********", "HTTP 404")
	b.press("Resend")
	b.see("Sending it again")
	if page := b.read("main"); strings.Contains(page, "hush") {
		t.Errorf("the page shows the channel's address: %s", page)
	}
}

func saveSettingsInTwoTabs(_ *testing.T, s *apptest.Server, b *tab) {
	admin := s.SignIn(op.Admin)
	b.signInAs(admin)
	b.open("/app/settings/telephony")
	admin.Do(http.MethodPatch, "/telephony", `{"account_sid":"AC`+strings.Repeat("0", 32)+`","auth_token":"twilio-secret","consent":"spoken"}`).OK()
	b.fill("texts_per_day", "9")
	b.press("Save settings")
	b.see("This account")
	admin.Get("/telephony").Has("texts_per_day", "9").Has("consent", `"spoken"`)

	segment := admin.Post("/segments", `{"name":"Ports","query":"port"}`).OK().Get("id").Raw
	b.open("/app/records/segments?segment_id=" + segment)
	b.press("Edit")
	admin.Do(http.MethodPatch, "/segments/"+segment, `{"query":"harbour"}`).OK()
	b.fill("name", "Harbours")
	b.press("Save segment")
	b.see("Harbours", "Matches “harbour”")
}
