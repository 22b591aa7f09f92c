package coverage

import (
	"slices"
	"strconv"
	"strings"

	"github.com/agentkit/agentkit/internal/engine/generate"
	"github.com/agentkit/agentkit/internal/text/lazy"
	"github.com/agentkit/agentkit/internal/text/redact"
)

const (
	// maxDepth is how many definitions are followed from a line: a = b.strip(), b = code.
	maxDepth = 3
	// maxWords is the most that a string has which is a value, and no message.
	maxWords = 3
)

var (
	// tests mark a line whose outcome depends on a value.
	tests = strings.Fields("if elif while match switch case assert == === != !== < > <= >= ? && || and or")
	// outputs start a statement whose constants are for the reader.
	outputs = strings.Fields("return raise throw print console log logger logging yield")
)

// Clues returns what the lines of some points look for, in the order of the lines.
func (p *Program) Clues(points Set) (clues []generate.Clue) {
	done := Set{}
	for _, point := range points.sorted() {
		fn := p.byID[functionID{point.File, point.Function}]
		point.Part = 0
		if fn == nil || done[point] {
			continue
		}
		done[point] = true
		r := reader{program: p, function: fn, followed: map[string]bool{}}
		r.readLine(point.Line)
		if len(r.Texts)+len(r.Numbers) > 0 {
			clues = append(clues, r.Clue)
		}
	}
	return clues
}

// A reader collects the clue of one line.
type reader struct {
	generate.Clue
	program  *Program
	function *function
	followed map[string]bool
}

func (r *reader) readLine(line int) {
	f := r.function.file
	ts := f.statement(line)
	if arrow := slices.Index(ts, token{symbol, "=>"}); arrow >= 0 && line == r.function.Lines[0] {
		ts = ts[arrow+1:] // what stands before the function is not its code
	}
	r.Tests = ts.has(tests...)
	if !r.Tests && slices.Contains(outputs, ts.at(0)) {
		// Its names still count, as in "return RATES[tier]".
		ts = slices.DeleteFunc(ts, func(t token) bool { return t.kind == quoted || t.kind == number })
	}
	if ts.at(0) == "match" || ts.at(0) == "switch" {
		// A case counts as reached only once it has matched.
		for next := line + 1; r.function.spans(next); next++ {
			if label := f.tokensOf(next); label.at(0) == "case" {
				ts = append(ts, label...)
			}
		}
	}
	r.readCode(ts, line, maxDepth)
}

// readCode takes the constants and the names of code in the function, and follows the names.
func (r *reader) readCode(ts tokens, line, depth int) {
	r.readConstants(ts)
	r.Lengths = r.Lengths || ts.has("len", "length", "size")
	for i, t := range ts {
		if t.kind == name || ts.isKey(i) {
			r.Names = append(r.Names, t.text)
		}
	}
	for _, t := range ts {
		if t.kind == name && depth > 0 && !r.followed[t.text] {
			r.followed[t.text] = true
			r.follow(t.text, line, depth-1)
		}
	}
}

// follow reads the latest definition of a variable before a line, or else the one of a constant.
func (r *reader) follow(variable string, before, depth int) {
	own := r.function.file
	for _, line := range slices.Backward(own.definitions()[variable]) {
		if line < before && r.function.spans(line) {
			ts := own.statement(line)
			if !ts.has("for") {
				ts = own.balanced(line)
			}
			r.readCode(ts, line, depth)
			return
		}
	}
	files := []*file{own}
	if variable == strings.ToUpper(variable) {
		files = append(files, r.program.files...) // it may be imported
	}
	for _, f := range files {
		for _, line := range f.definitions()[variable] {
			inFunction := slices.ContainsFunc(f.functions, func(fn *function) bool { return fn.spans(line) })
			if !inFunction {
				r.readConstants(f.balanced(line))
				return
			}
		}
	}
}

// isKey reports whether a string picks a member, as in order["status"] or order.get("status").
func (ts tokens) isKey(i int) bool {
	if i < 2 || ts[i].kind != quoted {
		return false
	}
	isIndexed := ts[i-2].kind == name && ts.at(i-2) != "in" || ts.at(i-2) == "]"
	return ts.at(i-1) == "[" && isIndexed || ts.at(i-1) == "(" && ts.at(i-2) == "get"
}

func (r *reader) readConstants(ts tokens) {
	for i, t := range ts {
		switch {
		case t.kind == number:
			n, _ := strconv.ParseFloat(strings.ReplaceAll(t.text, "_", ""), 64) // the token is one
			r.Numbers = appendNew(r.Numbers, n)
			if ts.at(i-1) == "-" {
				r.Numbers = appendNew(r.Numbers, -n)
			}
		case ts.isKey(i):
			r.Keys = appendNew(r.Keys, t.text)
		case t.kind == quoted && isValue(t.text):
			r.Texts = appendNew(r.Texts, t.text)
		}
	}
}

var placeholder = lazy.Regexp(`\{[A-Za-z_]`)

// isValue tells a string that an argument might hold from a message, a template and a credential.
func isValue(text string) bool {
	isMessage := len(strings.Fields(text)) > maxWords || placeholder().MatchString(text)
	return text != "" && !isMessage && !redact.Credential(text)
}

func appendNew[T comparable](list []T, v T) []T {
	if slices.Contains(list, v) {
		return list
	}
	return append(list, v)
}

var (
	definition = lazy.Regexp(`^\s*(?:(?:export|const|let|var|static|readonly|private)\s+)*[\[{]?([\w$, ]+?)[\]}]?\s*(?::[^=]+)?=[^=>]` +
		`|^\s*for\s*\(?(?:const |let )?[\[{]?([\w$, ]+?)[\]}]? (?:in|of) `)
	identifier = lazy.Regexp(`[\w$]+`)
)

func (f *file) findDefinitions() map[string][]int {
	found := map[string][]int{}
	for i, text := range f.lines {
		groups := definition().FindStringSubmatch(text[:min(len(text), maxLineBytes)])
		if groups == nil {
			continue
		}
		names := identifier().FindAllString(groups[1]+groups[2], -1)
		if len(names) > 1 && !strings.Contains(groups[1]+groups[2], ",") {
			continue // as in "if ready: total = 1"
		}
		for _, defined := range names {
			found[defined] = append(found[defined], i+1)
		}
	}
	return found
}
