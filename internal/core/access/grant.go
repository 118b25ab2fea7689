package access

import (
	"cmp"
	"context"

	"errand/internal/base/money"
	"errand/internal/core/op"
	"errand/internal/core/store"
)

// DefaultDayCap applies to a key that is made without naming its caps.
const DefaultDayCap = 20 * money.Dollar

// NewKey is what is asked of a key.
type NewKey struct {
	Name          string     `json:"name" min:"1" max:"100"`
	Mode          string     `json:"mode,omitempty" enum:"live,test" jsonschema:"Default: the caller's."`
	Role          op.Role    `json:"role,omitempty" enum:"viewer,member,admin,owner,least" jsonschema:"Default: member. Least is the lowest role that has the scopes named."`
	Scopes        *op.Scopes `json:"scopes,omitempty" jsonschema:"Narrows the role's scopes. records.write and credits.manage must be named."`
	Agent         string     `json:"agent_id,omitempty" jsonschema:"Confines the key to this agent's routes."`
	DeskScopes    op.Scopes  `json:"desk_scopes,omitempty" jsonschema:"Makes the key an external agent's: it only chats with the Desk, which may use these scopes."`
	Caps          *op.Caps   `json:"caps,omitempty" jsonschema:"Default: $20 a day. A null cap is none, or the calling key's."`
	RatePerMinute int        `json:"rate_per_minute,omitempty" min:"0" max:"1000000" jsonschema:"Calls a minute on each server. Default: no limit."`
	ExpiresAt     store.Time `json:"expires_at,omitzero"`
}

func beyond(what string) error {
	return op.Errorf(op.CodeInsufficientScope, "A key cannot make a key with %s than its own", what)
}

// grant works out the key that c may give for a request. It is never more than c has.
func (s *Service) grant(ctx context.Context, c *op.Caller, in NewKey) (k Key, err error) {
	k = Key{
		Name: in.Name, Mode: cmp.Or(in.Mode, c.Space.Mode()), Member: c.Member, Role: in.role(), Agent: in.Agent,
		DeskScopes: in.DeskScopes, RatePerMinute: cmp.Or(in.RatePerMinute, c.RatePerMinute), CreatedAt: store.Now(), ExpiresAt: in.ExpiresAt,
	}
	if c.Key != 0 {
		k.Maker = new(c.Key)
	}
	if k.space = c.InMode(k.Mode == "test").Space; k.space.Mode() != k.Mode {
		return k, beyond("another mode")
	}
	if !c.Role.Scopes().Has(k.Role.Scopes()) {
		return k, op.Errorf(op.CodeInsufficientScope, "A key cannot have a higher role than its maker's, which is %s", c.Role)
	}
	if c.RatePerMinute > 0 && k.RatePerMinute > c.RatePerMinute {
		return k, beyond("a higher rate")
	}
	if k.Scopes, err = grantScopes(c, k.Role, in); err != nil {
		return k, err
	}
	if k.Caps, err = grantCaps(c.Caps, in.Caps); err != nil {
		return k, err
	}
	if k.ExpiresAt, err = s.grantLife(ctx, c, in.ExpiresAt); err != nil {
		return k, err
	}
	if k.Agent != "" && s.FindAgent != nil {
		err = s.FindAgent(ctx, k.space, k.Agent)
	}
	return k, err
}

// LeastRole asks for the lowest role that has the key's scopes.
const LeastRole op.Role = "least"

func (in NewKey) role() op.Role {
	if in.Role != LeastRole {
		return cmp.Or(in.Role, op.Member)
	}
	needed := *cmp.Or(in.Scopes, new(op.Scopes)) | in.DeskScopes
	for _, role := range []op.Role{op.Viewer, op.Member} {
		if role.Scopes().Has(needed) {
			return role
		}
	}
	return op.Admin
}

func grantScopes(c *op.Caller, role op.Role, in NewKey) (op.Scopes, error) {
	scopes := role.Scopes() & c.Scopes &^ (op.PersonOnly | op.OptIn)
	switch {
	case in.Scopes != nil:
		scopes = *in.Scopes
	case in.DeskScopes != 0:
		scopes = op.ExternalAgent
	case in.Agent != "":
		scopes &^= op.Managing
	}
	switch all := scopes | in.DeskScopes; {
	case scopes == 0:
		return 0, op.Invalid("scopes must not be empty")
	case all&op.PersonOnly != 0:
		return 0, op.Invalid("%s belongs to signed-in people, never to a key", all&op.PersonOnly)
	case !role.Scopes().Has(all):
		return 0, op.Invalid("The role %s does not have %s; ask for a higher role", role, all&^role.Scopes())
	case (in.Agent != "" || in.DeskScopes != 0) && all&op.Managing != 0:
		return 0, op.Invalid("An agent's key cannot have %s", all&op.Managing)
	case in.DeskScopes != 0 && scopes != op.ExternalAgent:
		return 0, op.Invalid("desk_scopes is for an external agent's key, whose scopes are %s", op.ExternalAgent)
	default:
		return scopes, c.Need(all)
	}
}

func grantCaps(own op.Caps, asked *op.Caps) (op.Caps, error) {
	if asked == nil {
		asked = new(op.Caps)
		if own.Day == nil {
			asked.Day = new(DefaultDayCap)
		}
	}
	caps := op.Caps{Run: cmp.Or(asked.Run, own.Run), Day: cmp.Or(asked.Day, own.Day), Month: cmp.Or(asked.Month, own.Month)}
	for _, pair := range [][2]*money.USD{{caps.Run, own.Run}, {caps.Day, own.Day}, {caps.Month, own.Month}} {
		switch limit, most := pair[0], pair[1]; {
		case limit != nil && *limit < 0:
			return caps, op.Invalid("caps must not be negative")
		case most != nil && *limit > *most:
			return caps, beyond("higher caps")
		}
	}
	return caps, nil
}

func (s *Service) grantLife(ctx context.Context, c *op.Caller, asked store.Time) (store.Time, error) {
	if asked.Passed() {
		return asked, op.Invalid("expires_at must be in the future")
	}
	if c.Key == 0 {
		return asked, nil
	}
	own, err := store.Value[store.Time](ctx, s.db, `SELECT expires_at FROM keys WHERE id = $1`, c.Key)
	if err == nil && !own.IsZero() && asked.After(own.Time) {
		err = beyond("a longer life")
	}
	return cmp.Or(asked, own), err
}
