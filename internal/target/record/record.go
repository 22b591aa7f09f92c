package record

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/agentkit/agentkit/internal/target/node"
	"github.com/agentkit/agentkit/internal/target/python"
	"github.com/agentkit/agentkit/internal/target/tempdir"
	"github.com/agentkit/agentkit/tool"
	"github.com/agentkit/agentkit/trace"
)

// A Call is one that the agent made.
type Call struct {
	trace.Call
	Run    string
	Source string // the file that defines the tool, if known
	Thrown *tool.Thrown
	Exit   bool // Thrown ended the agent's process
	batch  string
}

// ErrAgent marks the failure of the agent's own command.
var ErrAgent = errors.New("the agent failed")

// Run runs command on our own terminal, and returns its tool calls in the order
// they began. They count even if it also returns an error. modules are files whose
// plain functions are tools.
func Run(ctx context.Context, command, modules []string) ([]Call, error) {
	dir, err := tempdir.New()
	if err != nil {
		return nil, err
	}
	defer dir.Remove() //nolint:errcheck // the next run sweeps what is left
	events, err := newJournal(dir.Path)
	if err != nil {
		return nil, err
	}
	defer events.Close()
	env := append(os.Environ(), journalVar+"="+events.path, markVar+"="+dir.Path, modulesVar+"="+strings.Join(modules, string(os.PathListSeparator)))
	for name, install := range map[string]func(string, []string) ([]string, error){"python": python.InstallRecorder, "node": node.InstallRecorder} {
		more, err := install(filepath.Join(dir.Path, name), env)
		if err != nil {
			return nil, fmt.Errorf("cannot install the %s recorder: %w", name, err)
		}
		env = append(env, more...)
	}
	failed := runAgent(ctx, command, env, dir.Path)
	calls, err := events.calls()
	return calls, cmp.Or(err, failed)
}

func runAgent(ctx context.Context, command, env []string, dir string) error {
	dog, err := startWatchdog(dir)
	if err != nil {
		return fmt.Errorf("cannot start the process that ends the agent if agentkit is killed: %w", err)
	}
	defer dog.dismiss()
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Env = env
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	cmd.WaitDelay = 5 * time.Second
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("cannot run %q: %w; install it or correct the command", command[0], errors.Unwrap(err))
	}
	dog.watch(cmd.Process)
	err = cmd.Wait()
	if ctx.Err() != nil {
		killAgent(dir) // a shell or npm does not pass the signal on
	}
	if err != nil {
		return fmt.Errorf("%w (%s)", ErrAgent, cmd.ProcessState)
	}
	return nil
}

// Runs sorts calls into runs. Those that name none go to one called unnamed.
func Runs(calls []Call, unnamed string) []*trace.Run {
	var runs []*trace.Run
	byName := map[string][]Call{}
	for _, c := range calls {
		name := cmp.Or(c.Run, unnamed)
		if byName[name] == nil {
			runs = append(runs, &trace.Run{Name: name})
		}
		byName[name] = append(byName[name], c)
	}
	for _, run := range runs {
		run.Calls = WithHandoffs(place(byName[run.Name]))
		run.Started = run.Calls[0].Started
		run.Ended = slices.MaxFunc(run.Calls, func(a, b trace.Call) int { return a.Ended.Compare(b.Ended) }).Ended
	}
	return runs
}

// place sets the calls' clocks. The calls of one turn count as parallel even if
// they did not overlap this time, since the next time they may.
func place(calls []Call) []trace.Call {
	placed := make([]trace.Call, len(calls))
	clocks := make([]int, len(calls)) // the latest tick so far
	ticks, clock := map[string]int{}, -1
	for i, c := range calls {
		tick, known := ticks[c.batch]
		if !known || c.batch == "" {
			clock++
			tick, ticks[c.batch] = clock, clock
		}
		placed[i], clocks[i] = c.Call, clock
		placed[i].Begin, placed[i].End = tick, tick
	}
	for i, c := range calls {
		if n := sort.Search(len(calls), func(j int) bool { return !calls[j].Started.Before(c.Ended) }); n > i {
			placed[i].End = clocks[n-1]
		}
	}
	slices.SortStableFunc(placed, func(a, b trace.Call) int { return a.Begin - b.Begin })
	return placed
}
