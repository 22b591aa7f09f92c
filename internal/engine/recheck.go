package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/internal/engine/generate"
	"github.com/agentkit/agentkit/internal/engine/runner"
	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/report"
	"github.com/agentkit/agentkit/tool"
)

// Recheck makes calls that failed in a recording, and reports those that crash the
// target. Each sequence ends with such a call; the writes before it give it its state.
func Recheck(ctx context.Context, target *runner.Target, opts Options, sequences [][]tool.Call) (*Report, error) {
	r := newRun(target, opts)
	r.stop = ctx.Done()
	u := r.newUnit(&runner.Runner{Target: target}, 0, 0)
	if err := r.begin(ctx, u.r); err != nil {
		return &r.Report, err
	}
	r.Findings = nil // the schemas are not what was asked about
	for _, t := range r.tools {
		t.Working, t.Works = t.FirstGuess(), true // so that a finding says how its call differs
	}
	leftOut := map[string]int{}
	for _, sequence := range sequences {
		last := sequence[len(sequence)-1]
		if !slices.ContainsFunc(r.Tools, func(row report.Tool) bool { return row.Name == last.Tool }) {
			continue
		}
		if why := r.whyUnusable(last); why != "" {
			leftOut[last.Tool+" were left out: "+why]++
			continue
		}
		u.recheck(ctx, sequence)
	}
	u.linger(ctx)
	for _, why := range jsonval.Keys(leftOut) {
		r.Advice = append(r.Advice, fmt.Sprintf("%d failed calls to %s", leftOut[why], why))
	}
	err := errors.Join(u.r.Close(), r.confirmAll(ctx, u.candidates))
	for _, t := range r.tools {
		t.succeeded = t.cases // here a refusal is the right answer
	}
	r.Only = []string{"*"} // the recorded calls need not reach every property
	err = errors.Join(err, r.report())
	for _, t := range r.tools {
		if t.cases == 0 {
			r.Tools[t.row].Reason = "no failed call"
		}
	}
	return &r.Report, cmp.Or(ctx.Err(), err)
}

func (u *unit) recheck(ctx context.Context, sequence []tool.Call) {
	last := sequence[len(sequence)-1]
	t, c := u.byName[last.Tool], runner.Case{Steps: []runner.Step{{Call: last}}}
	for _, call := range sequence[:len(sequence)-1] {
		if u.byName[call.Tool] != nil && u.whyUnusable(call) == "" && !u.byName[call.Tool].ReadOnly {
			c.Setup = append(c.Setup, runner.Step{Call: call})
		}
	}
	if len(c.Setup) > 0 || len(u.r.Setup()) > 0 {
		u.linger(ctx)
		u.r.Forget()
	}
	if len(c.Setup) > 0 || !u.r.Has(nil) {
		u.r.Reset(ctx, c.Setup)
	}
	in := generate.Input{Call: last, Args: generate.ArgsOf(last), Tier: generate.Edge}
	o := u.r.Observe(ctx, c)
	t.count(in, o.Last())
	u.examine(trial{Case: c, tool: t.Tool, input: in}, o, answerChecks)
}

// whyUnusable says why a recorded call to one of the target's tools may not be made, or "".
func (r *run) whyUnusable(call tool.Call) string {
	t := r.byName[call.Tool]
	if t == nil {
		i := slices.IndexFunc(r.Tools, func(row report.Tool) bool { return row.Name == call.Tool })
		return strings.Replace(r.Tools[i].Reason, report.ReasonWrites, "it may write; pass --allow-writes", 1)
	}
	if !t.Trustworthy(generate.ArgsOf(call)) {
		return "its arguments name a file, a host or a command outside ${scratch}"
	}
	return ""
}
