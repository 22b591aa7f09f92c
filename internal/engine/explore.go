package engine

import (
	"cmp"
	"context"
	"slices"
	"sync/atomic"

	"github.com/agentkit/agentkit/internal/engine/check"
	"github.com/agentkit/agentkit/internal/engine/generate"
	"github.com/agentkit/agentkit/internal/engine/model"
	"github.com/agentkit/agentkit/internal/engine/runner"
	"github.com/agentkit/agentkit/internal/engine/safety"
	"github.com/agentkit/agentkit/internal/engine/state"
	"github.com/agentkit/agentkit/report"
)

// The kinds of case, as not_checked names them.
const (
	singleChanges report.Check = "single changes"
	combinations  report.Check = "combinations"
	seeds         report.Check = "examples"
	walks         report.Check = "walks"
	laterCases    report.Check = "further cases"
	confirming    report.Check = "confirming"
)

// A round is one turn of each tool.
type round struct {
	name report.Check
	end  float64 // the part of max_time by which it ends
	play func(*unit, context.Context, *toolRun)
}

const lastRound = 2

// rounds puts the likeliest faults first, so that a run which is cut short is still useful.
var rounds = [lastRound + 1]round{
	{"ordinary and edge cases", endOfCases, func(u *unit, ctx context.Context, t *toolRun) {
		u.study(ctx, t)
		u.enter(ctx, t)
		u.screen(ctx, t)
		u.play(ctx, t, u.singles(t, generate.Ordinary, generate.Ordinary))
		u.play(ctx, t, u.seeds(t))
		u.play(ctx, t, u.checkCases(t, 0))
		u.play(ctx, t, u.singles(t, generate.Edge, generate.Edge))
		u.search(ctx, t)
		u.play(ctx, t, u.aroundFound(t, generate.Ordinary, generate.Edge))
	}},
	{"odd values and wrong types", endOfCases + 0.10, func(u *unit, ctx context.Context, t *toolRun) {
		u.play(ctx, t, u.checkCases(t, 1))
		u.play(ctx, t, u.changedSeeds(t))
		u.play(ctx, t, u.singles(t, generate.Odd, generate.Wrong))
		u.play(ctx, t, u.aroundFound(t, generate.Odd, generate.Odd))
	}},
	{"combinations and walks", endOfCases + 0.15, func(u *unit, ctx context.Context, t *toolRun) {
		t.Accepted, t.Refused = nil, nil // no check builds on them from here on
		if t.behind {
			u.play(ctx, t, u.singles(t, generate.Ordinary, generate.Wrong))
		}
		u.walk(ctx, t)
		u.play(ctx, t, u.combinations(t))
		for generation := range u.generations(t) {
			u.play(ctx, t, generation)
		}
		u.play(ctx, t, u.singles(t, generate.Massive, generate.Massive))
	}},
}

// explore plays the rounds, and confirms what each has shown before the next begins.
func (r *run) explore(ctx context.Context, first *runner.Runner, candidates []*candidate) error {
	if err := ignoreEnd(first.Err()); err != nil {
		return err
	}
	for _, t := range r.tools {
		t.Model = r.model
	}
	if r.outage.declared || r.isServiceDown() {
		return r.stopForOutage(ctx, first, candidates)
	}
	for i := range rounds {
		found, err := r.playRound(ctx, first, i)
		if err != nil {
			return err
		}
		// Faults on invalid input are grouped by cause once all the wrong types have been sent.
		wait := func(c *candidate) bool {
			return i == 0 && c.invalid && c.check.OnAnswer() && !r.clock.past(r.casesEnd())
		}
		candidates = append(candidates, found...)
		ready := slices.DeleteFunc(slices.Clone(candidates), wait)
		candidates = slices.DeleteFunc(candidates, func(c *candidate) bool { return slices.Contains(ready, c) })
		if len(ready) > 0 && r.jobs() == 1 {
			_ = first.Close() // only one instance may run; the runner keeps its error
		}
		if err := r.confirmAll(ctx, ready); err != nil {
			return err
		}
	}
	return nil
}

// playRound gives each tool its turn. The tools that only read share one unit, since they
// leave an instance as good as new.
func (r *run) playRound(ctx context.Context, first *runner.Runner, number int) ([]*candidate, error) {
	var readers, writers []*toolRun
	for _, t := range r.quickFirst() {
		if t.Effect == model.Reads {
			readers = append(readers, t)
		} else {
			writers = append(writers, t)
		}
	}
	var waiting atomic.Int64
	waiting.Store(int64(len(readers) + len(writers)))
	turn := func(ctx context.Context, u *unit, t *toolRun) {
		others := int(waiting.Add(-1))
		if number < lastRound { // the tools before it wait too, for their next turn
			others = len(readers) + len(writers) - 1
		}
		u.deadline = r.clock.share(max(r.casesEnd(), rounds[number].end), others, r.jobs())
		u.index, u.used, u.restarts, u.baseSize = t.index, false, 0, -1
		rounds[number].play(u, ctx, t)
		u.playPaired(ctx, t)
		u.r.Pull(ctx)
		if u.outOfTime() || ctx.Err() != nil {
			t.behind = true
			t.skip(rounds[number].name, r.endedBy()+" ended them")
		}
	}
	ctx, cancel := r.clock.until(ctx, endOfShrinking)
	defer cancel()

	// A runner that has been left in a known state serves the next tool, which may save a start.
	idle := make(chan *runner.Runner, r.jobs())
	reading := r.newUnit(first, number, 0)
	units := []*unit{reading}
	workers := r.workers()
	workers.Go(func() error {
		reading.playReaders(ctx, readers, turn)
		if r.jobs() == 1 {
			idle <- first
		}
		return ignoreEnd(first.Err())
	})
	for _, t := range writers {
		u := r.newUnit(nil, number, t.index)
		units = append(units, u)
		workers.Go(func() error {
			select {
			case u.r = <-idle:
			default:
				u.r = &runner.Runner{Target: r.target, Noise: r.model.Noise, Measured: r.program != nil}
			}
			defer func() { idle <- u.r }()
			turn(ctx, u, t)
			u.linger(ctx)
			return ignoreEnd(u.r.Err())
		})
	}
	err := workers.Wait()
	close(idle)
	for spare := range idle {
		if spare != first {
			err = cmp.Or(err, ignoreEnd(spare.Close()))
		}
	}
	var candidates []*candidate
	for _, u := range units {
		candidates = append(candidates, u.candidates...)
	}
	return candidates, err
}

// quickFirst lists the shard's tools, last those that max_time has cut short before. They
// would use up their share of the time again.
func (r *run) quickFirst() []*toolRun {
	quick := slices.DeleteFunc(r.own(), func(t *toolRun) bool { return t.behind })
	slow := slices.DeleteFunc(r.own(), func(t *toolRun) bool { return !t.behind })
	return append(quick, slow...)
}

// playReaders gives the tools that only read their turns, and checks that they do only read.
func (u *unit) playReaders(ctx context.Context, readers []*toolRun, turn func(context.Context, *unit, *toolRun)) {
	if len(readers) == 0 {
		return
	}
	watches := u.round == 0 && u.model.Resets && slices.ContainsFunc(readers, func(t *toolRun) bool { return t.Declared })
	var before state.State
	if watches {
		u.r.Reset(ctx, u.model.World)
		u.r.ProvideSamples(runner.Case{Reads: u.model.Observers})
		before = u.r.LookAgain(ctx, u.model.Observers)
	}
	starts := u.r.Starts
	for _, t := range readers {
		turn(ctx, u, t)
	}
	if u.round == lastRound || u.jobs() == 1 && len(readers) < len(u.own()) {
		u.linger(ctx)
	}
	if !watches {
		return
	}
	own := func(s state.State) state.State {
		return s.Where(func(v *state.View) bool { return !safety.IsSample(v.Name) })
	}
	after := u.r.LookAgain(ctx, u.model.Observers)
	changed := u.r.Starts == starts && len(state.Changes(own(before), own(after), u.model.Noise)) > 0
	for _, t := range readers {
		if t.Declared && (changed || u.model.Restless) {
			u.playHintCases(ctx, t)
		}
	}
}

// playHintCases looks at the state around the calls of a tool that says it only reads.
func (u *unit) playHintCases(ctx context.Context, t *toolRun) {
	u.r.Forget()
	u.r.Noise, u.r.Distrust = nil, true // what the tool itself moves has been taken for noise
	u.index, u.deadline, u.baseSize = t.index, u.clock.share(endOfCases, 0, 1), -1
	u.play(ctx, t, u.checkCases(t, check.WhenRestless))
	u.r.Noise, u.r.Distrust = u.model.Noise, false
}
