package records_test

import (
	"testing"

	"errand/internal/app/apptest"
	"errand/internal/core/op"
)

func TestADeletionShowsAnActivityToNobodyNew(t *testing.T) {
	t.Parallel()
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		company, deal := create(s.Client, "companies", object{"name": "Acme"}), create(s.Client, "opportunities", object{"name": "Anvils"})
		note := create(s.Client, "activities", object{"body": "They will pay double.", "company_id": company, "opportunity_id": deal})
		create(s.Client, "contacts", object{"name": "Ann", "company_id": company})
		narrow := keyWith(s, op.CompaniesView|op.ChangesPropose)

		card := path("approvals", narrow.Post("/approvals", object{"object": "company", "action": "delete", "id": company, "reason": "Gone."}).OK().Get("approval_id").Int())
		narrow.Get(card).Has("summary", `"Delete the company Acme"`)
		s.Get(card).Has("summary", `"Delete the company Acme (touches 1 contact, 1 activity)"`)

		s.Do("DELETE", path("opportunities", deal), nil).OK()
		narrow.Get("/activities").Has("total", "0")
		narrow.Get(path("activities", note)).Refused(404, "No activity")
		narrow.Get(path("companies", company)).Has("activities_total", "0")
		keyWith(s, op.CompaniesView|op.OpportunitiesView).Get(path("activities", note)).Has("deleted_links", `"opportunity"`)

		s.Do("PATCH", path("activities", note), object{"fields": object{"deleted_links": nil}}).OK()
		narrow.Get("/activities").Has("total", "1")
	})
}

func TestAnUnknownKindLeavesTheOthers(t *testing.T) {
	t.Parallel()
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		load(s.Client, "activities", "Subject,Type\nIntro,Phone Call\nQuote,To-do\nSushi,Lunch\n")
		s.Get("/activities").Has("activities.#.kind", `["call","task","note"]`)
	})
}
