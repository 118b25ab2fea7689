package dashboard_test

import (
	"net/http"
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
