package records

import (
	"errors"
	"strings"
	"testing"

	"errand/internal/core/op"
	"errand/internal/core/store"
	"errand/internal/core/store/storetest"
	"errand/internal/records/record"
)

// No request is known to panic, so this test fills the queue itself.
func TestAPanicFailsOnlyItsOwnWrite(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, db *store.DB) {
		s, caller := &Service{DB: db}, new(op.Caller)
		create := func(e *editor) error {
			_, err := e.create(t.Context(), record.Company, record.Values{record.Name: "Acme"})
			return err
		}
		before := &queuedWrite{ctx: t.Context(), fn: create, done: make(chan error, 1)}
		broken := &queuedWrite{ctx: t.Context(), fn: func(e *editor) error { panic(create(e) == nil) }, done: make(chan error, 1)}
		s.queue(caller.Space).waiting = []*queuedWrite{before, broken}
		if err := errors.Join(s.writeShared(t.Context(), caller, create), <-before.done); err != nil {
			t.Errorf("the other writes gave %v", err)
		}
		if err := <-broken.done; err == nil || !strings.Contains(err.Error(), "panic") {
			t.Errorf("the write that panicked gave %v", err)
		}
		if n, err := store.Value[int](t.Context(), db, `SELECT count(*) FROM records`); n != 2 {
			t.Errorf("%d records are stored (%v), want 2", n, err)
		}
	})
}
