package app

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"errand/internal/secret"
	"errand/internal/store"
)

// What an installation remembers about itself.
const (
	publicURLSetting = "public_url"
	welcomedSetting  = "welcomed"
	// keyCheckSetting is sealed, so that a wrong secret key is found at the start and not at some later call.
	keyCheckSetting = "secret_key_check"
)

// SecretKeyFile holds the default secret key, in the data directory.
const SecretKeyFile = "secret.key"

// setting is empty if it was never set.
func setting(ctx context.Context, db *store.DB, name string) (string, error) {
	return store.Value[string](ctx, db, `SELECT COALESCE((SELECT value FROM settings WHERE name = $1), '')`, name)
}

func remember(ctx context.Context, db *store.DB, name, value string) error {
	_, err := db.Exec(ctx, `INSERT INTO settings (name, value) VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET value = $2`, name, value)
	return err
}

// unlock finds the secret key, making one for a new SQLite installation.
func (a *App) unlock(ctx context.Context) error {
	if a.DB.Postgres && a.Config.SecretKey == "" {
		if a.Config.NoCredentials {
			return nil
		}
		return errors.New("PostgreSQL needs --secret-key (or ERRAND_SECRET_KEY), the same on every server: for copied data the text of its secret.key, for new data one from `openssl rand -hex 32`")
	}
	return a.DB.Exclusive(ctx, "secret", func() error {
		check, err := setting(ctx, a.DB, keyCheckSetting)
		if err == nil && a.Config.SecretKey == "" {
			a.Config.SecretKey, err = a.Config.keyFromFile(check == "")
		}
		if err == nil {
			a.Box, err = openBox(ctx, a.DB, a.Config.SecretKey)
		}
		return err
	})
}

// openBox makes sure that the key is the one this data was sealed with. The first key used becomes that.
func openBox(ctx context.Context, db *store.DB, key string) (*secret.Box, error) {
	box, err := secret.NewBox(key)
	if err != nil {
		return nil, err
	}
	check, err := setting(ctx, db, keyCheckSetting)
	if err != nil {
		return nil, err
	}
	if check == "" {
		return box, remember(ctx, db, keyCheckSetting, box.Seal(nil, keyCheckSetting))
	}
	if _, err := box.Open(check, keyCheckSetting); err != nil {
		return nil, errors.New("the secret key is not the one that this data was stored with")
	}
	return box, nil
}

func (s Storage) keyFromFile(create bool) (string, error) {
	dir, err := s.Dir()
	if err != nil {
		return "", err
	}
	path := filepath.Join(dir, SecretKeyFile)
	key, err := readKey(path)
	switch {
	case err != nil || key != "":
		return key, err
	case create:
		key = secret.Token("")
		return key, writeKey(path, key)
	}
	return "", fmt.Errorf("this data needs its secret key: pass --secret-key, or put back %s", path)
}

// readKey is empty if the file is missing or empty.
func readKey(path string) (string, error) {
	key, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return strings.TrimSpace(string(key)), err
}

// writeKey never replaces another key, which may be the only way into some data.
func writeKey(path, key string) error {
	switch present, err := readKey(path); {
	case err != nil || present == key:
		return err
	case present != "":
		return fmt.Errorf("%s holds another secret key; move it away first", path)
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(file, key)
	return errors.Join(err, file.Sync(), file.Close())
}
