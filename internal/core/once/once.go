// Package once keeps an effect outside the database from happening twice, across retries, restarts and servers.
// The claim is stored before the effect starts, so a crash can lose an outcome but never repeat one.
package once

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"errand/internal/core/op"
	"errand/internal/core/secret"
	"errand/internal/core/store"
)

const (
	// Memory is how long an effect is remembered.
	Memory = 24 * time.Hour
	// No effect runs for as long as patience.
	patience  = 150 * time.Second
	pollEvery = 25 * time.Millisecond
)

// Key names an effect.
type Key string

// KeyOf names an effect by what makes it the same effect.
func KeyOf(space op.Space, parts ...string) Key {
	return Key(fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%d %q", space, parts))))
}

// Effects remembers what was done, and what came of it.
type Effects struct {
	DB  *store.DB
	Box *secret.Box
}

// Do runs effect if key is new, and otherwise waits for the first run's result. The effect outlives ctx, since the
// caller who gives up is the one who retries. An error from it means that nothing happened, and frees the key.
func (e Effects) Do(ctx context.Context, key Key, effect func(context.Context) ([]byte, error)) (result []byte, first bool, err error) {
	for {
		claimed, err := e.DB.Exec(ctx, `INSERT INTO effects (id, started_at) VALUES ($1, $2) ON CONFLICT DO NOTHING`, key, store.Now())
		if err != nil {
			return nil, false, err
		}
		if claimed == 1 {
			result, err = e.run(context.WithoutCancel(ctx), key, effect)
			return result, true, err
		}
		if result, err = e.Await(ctx, key); !errors.Is(err, ErrNotDone) {
			return result, false, err
		}
	}
}

func (e Effects) run(ctx context.Context, key Key, effect func(context.Context) ([]byte, error)) ([]byte, error) {
	result, failure := effect(ctx)
	if failure != nil {
		_, err := e.DB.Exec(ctx, `DELETE FROM effects WHERE id = $1`, key)
		return nil, errors.Join(failure, err)
	}
	_, err := e.DB.Exec(ctx, `UPDATE effects SET result = $1 WHERE id = $2`, e.Box.Seal(result, string(key)), key)
	return result, err
}

// ErrNotDone says that an effect has not happened.
var ErrNotDone = errors.New("the effect has not happened")

// Await returns an effect's result, waiting for one that is under way.
func (e Effects) Await(ctx context.Context, key Key) ([]byte, error) {
	type row struct {
		started store.Time
		result  sql.NullString
	}
	for {
		r, err := store.One(ctx, e.DB, func(r *row) []any { return []any{&r.started, &r.result} },
			`SELECT started_at, result FROM effects WHERE id = $1`, key)
		switch {
		case errors.Is(err, store.ErrNoRows):
			return nil, ErrNotDone
		case err != nil:
			return nil, err
		case r.result.Valid:
			return e.Box.Open(r.result.String, string(key))
		case time.Since(r.started.Time) > patience:
			return nil, op.Conflict("This was started before and its outcome is unknown, so it was not repeated")
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(pollEvery):
		}
	}
}

// Purge forgets the effects older than Memory.
func (e Effects) Purge(ctx context.Context) error {
	return e.DB.Purge(ctx, "effects", "started_at < $1", store.In(-Memory))
}

// DropSecrets forgets the results of effects. A repeat is then refused as one whose outcome is unknown.
func DropSecrets(ctx context.Context, tx *store.Tx, _ *secret.Box) error {
	_, err := tx.Exec(ctx, `UPDATE effects SET result = NULL`)
	return err
}
