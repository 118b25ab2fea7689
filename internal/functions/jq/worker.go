package jq

import (
	"bytes"
	"encoding/gob"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"github.com/itchyny/gojq"
)

// workerName, as the name that a process is started under, makes it a worker.
const workerName = "errand-jq"

// How a worker says which limit a program passed. The runtime's own crashes exit with 2.
const (
	exitOutOfTime = 3 + iota
	exitOutOfMemory
)

const (
	watchEvery       = 2 * time.Millisecond
	maxKeptPrograms  = 100
	maxProblemLength = 300
)

// Any executable that can call Run must be able to be a worker, a test's too.
func init() {
	if len(os.Args) == 1 && os.Args[0] == workerName {
		go work()
		select {}
	}
}

// work answers requests until the server has gone.
func work() {
	debug.SetMemoryLimit(maxMemory * 7 / 8) // so that garbage is not held against a program
	requests, responses := gob.NewDecoder(os.Stdin), gob.NewEncoder(os.Stdout)
	programs := compiled{}
	for {
		var r request
		if requests.Decode(&r) != nil || responses.Encode(programs.answer(r)) != nil {
			os.Exit(0)
		}
		if memoryUsed() > maxMemory/8 {
			debug.FreeOSMemory()
		}
	}
}

// compiled keeps programs by their text.
type compiled map[string]*gojq.Code

func (c compiled) answer(r request) response {
	done := make(chan struct{})
	defer close(done)
	defer time.AfterFunc(watchEvery, func() { watch(done) }).Stop() // most programs end before it starts
	var output []byte
	code, err := c.get(r.Program)
	if err == nil {
		output, err = evaluate(code, r.Input)
	}
	switch {
	case err != nil:
		return response{Problem: fmt.Sprintf("%.*s", maxProblemLength, err)}
	case len(output) > maxOutput:
		return response{Problem: fmt.Sprintf("its result has more than %d MB", maxOutput>>20)}
	}
	return response{Output: output}
}

func (c compiled) get(program string) (code *gojq.Code, err error) {
	if code = c[program]; code == nil {
		if len(c) == maxKeptPrograms {
			clear(c)
		}
		code, err = compile(program)
		c[program] = code
	}
	return code, err
}

// watch ends the process at a limit. Memory counts when it is allocated, before a step has had the time to fill it.
func watch(done <-chan struct{}) {
	for deadline := time.After(maxTime); ; {
		if memoryUsed() > maxMemory {
			os.Exit(exitOutOfMemory)
		}
		select {
		case <-done:
			return
		case <-deadline:
			os.Exit(exitOutOfTime)
		case <-time.After(watchEvery):
		}
	}
}

func memoryUsed() uint64 {
	used := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}, {Name: "/memory/classes/heap/stacks:bytes"}}
	metrics.Read(used)
	return used[0].Value.Uint64() + used[1].Value.Uint64()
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
