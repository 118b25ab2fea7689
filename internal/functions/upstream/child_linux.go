package upstream

import "syscall"

// endWithParent also covers an errand that is killed.
func endWithParent(attributes *syscall.SysProcAttr) { attributes.Pdeathsig = syscall.SIGKILL }
