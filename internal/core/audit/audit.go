// Package audit stores a record of every call. A call that changes something is
// stored before it is answered; reads follow within a moment, many at a time.
//
// The entries are read in two ways: as the audit log (list.go), and those of agents' tools as the call log (calls.go).
package audit

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"errand/internal/core/op"
	"errand/internal/core/store"
)

// Settings say how long entries are kept.
type Settings struct {
	AuditDays   uint `default:"90" help:"Days to keep audit entries. 0 keeps them for ever."`
	CallLogDays uint `default:"30" help:"Days to keep agents' calls in the call log, with their replies; at most --audit-days. 0 keeps them as long as that."`
}

const (
	flushEvery = 250 * time.Millisecond
	// maxPending bounds memory while the database cannot be written.
	maxPending = 100_000
	// maxDetailed does the same for the details of calls, which are a hundred times as large.
	maxDetailed  = 2000
	writeTimeout = 10 * time.Second
)

// Log is the audit log. It is an op.Recorder.
type Log struct {
	db       *store.DB
	settings Settings

	mu      sync.Mutex
	pending []op.Event
	dropped int
	timer   *time.Timer
	// round counts the times that pending was taken.
	round atomic.Int64

	// writing is held while a batch is stored; the calls that wait for it share the next commit.
	writing sync.Mutex
	spare   []op.Event
	behind  atomic.Bool
}

// RecordAhead stores the entry of a call that is still running.
func (l *Log) RecordAhead(ctx context.Context, e op.Event) { l.Record(ctx, e) }

// New makes the log. Flush it before closing the database.
func New(db *store.DB, settings Settings) *Log { return &Log{db: db, settings: settings} }

// Record keeps an event. One from nobody known has no workspace to be shown to, and is only logged by others.
func (l *Log) Record(_ context.Context, e op.Event) {
	if e.Space == op.NoSpace {
		return
	}
	l.mu.Lock()
	if len(l.pending) > maxDetailed && l.behind.Load() {
		e.Detail = nil
	}
	if len(l.pending) < maxPending || e.Durable && len(l.pending) < 2*maxPending {
		l.pending = append(l.pending, e)
	} else {
		l.dropped++
	}
	l.schedule()
	round := l.round.Load()
	l.mu.Unlock()
	if e.Durable {
		l.flush(round)
	}
}

// schedule needs l.mu. An idle server runs no timer.
func (l *Log) schedule() {
	if l.timer == nil {
		l.timer = time.AfterFunc(flushEvery, l.Flush)
	}
}

// Flush stores what has been recorded so far. What it cannot store it keeps, to try again.
func (l *Log) Flush() { l.flush(l.round.Load()) }

// flush tries once to store a round's events; those who wait for the same round share that try.
func (l *Log) flush(round int64) {
	l.writing.Lock()
	defer l.writing.Unlock()
	if l.round.Load() != round {
		return
	}
	batch := l.take()
	if len(batch) == 0 {
		l.spare = batch
		return
	}
	err := l.store(batch)
	switch wasBehind := l.behind.Swap(err != nil); {
	case err != nil && !wasBehind:
		slog.Error("audit entries are waiting for the database", "error", err)
	case err == nil && wasBehind:
		slog.Info("audit entries are stored again", "entries", len(batch))
	}
	if err != nil {
		l.mu.Lock()
		l.pending, batch = append(batch, l.pending...), nil
		l.schedule()
		l.mu.Unlock()
	}
	clear(batch) // or the spare would hold on to their details
	l.spare = batch[:0]
}

// Close stores what is left, and tries no more.
func (l *Log) Close() {
	l.Flush()
	l.writing.Lock()
	defer l.writing.Unlock()
	l.take()
}

// take needs l.writing.
func (l *Log) take() (batch []op.Event) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.timer != nil {
		l.timer.Stop()
	}
	if l.dropped > 0 {
		slog.Error("audit entries were dropped while the database was behind", "entries", l.dropped)
	}
	l.round.Add(1)
	batch, l.pending, l.spare, l.timer, l.dropped = l.pending, l.spare, nil, nil, 0
	return batch
}

func (l *Log) store(batch []op.Event) error {
	ctx, cancel := context.WithTimeout(context.Background(), writeTimeout)
	defer cancel()
	return l.db.Tx(ctx, func(tx *store.Tx) error {
		const into = `audit (space, at, request_id, operation, via, member, key_id, actor, subject, outcome, writes, took_us,
			message, dry_run, agent, status_code, detail)`
		err := store.Insert(ctx, tx, into, batch, func(e op.Event) []any {
			var detail any // NULL
			if e.Detail != nil {
				detail = string(e.Detail)
			}
			return []any{
				int64(e.Space), e.At.UnixMilli(), e.RequestID, e.Name, string(e.Via), e.Member, e.Key, e.Actor, e.Subject, e.Outcome(),
				e.Durable, e.Took.Microseconds(), e.Message, e.DryRun, e.ToolOf, int64(e.Status), detail,
			}
		}, "")
		if err != nil {
			return err
		}
		return dropSuperseded(ctx, tx, batch)
	})
}

// dropSuperseded deletes the unfinished entry of each call that has now finished.
func dropSuperseded(ctx context.Context, tx *store.Tx, batch []op.Event) error {
	for _, e := range batch {
		if !e.Supersedes {
			continue
		}
		// "outcome <> 'ok'" lets the query use the index of failures. One request may hold several calls.
		_, err := tx.Exec(ctx, `
			DELETE FROM audit WHERE id = (
				SELECT id FROM audit WHERE space = $1 AND outcome <> 'ok' AND outcome = $2 AND request_id = $3 AND operation = $4 ORDER BY id DESC LIMIT 1)`,
			e.Space, op.Unfinished, e.RequestID, e.Name)
		if err != nil {
			return err
		}
	}
	return nil
}

// Purge deletes the entries that are past their retention.
func (l *Log) Purge(ctx context.Context) error {
	if err := l.purgeDetails(ctx); err != nil || l.settings.AuditDays == 0 {
		return err
	}
	// Ids follow time closely enough, and have an index.
	oldestKept, err := store.Value[int64](ctx, l.db, `
		SELECT COALESCE((SELECT id FROM audit WHERE at >= $1 ORDER BY id LIMIT 1), (SELECT MAX(id) + 1 FROM audit), 0)`,
		daysAgo(l.settings.AuditDays))
	if err != nil {
		return err
	}
	return l.db.Purge(ctx, "audit", "id < $1", oldestKept)
}
