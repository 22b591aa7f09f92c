package record

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/agentkit/agentkit/internal/target/pipe"
	"github.com/agentkit/agentkit/trace"
)

// A journal is the file that takes the events of all the agent's processes. They are not
// redacted yet.
type journal struct {
	*os.File
	path string // by which another process opens it
}

// newJournal makes the file in dir. Where /proc can stand in for its name, as on Linux,
// it has none, so it ends with this process however that ends.
func newJournal(dir string) (*journal, error) {
	path := filepath.Join(dir, "events")
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return nil, err
	}
	open := fmt.Sprintf("/proc/%d/fd/%d", os.Getpid(), file.Fd())
	if sameFile(path, open) && os.Remove(path) == nil {
		path = open
	}
	return &journal{file, path}, nil
}

func sameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}

// calls returns the calls in the order they began.
func (j *journal) calls() ([]Call, error) {
	type callID struct {
		process string
		id      int
	}
	var calls []Call
	places := map[callID]int{}
	lines := bufio.NewReader(j)
	for more := true; more; {
		line, err := lines.ReadBytes('\n')
		if err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
		more = err == nil
		var e event
		if pipe.Unmarshal(line, &e) != nil {
			continue // a kill can cut a line short
		}
		i, begun := places[callID{e.Process, e.ID}]
		if e.Tool != "" {
			places[callID{e.Process, e.ID}] = len(calls)
			calls = append(calls, e.begin())
		} else if begun {
			e.end(&calls[i])
		}
	}
	slices.SortStableFunc(calls, func(a, b Call) int { return a.Started.Compare(b.Started) })
	return calls, nil
}

func (e event) at() time.Time { return time.UnixMicro(int64(e.Time * 1e6)).UTC() }

func (e event) begin() Call {
	c := Call{Call: trace.Call{Tool: e.Tool, Arguments: e.Arguments, Outcome: trace.Unknown, Started: e.at()}, Run: e.Run, Source: e.Source}
	if e.Batch != "" {
		c.batch = e.Process + "/" + e.Batch
	}
	return c
}

func (e event) end(c *Call) {
	c.Result, c.Ended, c.Thrown, c.Exit = e.Result, e.at(), e.Thrown, e.Exit
	c.Outcome = trace.OK
	if e.Error || e.Thrown != nil {
		c.Outcome = trace.Error
	}
}
