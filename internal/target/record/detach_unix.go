//go:build unix

package record

import "syscall"

// detached keeps a process from the signals that go to our process group or terminal.
func detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }
