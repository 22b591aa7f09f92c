package engine

import (
	"context"

	"github.com/agentkit/agentkit/internal/engine/generate"
	"github.com/agentkit/agentkit/internal/engine/runner"
	"github.com/agentkit/agentkit/tool"
)

// Plan passes on the calls that [Run] would generate, and makes none. It assumes that the
// first guess for each tool succeeds.
func Plan(ctx context.Context, target *runner.Target, opts Options, each func(tool.Call)) (*Report, error) {
	r := newRun(target, opts)
	first := &runner.Runner{Target: target}
	if err := r.begin(ctx, first); err != nil {
		return &r.Report, err
	}
	for _, t := range r.own() {
		t.Working, t.checks = t.FirstGuess(), answerChecks
		send := func(call tool.Call) {
			r.calls.admit(t.Name)
			t.cases++
			each(call)
		}
		if in, safe := t.Input(t.Working, generate.Ordinary); safe && r.hasRoom(t) {
			t.sent[generate.Hash(in.Arguments)] = true
			send(in.Call)
		}
		u := r.newUnit(first, 0, t.index)
		drain := func(source Source) {
			defer source.Close()
			for tr, ok := source.Next(); ok; tr, ok = source.Next() {
				send(tr.input.Call)
			}
		}
		drain(u.singles(t, generate.Ordinary, generate.Wrong))
		drain(u.seeds(t))
		drain(u.changedSeeds(t))
		drain(u.combinations(t))
		for generation := range u.generations(t) {
			drain(generation)
		}
		drain(u.singles(t, generate.Massive, generate.Massive))
	}
	r.Calls = r.calls.total
	return &r.Report, first.Close()
}
