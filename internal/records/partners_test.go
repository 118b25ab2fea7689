package records_test

import (
	"strings"
	"testing"

	"errand/internal/app/apptest"
	"errand/internal/core/op"
	"errand/internal/records"
)

const dealTerms = "[stage,status,amount,currency,owner]"

func TestAnUndoDoesNotPartFieldsThatBelongTogether(t *testing.T) {
	t.Parallel()
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		deal := path("opportunities", create(s.Client, "opportunities", object{"name": "Deal", "stage": "Demo", "amount": 100, "currency": "USD", "owner": "Ann"}))
		s.Do("PATCH", deal, object{"fields": object{"stage": "Won", "amount": 15000, "currency": "JPY", "owner": "Bo"}}).OK()
		undo := path("history", s.Get(deal+"/history").Get("history.0.change_id").Int()) + "/undo"
		s.Do("PATCH", deal, object{"fields": object{"stage": "Won and signed", "amount": 16000}}).OK()

		s.SignIn(op.Admin).Post(undo, nil).OK().Has("kept.#.field", `["stage","status","amount","currency"]`)
		s.Get(deal).Has(dealTerms, `["Won and signed","won",16000,"JPY","Ann"]`)
	})
}

func TestAnEditedExportDoesNotPartFieldsThatBelongTogether(t *testing.T) {
	t.Parallel()
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		deal := path("opportunities", create(s.Client, "opportunities", object{"name": "Deal", "stage": "Demo", "amount": 100, "currency": "USD", "owner": "Ann"}))
		edited := strings.NewReplacer(",Demo,", ",Proposal,", ",100,", ",120,", ",Ann,", ",Bo,").Replace(s.Get("/exports/opportunities").Body)
		s.Do("PATCH", deal, object{"fields": object{"status": "won", "currency": "JPY"}}).OK()

		load(s.Client, "opportunities", edited).Has("[updated,problems.total]", "[1,2]")
		s.Get(deal).Has(dealTerms, `["Demo","won",100,"JPY","Bo"]`)
	})
}

func TestACardIsStaleOnceItsAmountHasAnotherCurrency(t *testing.T) {
	t.Parallel()
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		id := create(s.Client, "opportunities", object{"name": "Deal", "amount": 500, "currency": "USD"})
		card := s.Call("propose_change", object{"object": "opportunity", "action": "update", "id": id, "fields": object{"amount": 600}, "reason": "More."}).Get("approval_id").Int()
		s.Do("PATCH", path("opportunities", id), object{"fields": object{"currency": "JPY"}}).OK()
		s.SignIn(op.Admin).Post(path("approvals", card)+"/approve", nil).Refused(409, "the currency of")
	})
}

func TestTwoAddressesAreNotMixed(t *testing.T) {
	t.Parallel()
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		inAustin := object{"name": "Acme", "address": "3 Pine St", "city": "Austin", "state": "TX", "employees": 9}
		id := create(s.Client, "companies", object{"name": "Acme AS", "city": "Oslo"})
		_, card := proposeLeads(t, s, records.Leads{Object: "company", Rows: []records.Lead{{ID: id, Name: "Acme", SourceURL: directory, Fields: inAustin}}})
		s.Get(card).Has("[changes.0.after,changes.0.warnings.#]", `[{"employees":9},1]`)

		s.Post(path("companies", create(s.Client, "companies", inAustin))+"/merge", object{"into": id}).OK()
		s.Get(path("companies", id)).Has("[address,city,state,employees]", `[null,"Oslo",null,9]`)
	})
}
