package dashboard_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"errand/internal/app/apptest"
	"errand/internal/core/op"
	"errand/internal/core/store/storetest"
)

func TestALinkCannotSteerAForm(t *testing.T) {
	s := apptest.Start(t, storetest.SQLite(t))
	admin := browsing(s.SignIn(op.Admin))
	for _, run := range []string{"..%2Fbilling%3Famount_usd=7%26x=", "%252e%252e", "%2e%2e", "..%5Cbilling", "sess_unknown"} {
		if reply := admin.Get("/app/research/" + run + "/recipe?url=https://shop.example/"); reply.Status != http.StatusNotFound {
			t.Errorf("the run %s got %d", run, reply.Status)
		}
	}
	admin.Post("/app/billing?amount_usd=7", "note=x")
	s.Get("/whoami").Has("balance_usd", "10")

	for _, page := range []string{"/app/functions/new?from=openapi&base_url=planted", "/app/functions/new?curl=planted", "/app/records/companies?name=planted"} {
		for _, form := range strings.Split(admin.Get(page).OK().Body, `method="post"`)[1:] {
			if form, _, _ = strings.Cut(form, "</form>"); strings.Contains(form, "planted") {
				t.Errorf("%s fills in %s", page, form)
			}
		}
	}
}

func TestALinkLeadsToTheModeThatHoldsIt(t *testing.T) {
	s := apptest.Start(t, storetest.SQLite(t))
	path := "/records/companies/" + s.TestMode().Get("/companies").Get("companies.0.id").Raw
	if to := browsing(s.SignIn(op.Viewer)).Get("/app" + path).Header.Get("Location"); to != "/app/test"+path {
		t.Errorf("it leads to %q", to)
	}
}

func TestEditsThatWouldLoseSomethingAreRefused(t *testing.T) {
	s := apptest.Start(t, storetest.SQLite(t))
	admin := browsing(s.SignIn(op.Admin)).With("Errand-Script", "1")
	id := s.Post("/companies", `{"fields":{"name":"Acme","city":"Oslo"}}`).OK().Get("id").Raw
	admin.Post("/app/records/companies/"+id, "was:city=Bergen&set:city=Malmo").Refused(409, "Oslo")
	admin.Post("/app/records/companies/"+id, "was:phone=1&set:phone=2").Refused(409, "cleared")
	s.Get("/companies/"+id).Has("city", `"Oslo"`)
}

func TestANumberInANameIsNoID(t *testing.T) {
	s := apptest.Start(t, storetest.SQLite(t))
	admin := browsing(s.SignIn(op.Admin)).With("Errand-Script", "1")
	acme := addRecord(s, "companies", `"name":"Acme"`)
	link := func(typed string) apptest.Reply {
		return admin.Post("/app/records/contacts", url.Values{"set:name": {"Noor"}, "set:company_id": {typed}}.Encode())
	}
	link(acme).Refused(400, "No company is named")
	link("Store #"+acme).Refused(400, "No company is named")
	numbered := addRecord(s, "companies", `"name":"`+acme+`"`)
	link(acme)
	s.Get("/contacts").Has("contacts.#.company_id", "["+numbered+"]")
	for typed, want := range map[string]bool{acme: true, "#" + acme: false, "#" + numbered: true} {
		page := admin.Get("/app/records/contacts?field=company_id&op=eq&value=" + url.QueryEscape(typed)).OK().Body
		if strings.Contains(page, "Noor") != want {
			t.Errorf("the filter %q should find Noor: %t", typed, want)
		}
	}
}

func TestAProposersWordsStayTheirOwn(t *testing.T) {
	s := apptest.Start(t, storetest.SQLite(t))
	admin := s.SignIn(op.Admin)
	id := addRecord(s, "companies", `"name":"Acme: north_east"`)
	s.Do(http.MethodPatch, "/companies/"+id, `{"fields":{"city":"Oslo"}}`).OK()
	change := s.Get("/companies/" + id + "/history").Get("history.0.change_id").Raw
	card := s.Call("propose_change", `{"object":"company","action":"update","id":`+id+`,"fields":{"industry":"Rail"},"reason":"Undid change `+change+`"}`)
	admin.Post("/approvals/"+card.Get("approval_id").Raw+"/approve", nil).OK()
	if page := browsing(admin).Get("/app/records/companies/" + id).Body; !strings.Contains(page, `name="change_id" value="`+change+`"`) {
		t.Error("the change can no longer be undone")
	}
	s.Call("propose_change", `{"object":"company","action":"delete","id":`+id+`,"reason":"Closed"}`)
	if page := browsing(admin).Get("/app/approvals").Body; !strings.Contains(page, "Delete the company Acme: north_east") {
		t.Errorf("the list is %s", page)
	}
}

func TestAPageThatRefreshesItselfTakesNoNotice(t *testing.T) {
	s := apptest.Start(t, storetest.SQLite(t))
	admin := s.SignIn(op.Admin)
	noticed := browsing(admin).With("Cookie", "errand_session="+admin.Token+"; errand_notice=Sending+it+again")
	if reply := noticed.With("Errand-Script", "1").Get("/app/settings/webhooks").OK(); reply.Header.Get("Set-Cookie") != "" {
		t.Error("the notice was used up")
	}
	if page := noticed.Get("/app/settings/webhooks").Body; !strings.Contains(page, "Sending it again") {
		t.Errorf("the page is %s", page)
	}
}
