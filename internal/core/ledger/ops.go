package ledger

import (
	"cmp"
	"context"
	"time"

	"errand/internal/base/money"
	"errand/internal/core/op"
	"errand/internal/core/store"
)

// Ops declares the operations on money.
func (l *Ledger) Ops() []*op.Op {
	return []*op.Op{
		op.Declare(WhoamiOp, op.Spec{
			Route: "GET /whoami", Tool: true, ReadOnly: true, Idempotent: true,
			Offered:     func(c *op.Caller) bool { return !c.External() },
			Description: "Show this key's account, balance, open reserves and spending caps. Free. Use it to check what you can afford.",
		}, l.whoami),
		op.Declare(ListLedgerOp, op.Spec{
			Route: "GET /ledger", Scopes: op.ResearchView, ReadOnly: true,
			Description: "List grants, reserves, charges and releases, newest first.",
		}, l.list),
		op.Declare(GetSpendOp, op.Spec{
			Route: "GET /ledger/spend", Scopes: op.ResearchView, ReadOnly: true,
			Description: "Show what was spent by UTC day and key.",
		}, l.spend),
		op.Declare(AddCreditOp, op.Spec{
			Route: "POST /credits", Scopes: op.CreditsManage,
			Description: "Raise the balance. It is an allowance that the operator grants; no payment is taken.",
		}, l.addCredit),
	}
}

// Account is a caller's view of itself.
type Account struct {
	Account      string    `json:"account"`
	KeyName      string    `json:"key_name"`
	Mode         string    `json:"mode"`
	Role         op.Role   `json:"role"`
	Scopes       op.Scopes `json:"scopes"`
	Balance      money.USD `json:"balance_usd" jsonschema:"Includes what is reserved."`
	OpenReserves money.USD `json:"open_reserves_usd"`
	Caps         op.Caps   `json:"caps"`
	SpentToday   money.USD `json:"spent_today_usd"`
	SpentMonth   money.USD `json:"spent_month_usd"`
}

func (l *Ledger) whoami(ctx context.Context, c *op.Caller, _ op.None) (Account, error) {
	if c.External() {
		return Account{}, op.Errorf(op.CodeInsufficientScope, "An external agent's key only chats with the Desk")
	}
	s, err := standingOf(ctx, l.db, c.Space, c.Key)
	return Account{c.Account, c.Name, c.Space.Mode(), c.Role, c.Scopes, s.balance, s.reserved, c.Caps, s.day, s.inMonth}, err
}

// Entry is one line of the ledger. Grants less charges make the balance.
type Entry struct {
	ID     int64      `json:"id"`
	At     store.Time `json:"at"`
	Kind   Kind       `json:"kind" jsonschema:"grant, reserve, charge or release."`
	Amount money.USD  `json:"amount_usd"`
	Key    int64      `json:"key_id,omitempty"`
	Ref    string     `json:"ref" jsonschema:"What the money was for, such as a run's id."`
	Step   string     `json:"step,omitempty"`
	Note   string     `json:"note,omitempty"`
}

func (e *Entry) columns() []any {
	return []any{&e.ID, &e.At, &e.Kind, &e.Amount, &e.Key, &e.Ref, &e.Step, &e.Note}
}

// Query picks entries.
type Query struct {
	Ref  string `json:"ref,omitempty"`
	Kind Kind   `json:"kind,omitempty" enum:"grant,reserve,charge,release"`
	op.Paging
}

// Entries is one page of the ledger.
type Entries struct {
	Entries []Entry `json:"entries"`
	op.More
}

func (l *Ledger) list(ctx context.Context, c *op.Caller, in Query) (out Entries, err error) {
	out.Entries, out.More, err = op.Page(in.Paging, func(e Entry) int64 { return e.ID }, func(below int64, limit int) ([]Entry, error) {
		var args store.Args
		where := "space = " + args.Add(c.Space) + " AND id < " + args.Add(below) + args.AndEqual("ref", in.Ref) + args.AndEqual("kind", string(in.Kind))
		return store.All(ctx, l.db, (*Entry).columns,
			`SELECT id, at, kind, amount, key_id, ref, step, note FROM ledger WHERE `+where+` ORDER BY id DESC LIMIT `+args.Add(limit), args...)
	})
	return out, err
}

// SpendQuery picks a period that ends today.
type SpendQuery struct {
	Days int `json:"days,omitempty" min:"1" max:"366" jsonschema:"Default: 30."`
}

// DaySpend is what one key spent on one day.
type DaySpend struct {
	Day     string    `json:"day"`
	Key     int64     `json:"key_id,omitempty"`
	KeyName string    `json:"key_name" jsonschema:"Empty for what people spent while signed in."`
	Amount  money.USD `json:"amount_usd"`
}

// Spend lists the days and keys that spent anything, oldest first.
type Spend struct {
	Spend []DaySpend `json:"spend"`
}

func (l *Ledger) spend(ctx context.Context, c *op.Caller, in SpendQuery) (Spend, error) {
	days, err := store.All(ctx, l.db, func(d *DaySpend) []any { return []any{&d.Day, &d.Key, &d.KeyName, &d.Amount} }, `
		SELECT d.day, d.key_id, COALESCE(k.name, ''), d.amount FROM daily_spend d LEFT JOIN keys k ON k.id = d.key_id
		WHERE d.space = $1 AND d.day > $2 ORDER BY d.day, d.key_id`, c.Space, day(time.Now().UTC().AddDate(0, 0, -cmp.Or(in.Days, 30))))
	return Spend{days}, err
}

// Credit asks for a grant.
type Credit struct {
	Amount money.USD `json:"amount_usd"`
	Note   string    `json:"note,omitempty" max:"200"`
}

func (l *Ledger) addCredit(ctx context.Context, c *op.Caller, in Credit) (Account, error) {
	if in.Amount <= 0 {
		return Account{}, op.Invalid("amount_usd must be above 0").With("field", "amount_usd")
	}
	err := l.db.Tx(ctx, func(tx *store.Tx) error {
		return l.Grant(ctx, tx, c.Identity, op.NewID("credit"), in.Amount, cmp.Or(in.Note, "Added by "+c.Name))
	})
	if err != nil {
		return Account{}, err
	}
	return l.whoami(ctx, c, op.None{})
}
