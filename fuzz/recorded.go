package fuzz

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/internal/engine/judge"
	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/report"
	"github.com/agentkit/agentkit/tool"
)

// trustworthy reports whether arguments that a model once sent somewhere else can
// be sent here. Nobody chose them for this machine.
func (s *subject) trustworthy(args any) bool {
	safe := s.guard.Allows(args)
	jsonval.Walk(args, 1000, func(_ jsonval.Path, v any) {
		if text, ok := v.(string); ok && !s.ReadOnly {
			safe = safe && !harmful().MatchString(text) && !strings.HasPrefix(text, "/") && !strings.HasPrefix(text, "~") && !strings.Contains(text, "../")
		}
	})
	return safe
}

// adopt takes recorded arguments as further examples.
func (s *subject) adopt(recorded []map[string]any) {
	for _, args := range recorded {
		if s.trustworthy(args) {
			s.examples = append(s.examples, args)
			s.noteValues(args)
		}
	}
}

// Recheck makes calls that failed in a recording, and reports those that crash the
// target. Each sequence ends with such a call; the writes before it give it its state.
func Recheck(ctx context.Context, rig *judge.Rig, opts Options, sequences [][]tool.Call) (*Report, error) {
	r := newRun(rig, opts)
	r.rechecking = true
	l := r.newLane(nil)
	defer l.close()
	if !l.open(ctx) {
		return &r.Report, l.err
	}
	r.choose(l.in.Tools())
	r.Findings = nil // the schemas are not what was asked about
	for _, s := range r.subjects {
		s.seed, r.surveyed[s.Name] = (&builder{subject: s}).value(s.root()), s
	}
	left := map[string]int{} // why calls were left out
	usable := func(call tool.Call) (t trial, why string) {
		s := r.subject(call.Tool)
		if i := slices.IndexFunc(r.Tools, func(t report.Tool) bool { return t.Name == call.Tool }); i < 0 {
			return t, "-"
		} else if s == nil {
			return t, strings.Replace(r.Tools[i].Reason, report.ReasonWrites, "it may write; pass --allow-writes", 1)
		}
		if t, _ = s.trial(arguments(judge.Step{Call: call}), edge); !s.trustworthy(t.args) {
			return t, "its arguments name a file, a host or a command outside ${scratch}"
		}
		return t, ""
	}
	for _, sequence := range sequences {
		last, why := usable(sequence[len(sequence)-1])
		if why != "" {
			if why != "-" {
				left[sequence[len(sequence)-1].Tool+" were left out: "+why]++
			}
			continue
		}
		var setup []judge.Step
		for _, call := range sequence[:len(sequence)-1] {
			if t, why := usable(call); why == "" && !t.ReadOnly {
				setup = append(setup, t.step)
			}
		}
		if len(setup) > 0 || len(l.setup) > 0 {
			l.finish(ctx)
		}
		l.setup = setup
		l.try(ctx, last)
	}
	l.finish(ctx)
	for _, why := range jsonval.Keys(left) {
		r.Advice = append(r.Advice, fmt.Sprintf("%d failed calls to %s", left[why], why))
	}
	err := errors.Join(l.err, r.conclude(ctx, []*lane{l}))
	for i := range r.Tools {
		r.Tools[i].Succeeded = r.Tools[i].Calls // here a refusal is the right answer
	}
	return &r.Report, cmp.Or(ctx.Err(), err)
}
