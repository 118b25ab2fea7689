package access

import (
	"context"

	"errand/internal/core/op"
	"errand/internal/core/store"
)

// RevokeAgentKeys ends the keys and OAuth connections that are confined to an agent.
func (s *Service) RevokeAgentKeys(ctx context.Context, tx *store.Tx, space op.Space, agent string) error {
	tx.AfterCommit(s.Forget)
	_, err := tx.Exec(ctx, `UPDATE keys SET revoked_at = $1 WHERE space = $2 AND agent = $3 AND revoked_at IS NULL`, store.Now(), space, agent)
	return err
}
