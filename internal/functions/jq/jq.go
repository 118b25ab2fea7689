// Package jq runs the jq programs that filter functions' replies. Nobody has vouched for them, so each runs in a
// worker process with limits of time and memory, and has no files and no environment.
package jq

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"runtime"
	"time"

	"github.com/itchyny/gojq"

	"errand/internal/base/worker"
)

const (
	maxProgram      = 10_000
	maxOutput       = 16 << 20
	maxKeptPrograms = 100
)

// Worker is the pool of processes that run programs.
var Worker = worker.New("jq", worker.Limits{Time: 2 * time.Second, Memory: 256 << 20, Processes: max(4, runtime.GOMAXPROCS(0))}, compiled{}.run)

type job struct {
	Program string
	Input   []byte
}

// Run returns the program's one result, or a list when it has none or several.
// Like jq, it runs the program on each JSON value of the input.
func Run(ctx context.Context, program string, input []byte) ([]byte, error) {
	return Worker.Run(ctx, job{program, input})
}

// Check tells what is wrong with a program, without running it.
func Check(program string) error {
	_, err := compile(program)
	return err
}

func compile(program string) (*gojq.Code, error) {
	if len(program) > maxProgram {
		return nil, fmt.Errorf("it has more than %d bytes", maxProgram)
	}
	query, err := gojq.Parse(program)
	if err != nil {
		return nil, err
	}
	return gojq.Compile(query)
}

// compiled keeps a worker's programs by their text.
type compiled map[string]*gojq.Code

func (c compiled) run(j job) ([]byte, error) {
	if c[j.Program] == nil {
		code, err := compile(j.Program)
		if err != nil {
			return nil, err
		}
		if len(c) == maxKeptPrograms {
			clear(c)
		}
		c[j.Program] = code
	}
	output, err := evaluate(c[j.Program], j.Input)
	if len(output) > maxOutput {
		return nil, fmt.Errorf("its result has more than %d MB", maxOutput>>20)
	}
	return output, err
}

func evaluate(code *gojq.Code, input []byte) ([]byte, error) {
	decoder := json.NewDecoder(bytes.NewReader(input))
	decoder.UseNumber()
	results := []any{}
	for {
		var value any
		switch err := decoder.Decode(&value); {
		case errors.Is(err, io.EOF) && len(results) == 1:
			return gojq.Marshal(results[0])
		case errors.Is(err, io.EOF):
			return gojq.Marshal(results)
		case err != nil:
			return nil, errors.New("the reply is not JSON")
		}
		run := code.Run(value)
		for result, more := run.Next(); more; result, more = run.Next() {
			if err, failed := result.(error); failed {
				return nil, err
			}
			results = append(results, result)
		}
	}
}
