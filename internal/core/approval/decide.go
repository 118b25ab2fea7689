package approval

import (
	"context"
	"fmt"
	"slices"

	"errand/internal/core/op"
	"errand/internal/core/store"
)

// Decision names a card, and may say why it is decided so.
type Decision struct {
	ID   int64  `json:"approval_id"`
	Note string `json:"note,omitempty" max:"1000" jsonschema:"Shown to the proposer."`
}

// ApproveInput approves a card, or a part of a batch.
type ApproveInput struct {
	Decision
	Skip []int `json:"skip,omitempty" max:"1000" jsonschema:"The changes to leave out, counted from 0."`
}

func (s *Service) approve(ctx context.Context, c *op.Caller, in ApproveInput) (Card, error) {
	var stale error
	card, err := s.decide(ctx, c, in.Decision, Approved, func(tx *store.Tx, card *Card) (err error) {
		kind, ok := s.kinds[card.Kind]
		if !ok {
			return fmt.Errorf("no kind of card is named %q", card.Kind)
		}
		if kind.Run != nil {
			card.Problem = unfinished
		}
		if err := card.skip(in.Skip); err != nil || kind.Apply == nil {
			return err
		}
		if card.Result, err = kind.Apply(ctx, tx, card); op.CodeOf(err) == op.CodeConflict {
			stale = err
		}
		return err
	})
	if stale != nil {
		if err := setStale(ctx, s.DB, in.ID, stale); err != nil {
			return Card{}, err
		}
		return Card{}, refusal(Stale, stale.Error())
	}
	if err != nil {
		return Card{}, err
	}
	// The decision stands, so what it set off finishes even if the approver hangs up.
	err = s.run(context.WithoutCancel(ctx), &card)
	return card.page(0), err
}

func (s *Service) reject(ctx context.Context, c *op.Caller, in Decision) (Card, error) {
	card, err := s.decide(ctx, c, in, Rejected, func(*store.Tx, *Card) error { return nil })
	return card.page(0), err
}

// decide commits a card's new status together with what act does. The card's
// row is locked meanwhile, so only one of several approvers gets through.
func (s *Service) decide(ctx context.Context, c *op.Caller, in Decision, status Status, act func(*store.Tx, *Card) error) (card Card, err error) {
	err = s.DB.Tx(ctx, func(tx *store.Tx) error {
		if card, err = s.load(ctx, tx, c, in.ID, tx.ForUpdate()); err != nil {
			return err
		}
		if dismissed := status == Rejected && card.Status == Stale; card.Status != Pending && !dismissed {
			return refusal(card.Status, card.Problem)
		}
		card.Status, card.DecidedAt, card.DecidedBy, card.Note = status, store.Now(), c.Name, in.Note
		if err := act(tx, &card); err != nil {
			return err
		}
		return card.save(ctx, tx)
	})
	return card, err
}

func refusal(status Status, problem string) error {
	message := "The card is already " + string(status)
	switch status {
	case Expired:
		message = "The card has expired; propose the change again"
	case Stale:
		message = "The card is stale, and nothing was changed: " + problem
	default:
	}
	return op.Conflict("%s", message).With("card_status", status)
}

func (c *Card) skip(indexes []int) error {
	for _, i := range indexes {
		if i < 0 || i >= len(c.Items) {
			return op.Invalid("skip names change %d, but the card's changes are 0 to %d", i, len(c.Items)-1)
		}
		c.Items[i].Skipped = true
	}
	if len(indexes) > 0 && !slices.ContainsFunc(c.Items, func(it Item) bool { return !it.Skipped }) {
		return op.Invalid("skip leaves nothing to approve; reject the card instead")
	}
	return nil
}

func (c *Card) save(ctx context.Context, q store.Querier) error {
	var result *string
	if len(c.Result) > 0 {
		result = new(string(c.Result))
	}
	_, err := q.Exec(ctx, `
		UPDATE approvals SET status = $1, decided_at = $2, decided_by = $3, note = $4, problem = $5, result = $6, items = $7 WHERE id = $8`,
		c.Status, c.DecidedAt, c.DecidedBy, c.Note, c.Problem, result, store.JSON(&c.Items), c.ID)
	return err
}
