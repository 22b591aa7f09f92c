package snapshot

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/internal/text/atomicfile"
	"github.com/agentkit/agentkit/internal/text/textfile"
	"github.com/agentkit/agentkit/trace"
)

const (
	magic       = "agentkit snapshot "
	version     = 2 // which adds separator, handoffs and answered calls
	separator   = "or:"
	extension   = ".snap"
	maxFileSize = 256 << 20
)

// A snapshot is the shape of a run: a fresh one, or one path of a file.
type snapshot struct {
	scenario string
	format   int // that of its file; the present one for a fresh run
	calls    []call
}

type call struct {
	*form     // shared by the snapshot's identical calls
	batch int // rises through the run; equal for parallel calls
	at    int // from 1: the line of a file, or the position in a run
}

// A form is all that is compared of a call.
type form struct {
	tool     string
	args     *shape
	pins     string
	handling trace.Handling
	outcome  trace.Outcome
	result   string // its type; "" if there is none

	line string // all of the above, as the file has it
}

// seal sets the line.
func (f *form) seal() {
	b := make([]byte, 0, 128)
	if strings.ContainsFunc(f.tool, needsQuotes) || f.tool == "" {
		b = strconv.AppendQuote(b, f.tool)
	} else {
		b = append(b, f.tool...)
	}
	b = f.args.appendTo(append(b, ' '), false)
	if f.pins != "" {
		b = append(append(b, " with "...), f.pins...)
	}
	b = append(b, " -> "...)
	if f.handling != "" {
		b = append(append(b, f.handling...), ' ')
	}
	b = append(b, f.outcome...)
	if f.result != "" {
		b = append(append(b, ' '), f.result...)
	}
	f.line = string(b)
}

func needsQuotes(r rune) bool { return r <= ' ' || r > '~' || r == '"' || r == '#' }

// sort puts each batch in an order that does not depend on timing.
func (s *snapshot) sort() {
	slices.SortStableFunc(s.calls, func(a, b call) int {
		if a.batch != b.batch {
			return cmp.Compare(a.batch, b.batch)
		}
		return strings.Compare(a.line, b.line)
	})
}

// String returns the text of a file that has only this path.
func (s *snapshot) String() string { return accepted{s}.String() }

// String returns the text of the file.
func (paths accepted) String() string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s%d\nscenario: %q\n", magic, paths[0].format, paths[0].scenario)
	for i, path := range paths {
		if i > 0 {
			b.WriteString("\n" + separator + "\n")
		}
		path.writeCalls(&b)
	}
	return b.String()
}

func (paths accepted) write(file string) error { return atomicfile.Write(file, []byte(paths.String())) }

func (s *snapshot) writeCalls(b *strings.Builder) {
	for i, c := range s.calls {
		if i == 0 {
			b.WriteByte('\n')
		}
		if i > 0 && s.calls[i-1].batch == c.batch {
			b.WriteString("  ")
		} else if i+1 < len(s.calls) && s.calls[i+1].batch == c.batch {
			b.WriteString("parallel:\n  ")
		}
		b.WriteString(c.line)
		b.WriteByte('\n')
	}
}

func load(path string, r *reducer) (accepted, error) {
	data, err := textfile.Read(path, maxFileSize)
	if err != nil {
		return nil, err
	}
	return parse(path, string(data), r)
}

// parse reads the paths of a file, without what r ignores.
func parse(path, data string, r *reducer) (accepted, error) {
	broken := func(line int, why string) error {
		return fmt.Errorf("%s:%d: %s; restore the file, or delete it and run `agentkit snapshot --update`", path, line, why)
	}
	lines := strings.Split(data, "\n")
	stated, ok := strings.CutPrefix(strings.TrimSpace(lines[0]), magic)
	format, err := strconv.Atoi(stated)
	if !ok || err != nil || format < 1 {
		return nil, broken(1, fmt.Sprintf("expected \"%s%d\"", magic, version))
	}
	if format > version {
		return nil, fmt.Errorf("%s:1: the snapshot has format %d, and this agentkit reads up to %d; upgrade agentkit", path, format, version)
	}

	s, scenario := &snapshot{}, ""
	paths := accepted{s}
	headers := map[string]*string{"scenario": &scenario}
	forms := map[string]*form{}
	batch, parallel := 0, false
	for i, raw := range lines[1:] {
		line, number := strings.TrimSpace(raw), i+2
		if line == "" || line[0] == '#' {
			continue
		}
		if line == separator {
			s, parallel = &snapshot{}, false
			paths = append(paths, s)
			continue
		}
		if line == "parallel:" {
			batch, parallel = batch+1, true
			continue
		}
		if name, value, ok := strings.Cut(line, `: "`); ok && headers[name] != nil {
			var err error
			if *headers[name], err = strconv.Unquote(`"` + value); err != nil {
				return nil, broken(number, "expected the "+name+" in double quotes")
			}
			continue
		}
		if parallel = parallel && (raw[0] == ' ' || raw[0] == '\t'); !parallel {
			batch++
		}
		f := forms[line]
		if f == nil {
			if f = parseForm(line); f == nil {
				return nil, broken(number, "expected a call, such as `refund {amount: number} -> ok object`")
			}
			if f.handling != "" && format == 1 {
				return nil, broken(number, "format 1 has no handoffs and no answered calls")
			}
			f.args.drop(r.ignore.tool(f.tool))
			f.seal()
			forms[line] = f
		}
		if !r.ignore.tool(f.tool).here() {
			s.calls = append(s.calls, call{f, batch, number})
		}
	}
	if scenario == "" {
		return nil, broken(2, `expected scenario: "NAME"`)
	}
	for _, s := range paths {
		s.scenario, s.format = scenario, format
		s.sort()
	}
	return paths, nil
}

// parseForm returns nil if the line is no call.
func parseForm(line string) *form {
	arrow := strings.LastIndex(line, " -> ")
	if arrow < 0 {
		return nil
	}
	handling, ending := cutHandling(line[arrow+len(" -> "):])
	outcome, result, _ := strings.Cut(ending, " ")
	f := &form{handling: handling, outcome: trace.Outcome(outcome), result: result}
	if !slices.Contains([]trace.Outcome{trace.OK, trace.Error, trace.Unknown}, f.outcome) || result != "" && !slices.Contains(kindNames, result) {
		return nil
	}

	p := scanner{rest: line[:arrow]}
	if quoted, err := strconv.QuotedPrefix(p.rest); err == nil && quoted[0] == '"' {
		f.tool, _ = strconv.Unquote(quoted)
		p.eat(quoted + " ")
	} else {
		f.tool, p.rest, _ = strings.Cut(p.rest, " ")
	}
	if !p.eat("?") {
		var ok bool
		if f.args, ok = p.shape(); !ok {
			return nil
		}
	}
	if p.eat(" with ") {
		pins, err := jsonval.Decode([]byte(p.rest))
		if _, ok := pins.(map[string]any); err != nil || !ok {
			return nil
		}
		f.pins = string(jsonval.Encode(pins))
	} else if p.rest != "" {
		return nil
	}
	return f
}

// cutHandling takes the handling, if there is one, off what follows a call's arrow.
func cutHandling(ending string) (handling trace.Handling, rest string) {
	word, rest, _ := strings.Cut(ending, " ")
	handling = trace.Handling(word)
	if handling != trace.Handoff && handling != trace.Answered {
		return "", ending
	}
	return handling, rest
}
