// Package ledger keeps the money. Work reserves its ceiling, charges each step
// against that reserve, and releases the rest. Every method takes the caller's
// transaction, so money and what it paid for commit together or not at all.
package ledger

import (
	"context"
	"errors"
	"fmt"
	"time"

	"errand/internal/base/money"
	"errand/internal/core/op"
	"errand/internal/core/store"
	"errand/internal/core/webhook"
)

// Kind is what an entry did.
type Kind string

const (
	Grant   Kind = "grant"
	Reserve Kind = "reserve"
	Charge  Kind = "charge"
	Release Kind = "release"
)

// ErrOverReserve is a charge for more than its reserve has left, or on one that is closed.
var ErrOverReserve = errors.New("the charge is more than the reserve has left")

// Ledger is the money of every space.
type Ledger struct {
	// Announce, if set, tells of a balance that has fallen under LowBalance.
	Announce   func(context.Context, *store.Tx, op.Space, webhook.Event) error
	LowBalance money.USD

	db        *store.DB
	publicURL string
}

// New makes a ledger whose refusals point at the dashboard under publicURL.
func New(db *store.DB, publicURL string) *Ledger { return &Ledger{db: db, publicURL: publicURL} }

func (l *Ledger) topUpURL(space op.Space) string {
	if space.Test() {
		return l.publicURL + "/app/test/billing"
	}
	return l.publicURL + "/app/billing"
}

// Grant adds to a balance, once for each ref.
func (l *Ledger) Grant(ctx context.Context, tx *store.Tx, by op.Identity, ref string, amount money.USD, note string) error {
	added, err := write(ctx, tx, by.Space, Entry{Kind: Grant, Amount: amount, Key: by.Key, Ref: ref, Note: note})
	if err != nil || !added {
		return err
	}
	balance, err := store.Value[money.USD](ctx, tx, `
		INSERT INTO accounts (space, balance) VALUES ($1, $2)
		ON CONFLICT (space) DO UPDATE SET balance = accounts.balance + $2 RETURNING balance`, by.Space, amount)
	if err == nil && balance > money.Max {
		return op.Invalid("A balance can be at most %s", money.Max)
	}
	return err
}

// Reserve sets amount aside under ref, which is unique across spaces (a run's id).
// It fails as insufficient_credit or, failing that, as cap_exceeded.
func (l *Ledger) Reserve(ctx context.Context, tx *store.Tx, c *op.Caller, ref string, amount money.USD, note string) error {
	if amount < 0 {
		return op.Invalid("An amount to reserve must not be negative")
	}
	if err := lockAccount(ctx, tx, c.Space); err != nil {
		return err
	}
	for _, payer := range append([]op.Payer{{Key: c.Key, Caps: c.Caps}}, c.Makers...) {
		now, err := standingOf(ctx, tx, c.Space, payer.Key)
		if err == nil {
			err = now.afford(amount, payer.Caps, l.topUpURL(c.Space))
		}
		if err != nil {
			return err
		}
	}
	added, err := write(ctx, tx, c.Space, Entry{Kind: Reserve, Amount: amount, Key: c.Key, Ref: ref, Note: note})
	if err != nil {
		return err
	}
	if !added {
		return fmt.Errorf("ledger: %s was reserved before", ref)
	}
	_, err = tx.Exec(ctx, `INSERT INTO reserves (ref, space, key_id, remaining) VALUES ($1, $2, $3, $4)`, ref, c.Space, c.Key, amount)
	return err
}

// Charge takes one step's price from a reserve. Step is its idempotency key: if
// that was charged before, nothing happens and first is false. On ErrOverReserve
// nothing has been written.
func (l *Ledger) Charge(ctx context.Context, tx *store.Tx, space op.Space, ref, step string, amount money.USD, note string) (first bool, err error) {
	if amount < 0 {
		return false, fmt.Errorf("ledger: a negative charge on %s", ref)
	}
	if err := lockAccount(ctx, tx, space); err != nil {
		return false, err
	}
	if charged, err := l.Charged(ctx, tx, ref, step); err != nil || charged {
		return false, err
	}
	key, err := store.Value[int64](ctx, tx, `
		UPDATE reserves SET remaining = remaining - $1 WHERE ref = $2 AND space = $3 AND remaining >= $1 RETURNING key_id`, amount, ref, space)
	if errors.Is(err, store.ErrNoRows) {
		return false, ErrOverReserve
	}
	if err != nil {
		return false, err
	}
	if err := l.debit(ctx, tx, space, amount); err != nil {
		return false, err
	}
	if _, err := tx.Exec(ctx, `
		INSERT INTO daily_spend (space, key_id, day, amount) VALUES ($1, $2, $3, $4)
		ON CONFLICT (space, key_id, day) DO UPDATE SET amount = daily_spend.amount + $4`, space, key, day(time.Now()), amount); err != nil {
		return false, err
	}
	return write(ctx, tx, space, Entry{Kind: Charge, Amount: amount, Key: key, Ref: ref, Step: step, Note: note})
}

// BalanceLow is the data of the event of that name.
type BalanceLow struct {
	Balance  money.USD `json:"balance_usd"`
	TopUpURL string    `json:"top_up_url"`
}

func (l *Ledger) debit(ctx context.Context, tx *store.Tx, space op.Space, amount money.USD) error {
	balance, err := store.Value[money.USD](ctx, tx, `UPDATE accounts SET balance = balance - $1 WHERE space = $2 RETURNING balance`, amount, space)
	if errors.Is(err, store.ErrNoRows) { // a free step of a space that was never granted anything
		return nil
	}
	justFell := balance < l.LowBalance && balance+amount >= l.LowBalance
	if err != nil || !justFell || l.Announce == nil {
		return err
	}
	return l.Announce(ctx, tx, space, webhook.Event{
		Type: webhook.BalanceLow, Data: BalanceLow{balance, l.topUpURL(space)}, Link: l.topUpURL(space),
		Summary: fmt.Sprintf("The balance is down to %s. Research, monitors and texts stop when it runs out.", balance),
	})
}

// Charged tells whether a step has been paid for.
func (l *Ledger) Charged(ctx context.Context, q store.Querier, ref, step string) (bool, error) {
	return store.Value[bool](ctx, q, `SELECT EXISTS (SELECT 1 FROM ledger WHERE ref = $1 AND kind = $2 AND step = $3)`, ref, Charge, step)
}

// Release closes a reserve and frees what is left of it. Doing so again does nothing.
func (l *Ledger) Release(ctx context.Context, tx *store.Tx, space op.Space, ref string) error {
	if err := lockAccount(ctx, tx, space); err != nil {
		return err
	}
	entry, err := store.One(ctx, tx, func(e *Entry) []any { return []any{&e.Key, &e.Amount} },
		`DELETE FROM reserves WHERE ref = $1 AND space = $2 RETURNING key_id, remaining`, ref, space)
	if errors.Is(err, store.ErrNoRows) {
		return nil
	}
	if err != nil {
		return err
	}
	entry.Kind, entry.Ref = Release, ref
	_, err = write(ctx, tx, space, entry)
	return err
}

// lockAccount makes a space's money move one transaction at a time, as it does anyway on SQLite.
func lockAccount(ctx context.Context, tx *store.Tx, space op.Space) error {
	if !tx.Postgres {
		return nil
	}
	_, err := tx.Exec(ctx, `SELECT 1 FROM accounts WHERE space = $1 FOR UPDATE`, space)
	return err
}

func write(ctx context.Context, tx *store.Tx, space op.Space, e Entry) (added bool, err error) {
	n, err := tx.Exec(ctx, `
		INSERT INTO ledger (space, at, kind, amount, key_id, ref, step, note) VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
		ON CONFLICT (ref, kind, step) DO NOTHING`, space, store.Now(), e.Kind, e.Amount, e.Key, e.Ref, e.Step, e.Note)
	return n == 1, err
}
