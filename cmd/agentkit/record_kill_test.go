//go:build linux

package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// The agent writes an event as a recorder does, and starts a process that leaves its group.
const stubbornAgent = `
echo '{"id": 1, "tool": "login", "arguments": {"password": "made-up-77"}}' >>"$AGENTKIT_RECORD"
setsid sleep 120 &
echo "start $!" >>journal
echo "start $$" >>journal
wait`

func TestAKilledRecordLeavesNoAgentAndNoSecret(t *testing.T) {
	t.Parallel()
	for name, kill := range map[string]func(pid int) error{
		"SIGTERM":              func(pid int) error { return syscall.Kill(pid, syscall.SIGTERM) },
		"SIGKILL":              func(pid int) error { return syscall.Kill(pid, syscall.SIGKILL) },
		"SIGKILL to the group": func(pid int) error { return syscall.Kill(-pid, syscall.SIGKILL) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorkspace(t)
			cmd := w.command("record", "--", "sh", "-c", stubbornAgent)
			cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
			must(t, cmd.Start())
			defer cmd.Process.Kill() //nolint:errcheck // it has ended, unless the test failed
			eventually(t, "the agent runs", func() bool { return len(w.noted("start ")) == 2 })
			w.checkNoFileHas("made-up-77")

			must(t, kill(cmd.Process.Pid))
			_ = cmd.Wait() // it was killed
			w.awaitServersGone()
			eventually(t, "the temporary folder is gone", func() bool {
				left, _ := os.ReadDir(w.tmp)
				return len(left) == 0
			})
			w.checkNoFileHas("made-up-77")
		})
	}
}

func (w *workspace) checkNoFileHas(secret string) {
	w.t.Helper()
	for _, root := range []string{w.dir, w.tmp} {
		must(w.t, fs.WalkDir(os.DirFS(root), ".", func(name string, _ fs.DirEntry, err error) error {
			data, _ := os.ReadFile(filepath.Join(root, name)) // a folder has none
			if strings.Contains(string(data), secret) {
				w.t.Errorf("%s has the secret", name)
			}
			return err
		}))
	}
}
