package worker

import (
	"encoding/gob"
	"errors"
	"os"
	"os/exec"
	"runtime"
	"time"
)

// process is the parent's end of a running child.
type process struct {
	command *exec.Cmd
	jobs    *gob.Encoder
	results *gob.Decoder
	expiry  *time.Timer // set while it is idle
}

func start(name string) (*process, error) {
	if !served[name] { // a test binary would run its tests again, without end
		return nil, errors.New("this program did not give the pool to worker.Main")
	}
	self, err := os.Executable()
	if runtime.GOOS == "linux" {
		self, err = "/proc/self/exe", nil // which is still this program after an upgrade has replaced the file
	}
	// Its watchdog needs a thread of its own. Of the environment, which holds keys, it gets only the time zone.
	command := &exec.Cmd{Path: self, Args: []string{"errand", commandName, name}, Env: []string{"GOMAXPROCS=2"}}
	if zone, set := os.LookupEnv("TZ"); set {
		command.Env = append(command.Env, "TZ="+zone)
	}
	in, inErr := command.StdinPipe()
	out, outErr := command.StdoutPipe()
	if err := errors.Join(err, inErr, outErr); err != nil {
		return nil, err
	}
	return &process{command: command, jobs: gob.NewEncoder(in), results: gob.NewDecoder(out)}, command.Start()
}

func (p *process) kill() { _ = p.command.Process.Kill() } // it may have exited

func (p *process) stop() (exitCode int) {
	p.kill()
	_ = p.command.Wait() // the exit code says the same
	return p.command.ProcessState.ExitCode()
}
