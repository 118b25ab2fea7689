package desk

import (
	"context"
	"errors"
	"strconv"

	"errand/internal/base/fit"
	"errand/internal/core/op"
	"errand/internal/core/store"
)

// Thread is a conversation. Only the key or the person that started it can see it.
type Thread struct {
	ID        string     `json:"thread_id"`
	Title     string     `json:"title"`
	CreatedAt store.Time `json:"created_at"`
	UpdatedAt store.Time `json:"updated_at"`

	lastAnswer int64
}

const selectThreads = `SELECT t.id, t.title, t.created_at, t.updated_at, t.last_answer FROM desk_threads t WHERE ` + owned

func (t *Thread) columns() []any {
	return []any{&t.ID, &t.Title, &t.CreatedAt, &t.UpdatedAt, &t.lastAnswer}
}

// findThread takes a suffix that may lock the row.
func findThread(ctx context.Context, tx *store.Tx, c *op.Caller, id, lock string) (Thread, error) {
	thread, err := store.One(ctx, tx, (*Thread).columns, selectThreads+` AND t.id = $5`+lock, ownerAnd(c, id)...)
	if errors.Is(err, store.ErrNoRows) {
		return thread, op.NotFound("Thread not found")
	}
	return thread, err
}

// claimThread locks one of the caller's threads, if no answer is running in it.
func claimThread(ctx context.Context, tx *store.Tx, c *op.Caller, id string) error {
	if _, err := findThread(ctx, tx, c, id, tx.ForUpdate()); err != nil {
		return err
	}
	running, err := store.All(ctx, tx, store.Itself[string], `SELECT id FROM desk_answers WHERE thread = $1 AND work IS NOT NULL`, id)
	if len(running) > 0 {
		return op.Conflict("This thread has an answer running. Wait for it with get_answer").With("answer_id", running[0])
	}
	return err
}

// Threads is one page of a caller's threads.
type Threads struct {
	Threads []Thread `json:"threads"`
	Total   int      `json:"total"`
	op.More
}

// Cursor continues a list.
type Cursor struct {
	Cursor string `json:"cursor,omitempty"`
}

func (s *Service) listThreads(ctx context.Context, c *op.Caller, in Cursor) (out Threads, err error) {
	err = s.DB.Snapshot(ctx, func(tx *store.Tx) error {
		if out.Total, err = store.Value[int](ctx, tx, `SELECT COUNT(*) FROM desk_threads t WHERE `+owned, ownerAnd(c)...); err != nil {
			return err
		}
		out.Threads, out.More, err = page(in, func(t Thread) int64 { return t.lastAnswer }, func(below int64, limit int) ([]Thread, error) {
			return store.All(ctx, tx, (*Thread).columns, selectThreads+` AND t.last_answer < $5 ORDER BY t.last_answer DESC LIMIT $6`, ownerAnd(c, below, limit)...)
		})
		return err
	})
	if err == nil && out.Total == 0 && !s.isOpen(c) { // Threads from the time of an earlier model stay readable.
		return out, op.Conflict(noModel)
	}
	return out, err
}

// ThreadID names a thread.
type ThreadID struct {
	ID string `json:"thread_id"`
}

// ThreadQuery asks for a page of a thread.
type ThreadQuery struct {
	ThreadID
	Cursor
}

// Conversation is one page of a thread.
type Conversation struct {
	Thread
	Messages []Answer `json:"messages" jsonschema:"Each question with its answer. get_answer adds the progress."`
	Total    int      `json:"total"`
	op.More
}

func (s *Service) getThread(ctx context.Context, c *op.Caller, in ThreadQuery) (out Conversation, err error) {
	err = s.DB.Snapshot(ctx, func(tx *store.Tx) error {
		if out.Thread, err = findThread(ctx, tx, c, in.ID, ""); err != nil {
			return err
		}
		if out.Total, err = store.Value[int](ctx, tx, `SELECT COUNT(*) FROM desk_answers WHERE thread = $1`, in.ID); err != nil {
			return err
		}
		out.Messages, out.More, err = page(in.Cursor, func(a Answer) int64 { return a.seq }, func(below int64, limit int) ([]Answer, error) {
			return answersBefore(ctx, tx, in.ID, below, limit)
		})
		return err
	})
	return out, err
}

// answersBefore returns a thread's answers, newest first and without their progress.
func answersBefore(ctx context.Context, q store.Querier, thread string, seq int64, limit int) ([]Answer, error) {
	answers, err := store.All(ctx, q, (*Answer).columns,
		`SELECT answer, seq FROM desk_answers WHERE thread = $1 AND seq < $2 ORDER BY seq DESC LIMIT $3`, thread, seq, limit)
	for i := range answers {
		answers[i].Progress = nil
	}
	return answers, err
}

// page is op.Page, cut to what fits a reply.
func page[T any](from Cursor, id func(T) int64, fetch func(below int64, limit int) ([]T, error)) ([]T, op.More, error) {
	const envelope = 1000
	items, more, err := op.Page(op.Paging{Cursor: from.Cursor}, id, fetch)
	if n := fit.Count(items, fit.Reply-envelope); n < len(items) {
		return items[:n], op.More{Truncated: true, NextCursor: strconv.FormatInt(id(items[n-1]), 10)}, err
	}
	return items, more, err
}

func (s *Service) deleteThread(ctx context.Context, c *op.Caller, in ThreadID) (ThreadID, error) {
	return in, s.DB.Tx(ctx, func(tx *store.Tx) error {
		if err := claimThread(ctx, tx, c, in.ID); err != nil {
			return err
		}
		_, err := tx.Exec(ctx, `DELETE FROM desk_threads WHERE id = $1`, in.ID)
		return err
	})
}
