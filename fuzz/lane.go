package fuzz

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/agentkit/agentkit/internal/engine/crash"
	"github.com/agentkit/agentkit/internal/engine/judge"
	"github.com/agentkit/agentkit/internal/engine/state"
	"github.com/agentkit/agentkit/internal/text/inert"
	"github.com/agentkit/agentkit/report"
	"github.com/agentkit/agentkit/tool"
)

const (
	window     = 128                    // read-only calls in flight
	maxHistory = 4000                   // calls remembered, for faults that need earlier ones
	maxLosses  = 8                      // instances that one tool may cost, on valid and on invalid input each
	lastWait   = 150 * time.Millisecond // for the last calls of an episode to take effect
)

// A lane makes calls on one instance at a time, replaces the instance when it is
// lost, and notes what looks wrong.
type lane struct {
	*run
	setup        []judge.Step // played on each new instance
	in           *judge.Instance
	history      []judge.Step // the calls since the setup
	blank, ready func() bool  // rewind the instance to before and to after the setup, if the target allows
	prepared     state.State  // the files after the first setup
	err          error
	episode      int // the same number in every shard; 0 is the survey

	tallies  map[string]*tally
	suspects []*suspect
	proofs   []proven
	mystery  *suspect      // a loss with many calls in flight, which none has caused alone so far
	slowest  time.Duration // of the answers so far
}

// A tally is what a lane has seen of one tool.
type tally struct {
	calls, succeeded  int
	worked            bool // one has succeeded whose text does not say otherwise
	firstDoubtful     string
	firstRefusal      string
	refusals          []refusal       // of systematic cases
	accepted, refused []trial         // for the lab to look into
	causes            map[string]bool // of those refused
	missing, denied   int
	firstMissing      string

	serial   bool         // its calls cannot be told apart when pipelined
	hung     bool         // a further hang is no news, so it gets less time
	losses   map[bool]int // by whether the input was invalid
	triggers [][]string   // traits that are known to cost an instance
}

type refusal struct {
	args any
	text string
}

func (r *run) newLane(setup []judge.Step) *lane {
	return &lane{run: r, setup: setup, tallies: map[string]*tally{}}
}

func (l *lane) tally(name string) *tally {
	if l.tallies[name] == nil {
		l.tallies[name] = &tally{losses: map[bool]int{}, causes: map[string]bool{}}
	}
	return l.tallies[name]
}

// open makes sure of a live instance.
func (l *lane) open(ctx context.Context) bool {
	if l.err = cmp.Or(l.err, ctx.Err()); l.err != nil || l.in != nil {
		return l.err == nil
	}
	if l.in, l.err = l.rig.Open(ctx, judge.Verdict{}); l.err != nil {
		return false
	}
	if l.history = nil; l.rewinds {
		l.blank = l.in.Checkpoint()
	}
	for _, v := range l.in.After(ctx, judge.Step{}, 0).Faults {
		if v.Check == report.StdoutNoise {
			l.suspect(&suspect{Verdict: v})
		}
	}
	// If the setup costs the instance, the next call finds out.
	_, _ = l.in.Play(ctx, l.setup, judge.Verdict{}, judge.Haste{})
	if l.rewinds {
		l.ready = l.in.Checkpoint()
	}
	if l.prepared == nil {
		l.prepared = append(state.State{}, state.Files(l.in.Scratch())...)
	}
	return true
}

func (l *lane) close() {
	if l.in != nil {
		l.err = cmp.Or(l.err, l.in.Close())
		l.in = nil
	}
}

func (l *lane) finish(ctx context.Context) {
	l.linger(ctx)
	l.close()
}

// linger gives the last calls a moment to bring the process down.
func (l *lane) linger(ctx context.Context) {
	if l.in != nil && len(l.history) > 0 {
		last := l.history[len(l.history)-1]
		t := trial{subject: l.surveyed[last.Tool], args: arguments(last), tier: edge, step: last}
		if o := l.in.After(ctx, last, lastWait); o.Lost() {
			l.lose(ctx, t, o)
		} else {
			l.examine(t, o)
		}
		l.history = nil
	}
}

func (l *lane) mayTry(s *subject) bool { return l.err == nil && l.spare(s) != 0 }

// shuns reports whether a trial would only cost an instance to show a known fault.
func (l *lane) shuns(t trial) bool {
	tl := l.tally(t.Name)
	if len(tl.losses) == 0 {
		return false
	}
	if t.follows {
		return true
	}
	traits := t.traits(t.args)
	return tl.losses[len(t.violations(t.args)) > 0] >= maxLosses || slices.ContainsFunc(tl.triggers, func(trigger []string) bool {
		return !slices.ContainsFunc(trigger, func(trait string) bool { return !slices.Contains(traits, trait) })
	})
}

// patience is a time limit that is enough to tell a known hang from an answer.
func (l *lane) patience(name string) time.Duration {
	limit := l.rig.Limit(name)
	return min(limit, max(limit/10, 300*time.Millisecond, 4*l.slowest))
}

// try makes one call and waits for it.
func (l *lane) try(ctx context.Context, t trial) (last judge.Outcome, sent bool) {
	l.stream(ctx, slices.Values([]trial{t}), func(o judge.Outcome) { last, sent = o, true })
	return last, sent
}

// stream makes calls to one tool, pipelined if it only reads.
func (l *lane) stream(ctx context.Context, trials iter.Seq[trial], each func(judge.Outcome)) {
	next, stop := iter.Pull(trials)
	defer stop()
	var (
		again   []trial // went down with another call, and get one more go
		flight  []trial
		pending []judge.Pending
	)
	for {
		// Topping up in bursts lets many calls share a write.
		for low := len(flight) <= window*3/4; len(flight) == 0 || low && len(flight) < l.width(flight[0]); {
			t, ok := trial{}, len(again) > 0
			if ok {
				t, again = again[0], again[1:]
			} else if t, ok = next(); !ok {
				break
			}
			if l.shuns(t) {
				continue
			}
			if !l.open(ctx) {
				return
			}
			p, ok := l.in.Begin(ctx, t.step)
			if !ok {
				stop()
				break
			}
			if len(l.history) >= maxHistory {
				l.history = slices.Clone(l.history[maxHistory/2:])
			}
			flight, pending, l.history = append(flight, t), append(pending, p), append(l.history, t.step)
		}
		if len(flight) == 0 {
			break
		}
		t, tl := flight[0], l.tally(flight[0].Name)
		var limit time.Duration
		if tl.hung || t.hasty {
			limit = l.patience(t.Name)
		}
		began := time.Now()
		o := pending[0].Wait(ctx, limit)
		switch {
		case ctx.Err() != nil:
			l.err = ctx.Err()
			return
		case o.Lost() && len(flight) > 1:
			// Any of them may be to blame, so they go again, one at a time.
			l.close()
			l.mystery, tl.serial = l.newSuspect(t, o.Faults[0], o), true
			for i := range flight {
				l.mystery.batch, flight[i].hasty = append(l.mystery.batch, flight[i].step), o.Status == tool.TimedOut
			}
			again, flight, pending = slices.Concat(flight, again), nil, nil
		case o.Lost():
			if tl.serial = true; l.lose(ctx, t, o) || t.retried {
				l.count(t, o)
				each(o)
			} else {
				t.retried = true
				again = append([]trial{t}, again...)
			}
			flight, pending = nil, nil
		case !tl.serial && crash.Traced(o.Stderr):
			// Which call a traceback belongs to is plain only if that call is alone.
			if tl.serial = true; l.pipelines(t) && len(l.history) > 1 {
				for _, p := range pending[1:] {
					if p.Wait(ctx, limit).Lost() {
						l.close()
						break
					}
				}
				again, flight, pending = slices.Concat(flight, again), nil, nil
				continue
			}
			fallthrough
		default:
			l.slowest = max(l.slowest, time.Since(began))
			l.count(t, o)
			l.examine(t, o)
			each(o)
			flight, pending = flight[1:], pending[1:]
		}
	}
	if sus := l.mystery; sus != nil && sus.Check != report.GiantOutput {
		l.close()
		l.investigate(ctx, l.subject(sus.Tool), sus)
	}
	l.mystery = nil
}

func (l *lane) pipelines(t trial) bool { return t.ReadOnly && len(l.caps) == 0 }

func (l *lane) width(t trial) int {
	if l.pipelines(t) && !l.tally(t.Name).serial {
		return window
	}
	return 1
}

func (l *lane) count(t trial, o judge.Outcome) {
	if t.follows {
		return
	}
	tl := l.tally(t.Name)
	t.spent++
	tl.keep(t, o)
	switch tl.calls++; {
	case o.Status == tool.OK:
		if tl.succeeded++; tl.worked || o.Succeeded() {
			tl.worked = true
		} else if tl.firstDoubtful == "" {
			tl.firstDoubtful = inert.Cut(inert.Squeeze(o.View("").Text), 120)
		}
	case o.Missing != "":
		if tl.missing++; o.Denied {
			tl.denied++
		}
		tl.firstMissing = cmp.Or(tl.firstMissing, o.Missing)
	case o.Status == tool.Error && len(o.Faults) == 0:
		text := strings.Clone(o.Text[:min(len(o.Text), 300)])
		if tl.firstRefusal = cmp.Or(tl.firstRefusal, text); len(tl.refusals) < 300 && (t.systematic || t.tier < odd) {
			tl.refusals = append(tl.refusals, refusal{t.args, text})
		}
	}
}

// examine notes the faults of a call that left its instance alive.
func (l *lane) examine(t trial, o judge.Outcome) {
	if o.Doubt != "" {
		l.suspect(l.newSuspect(t, judge.Verdict{Tool: t.Name, Cause: o.Doubt}, o))
	}
	for _, v := range o.Faults {
		// Much may come back for much asked, or from what the fuzzer itself has stored.
		if v.Check != report.GiantOutput || t.tier == ordinary && !strings.Contains(o.Text, t.filler[:1000]) {
			l.suspect(l.newSuspect(t, v, o))
		}
	}
}

// lose deals with an instance that was lost during t, the only call in flight. It
// reports whether t was to blame.
func (l *lane) lose(ctx context.Context, t trial, o judge.Outcome) bool {
	l.close()
	sus := l.newSuspect(t, o.Faults[0], o)
	if l.mystery != nil && l.mystery.Check == sus.Check {
		l.mystery = nil
	}
	if sus.Check == report.GiantOutput || slices.ContainsFunc(l.suspects, func(s *suspect) bool { return s.Matches(sus.Verdict) }) {
		l.examine(t, o)
		l.remember(t.subject, t.args, sus.Check)
		return true
	}
	return l.investigate(ctx, t.subject, sus).Tool == t.Name && string(sus.step.Arguments) == string(t.step.Arguments)
}

// investigate finds the call that cost an instance, which may be an earlier one. It
// cannot wait for the end of the run: the next instance would go the same way.
func (l *lane) investigate(ctx context.Context, s *subject, sus *suspect) (culprit judge.Step) {
	sus.Tool, sus.patience = "", l.patience(s.Name)
	if err := errors.Join(l.isolate(ctx, sus), sus.release()); err != nil && !errors.Is(err, judge.ErrHeldBack) {
		l.err = fmt.Errorf("after a restart: %w", err)
		return culprit
	}
	switch {
	case len(sus.steps) > 0:
		culprit = sus.steps[len(sus.steps)-1]
	case sus.Check == report.Hang && !sus.heldBack:
		l.tally(s.Name).losses[false]++ // a busy machine, most likely
		return culprit
	default:
		culprit = sus.step
	}
	if culprit.Tool != s.Name {
		s = cmp.Or(l.surveyed[culprit.Tool], l.subject(culprit.Tool))
	}
	sus.Tool = s.Name
	sus.about(s, culprit)
	l.suspect(sus)
	l.remember(s, arguments(culprit), sus.Check)
	return culprit
}

func (l *lane) remember(s *subject, args any, check report.Check) {
	tl := l.tally(s.Name)
	tl.hung = tl.hung || check == report.Hang
	tl.losses[len(s.violations(args)) > 0]++
	if traits := s.traits(args); len(traits) > 0 {
		tl.triggers = append(tl.triggers, traits)
	}
}
