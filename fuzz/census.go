package fuzz

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/agentkit/agentkit/internal/jsonval"
	"github.com/agentkit/agentkit/internal/safety"
	"github.com/agentkit/agentkit/internal/state"
	"github.com/agentkit/agentkit/replay"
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
	samples   []byte
	resets    bool // a new instance starts from the same state as the first did
	rewinds   bool // see [replay.Stage]
}

func (r *run) hasWriters() bool {
	return slices.ContainsFunc(r.subjects, func(s *subject) bool { return s.verb != reads && !r.capped(s.Name) })
}

func (r *run) capped(name string) bool {
	_, capped := r.caps[name]
	return capped
}

// candidateObservers lists the reads that worked, those that take the least first: they show the most.
func (r *run) candidateObservers() []tool.Call {
	var calls, searches []tool.Call
	for _, s := range r.subjects {
		t, safe := s.trial(s.seed, ordinary)
		if s.verb != reads || !s.works || !safe || r.capped(s.Name) {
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

// census finds out how the state can be observed and reset, and catches the reads
// that change it. started is the scratch folder before the survey. spare, if not
// nil, is an instance that no call has reached.
func (l *lane) census(ctx context.Context, started state.State, spare *replay.Instance) {
	b := l.newLab(nil)
	defer b.finish(ctx)
	b.reads, b.setup = l.candidateObservers(), l.world
	for _, s := range l.subjects {
		if s.works {
			l.samples = append(l.samples, jsonval.Encode(s.seed)...)
		}
	}
	b.stage.Samples, l.resets = l.samples, l.Isolated || l.rig.Reset != nil || !l.hasWriters()
	var blank, last state.State
	if l.open(ctx) {
		b.borrow()
		last = b.look(ctx, b.reads)
	}
	idle := []state.State{last}
	if l.hasWriters() {
		if b.giveBack(); !l.Isolated {
			l.close()
		}
		if spare != nil {
			b.stage.Adopt(spare, spare.Checkpoint())
		}
		b.stage.Rewinds = l.Isolated
		b.fail(b.stage.Reset(ctx, nil))
		blank = b.look(ctx, b.reads)
		l.resets = l.resets || len(state.Differ([]state.State{blank.Reads()}, []state.State{last.Reads()})) > 0
		_, err := b.stage.Play(ctx, l.world)
		b.fail(err)
		idle = []state.State{b.look(ctx, b.reads)}
	}
	began := time.Now()
	idle = append(idle, b.look(ctx, b.reads))
	slow := time.Since(began) > slowRead && l.rig.Rate == 0
	if b.stage.Rewinds && len(state.Differ([]state.State{blank.Reads()}, []state.State{idle[0].Reads()})) > 0 {
		starts := b.stage.Starts
		b.fail(b.stage.Reset(ctx, nil))
		l.rewinds = starts == b.stage.Starts && len(state.Differ([]state.State{blank.Reads()}, []state.State{b.look(ctx, b.reads).Reads()})) == 0
		if b.stage.Rewinds = l.rewinds; slow || len(state.Changed(idle[:1], idle[1], "")) > 0 {
			b.fail(b.stage.Reset(ctx, l.world))
		}
	}
	b.stage.Rewinds = l.rewinds

	// Only what worked at the end of the survey can show that a later call broke it.
	for i, v := range slices.Backward(idle[1].Reads()) {
		if v.Failed || len(v.Text) > 1<<18 {
			b.reads = slices.Delete(slices.Clone(b.reads), i, i+1)
		}
	}
	if slow && l.hasWriters() {
		b.reads = slices.DeleteFunc(b.reads, func(read tool.Call) bool {
			began := time.Now()
			b.look(ctx, []tool.Call{read})
			return time.Since(began) > slowRead
		})
	}
	if touched := !l.hasWriters() && ownFilesChanged(started, last); touched || len(state.Changed(idle[:1], idle[1], "")) > 0 {
		b.findMutators(ctx, touched || len(state.Changed(idle[1:], b.look(ctx, l.candidateObservers()), "")) == 0)
	}
	if l.observers = b.reads; !l.resets {
		l.Advice = append(l.Advice, fmt.Sprintf("%s: a restart was not seen to reset its state, so these checks were left out for the tools that write: "+
			"poisoned-state, error-changed-state, lost-write, misread-argument, corrupted-value, wrong-hint. Point its data at ${scratch}, or give the target a reset command", l.rig.Name))
	}
	if len(l.caps) > 0 {
		l.Advice = append(l.Advice, l.rig.Name+": the checks on state take many calls, so they were left out for the tools that max_calls caps")
	}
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
func (b *lab) findMutators(ctx context.Context, once bool) {
	for _, read := range slices.Clone(b.reads) {
		others := slices.DeleteFunc(slices.Clone(b.reads), func(other tool.Call) bool { return other.Tool == read.Tool })
		if once && b.resets {
			b.spoil()
		}
		if b.changesState(ctx, b.subject(read.Tool), replay.Step{Call: read}, others) {
			b.reads = others
		}
	}
	restless := state.Restless([]state.State{b.look(ctx, b.reads), b.look(ctx, b.reads), b.look(ctx, b.reads)})
	b.reads = slices.DeleteFunc(b.reads, func(read tool.Call) bool { return slices.Contains(restless, read.Tool) })
}

// changesState reports whether a call does, which is a lead if its tool says that it does not.
func (b *lab) changesState(ctx context.Context, s *subject, step replay.Step, reads []tool.Call) bool {
	probe := []replay.Step{step}
	changed := len(b.scene(ctx, nil, 2, probe, reads).Unasked(s.Name, false)) > 0
	if changed && s.declared && b.resets && !b.foreign[s.Name] {
		b.note(lead{
			subject: s, check: report.WrongHint, cause: "read-only", what: "it is declared read-only",
			Study: replay.Study{Expect: replay.NoChange, Reads: reads}, probe: probe,
		})
	}
	return changed
}
