package wall

import (
	"strings"
	"testing"

	"golang.org/x/net/html"
)

func TestCheck(t *testing.T) {
	article := "<p>" + strings.Repeat("Kettles boil water for tea. ", 80) + "</p>"
	const login = `<form><input type=email><input type=password></form>`
	for _, tc := range []struct{ name, body, want string }{
		{"challenge", `<title>Just a moment...</title><script>run()</script>`, "bot check"},
		{"challenge in words", `<h1>Shop</h1><p>Please verify that
			you are human.</p><ul><li>Enable cookies<li>Turn off your VPN<li>Try later</ul>`, "bot check"},
		{"lone captcha", `<form><div class="h-captcha"></div></form>`, "bot check"},
		{"login", `<title>Anmelden</title><nav>` + article + `</nav>` + login, "login"},
		{"login by email first", `<title>Sign in · Shop</title><input type=email>`, "login"},
		{"demand", `<p>You must be logged in to see prices.</p>`, "login"},
		{"shell", `<div id=root></div><script src=app.js></script>`, "browser"},
		{"list filled in later", article + `<ul id="job-list"> </ul><script>load()</script>`, "browser"},
		{"article", article + `<script src=stats.js></script>`, ""},
		{"article about walls", `<title>Access denied: a history of the captcha</title>` + article, ""},
		{"sign-in box in the header", `<header>` + login + `</header><p>No kettles match.</p>`, ""},
		{"contact form", `<input name=a><input type=email><textarea></textarea><div class=g-recaptcha></div>`, ""},
		{"empty page without scripts", `<div id=app></div>`, ""},
	} {
		doc, _ := html.Parse(strings.NewReader(tc.body))
		got := Check(doc)
		if !strings.Contains(got.Reason, tc.want) || got.NeedsBrowser != (tc.want == "browser") || got.Blocked != (tc.want != "" && tc.want != "browser") {
			t.Errorf("%s: got %+v, want %q", tc.name, got, tc.want)
		}
	}
}
