// Package proctest runs real server processes, for the tests and benchmarks that kill or measure them.
package proctest

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"errand/internal/app/apptest"
	"errand/internal/core/store/storetest"
)

// Process is a program that listens on a loopback port of its own.
type Process struct {
	Addr string

	tb      testing.TB
	command func(addr string) *exec.Cmd
	log     string
	running *exec.Cmd
	exited  chan error
}

// Run starts what command returns, and kills it when the test ends.
func Run(tb testing.TB, command func(addr string) *exec.Cmd) *Process {
	tb.Helper()
	p := &Process{tb: tb, command: command, log: filepath.Join(tb.TempDir(), "log")}
	port, err := storetest.FreePort()
	p.check(err)
	p.Addr = fmt.Sprint("127.0.0.1:", port)
	tb.Cleanup(func() {
		p.Kill()
		if log := p.Log(); tb.Failed() {
			tb.Logf("the end of the log of %s:\n%s", p.Addr, log[max(0, len(log)-4000):])
		}
	})
	p.Start()
	return p
}

func (p *Process) check(err error) {
	p.tb.Helper()
	if err != nil {
		p.tb.Fatal(err)
	}
}

// Start starts a stopped process again, on the same port, and waits until it listens.
func (p *Process) Start() {
	p.tb.Helper()
	log, err := os.OpenFile(p.log, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	p.check(err)
	defer log.Close()
	command, exited := p.command(p.Addr), make(chan error, 1)
	command.Stdout, command.Stderr = log, log
	p.check(command.Start())
	go func() { exited <- command.Wait() }()
	p.running, p.exited = command, exited
	apptest.Eventually(p.tb, p.Addr+" listens", func() bool {
		if len(exited) > 0 {
			p.tb.Fatalf("%s ended at its start", command.Path)
		}
		conn, err := net.Dial("tcp", p.Addr)
		return err == nil && conn.Close() == nil
	})
}

// Kill ends the process with no warning.
func (p *Process) Kill() { _ = p.signal(os.Kill) }

// Stop asks the process to end, and returns how it did.
func (p *Process) Stop() error { return p.signal(syscall.SIGTERM) }

func (p *Process) signal(signal os.Signal) error {
	if p.running == nil {
		return errors.New("the process is not running")
	}
	_ = p.running.Process.Signal(signal) // it may have ended by itself, which Wait reports
	p.running = nil
	return <-p.exited
}

// Log is all that the process has printed, over all its starts.
func (p *Process) Log() string {
	log, _ := os.ReadFile(p.log)
	return string(log)
}

// Pid is the running process's id.
func (p *Process) Pid() int { return p.running.Process.Pid }

func (p *Process) proc(file string) string {
	p.tb.Helper()
	data, err := os.ReadFile(fmt.Sprintf("/proc/%d/%s", p.Pid(), file))
	if err != nil {
		p.tb.Skip("measuring a process needs Linux: ", err)
	}
	return string(data)
}

// CPU is the time that the process has used, in user and system mode.
func (p *Process) CPU() time.Duration {
	p.tb.Helper()
	stat := p.proc("stat")
	fields := strings.Fields(stat[strings.LastIndex(stat, ")"):])
	user, _ := strconv.Atoi(fields[12])
	system, _ := strconv.Atoi(fields[13])
	return time.Duration(user+system) * 10 * time.Millisecond
}

// Megabytes is the process's resident memory.
func (p *Process) Megabytes() float64 {
	p.tb.Helper()
	_, line, _ := strings.Cut(p.proc("status"), "VmRSS:")
	kilobytes, _ := strconv.ParseFloat(strings.Fields(line)[0], 64)
	return kilobytes / 1024
}
