//go:build unix

package main

import (
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

func TestInterruptLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	for _, tc := range []struct{ name, server, sign string }{
		{"during a call", "get_route", `call get_route {"mode":"rare"`},
		{"during the start", "-start silent", "start "},
	} {
		t.Run(tc.name, func(t *testing.T) {
			t.Parallel()
			w := newWorkspace(t)
			cmd := w.command(words("fuzz --timeout 1m --start-timeout 1m --writable . -- fake -child -journal journal -scratch ${scratch} " + tc.server)...)
			must(t, cmd.Start())
			defer cmd.Process.Kill() //nolint:errcheck // it has ended, unless the test failed
			eventually(t, "the server and its child run", func() bool { return len(w.noted(tc.sign)) > 0 && len(w.noted("deaf")) > 0 })
			if made, _ := os.ReadDir(w.tmp); len(made) == 0 {
				t.Error("there is no temporary folder to clean up")
			}
			must(t, cmd.Process.Signal(os.Interrupt))
			if err := cmd.Wait(); cmd.ProcessState.ExitCode() != exitInterrupted {
				t.Errorf("ended with %v, want code %d", err, exitInterrupted)
			}
			w.awaitServersGone()
		})
	}
}

func TestABrokenPipeIsNoInterrupt(t *testing.T) {
	t.Parallel()
	r := newWorkspace(t).start("proxy", "--", "sh", "-c", `exec <&-; echo '{"method":"deaf"}'; sleep 2; echo '{"method":"alive"}'`)
	r.next("deaf")
	r.call(1, "get_time", `{}`)
	r.next("alive")
}

func TestRunLeavesNoProcess(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.results(fails, "fuzz", words("--writable . -- fake -child -journal journal get_stock")...)
	w.awaitServersGone()
}

func (w *workspace) awaitServersGone() {
	w.t.Helper()
	for _, text := range w.noted("start ") {
		pid, err := strconv.Atoi(text)
		must(w.t, err)
		eventually(w.t, "process "+text+" is gone", func() bool {
			// In a container, nothing may be there to reap an orphan.
			stat, _ := os.ReadFile("/proc/" + text + "/stat")
			return syscall.Kill(pid, 0) != nil || strings.Contains(string(stat), ") Z ")
		})
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}
