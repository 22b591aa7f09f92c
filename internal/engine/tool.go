package engine

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/agentkit/agentkit/internal/engine/check"
	"github.com/agentkit/agentkit/internal/engine/generate"
	"github.com/agentkit/agentkit/internal/engine/outcome"
	"github.com/agentkit/agentkit/report"
	"github.com/agentkit/agentkit/tool"
)

// maxLosses is how many processes one tool may cost, on valid and on invalid input each.
const maxLosses = 8

// A toolRun is a tool under test, with what its cases have cost and shown. One unit at a
// time changes it.
type toolRun struct {
	*check.Subject
	index, row int  // among the tools that are called, and in the results
	foreign    bool // another shard tests it
	limit      int  // of cases; 0 for the default

	checks     []*check.Check // nil until the tool has been studied
	notChecked []report.NotChecked
	sent       map[uint64]bool
	searched   searched

	cases, succeeded int
	errorsInText     int
	missing, denied  int // calls that its surroundings failed
	firstMissing     string
	firstRefusal     string
	withheld         int // calls that were not sent, or got no result
	firstWithheld    string

	guessed time.Duration // in discovery, on calls that failed
	waited  time.Duration // of that, on calls that its surroundings failed
	stalled bool          // it has waited too long to go on
	behind  bool          // max_time has cut one of its turns short

	turnSize int  // how many of its calls a whole agent gets in one turn
	tooLong  int  // the cases that have outlasted such an agent's run
	serial   bool // its calls cannot be told apart when pipelined
	hung     bool // a further hang is no news, so it gets less time
	losses   struct{ valid, invalid int }
	triggers [][]string // traits that are known to cost a process

	confirmed     map[candidateKey]bool
	invalidFamily map[report.Check]bool // the kinds of fault on invalid input that have been looked into
}

// count adds the outcome of one of the tool's own cases.
func (t *toolRun) count(in generate.Input, o outcome.Outcome) {
	if o.Status == "" {
		return
	}
	if o.Withheld != "" {
		t.withheld++
		t.firstWithheld = cmp.Or(t.firstWithheld, o.Withheld)
		t.skip(laterCases, o.Withheld)
		return
	}
	t.cases++
	t.Note(in, o)
	switch {
	case o.Succeeded():
		t.succeeded++
	case o.Missing != "":
		t.missing++
		t.firstMissing = cmp.Or(t.firstMissing, o.Missing)
		if o.Denied {
			t.denied++
		}
	case o.Refused() && t.firstRefusal == "":
		t.firstRefusal = o.Summary()
	}
	if o.Unchecked != "" {
		t.skip(report.BadOutput, o.Unchecked)
	}
	if o.ErrorInText {
		t.errorsInText++
	}
}

// skip records that something was left out for the tool.
func (t *toolRun) skip(what report.Check, reason string) {
	entry := report.NotChecked{Check: what, Reason: reason}
	if !slices.Contains(t.notChecked, entry) {
		t.notChecked = append(t.notChecked, entry)
	}
}

// noteLoss remembers a call if it has cost the process, so that others like it are not sent.
func (t *toolRun) noteLoss(args any, o outcome.Outcome) {
	if !o.Lost() && !o.CostsRun() {
		return
	}
	t.serial = true
	t.hung = t.hung || o.Status == tool.TimedOut
	// A tool that refuses by ending the run has to refuse many guesses, and may still have a bug.
	isRefusal := o.RefusedOnPurpose()
	if !isRefusal {
		*t.lossesOn(args)++
	}
	if t.Working == nil || isRefusal && !t.Works {
		return
	}
	if traits := t.Traits(args); len(traits) > 0 {
		t.triggers = append(t.triggers, traits)
	}
}

func (t *toolRun) lossesOn(args any) *int {
	if t.Valid(args) {
		return &t.losses.valid
	}
	return &t.losses.invalid
}

// shuns reports whether a call would only cost a process to show a known fault.
func (t *toolRun) shuns(args any) bool {
	if t.losses.valid+t.losses.invalid == 0 {
		return false
	}
	if *t.lossesOn(args) >= maxLosses {
		t.skip(laterCases, fmt.Sprintf("%d calls had already ended or hung the process", maxLosses))
		return true
	}
	traits := t.Traits(args)
	return slices.ContainsFunc(t.triggers, func(trigger []string) bool {
		return !slices.ContainsFunc(trigger, func(trait string) bool { return !slices.Contains(traits, trait) })
	})
}

// blockedCases is how many cases a tool gets that its surroundings always fail. They
// would all fail for the same reason.
const blockedCases = 20

func (t *toolRun) isBlocked() bool {
	hasHadEnough := t.cases >= blockedCases || t.stalled
	return t.succeeded == 0 && t.missing > 0 && hasHadEnough
}

// hasRoom reports whether the tool may get another generated case.
func (r *run) hasRoom(t *toolRun) bool {
	if r.takesTurns && t.succeeded == 0 && t.withheld >= maxLosses {
		return false // each of its calls ends the run, as a final answer does
	}
	return (t.limit == 0 || t.cases < t.limit) && r.calls.hasRoom(t.Name) && !t.isBlocked()
}
