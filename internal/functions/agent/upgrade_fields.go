package agent

import (
	"context"

	"errand/internal/core/store"
	"errand/internal/functions/request"
)

// RenameAddedFields is the migration for request.RenameAddedFields. It works on the stored text, which may not parse before it.
func RenameAddedFields(ctx context.Context, tx *store.Tx, openBox OpenBox) error {
	agents, box, err := sealedAgents(ctx, tx, openBox)
	if err != nil {
		return err
	}
	for _, a := range agents {
		plain, _ := box.Open(a.text, a.label()) // one that cannot be decrypted has no fields, and stays as it is
		members := request.Members(plain)
		functions, changed := request.RenameAddedFields(members.Get("api_tools"))
		if !changed {
			continue
		}
		members.Set("api_tools", functions)
		if _, err := tx.Exec(ctx, `UPDATE agents SET config = $1 WHERE id = $2`, box.Seal(members.JSON(), a.label()), a.ID); err != nil {
			return err
		}
	}
	return nil
}
