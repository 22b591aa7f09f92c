package fuzz

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"math/big"
	"slices"
	"time"

	"github.com/agentkit/agentkit/internal/engine/judge"
	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/report"
)

// Shrinking is bounded by counts, not by the clock, so that its result is the
// same on every machine.
const (
	maxShrinkCalls  = 150
	maxShrinkStarts = 16
)

// bulky is the size in bytes past which arguments are a load in themselves.
const bulky = 4096

// A shrinker makes one call's arguments smaller while fails holds for them.
type shrinker struct {
	*subject
	args  any
	fails func(judge.Step) bool
	tried map[uint64]bool
}

// accept takes smaller arguments if they are safe, no less valid, and still fail.
func (s *shrinker) accept(args any) bool {
	t, safe := s.trial(args, odd)
	key := hash(t.step.Arguments)
	if !safe || s.tried[key] || jsonval.Equal(args, s.args) || len(s.violations(args)) > len(s.violations(s.args)) {
		return false
	}
	if s.tried[key] = true; !s.fails(t.step) {
		return false
	}
	s.args = args
	return true
}

// prune takes out what has no part in the fault, and puts the seed's values back
// where any value will do.
func (s *shrinker) prune() {
	if _, ok := s.args.(map[string]any); !ok && !s.accept(map[string]any{}) {
		return
	}
	s.each(func(path jsonval.Path, v any) {
		was, inSeed := jsonval.Get(s.seed, path)
		parent, _ := jsonval.Get(s.args, path[:len(path)-1])
		if list, ok := parent.([]any); !ok || len(list) > 1 && len(list) <= 8 {
			if s.accept(jsonval.Without(s.args, path)) {
				return
			}
		}
		if inSeed && !jsonval.Equal(was, v) {
			s.accept(jsonval.With(s.args, path, was))
		}
	})
	for _, d := range differences(nil, s.seed, s.args) {
		if _, gone := d.is.(absent); gone && len(s.violations(s.args)) > 0 {
			s.accept(jsonval.With(s.args, d.path, d.was))
		}
	}
}

// each visits what the arguments hold, and starts over whenever they have changed.
func (s *shrinker) each(visit func(jsonval.Path, any)) {
	for changed := true; changed; {
		before := s.args
		changed = false
		jsonval.Walk(before, 8, func(path jsonval.Path, v any) {
			if !changed && len(path) > 0 {
				visit(path, v)
				changed = !jsonval.Equal(before, s.args)
			}
		})
	}
}

// reduce cuts down the long strings, the long lists and the large numbers.
func (s *shrinker) reduce() {
	s.each(func(path jsonval.Path, v any) {
		if was, _ := jsonval.Get(s.seed, path); jsonval.Equal(was, v) {
			return
		}
		set := func(v any) bool { return s.accept(jsonval.With(s.args, path, v)) }
		switch v := v.(type) {
		case []any:
			least(int64(len(v)), func(n int64) bool { return set(v[:n]) })
		case string:
			if runes := []rune(v); len(s.node(s.args, path).Enum) == 0 && !isJSON(v) && len(runes) > 12 {
				least(int64(len(runes)), func(n int64) bool { runes := runes[:n]; return set(string(runes)) })
			}
		case json.Number:
			if n, ok := new(big.Int).SetString(string(v), 10); ok && n.IsInt64() && n.BitLen() <= 32 {
				sign := int64(n.Sign())
				least(sign*n.Int64(), func(n int64) bool { return set(jsonval.Int(int(sign * n))) })
			}
		}
	})
}

func isJSON(text string) bool { return json.Valid([]byte(text)) }

// least searches for the smallest size under known at which fails holds. It starts
// from below, since a call that passes is cheap and one that fails may cost a restart.
func least(known int64, fails func(int64) bool) {
	low := int64(0)
	for n := int64(1); n < known; n *= 4 {
		if fails(n) {
			known = n
		} else {
			low = n
		}
	}
	for known-low > 1 {
		if mid := low + (known-low)/2; fails(mid) {
			known = mid
		} else {
			low = mid
		}
	}
}

// A bench tries one last call after another on an instance that has had the
// earlier ones. That is far cheaper than a fresh start each time, and as good as
// long as the result is checked on a fresh one.
type bench struct {
	*run
	sus           *suspect
	calls, starts int
	err           error
}

func (b *bench) fails(ctx context.Context, step judge.Step) bool {
	if b.calls++; b.calls > maxShrinkCalls || b.err != nil || b.sus.live == nil && b.starts >= maxShrinkStarts {
		return false
	}
	if b.sus.live == nil {
		b.starts++
		if b.sus.live, b.err = b.lend(ctx, b.sus.Verdict); b.err != nil {
			return false
		}
		_, b.err = b.sus.live.Play(ctx, b.sus.steps[:len(b.sus.steps)-1], judge.Verdict{}, judge.Haste{})
	}
	p, ok := b.sus.live.Begin(ctx, step)
	if !ok {
		return false
	}
	var limit time.Duration
	if b.sus.Check == report.Hang {
		limit = b.sus.patience
	}
	o := p.Wait(ctx, limit)
	if b.sus.late && len(o.Faults) == 0 {
		o = b.sus.live.After(ctx, step, 150*time.Millisecond)
	}
	if o.Lost() {
		b.close()
	}
	return slices.ContainsFunc(o.Faults, b.sus.Matches)
}

func (b *bench) close() {
	b.err = cmp.Or(b.err, b.sus.release())
}

// shrink makes the suspect's calls smaller, and plays the result on a fresh
// instance, with the full time limit.
func (r *run) shrink(ctx context.Context, sus *suspect) error {
	found := sus.steps
	last := len(found) - 1
	small := slices.Clone(found)
	s := r.subject(found[last].Tool)
	steady := false // it has been seen to fail every time
	if !sus.flaky && !found[last].Parallel && sus.Check != report.GiantOutput {
		b := &bench{run: r, sus: sus}
		fails := func(step judge.Step) bool { return b.fails(ctx, step) }
		if s.ReadOnly && !r.capped(s.Name) && family(sus.Check) == report.Exception {
			// Repeats cost next to nothing here, and show a fault that comes and goes.
			var seen []bool
			for range 16 {
				seen = append(seen, fails(found[last]))
			}
			steady = !slices.Contains(seen, false) && last == 0 && !r.rewinds
			sus.flaky = slices.Contains(seen, false) && (last == 0 || slices.Contains(seen, true))
		}
		if sh := (shrinker{s, arguments(found[last]), fails, map[uint64]bool{}}); !sus.flaky {
			// Below its limit a hang may be merely slow, so its sizes stay.
			if sh.prune(); sus.Check != report.Hang {
				sh.reduce()
			}
			t, _ := s.trial(sh.args, odd)
			small[last].Arguments = t.step.Arguments
		}
		if b.close(); b.err != nil && !errors.Is(b.err, judge.ErrHeldBack) {
			return b.err
		}
	}

	err := sus.release()
	changed := string(small[last].Arguments) != string(found[last].Arguments)
	if err != nil || !changed && (steady || sus.Check == report.GiantOutput) {
		return err
	}
	shows := func(steps []judge.Step) bool {
		var take judge.Take
		var haste judge.Haste
		if sus.Check == report.Hang && len(steps[last].Arguments) > bulky {
			haste.Limit = 4 * r.rig.Limit(sus.Tool) // much work may take long and still end
		}
		if sus.live, err = r.lend(ctx, sus.Verdict); err == nil {
			take, err = sus.live.Play(ctx, steps, sus.Verdict, haste)
			err = errors.Join(err, sus.release())
		}
		if err == nil && take.Shown {
			sus.Verdict, sus.steps = take.Fault, steps
		}
		return err == nil && take.Shown
	}
	if !shows(small) && (!changed || !shows(found)) && err == nil {
		if sus.flaky = true; sus.Check == report.Hang {
			sus.steps = nil // it was only slow
		}
		return nil
	}
	// The earlier calls need a fresh instance for each try.
	for i, starts := 0, 0; i < last && !sus.flaky && sus.Check != report.Hang; i++ {
		sh := shrinker{r.subject(sus.steps[i].Tool), arguments(sus.steps[i]), func(step judge.Step) bool {
			steps := slices.Clone(sus.steps)
			steps[i].Arguments = step.Arguments
			starts++
			return (r.rewinds || starts <= maxShrinkStarts/2) && err == nil && shows(steps)
		}, map[uint64]bool{}}
		sh.prune()
		sh.reduce()
	}
	if err == nil && r.rewinds && family(sus.Check) == report.Exception { // so far it may have been seen on rewound instances alone
		var take judge.Take
		take, err = r.rig.Play(ctx, sus.steps, sus.Verdict, judge.Haste{})
		sus.flaky = sus.flaky || !take.Shown
	}
	if errors.Is(err, judge.ErrHeldBack) {
		return nil
	}
	return err
}
