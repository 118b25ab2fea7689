// Package approval holds what agents propose until a person decides. A card
// says what would change, why, and who asked. What approving it does is up to
// the package that registered the card's Kind. A card's life runs through propose.go, decide.go and undo.go.
package approval

import (
	"context"
	"encoding/json"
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
	// Where only some changes no longer fit, it marks those, and calls Card.SettleStale.
	Apply func(context.Context, *store.Tx, *Card) (json.RawMessage, error)
	// Run is for effects outside the database. It runs after the commit, at most once.
	Run func(context.Context, *Card) (json.RawMessage, error)
	// Review, if set, adds to the items what a reader needs to judge them today, such as which are stale.
	Review func(context.Context, *op.Caller, *Card) error
	// Undo, if set, reverses what Apply did, in the transaction that marks the card as Undone.
	Undo func(context.Context, *store.Tx, *Card) (Undo, error)
}

// A Proposal is what a card is made from.
type Proposal struct {
	Kind, Summary, Reason string
	// Scopes are needed to read the card.
	Scopes op.Scopes
	// Items are what the approver sees; Payload is for the Kind alone.
	Items   []Item
	Payload json.RawMessage
	// Key is equal for proposals that are the same, and so share a pending card.
	// Left empty, those are one caller's proposals with the same Items and Payload.
	Key string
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

// Ops declares the operations on cards.
func (s *Service) Ops() []*op.Op {
	return []*op.Op{
		op.Declare(GetApprovalOp, op.Spec{
			Route: "GET /approvals/{approval_id}", Tool: true, Provenance: op.CRMRecord,
			Description: "Read a proposal's card: its changes, and its status (pending, approved, rejected, expired, stale, failed or undone).",
			Scopes:      op.ChangesPropose, ReadOnly: true, Idempotent: true,
		}, s.Get),
		op.Declare(ListApprovalsOp, op.Spec{
			Route:       "GET /approvals",
			Description: "List cards, newest first, without their changes.",
			Scopes:      op.ChangesPropose, ReadOnly: true, Idempotent: true,
		}, s.list),
		op.Declare(ApproveOp, op.Spec{
			Route:       "POST /approvals/{approval_id}/approve",
			Description: "Carry out a pending card, once and as a whole, but for the changes that are skipped. Only a signed-in person may.",
			Scopes:      op.ChangesApprove, Destructive: true,
		}, s.approve),
		op.Declare(RejectOp, op.Spec{
			Route:       "POST /approvals/{approval_id}/reject",
			Description: "Turn a card down. Only a signed-in person may.",
			Scopes:      op.ChangesApprove,
		}, s.reject),
		op.Declare(UndoApprovalOp, op.Spec{
			Route:       "POST /approvals/{approval_id}/undo",
			Description: "Undo a card that was approved in the last 30 days. What has changed since is left alone, and listed. Only a signed-in person may.",
			Scopes:      op.ChangesApprove, Destructive: true,
		}, s.undo),
	}
}
