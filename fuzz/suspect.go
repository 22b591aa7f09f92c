package fuzz

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/agentkit/agentkit/internal/engine/crash"
	"github.com/agentkit/agentkit/internal/engine/judge"
	"github.com/agentkit/agentkit/internal/text/lazy"
	"github.com/agentkit/agentkit/report"
)

// A suspect is a fault that was seen once. One without a Check is a doubt: an
// error that may be a bug or a refusal.
type suspect struct {
	judge.Verdict
	text                  string // of the error
	step                  judge.Step
	setup, history, batch []judge.Step // history ends with batch, the calls in flight

	invalid    bool     // the schema forbids the arguments
	envelope   bool     // they are not even an object
	fields     []string // the arguments that break the schema
	systematic bool
	others     int   // suspects that it stands for
	seen       []int // its episode, and its turn there

	// What isolating it showed.
	patience time.Duration
	isolated bool
	steps    []judge.Step // nil if it never came back
	live     *loan        // has played steps, if not nil
	late     bool
	flaky    bool
	cleared  bool     // it is a refusal after all
	heldBack bool     // a cap stopped the search
	proofs   []proven // of the earlier call that is to blame instead
}

func (l *lane) newSuspect(t trial, v judge.Verdict, o judge.Outcome) *suspect {
	sus := &suspect{Verdict: v, text: o.Text, setup: l.setup, history: slices.Clip(l.history), systematic: t.systematic || t.tier < odd}
	sus.about(t.subject, t.step)
	return sus
}

// about points the suspect at a call.
func (sus *suspect) about(s *subject, step judge.Step) {
	args := arguments(step)
	_, isObject := args.(map[string]any)
	sus.step, sus.envelope, sus.fields = step, !isObject && step.Arguments != nil, nil
	violations := s.violations(args)
	for _, v := range violations {
		if len(v.Path) > 0 && !slices.Contains(sus.fields, v.Path[0]) {
			sus.fields = append(sus.fields, v.Path[0])
		}
	}
	sus.invalid = len(violations) > 0
}

const maxSuspects = 500

// suspect keeps the first sighting of each fault, on valid and on invalid input.
func (l *lane) suspect(sus *suspect) {
	if len(l.suspects) < maxSuspects && !l.turnedOff(sus.Tool, sus.Check) && !slices.ContainsFunc(l.suspects, func(o *suspect) bool {
		return o.Tool == sus.Tool && o.Check == sus.Check && o.Cause == sus.Cause &&
			o.invalid == sus.invalid && o.envelope == sus.envelope && (slices.Equal(o.fields, sus.fields) || !sus.systematic)
	}) {
		sus.seen, l.suspects = []int{l.episode, len(l.suspects)}, append(l.suspects, sus)
	}
}

// settleDoubts repeats the lane's doubtful errors under the probe, which turns
// each into a suspect or clears it.
func (l *lane) settleDoubts(ctx context.Context) error {
	doubtful := func(sus *suspect) bool { return sus.Check == "" }
	defer func() { l.suspects = slices.DeleteFunc(l.suspects, doubtful) }()
	if !slices.ContainsFunc(l.suspects, doubtful) {
		return nil
	}
	in, err := l.rig.Open(ctx, judge.Verdict{Check: report.Exception})
	if err != nil {
		return err
	}
	_, _ = in.Play(ctx, l.setup, judge.Verdict{}, judge.Haste{}) // a cap that ends it ends the rest too
	for _, sus := range l.suspects {
		if !doubtful(sus) {
			continue
		}
		take, _ := in.Play(ctx, []judge.Step{sus.step}, judge.Verdict{}, judge.Haste{})
		if len(take.Outcomes) == 1 && len(take.Outcomes[0].Faults) > 0 && !take.Outcomes[0].Lost() {
			sus.Verdict = take.Outcomes[0].Faults[0]
		}
	}
	return errors.Join(ctx.Err(), in.Close())
}

// group picks the suspects that are worth confirming: one for each cause.
func (r *run) group(all []*suspect, tallies map[string]*tally) []*suspect {
	var picked []*suspect
	same := func(a, b *suspect) bool { return a.Tool == b.Tool && a.Check == b.Check && a.Cause == b.Cause }
	for _, sus := range all {
		if !sus.invalid && !slices.ContainsFunc(picked, func(o *suspect) bool { return same(o, sus) }) {
			picked = append(picked, sus)
		}
	}
	valid := len(picked)
	unchecked := map[string]bool{}
	for _, s := range r.subjects {
		unchecked[s.Name] = slices.ContainsFunc(all, func(sus *suspect) bool { return sus.Tool == s.Name && sus.invalid }) &&
			!s.checksArguments(tallies[s.Name].refusals)
	}
	// Each missing check shows in many ways: one for each type that gets past it.
	standsFor := map[*suspect][]*suspect{}
	for _, envelopes := range []bool{false, true} {
		for _, sus := range all {
			if !sus.invalid || sus.envelope != envelopes || slices.ContainsFunc(picked[:valid], func(o *suspect) bool { return same(o, sus) }) {
				continue
			}
			i := slices.IndexFunc(picked[valid:], func(first *suspect) bool {
				return slices.ContainsFunc(standsFor[first], func(o *suspect) bool {
					switch {
					case o.envelope:
						return o.Check == sus.Check && (first.envelope || o.Tool == sus.Tool)
					case o.Tool != sus.Tool || family(o.Check) != family(sus.Check):
						return false
					}
					return same(o, sus) || unchecked[sus.Tool] || len(o.fields) == 1 && slices.Contains(sus.fields, o.fields[0])
				})
			})
			if i < 0 {
				i, picked = len(picked)-valid, append(picked, sus)
			}
			first := picked[valid+i]
			if !slices.ContainsFunc(standsFor[first], func(o *suspect) bool { return same(o, sus) }) && first != sus && !sus.envelope {
				first.others++
			}
			standsFor[first] = append(standsFor[first], sus)
		}
	}
	return picked
}

// family puts together the two ways in which a wrong type passes through a tool:
// it throws, or comes out the other end.
func family(c report.Check) report.Check {
	if c == report.BadOutput {
		return report.Exception
	}
	return c
}

var soundsLikeValidation = lazy.Regexp(`(?i)must|required|expected|valid|missing|should|needs?\b`)

// checksArguments reports whether the tool ever refused invalid arguments in words
// that it does not also use for valid ones.
func (s *subject) checksArguments(refusals []refusal) bool {
	said := map[bool][]string{}
	for _, r := range refusals {
		if _, ok := r.args.(map[string]any); ok && soundsLikeValidation().MatchString(r.text) {
			invalid := len(s.violations(r.args)) > 0
			opening := crash.Cause(r.text, func(string) bool { return true })
			said[invalid] = append(said[invalid], opening[:min(len(opening), 16+len(opening)/2)])
		}
	}
	return slices.ContainsFunc(said[true], func(text string) bool {
		return !slices.ContainsFunc(said[false], func(other string) bool {
			return text[:min(len(text), len(other))] == other[:min(len(text), len(other))]
		})
	})
}
