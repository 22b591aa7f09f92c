package model

import (
	"cmp"
	"context"
	"slices"

	"github.com/agentkit/agentkit/internal/engine/generate"
	"github.com/agentkit/agentkit/internal/engine/outcome"
	"github.com/agentkit/agentkit/internal/engine/runner"
	"github.com/agentkit/agentkit/internal/engine/state"
	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/internal/text/lazy"
	"github.com/agentkit/agentkit/tool"
)

const (
	maxTurns      = 5 // searches for one tool's working call
	maxBranches   = 8
	branchGuesses = 8 // in a search after a call that is no part of the world
)

// A survey is the work of [Discover].
type survey struct {
	*Model
	Hooks
	r        *runner.Runner
	pool     *generate.Pool
	isolated bool

	seen     state.State // the latest look
	branch   bool        // the world has been set aside for one with a call that uses something up
	rooted   bool        // relative paths resolve in the scratch folder
	inMemory bool        // a write has changed a read and no file
	turns    map[*Tool]int
	knew     map[*Tool]int   // how much there was to go on at the tool's last turn
	blocked  map[*Tool]bool  // its surroundings fail it
	refusals map[string]bool // by tool and form
	serial   int

	triedPersistence bool
}

// Discover builds the model of tools on the runner's target, whose Readers, Rewinds and
// FailureForms it sets. isolated says that each instance keeps its state to itself. If
// the runner fails, the model has what was found by then.
func Discover(ctx context.Context, r *runner.Runner, tools []*Tool, pool *generate.Pool, isolated bool, hooks Hooks) *Model {
	s := &survey{
		Model: New(tools), Hooks: hooks, r: r, pool: pool, isolated: isolated,
		turns: map[*Tool]int{}, knew: map[*Tool]int{}, blocked: map[*Tool]bool{}, refusals: map[string]bool{},
	}
	r.Target.Judge.FailureForms = map[string]string{}
	s.restore(ctx)
	for _, held := range r.Held(ctx) {
		data, _ := jsonval.Decode(held.Now) // a host sends only JSON
		pool.LearnState(data)
	}
	s.reachAll(ctx)
	s.reachAfterOthers(ctx)
	s.classify(ctx)
	s.tryPersistence(ctx)
	s.link()
	s.tryResets(ctx)
	for _, t := range tools {
		if t.Working == nil {
			t.Working = t.FirstGuess()
		}
	}
	return s.Model
}

// reachAll looks for a call that succeeds for each tool. What one tool returns or stores
// may be what another needs, so it goes round again while there is something new.
func (s *survey) reachAll(ctx context.Context) {
	ordered := slices.Clone(s.Tools)
	slices.SortStableFunc(ordered, func(a, b *Tool) int { return cmp.Compare(a.needs(), b.needs()) })
	for known := -1; known != s.knowledge() && s.r.Err() == nil; {
		known = s.knowledge()
		for _, intent := range []generate.Intent{generate.Reads, generate.Creates, generate.Reads, generate.Changes, generate.Destroys} {
			for _, t := range ordered {
				if t.Intent == intent && s.deservesTurn(t) {
					s.turns[t]++
					s.visit(ctx, t, 0)
					s.knew[t] = s.knowledge()
				}
			}
		}
		s.findObservers(ctx)
	}
}

// needs counts the ids, and then the other values, that a call to the tool must have.
func (t *Tool) needs() (n int) {
	for _, path := range generate.Scalars(t.FirstGuess()) {
		if n++; generate.Identifies(path.Name()) && path.Name() != "name" && path.Name() != "title" {
			n += 100
		}
	}
	return n
}

func (s *survey) knowledge() int { return 1 + s.pool.Size() + len(s.World) }

// deservesTurn is also true for a tool that works with a guess while its user's example
// does not, since the example may only have lacked something.
func (s *survey) deservesTurn(t *Tool) bool {
	settled := t.Works && (len(t.Examples) == 0 || t.IsExample(t.Working))
	return !settled && s.knew[t] != s.knowledge() && s.turns[t] < maxTurns
}

// reachAfterOthers tries the tools that have not worked after each call that uses
// something up, as restore needs archive. It also tries them right after a few calls that
// change a value, since a later call may have changed it back.
func (s *survey) reachAfterOthers(ctx context.Context) {
	waiting := func(t *Tool) bool { return !t.Works && !s.blocked[t] }
	world := s.World
	var done []*Tool
	for slices.ContainsFunc(s.Tools, waiting) && s.r.Err() == nil {
		i := slices.IndexFunc(s.Tools, func(t *Tool) bool {
			leadsElsewhere := t.onBranch || !inWorld(world, t) && t.UsesUp
			mayGoBack := len(done) < maxBranches && !s.r.Target.Persists
			mayBeUndone := t.Effect == Changes && !t.UsesUp && mayGoBack
			return t.Works && (leadsElsewhere || mayBeUndone) && !t.ReadOnly && !slices.Contains(done, t)
		})
		if i < 0 {
			break
		}
		first := s.Tools[i]
		done = append(done, first)
		s.World, s.branch = append(slices.Clip(first.worldBefore), first.firstStep), true
		s.restore(ctx)
		for _, t := range s.Tools {
			if waiting(t) {
				s.visit(ctx, t, branchGuesses)
			}
		}
	}
	if s.branch {
		s.World, s.branch = world, false
		s.restore(ctx)
	}
}

func inWorld(world []runner.Step, t *Tool) bool {
	return slices.ContainsFunc(world, func(step runner.Step) bool { return step.Tool == t.Name })
}

// visit gives a tool one search for its working call, of at most limit guesses if that
// is above zero, and learns what the call does.
func (s *survey) visit(ctx context.Context, t *Tool, limit int) {
	in, o, ok := s.seek(ctx, t, limit)
	if !ok {
		if !t.ReadOnly && len(s.changes(ctx, t)) > 0 {
			s.restore(ctx) // a refused call has left something behind
		}
		return
	}
	changes := s.changes(ctx, t)
	if len(changes) == 0 && !t.IsExample(in.Args) {
		if in, o, ok = s.contrast(ctx, t, in, o); !ok {
			t.Working, t.Refusal = in.Args, o.Summary()
			return
		}
		changes = s.changes(ctx, t)
	}
	t.Working, t.Works, t.onBranch, t.worldBefore = in.Args, true, s.branch, slices.Clip(s.World)
	t.firstStep = s.learn(t, in, o)
	if t.ReadOnly {
		t.Effect = Reads
		s.remember(t.firstStep)
		if !s.consumes(ctx, t, o) {
			s.addObserver(ctx, t)
		}
		return
	}
	s.learnEffect(ctx, t, o, changes)
}

// seek returns a call that succeeds.
func (s *survey) seek(ctx context.Context, t *Tool, limit int) (in generate.Input, o outcome.Outcome, ok bool) {
	if t.Works {
		return s.guess(ctx, t, min(len(t.Examples), branchGuesses), outcome.Outcome.Succeeded)
	}
	// A slow tool gets few guesses, so a refusal of the path itself is answered at once.
	if s.mayTryRelative(t) {
		in, o, ok = s.guess(ctx, t, limit, func(o outcome.Outcome) bool { return o.Succeeded() || refusesPath(o) })
		if ok && o.Succeeded() {
			return in, o, true
		}
		wasPath := ok
		in, o, ok = s.guessRelative(ctx, t, limit)
		if ok || !wasPath {
			return in, o, ok
		}
	}
	return s.guess(ctx, t, limit, outcome.Outcome.Succeeded)
}

// mayTryRelative reports whether a tool may get relative paths. Some servers take paths from a
// root of their own, and refuse absolute ones. A tool that reads may show that the root is the
// scratch folder. Only then does a tool that writes get a relative path. Where the kernel
// blocks stray writes, any tool may.
func (s *survey) mayTryRelative(t *Tool) bool {
	isHarmless := t.Intent == generate.Reads || s.rooted || t.RunsInScratch()
	return t.TakesPaths() && (s.isolated && isHarmless || t.IsProtected())
}

var outOfBounds = lazy.Regexp(`(?i)\b(?:absolute|relative|outside|within|traversal|not allowed|denied)\b`)

// refusesPath reports whether a refusal is about where a path leads, and not about what is there.
func refusesPath(o outcome.Outcome) bool {
	return o.Refused() && outOfBounds().MatchString(o.Text[:min(len(o.Text), 400)])
}

// guessRelative guesses with relative paths, and keeps to them if one succeeds.
func (s *survey) guessRelative(ctx context.Context, t *Tool, limit int) (in generate.Input, o outcome.Outcome, ok bool) {
	if !t.TryRelativePaths(true) {
		return in, o, false
	}
	in, o, ok = s.guess(ctx, t, limit, outcome.Outcome.Succeeded)
	t.TryRelativePaths(ok)
	s.rooted = s.rooted || ok && t.Intent == generate.Reads
	return in, o, ok
}

func (s *survey) guess(ctx context.Context, t *Tool, limit int, good func(outcome.Outcome) bool) (generate.Input, outcome.Outcome, bool) {
	const maxBlocked = 3
	guesser, blocked := t.Guesser(), 0
	for n := 0; (limit == 0 || n < limit) && blocked < maxBlocked && s.r.Err() == nil; n++ {
		in, more := guesser.Next()
		if !more {
			break
		}
		o := s.call(ctx, t, in)
		if good(o) {
			return in, o, true
		}
		if !t.Works {
			s.keepBestGuess(t, in, o)
		}
		if o.Missing != "" && o.Withheld == "" {
			blocked++
		}
		guesser.Refused(in, o.Text)
	}
	s.blocked[t] = blocked == maxBlocked
	return generate.Input{}, outcome.Outcome{}, false
}

// keepBestGuess keeps the guess that got furthest: one whose refusal is new, and is not
// about an argument that a better guess could put right.
func (s *survey) keepBestGuess(t *Tool, in generate.Input, o outcome.Outcome) {
	form := t.Name + " " + o.Form()
	isNew := !s.refusals[form] && o.Status == tool.Error && t.Valid(in.Args)
	s.refusals[form] = true
	blameless := !generate.Blames(in.Args, o.Text) && !outcome.SaysMissing(o.Text)
	gotFurther := blameless || !t.blameless && !outcome.SaysMissing(t.Refusal)
	if t.Working == nil || isNew && gotFurther && !t.IsExample(t.Working) {
		t.Working, t.Refusal, t.blameless = in.Args, o.Summary(), blameless
	}
}

// call makes one call, if the engine allows it, and replaces an instance that it costs.
func (s *survey) call(ctx context.Context, t *Tool, in generate.Input) outcome.Outcome {
	if !s.Allows(t, in) {
		return outcome.Outcome{}
	}
	if !s.r.Live() {
		s.restore(ctx)
	}
	o := s.r.Call(ctx, runner.Step{Call: in.Call})
	s.Saw(t, in, o, slices.Clip(s.World))
	if o.Lost() {
		s.restore(ctx)
	}
	return o
}

// try is call for arguments that may not be safe. A refusal may be a passing one, so
// the call gets a second try.
func (s *survey) try(ctx context.Context, t *Tool, args any) (generate.Input, outcome.Outcome) {
	in, safe := t.Input(args, generate.Edge)
	if !safe {
		return in, outcome.Outcome{}
	}
	o := s.call(ctx, t, in)
	if o.RefusedOnPurpose() {
		o = s.call(ctx, t, in)
	}
	return in, o
}

// learn puts the values of a call that succeeded into the pool, and returns it as a step.
func (s *survey) learn(t *Tool, in generate.Input, o outcome.Outcome) runner.Step {
	s.pool.LearnArguments(t.Tool, in.Args, !t.ReadOnly && t.Intent != generate.Reads)
	return runner.Step{Call: in.Call, Gave: s.learnResult(t, o)}
}

func (s *survey) learnResult(t *Tool, o outcome.Outcome) (gave []runner.Binding) {
	if len(o.Text) > 1<<20 {
		return nil
	}
	result, isProse := o.Value()
	sent := map[any]bool{}
	jsonval.Walk(o.Arguments(), 20, func(path jsonval.Path, v any) {
		if jsonval.IsScalar(v) && (jsonval.Type(v) == "string" || generate.Identifies(path.Name())) {
			sent[v] = true
		}
	})
	for _, at := range s.pool.LearnResult(t.Tool, result, isProse) {
		v, _ := jsonval.Get(result, at)
		if isOwnID := at.Name() == "id" && jsonval.Type(v) == "number"; !sent[v] || isOwnID {
			gave = append(gave, runner.Binding{At: at, Value: jsonval.Encode(v)})
		}
	}
	if isProse {
		s.pool.LearnProse(t.Tool, o.Answer())
	}
	return gave
}

// remember adds a read to the world if later calls may take values from it.
func (s *survey) remember(read runner.Step) {
	if len(read.Gave) > 0 {
		s.World = append(s.World, read)
	}
}
