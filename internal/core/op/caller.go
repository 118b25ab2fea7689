package op

import (
	"context"

	"errand/internal/base/money"
)

// Space is a workspace in one mode, live or test. Every stored row has one, so
// a query cannot remember the workspace and forget the mode.
type Space int64

// NoSpace is that of work which belongs to no workspace. It is live.
const NoSpace Space = 0

// SpaceOf joins a workspace and a mode.
func SpaceOf(workspace int64, test bool) Space {
	if test {
		return Space(workspace<<1 | 1)
	}
	return Space(workspace << 1)
}

func (s Space) Workspace() int64 { return int64(s >> 1) }
func (s Space) Test() bool       { return s&1 == 1 }

// Mode is "live" or "test".
func (s Space) Mode() string {
	if s.Test() {
		return "test"
	}
	return "live"
}

type spaceKey struct{}

// WithSpace marks background work as a space's. A call needs no mark.
func WithSpace(ctx context.Context, space Space) context.Context {
	return context.WithValue(ctx, spaceKey{}, space)
}

// SpaceFrom tells whose work this is, for sharing resources fairly.
func SpaceFrom(ctx context.Context) Space {
	if r := RequestFrom(ctx); r != nil {
		return r.Caller.Space
	}
	space, _ := ctx.Value(spaceKey{}).(Space)
	return space
}

// Identity names a caller. Work that outlives a request stores it, and has
// access resolve it again so that a revocation holds.
type Identity struct {
	Space  Space `json:"space"`
	Member int64 `json:"member"`
	// Key is 0 for a signed-in person and for the operator.
	Key int64 `json:"key,omitempty"`
	// Agent, if set, confines the caller to that agent's routes, and to what that agent has made.
	Agent string `json:"agent,omitempty"`
}

// Kind is how a caller proved who it is.
type Kind string

const (
	Anonymous Kind = ""
	ByKey     Kind = "key"
	ByOAuth   Kind = "oauth"
	Person    Kind = "person"
	// Operator is whoever runs a command on the stored data.
	Operator Kind = "operator"
)

// Caps bound a key's spend, open reserves included. Nil is no cap.
type Caps struct {
	Run   *money.USD `json:"run_usd" jsonschema:"The most that one run may reserve."`
	Day   *money.USD `json:"day_usd" jsonschema:"The most to spend in a UTC day."`
	Month *money.USD `json:"month_usd" jsonschema:"The most to spend in a UTC month."`
}

// Payer is a key whose caps a spend must stay under.
type Payer struct {
	Key  int64
	Caps Caps
}

// Caller is who is calling, and what they may do at this moment. It is shared
// between requests: copy it to change it.
type Caller struct {
	Identity
	Kind Kind
	// Account is the workspace's name.
	Account string
	// Name is the key's name, or the person's email address.
	Name   string
	Role   Role
	Scopes Scopes
	Caps   Caps
	// Makers are the key that made this one, the key that made that, and so on. Their caps cover it too.
	Makers []Payer
	// DeskScopes are what the Desk may use for an External caller.
	DeskScopes Scopes
	// RatePerMinute limits calls; 0 is no limit.
	RatePerMinute int
}

// External tells whether the caller is an outside agent, which may only chat with the Desk.
func (c *Caller) External() bool { return c.Scopes == ExternalAgent }

// InMode gives a person's or the operator's standing in the other mode. A key has one mode.
func (c *Caller) InMode(test bool) *Caller {
	if c.Key != 0 || c.Space.Test() == test {
		return c
	}
	switched := *c
	switched.Space = SpaceOf(c.Space.Workspace(), test)
	return &switched
}

// Need refuses a caller that lacks any of scopes, naming all that are missing.
// Handlers use it where the scopes depend on the input.
func (c *Caller) Need(scopes Scopes) error {
	missing := scopes &^ c.Scopes
	if missing == 0 {
		return nil
	}
	err := Errorf(CodeInsufficientScope, "This call needs scopes that the caller lacks: %s", missing).With("scopes", missing)
	err.Missing = missing
	return err
}
