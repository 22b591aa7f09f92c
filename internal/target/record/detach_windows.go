package record

import "syscall"

// detached keeps a process from the Ctrl-C that goes to our console.
func detached() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}
