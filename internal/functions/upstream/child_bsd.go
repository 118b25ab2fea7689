//go:build unix && !linux

package upstream

import "syscall"

// endWithParent has no means here. A child of an errand that is killed ends because its input closes.
func endWithParent(*syscall.SysProcAttr) {}
