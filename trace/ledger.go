package trace

import (
	"cmp"
	"fmt"
	"hash/maphash"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/internal/json/jsonindex"
)

// A mark is a hash by which a call is known again.
type mark uint64

// The ways of knowing a call.
const (
	byID        = iota
	byIDAndTool // short ids, such as call_0, are used again
	byTool
	byArguments
	byArgumentsWithoutID // of a call that was read without an id
)

// anyArguments stands for arguments that were not recorded, or that a span may have reshaped.
const anyArguments = 1

func markOf(way int, id, tool string, args uint64) mark {
	type key struct {
		way      int
		id, tool string
		args     uint64
	}
	return mark(maphash.Comparable(textSeed, key{way, id, tool, args}))
}

// digest hashes a value, whatever its spacing, its escapes and the order of its members.
func digest(v value) uint64 {
	v = v.Unwrapped()
	switch {
	case v.IsNumber():
		return maphash.Comparable(textSeed, v.Float())
	case !v.Truthy():
		return 0
	case !v.IsObject() && !v.IsArray():
		return maphash.String(textSeed, v.Text())
	}
	var sum uint64
	for child := range v.Children() {
		sum += maphash.Comparable(textSeed, [2]uint64{maphash.Bytes(textSeed, child.Key()), digest(child)})
	}
	return sum
}

// appendMarks adds the marks of a call that was read.
func appendMarks(marks []mark, c *event, reshaped bool) []mark {
	args := uint64(anyArguments)
	if len(c.Arguments) > len("{}") && !reshaped {
		args = digest(jsonindex.Parse(c.Arguments))
	}
	marks = append(marks, markOf(byTool, "", c.Tool, 0), markOf(byArguments, "", c.Tool, args))
	if c.id == "" {
		return append(marks, markOf(byArgumentsWithoutID, "", c.Tool, args))
	}
	return append(marks, markOf(byID, c.id, "", 0), markOf(byIDAndTool, c.id, c.Tool, 0))
}

func (t *thread) appendMarks(marks []mark) []mark {
	for n := range t.calls {
		marks = appendMarks(marks, t.nth(n), false)
	}
	return marks
}

func (s *span) appendMarks(marks []mark) []mark {
	if s.call != nil {
		marks = appendMarks(marks, s.call, true)
	}
	if s.reply != nil {
		marks = s.reply.appendMarks(marks)
	}
	return marks
}

// soughtMarks returns the marks of which any one shows that a call was read.
func soughtMarks(id, tool string, args value) []mark {
	switch {
	case tool == "" && id == "":
		return nil
	case tool == "":
		return []mark{markOf(byID, id, "", 0)}
	case id == "" && !args.Unwrapped().Truthy():
		return []mark{markOf(byTool, "", tool, 0)}
	case id == "":
		return []mark{markOf(byArguments, "", tool, digest(args)), markOf(byArguments, "", tool, anyArguments)}
	}
	first := markOf(byIDAndTool, id, tool, 0)
	if unique(id) {
		first = markOf(byID, id, "", 0)
	}
	return []mark{first, markOf(byArgumentsWithoutID, "", tool, digest(args)), markOf(byArgumentsWithoutID, "", tool, anyArguments)}
}

// audit notes which calls the record's readers took, and what else looks like one.
func (r *record) audit(v value, words wordTests) {
	for _, t := range r.threads {
		r.marks = t.appendMarks(r.marks)
	}
	for _, s := range r.spans {
		r.marks = s.appendMarks(r.marks)
	}
	slices.Sort(r.marks)
	r.marks = slices.Compact(r.marks)
	s := survey{words: words, spanned: len(r.spans) > 0}
	s.walk(v, setting{})
	r.doubt, r.hasResults = cmp.Or(r.doubt, s.weak), s.results
	r.endings = s.endings
	r.sightings = slices.DeleteFunc(append(r.sightings, s.found...), func(s sighting) bool {
		return slices.ContainsFunc(s.marks, func(m mark) bool {
			_, found := slices.BinarySearch(r.marks, m)
			return found
		})
	})
}

// A ledger accounts for all that looks like a call in one file: each is read, is a
// repeat of one that is read, or is reported.
type ledger struct {
	read    markSet
	open    []sighting
	sighted map[mark]struct{} // the first mark of each open sighting

	// The calls of the runs that were found by search, to notice a run that was split.
	placed   map[mark]placement
	pending  map[mark]int // the lines of long calls that such a run left without a result
	split    remark
	repeated remark // or another reason to doubt the runs

	sources map[string]string // for each tool, the kind of record that its calls were first read from
}

// A placement says how a call stood in an earlier run.
type placement struct {
	call              mark // of its tool and arguments
	line              int32
	waiting, fragment bool
}

func newLedger() *ledger {
	return &ledger{sighted: map[mark]struct{}{}, placed: map[mark]placement{}, pending: map[mark]int{}, sources: map[string]string{}}
}

func (l *ledger) enter(marks []mark) {
	for _, m := range marks {
		l.read.add(m)
	}
}

// enterSource notices a tool that two kinds of record tell of. They make separate runs.
func (l *ledger) enterSource(line int, tool, source string) {
	first, known := l.sources[tool]
	if !known {
		l.sources[tool] = source
		l.enter([]mark{markOf(byTool, "", tool, 0)})
	} else if first != source && tool != "" && l.repeated.what == "" {
		l.repeated.note(line, fmt.Sprintf("%s is called both in %s and in %s, so a call may count twice; choose one with --format", tool, first, source))
	}
}

func (l *ledger) enterSources(r *record) {
	if r.native != nil {
		l.enterSource(r.line, r.native.Tool, "native lines")
	}
	for _, s := range r.spans {
		if s.call != nil {
			l.enterSource(r.line, s.call.Tool, "spans")
		}
	}
	for _, t := range r.threads {
		for n := 0; n < len(t.calls) && !t.complete; n++ {
			l.enterSource(r.line, t.nth(n).Tool, "messages")
		}
	}
}

func (l *ledger) explains(s sighting) bool {
	return slices.ContainsFunc(s.marks, l.read.has)
}

func (l *ledger) sight(line int, s sighting) {
	if l.explains(s) {
		return
	}
	if len(s.marks) > 0 {
		if _, again := l.sighted[s.marks[0]]; again {
			return
		}
		l.sighted[s.marks[0]] = struct{}{}
	}
	s.line = max(1, line)
	l.open = append(l.open, s)
}

// place compares a run that the search has put together with the runs before it.
func (l *ledger) place(t *thread) {
	line := max(1, t.line)
	unnamed := t.session == "" && t.name == ""
	fragment := unnamed && !t.listed && !t.has(prompted)
	if t.caution != "" && len(t.calls) > 0 {
		l.repeated.note(line, t.caution)
	}
	if unnamed {
		l.placeByArguments(t, line)
	}
	for i := range t.events {
		e := &t.events[i]
		earlier, known := l.placed[markOf(byID, e.id, "", 0)]
		switch {
		case e.kind == answered && !e.optional && known && earlier.waiting && unnamed:
			l.split.note(line, fmt.Sprintf("the call %q is in the run at line %d, and its result in another", e.id, earlier.line))
		case e.kind == answered && !e.optional && (e.id != "" || e.Tool != ""):
			l.sight(line, resultSighting(e))
		case e.kind != called || !known:
		case fragment != earlier.fragment && earlier.call == e.digest():
			l.split.note(line, fmt.Sprintf("the call %q is also in the run at line %d", e.id, earlier.line))
		case unique(e.id) && stable(e.id) == "":
			l.repeated.note(line, fmt.Sprintf("the call %q is also in the run at line %d, and counts in both", e.id, earlier.line))
		}
	}
	for n := range t.calls {
		if c := t.nth(n); c.id != "" {
			l.placed[markOf(byID, c.id, "", 0)] = placement{c.digest(), int32(line), c.Outcome == Unknown, fragment}
		}
	}
}

// longArguments is a size at which a model seldom writes the same arguments twice.
const longArguments = 100

// placeByArguments notices a run that goes on in a later one under new call ids. Some
// agents write their history anew for each request.
func (l *ledger) placeByArguments(t *thread, line int) {
	for n := 0; n < len(t.calls) && len(l.pending) > 0; n++ {
		c := t.nth(n)
		if c.Outcome == Unknown || len(c.Arguments) < longArguments {
			continue
		}
		earlier, found := l.pending[c.digest()]
		if found {
			const doubt = "a call of %.60q has no result in the run at line %d, and has one in a later run; if those are one run, its calls count more than once"
			l.repeated.note(line, fmt.Sprintf(doubt, c.Tool, earlier))
		}
	}
	for _, n := range t.open {
		c := t.nth(n)
		if c.Outcome == Unknown && len(c.Arguments) >= longArguments {
			l.pending[c.digest()] = line
		}
	}
}

func (e *event) digest() mark {
	return markOf(byArguments, "", e.Tool, digest(jsonindex.Parse(e.Arguments)))
}

func resultSighting(e *event) sighting {
	if e.id == "" {
		return sighting{what: fmt.Sprintf("the result of a tool (%.60s) without its call", e.Tool), marks: soughtMarks("", e.Tool, value{})}
	}
	marks := []mark{markOf(byID, e.id, "", 0)}
	return sighting{what: fmt.Sprintf("the result of a tool (%.60q) without its call", e.id), marks: marks}
}

// unread returns the sightings that no call of the file explains.
func (l *ledger) unread() []sighting {
	l.open = slices.DeleteFunc(l.open, l.explains)
	slices.SortStableFunc(l.open, func(a, b sighting) int { return a.line - b.line })
	return l.open
}

// describeUnread names the first few sightings.
func describeUnread(unread []sighting) string {
	const shown = 3
	parts := []string{unread[0].what}
	for _, s := range unread[1:min(len(unread), shown)] {
		parts = append(parts, fmt.Sprintf("%s (line %d)", s.what, s.line))
	}
	if len(unread) > shown {
		parts = append(parts, fmt.Sprintf("and %d more", len(unread)-shown))
	}
	return "not read, so no rule or snapshot sees it: " + strings.Join(parts, ", ")
}
