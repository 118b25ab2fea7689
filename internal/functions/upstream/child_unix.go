//go:build unix

package upstream

import (
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
)

// shellCommand runs a command line in a process group of its own. A single command takes the shell's place, so that
// its death is noticed at once and its variables are not left in the list of processes.
func shellCommand(line string) *exec.Cmd {
	if isSingle := !strings.ContainsAny(line, ";&|\n()") && !strings.HasPrefix(line, "exec "); isSingle {
		line = "exec env " + line
	}
	return inOwnGroup(exec.Command("/bin/sh", "-c", line))
}

func inOwnGroup(cmd *exec.Cmd) *exec.Cmd {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	return cmd
}

func killGroup(leader *os.Process) { _ = syscall.Kill(-leader.Pid, syscall.SIGKILL) } // it may be gone already

// killGroupAtExit ends a group even if errand is killed: a shell waits for a pipe from errand to close.
// Calling now does it at once.
func killGroupAtExit(leader *os.Process) (now func(), err error) {
	watcher := inOwnGroup(exec.Command("/bin/sh", "-c", "read -r _; kill -9 -"+strconv.Itoa(leader.Pid)))
	watcher.Env = []string{}
	pipe, err := watcher.StdinPipe()
	if err != nil {
		return nil, err
	}
	return func() { _, _ = pipe.Close(), watcher.Wait() }, watcher.Start() // its kill fails if the group is gone
}
