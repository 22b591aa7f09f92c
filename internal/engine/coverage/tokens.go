package coverage

import (
	"slices"
	"strings"

	"github.com/agentkit/agentkit/internal/text/lazy"
)

const (
	// maxLineBytes leaves out minified code, and data.
	maxLineBytes = 2000
	// maxStatementLines is how much of a long statement or table is read.
	maxStatementLines = 60
)

type kind int

const (
	quoted kind = iota
	number
	name
	symbol
)

// A token's text is as in the source, less the quotes of a string.
type token struct {
	kind kind
	text string
}

type tokens []token

// at returns the text of a name or a symbol, and otherwise "".
func (ts tokens) at(i int) string {
	if i < 0 || i >= len(ts) || ts[i].kind == quoted {
		return ""
	}
	return ts[i].text
}

func (ts tokens) has(texts ...string) bool {
	return slices.ContainsFunc(ts, func(t token) bool { return t.kind != quoted && slices.Contains(texts, t.text) })
}

// depth counts the brackets that are left open.
func (ts tokens) depth() (open int) {
	for i := range ts {
		switch ts.at(i) {
		case "(", "[", "{":
			open++
		case ")", "]", "}":
			open--
		}
	}
	return open
}

var (
	// Each group is one kind, in the order of their constants.
	nextToken = lazy.Regexp(`^\s*(?:(?:[rbfRBF]{0,2})("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|` + "`[^`]*`" +
		`)|(\d[\d_]*(?:\.\d+)?(?:[eE][-+]?\d+)?)|([\pL_$][\pL\d_$]*)|([=!]==?|=>|[<>]=?|&&|\|\||//|\S))`)
	regexLiteral = lazy.Regexp(`^\s*/((?:[^/\\\[]|\\.|\[(?:[^\]\\]|\\.)*\])+)/`)
)

// tokensOf splits one line, up to its comment.
func (f *file) tokensOf(line int) (ts tokens) {
	rest := f.line(line)
	if len(rest) > maxLineBytes {
		return nil
	}
	comment := "//"
	if f.python {
		comment = "#"
	}
	for {
		groups := nextToken().FindStringSubmatch(rest)
		if groups == nil || groups[1+symbol] == comment {
			return ts
		}
		k := kind(slices.IndexFunc(groups[1:], func(text string) bool { return text != "" }))
		t := token{k, groups[1+k]}
		if k == quoted {
			t.text = t.text[1 : len(t.text)-1]
		} else if t.text == "/" && !f.python && ts.expectsValue() {
			if literal := regexLiteral().FindStringSubmatch(rest); literal != nil {
				t, groups = token{quoted, literal[1]}, literal
			}
		}
		ts, rest = append(ts, t), rest[len(groups[0]):]
	}
}

// expectsValue reports whether a slash after the tokens starts a regular expression.
func (ts tokens) expectsValue() bool {
	last := ts.at(len(ts) - 1)
	return len(ts) == 0 || slices.Contains(strings.Fields("( , = ! ? : && || => return"), last)
}

// balanced returns the tokens from a line to the one that closes its brackets.
func (f *file) balanced(line int) tokens {
	ts := f.tokensOf(line)
	for next := line + 1; next < line+maxStatementLines && (ts.depth() > 0 || ts.at(len(ts)-1) == `\`); next++ {
		ts = append(ts, f.tokensOf(next)...)
	}
	return ts
}

// statement returns the code that a measured line stands for. Python measures the first
// line of each statement, and JavaScript every line.
func (f *file) statement(line int) tokens {
	if f.python {
		return f.balanced(line)
	}
	return f.tokensOf(line)
}
