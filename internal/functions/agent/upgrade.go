package agent

import (
	"context"
	"encoding/json"
	"errors"

	"errand/internal/core/approval"
	"errand/internal/core/op"
	"errand/internal/core/secret"
	"errand/internal/core/store"
)

// storedAgent is a row of agents, as the steps that go through all of them read it.
type storedAgent struct {
	saved
	text string
}

func allAgents(ctx context.Context, tx *store.Tx, column string) ([]storedAgent, error) {
	return store.All(ctx, tx, func(a *storedAgent) []any { return []any{&a.space, &a.ID, &a.text} }, `SELECT space, id, `+column+` FROM agents`)
}

// OpenBox unlocks the stored credentials during a migration.
type OpenBox func(context.Context, *store.Tx) (*secret.Box, error)

// sealedAgents gives every stored agent, and the box that opens them. Data with no agents needs no key.
func sealedAgents(ctx context.Context, tx *store.Tx, openBox OpenBox) ([]storedAgent, *secret.Box, error) {
	agents, err := allAgents(ctx, tx, "config")
	if err != nil || len(agents) == 0 {
		return nil, nil, err
	}
	box, err := openBox(ctx, tx)
	return agents, box, err
}

// eachAgent opens every stored agent. One that cannot be decrypted is left as it is.
func eachAgent(ctx context.Context, tx *store.Tx, openBox OpenBox, convert func(*Service, *saved) error) error {
	agents, box, err := sealedAgents(ctx, tx, openBox)
	if err != nil {
		return err
	}
	s := &Service{Box: box}
	for _, a := range agents {
		err := s.open(a.text, a.label(), &a.config)
		if err == nil {
			err = convert(s, &a.saved)
		}
		if err != nil && !errors.Is(err, secret.ErrWrongKey) {
			return err
		}
	}
	return nil
}

// UpgradeSteps are the Go parts of the migrations of agents and their cards.
func UpgradeSteps(openBox OpenBox) store.GoSteps {
	return store.GoSteps{
		"card_owners": func(ctx context.Context, tx *store.Tx) error { return fillCardOwners(ctx, tx, openBox) },
		"agent_versions": func(ctx context.Context, tx *store.Tx) error {
			return eachAgent(ctx, tx, openBox, func(_ *Service, a *saved) error {
				_, err := tx.Exec(ctx, `UPDATE agents SET bare_config = $1 WHERE id = $2`, store.JSON(new(a.bare())), a.ID)
				return err
			})
		},
	}
}

// fillCardOwners gives each card of a function call its agent and, if it is the first of equal pending ones, its fingerprint.
func fillCardOwners(ctx context.Context, tx *store.Tx, openBox OpenBox) error {
	agents := map[string]config{}
	var s *Service
	err := eachAgent(ctx, tx, openBox, func(opened *Service, a *saved) error {
		s, agents[a.ID] = opened, a.config
		return nil
	})
	if err != nil || s == nil {
		return err
	}
	cards, err := store.All(ctx, tx, func(c *approval.Card) []any { return []any{&c.ID, &c.Status, (*[]byte)(&c.Payload)} },
		`SELECT id, status, payload FROM approvals WHERE kind = $1 ORDER BY id DESC`, cardKind)
	if err != nil {
		return err
	}
	taken := map[string]bool{}
	for _, card := range cards {
		call, err := s.openCall(&card)
		if errors.Is(err, secret.ErrWrongKey) {
			continue
		}
		if err != nil {
			return err
		}
		var fingerprint string
		if from, err := agents[call.Agent].sourceFor(call); err == nil && card.Status == approval.Pending {
			if own := approval.Fingerprint(cardKind, call.Agent, call.key(from)); !taken[own] {
				fingerprint, taken[own] = own, true
			}
		}
		if _, err := tx.Exec(ctx, `UPDATE approvals SET agent = $1, fingerprint = $2 WHERE id = $3`, call.Agent, fingerprint, card.ID); err != nil {
			return err
		}
	}
	return nil
}

// DropSecrets is for when the secret key is lost. Agents keep everything but their credentials and their history,
// and the calls that wait for approval can no longer be made.
func DropSecrets(ctx context.Context, tx *store.Tx, fresh *secret.Box) error {
	agents, err := allAgents(ctx, tx, "bare_config")
	if err != nil {
		return err
	}
	for _, a := range agents {
		bare := json.RawMessage(a.text)
		if a.text == "" { // the key was lost before the upgrade that keeps this copy
			bare, _ = op.Marshal(config{})
		}
		_, err := tx.Exec(ctx, `UPDATE agents SET config = $1, version = version + 1 WHERE id = $2`, fresh.Seal(bare, a.label()), a.ID)
		if err != nil {
			return err
		}
	}
	if _, err := tx.Exec(ctx, `DELETE FROM agent_versions`); err != nil {
		return err
	}
	if _, err := tx.Exec(ctx, `INSERT INTO agent_versions SELECT id, version, updated_at, '', '', config FROM agents`); err != nil {
		return err
	}
	_, err = tx.Exec(ctx, `UPDATE approvals SET status = $1, problem = $2 WHERE kind = $3 AND status = 'pending'`,
		approval.Stale, "The call was lost with the secret key", cardKind)
	return err
}
