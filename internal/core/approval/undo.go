package approval

import (
	"context"
	"time"

	"errand/internal/core/op"
	"errand/internal/core/store"
)

// undoDays is how long a change can be undone.
const undoDays = 30

// UndoUntil is the end of the time to undo what was done at an instant. It is zero once that has passed.
func UndoUntil(done store.Time) store.Time {
	until := store.At(done.Add(undoDays * 24 * time.Hour))
	if until.Passed() {
		return store.Time{}
	}
	return until
}

// TooOldToUndo is the refusal once UndoUntil has passed.
func TooOldToUndo(what string) error {
	return op.Conflict("The %s is more than %d days old, and can no longer be undone", what, undoDays)
}

// Undo says what undoing did, and what it left alone.
type Undo struct {
	Restored  int    `json:"restored" jsonschema:"Deleted or merged records that are back."`
	Reverted  int    `json:"reverted" jsonschema:"Updates whose earlier values are back."`
	Deleted   int    `json:"deleted" jsonschema:"Created records that are gone again."`
	Kept      []Kept `json:"kept,omitempty" jsonschema:"The first 1,000 things that were left alone."`
	KeptTotal int    `json:"kept_total"`
}

// Kept is a record, or one of its fields, that an undo has left as it is.
type Kept struct {
	Object string `json:"object"`
	ID     int64  `json:"id"`
	Field  string `json:"field,omitempty"`
	Why    string `json:"why"`
}

// Leave notes something that is not undone.
func (u *Undo) Leave(kept Kept) {
	u.KeptTotal++
	if len(u.Kept) < MaxItems {
		u.Kept = append(u.Kept, kept)
	}
}

// Key names a card.
type Key struct {
	ID int64 `json:"approval_id"`
}

func (s *Service) undo(ctx context.Context, c *op.Caller, in Key) (report Undo, err error) {
	err = s.DB.Tx(ctx, func(tx *store.Tx) error {
		card, err := s.load(ctx, tx, c, in.ID, tx.ForUpdate())
		switch {
		case err != nil:
			return err
		case !card.Undoable:
			return op.Conflict("The card is for a call to another system, which cannot be undone")
		case card.Status != Approved:
			return op.Conflict("The card is %s; only an approved one can be undone", card.Status).With("card_status", card.Status)
		case card.UndoUntil.IsZero():
			return TooOldToUndo("approval")
		}
		card.Status, card.UndoneAt, card.UndoneBy = Undone, store.Now(), c.Name
		if report, err = s.kinds[card.Kind].Undo(ctx, tx, &card); err != nil {
			return err
		}
		_, err = tx.Exec(ctx, `UPDATE approvals SET status = $1, undone_at = $2, undone_by = $3 WHERE id = $4`, card.Status, card.UndoneAt, card.UndoneBy, card.ID)
		if err != nil {
			return err
		}
		return s.announce(ctx, tx, &card, card.UndoneBy)
	})
	return report, err
}
