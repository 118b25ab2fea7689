package records

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"errand/internal/core/op"
	"errand/internal/core/store"
	"errand/internal/records/record"
)

// A stage is the next generation of a space's records, while an import writes it.
//
// New records are born in that generation, and a changed record gets a successor
// born in it, so readers see none of the work however many transactions it
// takes. Publishing is one update. An import that fails or is killed leaves
// only rows that nobody can see, which it, the server or the next import sweeps away.
type stage struct {
	service *Service
	space   op.Space
	cause   Cause
	// token names this import in record_spaces, so that it stops if another has taken its place.
	token string

	// replaced is set once a record has a successor, and so an old version to sweep.
	replaced bool
	// published, if set, runs in the transaction that makes the stage current.
	published func(*editor) error
	// resume is when other writers will have had their turn.
	resume time.Time
}

// staged runs fn as the space's only import, and publishes what it wrote if it says so.
func (s *Service) staged(ctx context.Context, space op.Space, cause Cause, fn func(*stage) (publish bool, err error)) error {
	if err := s.importing.Acquire(ctx, space, 1); err != nil {
		return err
	}
	defer s.importing.Release(space, 1)
	return s.DB.Exclusive(ctx, importLock(space), func() error {
		st := &stage{service: s, space: space, cause: cause}
		if err := st.begin(ctx, "import"); err != nil {
			return err
		}
		publish, err := fn(st)
		if publish && err == nil {
			err = st.tx(ctx, func(e *editor) error {
				e.generation++
				_, err := e.tx.Exec(ctx, `UPDATE record_spaces SET generation = $2 WHERE space = $1`, space, e.generation)
				if err != nil || st.published == nil {
					return err
				}
				return st.published(e)
			})
		}
		// What is left to do changes nothing that anyone sees, and the next import would do it too.
		if err := st.end(ctx, !publish || err != nil); err != nil && ctx.Err() == nil {
			slog.WarnContext(ctx, "an import left rows to sweep", "error", err)
		}
		return err
	})
}

func importLock(space op.Space) string { return fmt.Sprint("import-", space) }

// Tidy clears away what killed imports left, and packs what has changed. It passes over the spaces where an import runs.
func (s *Service) Tidy(ctx context.Context) error {
	spaces, err := store.All(ctx, s.DB, store.Itself[op.Space], `SELECT space FROM record_spaces WHERE importer <> '' OR packed_event + $1 <= `+lastEvent, s.PackFrom.Load())
	for _, space := range spaces {
		patience, stop := context.WithTimeout(ctx, time.Second)
		var swept error
		_ = s.DB.Exclusive(patience, importLock(space), func() error {
			st := &stage{service: s, space: space}
			swept = st.begin(ctx, sweeper)
			if swept == nil {
				swept = st.end(ctx, false)
			}
			return nil
		})
		stop()
		err = errors.Join(err, swept)
	}
	return err
}

// sweeper starts the token of whoever only clears a stage.
const sweeper = "sweep"

// begin takes the space's stage under a new token, and first sweeps it if the last import did not.
func (st *stage) begin(ctx context.Context, role string) error {
	unswept, err := st.take(ctx, sweeper)
	if err == nil && unswept {
		err = st.sweep(ctx)
	}
	if err == nil && role != sweeper {
		_, err = st.take(ctx, role)
	}
	return err
}

func (st *stage) take(ctx context.Context, role string) (wasTaken bool, err error) {
	st.token = op.NewID(role)
	err = st.service.DB.Tx(ctx, func(tx *store.Tx) error {
		e, err := st.service.edit(ctx, tx, st.space, st.cause)
		if err != nil {
			return err
		}
		wasTaken = e.importer != ""
		_, err = tx.Exec(ctx, `UPDATE record_spaces SET importer = $2 WHERE space = $1`, st.space, st.token)
		return err
	})
	return wasTaken, err
}

func (st *stage) end(ctx context.Context, discarded bool) error {
	if discarded || st.replaced {
		if err := st.sweep(ctx); err != nil {
			return err
		}
	}
	if err := st.pack(ctx); err != nil {
		return err
	}
	_, err := st.service.DB.Exec(ctx, `UPDATE record_spaces SET importer = '' WHERE space = $1 AND importer = $2`, st.space, st.token)
	return err
}

// batch commits one step of the import, out of everyone's sight.
func (st *stage) batch(ctx context.Context, fn func(*editor) error) error {
	return st.tx(ctx, func(e *editor) error {
		e.generation++
		e.staging = true
		if err := trustIndexes(ctx, e.tx); err != nil {
			return err
		}
		if err := fn(e); err != nil {
			return err
		}
		err := e.flush(ctx)
		st.replaced = st.replaced || e.superseded
		return err
	})
}

// tx runs one of the import's transactions. SQLite has no queue for its write
// lock: a waiting process polls, at intervals that grow with the wait up to
// 100 ms. A pause of a third of the time held always spans a poll.
func (st *stage) tx(ctx context.Context, fn func(*editor) error) error {
	if !st.service.DB.Postgres {
		time.Sleep(time.Until(st.resume))
	}
	started := time.Now()
	defer func() { st.resume = time.Now().Add(min(time.Since(started)/3, 110*time.Millisecond)) }()
	return st.service.DB.Tx(ctx, func(tx *store.Tx) error {
		e, err := st.service.edit(ctx, tx, st.space, st.cause)
		if err != nil {
			return err
		}
		if e.importer != st.token {
			return errors.New("the import lost its lock, and another has started")
		}
		return fn(e)
	})
}

// sweep removes whatever is not of the current generation: the versions that a published import replaced, and all
// that an unpublished one wrote. The history names their records, in the part that was not there at the last packing.
func (st *stage) sweep(ctx context.Context) error {
	after, err := store.Value[int64](ctx, st.service.DB, `SELECT packed_event FROM record_spaces WHERE space = $1`, st.space)
	if err != nil {
		return err
	}
	for {
		events, ids, err := st.unswept(ctx, after)
		if err != nil {
			return err
		}
		if len(events) == 0 {
			break
		}
		if err := st.tx(ctx, func(e *editor) error { return e.sweep(ctx, events, slotsOf(ids)) }); err != nil {
			return err
		}
		after = events[len(events)-1]
	}
	return st.tx(ctx, func(e *editor) error {
		for _, table := range []string{"record_fields", "record_counts", "record_pending_counts", "record_imports"} {
			if _, err := e.tx.Exec(ctx, `DELETE FROM `+table+` WHERE space = $1 AND born > $2`, st.space, e.generation); err != nil {
				return err
			}
		}
		return nil
	})
}

// unswept finds the next changes that leave something to sweep, and their records. That is the slow part, and needs no lock.
func (st *stage) unswept(ctx context.Context, after int64) (events, ids []int64, err error) {
	err = st.service.snapshot(ctx, func(tx *store.Tx) error {
		found, err := store.All(ctx, tx, func(pair *[2]int64) []any { return []any{&pair[0], &pair[1]} }, `
			SELECT id, record_id FROM record_history WHERE space = $1 AND id > $2
			AND (born > `+generation+` OR EXISTS (SELECT 1 FROM records WHERE `+slotsOfEvent+` AND until < $3)) ORDER BY id LIMIT $4`,
			st.space, after, forever, batchRows)
		for _, pair := range found {
			events, ids = append(events, pair[0]), append(ids, pair[1])
		}
		return err
	})
	return events, ids, err
}

func (e *editor) sweep(ctx context.Context, events, slots []int64) error {
	if err := execOn(ctx, e.tx, `DELETE FROM records WHERE $1 NOT BETWEEN born AND until AND slot`, slots, e.generation); err != nil {
		return err
	}
	if err := execOn(ctx, e.tx, `UPDATE records SET until = $1 WHERE until < $1 AND slot`, slots, forever); err != nil {
		return err
	}
	return execOn(ctx, e.tx, `DELETE FROM record_history WHERE born > $1 AND id`, events, e.generation)
}

// retryLater answers a write that is at odds with what an import has staged and not yet
// published. It is no conflict so far, since the import may still fail.
func retryLater(format string, args ...any) error {
	err := op.Errorf(op.CodeUnavailable, format+"; try again when that has ended", args...)
	err.RetryAfter = 10 * time.Second
	return err
}

// importRuns tells whether what is staged may yet be published. What a killed import left is in nobody's way.
func (e *editor) importRuns(ctx context.Context) (bool, error) {
	if e.importer == "" || strings.HasPrefix(e.importer, sweeper) {
		return false, nil
	}
	if e.staging {
		return true, nil
	}
	return e.db.Locked(ctx, e.tx, importLock(e.space))
}

// refuseLeaving keeps a write from changing or linking to a record that the undoing of an import is deleting.
func (e *editor) refuseLeaving(ctx context.Context, r *row) error {
	if r.until == forever || e.staging {
		return nil
	}
	if runs, err := e.importRuns(ctx); err != nil || !runs {
		return err
	}
	successors, err := e.readStaged(ctx, r.object, `slot = $4`, r.slot^1)
	if err != nil || len(successors) > 0 {
		return err
	}
	return retryLater("The import that made the %s is being undone", r)
}

// refuseStagedTwins stops new records from becoming duplicates when an import is published.
func (e *editor) refuseStagedTwins(ctx context.Context, o *record.Object, probes []record.Probe) error {
	if runs, err := e.importRuns(ctx); err != nil || !runs || o.Timeline {
		return err
	}
	next := &editor{tx: e.tx, space: e.space, generation: e.generation + 1, staging: true, rows: map[int64]*row{}}
	pool, err := next.pool(ctx, o, probes)
	if err != nil {
		return err
	}
	for _, probe := range probes {
		if twin, _, _ := next.match(pool, probe); twin != nil && twin.born == next.generation {
			return retryLater("A running import is adding the %s %.60q too", o.Name, cmp.Or(probe.Values.Text(record.Name), probe.Keys.Identity))
		}
	}
	return nil
}

// settle readies PostgreSQL for searches after a large import, which autovacuum would do only later.
func (s *Service) settle(ctx context.Context) {
	if !s.DB.Postgres {
		return
	}
	if _, err := s.DB.Exec(ctx, `VACUUM (ANALYZE, SKIP_LOCKED) records`); err != nil && ctx.Err() == nil {
		slog.WarnContext(ctx, "the records were not analysed after an import", "error", err)
	}
}
