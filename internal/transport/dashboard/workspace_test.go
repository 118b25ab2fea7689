package dashboard_test

import (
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
	if page := b.read("main"); strings.Contains(page, "hush") {
		t.Errorf("the page shows the channel's address: %s", page)
	}
}
