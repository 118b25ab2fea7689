package access

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"errand/internal/core/op"
	"errand/internal/core/secret"
	"errand/internal/core/store"
)

const (
	signInLife    = 14 * 24 * time.Hour
	maxGuesses    = 10
	guessesWindow = 15 * time.Minute
)

// Credentials are what a person signs in with.
type Credentials struct {
	Email    string `json:"email" max:"254"`
	Password string `json:"password" max:"1000"`
}

// SignIn is a person's bearer token.
type SignIn struct {
	Token     string     `json:"token"`
	ExpiresAt store.Time `json:"expires_at"`
}

// TokenRef carries a token that the caller holds.
type TokenRef struct {
	Token string `json:"token" max:"200"`
}

// Acceptance uses up an invitation.
type Acceptance struct {
	Token    string `json:"token" max:"200"`
	Email    string `json:"email,omitempty" max:"254" jsonschema:"Only for the first owner's set-up link."`
	Password string `json:"password" min:"10" max:"1000"`
}

// PasswordChange replaces the caller's password.
type PasswordChange struct {
	Current  string `json:"current_password" max:"1000"`
	Password string `json:"password" min:"10" max:"1000"`
}

func (s *Service) signInOps() []*op.Op {
	return []*op.Op{
		op.Declare(SignInOp, op.Spec{
			Route: "POST /auth/login", Public: true,
			Description: "Exchange a member's email address and password for a token that lasts 14 days. It acts in live mode, or in test mode with the header Errand-Mode: test.",
		}, s.signIn),
		op.Declare(SignOutOp, op.Spec{
			Route: "POST /auth/logout", Public: true, Idempotent: true,
			Description: "End a sign-in.",
		}, s.signOut),
		op.Declare(GetInvitationOp, op.Spec{
			Route: "POST /auth/invitation", Public: true, ReadOnly: true,
			Description: "Tell whom an invitation's token is for.",
		}, func(ctx context.Context, _ *op.Caller, in TokenRef) (Member, error) { return s.invited(ctx, in.Token) }),
		op.Declare(AcceptInvitationOp, op.Spec{
			Route: "POST /auth/accept", Public: true,
			Description: "Set a password with an invitation's token, and sign in.",
		}, s.accept),
		op.Declare(ChangePasswordOp, op.Spec{
			Route:       "POST /auth/password",
			Description: "Change a signed-in person's password. All their sign-ins end, and a new one is returned.",
		}, s.changePassword),
	}
}

// verify returns the member whose credentials these are.
func (s *Service) verify(ctx context.Context, in Credentials) (int64, error) {
	email := strings.ToLower(strings.TrimSpace(in.Email))
	if err := s.Throttle(ctx, guessesAt(email), maxGuesses, guessesWindow); err != nil {
		return 0, err
	}
	var hash string
	member, err := store.One(ctx, s.db, func(id *int64) []any { return []any{id, &hash} }, `SELECT id, password_hash FROM members WHERE email = $1`, email)
	if err != nil && !errors.Is(err, store.ErrNoRows) {
		return 0, err
	}
	if !passwordMatches(in.Password, hash) {
		return member, unauthorized("The email address or password is wrong")
	}
	return member, forgetGuesses(ctx, s.db, email)
}

func guessesAt(email string) string { return "password of " + email }

func forgetGuesses(ctx context.Context, q store.Querier, email string) error {
	_, err := q.Exec(ctx, `DELETE FROM attempts WHERE id = $1`, secret.Hash(guessesAt(email)))
	return err
}

func (s *Service) signIn(ctx context.Context, _ *op.Caller, in Credentials) (SignIn, error) {
	member, refusal := s.verify(ctx, in)
	if member == 0 {
		return SignIn{}, refusal
	}
	if err := s.attribute(ctx, member); err != nil || refusal != nil {
		return SignIn{}, cmp.Or(err, refusal)
	}
	return issueSignIn(ctx, s.db, member)
}

// attribute puts an anonymous call in the audit log of the member whom it concerns.
func (s *Service) attribute(ctx context.Context, member int64) error {
	st, err := s.standingOf(ctx, member, 0)
	if err == nil {
		op.Attribute(ctx, st.caller)
	}
	return err
}

func issueSignIn(ctx context.Context, q store.Querier, member int64) (out SignIn, err error) {
	out.ExpiresAt = store.In(signInLife)
	out.Token, err = IssueToken(ctx, q, Token{Purpose: signInToken, Member: member, ExpiresAt: out.ExpiresAt})
	return out, err
}

func (s *Service) signOut(ctx context.Context, _ *op.Caller, in TokenRef) (op.None, error) {
	defer s.Forget()
	if person, err := s.Authenticate(ctx, in.Token); err == nil {
		op.Attribute(ctx, person)
	}
	_, err := s.db.Exec(ctx, `DELETE FROM tokens WHERE id = $1 AND purpose = $2`, secret.Hash(in.Token), signInToken)
	return op.None{}, err
}

const deadInvitation = "This link has expired or has been used; ask for a new one"

func (s *Service) invited(ctx context.Context, text string) (Member, error) {
	token, err := FindToken(ctx, s.db, invitation, text)
	if err != nil {
		return Member{}, store.OrNotFound(err, deadInvitation)
	}
	return store.One(ctx, s.db, (*Member).columns, `SELECT `+memberColumns+` FROM members WHERE id = $1`, token.Member)
}

func (s *Service) accept(ctx context.Context, _ *op.Caller, in Acceptance) (SignIn, error) {
	member, err := s.invited(ctx, in.Token)
	if err != nil {
		return SignIn{}, err
	}
	email, err := cleanEmail(cmp.Or(member.Email, in.Email))
	if err != nil {
		return SignIn{}, err
	}
	out, err := s.setPassword(ctx, member.ID, in.Password, func(tx *store.Tx) error {
		if first, err := UseToken(ctx, tx, in.Token); err != nil || !first {
			return cmp.Or[error](err, op.NotFound(deadInvitation))
		}
		_, err := tx.Exec(ctx, `UPDATE members SET email = $1 WHERE id = $2`, email, member.ID)
		if store.Duplicate(err) {
			return errEmailTaken
		}
		return err
	})
	if err != nil {
		return out, err
	}
	return out, s.attribute(ctx, member.ID)
}

func (s *Service) changePassword(ctx context.Context, c *op.Caller, in PasswordChange) (SignIn, error) {
	if c.Kind != op.Person {
		return SignIn{}, op.Errorf(op.CodeInsufficientScope, "Only a signed-in person has a password to change")
	}
	_, err := s.verify(ctx, Credentials{c.Name, in.Current})
	if op.CodeOf(err) == op.CodeUnauthorized {
		err = op.Invalid("current_password is wrong").With("field", "current_password")
	}
	if err != nil {
		return SignIn{}, err
	}
	return s.setPassword(ctx, c.Member, in.Password, func(*store.Tx) error { return nil })
}

// setPassword ends whatever the old password or an open invitation gave, and signs in anew.
func (s *Service) setPassword(ctx context.Context, member int64, password string, first func(*store.Tx) error) (out SignIn, err error) {
	defer s.Forget()
	hash := hashPassword(password)
	err = s.db.Tx(ctx, func(tx *store.Tx) error {
		if err := first(tx); err != nil {
			return err
		}
		if _, err := tx.Exec(ctx, `UPDATE members SET password_hash = $1 WHERE id = $2`, hash, member); err != nil {
			return err
		}
		if err := dropTokens(ctx, tx, member, signInToken); err != nil {
			return err
		}
		out, err = admit(ctx, tx, member)
		return err
	})
	return out, err
}

// admit signs in a member who has proved who they are without the old password. That ends their invitations and any lock-out.
func admit(ctx context.Context, tx *store.Tx, member int64) (SignIn, error) {
	email, err := store.Value[string](ctx, tx, `SELECT email FROM members WHERE id = $1`, member)
	if err == nil {
		err = errors.Join(forgetGuesses(ctx, tx, email), dropTokens(ctx, tx, member, invitation))
	}
	if err == nil {
		_, err = tx.Exec(ctx, dropSetupLinks, member, op.Owner)
	}
	if err != nil {
		return SignIn{}, err
	}
	return issueSignIn(ctx, tx, member)
}

// dropSetupLinks ends the links of the start-up log once any owner can sign in.
const dropSetupLinks = `
	DELETE FROM tokens WHERE member IN (
		SELECT unclaimed.id FROM members unclaimed JOIN members m ON m.workspace = unclaimed.workspace
		WHERE unclaimed.email IS NULL AND m.id = $1 AND m.role = $2)`
