package records_test

import (
	"strings"
	"testing"

	"errand/internal/app/apptest"
	"errand/internal/core/op"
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
