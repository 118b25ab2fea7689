package run

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"errand/internal/base/money"
	"errand/internal/core/store"
	"errand/internal/research/session"
)

const (
	parallelTasks = 6
	// Tasks may run this far ahead of the disk.
	maxQueuedUpdates = 32
	maxQueuedRows    = 6000
	commitDelay      = 40 * time.Millisecond
)

// An update is the outcome of one step. Only updates change a worker's run and batch, one at a time.
type update struct {
	rows  int64
	apply func(context.Context) error
	done  func() // if set, is called once the update is stored or given up
}

// A batch is what the next commit will write, beside the run's progress.
type batch struct {
	charges []charge
	added   []*session.StoredRow
	changed map[int64]*session.StoredRow
	pages   []session.Page
	changes []session.StoredChange
	recipes []session.StoredRecipe
	rulings []session.Ruling
	awaited []chan struct{} // closed once it is stored
}

type charge struct {
	step   string // the idempotency key
	steps  int
	amount money.USD
	note   string
}

// runTasks runs count tasks, so many at once, and commits the updates that they post. A task must
// not touch the run's progress, except from an update.
func (w *worker) runTasks(ctx context.Context, count, atOnce int, task func(ctx context.Context, i int) error) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	w.updates, w.queued = make(chan update, maxQueuedUpdates), semaphore.NewWeighted(maxQueuedRows)
	var taskErr error
	go func() {
		defer close(w.updates)
		group, ctx := errgroup.WithContext(ctx)
		group.SetLimit(atOnce)
		for i := range count {
			group.Go(func() error { return recovering(func() error { return task(ctx, i) }) })
		}
		taskErr = group.Wait()
	}()

	// What was fetched or bought before a shutdown is still committed.
	lasting := context.WithoutCancel(ctx)
	var err error
	for first := range w.updates {
		due := w.gatherUpdates(first)
		if err == nil {
			if err = recovering(func() error { return w.applyAndCommit(lasting, due) }); err != nil {
				stop()
			}
		}
		for _, e := range due {
			w.queued.Release(e.rows)
			if e.done != nil {
				e.done()
			}
		}
	}
	if err != nil {
		return err
	}
	return taskErr
}

// gatherUpdates lets the updates of a fast source share a commit, and so a flush of the disk.
func (w *worker) gatherUpdates(first update) []update {
	due, rows, timeout := []update{first}, first.rows, time.After(commitDelay)
	for rows < maxQueuedRows/2 && len(due) < maxQueuedUpdates {
		select {
		case e, open := <-w.updates:
			if !open {
				return due
			}
			due, rows = append(due, e), rows+e.rows
		case <-timeout:
			return due
		}
	}
	return due
}

// post hands a step's outcome, which holds so many rows, to the committer.
func (w *worker) post(rows int, apply func(context.Context) error) { w.postThen(rows, apply, nil) }

// postThen is post for a step that holds something until its outcome is stored.
func (w *worker) postThen(rows int, apply func(context.Context) error, done func()) {
	u := update{int64(min(rows, maxQueuedRows)), apply, done}
	_ = w.queued.Acquire(context.Background(), u.rows) // cannot fail, and the committer always releases
	w.updates <- u
}

// postAndWait returns once what apply does has been committed.
func (w *worker) postAndWait(ctx context.Context, apply func()) error {
	stored := make(chan struct{})
	w.post(0, func(context.Context) error {
		apply()
		w.batch.awaited = append(w.batch.awaited, stored)
		return nil
	})
	select {
	case <-stored:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (w *worker) applyAndCommit(ctx context.Context, due []update) error {
	for _, e := range due {
		if err := e.apply(ctx); err != nil {
			return err
		}
	}
	return w.commit(ctx)
}

// charge adds a step's price to the batch and to its receipt. Like steps in one commit share
// a line of the ledger, under the key of the first.
func (w *worker) charge(receipt *money.USD, step string, amount money.USD, note string) {
	if amount == 0 {
		return
	}
	*receipt += amount
	w.run.Spent += amount
	i := slices.IndexFunc(w.batch.charges, func(c charge) bool { return c.note == note })
	if i < 0 {
		i, w.batch.charges = len(w.batch.charges), append(w.batch.charges, charge{step: step, note: note})
	}
	w.batch.charges[i].amount += amount
	w.batch.charges[i].steps++
}

// commit stores the batch and the progress that it makes, or neither.
func (w *worker) commit(ctx context.Context) error {
	b := w.batch
	w.batch, w.run.Advanced = batch{}, w.run.Worker
	// Runs share recipes, and would deadlock if each locked them in its own order.
	slices.SortStableFunc(b.recipes, func(x, y session.StoredRecipe) int {
		return cmp.Or(cmp.Compare(x.URL, y.URL), cmp.Compare(session.TopicOf(x.Entity), session.TopicOf(y.Entity)))
	})
	return w.DB.Tx(ctx, func(tx *store.Tx) error {
		if err := w.run.Save(ctx, tx); err != nil {
			return err
		}
		tx.AfterCommit(func() {
			for _, stored := range b.awaited {
				close(stored)
			}
		})
		if err := session.WriteRows(ctx, tx, w.run.Number, b.added, b.changed); err != nil {
			return err
		}
		if err := session.WritePages(ctx, tx, w.run.Number, b.pages); err != nil {
			return err
		}
		if err := session.WriteChanges(ctx, tx, b.changes); err != nil {
			return err
		}
		if err := w.run.WriteRulings(ctx, tx, b.rulings); err != nil {
			return err
		}
		for _, recipe := range b.recipes {
			if _, err := session.WriteRecipe(ctx, tx, w.run.Space, recipe); err != nil {
				return err
			}
		}
		// Last, because it locks the account against the space's other runs.
		for _, c := range b.charges {
			if c.steps > 1 {
				c.note += fmt.Sprintf(" (%d)", c.steps)
			}
			first, err := w.Ledger.Charge(ctx, tx, w.run.Space, w.run.ID, c.step, c.amount, c.note)
			if err != nil {
				return err
			}
			if !first {
				return fmt.Errorf("step %q of %s was paid for before", c.step, w.run.ID)
			}
		}
		return nil
	})
}

// editRows lets edit add or change rows, one of the given ones at a time, and commits as the batch fills.
func (w *worker) editRows(ctx context.Context, rows iter.Seq2[*session.StoredRow, error], edit func(*session.StoredRow) error) error {
	for s, err := range rows {
		if err != nil {
			return err
		}
		if err := edit(s); err != nil {
			return err
		}
		if len(w.batch.added)+len(w.batch.changed) >= maxQueuedRows/2 {
			if err := w.commit(ctx); err != nil {
				return err
			}
		}
	}
	return w.commit(ctx)
}
