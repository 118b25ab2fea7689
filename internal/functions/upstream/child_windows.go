package upstream

import (
	"os"
	"os/exec"
	"syscall"
)

func shellCommand(line string) *exec.Cmd {
	cmd := exec.Command("cmd.exe")
	cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: `cmd.exe /S /C "` + line + `"`}
	return cmd
}

func killGroup(leader *os.Process) { _ = leader.Kill() } // it may be gone already

// killGroupAtExit has no means here. A child of an errand that is killed ends because its input closes.
func killGroupAtExit(*os.Process) (now func(), err error) { return func() {}, nil }
