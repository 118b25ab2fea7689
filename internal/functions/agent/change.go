package agent

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"time"

	"errand/internal/core/op"
	"errand/internal/core/store"
	"errand/internal/functions/upstream"
)

// editingFor is how long after a read a key's edit is taken to rest on it.
const editingFor = time.Hour

// basis is what an edit rests on, and how it is to be made.
type basis struct {
	// version is 0 when the caller names none.
	version int64
	// overwrites tells whether the edit would undo another's change. Nil is for an edit that undoes none.
	overwrites func(Change) bool
	dryRun     bool
}

// errDryRun rolls back the transaction of an edit that was only tried.
var errDryRun = errors.New("dry run")

// change edits the latest version of an agent under a lock, so that no edit overwrites another unseen.
func (s *Service) change(ctx context.Context, c *op.Caller, id string, on basis, edit func(*saved) ([]string, error)) (Agent, error) {
	return s.save(ctx, c, on.dryRun, edit, func(tx *store.Tx) (*saved, error) {
		a, err := s.read(ctx, tx, c.Space, id, tx.ForUpdate())
		if err != nil {
			return nil, err
		}
		return a, s.checkBasis(ctx, tx, c, a, on)
	})
}

// save applies an edit to the agent that start gives, and stores the result as its next version.
// A dry run does all of that too, so that it fails where the real edit would.
func (s *Service) save(ctx context.Context, c *op.Caller, dryRun bool, edit func(*saved) ([]string, error), start func(*store.Tx) (*saved, error)) (shown Agent, err error) {
	err = s.DB.Tx(ctx, func(tx *store.Tx) error {
		before, err := start(tx)
		if err != nil {
			return err
		}
		a := before.clone()
		warnings, err := edit(a)
		if err != nil {
			return invalid(err)
		}
		if err := s.checkTools(a); err != nil {
			return err
		}
		changes := a.changesFrom(before)
		if err := s.write(ctx, tx, c, a); err != nil {
			return err
		}
		// A file that is applied on every deployment must not push the real changes out of the history.
		if changes != nil || !a.sameAs(before.config) {
			if err := s.followChanges(ctx, tx, c, a, changes); err != nil {
				return err
			}
		}
		shown = s.show(a, warnings)
		shown.Changes = changes
		if dryRun {
			shown.Version, shown.UpdatedAt = before.Version, before.UpdatedAt
			return errDryRun
		}
		return nil
	})
	if errors.Is(err, errDryRun) {
		return shown, nil
	}
	return shown, err
}

// sameAs also compares what no Change reports, such as the order of a request's fields.
func (c config) sameAs(other config) bool {
	own, ownErr := op.Marshal(c)
	others, othersErr := op.Marshal(other)
	return ownErr == nil && othersErr == nil && bytes.Equal(own, others)
}

// followChanges brings what depends on an agent up to its new version: its history, its servers' sessions and its cards.
func (s *Service) followChanges(ctx context.Context, tx *store.Tx, c *op.Caller, a *saved, changes []Change) error {
	if err := s.keepVersion(ctx, tx, a, c.Name, changes); err != nil {
		return err
	}
	for _, change := range changes {
		if change.Object != "server" {
			continue
		}
		tx.AfterCommit(func() {
			s.Upstream.Drop(func(t upstream.Target) bool { return t.Agent == a.ID && t.Name == change.Name })
		})
		if _, err := forgetDifferences(ctx, tx, a.ID, change.Name); err != nil {
			return err
		}
	}
	return s.markStale(ctx, tx, a)
}

// checkBasis refuses an edit of an earlier version: the one that it names, or else the one that its key last read.
// A script that reads, edits and writes back is thus safe without knowing of versions.
func (s *Service) checkBasis(ctx context.Context, tx *store.Tx, c *op.Caller, a *saved, on basis) (err error) {
	seen, since := on.version, "version"
	if seen == 0 && on.overwrites != nil {
		since = "this key read version"
		seen, err = store.Value[int64](ctx, tx,
			`SELECT version FROM agent_reads WHERE agent_id = $1 AND key_id = $2 AND read_at > $3`, a.ID, c.Key, store.In(-editingFor))
		if err != nil && !errors.Is(err, store.ErrNoRows) {
			return err
		}
	}
	if seen == 0 || seen == a.Version {
		return nil
	}
	missed, err := s.versions(ctx, tx, a, `version > $2 ORDER BY version`, seen)
	if err != nil {
		return err
	}
	if on.version == 0 && !slices.ContainsFunc(missed, func(v Version) bool { return slices.ContainsFunc(v.Changes, on.overwrites) }) {
		return nil
	}
	return op.Conflict("The agent has changed since %s %d; read it again and repeat the change", since, seen).
		With("version", a.Version).With("versions", missed)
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
