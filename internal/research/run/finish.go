package run

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"errand/internal/base/money"
	"errand/internal/core/op"
	"errand/internal/core/store"
	"errand/internal/research/crawl"
	"errand/internal/research/session"
)

// An Outcome is how a run ended.
type Outcome struct {
	ID          string
	Space       op.Space
	Status      session.Status
	Reason      string
	Spent       money.USD
	Diff        *session.Diff // of a refresh that was answered
	ResultURL   string
	ChangesURL  string
	Unread      []string // "URL: reason", for each source whose earlier rows had to be kept
	NothingRead bool
}

// finish commits a run's final status together with the release of its reserve.
func (e *Engine) finish(ctx context.Context, tx *store.Tx, r *session.Run, status session.Status, reason string) error {
	r.Status, r.Reason, r.Finished = status, reason, store.Now()
	r.Stage, r.Recheck, r.Refining = "", nil, nil
	for _, src := range r.Sources {
		if !src.Cursor.Done() {
			src.Cursor.Stop(crawl.Pending, reason)
		}
	}
	if err := e.chargePending(ctx, tx, r); err != nil {
		return err
	}
	if err := r.Save(ctx, tx); err != nil {
		return err
	}
	if e.OnFinish != nil {
		outcome := Outcome{
			ID: r.ID, Space: r.Space, Status: status, Reason: reason, Spent: r.Spent, Diff: r.Diff,
			ResultURL: e.ResultURL(r), ChangesURL: e.sessionURL(r) + "/changes", Unread: r.StaleSources(), NothingRead: r.NothingRead(),
		}
		if err := e.OnFinish(ctx, tx, outcome); err != nil {
			return err
		}
	}
	tx.AfterCommit(func() { e.watchers.announce(r.ID) })
	return e.Ledger.Release(ctx, tx, r.Space, r.ID)
}

// Stop ends a run from outside its worker, with what it has committed. A run that has ended stays as it is.
func (e *Engine) Stop(ctx context.Context, space op.Space, id string, status session.Status, reason string) error {
	ctx = context.WithoutCancel(ctx) // ranking takes the run from its worker, so half a stop would leave it to nobody
	if err := recovering(func() error { return e.rankBeforeStopping(ctx, runJob{space, id}) }); err != nil {
		slog.ErrorContext(ctx, "a stopped run's rows could not be ranked", "run", id, "error", err)
	}
	return e.DB.Tx(ctx, func(tx *store.Tx) error {
		r, err := session.Load(ctx, tx, space, id, tx.ForUpdate())
		if err != nil || r.Status != session.Running {
			return err
		}
		return e.finish(ctx, tx, r, status, reason)
	})
}

// rankBeforeStopping applies the limit to the rows that a run has so far.
func (e *Engine) rankBeforeStopping(ctx context.Context, job runJob) error {
	r, err := session.Load(ctx, e.DB, job.Space, job.ID, "")
	if err != nil || r.Status != session.Running || !slices.ContainsFunc(r.Aims, needsRanking) {
		return err
	}
	w, err := e.takeOver(ctx, job)
	if errors.Is(err, store.ErrNoRows) {
		return nil
	}
	if err != nil {
		return err
	}
	return w.rankRows(ctx)
}

// Await loads a run once it has ended, or when patience runs out.
func (e *Engine) Await(ctx context.Context, c *op.Caller, id string, patience time.Duration) (*session.Run, error) {
	// Polling finds the end of a run that another server works on.
	const poll = 200 * time.Millisecond
	ended, leave := e.watchers.watch(ctx, id)
	defer leave()
	for deadline := time.Now().Add(patience); ; {
		r, err := session.Find(ctx, e.DB, c, id, "")
		left := time.Until(deadline)
		if err != nil || r.Status != session.Running || left <= 0 {
			return r, err
		}
		select {
		case <-ended.Done():
		case <-time.After(min(poll, left)):
		}
	}
}

// watchers tells whoever works or waits on a run in this process that it has ended.
type watchers struct {
	mu        sync.Mutex
	listeners map[*context.CancelCauseFunc]string
}

// watch gives a context that the end of the run cancels.
func (w *watchers) watch(ctx context.Context, id string) (_ context.Context, leave func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.listeners == nil {
		w.listeners = map[*context.CancelCauseFunc]string{}
	}
	w.listeners[&cancel] = id
	return ctx, func() {
		cancel(nil)
		w.mu.Lock()
		defer w.mu.Unlock()
		delete(w.listeners, &cancel)
	}
}

func (w *watchers) announce(id string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for cancel, listening := range w.listeners {
		if listening == id {
			(*cancel)(session.ErrSuperseded)
		}
	}
}

// chargePending charges the calls that a crash or a cancel cut off, at their worst case. Their
// providers may well bill them, and would otherwise do so past every ceiling and cap.
func (e *Engine) chargePending(ctx context.Context, tx *store.Tx, r *session.Run) error {
	for _, called := range []struct {
		what string
		*session.Usage
	}{{"search", &r.Search}, {"model call", &r.Model}} {
		amount := called.Pending
		if amount == 0 {
			continue
		}
		called.Pending = 0
		called.Calls++
		called.Spent += amount
		r.Spent += amount
		r.AddNote(fmt.Sprintf("a %s was cut off before its answer, and charged at its worst case", called.what))
		if _, err := e.Ledger.Charge(ctx, tx, r.Space, r.ID, fmt.Sprint("cut-off ", called.what, " ", called.Calls), amount, "A "+called.what+" that was cut off"); err != nil {
			return err
		}
	}
	return nil
}

func (e *Engine) sessionURL(r *session.Run) string { return e.PublicURL + "/sessions/" + r.ID }

// ResultURL is where all of a run's rows are.
func (e *Engine) ResultURL(r *session.Run) string { return e.sessionURL(r) + "/rows?format=json" }
