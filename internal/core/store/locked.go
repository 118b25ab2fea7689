package store

import "context"

// Locked tells, without waiting, whether anyone is inside Exclusive with that name.
// A process that has died holds no lock.
func (db *DB) Locked(ctx context.Context, tx *Tx, name string) (bool, error) {
	if sqlite, ok := db.engine.(sqliteEngine); ok {
		file := sqlite.lockFile(name)
		defer file.Close()
		free, err := file.TryRLock()
		return !free, err
	}
	return Value[bool](ctx, tx, `SELECT NOT pg_try_advisory_xact_lock_shared(hashtext($1))`, "errand "+name)
}
