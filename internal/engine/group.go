package engine

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/internal/engine/crash"
	"github.com/agentkit/agentkit/internal/text/lazy"
	"github.com/agentkit/agentkit/report"
)

// family puts together the two ways in which a wrong type passes through a tool: it
// throws, or comes out the other end.
func family(c report.Check) report.Check {
	if c == report.BadOutput {
		return report.Exception
	}
	return c
}

// group picks, of one tool's candidates, those that are worth confirming. Faults on valid
// input come first. Each missing argument check shows in many ways, one for each type that
// gets past it, so one candidate stands for all of those.
func (r *run) group(t *toolRun, all []*candidate) (picked []*candidate) {
	isMissingCheck := func(c *candidate) bool {
		mayBeMeant := c.doubt || c.OnPurpose()
		return c.invalid && c.check.OnAnswer() && !mayBeMeant
	}
	picked = slices.DeleteFunc(slices.Clone(all), isMissingCheck)
	slices.SortStableFunc(picked, func(a, b *candidate) int { return cmp.Compare(a.rank(), b.rank()) })
	valid := len(picked)
	unchecked := !t.checksArguments()
	standsFor := map[*candidate][]*candidate{}
	sameCause := func(a, b *candidate) bool { return a.Check == b.Check && a.Cause == b.Cause }
	slices.SortStableFunc(all, func(a, b *candidate) int { return cmp.Compare(a.rank(), b.rank()) })
	for _, c := range all {
		onValidToo := slices.ContainsFunc(picked[:valid], func(other *candidate) bool { return !other.invalid && sameCause(other, c) })
		if !isMissingCheck(c) || onValidToo || t.invalidFamily[family(c.Check)] {
			continue
		}
		i := slices.IndexFunc(picked[valid:], func(first *candidate) bool {
			return slices.ContainsFunc(standsFor[first], func(other *candidate) bool {
				sameField := len(other.fields) == 1 && slices.Contains(c.fields, other.fields[0])
				return family(other.Check) == family(c.Check) && (sameCause(other, c) || unchecked || sameField || other.envelope)
			})
		})
		if i < 0 {
			c.unchecked, picked = unchecked, append(picked, c)
			i = len(picked) - 1 - valid
		}
		first := picked[valid+i]
		isNew := !slices.ContainsFunc(standsFor[first], func(other *candidate) bool { return sameCause(other, c) })
		if isNew && first != c && !c.envelope {
			first.also = append(first.also, report.Affected{ID: report.ID(r.target.Name, c.Tool, c.Check, c.Cause), Tool: c.Tool})
		}
		standsFor[first] = append(standsFor[first], c)
	}
	for _, c := range picked[valid:] {
		t.invalidFamily[family(c.Check)] = t.invalidFamily[family(c.Check)] || !c.envelope
	}
	return picked
}

// rank puts first the candidates that make the better finding of one cause.
func (c *candidate) rank() int { return rankBy(c.envelope, c.invalid, c.Warning) }

// rankBy is lowest for what has none of some flaws. An earlier flaw outweighs all the later ones.
func rankBy(flaws ...bool) (rank int) {
	for _, has := range flaws {
		rank *= 2
		if has {
			rank++
		}
	}
	return rank
}

var soundsLikeValidation = lazy.Regexp(`(?i)must|required|expected|valid|missing|should|needs?\b`)

// checksArguments reports whether the tool ever refused invalid arguments in words that it
// does not also use for valid ones.
func (t *toolRun) checksArguments() bool {
	var toValid, toInvalid []string
	for _, refusal := range t.Refused {
		_, isObject := refusal.Args.(map[string]any)
		if !isObject || !soundsLikeValidation().MatchString(refusal.Text) {
			continue
		}
		cause := crash.Cause(refusal.Text, func(string) bool { return true })
		opening := cause[:min(len(cause), 16+len(cause)/2)]
		if t.Valid(refusal.Args) {
			toValid = append(toValid, opening)
		} else {
			toInvalid = append(toInvalid, opening)
		}
	}
	return slices.ContainsFunc(toInvalid, func(text string) bool {
		return !slices.ContainsFunc(toValid, func(other string) bool {
			return strings.HasPrefix(text, other) || strings.HasPrefix(other, text)
		})
	})
}
