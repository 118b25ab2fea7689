package worker

import (
	"context"
	"errors"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"errand/internal/base/memory"
)

var pool = New("test", Limits{Time: time.Hour, Memory: 1 << 30, Processes: 2}, func(job string) (int, error) {
	switch job {
	case "hang":
		time.Sleep(time.Hour)
	case "crash":
		panic("crash")
	case "fail":
		return 0, errors.New("it failed")
	}
	return os.Getpid(), nil
})

func TestMain(m *testing.M) {
	Main(pool)
	m.Run()
}

func pid(ctx context.Context, t *testing.T) int {
	t.Helper()
	id, err := pool.Run(ctx, "")
	if err != nil {
		t.Fatal(err)
	}
	return id
}

func TestAProcessIsReusedUntilItDies(t *testing.T) {
	first := pid(t.Context(), t)
	if _, err := pool.Run(t.Context(), "fail"); err == nil || err.Error() != "it failed" {
		t.Errorf("got %v", err)
	}
	if second := pid(t.Context(), t); second != first || first == os.Getpid() {
		t.Errorf("jobs ran in %d and %d", first, second)
	}
	pool.idle[len(pool.idle)-1].kill()
	if pid(t.Context(), t) == first {
		t.Error("a killed process answered")
	}
	if _, err := pool.Run(t.Context(), "crash"); !errors.Is(err, errEnded) {
		t.Errorf("got %v", err)
	}
}

func TestOneTenantCannotTakeEveryProcess(t *testing.T) {
	budget := memory.New(1)
	busy, leave := context.WithCancel(budget.For(t.Context(), 1))
	var jobs sync.WaitGroup
	for range 4 {
		jobs.Go(func() {
			if _, err := pool.Run(busy, "hang"); !errors.Is(err, context.Canceled) {
				t.Errorf("a job whose caller left gave %v", err)
			}
		})
	}
	for range 20 {
		pid(budget.For(t.Context(), 2), t)
	}
	leave()
	jobs.Wait()
}

func TestAPoolThatMainDoesNotServeStartsNothing(t *testing.T) {
	_, err := New("other", pool.limits, pool.do).Run(t.Context(), "")
	if err == nil || !strings.Contains(err.Error(), "worker.Main") {
		t.Errorf("got %v", err)
	}
}
