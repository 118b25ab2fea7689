package function

import (
	"context"
	"runtime"
	"strings"
	"testing"
	"time"
)

func TestGrowingHeapStopsAFilter(t *testing.T) {
	ctx, stop := context.WithCancelCause(t.Context())
	defer stop(nil)
	go watchHeap(ctx, stop)
	var held [][]byte
	for ctx.Err() == nil && len(held) < 100 {
		held = append(held, make([]byte, maxFilterHeap/8))
		runtime.GC()
		time.Sleep(time.Duration(len(held)) * heapCheckEvery)
	}
	if cause := context.Cause(ctx); cause == nil || !strings.Contains(cause.Error(), "more than 256 MB") {
		t.Errorf("after %d allocations: %v", len(held), cause)
	}
}
