package access

import (
	"context"
	"errors"
	"time"

	"errand/internal/core/op"
	"errand/internal/core/secret"
	"errand/internal/core/store"
)

// Purpose is the one thing that a token is good for.
type Purpose string

const (
	signInToken Purpose = "session"
	invitation  Purpose = "invite"

	OAuthCode    Purpose = "code"
	OAuthAccess  Purpose = "oauth"
	OAuthRefresh Purpose = "refresh"
)

func (p Purpose) prefix() string { return "fn_" + string(p) + "_" }

// Token is a credential that expires. Only its hash is stored.
type Token struct {
	Purpose Purpose
	Member  int64
	// Key is the OAuth connection that the token belongs to, or 0.
	Key int64
	// Data is the issuer's own.
	Data      string
	ExpiresAt store.Time
	UsedAt    store.Time
}

// IssueToken stores a token and returns its text.
func IssueToken(ctx context.Context, q store.Querier, t Token) (string, error) {
	text := secret.Token(t.Purpose.prefix())
	_, err := q.Exec(ctx, `INSERT INTO tokens (id, purpose, member, key_id, data, expires_at) VALUES ($1, $2, $3, $4, $5, $6)`,
		secret.Hash(text), t.Purpose, t.Member, t.Key, t.Data, t.ExpiresAt)
	return text, err
}

// FindToken returns a token that has not expired, used or not, or store.ErrNoRows.
func FindToken(ctx context.Context, q store.Querier, purpose Purpose, text string) (Token, error) {
	return store.One(ctx, q, func(t *Token) []any { return []any{&t.Purpose, &t.Member, &t.Key, &t.Data, &t.ExpiresAt, &t.UsedAt} },
		`SELECT purpose, member, key_id, data, expires_at, used_at FROM tokens WHERE id = $1 AND purpose = $2 AND expires_at > $3`,
		secret.Hash(text), purpose, store.Now())
}

// UseToken marks a token as used, and tells whether this was its first use.
func UseToken(ctx context.Context, tx *store.Tx, text string) (first bool, err error) {
	n, err := tx.Exec(ctx, `UPDATE tokens SET used_at = $1 WHERE id = $2 AND used_at IS NULL`, store.Now(), secret.Hash(text))
	return n == 1, err
}

func dropTokens(ctx context.Context, tx *store.Tx, member int64, purpose Purpose) error {
	_, err := tx.Exec(ctx, `DELETE FROM tokens WHERE member = $1 AND purpose = $2`, member, purpose)
	return err
}

// Throttle counts an attempt at something, and refuses it past limit in a window.
func (s *Service) Throttle(ctx context.Context, what string, limit int, window time.Duration) error {
	return s.db.Tx(ctx, func(tx *store.Tx) error {
		var ends store.Time
		count, err := store.One(ctx, tx, func(n *int) []any { return []any{n, &ends} }, `
			INSERT INTO attempts (id, count, expires_at) VALUES ($1, 1, $2)
			ON CONFLICT (id) DO UPDATE SET
				count = CASE WHEN attempts.expires_at > $3 THEN attempts.count + 1 ELSE 1 END,
				expires_at = CASE WHEN attempts.expires_at > $3 THEN attempts.expires_at ELSE $2 END
			RETURNING count, expires_at`, secret.Hash(what), store.In(window), store.Now())
		if err == nil && count > limit {
			wait := time.Until(ends.Time)
			return op.RateLimited(wait, "Too many attempts; try again in %d minutes", int(wait.Minutes())+1)
		}
		return err
	})
}

// PurgeExpired deletes the tokens and attempts that no longer count.
func (s *Service) PurgeExpired(ctx context.Context) error {
	return errors.Join(s.db.Purge(ctx, "tokens", "expires_at < $1", store.Now()), s.db.Purge(ctx, "attempts", "expires_at < $1", store.Now()))
}
