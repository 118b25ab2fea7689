package store_test

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/riverqueue/river"

	"errand/internal/core/store"
	"errand/internal/core/store/storetest"
)

func TestMain(m *testing.M) { storetest.Main(m) }

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func TestFailedTransactionLeavesNothing(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db *store.DB) {
		ctx, told := t.Context(), false
		err := db.Tx(ctx, func(tx *store.Tx) error {
			tx.AfterCommit(func() { told = true })
			must(tx.Exec(ctx, `INSERT INTO settings VALUES ('a', '1')`))
			_, err := tx.Exec(ctx, `INSERT INTO settings VALUES ('a', '2')`)
			return err
		})
		if !store.Duplicate(err) || told {
			t.Errorf("got %v, told %v", err, told)
		}
		if _, err := store.Value[string](ctx, db, `SELECT value FROM settings`); !errors.Is(err, store.ErrNoRows) {
			t.Errorf("got %v", err)
		}
	})
}

func TestInsertAndPurgeWorkInBatches(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db *store.DB) {
		ctx, now := t.Context(), store.Now()
		rows := make([]int, 4321)
		for i := range rows {
			rows[i] = i
		}
		err := db.Tx(ctx, func(tx *store.Tx) error {
			return store.Insert(ctx, tx, "attempts (id, count, expires_at)", rows, func(n int) []any { return []any{store.JSON(&n), n, now} }, "")
		})
		if err := errors.Join(err, db.Purge(ctx, "attempts", "count < $1", 4320)); err != nil {
			t.Fatal(err)
		}
		type row struct {
			n  int
			at store.Time
		}
		left := must(store.All(ctx, db, func(r *row) []any { return []any{store.JSON(&r.n), &r.at} }, `SELECT id, expires_at FROM attempts`))
		if len(left) != 1 || left[0] != (row{4320, now}) {
			t.Errorf("left %v", left)
		}
	})
}

type greeting struct{ Name string }

func (greeting) Kind() string { return "greeting" }

func TestInterruptedJobRunsAgainOnTheNextServer(t *testing.T) {
	storetest.Locations(t, func(t *testing.T, at storetest.Location) {
		ctx, started := t.Context(), make(chan string)
		serve := func() (stop func()) {
			jobs := store.NewJobs(at.Open(t))
			store.Work(jobs, 1, func(ctx context.Context, job *river.Job[greeting]) error {
				started <- job.Args.Name
				<-ctx.Done()
				return ctx.Err()
			})
			return must(jobs.Start(ctx))
		}
		db := at.Open(t)
		if err := db.Tx(ctx, func(tx *store.Tx) error { return store.NewJobs(db).Enqueue(ctx, tx, greeting{"Ada"}, nil) }); err != nil {
			t.Fatal(err)
		}
		for round := range 3 {
			stop := serve()
			if name := <-started; name != "Ada" {
				t.Errorf("got %s", name)
			}
			stop()
			if round == 1 { // as a crash leaves it
				must(db.Exec(ctx, `UPDATE river_job SET state = 'running'`))
			}
		}
	})
}

type spaceJob struct {
	Space int `json:"space"`
}

func (spaceJob) Kind() string { return "space_job" }

func TestABacklogOfOneSpaceDoesNotHoldUpAnother(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db *store.DB) {
		const busy, other = 2, 4
		ctx, jobs, served := t.Context(), store.NewJobs(db), make(chan struct{})
		store.Work(jobs, 4, func(ctx context.Context, job *river.Job[spaceJob]) error {
			if job.Args.Space == other {
				close(served)
				return nil
			}
			<-ctx.Done()
			return ctx.Err()
		})
		err := db.Tx(ctx, func(tx *store.Tx) (err error) {
			for range 60 {
				err = errors.Join(err, jobs.Enqueue(ctx, tx, spaceJob{busy}, nil))
			}
			return errors.Join(err, jobs.Enqueue(ctx, tx, spaceJob{other}, nil))
		})
		if err != nil {
			t.Fatal(err)
		}
		defer must(jobs.Start(ctx))()
		select {
		case <-served:
		case <-time.After(2 * time.Minute):
			t.Error("the other space's job never ran")
		}
	})
}

func TestManyLocksLeaveConnectionsForTheirHolders(t *testing.T) {
	db := storetest.Postgres(t).Open(t)
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	var holders sync.WaitGroup
	for n := range 60 {
		holders.Go(func() {
			err := db.Exclusive(ctx, fmt.Sprint("lock ", n%30), func() error {
				_, err := db.Exec(ctx, `SELECT pg_sleep(0.01)`)
				return err
			})
			if err != nil {
				t.Error(err)
			}
		})
	}
	holders.Wait()
}
