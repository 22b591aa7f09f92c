package fuzz

import (
	"context"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/internal/engine/judge"
	"github.com/agentkit/agentkit/internal/engine/safety"
	"github.com/agentkit/agentkit/internal/json/jsonval"
)

const maxWorld = 60

// survey looks for a successful call to each tool that destroys nothing. What one
// tool returns or stores may be what another needs, so it goes round again while
// there is something new.
func (l *lane) survey(ctx context.Context) {
	knew := map[*subject]int{} // how much there was to go on at its last turn
	for progress := true; progress && l.err == nil; {
		progress = false
		for _, v := range []verb{reads, creates, reads, changes} {
			for _, s := range l.subjects {
				known := l.knowledge()
				if s.verb != v || knew[s] == known || s.works && (v != reads || s.listed == l.writes) || s.turns >= 4 {
					continue
				}
				progress = l.visit(ctx, s) || progress
				knew[s] = l.knowledge()
			}
		}
	}
	for _, s := range l.subjects {
		snapshot := *s
		l.surveyed[s.Name] = &snapshot
	}
}

func (l *lane) knowledge() int {
	return 1 + len(l.pool.entries) + len(l.world) + len(l.pool.extension)
}

// visit gives a tool one turn, and reports whether it succeeded.
func (l *lane) visit(ctx context.Context, s *subject) bool {
	s.turns++
	o, ok := l.seek(ctx, s)
	if s.listed = l.writes; !ok {
		return false
	}
	l.rooted = l.rooted || s.verb == reads && s.guard.Relative != nil
	l.absorb(s, s.seed, o)
	// A second record lets tools relate two, and shows the optional fields in use.
	if s.verb == creates && l.mayTry(s) {
		for _, args := range []any{s.full(), s.seed} {
			if t, safe := s.trial(s.freshen(args, s.keys(), 2), ordinary); safe && l.mayTry(s) {
				if o, _ := l.try(ctx, t); o.Succeeded() {
					l.absorb(s, t.args, o)
					break
				}
			}
		}
	}
	return true
}

// absorb learns from a call that succeeded, and adds it to the world if later
// calls may depend on it.
func (l *lane) absorb(s *subject, args any, o judge.Outcome) {
	t, _ := s.trial(args, ordinary)
	if l.pool.remember(args, s.verb != reads); s.verb != reads {
		l.writes++
		l.pool.learn(s.Name, args)
	}
	if len(o.Text) < 1<<20 {
		t.step.Gave = l.pool.learn(s.Name, o.Value())
	}
	if (s.verb != reads || len(t.step.Gave) > 0) && len(l.world) < maxWorld {
		l.world = append(l.world, t.step)
		l.setup, l.history = l.world, nil
	}
}

// keys lists the places in the seed that name a new thing.
func (s *subject) keys() []jsonval.Path {
	var keys []jsonval.Path
	jsonval.Walk(s.seed, 1, func(path jsonval.Path, v any) {
		text, ok := v.(string)
		name := stems(path.Name())
		named := s.verb == creates && safety.OneOf(head(name), identifying) && !strings.Contains(text, "${")
		refers := len(name) > 1 && slices.ContainsFunc(s.pool.entries, func(e entry) bool {
			return e.value == v && !slices.Equal(e.context[:min(len(e.context), len(stems(s.Name)))], stems(s.Name))
		})
		if ok && (strings.Contains(text, newName) || named && !refers) {
			keys = append(keys, path)
		}
	})
	return keys
}

// freshen gives the keys that still have the seed's value one of their own, so
// that the call is not turned away as a duplicate.
func (s *subject) freshen(args any, keys []jsonval.Path, serial int) any {
	for _, path := range keys {
		now, _ := jsonval.Get(args, path)
		was, _ := jsonval.Get(s.seed, path)
		text, ok := now.(string)
		if !ok || now != was {
			continue
		}
		number := string(jsonval.Int(serial))
		fresh := text + number
		if before, after, cut := strings.Cut(text, newName); cut {
			fresh = before + newName + number + after
		} else if before, after, cut := strings.Cut(text, "@"); cut {
			fresh = before + number + "@" + after
		}
		n := s.node(args, path)
		if !n.Fits(s.resolved(fresh)) || n.Format != "" && n.Format != "email" && fresh == text+number {
			if fresh, ok = n.Matching(seeded(serial)); !ok || n.Pattern == "" {
				continue
			}
		}
		args = jsonval.With(args, path, fresh)
	}
	return args
}
