package runner

import (
	"context"
	"hash/maphash"
	"slices"
	"time"

	"github.com/agentkit/agentkit/internal/engine/outcome"
	"github.com/agentkit/agentkit/internal/engine/safety"
	"github.com/agentkit/agentkit/internal/engine/state"
	"github.com/agentkit/agentkit/tool"
)

const (
	// settleTime is how long a write may lag behind its answer.
	settleTime = 150 * time.Millisecond
	// carefulLooks is how often a careful runner looks on each side of the steps.
	carefulLooks = 3
	// trustedRefusals is how often a refusal of invalid input must change nothing
	// before the next one like it is taken to change nothing either.
	trustedRefusals = 3
)

// A lookCache keeps the answers to reads for as long as they must still hold.
type lookCache struct {
	// views holds them by the files that they were read from, where the files are all
	// the state. Otherwise it holds those since the last write, under 0.
	views     map[uint64]map[string]*state.View
	seed      maphash.Seed
	refusals  map[string]int // that changed nothing, by tool and form
	truncated bool           // the scratch folder was too large to be read whole
}

func (c *lookCache) forget() { delete(c.views, 0) }

// answers returns the cached answers for the given files.
func (c *lookCache) answers(files state.State, filesAreAll bool) map[string]*state.View {
	if c.views == nil || len(c.views) > 16 {
		c.views, c.seed = map[uint64]map[string]*state.View{}, maphash.MakeSeed()
	}
	var key uint64
	if filesAreAll {
		var h maphash.Hash
		h.SetSeed(c.seed)
		for _, v := range files {
			h.WriteString(v.Name + "\x00")
			h.WriteString(v.Text)
		}
		key = h.Sum64()
	}
	if c.views[key] == nil {
		c.views[key] = map[string]*state.View{}
	}
	return c.views[key]
}

// Truncated reports whether a look has left out files, because the scratch folder was too large.
func (r *Runner) Truncated() bool { return r.looks.truncated }

// Look observes the files, and then the answers to reads. It also returns the reads
// that showed a fault.
func (r *Runner) Look(ctx context.Context, reads []tool.Call) (seen state.State, faults []outcome.Outcome) {
	r.resume(ctx)
	if r.in == nil {
		return nil, nil
	}
	seen, complete := r.readFiles(ctx)
	r.looks.truncated = r.looks.truncated || !complete
	r.concealFiles(seen)
	answers := r.looks.answers(seen, r.Target.Rewinds && complete)
	together := r.readTogether(ctx, reads, func(key string) bool { return answers[key] != nil })
	for _, read := range reads {
		if r.in == nil {
			break
		}
		key := r.readKey(read)
		v := answers[key]
		if v == nil {
			o, isRead := together[key]
			if !isRead {
				o = r.read(ctx, read)
			}
			v = o.View()
			v.Name, v.Planned = read.Tool, string(read.Arguments)
			answers[key] = v
			if len(o.Faults) > 0 {
				o.Call = read // as a case would have it
				faults = append(faults, o)
			}
		}
		seen = append(seen, v)
	}
	return seen, faults
}

func (r *Runner) readKey(read tool.Call) string {
	return read.Tool + string(read.Arguments) + string(r.in.bound.apply(read).Arguments)
}

// LookAgain is [Runner.Look] with every read made anew.
func (r *Runner) LookAgain(ctx context.Context, reads []tool.Call) state.State {
	r.looks.views = nil
	seen, _ := r.Look(ctx, reads)
	return seen
}

// read makes a call that is no part of the history. A refusal may be a passing one,
// so it gets a second try, unless that would cost an agent a turn.
func (r *Runner) read(ctx context.Context, read tool.Call) (o outcome.Outcome) {
	for range 2 {
		o = Observation{Results: r.readAll(ctx, Step{Call: read})}.Last()
		mayPass := o.RefusedOnPurpose() && !outcome.SaysMissing(o.Text)
		if !mayPass || r.in == nil || r.TakesTurns() {
			break
		}
	}
	return o
}

func (r *Runner) readAll(ctx context.Context, reads ...Step) []outcome.Outcome {
	written := r.written
	defer func() { r.written = written }() // a read that does not say so is no write
	return r.call(ctx, reads, func(steps ...Step) []pending { return r.in.begin(ctx, steps...) })
}

// Observe plays a case's steps in the present state, without its setup and its control.
func (r *Runner) Observe(ctx context.Context, c Case) Observation {
	if r.TakesTurns() {
		return r.observeInOneRun(ctx, c)
	}
	return r.observe(ctx, c)
}

func (r *Runner) observe(ctx context.Context, c Case) Observation {
	o := Observation{Noise: r.Noise}
	if !c.Stateful || r.in == nil {
		o.Results = r.Play(ctx, c.Steps)
		return o
	}
	r.ProvideSamples(c)
	o.Before, _ = r.steadyLook(ctx, c.Reads, &o.Noise)
	cached := r.looks.views[0]
	r.provided = true
	o.Results = r.Play(ctx, c.Steps)
	r.provided = false
	if r.in == nil || len(o.Results) < len(c.Steps) || slices.ContainsFunc(o.Results, outcome.Outcome.CostsRun) {
		return o
	}
	refusal := ""
	if c.Invalid && len(c.Steps) == 1 && o.Last().Refused() && !r.Careful {
		refusal = c.Last().Tool + " " + o.Last().Form()
	}
	if r.looks.refusals[refusal] >= trustedRefusals {
		r.looks.answers(nil, false)
		r.looks.views[0] = cached
		return o
	}
	o.After, o.ReadFaults = r.steadyLook(ctx, c.Reads, &o.Noise)
	o.Looked = r.err == nil
	if refusal != "" && len(o.Changes()) == 0 {
		if r.looks.refusals == nil {
			r.looks.refusals = map[string]int{}
		}
		r.looks.refusals[refusal]++
	}
	return o
}

// ProvideSamples makes a case's sample files before the first look, so that they
// are not taken for a change.
func (r *Runner) ProvideSamples(c Case) {
	if r.in == nil {
		return
	}
	var arguments []byte
	for _, step := range slices.Concat(c.Steps, c.Control) {
		arguments = append(arguments, step.Arguments...)
	}
	for _, read := range c.Reads {
		arguments = append(arguments, read.Arguments...)
	}
	if safety.Provide(r.in.Scratch(), arguments) {
		r.looks.forget()
	}
}

// steadyLook is one look or, for a careful runner, the last of several. What differs
// between those goes into noise.
func (r *Runner) steadyLook(ctx context.Context, reads []tool.Call, noise *state.Noise) (state.State, []outcome.Outcome) {
	if !r.Careful {
		return r.Look(ctx, reads)
	}
	if len(r.calls) > 0 || len(r.setup) > 0 {
		r.Linger(ctx, settleTime)
	}
	var looks []state.State
	count := carefulLooks
	if r.TakesTurns() {
		count-- // an agent has few turns
	}
	for range count {
		if seen := r.LookAgain(ctx, reads); r.in != nil || len(looks) == 0 {
			looks = append(looks, seen)
		}
	}
	*noise = noise.With(state.Learn(looks...))
	return looks[len(looks)-1], nil
}

// Run plays a whole case: its steps after its setup, and then its control after the same.
func (r *Runner) Run(ctx context.Context, c Case) Observation {
	r.Reset(ctx, c.Setup)
	o := r.Observe(ctx, c)
	o.Setup = r.setupResults
	if r.in != nil {
		o.Stderr = r.in.Stderr()
	}
	if c.Control != nil && len(o.Results) == len(c.Steps) {
		r.Reset(ctx, c.Setup)
		o.Control = new(r.Observe(ctx, c.AsControl()))
	}
	return o
}

// AsControl returns the case with its control and its steps swapped.
func (c Case) AsControl() Case {
	c.Steps, c.Control, c.Invalid = c.Control, c.Steps, false
	return c
}
