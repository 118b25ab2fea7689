package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"time"

	"errand/internal/base/money"
	"errand/internal/core/access"
	"errand/internal/core/op"
	"errand/internal/core/store"
)

type keysCmd struct {
	Create keysCreateCmd `cmd:"" help:"Make a key, and print it."`
	List   keysListCmd   `cmd:"" help:"List the keys of both modes."`
	Revoke keysRevokeCmd `cmd:"" help:"Revoke a key."`
}

type keysCreateCmd struct {
	stored
	Name       string        `required:"" help:"What the key is for."`
	Role       op.Role       `default:"member" enum:"viewer,member,admin,owner" help:"viewer, member, admin or owner."`
	Scopes     *op.Scopes    `placeholder:"A,B" help:"Only these of the role's scopes."`
	Agent      string        `placeholder:"ID" help:"Reach this agent's routes alone: its id or name."`
	DeskScopes op.Scopes     `placeholder:"A,B" help:"Make an external agent's key: it only chats with the Desk, which may use these scopes."`
	CapRun     spendCap      `placeholder:"USD" help:"The most that one run may reserve."`
	CapDay     spendCap      `default:"20" help:"The most to spend in a UTC day, or none."`
	CapMonth   spendCap      `placeholder:"USD" help:"The most to spend in a UTC month."`
	Rate       int           `placeholder:"N" help:"The most calls a minute."`
	ExpiresIn  time.Duration `placeholder:"30d" help:"How long the key lasts. Default: for ever."`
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
	console, err := c.open(ctx, noCredentials)
	if err != nil {
		return err
	}
	defer console.Close()
	if c.Agent != "" {
		named, err := findAgent(ctx, console, c.Agent)
		if ask.Agent = named.ID; err != nil {
			return err
		}
	}
	key, err := do(ctx, console, access.CreateKeyOp, ask)
	if err == nil {
		_, err = fmt.Println(key.Secret)
	}
	return err
}

// allKeys lists both modes, so that no key is overlooked.
func allKeys(ctx context.Context, c console) (keys []access.Key, err error) {
	for _, test := range []bool{false, true} {
		c.operator = c.operator.InMode(test)
		list, err := doPaged(ctx, c, access.ListKeysOp, func(page access.KeyList) ([]access.Key, op.More) { return page.Keys, page.More })
		if err != nil {
			return nil, err
		}
		keys = append(keys, list...)
	}
	return keys, nil
}

type keysListCmd struct{ stored }

func (c *keysListCmd) Run(ctx context.Context) error {
	console, err := c.open(ctx, noCredentials)
	if err != nil {
		return err
	}
	defer console.Close()
	keys, err := allKeys(ctx, console)
	if err != nil {
		return err
	}
	return printTable("ID NAME MODE KEY STATE DAY-CAP EXPIRES SCOPES", keys, func(k access.Key) []string {
		limit, expires, scopes := "none", "never", k.Scopes.String()
		if k.Caps.Day != nil {
			limit = k.Caps.Day.String()
		}
		if !k.ExpiresAt.IsZero() {
			expires = k.ExpiresAt.Format(time.DateOnly)
		}
		if k.Scopes == k.Role.Scopes()&^(op.PersonOnly|op.OptIn) {
			scopes = "as " + string(k.Role)
		}
		return []string{strconv.FormatInt(k.ID, 10), k.Name, k.Mode, k.Hint, k.State(), limit, expires, scopes}
	})
}

type keysRevokeCmd struct {
	stored
	Key string `arg:"" help:"The key itself, or its id from errand keys list."`
}

func (c *keysRevokeCmd) Run(ctx context.Context) error {
	console, err := c.open(ctx, noCredentials)
	if err != nil {
		return err
	}
	defer console.Close()
	id, err := strconv.ParseInt(c.Key, 10, 64)
	if err != nil {
		holder, _ := console.Access.Authenticate(ctx, c.Key) // it names an expired key too
		id = holder.Key
	}
	keys, err := allKeys(ctx, console)
	i := slices.IndexFunc(keys, func(k access.Key) bool { return k.ID == id })
	if i < 0 {
		return cmp.Or(err, errors.New("this workspace has no such key; errand keys list shows them"))
	}
	console.operator = console.operator.InMode(keys[i].Mode == "test")
	if _, err := do(ctx, console, access.RevokeKeyOp, access.KeyRef{ID: id}); err != nil {
		return err
	}
	fmt.Fprintf(os.Stderr, "Revoked the %s key %q.\n", keys[i].Mode, keys[i].Name)
	return nil
}
