package fuzz

import (
	"context"
	"iter"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/internal/engine/judge"
	"github.com/agentkit/agentkit/internal/engine/state"
	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/tool"
)

const (
	maxFollowed  = 24 // writes of one tool whose effect the other tools get to see
	maxFollowers = 16
	maxRenewals  = 8 // restarts for a tool that uses up what it works on
)

// episodes varies the calls of every tool. The tools that only read share one episode,
// since they leave an instance as good as new; each of the others has its own.
func (r *run) episodes(ctx context.Context, survey *lane) ([]*lane, error) {
	readers := slices.DeleteFunc(r.own(), func(s *subject) bool { return !r.harmless(s) })
	lanes := []*lane{survey}
	if survey.err != nil {
		return lanes, survey.err
	}
	survey.suspects = slices.DeleteFunc(survey.suspects, func(sus *suspect) bool { return r.foreign[sus.Tool] })
	workers := r.workers()
	workers.Go(func() error {
		wrote := map[*subject]bool{}
		for _, s := range readers {
			survey.episode = 1 + slices.Index(r.subjects, s)
			survey.trim(ctx, s)
			var before state.State
			if survey.open(ctx) {
				before = state.Files(survey.in.Scratch())
			}
			survey.stream(ctx, survey.casesFor(s), func(judge.Outcome) {})
			wrote[s] = survey.in != nil && ownFilesChanged(before, state.Files(survey.in.Scratch()))
		}
		// Only now, since a late exit has to be laid at the door of a case.
		survey.linger(ctx)
		for _, s := range readers {
			survey.episode = 1 + slices.Index(r.subjects, s)
			survey.studyReader(ctx, s, wrote[s])
		}
		survey.finish(ctx)
		return survey.err
	})
	for _, s := range r.own() {
		if !r.harmless(s) {
			l := r.newLane(r.worldFor(s))
			l.episode = 1 + len(r.subjects) + slices.Index(r.subjects, s)
			lanes = append(lanes, l)
			workers.Go(func() error {
				l.varyWrites(ctx, s)
				l.finish(ctx)
				return l.err
			})
		}
	}
	return lanes, workers.Wait()
}

// harmless reports whether a tool is declared to change nothing, or was seen to.
func (r *run) harmless(s *subject) bool {
	return s.ReadOnly || r.Isolated && r.observes(s.Name)
}

func (r *run) observes(name string) bool {
	return slices.ContainsFunc(r.observers, func(read tool.Call) bool { return read.Tool == name })
}

// worldFor leaves out a tool's own changes, which may not be possible twice.
func (r *run) worldFor(s *subject) []judge.Step {
	return slices.DeleteFunc(slices.Clone(r.world), func(step judge.Step) bool { return step.Tool == s.Name && s.verb == changes })
}

// casesFor returns the tool's cases. One that cannot work here gets only a few:
// they would all fail for the same reason.
func (l *lane) casesFor(s *subject) iter.Seq[trial] {
	if s.seed == nil {
		s.seed = (&builder{subject: s}).value(s.root())
	}
	budget := l.spare(s)
	if tl := l.tally(s.Name); tl.succeeded == 0 && !s.works && tl.missing > 0 && (budget < 0 || budget > 20) {
		budget = 20
	}
	return s.cases(l.Seed, l.rig.Name, budget)
}

// trim drops the optional fields that the seed works without, so that what is left
// out of a failing call is what made it fail.
func (l *lane) trim(ctx context.Context, s *subject) {
	seed, _ := s.seed.(map[string]any)
	for _, name := range jsonval.Keys(seed) {
		if !s.works || s.input.For(seed).Requires(name) || !l.mayTry(s) || slices.ContainsFunc(s.examples, func(e any) bool { return jsonval.Equal(e, s.seed) }) {
			continue
		}
		if t, safe := s.trial(jsonval.Without(s.seed, jsonval.Path{name}), ordinary); safe && !l.shuns(t) {
			if o, _ := l.try(ctx, t); o.Succeeded() && len(o.Faults) == 0 {
				s.seed = t.args
			}
		}
	}
}

// A writer keeps the calls to a tool that writes from spoiling each other's way:
// a name can be taken only once, and a record deleted only once.
type writer struct {
	*lane
	*subject
	keys   []jsonval.Path // get a new value for each call
	renew  func(context.Context)
	used   bool // the last call succeeded
	serial int
}

func (w *writer) call(ctx context.Context, t trial) judge.Outcome {
	if w.used && w.renew != nil {
		w.renew(ctx)
	}
	if w.serial++; len(w.keys) > 0 {
		if fresh, safe := w.trial(w.freshen(t.args, w.keys, w.serial), t.tier); safe {
			t.args, t.step = fresh.args, fresh.step
		}
	}
	t.step.Gave = w.gifts(t.Name)
	o, _ := w.try(ctx, t)
	w.used = o.Status == tool.OK
	return o
}

func (w *writer) seedWorks(ctx context.Context) bool {
	t, _ := w.trial(w.seed, ordinary)
	return w.mayTry(w.subject) && w.call(ctx, t).Succeeded()
}

// keepPaths sees whether the seed works if only its other names are new: a tool may
// create something inside a file that has to exist.
func (w *writer) keepPaths(ctx context.Context) bool {
	all := w.keys
	w.keys = slices.DeleteFunc(slices.Clone(all), func(key jsonval.Path) bool {
		v, _ := jsonval.Get(w.seed, key)
		return strings.Contains(v.(string), newName)
	})
	if len(w.keys) < len(all) && w.seedWorks(ctx) {
		return true
	}
	w.keys = all
	return false
}

// refill plays the setup again on the live instance, or rewinds to it.
func (w *writer) refill(ctx context.Context) {
	if w.in != nil && w.ready != nil && w.ready() {
		w.history = w.history[max(0, len(w.history)-1):] // the last call may yet end the process
		return
	}
	for _, step := range w.setup {
		if s := w.surveyed[step.Tool]; s.verb != changes {
			w.try(ctx, trial{subject: s, args: arguments(step), tier: edge, follows: true, step: step})
		}
	}
}

// prepare finds a seed, and the cheapest way to make it work again and again.
func (w *writer) prepare(ctx context.Context) {
	s := w.subject
	w.keys, w.serial = s.keys(), 2
	if !s.works || !w.seedWorks(ctx) && !w.keepPaths(ctx) {
		if _, w.used = w.seek(ctx, s); !w.used && s.works {
			// Something later in the survey has closed the door. Go back to before it.
			w.close()
			w.setup = w.world[:max(0, slices.IndexFunc(w.world, func(step judge.Step) bool { return step.Tool == s.Name }))]
			_, w.used = w.seek(ctx, s)
		}
		if w.keys = s.keys(); !w.used {
			return
		}
	}
	if s.verb != destroys && w.seedWorks(ctx) || s.verb == destroys && len(w.keys) > 0 && w.seedWorks(ctx) {
		return
	}
	if w.renew, w.used = w.refill, true; w.seedWorks(ctx) {
		return
	}
	restarts := 0
	w.used, w.keys, w.renew = true, nil, func(context.Context) {
		if restarts++; restarts <= maxRenewals {
			w.close()
		}
	}
}

func (l *lane) varyWrites(ctx context.Context, s *subject) {
	w := &writer{lane: l, subject: s}
	if w.prepare(ctx); w.renew == nil && len(w.keys) == 0 {
		l.trim(ctx, s)
	}
	followed := 0
	follow := func() {
		if followed++; followed <= maxFollowed {
			l.follow(ctx, s, followed <= 4 || !l.resets)
		}
	}
	if w.used {
		follow()
	}
	for t := range l.casesFor(s) {
		if !l.mayTry(s) {
			break
		}
		if !l.shuns(t) && w.call(ctx, t).Status == tool.OK && t.tier <= edge && len(s.violations(t.args)) == 0 {
			follow()
		}
	}
	l.linger(ctx)
	l.study(ctx, s, w.keys, w.renew != nil)
}

// follow shows the other tools what s has just done. A fault may lie in wait for
// a record of a certain shape, or for one that is gone. Mostly the observers can
// be left to the lab.
func (l *lane) follow(ctx context.Context, s *subject, observers bool) {
	n := 0
	for _, other := range l.subjects {
		f := l.surveyed[other.Name]
		if other == s || !observers && l.observes(f.Name) || !f.works || l.capped(f.Name) || s.verb == reads || f.verb != reads && (f.verb != changes || s.verb == changes) {
			continue
		}
		t := trial{subject: f, args: f.seed, tier: edge, follows: true}
		t.step.Tool, t.step.Arguments = f.Name, jsonval.Encode(f.seed)
		if n++; n <= maxFollowers {
			l.try(ctx, t)
		}
	}
}
