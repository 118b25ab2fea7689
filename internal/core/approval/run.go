package approval

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"errand/internal/core/op"
	"errand/internal/core/store"
)

const (
	// unfinished is stored with the approval itself, so that a card never looks carried out when its Run was cut off.
	unfinished = "The call has been started, and no outcome is known yet. If the server has stopped since, the call may or may not have arrived."
	cutOff     = "The server stopped during the call, which may or may not have arrived. It is not repeated."
	// longestRun is past the longest timeout that a call can have.
	longestRun = 3 * time.Minute
)

// run carries out the effects of a card that has just been approved, and stores their outcome.
func (s *Service) run(ctx context.Context, card *Card) (err error) {
	run := s.kinds[card.Kind].Run
	if run == nil {
		return nil
	}
	op.AuditAhead(ctx, 0)
	card.Problem = ""
	if card.Result, err = run(ctx, card); err != nil {
		card.Status, card.Problem = Failed, "Something went wrong on the server; its log has the cause"
		if public, ok := errors.AsType[*op.Error](err); ok {
			card.Problem = public.Message
		} else {
			slog.ErrorContext(ctx, "an approved card failed", "approval_id", card.ID, "error", err)
		}
	}
	return card.save(ctx, s.DB)
}

// FailUnfinished settles the approved cards whose Run can no longer be going on.
func (s *Service) FailUnfinished(ctx context.Context) error {
	_, err := s.DB.Exec(ctx, `UPDATE approvals SET status = $1, problem = $2 WHERE status = 'approved' AND problem <> '' AND problem = $3 AND decided_at < $4`,
		Failed, cutOff, unfinished, store.In(-longestRun))
	return err
}
