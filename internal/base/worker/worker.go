// Package worker runs work that nobody has vouched for in child processes, within limits of time and memory.
//
// A jq program or a damaged PDF can take gigabytes, overflow the stack or never end, and Go can stop none of that
// inside a process. A [Pool] therefore sends each job to a copy of this executable, started with the hidden command
// "errand worker NAME". Start reading at [Pool.Run]; child.go is the other side of the pipe.
package worker

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"errand/internal/base/fair"
	"errand/internal/base/memory"
)

// idleFor is how long a process waits for another job before it is stopped.
const idleFor = time.Minute

// Limits bound the jobs of one pool.
type Limits struct {
	// Time and Memory, in bytes, are for one job.
	Time   time.Duration
	Memory uint64
	// Processes is how many jobs run at once. They are shared fairly between tenants.
	Processes int
}

// Pool runs one kind of job. In and Out travel as gob.
type Pool[In, Out any] struct {
	name   string
	limits Limits
	do     func(In) (Out, error)
	slots  *fair.Pool[int64]

	mu   sync.Mutex
	idle []*process
}

// New makes a pool whose processes call do. It must also be given to [Main]. No process starts before the first job.
func New[In, Out any](name string, limits Limits, do func(In) (Out, error)) *Pool[In, Out] {
	return &Pool[In, Out]{name: name, limits: limits, do: do, slots: fair.New[int64](int64(limits.Processes))}
}

// result is a job's outcome on the pipe.
type result[Out any] struct {
	Value   Out
	Problem string
}

// Run does one job, which must have no effect beyond its result. The job is stopped when ctx ends.
// Errors read as the end of a sentence about the job: "it ran for more than 2s".
func (p *Pool[In, Out]) Run(ctx context.Context, in In) (out Out, err error) {
	tenant := memory.Tenant(ctx)
	if err := p.slots.Acquire(ctx, tenant, 1); err != nil {
		return out, err
	}
	defer p.slots.Release(tenant, 1)
	if child := p.takeIdle(); child != nil {
		out, err = p.runIn(ctx, child, in)
		if !errors.Is(err, errEnded) { // otherwise it may have been killed while it was idle
			return out, err
		}
	}
	child, err := start(p.name)
	if err != nil {
		return out, fmt.Errorf("its process did not start: %w", err)
	}
	return p.runIn(ctx, child, in)
}

var errEnded = errors.New("its process ended")

func (p *Pool[In, Out]) runIn(ctx context.Context, child *process, in In) (out Out, err error) {
	var r result[Out]
	keepAlive := context.AfterFunc(ctx, child.kill)
	answered := child.jobs.Encode(in) == nil && child.results.Decode(&r) == nil
	if cancelled := !keepAlive(); cancelled || !answered {
		return out, p.explain(ctx, child.stop())
	}
	p.keepIdle(child)
	if r.Problem != "" {
		return out, errors.New(r.Problem)
	}
	return r.Value, nil
}

func (p *Pool[In, Out]) explain(ctx context.Context, exitCode int) error {
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case exitCode == exitOutOfTime:
		return fmt.Errorf("it ran for more than %s", p.limits.Time)
	case exitCode == exitOutOfMemory:
		return fmt.Errorf("it needs more than %d MB", p.limits.Memory>>20)
	}
	return fmt.Errorf("%w with code %d", errEnded, exitCode)
}

// takeIdle returns the process that was used last, so that the others run out their idle time. It may return nil.
func (p *Pool[In, Out]) takeIdle() *process {
	p.mu.Lock()
	defer p.mu.Unlock()
	for len(p.idle) > 0 {
		child := p.idle[len(p.idle)-1]
		p.idle = p.idle[:len(p.idle)-1]
		if child.expiry.Stop() {
			return child
		}
	}
	return nil
}

func (p *Pool[In, Out]) keepIdle(child *process) {
	p.mu.Lock()
	defer p.mu.Unlock()
	child.expiry = time.AfterFunc(idleFor, func() { child.stop() })
	p.idle = append(p.idle, child)
}
