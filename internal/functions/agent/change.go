package agent

import (
	"context"
	"errors"
	"time"

	"errand/internal/core/op"
	"errand/internal/core/store"
)

// editingFor is how long after a read a key's edit is taken to rest on it.
const editingFor = time.Hour

// basis is what an edit rests on.
type basis struct {
	// version is 0 when the caller names none.
	version int64
	// replaces is set when the edit overwrites what it does not mention.
	replaces bool
}

// change edits the latest version of an agent under a lock, so that no edit overwrites another unseen.
func (s *Service) change(ctx context.Context, c *op.Caller, id string, on basis, edit func(*saved) ([]string, error)) (Agent, error) {
	var a *saved
	var warnings []string
	err := s.DB.Tx(ctx, func(tx *store.Tx) (err error) {
		if a, err = s.read(ctx, tx, c.Space, id, tx.ForUpdate()); err != nil {
			return err
		}
		if err := on.check(ctx, tx, c, a); err != nil {
			return err
		}
		if warnings, err = edit(a); err != nil {
			return invalid(err)
		}
		if err := s.checkNames(a); err != nil {
			return err
		}
		// A key that was up to date stays so through its own change.
		_, err = tx.Exec(ctx, `UPDATE agent_reads SET version = version + 1 WHERE agent_id = $1 AND key_id = $2 AND version = $3`, id, c.Key, a.Version)
		if err != nil {
			return err
		}
		return s.write(ctx, tx, a)
	})
	if err != nil {
		return Agent{}, err
	}
	return s.show(a, warnings), nil
}

// check refuses an edit of an earlier version: the one that it names, or else the one that its key last read.
// A script that reads, edits and writes back is thus safe without knowing of versions.
func (b basis) check(ctx context.Context, tx *store.Tx, c *op.Caller, a *saved) error {
	if b.version != 0 && b.version != a.Version {
		return op.Conflict("The agent has changed since version %d; read it again and repeat the change", b.version).With("version", a.Version)
	}
	if b.version != 0 || !b.replaces {
		return nil
	}
	seen, err := store.Value[int64](ctx, tx,
		`SELECT version FROM agent_reads WHERE agent_id = $1 AND key_id = $2 AND read_at > $3`, a.ID, c.Key, store.In(-editingFor))
	switch {
	case errors.Is(err, store.ErrNoRows):
		return nil
	case err == nil && seen != a.Version:
		return op.Conflict("The agent has changed since this key read version %d; read it again and repeat the change", seen).With("version", a.Version)
	}
	return err
}

// noteRead remembers the version that a key has seen, if it may edit. The dashboard names versions itself.
func (s *Service) noteRead(ctx context.Context, c *op.Caller, a *saved) error {
	if c.Key == 0 || c.Scopes&op.AgentsManage == 0 {
		return nil
	}
	_, err := s.DB.Exec(ctx, `
		INSERT INTO agent_reads (agent_id, key_id, version, read_at) SELECT id, $2, $3, $4 FROM agents WHERE id = $1
		ON CONFLICT (agent_id, key_id) DO UPDATE SET version = excluded.version, read_at = excluded.read_at`, a.ID, c.Key, a.Version, store.Now())
	return err
}
