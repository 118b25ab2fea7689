package main

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"time"

	"errand/internal/access"
	"errand/internal/money"
	"errand/internal/op"
	"errand/internal/store"
)

type keysCmd struct {
	Create keysCreateCmd `cmd:"" help:"Make a key, and print it."`
	List   keysListCmd   `cmd:"" help:"List the keys."`
	Revoke keysRevokeCmd `cmd:"" help:"Revoke a key."`
}

type keysCreateCmd struct {
	stored
	Name       string        `required:"" help:"What the key is for."`
	Role       op.Role       `default:"member" enum:"viewer,member,admin,owner" help:"viewer, member, admin or owner."`
	Scopes     *op.Scopes    `placeholder:"A,B" help:"Only these of the role's scopes."`
	Agent      string        `placeholder:"ID" help:"Reach this agent's routes alone."`
	DeskScopes op.Scopes     `placeholder:"A,B" help:"Make an external agent's key: it only chats with the Desk, which may use these scopes."`
	CapRun     spendCap      `placeholder:"USD" help:"The most that one run may reserve."`
	CapDay     spendCap      `default:"20" help:"The most to spend in a UTC day, or none."`
	CapMonth   spendCap      `placeholder:"USD" help:"The most to spend in a UTC month."`
	Rate       int           `placeholder:"N" help:"The most calls a minute."`
	ExpiresIn  time.Duration `placeholder:"720h" help:"How long the key lasts. Default: for ever."`
}

// spendCap is an amount, or none.
type spendCap struct{ amount *money.USD }

func (c *spendCap) UnmarshalText(text []byte) error {
	if c.amount = nil; string(text) == "none" {
		return nil
	}
	c.amount = new(money.USD)
	return c.amount.UnmarshalText(text)
}

func (c *keysCreateCmd) Run(ctx context.Context) error {
	ask := access.NewKey{
		Name: c.Name, Role: c.Role, Scopes: c.Scopes, Agent: c.Agent, DeskScopes: c.DeskScopes, RatePerMinute: c.Rate,
		Caps: &op.Caps{Run: c.CapRun.amount, Day: c.CapDay.amount, Month: c.CapMonth.amount},
	}
	if c.ExpiresIn != 0 {
		ask.ExpiresAt = store.In(c.ExpiresIn)
	}
	key, err := doOnce[access.CreatedKey](ctx, c.stored, "create_key", ask)
	if err == nil {
		_, err = fmt.Println(key.Secret)
	}
	return err
}

type keysListCmd struct{ stored }

func (c *keysListCmd) Run(ctx context.Context) error {
	list, err := doOnce[access.KeyList](ctx, c.stored, "list_keys", nil)
	if err != nil {
		return err
	}
	return printTable("ID NAME KEY ROLE STATE", list.Keys, func(k access.Key) []string {
		return []string{strconv.FormatInt(k.ID, 10), k.Name, k.Hint, string(k.Role), k.State()}
	})
}

type keysRevokeCmd struct {
	stored
	ID int64 `arg:"" help:"The key's id, from errand keys list."`
}

func (c *keysRevokeCmd) Run(ctx context.Context) error {
	key, err := doOnce[access.Key](ctx, c.stored, "revoke_key", access.KeyRef{ID: c.ID})
	if err == nil {
		fmt.Fprintf(os.Stderr, "Revoked %q.\n", key.Name)
	}
	return err
}
