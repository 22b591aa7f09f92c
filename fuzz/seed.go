package fuzz

import (
	"context"
	"encoding/json"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/agentkit/agentkit/internal/engine/judge"
	"github.com/agentkit/agentkit/internal/engine/safety"
	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/internal/text/lazy"
)

// maxGuesses bounds one search for a call that succeeds.
const maxGuesses = 40

// seek looks for a call that succeeds, and makes it the subject's seed.
func (l *lane) seek(ctx context.Context, s *subject) (found judge.Outcome, ok bool) {
	if found, ok = l.guess(ctx, s); ok || !s.guard.TakesPaths() || s.guard.Relative != nil || !l.Isolated {
		return found, ok
	}
	// Some servers take paths from a root of their own, and refuse absolute ones. A
	// tool that reads may show that the root is the scratch folder. Only then does
	// a tool that writes get a relative path, and never one that exists where the
	// server runs.
	if s.verb != reads && !l.rooted {
		return found, false
	}
	s.guard.Relative = safety.NotIn(l.WorkDir)
	seed := s.seed
	if found, ok = l.guess(ctx, s); !ok {
		s.guard.Relative, s.seed = nil, seed
		s.forget()
	}
	return found, ok
}

// guess tries the calls that it was told of, then ones made from the schema. Each
// refusal steers the next guess.
func (l *lane) guess(ctx context.Context, s *subject) (found judge.Outcome, ok bool) {
	s.forget()
	told := slices.Concat(s.examples, s.input.Options()[0].Examples)
	if s.works && !s.ReadOnly {
		told = append([]any{s.seed}, told...)
	}
	g := guesser{subject: s, picks: map[string]int{}, named: map[string]bool{}, rng: seeded(1)}
	tried := map[uint64]bool{}
	missing := 0
	var borrowed []any // from other tools' calls, for when the first guess fails
	for round := 0; round < 4*maxGuesses && len(tried) < maxGuesses && missing < 3 && l.mayTry(s); round++ {
		var args any
		guessed := round >= len(told) && len(borrowed) == 0
		switch {
		case round < len(told):
			args = told[round]
		case !guessed:
			args, borrowed = borrowed[0], borrowed[1:]
		default:
			if args = g.next(); round == len(told) {
				borrowed = slices.DeleteFunc(s.pool.overlays(args), func(v any) bool { return len(s.violations(v)) > 0 })
			}
		}
		t, safe := s.trial(args, ordinary)
		if key := hash(t.step.Arguments); !safe || tried[key] || l.shuns(t) {
			g.shuffle()
			continue
		} else if tried[key] = true; s.seed == nil {
			s.seed = args
		}
		if len(tried) > 1 {
			t.tier = edge // a guess that far out is no ordinary call
		}
		o, sent := l.try(ctx, t)
		if !sent {
			break
		}
		if o.Succeeded() {
			s.seed, s.works = args, true
			return o, true
		}
		if o.Missing != "" {
			missing++
		}
		// The pool is shared once the survey is over.
		if ext := askedExtension(o.Text, string(t.step.Arguments)); ext != "" && len(l.surveyed) == 0 && s.pool.extension == "" && s.guard.TakesPaths() {
			s.pool.extension = ext
			s.forget()
		} else if guessed && !s.learnSchema(o.Text) {
			g.steer(args, o.Text)
		}
	}
	return found, false
}

// A guesser makes one call after another from a schema.
type guesser struct {
	*subject
	picks  map[string]int
	named  map[string]bool // optional fields that a refusal spoke of
	fields []string        // of the last guess
	turn   int
	rng    *rand.Rand
}

func (g *guesser) next() any {
	b := builder{subject: g.subject, picks: g.picks, optional: func(field string) bool {
		return g.named[field] || g.turn%4 == 2 || g.turn%4 == 3 && g.rng.IntN(2) == 0
	}}
	args := b.value(g.root())
	g.fields = []string{""}
	jsonval.Walk(args, 1, func(path jsonval.Path, _ any) {
		if !slices.Contains(g.fields, path.Field()) {
			g.fields = append(g.fields, path.Field())
		}
	})
	return args
}

// shuffle tries other candidates and branches at random, mostly likely ones.
func (g *guesser) shuffle() {
	g.turn++
	for _, field := range g.fields {
		for _, what := range []string{"", "|", "#"} {
			g.picks[field+what] = int(g.rng.ExpFloat64() * float64(g.turn) / 8)
		}
	}
}

// prose returns the sentences and lists in a refusal that is JSON. Its keys and codes suggest no value.
func prose(refusal string) string {
	lead, rest, _ := strings.Cut(refusal, "{")
	v, err := jsonval.Decode([]byte("{" + rest))
	if err != nil {
		return refusal
	}
	parts := []string{lead}
	jsonval.Walk(v, 12, func(path jsonval.Path, v any) {
		text, _ := v.(string)
		switch {
		case strings.Contains(text, " "):
			parts = append(parts, text)
		case text != "" && len(path) > 0 && isNumber(path[len(path)-1]):
			parts = append(parts, strconv.Quote(text))
		case safety.OneOf(stems(path.Name()), "field param parameter argument property"):
			parts = append(parts, text)
		}
	})
	return strings.Join(parts, "\n")
}

// steer moves on the fields that a refusal names, by name or else by value.
func (g *guesser) steer(args any, refusal string) {
	refusal = prose(refusal)
	refusal = refusal[:min(len(refusal), 1000)]
	said := " " + strings.Join(safety.Words(strings.ReplaceAll(refusal, g.Name, "")), " ") + " "
	names := func(name string) bool { return strings.Contains(said, " "+strings.Join(safety.Words(name), " ")+" ") }
	var named, byValue, all []string
	jsonval.Walk(args, 1, func(path jsonval.Path, v any) {
		if t := jsonval.Type(v); t == "object" || t == "array" {
			return
		}
		all = append(all, path.Field())
		text, _ := v.(string)
		quoted := len(text) > 2 && strings.Contains(refusal, strings.TrimPrefix(text, "${scratch}"))
		if quoted {
			byValue = append(byValue, path.Field())
		}
		if names(path.Name()) {
			named = append(named, path.Field())
		}
	})
	blamed := slices.DeleteFunc(slices.Clone(named), func(f string) bool { return !slices.Contains(byValue, f) })
	for _, wider := range [][]string{byValue, named, all} {
		if len(blamed) == 0 {
			blamed = wider
		}
	}
	fresh := false
	for _, name := range g.input.Options()[0].Names {
		if _, sent := jsonval.Get(args, jsonval.Path{name}); !sent && names(name) && !g.named[name] {
			g.named[name] = true
			return
		}
	}
	sent := string(jsonval.Encode(args))
	hints := mentioned(refusal)
	for _, row := range byName { // a refusal of a value often says what kind it had to be
		if len(byValue) > 0 && safety.OneOf(strings.Fields(said), row.words) {
			hints = append(hints, row.values[0])
		}
	}
	for _, hint := range hints {
		for _, field := range blamed {
			if borrowable(hint) && !strings.Contains(sent, hint) && hint != g.Name && len(g.hints[field]) < 6 && !slices.Contains(g.hints[field], any(hint)) {
				g.hints[field], fresh = append(g.hints[field], hint), true
			}
		}
	}
	if fresh {
		g.forget()
		return
	}
	if g.turn++; len(blamed) > 1 && g.turn%2 == 0 {
		blamed = blamed[g.rng.IntN(len(blamed)):][:1]
	}
	for _, field := range blamed {
		g.picks[field]++
	}
}

var missingArgument = lazy.Regexp(`(?m)^(\w+)\n\s+Field required|'(\w+)' is a required property|received undefined at (\w+)|(?i:missing required \w+:? ['"]?(\w+))`)

// learnSchema fills in a schema that lists no properties from a validator's
// complaint about them, and reports whether it learnt anything.
func (s *subject) learnSchema(refusal string) bool {
	if published, _ := jsonval.Decode(s.InputSchema); published != nil {
		if _, lists := jsonval.Get(published, jsonval.Path{"properties"}); lists {
			return false
		}
	}
	type issue struct {
		Expected string
		Path     []any
	}
	var issues []issue
	if i := strings.Index(refusal, "["); i >= 0 {
		_ = json.NewDecoder(strings.NewReader(refusal[i:])).Decode(&issues) // zod's form, if it is that
	}
	for _, m := range missingArgument().FindAllStringSubmatch(refusal, 20) {
		issues = append(issues, issue{"string", []any{strings.Join(m[1:], "")}})
	}
	doc := s.doc
	for _, is := range issues {
		if slices.Contains([]string{"string", "number", "boolean", "array", "object"}, is.Expected) && len(is.Path) > 0 {
			doc = require(doc, is.Path, is.Expected)
		}
	}
	if jsonval.Equal(doc, s.doc) {
		return false
	}
	s.setSchema(doc)
	s.seed = nil
	return true
}

// require returns a schema that also asks for a value of a type at a path.
func require(doc any, path []any, typ string) any {
	object, _ := doc.(map[string]any)
	set := func(key string, v any) { object = jsonval.With(object, jsonval.Path{key}, v).(map[string]any) }
	if len(path) == 0 {
		set("type", typ)
	} else if name, ok := path[0].(string); !ok {
		set("items", require(object["items"], path[1:], typ))
	} else {
		properties, _ := object["properties"].(map[string]any)
		if required, _ := object["required"].([]any); !slices.Contains(required, any(name)) {
			set("required", append(slices.Clip(required), name))
		}
		set("properties", jsonval.With(properties, jsonval.Path{name}, require(properties[name], path[1:], typ)))
	}
	return object
}
