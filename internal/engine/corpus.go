package engine

import (
	"cmp"
	"iter"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/internal/engine/generate"
	"github.com/agentkit/agentkit/internal/engine/outcome"
	"github.com/agentkit/agentkit/internal/engine/runner"
	"github.com/agentkit/agentkit/internal/json/jsonval"
)

const (
	maxCorpus = 64
	// maxObserved bounds the answers that are searched for something new, which takes time.
	maxObserved = 400
	// generationSize is how many inputs are made before their answers count. How many calls are in
	// flight depends on the machine, and the next input must not.
	generationSize = 40
)

// A corpus is a source of random inputs. It keeps those that reach something new, such as
// an error's cause or a result's shape, and changes them further.
type corpus struct {
	u        *unit
	t        *toolRun
	rng      *rand.Rand
	end      int // the tool's count of cases at which it stops
	kept     []any
	reached  map[string]bool
	observed int
	issued   int
	ahead    int   // how many inputs are left in this generation
	found    []any // in this generation
}

// generations yields the corpus once for each generation of its inputs.
func (u *unit) generations(t *toolRun) iter.Seq[Source] {
	return func(yield func(Source) bool) {
		c := u.corpus(t)
		for c.ahead == 0 {
			for _, args := range c.found[:min(len(c.found), maxCorpus-len(c.kept))] {
				c.kept = append(c.kept, args)
				c.end += min(2, max(0, cmp.Or(t.limit, math.MaxInt)-c.end-maxCorpus)) // something new earns more cases
			}
			c.found, c.ahead = nil, generationSize
			if c.issued >= maxObserved {
				c.ahead = math.MaxInt
			}
			if !yield(c) {
				return
			}
		}
	}
}

func (u *unit) corpus(t *toolRun) *corpus {
	c := &corpus{u: u, t: t, rng: u.random(t, "corpus"), end: max(minCases, t.cases+minRandom), reached: map[string]bool{}}
	c.kept = slices.Clone(t.searched.bases)
	if t.limit > 0 && t.checks != nil {
		c.end = t.limit - u.massiveReserve(t)
	}
	return c
}

func (c *corpus) Next() (trial, bool) {
	const patience, maxWasted = 20, 50
	variations := c.u.variationsOf(c.t)
	for wasted := 0; wasted < maxWasted && c.hasRoom(); wasted++ {
		var in generate.Input
		var safe bool
		if len(c.kept) > 0 && c.rng.IntN(3) == 0 {
			in, safe = variations.Mutate(c.kept[c.rng.IntN(len(c.kept))], generate.Odd, c.rng)
		} else {
			in, safe = variations.Random(c.rng)
		}
		// A tool with few inputs gets some repeats, for the faults that come and go.
		key := generate.Hash(in.Arguments)
		mayRepeat := c.t.limit > 0 || wasted > patience && c.t.cases < minRandom
		if safe && (mayRepeat || !c.t.sent[key]) && !c.t.shuns(in.Args) {
			if c.t.limit == 0 {
				c.t.sent[key] = true
			}
			c.issued++
			c.ahead--
			return c.t.trial(in), true
		}
	}
	return trial{}, false
}

func (c *corpus) hasRoom() bool { return c.ahead > 0 && c.t.cases < c.end && c.u.hasRoom(c.t) }

func (c *corpus) Observe(tr trial, o runner.Observation) {
	c.observed++
	if len(c.kept) >= maxCorpus || c.observed > maxObserved {
		return
	}
	reached := feature(o.Last())
	if c.reached[reached] {
		return
	}
	c.reached[reached] = true
	if _, isObject := tr.input.Args.(map[string]any); isObject && c.t.Valid(tr.input.Args) {
		c.found = append(c.found, tr.input.Args)
	}
}

func (c *corpus) Pipelines() bool { return true }
func (c *corpus) Close()          {}

// feature names what an answer has reached: the fields of data, or else the form of its text.
func feature(o outcome.Outcome) string {
	if !o.Succeeded() || !strings.HasPrefix(o.Text, "{") || len(o.Text) > 4000 {
		return string(o.Status) + " " + o.Form()
	}
	data, _ := jsonval.Decode([]byte(o.Text))
	var fields strings.Builder
	jsonval.Walk(data, 1, func(path jsonval.Path, v any) { fields.WriteString(path.Name() + ":" + jsonval.Type(v) + " ") })
	return fields.String()
}
