package replay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/agentkit/agentkit/internal/engine/judge"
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

// Again plays the failure. Unless it is fixed, the take's Fault is what fails
// now. vet sees the target's tools first, and can refuse.
func (f *Failure) Again(ctx context.Context, r *judge.Rig, vet func([]tool.Tool) error) (State, judge.Take, error) {
	if f.Study != nil {
		return f.studyAgain(ctx, r, vet)
	}
	for try := 1; ; try++ {
		in, err := r.Open(ctx, f.Verdict)
		if err != nil {
			return "", judge.Take{}, err
		}
		var take judge.Take
		if err = vet(in.Tools()); err == nil {
			take, err = in.Play(ctx, f.Calls, f.Verdict, judge.Haste{})
			take.Stderr = in.Stderr()
		}
		if err = errors.Join(err, in.Close()); err != nil {
			return "", take, err
		}
		if take.Shown {
			return StillFails, take, nil
		}
		if n := len(take.Outcomes); n > 0 {
			last := take.Outcomes[n-1]
			if i := slices.IndexFunc(last.Faults, func(v judge.Verdict) bool { return v.Check.Severity() == report.Error }); i >= 0 {
				take.Fault = last.Faults[i]
				return FailsDifferently, take, nil
			}
		}
		if why := f.unreached(take); why != "" {
			return "", take, fmt.Errorf("cannot tell whether it is fixed: %s", why)
		}
		if !f.Flaky || try == flakyTries {
			return Fixed, take, nil
		}
	}
}

func (f *Failure) studyAgain(ctx context.Context, r *judge.Rig, vet func([]tool.Tool) error) (_ State, take judge.Take, err error) {
	// A first run shows whether the calls still get as far as they did.
	in, err := r.Open(ctx, judge.Verdict{})
	if err != nil {
		return "", take, err
	}
	if err = vet(in.Tools()); err == nil {
		take, err = in.Play(ctx, f.Calls, judge.Verdict{}, judge.Haste{})
	}
	if err = errors.Join(err, in.Close()); err != nil {
		return "", take, err
	}
	tries := 1
	if f.Flaky {
		tries = flakyTries
	} else if f.Calls[len(f.Calls)-1].Parallel {
		tries = raceTries
	}
	stage := &judge.Stage{Rig: r, Samples: judge.Sent(f.Steps())}
	proof, err := stage.Examine(ctx, f.Check, f.Calls, f.Study, tries, false)
	if err = errors.Join(err, stage.Close()); err != nil {
		return "", take, err
	}
	if take.Fault = f.Verdict; proof != nil {
		take.Shown = true
		return StillFails, take, nil
	}
	for i, o := range take.Outcomes {
		k := slices.IndexFunc(o.Faults, func(v judge.Verdict) bool { return v.Check.Severity() == report.Error })
		switch {
		case k >= 0 && (i >= f.Study.Setup || o.Lost()):
			take.Fault = o.Faults[k]
			return FailsDifferently, take, nil
		case o.Missing != "" || i < f.Study.Setup && o.Status != tool.OK:
			return "", take, fmt.Errorf("cannot tell whether it is fixed: call %d, which the rest needs, answered %.200q; correct the file, or fuzz again", i+1, cmp.Or(o.Missing, o.Text))
		}
	}
	return Fixed, take, nil
}

// unreached says why a take that showed no fault may never have come near it.
func (f *Failure) unreached(take judge.Take) string {
	for i, o := range take.Outcomes {
		if o.Missing != "" {
			return fmt.Sprintf("in call %d, %s", i+1, o.Missing)
		}
		// Turning an invalid call away is a fix. Turning a valid one away leaves the
		// later calls with nothing to work on.
		if o.Status != tool.OK && f.InvalidInput || take.Outcomes[len(take.Outcomes)-1].Status == tool.OK {
			continue
		}
		for _, given := range f.Calls[i].Gave {
			if _, ok := jsonval.Get(o.Value(), given.At); !ok || o.Status != tool.OK {
				return fmt.Sprintf("call %d no longer gives the %s that later calls need (it answered %.200q); correct the file, or fuzz again",
					i+1, jsonval.Path(given.At), o.Text)
			}
		}
	}
	return ""
}
