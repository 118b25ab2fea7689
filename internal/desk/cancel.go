package desk

import (
	"context"
	"errors"
	"net/url"
	"time"

	"errand/internal/core/op"
	"errand/internal/core/store"
)

// AnswerID names an answer.
type AnswerID struct {
	ID string `json:"answer_id"`
}

// cancel ends an answer from outside its job, whose next step then cannot be saved. One that has ended stays as it is.
func (s *Service) cancel(ctx context.Context, c *op.Caller, in AnswerID) (Answer, error) {
	if answer, err := s.getAnswer(ctx, c, AnswerQuery{ID: in.ID}); err != nil || answer.Status != Running {
		return answer, err
	}
	var r run
	err := s.DB.Tx(ctx, func(tx *store.Tx) (err error) {
		if r, err = store.One(ctx, tx, (*run).columns, selectUnfinished+tx.ForUpdate(), in.ID); err != nil {
			return err
		}
		r.Service = s
		r.end(Cancelled, "The answer was cancelled")
		if last := len(r.answer.Progress) - 1; last >= 0 && r.answer.Progress[last].Status == stepRunning {
			r.answer.Progress[last].Status = stepInterrupted
		}
		if r.answer.Spend += r.Pending; r.Pending > 0 {
			r.note("A call to the model was cut off, and charged at its worst case.")
		}
		return r.write(ctx, tx, r.Pending)
	})
	if errors.Is(err, store.ErrNoRows) { // It ended meanwhile.
		return s.getAnswer(ctx, c, AnswerQuery{ID: in.ID})
	}
	if err != nil {
		return Answer{}, err
	}
	return r.answer, r.stopResearch(context.WithoutCancel(ctx), c)
}

// stopResearch cancels the runs that the answer started, as far as the asker still may.
func (r *run) stopResearch(ctx context.Context, asker *op.Caller) (err error) {
	caller := r.callerFor(asker)
	for _, id := range r.Started {
		request := &op.Request{Caller: &caller, Via: op.ViaDesk, Agent: caller.Agent, Params: url.Values{"session_id": {id}}}
		if _, failure := op.Send[any](ctx, r.Gate, "cancel", request); op.CodeOf(failure) == op.CodeInternal {
			err = failure
		}
	}
	return err
}

func (r *run) stopResearchIfCancelled(ctx context.Context) error {
	asker, err := r.Resolve(ctx, r.Asker)
	if err != nil {
		return err
	}
	if answer, err := r.getAnswer(ctx, asker, AnswerQuery{ID: r.answer.ID}); err != nil || answer.Status != Cancelled {
		return err
	}
	return r.stopResearch(ctx, asker)
}

// whileRunning gives a context that ends soon after the answer does, on whichever server, so that no model works for nobody.
func (r *run) whileRunning(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, stop := context.WithCancel(ctx)
	go func(id string) {
		defer stop()
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(time.Second):
			}
			if _, err := store.Value[int64](ctx, r.DB, `SELECT seq`+fromUnfinished, id); errors.Is(err, store.ErrNoRows) {
				return
			}
		}
	}(r.answer.ID)
	return ctx, stop
}
