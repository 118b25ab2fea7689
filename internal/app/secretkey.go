package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"errand/internal/core/secret"
	"errand/internal/core/store"
)

// SecretKeyFile holds the default secret key, in the data directory.
const SecretKeyFile = "secret.key"

// secretLock is held while the secret key is found or changed.
const secretLock = "secret"

var (
	errNoKey    = errors.New("this data needs its secret key")
	errOtherKey = errors.New("the secret key is not the one that this data was stored with (if that is lost, see errand reset-key)")
)

// unlock finds the secret key, making one for a new SQLite installation.
func (a *App) unlock(ctx context.Context) error {
	if a.DB.Postgres && a.Config.SecretKey == "" {
		if a.Config.NoCredentials {
			return nil
		}
		return errors.New("PostgreSQL needs --secret-key (or ERRAND_SECRET_KEY), the same on every server: for copied data the text of its secret.key, for new data one from `openssl rand -hex 32`")
	}
	err := a.DB.Exclusive(ctx, secretLock, func() error {
		locked, err := setting(ctx, a.DB, boxSetting)
		if err == nil && a.Config.SecretKey == "" {
			a.Config.SecretKey, err = a.Config.keyFromFile(locked == "")
		}
		if err == nil {
			a.Box, err = openBox(ctx, a.DB, a.Config.SecretKey)
		}
		return err
	})
	keyIsLost := errors.Is(err, errNoKey) || errors.Is(err, errOtherKey)
	if keyIsLost && a.Config.NoCredentials {
		return nil
	}
	return err
}

// openBox unlocks the data's box, or makes one. From then on no other key unlocks it, which ends a change of key.
func openBox(ctx context.Context, db store.Querier, key string) (*secret.Box, error) {
	stored, err := setting(ctx, db, boxSetting)
	if err != nil {
		return nil, err
	}
	candidates := strings.Fields(stored)
	if stored == "" {
		locked, err := secret.NewBox().Lock(key)
		if err != nil {
			return nil, err
		}
		candidates = []string{locked}
	}
	for _, locked := range candidates {
		box, err := secret.Unlock(locked, key)
		if errors.Is(err, secret.ErrWrongKey) {
			continue
		}
		if err == nil && locked != stored {
			err = remember(ctx, db, boxSetting, locked)
		}
		return box, err
	}
	return nil, errOtherKey
}

// RotateKey changes the secret key. If that is the data directory's own, it returns the file, which then holds the new
// key, and an empty newKey stands for a random one. Wherever it is interrupted, the key in force still opens the data.
func (s Storage) RotateKey(ctx context.Context, newKey string) (keyFile string, err error) {
	db, err := s.openExisting(ctx)
	if err != nil {
		return "", err
	}
	defer db.Close()
	switch {
	case s.SecretKey == "" && !db.Postgres:
		dir, _ := s.Dir() // it has just been opened
		keyFile, newKey = filepath.Join(dir, SecretKeyFile), cmp.Or(strings.TrimSpace(newKey), secret.Token(""))
	case s.SecretKey == "" || newKey == "":
		return "", errors.New("give both the present --secret-key and a --new-secret-key, such as one from `openssl rand -hex 32`")
	}
	return keyFile, db.Exclusive(ctx, secretLock, func() error {
		if served, err := db.Served(ctx); err != nil || served {
			return cmp.Or(err, errors.New("stop every server first: one with the old key could not read what is stored from now on"))
		}
		if keyFile != "" {
			if s.SecretKey, err = s.keyFromFile(false); err != nil {
				return err
			}
		}
		return rotate(ctx, db, s.SecretKey, newKey, keyFile)
	})
}

func rotate(ctx context.Context, db *store.DB, oldKey, newKey, keyFile string) error {
	if newKey == oldKey {
		return errors.New("the new secret key is the present one")
	}
	box, err := openBox(ctx, db, oldKey)
	if err != nil {
		return err
	}
	before, oldErr := box.Lock(oldKey)
	after, newErr := box.Renewed().Lock(newKey)
	if err = cmp.Or(oldErr, newErr); err == nil && !db.Postgres {
		_, err = db.Exec(ctx, `PRAGMA secure_delete = ON`) // or the box under the old key would linger in the file
	}
	if err == nil && keyFile != "" {
		// The file and the database cannot change together, so for a moment both keys work.
		if err = remember(ctx, db, boxSetting, before+" "+after); err == nil {
			err = replaceKey(keyFile, newKey)
		}
	}
	if err != nil {
		return err
	}
	return remember(ctx, db, boxSetting, after)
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
	return "", fmt.Errorf("%w: pass --secret-key, or put back %s (if it is lost, see errand reset-key)", errNoKey, path)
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
	return replaceKey(path, key)
}

// replaceKey leaves either the old file or the new, whole, even if the power fails.
func replaceKey(path, key string) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	file, err := os.OpenFile(path+".new", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(file, key)
	if err = errors.Join(err, file.Sync(), file.Close()); err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil || runtime.GOOS == "windows" { // which cannot sync a directory
		return err
	}
	dir, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}
