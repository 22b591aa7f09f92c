package record

import (
	"cmp"
	"slices"
	"time"

	"github.com/agentkit/agentkit/tool"
	"github.com/agentkit/agentkit/trace"
)

// A Sighting is what the hooks have seen in some period.
type Sighting struct {
	Calls []Call // that began in it
	// Ending is the exception that ended a process, and Raised are those that may have been caught.
	Ending *tool.Thrown
	Raised []*tool.Thrown
	// Unset is an environment variable that the agent needed, and Blocked a host that it was kept from.
	Unset, Blocked string
}

// An offlineEvent is a line of the journal that is about no call. Only an [Offline] agent has those.
type offlineEvent struct {
	Ending  *tool.Thrown `json:"ending"`
	Raised  *tool.Thrown `json:"raised"`
	Unset   string       `json:"unset"`
	Blocked string       `json:"blocked"`
}

func (s *Sighting) add(e offlineEvent) {
	s.Ending, s.Unset, s.Blocked = cmp.Or(s.Ending, e.Ending), cmp.Or(e.Unset, s.Unset), cmp.Or(s.Blocked, e.Blocked)
	if e.Raised != nil {
		s.Raised = append(s.Raised, e.Raised)
	}
}

// A callList joins the beginnings of calls with their ends.
type callList struct {
	calls  []Call
	places map[callID]int
}

type callID struct {
	process string
	id      int
}

func (l *callList) add(e event) {
	if l.places == nil {
		l.places = map[callID]int{}
	}
	i, begun := l.places[callID{e.Process, e.ID}]
	if e.Tool != "" {
		l.places[callID{e.Process, e.ID}] = len(l.calls)
		l.calls = append(l.calls, e.begin())
	} else if begun {
		e.end(&l.calls[i])
	}
}

func (l *callList) sorted() []Call {
	slices.SortStableFunc(l.calls, func(a, b Call) int { return a.Started.Compare(b.Started) })
	return l.calls
}

func (e event) at() time.Time { return time.UnixMicro(int64(e.Time * 1e6)).UTC() }

func (e event) begin() Call {
	c := Call{Call: trace.Call{Tool: e.Tool, Arguments: e.Arguments, Outcome: trace.Unknown, Started: e.at()}, Run: e.Run, Source: e.Source}
	c.HandledAs = e.HandledAs
	if e.Batch != "" {
		c.Batch = e.Process + "/" + e.Batch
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
