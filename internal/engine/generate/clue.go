package generate

import (
	"encoding/json"
	"math"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/internal/engine/safety"
	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/internal/json/schema"
	"github.com/agentkit/agentkit/internal/target/proc"
	"github.com/agentkit/agentkit/internal/text/lazy"
	"github.com/agentkit/agentkit/internal/text/words"
)

const (
	maxConstants = 40 // of each kind, from one line
	// maxAffixed is the most strings of one line that are also tried as parts of a text.
	// More are a table, whose keys match whole.
	maxAffixed    = 12
	maxTextLength = 10_000
	maxListLength = 200
	maxTogether   = 32 // inputs that change several arguments for one line
)

// A Clue is what one line of a tool's code looks for.
type Clue struct {
	Texts   []string
	Numbers []float64
	// Keys are the strings that pick a member of an object.
	Keys []string
	// Names are those of the variables and members that the line depends on.
	Names []string
	// Tests says that the line compares or branches, and Lengths that it takes a length.
	Tests, Lengths bool
}

func (c Clue) names(path jsonval.Path) bool {
	wanted := words.Split(path.Name())
	return slices.ContainsFunc(c.Names, func(name string) bool { return slices.Equal(words.Split(name), wanted) })
}

// Follow returns valid inputs that put a clue's constants into args. The likely ones change
// the arguments that its line names. If it names none, as in a helper, the others change each.
func (g *Generator) Follow(clue Clue, args any) (likely, others []Input) {
	clue.Texts = clue.Texts[:min(len(clue.Texts), maxConstants)]
	clue.Numbers = clue.Numbers[:min(len(clue.Numbers), maxConstants)]
	places := g.places(args)
	named := slices.DeleteFunc(slices.Clone(places), func(at change) bool { return !clue.names(at.path) })
	if len(named) > 0 {
		return g.validInputs(slices.Concat(g.eachAlone(clue, args, named), g.together(clue, args, named))), nil
	}
	if clue.Tests {
		return nil, g.validInputs(g.eachAlone(clue, args, places))
	}
	return nil, nil
}

// places lists the values in args, and the optional ones that it lacks, each as the change that sets it.
func (g *Generator) places(args any) (places []change) {
	for _, base := range []any{args, g.Full()} {
		jsonval.Walk(base, 1, func(path jsonval.Path, v any) {
			isListed := slices.ContainsFunc(places, func(at change) bool { return slices.Equal(at.path, path) })
			if len(path) > 0 && v != nil && !isListed && len(places) < maxSites {
				places = append(places, change{base: base, path: path, value: v})
			}
		})
	}
	return places
}

func (g *Generator) validInputs(all []any) (inputs []Input) {
	for _, args := range all {
		in, safe := g.Input(args, Odd)
		if safe && g.Valid(args) {
			inputs = append(inputs, in)
		}
	}
	return inputs
}

func (g *Generator) eachAlone(clue Clue, args any, places []change) (all []any) {
	for _, at := range places {
		for _, at.value = range g.valuesFor(clue, at) {
			all = append(all, at.onto(args))
		}
	}
	return all
}

// together changes two arguments at once, for a line such as `(kind, size) == ("box", 12)`.
func (g *Generator) together(clue Clue, args any, named []change) (all []any) {
	const few = 4
	for i, first := range named {
		for _, second := range named[i+1:] {
			if first.overlaps(second) {
				continue
			}
			firsts, seconds := g.valuesFor(clue, first), g.valuesFor(clue, second)
			for values := range product(seeded(0), [][]any{firsts[:min(len(firsts), few)], seconds[:min(len(seconds), few)]}, few*few) {
				a, b := first, second
				a.value, b.value = values[0], values[1]
				all = append(all, b.onto(a.onto(args)))
			}
			if len(all) >= maxTogether {
				return all
			}
		}
	}
	return all
}

// valuesFor lists what a clue suggests for one place, the constants themselves first.
func (g *Generator) valuesFor(clue Clue, at change) (values []any) {
	switch now := at.value.(type) {
	case string:
		return anys(clue.texts(now))
	case json.Number:
		return anys(finite(withNeighbours(clue.Numbers)...))
	case bool:
		return []any{true, false}
	case []any:
		sl, n := g.slotAt(at.base, at.path), g.Node(at.base, at.path)
		for _, length := range clue.lengths(maxListLength) {
			values = append(values, g.builder().items(sl, n, length))
		}
	case map[string]any:
		n := g.Node(at.base, at.path)
		for _, key := range slices.Concat(clue.Keys, clue.Texts) {
			if n.Declares(key) || !borrowable(key) {
				continue
			}
			for _, member := range slices.Concat([]any{safety.Word, jsonval.Int(1)}, anys(clue.wholeTexts())) {
				values = append(values, jsonval.With(now, jsonval.Path{key}, member))
			}
		}
		values = values[:min(len(values), maxConstants)]
	}
	return values
}

func withNeighbours(numbers []float64) []float64 {
	all := slices.Clone(numbers)
	for _, n := range numbers {
		step := 1.0
		if n != math.Trunc(n) {
			step = 0.01
		}
		all = append(all, n+step, n-step)
	}
	return all
}

func (c Clue) lengths(limit float64) (lengths []int) {
	for _, n := range withNeighbours(c.Numbers) {
		if c.Lengths && n >= 0 && n <= limit {
			lengths = append(lengths, int(n))
		}
	}
	return lengths
}

var (
	patternSyntax = lazy.Regexp(`\\[dws]|\[.+\]|\(.+\|.+\)|^\^|.\$$`)
	punctuation   = lazy.Regexp(`^[^\pL\pN]{1,2}$`)
)

// wholeTexts returns the strings that are safe to send, with a match in place of each pattern.
func (c Clue) wholeTexts() (texts []string) {
	for _, text := range c.Texts {
		if patternSyntax().MatchString(text) {
			pattern := schema.Read(map[string]any{"type": "string", "pattern": text}).Options()[0]
			if match, ok := pattern.Matching(seeded(0)); ok {
				text = match
			}
		}
		if borrowable(text) {
			texts = append(texts, text)
		}
	}
	return texts
}

// texts returns the constants alone and joined with the present text, and texts of the lengths asked for.
func (c Clue) texts(now string) []string {
	whole := c.wholeTexts()
	all := slices.Clone(whole)
	separators := slices.DeleteFunc(slices.Clone(c.Texts), func(text string) bool { return !punctuation().MatchString(text) })
	if len(c.Texts) <= maxAffixed {
		for _, text := range whole {
			all = append(all, text+now, text+"12", now+" "+text+" "+safety.Word)
			for _, between := range separators {
				all = append(all, text+between+now, now+between+text)
			}
		}
		for _, text := range c.Texts {
			if !harmful().MatchString(text) && !strings.ContainsAny(text, `/\~`) {
				all = append(all, now+text) // also an ending such as .csv, which is not sent alone
			}
		}
	}
	for _, between := range separators {
		all = append(all, now+between+now, "1"+between+"2", now+between+now+between+now)
	}
	if len(c.Texts) == 0 && !c.Lengths {
		for _, n := range finite(withNeighbours(c.Numbers)...) {
			all = append(all, n.String())
		}
	}
	all = slices.DeleteFunc(all, func(text string) bool { return !borrowable(strings.TrimPrefix(text, proc.Placeholder+"/")) })
	for _, length := range c.lengths(maxTextLength) {
		padded := []rune(now + strings.Repeat("a", length))
		all = append(all, string(padded[:length]))
	}
	return all
}

// Cross returns args with the top-level values in which other differs from the working call.
func (g *Generator) Cross(args, other any) []Input {
	members, _ := other.(map[string]any)
	for _, name := range jsonval.Keys(members) {
		usual, _ := jsonval.Get(g.Working, jsonval.Path{name})
		if !jsonval.Equal(usual, members[name]) {
			args = jsonval.With(args, jsonval.Path{name}, members[name])
		}
	}
	return g.validInputs([]any{args})
}

// Around returns the single changes of some tiers to other arguments than the working ones.
func (g *Generator) Around(args any, from, to Tier) []Input {
	changes, _ := g.variations(args, nil) // the working call's variations tell of a schema that is too large
	changes = slices.DeleteFunc(changes, func(c change) bool { return len(c.path) == 0 })
	return slices.Collect((&Variations{Generator: g, changes: changes}).Singles(from, to))
}
