package approval

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"errand/internal/base/value"
	"errand/internal/core/op"
	"errand/internal/core/store"
	"errand/internal/core/webhook"
)

// Decision names a card, and may say why it is decided so.
type Decision struct {
	ID   int64  `json:"approval_id"`
	Note string `json:"note,omitempty" max:"1000" jsonschema:"Shown to the proposer."`
}

// ApproveInput approves a card, or a part of a batch.
type ApproveInput struct {
	Decision
	Skip      []int `json:"skip,omitempty" max:"1000" jsonschema:"The changes to leave out, counted from 0."`
	SkipStale bool  `json:"skip_stale,omitempty" jsonschema:"Also leave out the changes that are stale."`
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
		card.skipStale = in.SkipStale
		card.Result, err = kind.Apply(ctx, tx, card)
		if _, partly := errors.AsType[partlyStale](err); op.CodeOf(err) == op.CodeConflict && !partly {
			stale = err
		}
		if skipped := slices.DeleteFunc(slices.Clone(card.Items), func(it Item) bool { return !it.Skipped }); len(skipped) > 0 {
			card.Summary += fmt.Sprintf("; %d of the %d changes skipped", len(skipped), len(card.Items))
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
		if err := card.save(ctx, tx); err != nil {
			return err
		}
		return s.announce(ctx, tx, &card, card.DecidedBy)
	})
	return card, err
}

// announce tells the webhooks of a card's new status, without its changes or its result.
func (s *Service) announce(ctx context.Context, tx *store.Tx, card *Card, by string) error {
	s.complete(card)
	head := *card
	head.Items, head.Result, head.Problem = nil, nil, ""
	return s.Webhooks.Announce(ctx, tx, card.Proposer.Space, webhook.Event{
		Type: webhook.ApprovalDecided, Data: head, Link: card.URL, Summary: fmt.Sprintf("%s has %s a card: %s\n%s", by, card.Status, card.Summary, card.Note),
	})
}

// partlyStale refuses an approval, and leaves its card pending.
type partlyStale struct{ refusal error }

func (e partlyStale) Error() string { return e.refusal.Error() }
func (e partlyStale) Unwrap() error { return e.refusal }

// staleItems lists the indexes of the stale changes that are not skipped.
func (c *Card) staleItems() (indexes []int) {
	for i, item := range c.Items {
		if item.Stale != "" && !item.Skipped {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// SettleStale skips the changes that are marked as stale, if the approver has agreed to that. Otherwise it returns the error for Apply.
func (c *Card) SettleStale() error {
	stale := c.staleItems()
	if len(stale) == 0 {
		return nil
	}
	why := c.Items[stale[0]].Stale
	switch {
	case !slices.ContainsFunc(c.Items, func(it Item) bool { return it.Stale == "" }):
		return op.Conflict("%s", why)
	case c.skipStale:
		return c.skip(stale)
	}
	return partlyStale{op.Conflict("Nothing was changed, since the card has %s: %s. Skip what is stale to approve the rest",
		value.Counted(len(stale), "stale change"), why).With("stale", stale).With("card_status", Pending)}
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
		UPDATE approvals SET status = $1, decided_at = $2, decided_by = $3, note = $4, problem = $5, result = $6, items = $7, summary = $8 WHERE id = $9`,
		c.Status, c.DecidedAt, c.DecidedBy, c.Note, c.Problem, result, store.JSON(&c.Items), c.Summary, c.ID)
	return err
}
