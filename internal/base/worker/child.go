package worker

import (
	"encoding/gob"
	"fmt"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const commandName = "worker"

// How a child says which limit a job passed. The runtime's own crashes exit with 2.
const (
	exitOutOfTime = 3 + iota
	exitOutOfMemory
)

const (
	// watchEvery is short enough to notice a large allocation before the job has filled it.
	watchEvery = 2 * time.Millisecond
	// maxProblemLength bounds an error, which may quote the job's input.
	maxProblemLength = 300
)

// Kind is a Pool of any types.
type Kind interface {
	kindName() string
	serve()
}

// served names the pools that this executable can be a child of.
var served = map[string]bool{}

// Main is the hidden command. Call it first in main, and in the TestMain of tests that run jobs. In a process that was
// started as "errand worker NAME" it serves that pool and exits; in any other it returns at once.
func Main(kinds ...Kind) {
	for _, kind := range kinds {
		served[kind.kindName()] = true
		if len(os.Args) == 3 && os.Args[1] == commandName && os.Args[2] == kind.kindName() {
			kind.serve()
			os.Exit(0)
		}
	}
}

func (p *Pool[In, Out]) kindName() string { return p.name }

// serve answers jobs until the parent has gone.
func (p *Pool[In, Out]) serve() {
	debug.SetMemoryLimit(int64(p.limits.Memory / 8 * 7)) // so that garbage is not held against a job
	jobs, results := gob.NewDecoder(os.Stdin), gob.NewEncoder(os.Stdout)
	os.Stdout = os.Stderr // a library that prints must not write into the results
	for {
		var in In
		if jobs.Decode(&in) != nil || results.Encode(p.answer(in)) != nil {
			return
		}
		if memoryUsed() > p.limits.Memory/8 {
			debug.FreeOSMemory()
		}
	}
}

func (p *Pool[In, Out]) answer(in In) result[Out] {
	done := make(chan struct{})
	defer close(done)
	defer time.AfterFunc(watchEvery, func() { p.limits.enforce(done) }).Stop() // most jobs end before it starts
	out, err := p.do(in)
	if err != nil {
		return result[Out]{Problem: fmt.Sprintf("%.*s", maxProblemLength, err)}
	}
	return result[Out]{Value: out}
}

// enforce ends the process if it passes a limit before the job is done.
func (l Limits) enforce(done <-chan struct{}) {
	deadline := time.After(l.Time)
	for memoryUsed() <= l.Memory {
		select {
		case <-done:
			return
		case <-deadline:
			os.Exit(exitOutOfTime)
		case <-time.After(watchEvery):
		}
	}
	os.Exit(exitOutOfMemory)
}

func memoryUsed() uint64 {
	used := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}, {Name: "/memory/classes/heap/stacks:bytes"}}
	metrics.Read(used)
	return used[0].Value.Uint64() + used[1].Value.Uint64()
}
