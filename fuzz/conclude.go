package fuzz

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/internal/engine/judge"
	"github.com/agentkit/agentkit/internal/engine/safety"
	"github.com/agentkit/agentkit/internal/text/inert"
	"github.com/agentkit/agentkit/replay"
	"github.com/agentkit/agentkit/report"
	"github.com/agentkit/agentkit/tool"
)

// conclude turns what the lanes saw into findings.
func (r *run) conclude(ctx context.Context, lanes []*lane) error {
	workers := r.workers()
	for _, l := range lanes {
		workers.Go(func() error { return l.settleDoubts(ctx) })
	}
	err := workers.Wait()

	tallies := map[string]*tally{}
	for _, s := range r.subjects {
		tallies[s.Name] = &tally{}
	}
	var suspects []*suspect
	var proofs []proven
	for _, l := range lanes {
		suspects, proofs = append(suspects, l.suspects...), append(proofs, l.proofs...)
		for name, tl := range l.tallies {
			tallies[name].add(tl)
		}
	}
	suspects = r.group(suspects, tallies)
	workers = r.workers()
	for _, sus := range suspects {
		workers.Go(func() error { return r.confirm(ctx, sus) })
	}
	err = cmp.Or(workers.Wait(), err)

	for _, sus := range suspects {
		if proofs = append(proofs, sus.proofs...); !sus.cleared {
			r.report(sus)
		}
	}
	for _, p := range proofs {
		r.add(p.Failure, "", &report.Origin{Order: append([]int{1}, p.seen...)})
	}
	for _, s := range r.own() {
		r.sumUp(s, tallies[s.Name])
	}
	r.doubt(tallies)
	r.Findings = slices.DeleteFunc(r.Findings, func(f report.Finding) bool { return r.turnedOff(f.Tool, f.Check) })
	if r.Shard.Count <= 1 {
		r.Consolidate()
	}
	return errors.Join(err, r.denial(tallies))
}

const reasonDenied = "credentials not accepted"

// denial is the error for tools that answered 401 or 403, and never let a call in.
func (r *run) denial(tallies map[string]*tally) error {
	var names []string
	for _, t := range r.Tools {
		if t.Reason == reasonDenied {
			names = append(names, t.Name)
		}
	}
	if names == nil {
		return nil
	}
	return fmt.Errorf("%.300s could not be tested, because %s\nGive credentials that work with --header (headers in the config), or set skip for the tool",
		strings.Join(names, ", "), tallies[names[0]].firstMissing)
}

// doubt speaks of the tools that count as working, though all their answers read like errors.
func (r *run) doubt(tallies map[string]*tally) {
	var names []string
	for _, s := range r.own() {
		if tl := tallies[s.Name]; tl.succeeded > 0 && !tl.worked && !r.rechecking {
			names = append(names, s.Name)
		}
	}
	if names != nil {
		r.Advice = append(r.Advice, fmt.Sprintf("%s: every success of %s reads like a failure, as in %q. Give examples that work, and set error_pattern so that such text counts as an error",
			r.rig.Name, inert.Cut(strings.Join(names, ", "), 300), tallies[names[0]].firstDoubtful))
	}
}

func (t *tally) add(other *tally) {
	t.calls += other.calls
	t.succeeded += other.succeeded
	t.worked = t.worked || other.worked
	t.firstDoubtful = cmp.Or(t.firstDoubtful, other.firstDoubtful)
	t.missing += other.missing
	t.denied += other.denied
	t.refusals = append(t.refusals, other.refusals...)
	t.firstRefusal, t.firstMissing = cmp.Or(t.firstRefusal, other.firstRefusal), cmp.Or(t.firstMissing, other.firstMissing)
}

// confirm isolates and shrinks a suspect, and finds out whether the SDK is to blame.
func (r *run) confirm(ctx context.Context, sus *suspect) error {
	if sus.Tool == "" { // noise at start-up
		take, err := r.rig.Play(ctx, nil, sus.Verdict, judge.Haste{})
		sus.steps, sus.cleared = []judge.Step{}, !take.Shown
		return err
	}
	defer sus.release() //nolint:errcheck // only still open on the way out with another error
	if !sus.isolated {
		if err := r.isolate(ctx, sus); err != nil && !sus.heldBack {
			return err
		}
	}
	if sus.steps == nil {
		return nil
	}
	if err := r.shrink(ctx, sus); err != nil || sus.steps == nil {
		sus.cleared = true
		return err
	}
	last := sus.steps[len(sus.steps)-1]
	sus.about(r.subject(last.Tool), last)
	if err := r.blameEarlier(ctx, sus); err != nil || sus.cleared {
		return err
	}
	// Arguments that are no object break the protocol, and it is the SDK that meets them first.
	sus.InSDK = sus.InSDK || sus.envelope && sus.Location == ""
	if lost := sus.Check == report.Exit || sus.Check == report.Hang; !lost || sus.InSDK || sus.Location != "" || len(last.Arguments) < bulky {
		return nil
	}
	// A message can be too large for the SDK, whichever tool it is for.
	in, err := r.rig.Open(ctx, judge.Verdict{})
	if err != nil {
		return err
	}
	if c, ok := in.Session.(courier); ok {
		sus.InSDK = c.Carry(ctx, last.Arguments)(ctx, r.rig.Limit(last.Tool)).Status != tool.OK
	}
	return errors.Join(ctx.Err(), in.Close())
}

// A courier can send arguments in a request that reaches no tool.
type courier interface {
	Carry(ctx context.Context, arguments []byte) tool.Wait
}

// origin tells [report.Results.Consolidate] where a suspect stands among the others.
func (sus *suspect) origin() *report.Origin {
	o := &report.Origin{Order: append([]int{1}, sus.seen...)}
	switch {
	case sus.steps == nil:
		o.Order[0] = 4
	case sus.Check == report.StdoutNoise:
		// The lines of one logger open alike.
		o.Group = slices.DeleteFunc(safety.Words(sus.Message), func(w string) bool { return strings.ContainsAny(w, "0123456789") })[1]
	case sus.envelope:
		o.Order[0], o.Group = 3, "envelope"
	}
	if sus.invalid {
		o.Order[0] = max(o.Order[0], 2)
	}
	return o
}

// report makes a finding of a suspect.
func (r *run) report(sus *suspect) {
	f := &replay.Failure{Target: r.rig.Name, Verdict: sus.Verdict, Flaky: sus.flaky, SDK: sus.InSDK, Calls: usedGifts(sus.steps)}
	if f.ID = report.ID(f.Target, f.Tool, f.Check, f.Cause); f.SDK {
		f.ID = report.ID(f.Target, "", f.Check, "sdk")
	}
	if f.Check == report.Hang {
		f.Timeout = r.rig.Limit(f.Tool).String()
	}
	if sus.steps == nil && (f.Check == report.GiantOutput || f.Check == report.StdoutNoise && !sus.heldBack) {
		return
	}
	if sus.steps == nil {
		f.Calls = []judge.Step{{Call: sus.step.Call}}
	}
	for i, step := range f.Calls {
		s, args := r.subject(step.Tool), arguments(step)
		invalid := len(s.violations(args)) > 0
		if when := s.when(args, f.Calls[:i]); step.Tool == f.Tool && when != "" || invalid {
			if f.When = when; step.Tool != f.Tool {
				f.When = "earlier, in " + step.Tool + ", " + when
			}
		}
		f.InvalidInput = f.InvalidInput || invalid
	}
	var note string
	switch {
	case sus.steps == nil && sus.heldBack:
		note = "Seen once; max_calls left no room to confirm it."
	case sus.others > 0 && f.InvalidInput:
		note = "Other wrong types and missing arguments fail too. Checking the arguments against the schema fixes them all."
	case sus.steps == nil:
		// It cannot be replayed, so it gets no file and does not fail the gate.
		finding := f.Finding()
		finding.Severity, finding.Flaky, finding.Excused = report.Warning, true, true
		finding.Note, finding.Origin = "Seen once, and never again on a fresh start.", sus.origin()
		r.Findings = append(r.Findings, finding)
		return
	}
	r.add(f, note, sus.origin())
}

// add records a failure.
func (r *run) add(f *replay.Failure, note string, origin *report.Origin) {
	finding := f.Finding()
	finding.Note, finding.Origin = cmp.Or(finding.Note, note), origin
	if r.Failures[f.ID] == nil {
		r.Findings, r.Failures[f.ID] = append(r.Findings, finding), f
	}
}

// usedGifts keeps only those given values that a later call uses.
func usedGifts(steps []judge.Step) []judge.Step {
	steps = slices.Clone(steps)
	for i := range steps {
		steps[i].Gave = slices.DeleteFunc(slices.Clone(steps[i].Gave), func(g judge.Given) bool {
			return !slices.ContainsFunc(steps[i+1:], func(later judge.Step) bool { return bytes.Contains(later.Arguments, g.Value) })
		})
	}
	return steps
}

// sumUp fills in a tool's row, and says so if it never worked.
func (r *run) sumUp(s *subject, tl *tally) {
	row := &r.Tools[slices.IndexFunc(r.Tools, func(t report.Tool) bool { return t.Name == s.Name })]
	row.Calls, row.Succeeded = tl.calls, tl.succeeded
	if tl.calls == 0 {
		if row.Reason = "no safe call could be made; give it examples"; r.rechecking {
			row.Reason = "no failed call"
		} else if r.spare(s) == 0 {
			row.Reason = "max_calls leaves it no call"
		}
		return
	}
	row.Status = report.Passed
	if tl.denied > 0 && tl.succeeded == 0 {
		row.Status, row.Reason = report.Skipped, reasonDenied
		return
	}
	if tl.missing > 0 {
		r.Advice = append(r.Advice, fmt.Sprintf("%s/%s: %d of %d calls failed; %s", r.rig.Name, s.Name, tl.missing, tl.calls, tl.firstMissing))
	}
	if tl.succeeded > 0 || r.rechecking {
		return
	}
	lack, _, _ := strings.Cut(tl.firstMissing, ":") // the advice has the rest
	f := report.Finding{
		ID: report.ID(r.rig.Name, s.Name, report.NoSuccess, ""), Kind: report.KindFuzz, Check: report.NoSuccess, Severity: report.Warning,
		Target: r.rig.Name, Tool: s.Name,
		Message: "no call succeeded: " + strings.Join(strings.Fields(cmp.Or(lack, tl.firstRefusal, "none was answered")), " "),
		Note:    "Give it arguments that work, under examples in agentkit.yaml.",
	}
	if tl.missing > 0 {
		f.Note = "Start or fake what it depends on, or give it its key under env in agentkit.yaml."
	}
	if t, safe := s.trial(s.seed, ordinary); safe {
		f.Calls = []tool.Call{t.step.Call}
	}
	r.Findings = append(r.Findings, f)
}
