package runner

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/agentkit/agentkit/internal/engine/coverage"
	"github.com/agentkit/agentkit/internal/engine/outcome"
	"github.com/agentkit/agentkit/internal/engine/safety"
	"github.com/agentkit/agentkit/internal/engine/state"
	"github.com/agentkit/agentkit/tool"
)

// So many calls, with about so many bytes, are remembered for the faults that need earlier ones.
const (
	maxHistory      = 4000
	maxHistoryBytes = 16 << 20
)

// A Runner makes calls on one instance of a target at a time. After its first error it
// does nothing more, and [Runner.Err] returns that error. One goroutine uses it at a time.
type Runner struct {
	Target *Target
	// Probed starts instances that tell what they throw, which makes them slower.
	Probed bool
	// Measured starts instances that know which lines they reach, where the target can.
	Measured bool
	// Careful makes several looks around the steps, to learn what varies by itself,
	// and never reuses the answer to a read.
	Careful bool
	// Distrust takes every call for one that may write.
	Distrust bool
	// Noise is what is already known to vary by itself.
	Noise state.Noise
	// Limit, if above zero, replaces the tools' own time limits.
	Limit time.Duration

	Starts   int             // instances so far
	HeldBack bool            // [Target.Admit] has stopped a call
	Slowest  time.Duration   // of the answers so far
	StartUp  outcome.Outcome // what the latest instance did before any call

	err          error
	in           *instance
	blank, ready *checkpoint // before and after the setup, where the target rewinds
	setup        []Step
	setupResults []outcome.Outcome
	inSetup      bool
	changed      bool   // a tool that may write has been called since the setup
	calls        []Step // on this instance, without the setups
	callBytes    int    // about the size of their arguments
	sinceSetup   int    // how many of the calls came after the latest setup
	provided     bool   // the case's sample files have been made, so one that is missing was taken by a step
	tracing      bool   // the calls since the last pull are those of Trace
	traced       coverage.Set
	looks        lookCache
	concealed    map[string]concealedFile // by name

	written  []Step // the latest writes that a whole agent has made since the setup
	renewals int    // the runs that were started because one had ended
	renewing bool
}

// Err returns the error that stopped the runner, or nil.
func (r *Runner) Err() error { return r.err }

// Live reports whether there is an instance to go on with.
func (r *Runner) Live() bool { return r.in != nil && r.err == nil }

// Setup returns the calls that the latest [Runner.Reset] has played.
func (r *Runner) Setup() []Step { return r.setup }

// Has reports whether the live instance has been given this setup, and can go on from there.
func (r *Runner) Has(setup []Step) bool {
	return r.in != nil && sameSteps(setup, r.setup) && !r.in.needsRestart()
}

// Forget makes the next [Runner.Reset] undo all calls so far, also those that only read.
func (r *Runner) Forget() { r.changed = true }

// Changed reports whether a tool that may write has been called since the setup.
func (r *Runner) Changed() bool { return r.changed }

// History returns the calls since the setup.
func (r *Runner) History() []Step { return slices.Clip(r.calls[max(0, len(r.calls)-r.sinceSetup):]) }

// AllHistory returns the calls on the latest process, also those that a rewind has undone.
func (r *Runner) AllHistory() []Step { return slices.Clip(r.calls) }

// Bound returns a call as the live instance would get it, with its own ids.
func (r *Runner) Bound(call tool.Call) tool.Call {
	if r.in == nil {
		return call
	}
	return r.in.bound.apply(call)
}

// Session returns the live instance, which it starts if need be, or nil after an error.
func (r *Runner) Session(ctx context.Context) tool.Session {
	if r.in == nil {
		r.Reset(ctx, nil)
	}
	if !r.Live() {
		return nil
	}
	return r.in.Session
}

// Tools lists what the target serves.
func (r *Runner) Tools(ctx context.Context) []tool.Tool {
	if r.Session(ctx) == nil {
		return nil
	}
	return r.in.Tools()
}

// Close stops the instance, so that the next one is a new process, unless the target persists.
// It returns [Runner.Err].
func (r *Runner) Close() error {
	if r.in != nil {
		r.pullLast()
		r.err = cmp.Or(r.err, r.Target.release(r.in))
		r.in = nil
	}
	return r.err
}

func (r *Runner) stopped(ctx context.Context) bool {
	if r.err == nil {
		r.err = ctx.Err()
	}
	return r.err != nil
}

// Reset brings the target to the state that setup leads to from a fresh start. It
// restarts the target only if nothing cheaper will do.
func (r *Runner) Reset(ctx context.Context, setup []Step) {
	if r.stopped(ctx) {
		return
	}
	if r.Has(setup) && (!r.changed || r.rewind(ctx, r.ready)) {
		return
	}
	if r.in != nil && r.in.needsRestart() {
		_ = r.Close() // Err has it
	}
	starts := r.Starts
	untouched := r.in != nil && !r.changed && !r.writes(r.setup)
	if !untouched && !r.rewind(ctx, r.blank) && !r.restart(ctx) {
		return
	}
	before := len(r.calls)
	r.inSetup = true
	r.setup, r.setupResults = setup, r.Play(ctx, setup)
	r.inSetup = false
	r.calls = r.calls[:min(before, len(r.calls)):min(before, len(r.calls))]
	r.changed, r.sinceSetup, r.ready, r.written = false, 0, nil, nil
	if r.in != nil && r.in.needsRestart() && r.Starts == starts {
		r.Reset(ctx, setup) // a new run has more turns left for it
		return
	}
	if r.in != nil && r.Target.Rewinds {
		r.ready = r.checkpoint(ctx, "ready")
	}
}

func sameSteps(a, b []Step) bool {
	return slices.EqualFunc(a, b, func(x, y Step) bool {
		return x.Tool == y.Tool && x.Parallel == y.Parallel && bytes.Equal(x.Arguments, y.Arguments)
	})
}

func (r *Runner) writes(steps []Step) bool {
	return slices.ContainsFunc(steps, func(step Step) bool { return r.Distrust || !r.in.onlyReads(step.Tool) })
}

func (r *Runner) restart(ctx context.Context) bool {
	if r.Close() != nil {
		return false
	}
	r.in, r.calls, r.looks = r.Target.idle.Swap(nil), nil, lookCache{}
	r.callBytes = 0
	if r.in != nil && r.Measured && !r.in.measured {
		r.err, r.in = r.in.Close(), nil // it was started to confirm a finding
	}
	if r.in != nil {
		return true
	}
	session, err := r.Target.start(ctx, r.Probed, r.Measured)
	if err != nil {
		r.err = cmp.Or(ctx.Err(), r.Target.explainStart(err))
		return false
	}
	r.in = newInstance(session, r.Target)
	r.in.measured = r.Measured
	r.Starts++
	r.StartUp = r.in.linger(ctx, tool.Call{}, 0)
	r.blank = nil
	if r.Target.Rewinds {
		r.blank = r.checkpoint(ctx, "blank")
	}
	return true
}

// Play makes calls in the present state. It returns fewer outcomes than steps if the
// instance is lost or a call is held back.
func (r *Runner) Play(ctx context.Context, steps []Step) (results []outcome.Outcome) {
	for len(steps) > 0 && r.in != nil && !r.stopped(ctx) {
		r.endTrace(ctx)
		n := 1
		for n < len(steps) && steps[n].Parallel && n != r.Target.MaxInFlight {
			n++
		}
		played := r.playJudged(ctx, steps[:n], func() []outcome.Outcome { return r.playTogether(ctx, steps[:n]) })
		results, steps = append(results, played...), steps[n:]
		if len(played) < n {
			break
		}
	}
	return results
}

// Call is [Runner.Play] for one step.
func (r *Runner) Call(ctx context.Context, step Step) outcome.Outcome {
	return Observation{Results: r.Play(ctx, []Step{step})}.Last()
}

// PlayInOneTurn makes calls that do not depend on each other all at once. The history has them one
// after the other, so that no fault is confirmed by a race between them.
func (r *Runner) PlayInOneTurn(ctx context.Context, steps []Step) []outcome.Outcome {
	r.endTrace(ctx)
	return r.playTogether(ctx, steps)
}

func (r *Runner) playTogether(ctx context.Context, steps []Step) []outcome.Outcome {
	return r.call(ctx, steps, func(steps ...Step) []pending { return r.begin(ctx, steps...) })
}

func (r *Runner) begin(ctx context.Context, steps ...Step) []pending {
	for _, step := range steps {
		if !r.provided && safety.Provide(r.in.Scratch(), step.Arguments) {
			r.looks.forget()
		}
	}
	batch := r.in.begin(ctx, steps...)
	if batch == nil {
		r.HeldBack = true
		return nil
	}
	if r.writes(steps) {
		r.changed = true
		r.looks.forget()
	}
	if len(r.calls) >= maxHistory || r.callBytes >= maxHistoryBytes {
		r.calls, r.callBytes = slices.Clone(r.calls[len(r.calls)/2:]), r.callBytes/2
	}
	r.callBytes += len(steps[0].Arguments) * len(steps)
	r.calls = append(r.calls, steps...)
	r.sinceSetup += len(steps)
	return batch
}

// finish waits for calls in their order, up to the one that costs the instance.
func (r *Runner) finish(ctx context.Context, batch []pending) (results []outcome.Outcome) {
	for _, p := range batch {
		began := time.Now()
		o := r.in.finish(ctx, p, cmp.Or(r.Limit, r.Target.Limit(p.step.Tool)))
		if r.stopped(ctx) {
			break
		}
		results = append(results, o)
		if o.Lost() {
			r.in.called = false // it can no longer be asked
			_ = r.Close()       // Err has it
			break
		}
		r.Slowest = max(r.Slowest, time.Since(began))
		if !r.keepsAccess(ctx, p.step, o) {
			break
		}
	}
	return results
}

// Linger gives the last calls up to d to end the process or to write to stdout.
func (r *Runner) Linger(ctx context.Context, d time.Duration) outcome.Outcome {
	if r.in == nil || r.stopped(ctx) {
		return outcome.Outcome{}
	}
	o := r.in.linger(ctx, Case{Steps: r.calls}.Last().Call, d)
	if r.stopped(ctx) {
		return outcome.Outcome{}
	}
	if o.Lost() {
		_ = r.Close() // Err has it
	}
	return o
}
