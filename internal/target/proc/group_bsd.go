//go:build unix && !linux

package proc

import "syscall"

func attributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

// killMarked does nothing here: without /proc, a descendant that left the
// process group cannot be found.
func killMarked(string) {}
