package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"errand/internal/store"
)

// openExisting is OpenDB for commands that would mislead if they made an empty installation.
func (s Storage) openExisting(ctx context.Context) (*store.DB, error) {
	db, err := s.OpenDB(ctx)
	if err != nil {
		return nil, err
	}
	used, err := store.Value[bool](ctx, db, `SELECT EXISTS (SELECT 1 FROM workspaces)`)
	if err == nil && !used {
		err = errors.New("there is no data here yet; check --data or --database-url")
	}
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

// Backup writes all the data to a new file. If the secret key is the data
// directory's own, it is copied to keyFile: the backup is of no use without it.
func (s Storage) Backup(ctx context.Context, file string) (keyFile string, err error) {
	db, err := s.openExisting(ctx)
	if err != nil {
		return "", err
	}
	defer db.Close()
	if err := db.Backup(ctx, file); err != nil || db.Postgres || s.SecretKey != "" {
		return "", err
	}
	key, err := s.keyFromFile(false)
	if err != nil {
		return "", err
	}
	return keyBeside(file), writeDurably(keyBeside(file), []byte(key+"\n"))
}

func keyBeside(backup string) string { return backup + ".key" }

// Restore fills an empty installation, of either engine, from a backup.
func (s Storage) Restore(ctx context.Context, file string) error {
	key := s.SecretKey
	if key == "" {
		beside, err := os.ReadFile(keyBeside(file))
		if err != nil {
			return fmt.Errorf("a backup needs its secret key: pass --secret-key, or keep its key file beside it (%w)", err)
		}
		key = strings.TrimSpace(string(beside))
	}
	if s.DatabaseURL != "" {
		scratch, err := os.MkdirTemp("", "errand-restore-")
		if err != nil {
			return err
		}
		defer os.RemoveAll(scratch)
		return store.Unpack(ctx, file, scratch, func(backup *store.DB) error { return copyToPostgres(ctx, backup, key, s.DatabaseURL) })
	}
	dir, err := s.Dir()
	if err != nil {
		return err
	}
	return store.Unpack(ctx, file, dir, func(backup *store.DB) error {
		if _, err := openBox(ctx, backup, key); err != nil || s.SecretKey != "" {
			return err
		}
		return writeDurably(filepath.Join(dir, SecretKeyFile), []byte(key+"\n"))
	})
}

// CopyTo copies a SQLite installation to an empty PostgreSQL database.
func (s Storage) CopyTo(ctx context.Context, url string) (err error) {
	db, err := s.openExisting(ctx)
	if err != nil {
		return err
	}
	defer db.Close()
	if s.SecretKey == "" {
		if s.SecretKey, err = s.keyFromFile(false); err != nil {
			return err
		}
	}
	if served, err := db.Served(ctx); err != nil || served {
		return cmp.Or(err, errors.New("stop the server first, or what it writes from now on would be left behind"))
	}
	return copyToPostgres(ctx, db, s.SecretKey, url)
}

func copyToPostgres(ctx context.Context, from *store.DB, key, url string) error {
	if _, err := openBox(ctx, from, key); err != nil {
		return err
	}
	to, err := store.OpenPostgres(ctx, url)
	if err != nil {
		return err
	}
	defer to.Close()
	return store.Copy(ctx, from, to)
}
