package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// BackupSQLite writes one moment of a directory's database to a new file, and
// changes nothing in it, not even its schema. Writers carry on meanwhile.
func BackupSQLite(ctx context.Context, dir, path string) error {
	return makeFile(path, func(scratch string) error {
		return vacuumInto(ctx, filepath.Join(dir, SQLiteFile), filepath.Join(scratch, SQLiteFile))
	})
}

// BackupPostgres writes one moment of a database as a new SQLite file.
func BackupPostgres(ctx context.Context, db *DB, path string) error {
	return makeFile(path, func(scratch string) error {
		backup, err := OpenSQLite(ctx, scratch, nil)
		if err != nil {
			return err
		}
		return errors.Join(Copy(ctx, db, backup), backup.Close())
	})
}

// vacuumInto uses a connection of its own: the writer must stay free, and the readers may write no file.
func vacuumInto(ctx context.Context, from, to string) error {
	conn, err := openSQLitePool(from, 1, "mode=ro")
	if err != nil {
		return err
	}
	defer conn.Close()
	if err := createPrivate(to); err != nil {
		return err
	}
	_, err = conn.ExecContext(ctx, `VACUUM INTO $1`, to)
	return err
}

// Unpack makes a backup the database of a directory that has none, and brings its schema up to date.
// Check can refuse it before it is put in place.
func Unpack(ctx context.Context, backup, dir string, goSteps GoSteps, check func(*DB) error) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	for _, suffix := range []string{"", "-wal", "-shm"} { // SQLite would replay a leftover log onto the restored file
		if err := requireAbsent(filepath.Join(dir, SQLiteFile+suffix)); err != nil {
			return err
		}
	}
	return makeFile(filepath.Join(dir, SQLiteFile), func(scratch string) error {
		if err := copyFile(backup, filepath.Join(scratch, SQLiteFile)); err != nil {
			return err
		}
		db, err := OpenSQLite(ctx, scratch, goSteps)
		if err != nil {
			return fmt.Errorf("%s is not a whole errand backup: %w", backup, errors.Unwrap(err))
		}
		whole, err := Value[bool](ctx, db, `SELECT (SELECT quick_check FROM pragma_quick_check LIMIT 1) = 'ok' AND EXISTS (SELECT 1 FROM workspaces)`)
		if err == nil && !whole {
			err = fmt.Errorf("%s is not a whole errand backup", backup)
		}
		if err == nil {
			err = check(db)
		}
		return errors.Join(err, db.Close())
	})
}

// makeFile has fill write SQLiteFile in a scratch directory, and moves it to path only once it is whole and on the disk.
func makeFile(path string, fill func(dir string) error) error {
	if err := requireAbsent(path); err != nil {
		return err
	}
	dir, err := os.MkdirTemp(filepath.Dir(path), ".errand-")
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err))
	}
	defer os.RemoveAll(dir)
	if err := fill(dir); err != nil {
		return err
	}
	file, err := os.OpenFile(filepath.Join(dir, SQLiteFile), os.O_RDWR, 0)
	if err != nil {
		return err
	}
	if err := errors.Join(file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}

func requireAbsent(path string) error {
	if _, err := os.Lstat(path); err == nil {
		return fmt.Errorf("%s exists already; nothing was changed", path)
	}
	return nil
}

func copyFile(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close())
}
