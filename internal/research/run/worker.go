package run

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/riverqueue/river"
	"golang.org/x/sync/semaphore"

	"errand/internal/core/op"
	"errand/internal/core/store"
	"errand/internal/research/crawl"
	"errand/internal/research/judge"
	"errand/internal/research/session"
)

// maxFruitlessWorkers ends a run that brings down each server that takes it up.
const maxFruitlessWorkers = 20

type runJob struct {
	Space op.Space `json:"space"`
	ID    string   `json:"id"`
}

func (runJob) Kind() string { return "research_run" }

// A worker takes one run from wherever it stands to its end.
type worker struct {
	*Engine
	Clients
	run       *session.Run
	parent    *session.Run   // of a refresh or a refinement
	ancestors []*session.Run // those that hold the pages of the parent's rows, oldest first
	budget    *budget
	judges    []*judge.Judge // by aim; nil for an extraction

	// The committer's own.
	batch    batch
	clusters *clusters // nil for a single source, which has no duplicates

	updates     chan update
	queued      *semaphore.Weighted
	askingModel sync.Mutex
}

func (e *Engine) work(ctx context.Context, job *river.Job[runJob]) error {
	err := e.Work(ctx, job.Args.Space, job.Args.ID)
	if err != nil && ctx.Err() == nil {
		return river.JobSnooze(2 * time.Second)
	}
	return err
}

// Work takes a run to its end in this process, from whoever had it. An error means that the run
// was interrupted, and can be taken up again.
func (e *Engine) Work(ctx context.Context, space op.Space, id string) error {
	err := recovering(func() error { return e.resume(ctx, runJob{space, id}) })
	if err == nil || errors.Is(err, session.ErrSuperseded) {
		return nil
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	slog.ErrorContext(ctx, "run interrupted", "run", id, "error", err)
	// A database that is away will come back. Anything else would only fail again.
	if store.Explain(err) != nil {
		return err
	}
	return e.Stop(ctx, space, id, session.Failed, "the server could not finish the run; its log has the cause")
}

func (e *Engine) resume(ctx context.Context, job runJob) error {
	ctx, leave := e.watchers.watch(ctx, job.ID)
	defer leave()
	w, err := e.takeOver(ctx, job)
	if errors.Is(err, store.ErrNoRows) {
		return nil
	}
	if err == nil {
		err = w.proceed(ctx)
	}
	if errors.Is(context.Cause(ctx), session.ErrSuperseded) {
		return session.ErrSuperseded
	}
	return err
}

// takeOver makes the one worker that may write to a running run. It fails with store.ErrNoRows if the run has ended.
func (e *Engine) takeOver(ctx context.Context, job runJob) (*worker, error) {
	w := &worker{Engine: e, Clients: e.ClientsFor(job.Space), run: new(session.Run)}
	return w, e.DB.Tx(ctx, func(tx *store.Tx) (err error) {
		*w.run, err = store.One(ctx, tx, (*session.Run).Columns, `
			UPDATE runs SET worker = worker + 1, touched_at = $1 WHERE name = $2 AND status = $3 RETURNING `+session.RunColumns, store.Now(), job.ID, session.Running)
		if err != nil {
			return err
		}
		w.run.Stage = stageReading
		if !w.run.LatestAim().Found {
			w.run.Stage = stageFinding
		}
		if err := e.chargePending(ctx, tx, w.run); err != nil {
			return err
		}
		return w.run.Save(ctx, tx)
	})
}

// A stage finds in the run's progress how much of it is left, so a new worker can go through them all.
type stage struct {
	name string
	do   func(context.Context) error
}

func (w *worker) stages() []stage {
	if w.run.Refinement {
		return []stage{{stageChecking, w.rejudgeRows}, {stageChecking, w.rankRows}, {stageChecking, w.countColumns}}
	}
	return []stage{
		{stageFinding, w.readQuestions},
		{stageFinding, w.findSources},
		{stageReading, w.readSources},
		{stageReading, w.keepRowIDs},
		{stageChecking, w.applyRulings},
		{stageChecking, w.recheckRows},
		{"filling columns", w.fillColumns},
		{"comparing", w.keepUnreadRows},
		{"comparing", w.rankRows},
		{"comparing", w.countColumns},
		{"comparing", w.compare},
	}
}

// proceed goes through every stage, and ends the run.
func (w *worker) proceed(ctx context.Context) error {
	if w.run.Worker-w.run.Advanced > maxFruitlessWorkers {
		return fmt.Errorf("it was taken up %d times, and got no further", maxFruitlessWorkers)
	}
	if !w.run.Refinement {
		credentials, err := w.run.Credentials(w.Box)
		if err != nil {
			return err
		}
		ctx = crawl.WithCredentials(ctx, credentials)
	}
	if err := w.loadAncestors(ctx); err != nil {
		return err
	}
	w.budget = newBudget(w.run.Ceiling - w.run.Spent)
	for _, stage := range w.stages() {
		w.run.Stage = stage.name
		if err := errors.Join(stage.do(ctx), ctx.Err()); err != nil {
			return err
		}
	}
	w.run.CeilingReached = w.run.CeilingReached || w.budget.refused
	status, reason := finalStatus(w.run)
	if status == session.Failed {
		w.run.Diff = nil // it would say that nothing has changed
	}
	return w.DB.Tx(ctx, func(tx *store.Tx) error { return w.finish(ctx, tx, w.run, status, reason) })
}

// The stages that a running run shows.
const (
	StageQueued   = "queued" // no worker has taken it up yet
	stageFinding  = "finding sources"
	stageReading  = "reading sources"
	stageChecking = "checking rows"
)

// finalStatus is Failed when there is nothing to show and a fault is why.
func finalStatus(r *session.Run) (session.Status, string) {
	if r.Rows(session.AllRows) > 0 {
		return session.Answered, ""
	}
	if r.Search.Status == crawl.Failed {
		return session.Failed, r.Search.Trouble
	}
	for _, src := range r.Sources {
		if src.Cursor.Status != crawl.Failed {
			return session.Answered, ""
		}
	}
	if len(r.Sources) == 0 {
		return session.Answered, ""
	}
	return session.Failed, "no source could be read: " + r.Sources[0].Cursor.Reason
}

// recovering turns a panic into an error: no page may bring the server down.
func recovering(do func() error) (err error) {
	defer op.Recover(&err)
	return do()
}

// revive gives a new job to each run that has been quiet for too long, so that none stays open
// whatever became of its job. A second job does no harm, since only the later worker may write.
func (e *Engine) revive(ctx context.Context) error {
	const quiet = 15 * time.Minute
	return e.DB.Tx(ctx, func(tx *store.Tx) error {
		jobs, err := store.All(ctx, tx, func(j *runJob) []any { return []any{&j.Space, &j.ID} }, `
			UPDATE runs SET touched_at = $1 WHERE status = $2 AND touched_at < $3 RETURNING space, name`, store.Now(), session.Running, store.In(-quiet))
		for _, job := range jobs {
			err = errors.Join(err, e.Jobs.Enqueue(ctx, tx, job, nil))
		}
		return err
	})
}
