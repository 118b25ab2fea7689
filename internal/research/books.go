package research

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"errand/internal/base/money"
	"errand/internal/core/store"
)

const (
	parallelTasks = 6
	// Tasks may run this far ahead of the disk.
	maxQueuedEntries = 32
	maxQueuedRows    = 6000
	linger           = 40 * time.Millisecond
)

// errSuperseded stops a worker whose run was cancelled, or taken up by another.
var errSuperseded = errors.New("the run is no longer this worker's")

// An entry is the outcome of one step. Only entries change a worker's run and batch, one at a time.
type entry struct {
	rows  int64
	apply func(context.Context) error
}

// A batch is what the next commit will write, beside the run's progress.
type batch struct {
	charges []charge
	added   []*sighting
	changed map[int64]*sighting
	pages   []page
	changes []storedChange
	recipes []StoredRecipe
	awaited []chan struct{} // closed once it is stored
}

type charge struct {
	step   string // the idempotency key
	steps  int
	amount money.USD
	note   string
}

// together runs count tasks, so many at once, and commits the entries that they post. A task must
// not touch the run's progress, except from an entry.
func (w *worker) together(ctx context.Context, count, atOnce int, task func(ctx context.Context, i int) error) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	w.entries, w.queued = make(chan entry, maxQueuedEntries), semaphore.NewWeighted(maxQueuedRows)
	var taskErr error
	go func() {
		defer close(w.entries)
		group, ctx := errgroup.WithContext(ctx)
		group.SetLimit(atOnce)
		for i := range count {
			group.Go(func() error { return guarded(func() error { return task(ctx, i) }) })
		}
		taskErr = group.Wait()
	}()

	// What was fetched or bought before a shutdown is still committed.
	lasting := context.WithoutCancel(ctx)
	var err error
	for first := range w.entries {
		due := w.gather(first)
		if err == nil {
			if err = guarded(func() error { return w.book(lasting, due) }); err != nil {
				stop()
			}
		}
		for _, e := range due {
			w.queued.Release(e.rows)
		}
	}
	if err != nil {
		return err
	}
	return taskErr
}

// gather lets the entries of a fast source share a commit, and so a flush of the disk.
func (w *worker) gather(first entry) []entry {
	due, rows, timeout := []entry{first}, first.rows, time.After(linger)
	for rows < maxQueuedRows/2 && len(due) < maxQueuedEntries {
		select {
		case e, open := <-w.entries:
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

// post hands a step's outcome, which holds so many rows, to the bookkeeper.
func (w *worker) post(rows int, apply func(context.Context) error) {
	e := entry{int64(min(rows, maxQueuedRows)), apply}
	_ = w.queued.Acquire(context.Background(), e.rows) // cannot fail, and the bookkeeper always releases
	w.entries <- e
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

func (w *worker) book(ctx context.Context, due []entry) error {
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
	w.batch, w.run.Advanced = batch{}, w.run.worker
	// Runs share recipes, and would deadlock if each locked them in its own order.
	slices.SortStableFunc(b.recipes, func(x, y StoredRecipe) int {
		return cmp.Or(cmp.Compare(x.URL, y.URL), cmp.Compare(topicOf(x.Entity), topicOf(y.Entity)))
	})
	return w.DB.Tx(ctx, func(tx *store.Tx) error {
		if err := w.run.save(ctx, tx); err != nil {
			return err
		}
		tx.AfterCommit(func() {
			for _, stored := range b.awaited {
				close(stored)
			}
		})
		if err := writeSightings(ctx, tx, w.run.number, b.added, b.changed); err != nil {
			return err
		}
		if err := writePages(ctx, tx, w.run.number, b.pages); err != nil {
			return err
		}
		if err := writeChanges(ctx, tx, b.changes); err != nil {
			return err
		}
		for _, recipe := range b.recipes {
			if _, err := writeRecipe(ctx, tx, w.run.Space, recipe); err != nil {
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
