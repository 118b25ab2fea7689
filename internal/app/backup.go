package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"errand/internal/core/store"
)

var errNoData = errors.New("there is no data here yet; check --data or --database-url")

// existingDir is Dir for commands that would mislead if they made an empty installation.
func (s Storage) existingDir() (string, error) {
	dir, err := s.Dir()
	if _, missing := os.Stat(filepath.Join(dir, store.SQLiteFile)); err == nil && missing != nil {
		err = errNoData
	}
	return dir, err
}

// openExisting is openDB for such commands.
func (s Storage) openExisting(ctx context.Context) (*store.DB, error) {
	if _, err := s.existingDir(); err != nil && s.DatabaseURL == "" {
		return nil, err
	}
	db, err := s.openDB(ctx)
	if err != nil {
		return nil, err
	}
	if used, err := store.Value[bool](ctx, db, `SELECT EXISTS (SELECT 1 FROM workspaces)`); err != nil || !used {
		_ = db.Close()
		return nil, cmp.Or(err, errNoData)
	}
	return db, nil
}

// Backup writes all the data to a new file. If the secret key is the data
// directory's own, it is copied to keyFile: the backup is of no use without it.
func (s Storage) Backup(ctx context.Context, file string) (keyFile string, err error) {
	if s.DatabaseURL != "" {
		db, err := s.openExisting(ctx)
		if err != nil {
			return "", err
		}
		defer db.Close()
		return "", store.BackupPostgres(ctx, db, file)
	}
	dir, err := s.existingDir()
	if err := cmp.Or(err, refuseMoved(dir)); err != nil {
		return "", err
	}
	key, keyErr := s.keyFromFile(false) // first, in case it is changed during a long backup
	if err := store.BackupSQLite(ctx, dir, file); err != nil || s.SecretKey != "" {
		return "", err
	}
	if keyErr == nil {
		keyErr = writeKey(keyBeside(file), key)
	}
	if keyErr != nil {
		return "", fmt.Errorf("%s was written, but not its key file: %w", file, keyErr)
	}
	return keyBeside(file), nil
}

func keyBeside(backup string) string { return backup + ".key" }

// Restore fills an empty installation, of either engine, from a backup.
func (s Storage) Restore(ctx context.Context, file string) error {
	beside, err := readKey(keyBeside(file))
	key := cmp.Or(s.SecretKey, beside)
	if err != nil && key == "" {
		return err
	}
	withKey := s
	withKey.SecretKey = key
	unlock := func(backup *store.DB) error {
		if key == "" {
			return fmt.Errorf("a backup needs its secret key: pass --secret-key, or put back %s", keyBeside(file))
		}
		_, err := openBox(ctx, backup, key)
		return err
	}
	if s.DatabaseURL != "" {
		scratch, err := os.MkdirTemp("", "errand-restore-")
		if err != nil {
			return err
		}
		defer os.RemoveAll(scratch)
		return store.Unpack(ctx, file, scratch, withKey.goSteps(), func(backup *store.DB) error {
			if err := unlock(backup); err != nil {
				return err
			}
			return copyToPostgres(ctx, backup, s.DatabaseURL)
		})
	}
	dir, err := s.Dir()
	if err != nil {
		return err
	}
	return store.Unpack(ctx, file, dir, withKey.goSteps(), func(backup *store.DB) error {
		if err := unlock(backup); err != nil || s.SecretKey != "" {
			return err
		}
		return writeKey(filepath.Join(dir, SecretKeyFile), key)
	})
}

// CopyTo copies a SQLite installation to an empty PostgreSQL database.
func (s Storage) CopyTo(ctx context.Context, url string) error {
	dir, err := s.existingDir()
	if err != nil {
		return err
	}
	db, err := store.OpenSQLite(ctx, dir, s.goSteps())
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
	if _, err := openBox(ctx, db, s.SecretKey); err != nil {
		return err
	}
	if err := copyToPostgres(ctx, db, url); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, movedFile), nil, 0o600)
}

// movedFile marks a directory whose data now lives in PostgreSQL, where a forgotten flag would otherwise act on the old copy.
const movedFile = "moved-to-postgresql"

func refuseMoved(dir string) error {
	marker := filepath.Join(dir, movedFile)
	if _, err := os.Stat(marker); err == nil {
		return fmt.Errorf("this installation was copied to PostgreSQL: pass --database-url, or delete %s to use the old data", marker)
	}
	return nil
}

func copyToPostgres(ctx context.Context, from *store.DB, url string) error {
	to, err := store.OpenPostgres(ctx, url, nil)
	if err != nil {
		return err
	}
	defer to.Close()
	return store.Copy(ctx, from, to)
}
