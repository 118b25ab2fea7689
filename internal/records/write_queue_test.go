package records_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"errand/internal/app/apptest"
	"errand/internal/core/op"
	"errand/internal/core/store"
	"errand/internal/records"
	"errand/internal/records/record"
)

// Writes that wait together share a transaction, and those that are refused take nothing from the others.
func TestWritesAtOnceEachGetTheirOwnAnswer(t *testing.T) {
	t.Parallel()
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		const names, tries = 20, 3
		counter := path("companies", create(s.Client, "companies", object{"name": "Counter", "employees": 0}))
		var created [names][tries]apptest.Reply
		var swapped [names]apptest.Reply
		var callers sync.WaitGroup
		err := s.DB.Tx(t.Context(), func(tx *store.Tx) error { // the first write waits for this, and the others for it
			_, err := tx.Exec(t.Context(), `UPDATE record_spaces SET revision = revision`)
			for n := range names {
				for try := range tries {
					callers.Go(func() {
						created[n][try] = s.Post("/companies", object{"fields": object{"name": fmt.Sprint("Firm ", n)}})
					})
				}
				callers.Go(func() {
					swapped[n] = s.Do("PATCH", counter, object{"fields": object{"employees": n + 1}, "expected": object{"employees": 0}})
				})
			}
			return err
		})
		if callers.Wait(); err != nil {
			t.Fatal(err)
		}
		winners := 0
		for n := range names {
			stored := s.Call("search_companies", object{"filter": []object{{"field": "name", "value": fmt.Sprint("Firm ", n)}}}).Has("total", "1")
			for _, reply := range created[n] {
				if reply.Status == http.StatusCreated {
					winners++
					reply.Has("id", stored.Get("companies.0.id").Raw)
				} else {
					reply.Refused(http.StatusConflict, "The company "+stored.Get("companies.0.id").Raw+" has")
				}
			}
			if swapped[n].Status == http.StatusOK {
				winners++
				s.Get(counter).Has("employees", fmt.Sprint(n+1))
			} else {
				swapped[n].Refused(http.StatusConflict, "has changed since")
			}
		}
		if winners != names+1 {
			t.Errorf("%d writes succeeded, want %d", winners, names+1)
		}
		s.Get("/companies?query=f").Has("total", fmt.Sprint(names))
		s.Get(counter+"/history").Has("total", "2")
	})
}

// An impatient context ends soon after it has been consulted some times, and so at any step of a write, however busy the machine is.
type impatient struct {
	context.Context //nolint:containedctx // it is one
	hangUp          func()
	delay           time.Duration
	left            atomic.Int64
}

func (c *impatient) Done() <-chan struct{} {
	if c.left.Add(-1) == 0 {
		time.AfterFunc(c.delay, c.hangUp)
	}
	return c.Context.Done()
}

func TestCallersWhoHangUpTakeNothingFromTheOthers(t *testing.T) {
	t.Parallel()
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		const callers, writes = 8, 15
		operator := s.Operator("default")
		var created atomic.Int64
		var all sync.WaitGroup
		for caller := range callers {
			all.Go(func() {
				r, patient := rand.New(rand.NewPCG(11, uint64(caller))), caller%2 == 0
				for n := range writes {
					ctx := &impatient{delay: time.Duration(r.IntN(300)) * time.Microsecond}
					ctx.Context, ctx.hangUp = context.WithCancel(t.Context())
					if !patient {
						ctx.left.Store(1 + r.Int64N(20))
					}
					_, err := op.Send(ctx, s.Gate, records.CreateOp(record.Company), &op.Request{
						Caller: operator, Via: op.ViaCLI, Input: fmt.Appendf(nil, `{"fields":{"name":"Firm %d-%d"}}`, caller, n),
					})
					if ctx.hangUp(); err == nil {
						created.Add(1)
					} else if patient {
						t.Errorf("a caller who waited got %v", err)
					}
				}
			})
		}
		all.Wait()
		stored := s.Get("/companies").Get("total").Int()
		if stored < created.Load() {
			t.Errorf("%d companies are stored, and %d were confirmed", stored, created.Load())
		}
		wantStored(t, s, int(stored))
	})
}
