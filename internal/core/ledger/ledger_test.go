package ledger_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"

	"errand/internal/app/apptest"
	"errand/internal/base/money"
	"errand/internal/core/access"
	"errand/internal/core/ledger"
	"errand/internal/core/op"
	"errand/internal/core/store"
)

// payer moves one key's money, each step in a transaction of its own.
type payer struct {
	*apptest.Client
	t      *testing.T
	s      *apptest.Server
	caller *op.Caller
}

func newPayer(t *testing.T, s *apptest.Server, caps op.Caps) payer {
	return payerOf(t, s, s.NewKey(access.NewKey{Role: op.Admin, Caps: &caps}))
}

func payerOf(t *testing.T, s *apptest.Server, client *apptest.Client) payer {
	caller, err := s.Access.Authenticate(t.Context(), client.Token)
	if err != nil {
		t.Fatal(err)
	}
	return payer{client, t, s, caller}
}

func (p payer) reserve(ref string, amount money.USD) error {
	return p.s.DB.Tx(p.t.Context(), func(tx *store.Tx) error { return p.s.Ledger.Reserve(p.t.Context(), tx, p.caller, ref, amount, "") })
}

func (p payer) charge(ref, step string, amount money.USD) error {
	return p.s.DB.Tx(p.t.Context(), func(tx *store.Tx) error {
		_, err := p.s.Ledger.Charge(p.t.Context(), tx, p.caller.Space, ref, step, amount, "")
		return err
	})
}

func (p payer) release(ref string) error {
	return p.s.DB.Tx(p.t.Context(), func(tx *store.Tx) error { return p.s.Ledger.Release(p.t.Context(), tx, p.caller.Space, ref) })
}

func TestReserveChargeRelease(t *testing.T) {
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		p := newPayer(t, s, op.Caps{})
		if err := errors.Join(p.reserve("run", money.Dollar), p.charge("run", "page", 25*money.Cent), p.charge("run", "page", 25*money.Cent)); err != nil {
			t.Fatal(err)
		}
		p.Call("whoami", nil).Has("balance_usd", "9.75").Has("open_reserves_usd", "0.75").Has("spent_today_usd", "0.25")
		if err := p.charge("run", "dear", 76*money.Cent); !errors.Is(err, ledger.ErrOverReserve) {
			t.Errorf("past the reserve: %v", err)
		}
		if err := errors.Join(p.release("run"), p.release("run")); err != nil {
			t.Fatal(err)
		}
		if err := p.charge("run", "late", money.Micro); !errors.Is(err, ledger.ErrOverReserve) {
			t.Errorf("after the release: %v", err)
		}
		p.Get("/whoami").Has("balance_usd", "9.75").Has("open_reserves_usd", "0")
		page := p.Get("/ledger?limit=3").Has("entries.#.kind", `["release","charge","reserve"]`).Has("entries.#.amount_usd", "[0.75,0.25,1]")
		p.Get("/ledger?cursor="+page.Get("next_cursor").Str).Has("entries.#.kind", `["grant"]`).Has("truncated", "false")
		p.Get("/ledger/spend").Has("spend.#.amount_usd", "[0.25]")

		p.Post("/credits", `{"amount_usd":5}`).Refused(403, "credits.manage")
		s.Post("/credits", `{"amount_usd":-5}`).Refused(400, "above 0")
		s.Post("/credits", `{"amount_usd":5}`).OK().Has("balance_usd", "14.75")
		s.TestMode().Get("/whoami").Has("balance_usd", "100")
	})
}

func TestCapsCountOpenReservesAndRankBelowCredit(t *testing.T) {
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		p := newPayer(t, s, op.Caps{Run: new(2 * money.Dollar), Month: new(3 * money.Dollar)})
		for i, step := range []struct {
			amount money.USD
			want   op.Code
		}{
			{11 * money.Dollar, op.CodeInsufficientCredit},
			{2*money.Dollar + 1, op.CodeCapExceeded},
			{2 * money.Dollar, ""},
			{money.Dollar + 1, op.CodeCapExceeded},
			{money.Dollar, ""},
		} {
			if err := p.reserve(fmt.Sprint("run", i), step.amount); op.CodeOf(err) != step.want || step.want == "" && err != nil {
				t.Errorf("reserving %s: %v", step.amount, err)
			}
		}
	})
}

func TestMoreKeysDoNotRaiseACap(t *testing.T) {
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		madeBy := func(p payer) payer {
			return payerOf(t, s, s.As(p.Post("/keys", `{"name":"made","role":"admin"}`).OK().Get("key").Str))
		}
		first := newPayer(t, s, op.Caps{Day: new(money.Dollar)})
		child, grandchild := madeBy(first), madeBy(madeBy(first))
		if err := errors.Join(child.reserve("a", 60*money.Cent), child.charge("a", "page", 30*money.Cent)); err != nil {
			t.Fatal(err)
		}
		for _, p := range []payer{first, grandchild} {
			if err := p.reserve("b", 41*money.Cent); op.CodeOf(err) != op.CodeCapExceeded {
				t.Errorf("got %v", err)
			}
		}
		if err := grandchild.reserve("b", 40*money.Cent); err != nil {
			t.Error(err)
		}
	})
}

func TestRacingRunsNeverOverspend(t *testing.T) {
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		payers := []payer{newPayer(t, s, op.Caps{Day: new(2 * money.Dollar)}), newPayer(t, s, op.Caps{})}
		var runs sync.WaitGroup
		for worker := range 8 {
			runs.Go(func() {
				p, random := payers[worker%2], rand.New(rand.NewPCG(7, uint64(worker)))
				for n := range 15 {
					ref := fmt.Sprint("run ", worker, " ", n)
					err := p.reserve(ref, money.USD(random.Int64N(int64(money.Dollar))))
					for step := 0; err == nil && step < 4; step++ {
						err = p.charge(ref, fmt.Sprint(random.IntN(3)), money.USD(random.Int64N(int64(30*money.Cent))))
					}
					if err := errors.Join(err, p.release(ref)); err != nil && op.CodeOf(err) == "" && !errors.Is(err, ledger.ErrOverReserve) {
						t.Error(err)
					}
				}
			})
		}
		runs.Wait()
		var all ledger.Entries
		var capped ledger.Account
		s.Get("/ledger?limit=1000").Into(&all)
		payers[0].Get("/whoami").Into(&capped)
		sums := map[ledger.Kind]money.USD{}
		for _, e := range all.Entries {
			sums[e.Kind] += e.Amount
		}
		if sums[ledger.Charge] == 0 || sums[ledger.Grant]-sums[ledger.Charge] != capped.Balance || sums[ledger.Reserve] != sums[ledger.Charge]+sums[ledger.Release] ||
			capped.OpenReserves != 0 || capped.SpentToday > 2*money.Dollar {
			t.Errorf("sums %v, account %+v", sums, capped)
		}
	})
}
