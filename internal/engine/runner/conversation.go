package runner

import (
	"context"
	"slices"

	"github.com/agentkit/agentkit/internal/engine/outcome"
	"github.com/agentkit/agentkit/tool"
)

// maxRepeatedWrites is how many of the latest writes a new run gets again, besides the setup.
const maxRepeatedWrites = 3

// A conversation is the session of a whole agent. It is one run, which has only so many turns.
// Calls that are sent together share a turn.
type conversation interface {
	// Ended reports whether the run can take no more calls, and whether a new run may answer
	// the calls that this one has left without a result.
	Ended() (ended, byLimit bool)
	// Long reports whether the run is better started again before another case.
	Long() bool
	// SharesTurns reports whether the agent takes several calls in one turn.
	SharesTurns() bool
}

// TakesTurns reports whether the live instance is a whole agent.
func (r *Runner) TakesTurns() bool {
	if r.in == nil {
		return false
	}
	_, takesTurns := r.in.Session.(conversation)
	return takesTurns
}

// SharesTurns reports whether the target is a whole agent that may get several calls in one turn.
func (r *Runner) SharesTurns(ctx context.Context) bool {
	c, ok := r.Session(ctx).(conversation)
	return ok && c.SharesTurns() && r.Target.MaxInFlight != 1
}

func (in *instance) ended() (ended, byLimit bool) {
	if c, ok := in.Session.(conversation); ok {
		return c.Ended()
	}
	return false, false
}

// needsRestart reports whether the instance is a run that should get no further case.
func (in *instance) needsRestart() bool {
	c, ok := in.Session.(conversation)
	ended, _ := in.ended()
	return ok && (ended || c.Long())
}

// call makes calls together, and waits for them. Where an agent's run has ended, or meets a
// limit before it answers, they are made in a new run.
func (r *Runner) call(ctx context.Context, steps []Step, begin func(...Step) []pending) []outcome.Outcome {
	results := r.callOnce(ctx, steps, begin)
	if r.metLimit(results) && r.mayRenew() {
		results = r.callOnce(ctx, steps, begin)
	}
	r.noteWrites(steps, results)
	return results
}

func (r *Runner) callOnce(ctx context.Context, steps []Step, begin func(...Step) []pending) []outcome.Outcome {
	r.resume(ctx)
	if r.in == nil {
		return nil
	}
	return r.finish(ctx, begin(steps...))
}

// metLimit reports whether a limit has ended the run, and left some calls without a result.
func (r *Runner) metLimit(results []outcome.Outcome) bool {
	if r.in == nil {
		return false
	}
	_, byLimit := r.in.ended()
	return byLimit && slices.ContainsFunc(results, func(o outcome.Outcome) bool { return o.Withheld != "" })
}

// mayRenew is false while a run is being given its setup or its earlier writes.
func (r *Runner) mayRenew() bool { return !r.inSetup && !r.renewing }

func (r *Runner) noteWrites(steps []Step, results []outcome.Outcome) {
	if !r.TakesTurns() || r.inSetup {
		return
	}
	for i, o := range results {
		if o.Succeeded() && r.writes(steps[i:i+1]) {
			step := steps[i]
			step.Parallel = false
			r.written = append(slices.Clip(r.written[max(0, len(r.written)-maxRepeatedWrites+1):]), step)
		}
	}
}

// resume starts a new run if the present one has ended.
func (r *Runner) resume(ctx context.Context) {
	if r.in == nil || !r.mayRenew() {
		return
	}
	if ended, _ := r.in.ended(); ended {
		r.renew(ctx, r.written)
	}
}

// renew starts a new run, and gives it the setup and some writes.
func (r *Runner) renew(ctx context.Context, writes []Step) {
	tracing := r.tracing
	r.renewals++
	r.renewing, r.in.spent = true, true
	_ = r.Close() // Err has it
	r.Reset(ctx, r.setup)
	r.Play(ctx, writes)
	r.Pull(ctx)
	r.renewing, r.tracing = false, tracing
}

// observeInOneRun is [Runner.observe] for an agent. A new run has lost what the old one held in
// memory, so the looks before and after the steps count only if one run has made both.
func (r *Runner) observeInOneRun(ctx context.Context, c Case) Observation {
	r.resume(ctx)
	written, renewals := r.written, r.renewals
	o := r.observe(ctx, c)
	if o.Looked && r.renewals != renewals && r.in != nil {
		r.renew(ctx, written)
		renewals = r.renewals
		o = r.observe(ctx, c)
	}
	if o.Looked && r.renewals != renewals {
		return Observation{Results: o.Results, TooLong: true}
	}
	return o
}

// readTogether makes an agent's reads in one turn, by their key in a [lookCache].
func (r *Runner) readTogether(ctx context.Context, reads []tool.Call, skip func(key string) bool) map[string]outcome.Outcome {
	if !r.TakesTurns() || !r.SharesTurns(ctx) || r.Target.MaxInFlight > 0 {
		return nil
	}
	var steps []Step
	for _, read := range reads {
		if !skip(r.readKey(read)) {
			steps = append(steps, Step{Call: read})
		}
	}
	if len(steps) < 2 {
		return nil
	}
	answered := map[string]outcome.Outcome{}
	for i, o := range r.readAll(ctx, steps...) {
		if o.Withheld == "" && r.in != nil {
			answered[r.readKey(steps[i].Call)] = o
		}
	}
	return answered
}
