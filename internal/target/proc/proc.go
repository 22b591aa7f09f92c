// Package proc runs a child process in a scratch folder of its own, and leaves
// neither behind.
package proc

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/agentkit/agentkit/internal/target/workspace"
)

// Placeholder stands for the scratch folder in commands, settings and saved calls.
const Placeholder = "${scratch}"

// scratchVar tells the child its scratch folder, and marks its descendants.
const scratchVar = "AGENTKIT_SCRATCH"

// Quiet keeps Python servers from buffering their prints, calling home, and
// drawing or wrapping tracebacks, which is slow and cannot be parsed.
var Quiet = []string{"PYTHONUNBUFFERED=1", "FASTMCP_CHECK_FOR_UPDATES=off", "FASTMCP_ENABLE_RICH_LOGGING=false", "COLUMNS=400"}

// A Spec says what to run. Command, Env and Dir may hold [Placeholder].
type Spec struct {
	Command  []string
	Env      []string // KEY=VALUE, on top of our own environment
	Dir      string
	Fixtures string // a folder to copy into the scratch folder

	// Workspace, if not nil, keeps the child away from the user's files.
	Workspace *workspace.Workspace

	// LogStdout sends stdout to the log too, for a child that speaks no protocol there.
	LogStdout bool

	// Input is for [Run].
	Input Input

	// Echo, if not nil, gets a copy of the log.
	Echo io.Writer
	// Install, if not nil, puts files of our own in a new folder beside the scratch
	// folder, and returns more variables for the child.
	Install func(dir string, env []string) ([]string, error)
}

// UsesScratch reports whether the child is pointed at its scratch folder, which
// is taken to mean that it keeps its state there.
func (s Spec) UsesScratch() bool {
	return strings.Contains(fmt.Sprint(s.Command, s.Env, s.Dir), Placeholder)
}

// A Process is a running child.
type Process struct {
	Stdin   *os.File
	Stdout  *os.File
	Stderr  *Log
	Scratch string

	files  *Scratch
	cmd    *exec.Cmd
	group  group
	exited chan struct{}
	stop   func() error
}

// Start runs spec with a fresh scratch folder.
func Start(spec Spec) (_ *Process, err error) {
	files, err := newScratchIn(spec.Workspace, spec.Fixtures)
	if err != nil {
		return nil, err
	}
	p := &Process{Scratch: files.Path, files: files, exited: make(chan struct{})}
	defer func() {
		if err != nil {
			_ = p.release()
		}
	}()
	p.cmd, err = p.command(spec)
	if err != nil {
		return nil, err
	}

	// With pipes of our own, Wait returns when the child ends even if a
	// grandchild still holds them.
	var childIn, childOut *os.File
	if childIn, p.Stdin, err = os.Pipe(); err != nil {
		return nil, err
	}
	defer childIn.Close()
	if p.Stdout, childOut, err = os.Pipe(); err != nil {
		return nil, err
	}
	defer childOut.Close()
	if p.Stderr, err = newLog(spec.Echo); err != nil {
		return nil, err
	}
	p.cmd.Stdin, p.cmd.Stdout, p.cmd.Stderr = childIn, childOut, p.Stderr.w
	if spec.LogStdout {
		p.cmd.Stdout = p.Stderr.w
	}

	start := func() { p.group, err = startGroup(p.cmd) }
	if spec.Workspace != nil {
		spec.Workspace.Launch(start)
	} else {
		start()
	}
	if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%q was not found; install it or correct the command", spec.Command[0])
	} else if err != nil {
		return nil, fmt.Errorf("cannot run %q: %w", spec.Command[0], err)
	}
	p.stop = sync.OnceValue(p.stopInStages)
	go func() {
		_ = p.cmd.Wait() // the state is read through Status
		close(p.exited)
	}()
	return p, nil
}

func (p *Process) command(spec Spec) (*exec.Cmd, error) {
	var argv []string
	for _, word := range spec.Command {
		argv = append(argv, p.Expand(word))
	}
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir = p.Expand(spec.Dir)
	cmd.Env = cmd.Environ()
	if p.files.copy != nil {
		cmd.Env = p.files.copy.Env(cmd.Env)
	}
	for _, entry := range spec.Env {
		cmd.Env = append(cmd.Env, p.Expand(entry))
	}
	cmd.Env = append(cmd.Env, scratchVar+"="+p.Scratch)
	if spec.Install == nil {
		return cmd, nil
	}
	cmd.Env = append(cmd.Env, "AGENTKIT_COMPILED="+spec.Workspace.Cache())
	more, err := spec.Install(filepath.Join(filepath.Dir(p.Scratch), "agentkit"), cmd.Env)
	cmd.Env = append(cmd.Env, more...)
	return cmd, err
}

// Expand returns a text as the child should get it: with its scratch folder for
// [Placeholder], and with its own copy for the working folder.
func (p *Process) Expand(text string) string {
	return strings.ReplaceAll(p.files.copy.Rewrite(text), Placeholder, p.Scratch)
}

// ExpandIn is [Process.Expand] for Spec.Install, which knows only its folder.
func ExpandIn(w *workspace.Workspace, dir string, texts []string) (expanded []string) {
	private := filepath.Dir(dir)
	p := Process{Scratch: filepath.Join(private, scratchName), files: &Scratch{copy: w.CopyOf(private)}}
	for _, text := range texts {
		expanded = append(expanded, p.Expand(text))
	}
	return expanded
}

// Exited is closed when the child has ended.
func (p *Process) Exited() <-chan struct{} { return p.exited }

// Status says how the child ended, as in "exit status 1". Call it after Exited.
func (p *Process) Status() string { return p.cmd.ProcessState.String() }

// Failed reports whether that was with an error. Call it after Exited.
func (p *Process) Failed() bool { return !p.cmd.ProcessState.Success() }

// Stop ends the child and its descendants, and removes the scratch folder.
func (p *Process) Stop() error { return p.stop() }

func (p *Process) stopInStages() error {
	_ = p.Stdin.Close()
	if !p.endsWithin(20 * time.Millisecond) {
		p.group.terminate()
		p.endsWithin(500 * time.Millisecond)
	}
	p.group.kill()
	killMarked(scratchVar + "=" + p.Scratch)
	p.endsWithin(5 * time.Second)
	return p.release()
}

func (p *Process) endsWithin(d time.Duration) bool {
	select {
	case <-p.exited:
		return true
	case <-time.After(d):
		return false
	}
}

func (p *Process) release() error {
	_, _ = p.Stdin.Close(), p.Stdout.Close() // safe on nil and closed files
	if p.Stderr != nil {
		p.Stderr.close()
	}
	return p.files.Remove()
}
