package check

import (
	"context"
	"slices"
	"time"

	"github.com/agentkit/agentkit/internal/engine/outcome"
	"github.com/agentkit/agentkit/internal/engine/runner"
	"github.com/agentkit/agentkit/internal/engine/state"
	"github.com/agentkit/agentkit/report"
)

// lateFault is how long an exit or stray output may lag behind its call.
const lateFault = 700 * time.Millisecond

// OnAnswer reports whether one answer shows the check's faults, with no look at the state.
func (ch *Check) OnAnswer() bool { return ch.Expect == "" }

// Lags reports whether the check's faults can come after the answer to the call that causes them.
func (ch *Check) Lags() bool { return ch.Name == report.Exit || ch.Name == report.StdoutNoise }

// Probes reports whether the check needs an instance that tells what it throws.
func (ch *Check) Probes() bool {
	return slices.Contains([]report.Check{report.Exception, report.BadOutput, report.Uncaught, report.EndsRun}, ch.Name)
}

// Match returns the violation in an observation that is the fault want.
func (ch *Check) Match(c runner.Case, o runner.Observation, want outcome.Verdict) (Violation, bool) {
	for _, v := range ch.Property(c, o) {
		if !v.NeedsControl && want.Matches(v.Verdict) {
			return v, true
		}
	}
	return Violation{}, false
}

// Try plays a case once, after its setup, and returns the fault want if it shows.
func (ch *Check) Try(ctx context.Context, r *runner.Runner, c runner.Case, want outcome.Verdict) (Violation, runner.Observation, bool) {
	r.Distrust = ch.Name == report.WrongHint
	o := r.Run(ctx, c)
	if len(c.Steps) == 0 {
		o.Results = []outcome.Outcome{r.StartUp}
	}
	v, ok := ch.Match(c, o, want)
	if !ok && ch.Lags() && r.Live() {
		if late := r.Linger(ctx, lateFault); len(late.Faults) > 0 {
			o.Results = append(o.Results[:max(0, len(o.Results)-1)], late)
			v, ok = ch.Match(c, o, want)
		}
	}
	return v, o, ok
}

// Confirm is [Check.Try] on a new process, with the care that a report needs. A fault in
// the state has to show in repeated runs, in a place that does not vary by itself.
func (ch *Check) Confirm(ctx context.Context, r *runner.Runner, c runner.Case, want outcome.Verdict) (Violation, runner.Observation, bool) {
	_ = r.Close() // the runner keeps its error
	noise := r.Noise
	r.Careful, r.Noise = true, nil // a replay knows no noise beforehand either
	defer func() { r.Careful, r.Noise = false, noise }()
	v, first, ok := ch.Try(ctx, r, c, want)
	if !ok || ch.OnAnswer() {
		return v, first, ok
	}
	runs := []runner.Observation{first}
	// What is left once noise is known may be another difference, which needs more runs.
	for ok && len(runs) < max(2, v.Repeats) {
		for len(runs) < max(2, v.Repeats) {
			runs = append(runs, r.Run(ctx, c))
		}
		learnt := learnNoise(runs, c.Last().Parallel)
		if v.View != nil && !v.ShownByRead() && c.Control == nil {
			learnt = learnt.With(idleNoise(ctx, r, c))
		}
		v, ok = ch.agreed(c, runs, learnt, want)
	}
	return v, first, ok
}

// agreed returns the fault want if every run shows it in the same view, despite the noise.
func (ch *Check) agreed(c runner.Case, runs []runner.Observation, noise state.Noise, want outcome.Verdict) (v Violation, ok bool) {
	if c.Last().Parallel {
		runs = runs[:1] // a race need not be lost twice
	}
	for i, o := range runs {
		o.Noise = o.Noise.With(noise)
		again, shows := ch.Match(c, o, want)
		if i == 0 {
			v = again
		}
		if !shows || viewName(again) != viewName(v) {
			return v, false
		}
	}
	return v, true
}

func viewName(v Violation) string {
	if !v.ShownByRead() {
		return ""
	}
	return v.View.Name
}

// learnNoise returns what differs between runs of the same calls.
func learnNoise(runs []runner.Observation, races bool) state.Noise {
	var befores, afters, controls []state.State
	var noise state.Noise
	withAnswer := func(o runner.Observation) state.State { return append(slices.Clip(o.After), answerView(o.Last())) }
	for _, o := range runs {
		noise, befores = noise.With(o.Noise), append(befores, o.Before)
		if !races {
			afters = append(afters, withAnswer(o))
		}
		if o.Control != nil {
			controls = append(controls, withAnswer(*o.Control))
		}
	}
	return noise.With(state.Learn(befores...)).With(state.Learn(afters...)).With(state.Learn(controls...))
}

// idleNoise returns what changes after the setup with no call at all, as a watcher's file does.
func idleNoise(ctx context.Context, r *runner.Runner, c runner.Case) state.Noise {
	_ = r.Close() // the runner keeps its error
	c.Steps = nil
	o := r.Run(ctx, c)
	return o.Noise.With(state.Learn(o.Before, o.After))
}
