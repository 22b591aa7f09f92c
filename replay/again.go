package replay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/agentkit/agentkit/internal/engine/check"
	"github.com/agentkit/agentkit/internal/engine/outcome"
	"github.com/agentkit/agentkit/internal/engine/runner"
	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/report"
	"github.com/agentkit/agentkit/tool"
)

const (
	// flakyTries is how often a flaky failure must stay away to count as fixed.
	flakyTries = 20
	// raceTries is the same for parallel calls that failed at the first try.
	raceTries = 12
)

// A State is what became of a saved failure.
type State string

// The states.
const (
	Fixed            State = "fixed"
	StillFails       State = "still fails"
	FailsDifferently State = "fails differently"
)

// A Replay is what playing a failure again has shown.
type Replay struct {
	State State
	// Fault is what fails now, unless it is fixed.
	Fault      outcome.Verdict
	Difference string
	// Outcomes are those of the failure's calls, as far as they ran.
	Outcomes []outcome.Outcome
	Stderr   string
}

// Again plays the failure. vet sees the target's tools first, and can refuse. It is for
// agentkit's own use.
func (f *Failure) Again(ctx context.Context, target *runner.Target, vet func([]tool.Tool) error) (Replay, error) {
	c, ch := f.asCase()
	if ch == nil {
		return Replay{}, fmt.Errorf("this agentkit has no check %q for such a file; upgrade agentkit, or fuzz again", f.Check)
	}
	learnt := target.Judge.FailureForms
	target.Judge.FailureForms = f.FailureForms
	defer func() { target.Judge.FailureForms = learnt }()
	r := &runner.Runner{Target: target, Probed: ch.Probes()}
	tools := r.Tools(ctx)
	if err := r.Err(); err != nil {
		return Replay{}, err
	}
	if err := vet(tools); err != nil {
		return Replay{}, errors.Join(err, r.Close())
	}
	if f.Read != nil && f.Study == nil {
		usual := target.PropertyReads
		target.PropertyReads = map[string]tool.Call{f.Read.Tool: *f.Read}
		defer func() { target.PropertyReads = usual }()
	}
	counted, stated := f.propertyRow(target)
	if f.Check == report.BrokenProperty && !stated {
		return Replay{}, errors.Join(fmt.Errorf("%s has no property %q; replay it with the config and the setup file that state it", target.Name, f.Cause), r.Close())
	}
	want := f.Verdict
	if f.Study != nil {
		want.Cause = "" // the property decides
		target.Workspace.Watch(f.Study.Files)
	}
	var now Replay
	var err error
	for try := 0; try < f.tries() && r.Err() == nil && err == nil; try++ {
		v, o, shows := confirm(ctx, r, ch, c, want, try)
		now = Replay{State: Fixed, Outcomes: slices.Concat(o.Setup, o.Results), Stderr: o.Stderr}
		advice := target.BlockedWrite(o.Stderr)
		if shows && f.Study != nil && advice != "" {
			err = errors.New("cannot tell whether it is fixed: " + advice)
			break
		}
		if shows {
			now.State, now.Fault, now.Difference = StillFails, v.Verdict, v.Difference
			break
		}
		if fault, fails := f.otherFault(now.Outcomes); fails {
			now.State, now.Fault = FailsDifferently, fault
			break
		}
		if name := r.Unfilled(f.Calls); name != "" {
			err = fmt.Errorf("cannot tell whether it is fixed: its calls need ${%s}, which is sent only if one of the target's examples has it", name)
		} else if why := cmp.Or(f.unreached(now.Outcomes), f.unjudged(target, counted)); why != "" {
			err = fmt.Errorf("cannot tell whether it is fixed: %s", why)
		}
	}
	if r.HeldBack && now.State == Fixed {
		err = errors.New("max_calls left no room for its calls")
	}
	return now, cmp.Or(r.Close(), err)
}

// confirm plays a case once. Every other try of a race sends its calls in reverse; the
// results keep the order of the case.
func confirm(ctx context.Context, r *runner.Runner, ch *check.Check, c runner.Case, want outcome.Verdict, try int) (check.Violation, runner.Observation, bool) {
	if !c.IsRace() || try%2 == 0 {
		return ch.Confirm(ctx, r, c, want)
	}
	v, o, shows := ch.Confirm(ctx, r, c.Reversed(), want)
	slices.Reverse(o.Results)
	return v, o, shows
}

func (f *Failure) tries() int {
	switch {
	case f.Flaky:
		return flakyTries
	case f.Study != nil && f.Calls[len(f.Calls)-1].Parallel:
		return raceTries
	}
	return 1
}

// After returns the failure as a replay has found it.
func (f *Failure) After(r Replay) *Failure {
	now := *f
	now.Verdict, now.Difference = r.Fault, r.Difference
	if r.State == FailsDifferently {
		now.ID, now.Warning = report.ID(f.Target, now.Tool, now.Check, now.Cause), false
	}
	return &now
}

// otherFault returns an error that the calls under test show in place of the recorded one.
func (f *Failure) otherFault(outcomes []outcome.Outcome) (outcome.Verdict, bool) {
	underTest := len(outcomes) - 1
	if f.Study != nil {
		underTest = min(underTest, f.Study.Setup)
	}
	for _, o := range outcomes[max(0, underTest):] {
		for _, fault := range o.Faults {
			if fault.Check.Severity() == report.Error && !fault.OnPurpose() {
				return fault, true
			}
		}
	}
	return outcome.Verdict{}, false
}

// unreached says why calls that showed no fault may never have come near it.
func (f *Failure) unreached(outcomes []outcome.Outcome) string {
	const next = "correct the file, or fuzz again"
	for i, o := range outcomes {
		if o.Missing != "" {
			return fmt.Sprintf("in call %d, %s", i+1, o.Missing)
		}
		if f.Study != nil {
			if i < f.Study.Setup && !o.Succeeded() {
				return fmt.Sprintf("call %d, which the rest needs, answered %.200q; %s", i+1, o.Text, next)
			}
			continue
		}
		// Turning an invalid call away is a fix. Turning a valid one away leaves the
		// later calls with nothing to work on.
		isLast := i == len(f.Calls)-1
		if !o.Succeeded() && f.InvalidInput || outcomes[len(outcomes)-1].Succeeded() || isLast {
			continue
		}
		for _, binding := range f.Calls[i].Gave {
			if _, gives := binding.In(o.Value()); !gives || !o.Succeeded() {
				return fmt.Sprintf("call %d no longer gives the %s that later calls need (it answered %.200q); %s", i+1, jsonval.Path(binding.At), o.Text, next)
			}
		}
	}
	return ""
}

// propertyRow returns how the property that the failure breaks has fared on the target so far.
func (f *Failure) propertyRow(target *runner.Target) (row report.Property, stated bool) {
	for _, row := range target.Tally.Rows() {
		if f.Check == report.BrokenProperty && row.Name == f.Cause {
			return row, true
		}
	}
	return row, false
}

// unjudged says why the failure's property could not be evaluated since it had the counts in before.
func (f *Failure) unjudged(target *runner.Target, before report.Property) string {
	now, _ := f.propertyRow(target)
	if now.Unclear == before.Unclear {
		return ""
	}
	return "the property cannot be evaluated: " + now.Problem
}
