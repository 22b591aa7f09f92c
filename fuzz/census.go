package fuzz

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/agentkit/agentkit/internal/engine/judge"
	"github.com/agentkit/agentkit/internal/engine/safety"
	"github.com/agentkit/agentkit/internal/engine/state"
	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/report"
	"github.com/agentkit/agentkit/tool"
)

const (
	maxObservers = 12
	slowRead     = 250 * time.Millisecond // is too slow to be made after every call
	// unmatched makes a search go through every record, and not stop at a match.
	unmatched = "quince"
)

// A sight is what the census found out about looking at the target's state.
type sight struct {
	observers []tool.Call // reads that change nothing, and whose words do not vary by themselves
	shuffled  []string    // those whose order does
	samples   []byte
	resets    bool // a new instance starts from the same state as the first did
	rewinds   bool // see [judge.Stage]
	restless  bool // something varies by itself, so one look before a call is too few
}

func (r *run) hasWriters() bool {
	return slices.ContainsFunc(r.subjects, func(s *subject) bool { return s.verb != reads && !r.capped(s.Name) })
}

func (r *run) capped(name string) bool {
	_, capped := r.caps[name]
	return capped
}

// candidateObservers lists the reads that worked, those that take the least first: they show the most.
func (l *lane) candidateObservers() []tool.Call {
	var calls, searches []tool.Call
	for _, s := range l.subjects {
		t, safe := s.trial(s.seed, ordinary)
		if s.verb != reads || !s.works || !safe || l.capped(s.Name) || len(l.tally(s.Name).losses) > 0 {
			continue
		}
		calls = append(calls, t.step.Call)
		for name, v := range s.seed.(map[string]any) {
			other, safe := s.trial(jsonval.With(s.seed, jsonval.Path{name}, unmatched), ordinary)
			if v == safety.Word && safety.OneOf(stems(name), "query q search term keyword text") && safe && len(s.violations(other.args)) == 0 {
				searches = append(searches, other.step.Call)
			}
		}
	}
	slices.SortFunc(searches, func(a, b tool.Call) int { return cmp.Compare(a.Tool+string(a.Arguments), b.Tool+string(b.Arguments)) })
	slices.SortStableFunc(calls, func(a, b tool.Call) int {
		return cmp.Compare(strings.Count(string(a.Arguments), `":`), strings.Count(string(b.Arguments), `":`))
	})
	return append(calls[:min(len(calls), maxObservers)], searches[:min(len(searches), 2)]...)
}

// A census finds out how the state can be observed and reset, and catches the reads
// that change it.
type census struct {
	*lab
	idle        []state.State // the latest looks, with no call in between
	moves, once bool          // a read may change something: each time, or only the first
}

// takeCensus fills in the run's sight. started is the scratch folder before the survey.
// spare, if not nil, is an instance that no call has reached.
func (l *lane) takeCensus(ctx context.Context, started state.State, spare *judge.Instance) {
	c := &census{lab: l.newLab(nil)}
	defer c.finish(ctx)
	c.reads, c.setup = l.candidateObservers(), l.world
	for _, s := range l.subjects {
		if s.works {
			l.samples = append(l.samples, jsonval.Encode(s.seed)...)
		}
	}
	c.stage.Samples, l.resets = l.samples, l.Isolated || l.rig.Reset != nil || !l.hasWriters()
	if l.open(ctx) {
		c.borrow()
	}
	began := time.Now()
	c.watch(ctx)
	if time.Since(began) > 2*slowRead && l.rig.Rate == 0 && l.hasWriters() {
		c.reads = slices.DeleteFunc(c.reads, func(read tool.Call) bool {
			began := time.Now()
			c.look(ctx, []tool.Call{read})
			return time.Since(began) > slowRead
		})
		c.watch(ctx)
	}
	if l.hasWriters() {
		c.tryResets(ctx, spare)
	} else {
		c.once = c.once || ownFilesChanged(started, c.idle[0])
	}
	// Only what works at the end of the survey can show that a later call broke it.
	for i, v := range slices.Backward(c.idle[0].Reads()) {
		if v.Failed || len(v.Text) > 1<<18 {
			c.reads = slices.Delete(slices.Clone(c.reads), i, i+1)
		}
	}
	if l.restless = c.moves; c.moves || c.once {
		c.findMutators(ctx)
	}
	if l.observers = c.reads; !l.resets {
		l.Advice = append(l.Advice, fmt.Sprintf("%s: a restart was not seen to reset its state, so these checks were left out for the tools that write: "+
			"poisoned-state, error-changed-state, lost-write, misread-argument, corrupted-value, wrong-hint. Point its data at ${scratch}, or give the target a reset command", l.rig.Name))
	}
	if len(l.caps) > 0 {
		l.Advice = append(l.Advice, l.rig.Name+": the checks on state take many calls, so they were left out for the tools that max_calls caps")
	}
}

// watch looks twice and, if that shows a difference, again to see whether it goes on.
func (c *census) watch(ctx context.Context) {
	first := c.look(ctx, c.reads)
	if c.idle = []state.State{c.look(ctx, c.reads)}; len(state.Differ([]state.State{first}, c.idle)) > 0 {
		c.idle = append(c.idle, c.look(ctx, c.reads), c.look(ctx, c.reads))
		c.moves, c.once = true, c.once || c.differs(first)
	}
}

func (c *census) differs(other state.State) bool { return len(state.Changed(c.idle, other, "")) > 0 }

// tryResets sees whether a restart undoes the survey's writes, and whether putting the files back does.
func (c *census) tryResets(ctx context.Context, spare *judge.Instance) {
	surveyed := c.idle[0].Reads()
	if c.giveBack(); !c.Isolated {
		c.close()
	}
	if spare != nil {
		c.stage.Adopt(spare, spare.Checkpoint())
	}
	c.stage.Rewinds = c.Isolated
	c.fail(c.stage.Reset(ctx, nil))
	c.watch(ctx)
	blank := c.idle
	likeBlank := func(reads state.State) bool {
		return len(state.Changed(blank, slices.Concat(blank[0].Stored(), reads), "")) == 0
	}
	c.resets = c.resets || !likeBlank(surveyed)
	_, err := c.stage.Play(ctx, c.world)
	c.fail(err)
	if c.watch(ctx); c.stage.Rewinds && !likeBlank(c.idle[0].Reads()) {
		starts := c.stage.Starts
		c.fail(c.stage.Reset(ctx, nil))
		c.rewinds, c.spoilt = starts == c.stage.Starts && likeBlank(c.look(ctx, c.reads).Reads()), true
	}
	c.stage.Rewinds = c.rewinds
}

// ownFilesChanged compares the files that agentkit did not put there.
func ownFilesChanged(was, is state.State) bool {
	own := func(s state.State) state.State {
		return slices.DeleteFunc(s.Stored(), func(v state.View) bool { return safety.IsSample(v.Name) })
	}
	return len(state.Changed([]state.State{own(was)}, own(is), "")) > 0
}

// findMutators takes the reads that change something, and those that vary by
// themselves, out of the observers. If the change happens only once, each needs a fresh start.
func (c *census) findMutators(ctx context.Context) {
	b := c.lab
	b.setup = slices.DeleteFunc(slices.Clone(b.setup), func(step judge.Step) bool { return b.subject(step.Tool).verb == reads })
	suspects := b.reads
	b.reads = slices.DeleteFunc(slices.Clone(b.reads), func(read tool.Call) bool {
		if !b.stage.Live() {
			b.fail(b.stage.Reset(ctx, b.setup))
		}
		words, order := state.Restless(b.look(ctx, slices.Repeat([]tool.Call{read}, 8)).Reads())
		if order {
			b.shuffled = append(b.shuffled, read.Tool)
		}
		return words
	})
	for _, read := range suspects {
		others := slices.DeleteFunc(slices.Clone(b.reads), func(other tool.Call) bool { return other.Tool == read.Tool })
		if c.once && b.resets && b.stage.Starts < maxLabStarts {
			b.spoil()
		}
		if b.changesState(ctx, b.subject(read.Tool), judge.Step{Call: read}, others) {
			b.reads, c.once = others, false
		}
	}
}

// changesState reports whether a call does, which is a lead if its tool says that it does not.
func (b *lab) changesState(ctx context.Context, s *subject, step judge.Step, reads []tool.Call) bool {
	probe := []judge.Step{step}
	changed := len(b.scene(ctx, nil, 3, probe, reads).Unasked(s.Name, false)) > 0
	if changed && s.declared && b.resets && !b.foreign[s.Name] {
		b.note(lead{
			subject: s, check: report.WrongHint, cause: "read-only", what: "it is declared read-only",
			Study: judge.Study{Expect: judge.NoChange, Reads: reads}, probe: probe,
		})
	}
	return changed
}
