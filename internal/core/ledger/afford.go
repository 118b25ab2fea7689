package ledger

import (
	"context"
	"time"

	"errand/internal/base/money"
	"errand/internal/core/op"
	"errand/internal/core/store"
)

// standing is a space's money, and the share of one key and the keys that it made, at one moment.
type standing struct {
	balance, reserved         money.USD
	ownReserved, day, inMonth money.USD
}

func day(t time.Time) string { return t.UTC().Format(time.DateOnly) }

func standingOf(ctx context.Context, q store.Querier, space op.Space, key int64) (standing, error) {
	today := day(time.Now())
	return store.One(ctx, q, func(s *standing) []any { return []any{&s.balance, &s.reserved, &s.ownReserved, &s.day, &s.inMonth} }, `
		WITH RECURSIVE family (id) AS (SELECT CAST($2 AS BIGINT) UNION SELECT k.id FROM keys k JOIN family f ON k.maker = f.id)
		SELECT
			COALESCE((SELECT balance FROM accounts WHERE space = $1), 0),
			COALESCE((SELECT SUM(remaining) FROM reserves WHERE space = $1), 0),
			COALESCE((SELECT SUM(remaining) FROM reserves WHERE space = $1 AND key_id IN (SELECT id FROM family)), 0),
			COALESCE((SELECT SUM(amount) FROM daily_spend WHERE space = $1 AND key_id IN (SELECT id FROM family) AND day = $3), 0),
			COALESCE((SELECT SUM(amount) FROM daily_spend WHERE space = $1 AND key_id IN (SELECT id FROM family) AND day >= $4), 0)`,
		space, key, today, today[:len("2006-01-")]+"01")
}

func (s standing) afford(amount money.USD, caps op.Caps, topUpURL string) error {
	if free := s.balance - s.reserved; amount > free {
		return op.Errorf(op.CodeInsufficientCredit, "This needs %s, and %s is available. Ask for less, or add credit at %s", amount, free, topUpURL).
			With("balance_usd", s.balance).With("open_reserves_usd", s.reserved).With("needed_usd", amount).With("top_up_url", topUpURL)
	}
	for _, limit := range []struct {
		period string
		cap    *money.USD
		used   money.USD
	}{
		{"run", caps.Run, 0},
		{"day", caps.Day, s.day + s.ownReserved},
		{"month", caps.Month, s.inMonth + s.ownReserved},
	} {
		if limit.cap != nil && limit.used+amount > *limit.cap {
			left := max(0, *limit.cap-limit.used)
			return op.Errorf(op.CodeCapExceeded, "This needs %s, and the key's cap of %s a %s leaves %s", amount, *limit.cap, limit.period, left).
				With("cap", limit.period+"_usd").With("cap_usd", limit.cap).With("remaining_usd", left).With("needed_usd", amount).
				With("balance_usd", s.balance).With("top_up_url", topUpURL)
		}
	}
	return nil
}
