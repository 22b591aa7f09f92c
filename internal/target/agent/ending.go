package agent

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/internal/engine/crash"
	"github.com/agentkit/agentkit/internal/target/agent/provider"
	"github.com/agentkit/agentkit/internal/target/record"
	"github.com/agentkit/agentkit/internal/text/inert"
	"github.com/agentkit/agentkit/tool"
)

const (
	catchIt      = "Catch the error in the agent's loop or the tool, and send the model a result that says what went wrong."
	metTurnLimit = "a limit on the agent's turns or retries ended the run first"
)

// ended says what became of the calls of a turn in which the run has ended.
func (s *session) ended(calls []provider.Call, hooked []*record.Call, next reaction, earlier bool) []*tool.Result {
	thrown := s.thrown(next)
	threw := func(c *record.Call) bool {
		return c != nil && c.Thrown != nil && thrown != nil && c.Thrown.Class == thrown.Class
	}
	s.byLimit = earlier && !slices.ContainsFunc(hooked, threw) && s.metLimit(calls[0].Tool+calls[0].Arguments, next, thrown)
	results := make([]*tool.Result, len(calls))
	for i, c := range hooked {
		switch {
		case hasEnded(c) && (thrown == nil || s.byLimit):
			results[i] = readHook(c)
		case s.byLimit:
			results[i] = new(unanswered(metTurnLimit))
		case threw(c):
			results[i] = s.fatal(c.Thrown, next)
		case thrown != nil && len(calls) == 1:
			results[i] = s.fatal(thrown, next)
		default:
			results[i] = new(unanswered("the agent ends its run after the call, so the result is not seen"))
		}
	}
	if thrown == nil && !s.byLimit && !slices.ContainsFunc(hooked, hasEnded) {
		s.traceNextTime()
	}
	return results
}

// traceNextTime has the calls made again in a run that tells of the exceptions that it catches.
func (s *session) traceNextTime() {
	s.target.memory.learn(func(h *habits) { h.catches = true })
	s.byLimit = !s.mode.traced
}

// metLimit reports whether a run that has had earlier turns may have ended at one of its limits.
func (r *run) metLimit(call string, next reaction, thrown *tool.Thrown) bool {
	if thrown != nil && thrown.Framework && knownEnding(thrown).countsRetries {
		return true
	}
	isBug := thrown != nil && thrown.File != "" && !thrown.Deliberate && (next.Ending != nil || thrown.Fault)
	return !isBug && r.target.memory.mayBeLimit(r.turns, call, thrown)
}

// fatal is the result of a call whose exception has ended the run.
func (s *session) fatal(thrown *tool.Thrown, next reaction) *tool.Result {
	ending := *thrown
	ending.EndsRun = catchIt
	if ending.Framework {
		ending.EndsRun = knownEnding(thrown).setting
	}
	return &tool.Result{Status: tool.Error, Text: ending.Message, Thrown: &ending, EndedRun: true, Stderr: s.logSince(next.logFrom)}
}

// thrown returns what has ended a run, or nil if it ended quietly or goes on.
func (r *run) thrown(next reaction) *tool.Thrown {
	if !next.ended() {
		return nil
	}
	if next.Ending != nil {
		return next.Ending
	}
	log, failed := r.logSince(next.logFrom), next.exited && r.Failed()
	for _, raised := range slices.Backward(next.Raised) {
		if raised.Message != "" && strings.Contains(log, raised.Message) {
			return raised
		}
	}
	if d, ok := crash.Last(log); ok && failed {
		return &tool.Thrown{Class: d.Class, Message: d.Message, File: d.File, Line: d.Line, Fault: true}
	}
	if !failed {
		return nil
	}
	lines := strings.Split(strings.TrimSpace(log), "\n")
	return &tool.Thrown{Class: r.Status(), Message: cmp.Or(inert.Cut(lines[len(lines)-1], 300), "it printed nothing")}
}

// nextStep describes how a run goes on after a final answer, so that two of them can be compared.
func (r *run) nextStep(next reaction) string {
	thrown := r.thrown(next)
	switch {
	case thrown != nil:
		return fmt.Sprint(thrown.Class, thrown.Line)
	case next.timedOut:
		return "waits"
	case next.refusal != nil:
		return next.refusal.Cause
	}
	return ""
}
