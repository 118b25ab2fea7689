package function

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"runtime/metrics"
	"time"

	"github.com/itchyny/gojq"
)

const (
	filterTimeout    = 2 * time.Second
	maxFilterResults = 100_000
	maxFilterHeap    = 256 << 20
	heapCheckEvery   = 5 * time.Millisecond
)

var errFilterTimeout = fmt.Errorf("it ran for more than %s", filterTimeout)

// compileFilter returns nil for no program. gojq gives a program no files and no environment.
func compileFilter(program string) (*gojq.Code, error) {
	if program == "" {
		return nil, nil //nolint:nilnil // no filter is not a failure
	}
	query, err := gojq.Parse(program)
	if err != nil {
		return nil, err
	}
	return gojq.Compile(query)
}

// applyFilter returns the program's one result, or a list when it has none or several.
// Like jq, it runs the program on each JSON value of the body.
func applyFilter(ctx context.Context, code *gojq.Code, body []byte) ([]byte, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, filterTimeout, errFilterTimeout)
	defer cancel()
	ctx, stop := context.WithCancelCause(ctx)
	watch := time.AfterFunc(heapCheckEvery, func() { watchHeap(ctx, stop) }) // most filters end before it starts
	defer watch.Stop()
	defer stop(nil)
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.UseNumber()
	results := []any{}
	for {
		var input any
		err := decoder.Decode(&input)
		switch {
		case errors.Is(err, io.EOF) && len(results) == 1:
			return gojq.Marshal(results[0])
		case errors.Is(err, io.EOF):
			return gojq.Marshal(results)
		case err != nil:
			return nil, errors.New("the reply is not JSON")
		}
		if results, err = appendResults(results, code.RunWithContext(ctx, input)); err != nil {
			return nil, cmp.Or(context.Cause(ctx), err)
		}
	}
}

// watchHeap stops a program under which the heap keeps growing. gojq has no limit of its own, and Go counts only the whole heap.
func watchHeap(ctx context.Context, stop context.CancelCauseFunc) {
	heap := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(heap)
	for most := heap[0].Value.Uint64() + maxFilterHeap; ctx.Err() == nil; time.Sleep(heapCheckEvery) {
		if metrics.Read(heap); heap[0].Value.Uint64() > most {
			stop(fmt.Errorf("it needs more than %d MB", maxFilterHeap>>20))
		}
	}
}

func appendResults(results []any, run gojq.Iter) ([]any, error) {
	for result, more := run.Next(); more; result, more = run.Next() {
		if err, failed := result.(error); failed {
			return nil, err
		}
		if results = append(results, result); len(results) > maxFilterResults {
			return nil, fmt.Errorf("it gave more than %d results", maxFilterResults)
		}
	}
	return results, nil
}
