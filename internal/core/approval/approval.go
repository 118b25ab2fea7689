// Package approval holds what agents propose until a person decides. A card
// says what would change, why, and who asked. What approving it does is up to
// the package that registered the card's Kind.
package approval

import (
	"context"
	"encoding/json"
	"fmt"
	"strconv"
	"time"

	"errand/internal/core/op"
	"errand/internal/core/store"
	"errand/internal/core/webhook"
)

// Limits on cards.
const (
	MaxItems   = 1000
	MaxPending = 10_000
)

// A Kind carries out approved cards. It has Apply, Run or both; the result of the last is kept on the card.
type Kind struct {
	Name string
	// Apply runs in the transaction that approves the card. An op.Conflict means
	// that the card no longer fits the data: nothing is applied and it turns Stale.
	Apply func(context.Context, *store.Tx, *Card) (json.RawMessage, error)
	// Run is for effects outside the database. It runs after the commit, at most once.
	Run func(context.Context, *Card) (json.RawMessage, error)
}

// A Proposal is what a card is made from.
type Proposal struct {
	Kind, Summary, Reason string
	// Scopes are needed to read the card.
	Scopes op.Scopes
	// Items are what the approver sees; Payload is for the Kind alone.
	Items   []Item
	Payload json.RawMessage
}

// A Receipt answers a proposal.
type Receipt struct {
	ApprovalID  int64    `json:"approval_id"`
	Status      Status   `json:"status"`
	ApprovalURL string   `json:"approval_url" jsonschema:"Where a person approves or rejects the card."`
	Warnings    []string `json:"warnings,omitempty" jsonschema:"The first few; get_approval has them all."`
}

func (r Receipt) AuditSubject() string { return strconv.FormatInt(r.ApprovalID, 10) }

// Settings are the flags of approvals.
type Settings struct {
	TTL time.Duration `name:"approval-ttl" default:"168h" help:"How long a card waits for a decision."`
}

// Service keeps the cards. Set its fields and Register the kinds before the first call.
type Service struct {
	DB       *store.DB
	Webhooks *webhook.Service
	// PublicURL is where people reach the server.
	PublicURL string
	Settings

	kinds map[string]Kind
}

// Register adds a kind of card.
func (s *Service) Register(kind Kind) {
	if s.kinds == nil {
		s.kinds = map[string]Kind{}
	}
	s.kinds[kind.Name] = kind
}

// Propose stores a pending card. The caller has checked that c may ask for it.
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
		Kind: p.Kind, Status: Pending, Summary: p.Summary, Reason: p.Reason, ProposedBy: c.Name, Proposer: c.Identity,
		Total: len(p.Items), Warnings: len(warnings), CreatedAt: store.Now(), ExpiresAt: store.In(s.TTL),
	}
	err := s.DB.Tx(ctx, func(tx *store.Tx) error {
		waiting, err := store.Value[int](ctx, tx,
			`SELECT count(*) FROM approvals WHERE space = $1 AND status = 'pending' AND expires_at > $2`, c.Space, card.CreatedAt)
		if err != nil {
			return err
		}
		if waiting >= MaxPending {
			return op.Conflict("%d cards are waiting for a decision, which is the limit", waiting)
		}
		card.ID, err = store.Value[int64](ctx, tx, `
			INSERT INTO approvals (space, kind, status, scopes, summary, reason, proposer, member, key_id, total, warnings, created_at, expires_at, items, payload)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15) RETURNING id`,
			c.Space, p.Kind, Pending, p.Scopes.String(), p.Summary, p.Reason, c.Name, c.Member, c.Key, card.Total, card.Warnings,
			card.CreatedAt, card.ExpiresAt, store.JSON(&p.Items), string(p.Payload))
		if err != nil {
			return err
		}
		s.complete(&card)
		return s.Webhooks.Announce(ctx, tx, c.Space, webhook.Event{Type: webhook.ApprovalCreated, Data: card})
	})
	const shown = 10
	return Receipt{ApprovalID: card.ID, Status: Pending, ApprovalURL: card.URL, Warnings: warnings[:min(len(warnings), shown)]}, err
}

// Ops declares the operations on cards.
func (s *Service) Ops() []*op.Op {
	return []*op.Op{
		op.Declare(op.Spec{
			Name: "get_approval", Route: "GET /approvals/{approval_id}", Tool: true, Provenance: op.CRMRecord,
			Description: "Read a proposal's card: its changes, and its status (pending, approved, rejected, expired, stale or failed).",
			Scopes:      op.ChangesPropose, ReadOnly: true, Idempotent: true,
		}, s.get),
		op.Declare(op.Spec{
			Name: "list_approvals", Route: "GET /approvals",
			Description: "List cards, newest first, without their changes.",
			Scopes:      op.ChangesPropose, ReadOnly: true, Idempotent: true,
		}, s.list),
		op.Declare(op.Spec{
			Name: "approve", Route: "POST /approvals/{approval_id}/approve",
			Description: "Carry out a pending card, once and as a whole. Only a signed-in person may.",
			Scopes:      op.ChangesApprove, Destructive: true,
		}, s.approve),
		op.Declare(op.Spec{
			Name: "reject", Route: "POST /approvals/{approval_id}/reject",
			Description: "Turn a card down. Only a signed-in person may.",
			Scopes:      op.ChangesApprove,
		}, s.reject),
	}
}
