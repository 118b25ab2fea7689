// Package jq runs jq programs that nobody has vouched for.
//
// One step of a program can take gigabytes, overflow the stack or never end, and Go can stop none of that inside a
// process. So programs run in workers: copies of this executable, which exit when a program passes a limit.
package jq

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"time"

	"github.com/itchyny/gojq"
)

// The limits of one run.
const (
	maxProgram = 10_000
	maxTime    = 2 * time.Second
	maxMemory  = 256 << 20
	maxOutput  = 16 << 20
)

// idleFor is how long a worker waits for more work.
const idleFor = time.Minute

// Check tells what is wrong with a program, without running it.
func Check(program string) error {
	_, err := compile(program)
	return err
}

// compile gives a program no files and no environment.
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

// What a worker reads and writes.
type (
	request struct {
		Program string
		Input   []byte
	}
	response struct {
		Output  []byte
		Problem string
	}
)

type job struct {
	request
	done chan response
}

var (
	// jobs reaches a worker that is free.
	jobs = make(chan job)
	// working holds a token for each worker, and so bounds the memory of all programs together.
	working = make(chan struct{}, max(4, runtime.GOMAXPROCS(0)))
)

// Run returns the program's one result, or a list when it has none or several.
// Like jq, it runs the program on each JSON value of the input.
func Run(ctx context.Context, program string, input []byte) ([]byte, error) {
	j := job{request{program, input}, make(chan response, 1)}
	select {
	case jobs <- j:
	default:
		select {
		case jobs <- j:
		case working <- struct{}{}:
			go supervise(j)
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	r := <-j.done
	if r.Problem != "" {
		return nil, errors.New(r.Problem)
	}
	return r.Output, nil
}

// supervise keeps a worker for as long as there are jobs.
func supervise(j job) {
	var w worker
	defer func() {
		_ = w.stop() // it has answered every job
		<-working
	}()
	for {
		j.done <- w.run(j.request)
		select {
		case j = <-jobs:
		case <-time.After(idleFor):
			return
		}
	}
}

// worker is a process that is started when it is needed.
type worker struct {
	process   *exec.Cmd
	requests  *gob.Encoder
	responses *gob.Decoder
}

func (w *worker) run(r request) (answer response) {
	reused := w.process != nil
	if !reused {
		if err := w.start(); err != nil {
			return response{Problem: "its process did not start: " + err.Error()}
		}
	}
	if w.requests.Encode(r) == nil && w.responses.Decode(&answer) == nil {
		return answer
	}
	err := w.stop()
	switch exit, _ := errors.AsType[*exec.ExitError](err); {
	case exit != nil && exit.ExitCode() == exitOutOfTime:
		return response{Problem: fmt.Sprintf("it ran for more than %s", maxTime)}
	case exit != nil && exit.ExitCode() == exitOutOfMemory:
		return response{Problem: fmt.Sprintf("it needs more than %d MB", maxMemory>>20)}
	case reused: // it may have been killed while idle, and a program has no effects to repeat
		return w.run(r)
	}
	return response{Problem: fmt.Sprintf("its process ended: %v", err)}
}

func (w *worker) start() error {
	self, err := os.Executable()
	if runtime.GOOS == "linux" {
		self, err = "/proc/self/exe", nil // which is still this program after an upgrade has replaced the file
	}
	// Its watchdog needs a thread of its own. Of the environment, which holds keys, it gets only the time zone.
	process := &exec.Cmd{Path: self, Args: []string{workerName}, Env: []string{"GOMAXPROCS=2"}}
	if zone, set := os.LookupEnv("TZ"); set {
		process.Env = append(process.Env, "TZ="+zone)
	}
	in, inErr := process.StdinPipe()
	out, outErr := process.StdoutPipe()
	if err = errors.Join(err, inErr, outErr); err == nil {
		err = process.Start()
	}
	if err == nil {
		*w = worker{process, gob.NewEncoder(in), gob.NewDecoder(out)}
	}
	return err
}

// stop returns how the process ended.
func (w *worker) stop() error {
	process := w.process
	if *w = (worker{}); process == nil {
		return nil
	}
	_ = process.Process.Kill() // it may have exited
	return process.Wait()
}
