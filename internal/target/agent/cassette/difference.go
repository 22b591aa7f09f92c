package cassette

import (
	"cmp"
	"fmt"
	"iter"
	"math"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/internal/text/diff"
	"github.com/agentkit/agentkit/internal/text/lazy"
)

// maxLine is the size in bytes past which a line of a diff is split.
const maxLine = 160

// A Difference is the first way in which a run has left its cassette.
type Difference struct {
	Message string
	Diff    string // of the request, or ""
	// IsEarlyEnd says that the agent made too few requests, and none that differs.
	IsEarlyEnd bool
}

// describeMiss compares a request that has no answer with the recorded one that is most like it.
func (p *Player) describeMiss(asked *Exchange) *Difference {
	best, fewest := -1, 0
	for i, e := range p.cassette.Exchanges {
		if p.used[i] || e.Provider != asked.Provider {
			continue
		}
		count := len(p.changes(i, asked, false))
		if best < 0 || count < fewest {
			best, fewest = i, count
		}
	}
	if best < 0 {
		return &Difference{Message: fmt.Sprintf("request %d (%s %s) is one that the cassette does not have", len(p.played)+1, asked.Method, asked.Path)}
	}
	return p.describe(best, asked, false)
}

// A changedPart has a nil side if only the other request has the part.
type changedPart struct{ was, now *part }

// changes lists the parts in which a request differs from a recorded one.
func (p *Player) changes(recorded int, asked *Exchange, doubtsAreReal bool) (all []changedPart) {
	was, now := p.parts[recorded], asked.parts()
	counterpart := func(parts []part, of part) *part {
		i := slices.IndexFunc(parts, func(each part) bool { return each.kind == of.kind && each.name == of.name && each.index == of.index })
		if i < 0 {
			return nil
		}
		return &parts[i]
	}
	for i := range was {
		other, c := counterpart(now, was[i]), p.newComparison()
		if other == nil || !c.samePart(was[i], *other) || doubtsAreReal && c.hasDoubts() {
			all = append(all, changedPart{&was[i], other})
		}
	}
	for i := range now {
		if counterpart(was, now[i]) == nil {
			all = append(all, changedPart{nil, &now[i]})
		}
	}
	return all
}

func (c *comparison) hasDoubts() bool {
	return slices.ContainsFunc(c.swaps, func(s swap) bool { return s.change == doubtful })
}

func (p *Player) describe(recorded int, asked *Exchange, doubtsAreReal bool) *Difference {
	var names []string
	var was, now strings.Builder
	for _, c := range p.changes(recorded, asked, doubtsAreReal) {
		name := p.nameOf(*cmp.Or(c.was, c.now))
		if c.was != nil {
			writeValue(&was, name, c.was.value)
		}
		if c.now != nil {
			writeValue(&now, name, p.aligned(c))
		}
		names = append(names, name+c.verb())
	}
	names = slices.Compact(names)
	const maxNames = 3
	if len(names) > maxNames {
		names = append(names[:maxNames], fmt.Sprintf("%d more parts differ", len(names)-maxNames))
	}
	return &Difference{
		Message: fmt.Sprintf("request %d differs from the cassette: %s", recorded+1, cmp.Or(strings.Join(names, "; "), "it has another method")),
		Diff:    diff.Unified("recorded", "now", was.String(), now.String()),
	}
}

func (c changedPart) verb() string {
	switch {
	case c.was == nil:
		return " is new"
	case c.now == nil:
		return " is gone"
	}
	return " has changed"
}

// nameOf says what a part is to the agent's author.
func (p *Player) nameOf(of part) string {
	switch of.kind {
	case setting:
		return "the setting " + of.name
	case prompt:
		return "the prompt"
	case toolDefinition:
		return "the definition of the tool " + of.name
	}
	inner, _ := listAt(of.value, "parts", "content")
	var tools []string
	for _, each := range append([]any{of.value}, inner...) {
		if call := resultOf(each); call != "" {
			tools = append(tools, p.toolOf(call))
		}
	}
	switch role := textAt(of.value, "role"); {
	case tools != nil:
		return "the result of the tool " + strings.Join(slices.Compact(tools), " or ")
	case role == "system" || role == "developer":
		return "the prompt"
	case role == "user":
		return fmt.Sprintf("the user's prompt in message %d", of.index+1)
	}
	return fmt.Sprintf("message %d", of.index+1)
}

// toolOf returns the tool of the recorded call with an id, or else the id.
func (p *Player) toolOf(id string) string {
	for _, e := range p.cassette.Exchanges {
		for _, call := range e.readAnswer().Calls {
			if call.ID == id {
				return call.Tool
			}
		}
	}
	return id
}

// aligned returns the new side of a part without its secrets, and with the recorded times and
// ids, so that a diff shows only what has changed.
func (p *Player) aligned(c changedPart) any {
	recorded := map[string]string{}
	for s := range p.swaps {
		recorded[s.now] = s.was
	}
	var times []string
	if c.was != nil {
		times = slices.DeleteFunc(tokenPattern().FindAllString(string(jsonval.Encode(c.was.value)), -1), func(token string) bool {
			return !timeToken().MatchString(token)
		})
	}
	return jsonval.MapStrings(c.now.value, func(text string) any {
		return tokenPattern().ReplaceAllStringFunc(p.concealer.conceal(text), func(token string) string {
			if len(times) == 1 && timeToken().MatchString(token) {
				return times[0]
			}
			return cmp.Or(recorded[token], token)
		})
	})
}

// writeValue writes each scalar of a value on a line of its own, after its path. A text with
// several lines keeps them.
func writeValue(b *strings.Builder, name string, v any) {
	fmt.Fprintf(b, "%s:\n", name)
	jsonval.Walk(v, math.MaxInt, func(path jsonval.Path, each any) {
		if !jsonval.IsScalar(each) && each != nil {
			return
		}
		text, isText := each.(string)
		if !isText {
			text = string(jsonval.Encode(each))
		}
		lead := strings.TrimPrefix(path.String()+": ", ": ")
		for line := range strings.SplitSeq(text, "\n") {
			for piece := range pieces(line) {
				fmt.Fprintf(b, "  %s%s\n", lead, piece)
				lead = "  "
			}
		}
	})
}

var endOfPiece = lazy.Regexp(`[.,;] `)

// pieces cuts a long line after each of its clauses, so that a diff shows the one that differs.
func pieces(line string) iter.Seq[string] {
	if len(line) > maxLine {
		line = endOfPiece().ReplaceAllString(line, "$0\n")
	}
	return strings.SplitSeq(line, "\n")
}
