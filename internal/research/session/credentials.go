package session

import (
	"context"
	"encoding/json"
	"fmt"

	"errand/internal/core/op"
	"errand/internal/core/secret"
	"errand/internal/core/store"
	"errand/internal/research/crawl"
)

// credentialsLabel lets a sealed value pass from a run to its children, and to no other space.
func credentialsLabel(space op.Space) string { return fmt.Sprint("run credentials ", int64(space)) }

var errNoKey = op.Invalid("An address with a credential needs the secret key: pass --secret-key")

// SetCredentials seals the credentials that were taken out of the run's addresses.
func (r *Run) SetCredentials(box *secret.Box, credentials crawl.Credentials) error {
	if len(credentials) == 0 {
		return nil
	}
	if box == nil {
		return errNoKey
	}
	plain, err := json.Marshal(credentials)
	r.SealedCredentials = box.Seal(plain, credentialsLabel(r.Space))
	return err
}

// Credentials opens what SetCredentials sealed.
func (r *Run) Credentials(box *secret.Box) (credentials crawl.Credentials, err error) {
	if r.SealedCredentials == "" {
		return nil, nil
	}
	if box == nil {
		return nil, errNoKey
	}
	plain, err := box.Open(r.SealedCredentials, credentialsLabel(r.Space))
	if err != nil {
		return nil, err
	}
	return credentials, json.Unmarshal(plain, &credentials)
}

// DropSecrets forgets the credentials after the secret key is lost. Their runs keep their rows.
func DropSecrets(ctx context.Context, tx *store.Tx, _ *secret.Box) error {
	_, err := tx.Exec(ctx, `UPDATE runs SET credentials = '' WHERE credentials <> ''`)
	return err
}
