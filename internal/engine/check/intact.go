package check

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/internal/engine/generate"
	"github.com/agentkit/agentkit/internal/engine/model"
	"github.com/agentkit/agentkit/internal/engine/runner"
	"github.com/agentkit/agentkit/internal/engine/state"
	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/internal/text/inert"
	"github.com/agentkit/agentkit/internal/text/words"
	"github.com/agentkit/agentkit/report"
)

// textIntact checks that special characters come back as they were sent, from a field
// that keeps plain text as it is.
var textIntact = &Check{
	Name: report.CorruptedValue, Expect: "intact", Applies: mayWrite, Needs: needsStoredText,
	Cases: specialTexts, Property: mangledText,
}

// plainText is the control. A field that does not keep it is not meant to keep anything as it is.
const plainText = "Plain Text that is Kept as it is"

// specialTexts puts each special text between two markers, by which it is found again.
func specialTexts(s *Subject) iter.Seq[runner.Case] {
	const maxFields = 4
	return func(yield func(runner.Case) bool) {
		fields := slices.DeleteFunc(s.contentFields(), func(f model.StoredField) bool {
			name := words.Last(words.Stems(f.Path.Name()))
			isLabel := generate.Identifies(f.Path.Name()) && !words.OneOf(name, "title name")
			return isLabel || words.OneOf(name, "tag label type category")
		})
		for _, field := range fields[:min(len(fields), maxFields)] {
			for _, text := range generate.Special {
				first, last := s.Marker(), s.Marker()
				with := func(text string) any { return jsonval.With(s.Fresh(field.Base), field.Path, first+" "+text+" "+last) }
				c := s.Compared(with(text), with(plainText))
				c.Values, c.Fields = []string{first + " " + text + " " + last, first, last}, []jsonval.Path{field.Path}
				if !c.Invalid && !yield(c) {
					return
				}
			}
		}
	}
}

func mangledText(c runner.Case, o runner.Observation) []Violation {
	if !o.Looked || !o.Succeeded() {
		return nil
	}
	sent, first, last := c.Values[0], c.Values[1], c.Values[2]
	found, got, mangled := mangledIn(o.After, sent, first, last)
	if !mangled {
		return nil
	}
	if c.Control != nil && o.Control == nil {
		return needsControl
	}
	if c.Control != nil && !o.Control.After.Mentions(first+" "+plainText+" "+last) {
		return nil
	}
	message := "it changes special characters in a text"
	if len(c.Fields) > 0 {
		message = fmt.Sprintf("it changes special characters in %q", c.Fields[0].Field())
	}
	v := violated(c, report.CorruptedValue, "mangled", message)
	v[0].View, v[0].Difference = found.View, state.Expected(found.Where(), state.Show(sent), state.Show(inert.Cut(got, 79)))
	return v
}

// mangledIn returns what a view has in place of sent, unless some view has it whole.
func mangledIn(s state.State, sent, first, last string) (found state.Value, got string, mangled bool) {
	for _, view := range s.Showing(first) {
		value, _ := view.Find(first)
		text, _ := value.Data.(string)
		// Where the value stands by itself in JSON it must be exact. Elsewhere it may be quoted in any way.
		_, isData := state.Decode(strings.TrimSpace(view.Text))
		standsAlone := isData && strings.HasPrefix(text, first)
		if !standsAlone {
			text = view.Text
		}
		isWhole := slices.ContainsFunc(view.Values(), func(v state.Value) bool {
			text, _ := v.Data.(string)
			return strings.Contains(text, sent)
		})
		if view.Kind == state.Binary || isWhole || strings.Contains(view.Text, sent) || !standsAlone && view.HasQuoted(sent) {
			return found, "", false
		}
		_, rest, _ := strings.Cut(text, first)
		mayBePreview := strings.Contains(sent, "\n") || strings.Contains(rest, "…") || strings.Contains(rest, "...")
		if middle, _, reachesEnd := strings.Cut(rest, last); reachesEnd {
			found, got, mangled = value, first+middle+last, true
		} else if !mangled && !mayBePreview {
			found, got, mangled = value, first+inert.Cut(rest, 60), true
		}
	}
	return found, got, mangled
}
