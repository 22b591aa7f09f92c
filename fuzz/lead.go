package fuzz

import (
	"bytes"
	"context"
	"slices"

	"github.com/agentkit/agentkit/internal/engine/judge"
	"github.com/agentkit/agentkit/internal/engine/state"
	"github.com/agentkit/agentkit/replay"
	"github.com/agentkit/agentkit/report"
	"github.com/agentkit/agentkit/tool"
)

const (
	maxLeads  = 2 // with one cause
	raceTries = 8
	// Shrinking one lead may take this many plays, and this many of them restarts.
	maxLeadPlays  = 60
	maxLeadStarts = 4
)

// A lead is a fault in the state that screening has seen.
type lead struct {
	judge.Study
	subject      *subject
	check        report.Check
	cause        string
	what         string       // the call's part in it, which opens the message
	fix          string       // if there is more to say than the check does
	first, probe []judge.Step // first follows the lab's setup
}

// A proven is a lead that has been confirmed and shrunk.
type proven struct {
	*replay.Failure
	seen []int // as in a suspect
}

func (b *lab) note(l lead) {
	if b.noted(l.subject, l.check, l.cause) < maxLeads && !b.turnedOff(l.subject.Name, l.check) {
		b.leads = append(b.leads, l)
	}
}

func (b *lab) noted(s *subject, check report.Check, cause string) (n int) {
	for _, l := range b.leads {
		if l.subject.Name == s.Name && l.check == check && l.cause == cause {
			n++
		}
	}
	return n
}

// finish proves the leads, and gives back or stops the instance.
func (b *lab) finish(ctx context.Context) {
	if len(b.leads) == 0 {
		b.giveBack()
	} else if !b.Isolated {
		b.close()
	}
	var cuts [][]cut
	var leads []lead
	for _, l := range b.leads {
		// A second lead with one cause is for when the first comes to nothing.
		if b.err != nil || slices.ContainsFunc(leads, func(o lead) bool { return b.id(o) == b.id(l) }) || slices.ContainsFunc(b.proofs, func(p proven) bool { return p.ID == b.id(l) }) {
			continue
		}
		if versions := b.shrinkLead(ctx, l); versions != nil {
			leads, cuts = append(leads, l), append(cuts, versions)
		}
	}
	b.fail(b.stage.Close()) // what is reported was seen on a process that screening never touched
	for i, l := range leads {
		b.stage.Pure = l.subject.verb == reads
		for _, c := range cuts[i] {
			if proof := b.prove(ctx, l, c, false); proof != nil {
				b.proofs = append(b.proofs, proven{b.describe(c.failure(l), l, proof), []int{b.episode, maxSuspects + len(b.proofs)}})
				break
			}
		}
	}
	b.fail(b.stage.Close())
}

func (b *lab) id(l lead) string { return report.ID(b.rig.Name, l.subject.Name, l.check, l.cause) }

func (b *lab) prove(ctx context.Context, l lead, c cut, hasty bool) *judge.Proof {
	f, tries := c.failure(l), 1
	if l.probe[len(l.probe)-1].Parallel {
		tries = raceTries
	}
	b.stage.Samples = judge.Sent(f.Steps())
	proof, err := b.stage.Examine(ctx, f.Check, f.Calls, f.Study, tries, hasty)
	b.fail(err)
	return proof
}

// shrinkLead returns the lead cut down and, in case that went too far, whole; or nil
// if it does not show from a clean start.
func (b *lab) shrinkLead(ctx context.Context, l lead) []cut {
	whole := cut{slices.Concat(b.setup, l.first), l.probe, l.Reads}
	seen := b.prove(ctx, l, whole, true)
	if seen == nil {
		return nil
	}
	starts, plays := b.stage.Starts, 0
	small := b.cutDown(whole, l, seen.View, func(c cut) bool {
		if plays++; plays > maxLeadPlays || b.stage.Starts-starts >= maxLeadStarts || b.err != nil {
			return false
		}
		proof := b.prove(ctx, l, c, true)
		return proof != nil && proof.View == seen.View
	})
	return []cut{small, whole}
}

// A cut is the part of a lead that shrinking changes.
type cut struct {
	setup, probe []judge.Step
	reads        []tool.Call
}

func (c cut) failure(l lead) *replay.Failure {
	study := l.Study
	study.Setup, study.Reads = len(c.setup), c.reads
	return &replay.Failure{Verdict: judge.Verdict{Tool: l.subject.Name, Check: l.check, Cause: l.cause}, Calls: slices.Concat(c.setup, c.probe), Study: &study}
}

// cutDown drops the reads and the calls that the fault does not need, and then what
// it does not need of each call.
func (b *lab) cutDown(c cut, l lead, view string, shows func(cut) bool) cut {
	writes := slices.DeleteFunc(slices.Clone(c.setup), func(step judge.Step) bool { return b.subject(step.Tool).verb == reads })
	reads := slices.DeleteFunc(slices.Clone(c.reads), func(read tool.Call) bool { return read.Tool != view })
	try := func(setup []judge.Step) bool {
		// A call that is idempotent may well change something the first time.
		repeated := func(step judge.Step) bool {
			return step.Tool == l.probe[0].Tool && bytes.Equal(step.Arguments, l.probe[0].Arguments)
		}
		if l.check == report.WrongHint && l.first != nil && (len(setup) == 0 || !repeated(setup[len(setup)-1])) {
			return false
		}
		smaller := cut{setup, c.probe, reads}
		if len(setup)+len(reads) < len(c.setup)+len(c.reads) && shows(smaller) {
			c = smaller
			return true
		}
		return false
	}
	if len(reads) == 0 {
		reads = nil
	}
	// The usual suspects first: no setup, the first write alone, the lead's own.
	if !try(nil) && (l.first == nil || !try(l.first)) && (len(writes) == 0 || !try(writes[:1]) && !try(slices.Concat(writes[:1], l.first))) && !try(c.setup) {
		reads = c.reads
	}
	for i := len(c.setup) - 1; i >= 0 && len(c.setup) > 1; i-- {
		try(slices.Delete(slices.Clone(c.setup), i, i+1))
	}
	for i := len(reads) - 1; i >= 0 && len(reads) > 1; i-- {
		if reads = slices.Delete(slices.Clone(c.reads), i, i+1); !try(c.setup) {
			reads = c.reads
		}
	}
	calls := slices.Concat(c.setup, c.probe)
	for i := range slices.Backward(calls) {
		// A twin, or a value to look for, would have to shrink in step with the call.
		if i >= len(c.setup) && (l.Twin != nil || l.Values != nil || len(c.probe) > 1) || l.check == report.WrongHint {
			continue
		}
		s := b.known(calls[i].Tool)
		sh := shrinker{s, arguments(calls[i]), func(step judge.Step) bool {
			edited := slices.Clone(calls)
			edited[i].Arguments = step.Arguments
			smaller := cut{edited[:len(c.setup)], edited[len(c.setup):], c.reads}
			if !shows(smaller) {
				return false
			}
			calls, c = edited, smaller
			return true
		}, map[uint64]bool{}}
		sh.prune()
	}
	return c
}

// known returns a subject that this lab may use: another episode may be changing the others.
func (b *lab) known(name string) *subject {
	if b.of != nil && b.of.Name == name {
		return b.of
	}
	s := *b.surveyed[name]
	s.forget()
	return &s
}

func (b *lab) describe(f *replay.Failure, l lead, proof *judge.Proof) *replay.Failure {
	f.ID = b.id(l)
	f.Target, f.Message, f.Flaky, f.Fix = b.rig.Name, l.what+", and "+proof.Effect, proof.Flaky, l.fix
	f.Calls = usedGifts(f.Steps())[:len(f.Calls)]
	for i, step := range f.Calls[f.Study.Setup:] {
		s, args := b.known(step.Tool), arguments(step)
		if f.InvalidInput = f.InvalidInput || len(s.violations(args)) > 0; i == 0 && len(l.probe) == 1 && l.Twin == nil && l.Values == nil {
			f.When = s.when(s.stale(args), f.Calls[:f.Study.Setup])
		}
	}
	// The victims of a poisoned state have only followed this lane's calls.
	if l.check == report.PoisonedState {
		b.suspects = slices.DeleteFunc(b.suspects, func(sus *suspect) bool { return b.of != nil && sus.Tool == proof.View })
	}
	return f
}

// blameEarlier turns a read's fault into a poisoned state, if the write before it is
// what it cannot cope with. The suspect has been shrunk.
func (r *run) blameEarlier(ctx context.Context, sus *suspect) (err error) {
	n := len(sus.steps)
	if n < 2 || sus.invalid || !r.resets || r.subject(sus.Tool).verb != reads || sus.Check != report.Exception && sus.Check != report.Exit {
		return nil
	}
	write, read := sus.steps[n-2], sus.steps[n-1]
	b := r.newLane(sus.steps[:n-2]).newLab(nil)
	b.of = b.known(write.Tool)
	b.stage.Samples, b.episode = judge.Sent(sus.steps), sus.seen[0]
	args, victims := arguments(write), []tool.Call{read.Call}
	if b.of.verb == reads || read.Parallel || b.capped(write.Tool) || b.ownDoing(args, read.Call, state.View{Fault: true}) {
		return nil
	}
	// A read that fails on any record at all has only itself to blame.
	if b.of.verb == creates && len(b.of.violations(args)) == 0 {
		if sc := b.scene(ctx, nil, 0, b.steps(b.of.full()), victims); !sc.Succeeded() || len(sc.After.Reads()) == 0 || sc.After.Reads()[0].Failed {
			b.finish(ctx)
			return b.err
		}
	}
	b.notePoison([]judge.Step{write}, victims, read.Tool)
	if b.finish(ctx); len(b.proofs) > 0 {
		sus.cleared, sus.proofs = true, b.proofs
	}
	return b.err
}
