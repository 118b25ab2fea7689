package access

import (
	"context"
	"net/http"
	"strconv"

	"errand/internal/core/op"
	"errand/internal/core/secret"
	"errand/internal/core/store"
)

// Key is an API key or an OAuth connection, without its secret.
type Key struct {
	ID            int64      `json:"id"`
	Name          string     `json:"name"`
	Kind          op.Kind    `json:"kind" jsonschema:"key, or oauth for a connection that a person consented to."`
	Hint          string     `json:"hint" jsonschema:"The key's prefix and last four characters."`
	Mode          string     `json:"mode"`
	Member        int64      `json:"member_id"`
	Maker         *int64     `json:"made_by_key_id,omitempty"`
	Role          op.Role    `json:"role"`
	Scopes        op.Scopes  `json:"scopes"`
	DeskScopes    op.Scopes  `json:"desk_scopes,omitempty"`
	Agent         string     `json:"agent_id,omitempty"`
	Caps          op.Caps    `json:"caps"`
	RatePerMinute int        `json:"rate_per_minute,omitempty"`
	CreatedAt     store.Time `json:"created_at"`
	ExpiresAt     store.Time `json:"expires_at"`
	RevokedAt     store.Time `json:"revoked_at"`

	space op.Space
}

const keyColumns = `k.id, k.space, k.member, k.kind, k.name, k.hint, k.role, k.scopes, k.desk_scopes, k.agent,
	k.cap_run, k.cap_day, k.cap_month, k.rate_per_minute, k.created_at, k.expires_at, k.revoked_at, k.maker`

func (k *Key) columns() []any {
	return []any{&k.ID, &k.space, &k.Member, &k.Kind, &k.Name, &k.Hint, &k.Role, &k.Scopes, &k.DeskScopes, &k.Agent,
		&k.Caps.Run, &k.Caps.Day, &k.Caps.Month, &k.RatePerMinute, &k.CreatedAt, &k.ExpiresAt, &k.RevokedAt, &k.Maker}
}

// State is active, revoked or expired.
func (k Key) State() string {
	switch {
	case !k.RevokedAt.IsZero():
		return "revoked"
	case k.ExpiresAt.Passed():
		return "expired"
	}
	return "active"
}

// CreatedKey is the only place where a key's secret is ever shown.
type CreatedKey struct {
	Secret string `json:"key" jsonschema:"The key itself. It is not shown again."`
	Key
}

func (k CreatedKey) AuditSubject() string { return strconv.FormatInt(k.ID, 10) }

// KeyQuery picks keys.
type KeyQuery struct {
	State string `json:"state,omitempty" enum:"active,ended" jsonschema:"An ended key is revoked or expired. Default: both."`
	op.Paging
}

// KeyList is one page of a space's keys, newest first.
type KeyList struct {
	Keys []Key `json:"keys"`
	op.More
}

// KeyRef names a key.
type KeyRef struct {
	ID int64 `json:"key_id"`
}

func (s *Service) keyOps() []*op.Op {
	return []*op.Op{
		op.Declare(CreateKeyOp, op.Spec{
			Route: "POST /keys", Status: http.StatusCreated, Scopes: op.KeysManage,
			Description: "Make an API key. A key cannot make one with more scopes, higher caps, a longer life or another mode than its own.",
		}, s.createKey),
		op.Declare(ListKeysOp, op.Spec{
			Route: "GET /keys", Scopes: op.KeysManage, ReadOnly: true,
			Description: "List the keys and OAuth connections of this mode, newest first.",
		}, s.listKeys),
		op.Declare(RevokeKeyOp, op.Spec{
			Route: "DELETE /keys/{key_id}", Scopes: op.KeysManage, Destructive: true, Idempotent: true,
			Description: "Revoke a key or an OAuth connection, from its next call.",
		}, s.revokeKey),
	}
}

func (s *Service) createKey(ctx context.Context, c *op.Caller, in NewKey) (CreatedKey, error) {
	k, err := s.grant(ctx, c, in)
	if err != nil {
		return CreatedKey{}, err
	}
	prefix := "fn_" + k.Mode + "_"
	text := secret.Token(prefix)
	k.Kind, k.Hint = op.ByKey, prefix+"…"+text[len(text)-4:]
	err = s.db.Tx(ctx, func(tx *store.Tx) error { return k.insert(ctx, tx, new(secret.Hash(text))) })
	return CreatedKey{text, k}, err
}

// Connect stores the OAuth connection that a person consents to. Any member may,
// within their own scopes.
func (s *Service) Connect(ctx context.Context, person *op.Caller, in NewKey, also func(*store.Tx, Key) error) error {
	in.Role = person.Role
	k, err := s.grant(ctx, person, in)
	if err != nil {
		return err
	}
	k.Kind, k.Scopes = op.ByOAuth, k.Scopes&^op.Managing
	return s.db.Tx(ctx, func(tx *store.Tx) error {
		if err := k.insert(ctx, tx, nil); err != nil {
			return err
		}
		return also(tx, k)
	})
}

func (k *Key) insert(ctx context.Context, tx *store.Tx, hash *string) (err error) {
	k.ID, err = store.Value[int64](ctx, tx, `
		INSERT INTO keys (space, member, kind, name, hash, hint, role, scopes, desk_scopes, agent,
			cap_run, cap_day, cap_month, rate_per_minute, created_at, expires_at, maker)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17) RETURNING id`,
		k.space, k.Member, k.Kind, k.Name, hash, k.Hint, k.Role, k.Scopes.String(), k.DeskScopes.String(), k.Agent,
		k.Caps.Run, k.Caps.Day, k.Caps.Month, k.RatePerMinute, k.CreatedAt, k.ExpiresAt, k.Maker)
	return err
}

func (s *Service) listKeys(ctx context.Context, c *op.Caller, in KeyQuery) (out KeyList, err error) {
	out.Keys, out.More, err = op.Page(in.Paging, func(k Key) int64 { return k.ID }, func(below int64, limit int) ([]Key, error) {
		return store.All(ctx, s.db, (*Key).columns, `
			SELECT `+keyColumns+` FROM keys k WHERE space = $1 AND id < $2
			AND $3 IN ('', CASE WHEN revoked_at IS NOT NULL OR expires_at <= $4 THEN 'ended' ELSE 'active' END)
			ORDER BY id DESC LIMIT $5`, c.Space, below, in.State, store.Now(), limit)
	})
	for i := range out.Keys {
		out.Keys[i].Mode = c.Space.Mode()
	}
	return out, err
}

func (s *Service) revokeKey(ctx context.Context, c *op.Caller, in KeyRef) (Key, error) {
	k, err := store.One(ctx, s.db, (*Key).columns, `SELECT `+keyColumns+` FROM keys k WHERE id = $1 AND space = $2`, in.ID, c.Space)
	if err != nil {
		return k, store.OrNotFound(err, "Key not found")
	}
	if k.Mode = c.Space.Mode(); k.RevokedAt.IsZero() {
		k.RevokedAt = store.Now()
	}
	return k, s.Revoke(ctx, k.ID)
}

// Revoke ends a key or an OAuth connection.
func (s *Service) Revoke(ctx context.Context, key int64) error {
	defer s.Forget()
	_, err := s.db.Exec(ctx, `UPDATE keys SET revoked_at = $1 WHERE id = $2 AND revoked_at IS NULL`, store.Now(), key)
	return err
}
