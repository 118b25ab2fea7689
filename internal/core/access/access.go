// Package access knows who is calling: workspaces, their members, keys and sign-ins.
package access

import (
	"context"
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"errand/internal/core/mail"
	"errand/internal/core/op"
	"errand/internal/core/secret"
	"errand/internal/core/store"
)

// Service authenticates callers and manages members and keys.
type Service struct {
	// Mail, if set, sends invitations.
	Mail *mail.Sender
	// FindAgent refuses an agent id that the space does not have.
	FindAgent func(ctx context.Context, space op.Space, id string) error

	db        *store.DB
	publicURL string
	recent    atomic.Pointer[recentCallers]
}

// New makes the service. Links start with publicURL.
func New(db *store.DB, publicURL string) *Service {
	s := &Service{db: db, publicURL: publicURL}
	s.Forget()
	return s
}

// Ops declares the operations on keys, members and sign-ins.
func (s *Service) Ops() []*op.Op {
	return append(append(s.keyOps(), s.memberOps()...), s.signInOps()...)
}

// recentCallers saves a query on each call. It is replaced whole, after trustFor
// or at any change here, so a lookup that raced a revocation lands in a dead map.
type recentCallers struct {
	since   time.Time
	byToken sync.Map // string to standing
}

const trustFor = 500 * time.Millisecond

// Forget makes the next call read who its caller is afresh.
func (s *Service) Forget() { s.recent.Store(&recentCallers{since: time.Now()}) }

// standing is a caller, with the ways its credential can have ended.
type standing struct {
	caller           *op.Caller
	expires, revoked store.Time
}

var nobody = &op.Caller{}

func unauthorized(message string) *op.Error { return op.Errorf(op.CodeUnauthorized, "%s", message) }

// admit also returns a caller when it refuses: one with no rights, who can be named in the audit log.
func (st standing) admit() (*op.Caller, error) {
	var refusal error
	switch {
	case !st.revoked.IsZero() || st.caller.Role == "":
		refusal = unauthorized("This key or sign-in has been revoked")
	case st.expires.Passed():
		refusal = unauthorized("This key or token has expired")
	default:
		return st.caller, nil
	}
	return &op.Caller{Identity: st.caller.Identity, Name: st.caller.Name}, refusal
}

// Authenticate finds the caller behind a key, a sign-in token or an OAuth token.
// No token is an anonymous caller. The caller is never nil, even with an error.
func (s *Service) Authenticate(ctx context.Context, token string) (*op.Caller, error) {
	if token == "" {
		return nobody, nil
	}
	recent := s.recent.Load()
	if time.Since(recent.since) > trustFor {
		s.Forget()
		recent = s.recent.Load()
	}
	if known, ok := recent.byToken.Load(token); ok {
		return known.(standing).admit()
	}
	st, err := s.lookUp(ctx, token)
	if errors.Is(err, store.ErrNoRows) {
		err = unauthorized("This key or token is not valid")
	}
	if err != nil {
		return nobody, err
	}
	recent.byToken.Store(token, st)
	return st.admit()
}

func (s *Service) lookUp(ctx context.Context, text string) (standing, error) {
	for _, purpose := range []Purpose{signInToken, OAuthAccess} {
		if strings.HasPrefix(text, purpose.prefix()) {
			token, err := FindToken(ctx, s.db, purpose, text)
			if err != nil {
				return standing{}, err
			}
			st, err := s.standingOf(ctx, token.Member, token.Key)
			st.expires = token.ExpiresAt
			return st, err
		}
	}
	return s.keyStanding(ctx, "k.hash = $1", secret.Hash(text))
}

// Resolve gives what a stored identity may do now. It fails as unauthorized once that is nothing.
func (s *Service) Resolve(ctx context.Context, id op.Identity) (*op.Caller, error) {
	st, err := s.standingOf(ctx, id.Member, id.Key)
	if err != nil {
		return nil, err
	}
	caller, err := st.admit()
	if id.Agent != "" && caller.Agent == "" { // the identity was narrower than its key
		caller.Agent, caller.Scopes = id.Agent, caller.Scopes&op.ForAgents
	}
	return caller.InMode(id.Space.Test()), err
}

func (s *Service) standingOf(ctx context.Context, member, key int64) (standing, error) {
	if key != 0 {
		return s.keyStanding(ctx, "k.id = $1", key)
	}
	var workspace int64
	c, err := store.One(ctx, s.db, func(c *op.Caller) []any { return []any{&workspace, &c.Account, &c.Name, &c.Role} }, `
		SELECT w.id, w.name, COALESCE(m.email, 'owner'), m.role
		FROM members m JOIN workspaces w ON w.id = m.workspace WHERE m.id = $1`, member)
	c.Space, c.Member, c.Kind, c.Scopes = op.SpaceOf(workspace, false), member, op.Person, c.Role.Scopes()
	return standing{caller: &c}, err
}

func (s *Service) keyStanding(ctx context.Context, where string, arg any) (standing, error) {
	var account string
	var memberRole op.Role
	k, err := store.One(ctx, s.db, func(k *Key) []any { return append(k.columns(), &account, &memberRole) }, `
		SELECT `+keyColumns+`, w.name, m.role
		FROM keys k JOIN members m ON m.id = k.member JOIN workspaces w ON w.id = m.workspace WHERE `+where, arg)
	var makers []op.Payer
	if err == nil && k.Maker != nil {
		makers, err = store.All(ctx, s.db, func(p *op.Payer) []any { return []any{&p.Key, &p.Caps.Run, &p.Caps.Day, &p.Caps.Month} }, `
			WITH RECURSIVE makers AS (SELECT * FROM keys WHERE id = $1 UNION ALL SELECT k.* FROM keys k JOIN makers m ON k.id = m.maker)
			SELECT id, cap_run, cap_day, cap_month FROM makers`, *k.Maker)
	}
	allowed := memberRole.Scopes()
	if !allowed.Has(k.Role.Scopes()) {
		k.Role = memberRole
	}
	return standing{expires: k.ExpiresAt, revoked: k.RevokedAt, caller: &op.Caller{
		Identity: op.Identity{Space: k.space, Member: k.Member, Key: k.ID, Agent: k.Agent},
		Kind:     k.Kind, Account: account, Name: k.Name, Role: k.Role, Caps: k.Caps, RatePerMinute: k.RatePerMinute,
		Scopes: k.Scopes & allowed, DeskScopes: k.DeskScopes & allowed, Makers: makers,
	}}, err
}
