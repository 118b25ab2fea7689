package fair_test

import (
	"context"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"errand/internal/base/fair"
)

func TestBusyTenantsLeaveRoomForANewOne(t *testing.T) {
	pool, taken := fair.New[string](32), map[string]int{}
	for _, tenant := range []string{"first", "second", "third"} {
		for pool.TryAcquire(tenant, 1) {
			taken[tenant]++
		}
	}
	if taken["first"] != 24 || taken["second"] != 6 || taken["third"] != 1 {
		t.Errorf("got %v", taken)
	}
}

func TestTenantsTakeTurnsAtASingleSlot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pool, order := fair.New[rune](1), make(chan rune, 6)
		pool.TryAcquire('x', 1)
		for _, tenant := range "aaaabb" {
			go func() {
				_ = pool.Acquire(t.Context(), tenant, 1)
				order <- tenant
				pool.Release(tenant, 1)
			}()
			synctest.Wait()
		}
		pool.Release('x', 1)
		for i, want := range "ababaa" {
			if got := <-order; got != want {
				t.Errorf("turn %d went to %c", i, got)
			}
		}
	})
}

func TestNothingIsOverdrawnOrLeaked(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const capacity = 20
		pool, random := fair.New[int](capacity), rand.New(rand.NewPCG(1, 2))
		var inUse atomic.Int64
		var callers sync.WaitGroup
		for range 500 {
			tenant, amount, patience := random.IntN(4), 1+random.Int64N(capacity), time.Duration(random.IntN(300))*time.Second
			callers.Go(func() {
				ctx, cancel := context.WithTimeout(t.Context(), patience)
				defer cancel()
				if pool.Acquire(ctx, tenant, amount) != nil {
					return
				}
				if inUse.Add(amount) > capacity {
					t.Error("more is in use than there is")
				}
				time.Sleep(time.Second)
				inUse.Add(-amount)
				pool.Release(tenant, amount)
			})
		}
		callers.Wait()
		if !pool.TryAcquire(0, capacity) {
			t.Error("a part was never given back")
		}
	})
}
