//go:build unix

package main

import (
	"bufio"
	"fmt"
	"regexp"
	"syscall"
	"testing"

	"github.com/creack/pty"
)

func TestApprovalOnTheTerminal(t *testing.T) {
	t.Parallel()
	person, tty, err := pty.Open()
	must(t, err)
	defer person.Close()
	defer tty.Close()
	w := newWorkspace(t)
	w.write("agentkit.yaml", "guard: {hold: [delete_file]}\nproxy: {approve_via: [terminal]}")
	cmd := w.command(words("proxy -- fake get_time delete_file")...)
	cmd.ExtraFiles = append(cmd.ExtraFiles, tty)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true, Ctty: 3}
	r, screen := w.attach(cmd), bufio.NewReader(person)
	r.greet()
	asked := func() string {
		for {
			text, err := screen.ReadString(':')
			must(t, err)
			if m := regexp.MustCompile(`Type (\d+) to allow`).FindStringSubmatch(text); m != nil {
				return m[1]
			}
		}
	}
	r.call(1, "delete_file", `{"path": "a"}`)
	first := asked()
	r.call(2, "get_time", `{"text": "x"}`)
	r.next(`"id":2.*noon`)
	fmt.Fprintln(person, first)
	if answer := r.next(`"id":1`); regexp.MustCompile("Blocked").MatchString(answer) {
		t.Errorf("the approved call got %s", answer)
	}
	r.call(3, "delete_file", `{"path": "b"}`)
	asked()
	fmt.Fprintln(person, first)
	r.next(`"id":3.*it was denied`)
}
