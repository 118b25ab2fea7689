package approval

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"

	"errand/internal/core/op"
	"errand/internal/core/store"
	"errand/internal/core/webhook"
)

// shownWarnings is how many of a card's warnings its Receipt repeats.
const shownWarnings = 10

// Propose stores a pending card, unless the same proposal already has one. The caller has checked that c may ask for it.
func (s *Service) Propose(ctx context.Context, c *op.Caller, p Proposal) (Receipt, error) {
	if _, ok := s.kinds[p.Kind]; !ok {
		return Receipt{}, fmt.Errorf("no kind of card is named %q", p.Kind)
	}
	if len(p.Items) > MaxItems {
		return Receipt{}, op.TooLarge("A card holds at most %d changes, not %d", MaxItems, len(p.Items))
	}
	var warnings []string
	for _, item := range p.Items {
		warnings = append(warnings, item.Warnings...)
	}
	card := Card{
		Kind: p.Kind, Status: Pending, Summary: p.Summary, Reason: p.Reason, ProposedBy: c.Name, Proposer: c.Identity, Agent: c.Agent,
		Total: len(p.Items), Warnings: len(warnings), CreatedAt: store.Now(), ExpiresAt: store.In(s.TTL),
	}
	if r := op.RequestFrom(ctx); r != nil {
		card.Agent, card.ByDesk = cmp.Or(c.Agent, r.Agent), r.Via == op.ViaDesk
	}
	if p.Key == "" {
		items, err := op.Marshal(p.Items)
		if err != nil {
			return Receipt{}, err
		}
		p.Key = fmt.Sprintf("%d %d %s %s", c.Member, c.Key, items, p.Payload)
	}
	err := s.DB.Tx(ctx, func(tx *store.Tx) error { return s.findOrInsert(ctx, tx, &card, p) })
	return Receipt{ApprovalID: card.ID, Status: Pending, ApprovalURL: card.URL, Warnings: warnings[:min(len(warnings), shownWarnings)]}, err
}

// Fingerprint is what is stored of a Proposal's Key.
func Fingerprint(kind, agent, key string) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%s %s %s", kind, agent, key)))
}

// findOrInsert gives card the id of the proposal's pending card. A unique index settles a race between two proposers.
func (s *Service) findOrInsert(ctx context.Context, tx *store.Tx, card *Card, p Proposal) error {
	const same = `space = $1 AND fingerprint = $2 AND status = 'pending' AND fingerprint <> ''`
	space, fingerprint := card.Proposer.Space, Fingerprint(p.Kind, card.Agent, p.Key)
	// An expired card is still stored as pending, and must make way.
	if _, err := tx.Exec(ctx, `UPDATE approvals SET fingerprint = '' WHERE `+same+` AND expires_at <= $3`, space, fingerprint, card.CreatedAt); err != nil {
		return err
	}
	for {
		var err error
		card.ID, err = store.Value[int64](ctx, tx, `SELECT id FROM approvals WHERE `+same, space, fingerprint)
		if !errors.Is(err, store.ErrNoRows) {
			s.complete(card)
			return err
		}
		if err := s.insert(ctx, tx, card, p, fingerprint); !errors.Is(err, store.ErrNoRows) {
			return err
		}
	}
}

// insert returns store.ErrNoRows if another transaction has just stored the same proposal.
func (s *Service) insert(ctx context.Context, tx *store.Tx, card *Card, p Proposal, fingerprint string) error {
	by := card.Proposer
	waiting, err := store.Value[int](ctx, tx,
		`SELECT count(*) FROM approvals WHERE space = $1 AND status = 'pending' AND expires_at > $2`, by.Space, card.CreatedAt)
	if err != nil {
		return err
	}
	if waiting >= MaxPending {
		return op.Conflict("%d cards are waiting for a decision, which is the limit", waiting)
	}
	card.ID, err = store.Value[int64](ctx, tx, `
		INSERT INTO approvals (space, kind, status, scopes, summary, reason, proposer, member, key_id, total, warnings, created_at, expires_at,
			items, payload, agent, fingerprint, by_desk)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18) ON CONFLICT DO NOTHING RETURNING id`,
		by.Space, p.Kind, Pending, p.Scopes.String(), p.Summary, p.Reason, card.ProposedBy, by.Member, by.Key, card.Total, card.Warnings,
		card.CreatedAt, card.ExpiresAt, store.JSON(&p.Items), string(p.Payload), card.Agent, fingerprint, card.ByDesk)
	if err != nil {
		return err
	}
	s.complete(card)
	return s.Webhooks.Announce(ctx, tx, by.Space, webhook.Event{
		Type: webhook.ApprovalCreated, Data: card, Link: card.URL, Summary: fmt.Sprintf("%s asks for approval: %s\n%s", card.ProposedBy, card.Summary, card.Reason),
	})
}

// MarkStale turns stale each of an agent's pending cards of one kind for which check gives a conflict.
func (s *Service) MarkStale(ctx context.Context, tx *store.Tx, space op.Space, agent, kind string, check func(*Card) error) error {
	cards, err := store.All(ctx, tx, func(c *Card) []any { return []any{&c.ID, (*[]byte)(&c.Payload)} },
		`SELECT id, payload FROM approvals WHERE space = $1 AND status = 'pending' AND expires_at > $2 AND agent = $3 AND kind = $4`,
		space, store.Now(), agent, kind)
	if err != nil {
		return err
	}
	for _, card := range cards {
		problem := check(&card)
		if op.CodeOf(problem) != op.CodeConflict {
			continue
		}
		if err := setStale(ctx, tx, card.ID, problem); err != nil {
			return err
		}
	}
	return nil
}

func setStale(ctx context.Context, q store.Querier, id int64, problem error) error {
	_, err := q.Exec(ctx, `UPDATE approvals SET status = $1, problem = $2 WHERE id = $3 AND status = 'pending'`, Stale, problem.Error(), id)
	return err
}
