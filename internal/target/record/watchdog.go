package record

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/agentkit/agentkit/internal/target/proc"
	"github.com/agentkit/agentkit/internal/target/tempdir"
)

const (
	// markVar holds the recording's folder in each process of the agent, so that they can be found.
	markVar = "AGENTKIT_RECORDING"
	// watchVar holds the same folder in the watchdog.
	watchVar = "AGENTKIT_WATCHDOG"
)

// A watchdog is a second agentkit process that ends the agent if the first is killed. The agent
// needs the terminal, so it cannot get a process group of its own as a server does.
type watchdog struct {
	cmd *exec.Cmd
	// stdin closes when this process ends, however that happens.
	stdin io.WriteCloser
}

func startWatchdog(dir string) (*watchdog, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(self, "record")
	cmd.Env = append(os.Environ(), watchVar+"="+dir)
	cmd.SysProcAttr = detached()
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	return &watchdog{cmd, stdin}, cmd.Start()
}

func (w *watchdog) watch(agent *os.Process) {
	_, _ = fmt.Fprintln(w.stdin, agent.Pid) // without a watchdog, the recording is still good
}

// dismiss ends the watchdog before it does anything.
func (w *watchdog) dismiss() {
	_ = w.cmd.Process.Kill()
	_ = w.cmd.Wait() // it says that it was killed
}

// IsWatchdog reports whether this process was started to call [Watch].
func IsWatchdog() bool { return os.Getenv(watchVar) != "" }

// Watch waits until the agentkit that started this process is gone. Then it kills the
// agent, and removes the recording's folder.
func Watch() error {
	dir := os.Getenv(watchVar)
	if !strings.HasPrefix(filepath.Base(dir), tempdir.Prefix) {
		return errors.New(watchVar + " is for agentkit's own use; unset it")
	}
	var pid int
	_, err := fmt.Fscanln(os.Stdin, &pid)
	if err == nil {
		// Holding the process from now on keeps another that gets its id from being killed.
		agent, err := os.FindProcess(pid)
		_, _ = io.Copy(io.Discard, os.Stdin)
		if err == nil {
			_ = agent.Kill() // it may have ended
		}
	}
	killAgent(dir)
	return os.RemoveAll(dir)
}

// killAgent kills what is left of the agent's processes.
func killAgent(dir string) { proc.KillByVariable(markVar, dir) }
