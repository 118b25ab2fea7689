package agent

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/google/uuid"

	"errand/internal/core/op"
	"errand/internal/core/secret"
	"errand/internal/core/store"
	"errand/internal/functions/request"
)

const summaryColumns = `position, id, name, version, tool_count, created_at, updated_at`

func (a *Summary) columns() []any {
	return []any{&a.position, &a.ID, &a.Name, &a.Version, &a.ToolCount, &a.CreatedAt, &a.UpdatedAt}
}

func errNotFound() error { return op.NotFound("Agent not found") }

// read opens a stored agent. Lock is empty, or a transaction's ForUpdate.
func (s *Service) read(ctx context.Context, q store.Querier, space op.Space, id, lock string) (*saved, error) {
	if uuid.Validate(id) != nil {
		return nil, errNotFound()
	}
	var sealed string
	summary, err := store.One(ctx, q, func(a *Summary) []any { return append(a.columns(), &sealed) },
		`SELECT `+summaryColumns+`, config FROM agents WHERE space = $1 AND id = $2 `+lock, space, id)
	if err != nil {
		return nil, store.OrNotFound(err, "Agent not found")
	}
	a := &saved{Summary: summary, space: space}
	return a, s.open(sealed, a.label(), &a.config)
}

// open decodes sealed JSON.
func (s *Service) open(sealed, label string, into any) error {
	plain, err := s.Box.Open(sealed, label)
	if err != nil {
		return err
	}
	return json.Unmarshal(plain, into)
}

// clone returns a copy whose lists can be edited.
func (a *saved) clone() *saved {
	copied := *a
	copied.APITools, copied.Servers = slices.Clone(a.APITools), slices.Clone(a.Servers)
	return &copied
}

// bare returns the config with masks for its credentials, which show what to enter again if the secret key is lost.
func (c config) bare() config {
	c.APITools, c.Retell = slices.Clone(c.APITools), retell{}
	for i, f := range c.APITools {
		c.APITools[i] = f.Masked()
		c.APITools[i].Value.URL = secret.MaskGenerated(c.APITools[i].Value.URL)
	}
	c.Servers = mapServers(c.Servers, Server.masked)
	return c
}

func (a *saved) label() string { return fmt.Sprintf("agent %d %s", a.space, a.ID) }

// write stores the next version of an agent: an insert for the first, and otherwise an update of a locked row.
func (s *Service) write(ctx context.Context, tx *store.Tx, c *op.Caller, a *saved) error {
	plain, err := op.Marshal(a.config)
	if err != nil {
		return err
	}
	if len(plain) > MaxBody {
		return op.TooLarge("An agent's functions may take %d bytes; these take %d", MaxBody, len(plain))
	}
	// A key that was up to date stays so through its own change.
	_, err = tx.Exec(ctx, `UPDATE agent_reads SET version = version + 1 WHERE agent_id = $1 AND key_id = $2 AND version = $3`, a.ID, c.Key, a.Version)
	if err != nil {
		return err
	}
	a.Version++
	a.UpdatedAt, a.ToolCount = store.Now(), len(a.toolNames())
	query := `UPDATE agents SET name = $3, version = $4, tool_count = $5, updated_at = $6, config = $7, bare_config = $8 WHERE space = $1 AND id = $2`
	if a.Version == 1 {
		a.CreatedAt = a.UpdatedAt
		query = `INSERT INTO agents (space, id, name, version, tool_count, updated_at, config, bare_config, created_at) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $6)`
	}
	_, err = tx.Exec(ctx, query, a.space, a.ID, a.Name, a.Version, a.ToolCount, a.UpdatedAt, s.Box.Seal(plain, a.label()), store.JSON(new(a.bare())))
	if store.Duplicate(err) {
		return op.Conflict("There is already an agent named %q", a.Name)
	}
	if err != nil {
		return err
	}
	tx.AfterCommit(func() { s.cache.forget(cacheKey{a.space, a.ID}) })
	return nil
}

func (t ToolsConfig) indexOf(name string) int {
	return slices.IndexFunc(t.APITools, func(f request.Function) bool { return f.Name == name })
}

// Find refuses an id that is no agent of the space.
func (s *Service) Find(ctx context.Context, space op.Space, id string) error {
	_, err := s.version(ctx, cacheKey{space, id})
	return err
}

func (s *Service) version(ctx context.Context, key cacheKey) (int64, error) {
	if uuid.Validate(key.id) != nil {
		return 0, errNotFound()
	}
	version, err := store.Value[int64](ctx, s.DB, `SELECT version FROM agents WHERE space = $1 AND id = $2`, key.space, key.id)
	return version, store.OrNotFound(err, "Agent not found")
}
