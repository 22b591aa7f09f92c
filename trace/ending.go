package trace

import (
	"fmt"
	"slices"

	"github.com/agentkit/agentkit/internal/text/failure"
	"github.com/agentkit/agentkit/internal/text/lazy"
)

// An ending is something in a file that looks like the result of a call, or like a mark
// that it failed. Like a sighting it is found without the readers, to show what they lost.
type ending struct {
	call   mark // of the call's id, or else of its tool
	failed bool
}

var (
	// Members that hold what one call or several gave back.
	resultsKey = lazy.Regexp(`(?i)^(tool|function)_?(call_?)?(results?|responses?|outputs?)$`)
	// Members in which a logger says more about a call. They are not the tool's own answer.
	remarkKeys = []string{"metadata", "meta", "extra", "state", "status", "outcome", "execution"}
	errorKeys  = []string{"error_message", "errorMessage", "error_text", "errorText", "error_type", "exception", "failed", "tool_error"}
)

// marksFailure reports whether a record of a call says, in any usual way, that it failed.
func marksFailure(v value) bool {
	if flagged(v) || v.Get(errorKeys...).Truthy() || string(v.Get("ok", "succeeded").Raw()) == "false" {
		return true
	}
	word := v.Get("outcome", "state", "result_type", "resultType")
	return word.IsString() && failure.Status(word.Text()) == failure.Failed
}

// ending notes v if it tells how a call ended. labelled says that v calls itself a call or a result.
func (s *survey) ending(v value, labelled bool) {
	id, name := v.Get(callIDKeys...), v.Get(toolNameKeys...)
	if labelled {
		id, name = id.Or(v.Get("id")), name.Or(v.Get("name"))
	}
	if !id.Exists() && !name.IsString() {
		return
	}
	failed := marksFailure(v) || slices.ContainsFunc(remarkKeys, func(key string) bool { return marksFailure(v.Get(key)) })
	if !failed && !v.Get(outputOfOne...).Truthy() {
		return
	}
	call := markOf(byID, id.Text(), "", 0)
	if !id.Exists() {
		call = markOf(byTool, "", name.Text(), 0)
	}
	s.endings = append(s.endings, ending{call, failed})
}

// resultsMember notes the endings in a member that is named for results.
func (s *survey) resultsMember(v value) {
	s.results = true
	for item := range v.Unwrapped().Items() {
		if item.IsObject() {
			s.ending(item, true)
		}
	}
}

// An endingLedger compares the endings in a file with the outcomes of the calls that
// were read. Short ids are used again, so one call with the outcome explains an ending.
type endingLedger struct {
	sighted, read   markSet // results
	failuresSighted map[mark]int
	failuresRead    markSet
	withoutResult   map[mark]string // the tools of calls that were read without one
	unmatched       remark
}

func newEndingLedger() *endingLedger {
	return &endingLedger{failuresSighted: map[mark]int{}, withoutResult: map[mark]string{}}
}

func (l *endingLedger) sight(line int, e ending) {
	l.sighted.add(e.call)
	if e.failed && l.failuresSighted[e.call] == 0 {
		l.failuresSighted[e.call] = max(1, line)
	}
}

// enter notes the outcome of a call, under its id or its tool.
func (l *endingLedger) enter(call mark, c *Call) {
	if c.Outcome == Unknown {
		l.withoutResult[call] = c.Tool
		return
	}
	l.read.add(call)
	if c.Outcome != OK {
		l.failuresRead.add(call)
	}
}

func (l *endingLedger) enterTool(c *Call) {
	l.enter(markOf(byTool, "", c.Tool, 0), c)
}

// enterThread notes the outcomes of a run's calls under their ids, and a result that found no call.
func (l *endingLedger) enterThread(t *thread, run *Run) {
	waits := false
	for n := range run.Calls {
		c := &run.Calls[n]
		waits = waits || c.Outcome == Unknown
		if id := t.nth(n).id; id != "" {
			l.enter(markOf(byID, id, "", 0), c)
		}
	}
	if !waits {
		return
	}
	for i := range t.events {
		e := &t.events[i]
		if e.kind == answered && !e.optional && !l.read.has(markOf(byID, e.id, "", 0)) {
			l.unmatched.note(max(1, t.line), "this run has calls without a result, and results that fit none of its calls")
		}
	}
}

// lostResults names the calls that have a result in the file, but not as they were read.
func (l *endingLedger) lostResults() string {
	var lost []string
	for call, tool := range l.withoutResult {
		if l.sighted.has(call) && !l.read.has(call) {
			lost = append(lost, tool)
		}
	}
	if len(lost) == 0 {
		return ""
	}
	return fmt.Sprintf("the file seems to hold results that were not read, such as that of %.60q; those calls have no outcome", slices.Min(lost))
}

// lostFailure returns the first line with a failure mark whose call was read as a success, or 0.
func (l *endingLedger) lostFailure() (first int) {
	for call, line := range l.failuresSighted {
		isLost := l.read.has(call) && !l.failuresRead.has(call)
		if isLost && (first == 0 || line < first) {
			first = line
		}
	}
	return first
}
