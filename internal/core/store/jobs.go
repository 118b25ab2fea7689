package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"log/slog"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver"
	"github.com/tidwall/gjson"

	"errand/internal/base/fair"
	"errand/internal/base/memory"
	"errand/internal/core/op"
	"errand/internal/core/tracing"
)

// jobEngine finds the jobs of dead servers, which River by itself would leave for an hour.
type jobEngine interface {
	jobDriver() riverdriver.Driver[*sql.Tx]
	// join enrols a server and takes back the jobs of those that are gone.
	join(ctx context.Context, server string) (driver riverdriver.Driver[*sql.Tx], leave func(), err error)
	// rescue takes them back again while the server runs.
	rescue(ctx context.Context, server string) error
	served(ctx context.Context) (bool, error)
}

const serverPrefix = "errand"

// Served tells whether some process is working this database's jobs.
func (db *DB) Served(ctx context.Context) (bool, error) { return db.engine.served(ctx) }

// Jobs is durable background work. A job runs at least once, so its steps must be
// idempotent. One that a shutdown or a crash interrupts runs again: at once when
// a lone server restarts, within a minute on another. Register with Work and
// Every before Start.
type Jobs struct {
	// Memory is what the large inputs of jobs count against. Nil is unlimited.
	Memory *memory.Budget

	db      *DB
	workers *river.Workers
	queues  map[string]river.QueueConfig
	chores  []chore

	working    atomic.Pointer[river.Client[*sql.Tx]]
	insertOnly func() (*river.Client[*sql.Tx], error)
}

type chore struct {
	name     string
	interval time.Duration
	run      func(context.Context) error
}

// NewJobs can enqueue at once; only Start makes this process a worker.
func NewJobs(db *DB) *Jobs {
	return &Jobs{
		db: db, workers: river.NewWorkers(), queues: map[string]river.QueueConfig{},
		insertOnly: sync.OnceValues(db.idleJobClient),
	}
}

// idleJobClient lists and inserts jobs, and works none.
func (db *DB) idleJobClient() (*river.Client[*sql.Tx], error) {
	return river.NewClient(db.engine.jobDriver(), &river.Config{Logger: riverLogger()})
}

// River hands out jobs in order of arrival. So a server fetches more of them than it can run, to find those of
// other spaces, and puts a long backlog aside for a moment.
const (
	fetchAhead   = 8
	backlogPause = 2 * time.Second
)

// Work handles the jobs of T's kind (snake case), so many at a time on each server,
// shared fairly between the spaces that T's JSON field "space" names.
// There is no time limit; an error means a retry with backoff.
func Work[T river.JobArgs](j *Jobs, parallel int, handler func(context.Context, *river.Job[T]) error) {
	var args T
	j.queues[args.Kind()] = river.QueueConfig{MaxWorkers: parallel * fetchAhead}
	slots := fair.New[op.Space](int64(parallel))
	river.AddWorker(j.workers, river.WorkFunc(func(ctx context.Context, job *river.Job[T]) error {
		space := op.Space(gjson.GetBytes(job.EncodedArgs, "space").Int())
		if slots.Waiting(space) >= parallel {
			return river.JobSnooze(backlogPause + rand.N(backlogPause))
		}
		err := slots.Acquire(ctx, space, 1)
		if err == nil {
			defer slots.Release(space, 1)
			err = traced(j.Memory.For(op.WithSpace(ctx, space), int64(space)), job, handler)
		}
		if err != nil && ctx.Err() != nil {
			return river.JobSnooze(0) // a shutdown is not a failed attempt
		}
		if isFailure(err) {
			slog.WarnContext(ctx, "job did not finish", "kind", job.Kind, "attempt", job.Attempt, "error", err)
		}
		return err
	}))
}

// traced continues the trace of the call that enqueued the job.
func traced[T river.JobArgs](ctx context.Context, job *river.Job[T], handler func(context.Context, *river.Job[T]) error) error {
	if !tracing.On() {
		return handler(ctx, job)
	}
	var parent tracing.Parent
	_ = json.Unmarshal(job.Metadata, &parent) // without one, the job starts a trace
	ctx, end := tracing.Start(parent.Continue(ctx), tracing.Job, "job "+job.Kind)
	err := handler(ctx, job)
	if isFailure(err) {
		end("failed")
	} else {
		end("")
	}
	return err
}

func isFailure(err error) bool {
	_, snoozed := errors.AsType[*river.JobSnoozeError](err)
	return err != nil && !snoozed
}

// Every runs a chore on each server, at the start and then at an interval.
func (j *Jobs) Every(interval time.Duration, name string, run func(context.Context) error) {
	j.chores = append(j.chores, chore{name, interval, run})
}

// Enqueue adds a job, if tx commits. Options may be nil; the queue is always the job's kind.
func (j *Jobs) Enqueue(ctx context.Context, tx *Tx, args river.JobArgs, options *river.InsertOpts) (err error) {
	client := j.working.Load()
	if client == nil {
		if client, err = j.insertOnly(); err != nil {
			return err
		}
	}
	var queued river.InsertOpts
	if options != nil {
		queued = *options
	}
	queued.Queue = args.Kind()
	if tracing.On() {
		queued.Metadata, _ = json.Marshal(tracing.Current(ctx)) // two strings
	}
	_, err = client.InsertTx(ctx, tx.SQL, args, &queued)
	return err
}

// Start works jobs and chores until stop is called, which interrupts them and waits.
func (j *Jobs) Start(ctx context.Context) (stop func(), err error) {
	server := op.NewID(serverPrefix)
	driver, leave, err := j.db.engine.join(ctx, server)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var running sync.WaitGroup
	stop = func() {
		cancel()
		running.Wait()
		leave()
	}
	if len(j.queues) > 0 {
		client, err := river.NewClient(driver, &river.Config{
			ID: server, Queues: j.queues, Workers: j.workers, Logger: riverLogger(),
			FetchCooldown: 5 * time.Millisecond, FetchPollInterval: 2 * time.Second,
			JobTimeout: -1, RescueStuckJobsAfter: 24 * time.Hour,
		})
		if err == nil {
			err = client.Start(ctx)
		}
		if err != nil {
			stop()
			return nil, err
		}
		j.working.Store(client)
		running.Go(func() { <-client.Stopped() })
	}
	rescue := chore{"rescue jobs", 5 * time.Second, func(ctx context.Context) error { return j.db.engine.rescue(ctx, server) }}
	for _, c := range append(j.chores, rescue) {
		running.Go(func() { c.repeat(ctx) })
	}
	return stop, nil
}

func (c chore) repeat(ctx context.Context) {
	ticker := time.NewTicker(c.interval)
	defer ticker.Stop()
	for {
		if err := c.run(ctx); err != nil && ctx.Err() == nil {
			slog.ErrorContext(ctx, "chore failed", "chore", c.name, "error", err)
		}
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
	}
}

// riverLogger passes on only what an operator needs to see.
func riverLogger() *slog.Logger { return slog.New(warningsOnly{slog.Default().Handler()}) }

type warningsOnly struct{ slog.Handler }

func (h warningsOnly) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && ctx.Err() == nil && h.Handler.Enabled(ctx, level)
}
