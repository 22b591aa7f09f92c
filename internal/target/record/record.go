package record

import (
	"bufio"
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
	"github.com/agentkit/agentkit/internal/target/pipe"
	"github.com/agentkit/agentkit/internal/target/python"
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
	dir, err := os.MkdirTemp("", "agentkit-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(os.Interrupt) }, 5*time.Second
	cmd.Env = append(os.Environ(), folderVar+"="+dir, modulesVar+"="+strings.Join(modules, string(os.PathListSeparator)))
	for name, install := range map[string]func(string, []string) ([]string, error){"python": python.InstallRecorder, "node": node.InstallRecorder} {
		more, err := install(filepath.Join(dir, name), cmd.Env)
		if err != nil {
			return nil, fmt.Errorf("cannot install the %s recorder: %w", name, err)
		}
		cmd.Env = append(cmd.Env, more...)
	}
	if err := cmd.Start(); err != nil {
		return nil, fmt.Errorf("cannot run %q: %w; install it or correct the command", command[0], errors.Unwrap(err))
	}
	if err = cmd.Wait(); err != nil {
		err = fmt.Errorf("%w (%s)", ErrAgent, cmd.ProcessState)
	}
	calls, readErr := readFolder(dir)
	return calls, cmp.Or(readErr, err)
}

func readFolder(dir string) ([]Call, error) {
	entries, err := os.ReadDir(dir)
	var calls []Call
	for _, entry := range entries {
		if err == nil && !entry.IsDir() {
			calls, err = readEvents(filepath.Join(dir, entry.Name()), calls)
		}
	}
	slices.SortStableFunc(calls, func(a, b Call) int { return a.Started.Compare(b.Started) })
	return calls, err
}

func readEvents(path string, calls []Call) ([]Call, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	open := map[int]int{} // id → place in calls
	for lines, more := bufio.NewReader(file), true; more; {
		line, err := lines.ReadBytes('\n')
		var e event
		if more = err == nil; pipe.Unmarshal(line, &e) != nil {
			continue // a kill can cut a line short
		}
		at := time.UnixMicro(int64(e.Time * 1e6)).UTC()
		if e.Tool != "" {
			c := Call{Call: trace.Call{Tool: e.Tool, Arguments: e.Arguments, Outcome: trace.Unknown, Started: at}, Run: e.Run, Source: e.Source}
			if e.Batch != "" {
				c.batch = path + e.Batch
			}
			open[e.ID], calls = len(calls), append(calls, c)
		} else if i, ok := open[e.ID]; ok {
			c := &calls[i]
			c.Exit = e.Exit
			if c.Result, c.Outcome, c.Ended, c.Thrown = e.Result, trace.OK, at, e.Thrown; e.Error || e.Thrown != nil {
				c.Outcome = trace.Error
			}
		}
	}
	return calls, nil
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
		run.Calls = place(byName[run.Name])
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
