package access

import (
	"context"
	"errors"
	"strings"

	"errand/internal/core/op"
	"errand/internal/core/store"
)

// DefaultWorkspace is the one that a new installation has.
const DefaultWorkspace = "default"

// Workspace is a tenant: nothing in one is visible from another.
type Workspace struct {
	ID   int64
	Name string
	// Prepared tells that it has been given what a new workspace starts with.
	Prepared bool
}

// Workspaces lists them all, oldest first.
func (s *Service) Workspaces(ctx context.Context) ([]Workspace, error) {
	return store.All(ctx, s.db, func(w *Workspace) []any { return []any{&w.ID, &w.Name, &w.Prepared} },
		`SELECT id, name, prepared FROM workspaces ORDER BY id`)
}

// CreateWorkspace makes a workspace, with an owner whom nobody has claimed yet.
func (s *Service) CreateWorkspace(ctx context.Context, name string) error {
	if name = strings.TrimSpace(name); name == "" {
		return op.Invalid("A workspace needs a name")
	}
	return s.db.Tx(ctx, func(tx *store.Tx) error {
		id, err := store.Value[int64](ctx, tx, `INSERT INTO workspaces (name, created_at) VALUES ($1, $2) RETURNING id`, name, store.Now())
		if store.Duplicate(err) {
			return op.Conflict("A workspace named %q exists already", name)
		}
		if err != nil {
			return err
		}
		_, err = tx.Exec(ctx, `INSERT INTO members (workspace, role, created_at) VALUES ($1, $2, $3)`, id, op.Owner, store.Now())
		return err
	})
}

// MarkPrepared records that a workspace has what it starts with.
func (s *Service) MarkPrepared(ctx context.Context, workspace int64) error {
	_, err := s.db.Exec(ctx, `UPDATE workspaces SET prepared = TRUE WHERE id = $1`, workspace)
	return err
}

// Operator is the caller for commands on the stored data. It acts as the
// workspace's first owner, but cannot approve: that takes a signed-in person.
func (s *Service) Operator(ctx context.Context, workspace string) (*op.Caller, error) {
	owner, err := store.Value[int64](ctx, s.db, `
		SELECT m.id FROM members m JOIN workspaces w ON w.id = m.workspace
		WHERE w.name = $1 AND m.role = $2 ORDER BY m.id LIMIT 1`, workspace, op.Owner)
	if errors.Is(err, store.ErrNoRows) {
		return nil, op.NotFound("There is no workspace named %q", workspace)
	}
	if err != nil {
		return nil, err
	}
	st, err := s.standingOf(ctx, owner, 0)
	c := st.caller
	c.Kind, c.Name, c.Scopes = op.Operator, "command line", op.AllScopes&^op.ChangesApprove
	return c, err
}
