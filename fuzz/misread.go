package fuzz

import (
	"context"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/internal/engine/judge"
	"github.com/agentkit/agentkit/internal/engine/state"
	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/internal/text/inert"
	"github.com/agentkit/agentkit/internal/text/lazy"
	"github.com/agentkit/agentkit/report"
	"github.com/agentkit/agentkit/tool"
)

const maxSlips = 24 // near misses of one tool that are compared with their twins

// A slip is the part of a call that is a near miss, and what the model meant by it.
type slip struct {
	path  jsonval.Path
	meant any
}

// sdkWords are in what an SDK says before the tool's code runs.
var sdkWords = lazy.Regexp(`(?i)invalid (?:arguments|input|params|request)|validation|expected object|-32602|unprocessable`)

// slips picks the near misses that the schema forbids and the tool took.
func (s *subject) slips(accepted []trial) []trial {
	picked := slices.DeleteFunc(slices.Clone(accepted), func(t trial) bool {
		if t.slip == nil {
			return true
		}
		_, null := t.slip.meant.(absent) // to a tool that writes, null may mean "clear it"
		return null && s.verb != reads || t.step.Arguments != nil && len(s.violations(t.args)) == 0 || len(s.violations(t.twin())) > 0
	})
	// The slips that models make most come first.
	slices.SortStableFunc(picked, func(a, b trial) int { return a.slipRank() - b.slipRank() })
	return picked[:min(len(picked), maxSlips)]
}

func (t trial) slipRank() int {
	is, _ := jsonval.Get(t.args, t.slip.path)
	if text, _ := is.(string); strings.HasPrefix(text, "[") || strings.HasPrefix(text, "{") {
		return len(t.slip.path)
	}
	return 0
}

func (t trial) twin() any { return change{path: t.slip.path, value: t.slip.meant}.apply(t.args) }

func (b *lab) noteMisread(t trial, first []judge.Step, reads []tool.Call) {
	twin, safe := t.trial(t.twin(), edge)
	if twin.step.Gave = t.step.Gave; !safe {
		return
	}
	is, sent := jsonval.Get(t.args, t.slip.path)
	if !sent {
		is = absent{}
	}
	meant := "as leaving it out"
	if t.slip.meant != any(absent{}) {
		meant = "as " + inert.Cut(jsonval.Brief(t.slip.meant), 60)
	}
	b.note(lead{
		subject: t.subject, check: report.MisreadArgument, cause: "near miss", first: first, probe: []judge.Step{t.step},
		what:  difference{t.slip.path, t.slip.meant, is}.String() + ", which is not taken " + meant,
		Study: judge.Study{Expect: judge.LikeTwin, Twin: []judge.Step{twin.step}, Reads: reads},
	})
}

// compareAnswers checks a tool that leaves nothing to observe but its answers.
func (b *lab) compareAnswers(ctx context.Context, s *subject, trials []trial, first []judge.Step) {
	for _, t := range trials {
		if t.garbled && len(first) == 0 {
			b.note(lead{
				subject: s, check: report.CorruptedValue, cause: "garbage", what: "it succeeds", probe: []judge.Step{t.step},
				Study: judge.Study{Expect: judge.NoGarbage}, fix: "Serialise objects as JSON, and refuse those where text is expected.",
			})
		}
	}
	for _, t := range s.slips(trials) {
		twin, safe := s.trial(t.twin(), edge)
		if !safe {
			continue
		}
		sc := b.scene(ctx, first, 0, []judge.Step{t.step}, nil)
		if !sc.Succeeded() && t.step.Arguments != nil {
			continue
		}
		// In this order, a tool that alternates between two answers shows no difference.
		more, err := b.stage.Play(ctx, []judge.Step{twin.step})
		if b.fail(err); len(more) == 0 || more[0].Text == sc.Last().Text {
			continue
		}
		rest, err := b.stage.Play(ctx, []judge.Step{twin.step, t.step})
		if b.fail(err); len(rest) < 2 {
			continue
		}
		view := func(o judge.Outcome) state.State { return state.State{o.View("the answer")} }
		changes := state.Differ([]state.State{view(more[0]), view(rest[0])}, []state.State{view(sc.Last()), view(rest[1])})
		// An answer that repeats the default in one case and not in the other is no fault.
		if _, null := t.slip.meant.(absent); len(changes) > 0 && (!null || len(changes[0].Gone) > 2) {
			b.noteMisread(t, first, nil)
		}
	}
}

// compareTwins sends all the near misses that a tool took, and then their twins from
// the same start, and compares the states call by call.
func (b *lab) compareTwins(ctx context.Context, accepted []trial, carriers []carrier) {
	slips := b.of.slips(accepted)
	if len(slips) == 0 {
		return
	}
	// A mode or a flag mostly says what to do with what is there, and new text shows where it went.
	overwrites := len(b.keys) > 0 && b.scene(ctx, nil, 0, b.steps(b.of.seed), nil).Succeeded()
	for i, t := range slips {
		if kind := jsonval.Type(t.slip.meant); kind != "string" && kind != "boolean" {
			continue
		}
		args := t.args
		if overwrites {
			args = b.of.stale(args)
		}
		for _, c := range carriers {
			if marked := b.of.mark(args, c.path, b.marker()); marked != nil && c.rank() != 1 && c.rank() != 3 {
				args = marked
				break
			}
		}
		if steps := b.steps(args); steps != nil {
			slips[i].args, slips[i].step = args, steps[0]
		}
	}
	b.spoil()
	scenes := make([]judge.Scene, len(slips))
	for i, t := range slips {
		scenes[i] = b.scene(ctx, b.relatives(t), 1, []judge.Step{t.step}, b.aim(b.reads, t.twin()))
	}
	b.spoil()
	for i, t := range slips {
		reads := b.aim(b.reads, t.twin())
		sc, twin := scenes[i], b.scene(ctx, b.relatives(t), 1, b.steps(t.twin()), reads)
		if !twin.Succeeded() || !sc.Succeeded() && t.step.Arguments != nil || sc.Warned(twin) && t.step.Arguments != nil {
			continue
		}
		if state.Broken(twin.After, sc.After) >= 0 { // a poisoned state, which has the same remedy
			if b.stage.Rewinds {
				continue
			}
			break
		}
		pure := twin.Pure()
		changes := state.Differ([]state.State{twin.Result(pure)}, []state.State{sc.Result(pure)}, sc.Before[0], twin.Before[0])
		if slices.ContainsFunc(changes, func(c state.Change) bool { return !c.Reordered || !slices.Contains(b.shuffled, c.View) }) {
			if b.noteMisread(t, b.relatives(t), reads); !b.stage.Rewinds {
				break // the states have parted
			}
		}
	}
}

// relatives repeats the setup's creations with the start of a text that is sent in
// place of a list. A tool that asks "is it in there?" of the text then hits them too.
func (b *lab) relatives(t trial) (steps []judge.Step) {
	is, _ := jsonval.Get(t.args, t.slip.path)
	text, _ := is.(string)
	if jsonval.Type(t.slip.meant) != "array" || len(text) < 4 || strings.ContainsAny(text, "[$") || b.of.verb == creates {
		return nil
	}
	for _, step := range b.setup {
		s, args := b.surveyed[step.Tool], arguments(step)
		if s.verb != creates || slices.ContainsFunc(steps, func(done judge.Step) bool { return done.Tool == s.Name }) {
			continue
		}
		jsonval.Walk(args, 1, func(path jsonval.Path, v any) {
			if t, safe := s.trial(jsonval.With(args, path, strings.ToValidUTF8(text[:len(text)-2], "")), edge); v == is && safe && len(steps) < 8 {
				steps = append(steps, t.step)
			}
		})
	}
	return steps
}

// compareReaders tries the flags of the reading tools once more after a call that
// hides or changes something, since that is when a flag such as include_archived matters.
func (b *lab) compareReaders(ctx context.Context, first []judge.Step) {
	for i, read := range b.reads {
		if i > 0 && slices.ContainsFunc(b.reads[:i], func(other tool.Call) bool { return other.Tool == read.Tool }) {
			continue
		}
		s := b.known(read.Tool)
		var trials []trial
		for _, name := range s.input.For(s.seed).Names {
			path := jsonval.Path{name}
			if t, safe := s.trial(jsonval.With(s.seed, path, "false"), edge); safe && s.node(jsonval.With(s.seed, path, false), path).Type == "boolean" {
				t.slip = &slip{path, false}
				trials = append(trials, t)
			}
		}
		b.compareAnswers(ctx, s, trials, first)
	}
}
