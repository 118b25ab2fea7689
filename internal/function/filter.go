package function

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/itchyny/gojq"
)

const (
	filterTimeout    = 2 * time.Second
	maxFilterResults = 100_000
)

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
func applyFilter(ctx context.Context, code *gojq.Code, body []byte) ([]byte, error) {
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.UseNumber()
	var input any
	if err := decoder.Decode(&input); err != nil {
		return nil, errors.New("the reply is not JSON")
	}
	ctx, cancel := context.WithTimeoutCause(ctx, filterTimeout, fmt.Errorf("it ran for more than %s", filterTimeout))
	defer cancel()
	results := []any{}
	for run := code.RunWithContext(ctx, input); ; {
		result, more := run.Next()
		if !more {
			break
		}
		if err, failed := result.(error); failed {
			return nil, cmp.Or(context.Cause(ctx), err)
		}
		if results = append(results, result); len(results) > maxFilterResults {
			return nil, fmt.Errorf("it gave more than %d results", maxFilterResults)
		}
	}
	if len(results) == 1 {
		return gojq.Marshal(results[0])
	}
	return gojq.Marshal(results)
}
