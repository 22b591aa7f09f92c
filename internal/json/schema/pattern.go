package schema

import (
	"math/rand/v2"
	"regexp"
	"regexp/syntax"
	"strings"
	"time"

	"github.com/dlclark/regexp2"

	"github.com/agentkit/agentkit/internal/text/lazy"
)

type matcher interface {
	String() string
	MatchString(string) bool
}

// compilePattern prefers Go's engine, which takes linear time. Lookarounds and
// back-references need the ECMAScript one.
func compilePattern(expr string) (matcher, error) {
	if re, err := regexp.Compile(expr); err == nil {
		return re, nil
	}
	re, err := regexp2.Compile(expr, regexp2.ECMAScript|regexp2.Unicode)
	if err != nil {
		// Python and Rust servers publish patterns in their own dialects.
		if re, err = regexp2.Compile(expr, regexp2.RE2); err != nil {
			return nil, err
		}
	}
	re.MatchTimeout = 100 * time.Millisecond
	return backtracker{re}, nil
}

type backtracker struct{ *regexp2.Regexp }

func (b backtracker) MatchString(s string) bool {
	ok, _ := b.Regexp.MatchString(s) // a timeout counts as no match
	return ok
}

var (
	lookaround = lazy.Regexp(`\(\?<?[=!](?:[^()\\]|\\.|\((?:[^()\\]|\\.)*\))*\)|\\[1-9]`)
	codePoint  = lazy.Regexp(`\\u\{?([0-9a-fA-F]{4})\}?`)
)

// parsePattern reads what of expr can guide the making of a string.
func parsePattern(expr string) *syntax.Regexp {
	expr = codePoint().ReplaceAllString(lookaround().ReplaceAllString(expr, ""), `\x{$1}`)
	tree, _ := syntax.Parse(strings.ReplaceAll(expr, `\Z`, `\z`), syntax.Perl)
	return tree
}

// Matching makes a string that fits the node's pattern and length.
func (n *Node) Matching(rng *rand.Rand) (string, bool) {
	tree := n.syntax()
	for try := 0; tree != nil && try < 60; try++ {
		var b strings.Builder
		// Later tries run longer, to reach a minimum length or satisfy a lookahead.
		write(&b, tree, rng, 3+try/4+n.MinLength*(try%3))
		if s := b.String(); n.Fits(s) {
			return s, true
		}
	}
	return "", false
}

// plain are the characters drawn from a class that has some of them. The few
// letters spell no command that does harm.
const plain = "abqxzABQXZ1237"

func write(b *strings.Builder, re *syntax.Regexp, rng *rand.Rand, stretch int) {
	if b.Len() > 1<<16 {
		return
	}
	low, high := 1, 1
	switch re.Op {
	case syntax.OpLiteral:
		b.WriteString(string(re.Rune))
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		b.WriteByte(plain[rng.IntN(len(plain))])
	case syntax.OpCharClass:
		b.WriteString(fromClass(re.Rune, rng, stretch > 8))
	case syntax.OpAlternate:
		write(b, re.Sub[rng.IntN(len(re.Sub))], rng, stretch)
		return
	case syntax.OpQuest:
		low = 0
	case syntax.OpStar, syntax.OpPlus:
		high = stretch
	case syntax.OpRepeat:
		if low, high = re.Min, re.Min+stretch; re.Max >= 0 {
			high = min(high, re.Max)
		}
	}
	for range low + rng.IntN(high-low+1) {
		for _, sub := range re.Sub {
			write(b, sub, rng, stretch)
		}
	}
}

func fromClass(ranges []rune, rng *rand.Rand, marks bool) string {
	wanted := plain
	if marks {
		wanted += "@#_-"
	}
	var held []rune
	for _, r := range wanted {
		for i := 0; i < len(ranges); i += 2 {
			if ranges[i] <= r && r <= ranges[i+1] {
				held = append(held, r)
			}
		}
	}
	switch {
	case len(held) > 0:
		return string(held[rng.IntN(len(held))])
	case len(ranges) == 0:
		return ""
	}
	return string(ranges[2*rng.IntN(len(ranges)/2)+1])
}
