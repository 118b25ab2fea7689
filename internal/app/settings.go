package app

import (
	"context"

	"errand/internal/core/store"
)

// What an installation remembers about itself.
const (
	publicURLSetting = "public_url"
	welcomedSetting  = "welcomed"
	// boxSetting is the locked secret.Box. While the secret key is being changed, it is two: one for each key.
	boxSetting = "box"
)

// setting is empty if it was never set.
func setting(ctx context.Context, db store.Querier, name string) (string, error) {
	return store.Value[string](ctx, db, `SELECT COALESCE((SELECT value FROM settings WHERE name = $1), '')`, name)
}

func remember(ctx context.Context, db store.Querier, name, value string) error {
	_, err := db.Exec(ctx, `INSERT INTO settings (name, value) VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET value = $2`, name, value)
	return err
}
