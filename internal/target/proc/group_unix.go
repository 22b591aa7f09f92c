//go:build unix

package proc

import (
	"os/exec"
	"syscall"
)

// A group is a child and its descendants: a process group.
type group int

func startGroup(cmd *exec.Cmd) (group, error) {
	cmd.SysProcAttr = attributes()
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	return group(cmd.Process.Pid), nil
}

func (g group) terminate() { _ = syscall.Kill(-int(g), syscall.SIGTERM) }
func (g group) kill()      { _ = syscall.Kill(-int(g), syscall.SIGKILL) }
