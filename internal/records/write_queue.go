package records

import (
	"context"
	"slices"
	"sync"
	"time"

	"errand/internal/core/op"
	"errand/internal/core/store"
)

// A writeQueue holds the writes to one space that wait in this server. They would take turns in the database
// too, but here they hold no connection, and single ones can share a transaction and its wait for the disk.
type writeQueue struct {
	// turn is full while a transaction runs.
	turn chan struct{}

	mu      sync.Mutex
	waiting []*queuedWrite
}

type queuedWrite struct {
	ctx   context.Context
	actor string
	fn    func(*editor) error
	done  chan error
}

const (
	// maxSharing bounds the writes in one transaction, so that it stays short.
	maxSharing    = 32
	sharedTimeout = time.Minute
)

func (s *Service) queue(space op.Space) *writeQueue {
	q, known := s.queues.Load(space)
	if !known {
		q, _ = s.queues.LoadOrStore(space, &writeQueue{turn: make(chan struct{}, 1)})
	}
	return q.(*writeQueue)
}

// write commits what fn does to a space, in the caller's name.
func (s *Service) write(ctx context.Context, c *op.Caller, fn func(*editor) error) error {
	q := s.queue(c.Space)
	select {
	case q.turn <- struct{}{}:
		defer func() { <-q.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	_, err := s.commit(ctx, c.Space, []*queuedWrite{{actor: c.Name, fn: fn}})
	return err
}

// writeShared is write for a small change, which may share its transaction with others. If one of those fails, fn runs again.
func (s *Service) writeShared(ctx context.Context, c *op.Caller, fn func(*editor) error) error {
	q, w := s.queue(c.Space), &queuedWrite{ctx, c.Name, fn, make(chan error, 1)}
	q.mu.Lock()
	q.waiting = append(q.waiting, w)
	q.mu.Unlock()
	for {
		select {
		case err := <-w.done:
			return err
		case q.turn <- struct{}{}:
			s.lead(c.Space, q)
		case <-ctx.Done():
			if q.withdraw(w) {
				return ctx.Err()
			}
			return <-w.done
		}
	}
}

func (q *writeQueue) withdraw(w *queuedWrite) (wasWaiting bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	i := slices.Index(q.waiting, w)
	if i >= 0 {
		q.waiting = slices.Delete(q.waiting, i, i+1)
	}
	return i >= 0
}

// lead commits the writes that have waited longest, and ends the turn.
func (s *Service) lead(space op.Space, q *writeQueue) {
	q.mu.Lock()
	n := min(len(q.waiting), maxSharing)
	writes := slices.Clone(q.waiting[:n])
	q.waiting = slices.Delete(q.waiting, 0, n)
	q.mu.Unlock()
	s.settleWrites(space, writes)
	<-q.turn
}

// settleWrites answers each write. One that fails is tried again alone, so its refusal rests only on what is committed.
func (s *Service) settleWrites(space op.Space, writes []*queuedWrite) {
	if len(writes) == 0 {
		return
	}
	ctx := writes[0].ctx
	if len(writes) > 1 { // the others outlast the first caller
		var cancel func()
		ctx, cancel = context.WithTimeout(context.WithoutCancel(ctx), sharedTimeout)
		defer cancel()
	}
	failed, err := s.commit(ctx, space, writes)
	if failed >= 0 && len(writes) > 1 {
		s.settleWrites(space, writes[:failed])
		s.settleWrites(space, writes[failed:failed+1])
		s.settleWrites(space, writes[failed+1:])
		return
	}
	for _, w := range writes {
		w.done <- err
	}
}

// commit runs writes in one transaction. It gives the index of the one that failed, or -1 if no error is a single write's.
func (s *Service) commit(ctx context.Context, space op.Space, writes []*queuedWrite) (failed int, err error) {
	failed = -1
	defer op.Recover(&err) // this may be another caller's goroutine
	err = s.DB.Tx(ctx, func(tx *store.Tx) error {
		e, err := s.editMany(ctx, tx, space, Cause{}, int64(len(writes)))
		if err != nil {
			return err
		}
		for i, w := range writes {
			failed, e.cause = i, Cause{Actor: w.actor}
			if err := w.fn(e); err != nil {
				return err
			}
			if err := e.flushRows(ctx); err != nil {
				return err
			}
			clear(e.rows)
		}
		failed = -1
		return e.flush(ctx)
	})
	return failed, err
}
