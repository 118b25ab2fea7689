package research

import (
	"context"
	"sync"
	"time"

	"errand/internal/base/money"
	"errand/internal/core/op"
	"errand/internal/core/store"
	"errand/internal/research/crawl"
)

// An Outcome is how a run ended.
type Outcome struct {
	ID         string
	Space      op.Space
	Status     Status
	Reason     string
	Spent      money.USD
	Diff       *Diff // of a refresh that was answered
	ResultURL  string
	ChangesURL string
	Unread     []string // "URL: reason", for each source whose earlier rows had to be kept
}

// finish commits a run's final status together with the release of its reserve.
func (s *Service) finish(ctx context.Context, tx *store.Tx, r *run, status Status, reason string) error {
	r.Status, r.Reason, r.Finished, r.Stage, r.Recheck = status, reason, store.Now(), "", nil
	for _, src := range r.Sources {
		if !src.Cursor.Done() {
			src.Cursor.Stop(crawl.Pending, reason)
		}
	}
	if err := s.chargePending(ctx, tx, r); err != nil {
		return err
	}
	if err := r.save(ctx, tx); err != nil {
		return err
	}
	if s.OnFinish != nil {
		if err := s.OnFinish(ctx, tx, Outcome{r.ID, r.Space, status, reason, r.Spent, r.Diff, s.resultURL(r), s.sessionURL(r) + "/changes", r.staleSources()}); err != nil {
			return err
		}
	}
	tx.AfterCommit(func() { s.endings.announce(r.ID) })
	return s.Ledger.Release(ctx, tx, r.Space, r.ID)
}

// stop ends a run from outside its worker, with what it has committed. A run that has ended stays as it is.
func (s *Service) stop(ctx context.Context, space op.Space, id string, status Status, reason string) error {
	return s.DB.Tx(ctx, func(tx *store.Tx) error {
		r, err := findRun(ctx, tx, space, id, tx.ForUpdate())
		if err != nil || r.Status != Running {
			return err
		}
		return s.finish(ctx, tx, r, status, reason)
	})
}

// SessionRef names a run of either kind.
type SessionRef struct {
	SessionID string `json:"session_id" jsonschema:"A sess_ or ext_ id."`
}

func (s *Service) cancel(ctx context.Context, c *op.Caller, in SessionRef) (Summary, error) {
	if err := s.stop(ctx, c.Space, in.SessionID, Cancelled, "the run was cancelled"); err != nil {
		return Summary{}, err
	}
	r, err := findRun(ctx, s.DB, c.Space, in.SessionID, "")
	if err != nil {
		return Summary{}, err
	}
	return r.summary(), nil
}

// await loads a run once it has ended, or when patience runs out.
func (s *Service) await(ctx context.Context, space op.Space, id string, patience time.Duration) (*run, error) {
	// Polling finds the end of a run that another server works on.
	const poll = 200 * time.Millisecond
	ended, leave := s.endings.enter(ctx, id)
	defer leave()
	for deadline := time.Now().Add(patience); ; {
		r, err := findRun(ctx, s.DB, space, id, "")
		left := time.Until(deadline)
		if err != nil || r.Status != Running || left <= 0 {
			return r, err
		}
		select {
		case <-ended.Done():
		case <-time.After(min(poll, left)):
		}
	}
}

// endings tells whoever works or waits on a run in this process that it has ended.
type endings struct {
	mu        sync.Mutex
	listeners map[*context.CancelCauseFunc]string
}

// enter gives a context that the end of the run cancels.
func (e *endings) enter(ctx context.Context, id string) (_ context.Context, leave func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.listeners == nil {
		e.listeners = map[*context.CancelCauseFunc]string{}
	}
	e.listeners[&cancel] = id
	return ctx, func() {
		cancel(nil)
		e.mu.Lock()
		defer e.mu.Unlock()
		delete(e.listeners, &cancel)
	}
}

func (e *endings) announce(id string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for cancel, listening := range e.listeners {
		if listening == id {
			(*cancel)(errSuperseded)
		}
	}
}
