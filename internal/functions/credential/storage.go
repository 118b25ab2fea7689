package credential

import (
	"context"
	"encoding/json"
	"fmt"

	"errand/internal/core/op"
	"errand/internal/core/secret"
	"errand/internal/core/store"
)

// stored is a credential with its secrets. Once it is in the cache, it never changes.
type stored struct {
	Credential
	space   op.Space
	secrets Secrets
	token   token
	// version goes up with every change, a new token included.
	version int64
	// lease is set while one server asks the token endpoint on behalf of all. It is when the others may take over.
	lease store.Time

	sealedSecrets, sealedToken string
}

const columns = `id, space, name, type, settings, status, problem, connected_at, created_at, updated_at, version, lease, secrets, token`

func (c *stored) columns() []any {
	return []any{
		&c.ID, &c.space, &c.Name, &c.Type, store.JSON(&c.Settings), &c.Status, &c.Problem, &c.ConnectedAt, &c.CreatedAt, &c.UpdatedAt,
		&c.version, &c.lease, &c.sealedSecrets, &c.sealedToken,
	}
}

func (c *stored) definition() Definition { return Definition{c.Name, c.Type, c.Settings, c.secrets} }

// label ties a sealed value to its credential and its purpose.
func (c *stored) label(purpose string) string {
	return fmt.Sprintf("credential %d %s %s", c.space, c.ID, purpose)
}

// find reads a credential by its id or name, without opening it. Lock is empty, or a transaction's ForUpdate.
func find(ctx context.Context, q store.Querier, space op.Space, ref, lock string) (*stored, error) {
	c, err := store.One(ctx, q, (*stored).columns, `SELECT `+columns+` FROM credentials WHERE space = $1 AND (id = $2 OR name = $2) `+lock, space, ref)
	return &c, store.OrNotFound(err, "There is no credential named %.80q: make it with `errand credentials add` or POST /credentials", ref)
}

// read is find with the secrets opened.
func (s *Service) read(ctx context.Context, q store.Querier, space op.Space, ref, lock string) (*stored, error) {
	c, err := find(ctx, q, space, ref, lock)
	if err == nil {
		err = unseal(s.Box, c.sealedSecrets, c.label("secrets"), &c.secrets)
	}
	if err == nil {
		err = unseal(s.Box, c.sealedToken, c.label("token"), &c.token)
	}
	return c, err
}

func seal[T Secrets | token | consent](box *secret.Box, value T, label string) string {
	plain, _ := json.Marshal(value) // these types always encode
	return box.Seal(plain, label)
}

func unseal[T Secrets | token | consent](box *secret.Box, sealed, label string, into *T) error {
	if sealed == "" {
		return nil
	}
	plain, err := box.Open(sealed, label)
	if err != nil {
		return err
	}
	return json.Unmarshal(plain, into)
}

// change edits a credential under its row's lock, and stores the next version.
func (s *Service) change(ctx context.Context, space op.Space, ref string, edit func(*store.Tx, *stored) error) (c *stored, err error) {
	err = s.DB.Tx(ctx, func(tx *store.Tx) error {
		if c, err = s.read(ctx, tx, space, ref, tx.ForUpdate()); err != nil {
			return err
		}
		if err := edit(tx, c); err != nil {
			return err
		}
		return s.write(ctx, tx, c)
	})
	return c, err
}

func (s *Service) write(ctx context.Context, tx *store.Tx, c *stored) error {
	c.version++
	c.sealedSecrets, c.sealedToken = seal(s.Box, c.secrets, c.label("secrets")), seal(s.Box, c.token, c.label("token"))
	_, err := tx.Exec(ctx, `INSERT INTO credentials (`+columns+`) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14)
		ON CONFLICT (id) DO UPDATE SET settings = $5, status = $6, problem = $7, connected_at = $8, updated_at = $10,
			version = $11, lease = $12, secrets = $13, token = $14`,
		c.ID, c.space, c.Name, c.Type, store.JSON(&c.Settings), c.Status, c.Problem, c.ConnectedAt, c.CreatedAt, c.UpdatedAt,
		c.version, c.lease, c.sealedSecrets, c.sealedToken)
	if store.Duplicate(err) {
		return op.Conflict("There is already a credential named %q", c.Name)
	}
	tx.AfterCommit(func() { s.cache.expire(c.space, c.Name) })
	return err
}

// DropSecrets follows the loss of the secret key. Credentials keep their names and settings, and ask for their secrets again.
func DropSecrets(ctx context.Context, tx *store.Tx, _ *secret.Box) error {
	_, err := tx.Exec(ctx, `UPDATE credentials SET secrets = '', token = '', consent = '', consent_state = NULL, lease = NULL,
		connected_at = NULL, version = version + 1, status = $1, problem = $2`, NeedsSecret, "its secrets were lost with the server's secret key")
	return err
}
