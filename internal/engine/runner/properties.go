package runner

import (
	"context"
	"fmt"
	"slices"

	"github.com/agentkit/agentkit/internal/engine/outcome"
	"github.com/agentkit/agentkit/internal/engine/property"
	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/report"
	"github.com/agentkit/agentkit/tool"
)

// A selfJudging session evaluates properties in the target's own process.
type selfJudging interface{ Properties() []string }

// listProperties tells the tally of all the properties of an instance.
func (in *instance) listProperties() {
	for _, a := range in.target.Properties {
		in.target.Tally.List(a.Name)
	}
	if s, ok := in.Session.(selfJudging); ok {
		for _, name := range s.Properties() {
			in.target.Tally.List(name)
		}
	}
}

// judgeCall applies the properties that need no further call.
func (in *instance) judgeCall(o *outcome.Outcome) {
	for _, j := range o.Judgements {
		if !o.Succeeded() && !j.OnState {
			continue
		}
		// What is broken in the state stays so, and only the first call is to blame.
		wasBroken := in.broken[j.Property] == j.Broken
		in.broken[j.Property] = j.Broken
		in.record(o, j, !wasBroken)
	}
	for _, a := range in.target.Properties {
		if o.Succeeded() && a.Read == "" && a.Covers(o.Call.Tool) {
			in.record(o, a.Judge(*o), true)
		}
	}
}

// record counts a judgement. With blame, a broken property becomes a fault of the call.
func (in *instance) record(o *outcome.Outcome, j tool.Judgement, blame bool) {
	if j.Problem != "" && in.target.Valid != nil && !in.target.Valid(o.Call) {
		return // a property need not cope with arguments that the schema forbids
	}
	in.target.Tally.Count(j)
	if j.Broken != "" && blame {
		message := fmt.Sprintf("it breaks the property %q: %s", j.Property, j.Broken)
		o.Faults = append(o.Faults, outcome.Verdict{Tool: o.Call.Tool, Check: report.BrokenProperty, Message: message, Cause: j.Property})
	}
}

// readsAfter lists the properties that have to read the state after a step.
func (r *Runner) readsAfter(step Step) (due []*property.Assertion) {
	for _, a := range r.Target.Properties {
		_, mayRead := r.Target.PropertyReads[a.Read]
		isWrite := step.Tool != a.Read && !r.in.onlyReads(step.Tool)
		if mayRead && isWrite && a.Covers(step.Tool) {
			due = append(due, a)
		}
	}
	return due
}

// playJudged makes calls that run together, between the reads of the properties that they may break.
func (r *Runner) playJudged(ctx context.Context, steps []Step, play func() []outcome.Outcome) []outcome.Outcome {
	last := steps[len(steps)-1]
	due := r.readsAfter(last)
	if r.inSetup || len(due) == 0 {
		return play()
	}
	wasBroken := make([]bool, len(due))
	for i, a := range due {
		wasBroken[i] = r.judgeState(ctx, a, last.Args()).Broken != ""
	}
	if r.in == nil {
		return nil
	}
	results := play()
	if len(results) < len(steps) {
		return results
	}
	o := &results[len(results)-1]
	result, _ := o.Value()
	for i, a := range due {
		j := r.judgeState(ctx, a, result, last.Args())
		if wasBroken[i] && j.Broken != "" {
			j = tool.Judgement{Property: a.Name, Problem: "it was false before the write too: " + j.Broken}
			if r.sinceSetup > len(steps) {
				continue // an earlier write has been blamed
			}
		}
		if r.in != nil && j.Property != "" {
			r.in.record(o, j, true)
		}
	}
	return results
}

// judgeState evaluates a property on its read. The read takes the values that the objects in
// about have under the names of its arguments. The zero Judgement stands for a read that was
// not made, or that found nothing to look at.
func (r *Runner) judgeState(ctx context.Context, a *property.Assertion, about ...any) tool.Judgement {
	if r.in == nil {
		return tool.Judgement{}
	}
	read := r.Target.PropertyReads[a.Read]
	usual, _ := jsonval.Decode(read.Arguments)
	if a.Args != nil {
		read.Arguments = jsonval.Encode(a.Args)
	} else {
		read.Arguments = jsonval.Encode(aimed(usual, about))
	}
	o := r.read(ctx, read)
	switch {
	case o.Succeeded():
		return a.Judge(o)
	case o.Status == "" || a.Args == nil && !jsonval.Equal(aimed(usual, about), usual):
		return tool.Judgement{}
	}
	return tool.Judgement{Property: a.Name, Problem: fmt.Sprintf("%s failed: %s", a.Read, o.Summary())}
}

func aimed(args any, about []any) any {
	object, _ := args.(map[string]any)
	for _, name := range jsonval.Keys(object) {
		for _, source := range slices.Backward(about) {
			v, has := jsonval.Get(source, jsonval.Path{name})
			if has && jsonval.Type(v) == jsonval.Type(object[name]) {
				args = jsonval.With(args, jsonval.Path{name}, v)
				break
			}
		}
	}
	return args
}
