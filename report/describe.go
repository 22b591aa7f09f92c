package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/agentkit/agentkit/internal/jsonval"
)

// A Detail is one labelled line of a finding, as every output shows it.
type Detail struct {
	Label string `json:"label"`
	Text  string `json:"text"`
}

// Details lists what a reader needs below the finding's message.
func (f Finding) Details() []Detail {
	details := slices.Clone(f.Evidence)
	add := func(label, text string) {
		if text != "" {
			details = append(details, Detail{label, text})
		}
	}
	add("when", f.When)
	const maxCalls = 8
	for i, call := range f.Calls {
		label, text := "call", jsonval.BriefArguments(call.Arguments)
		if len(f.Calls) > 1 {
			label = fmt.Sprint("call ", i+1)
		}
		if len(f.Calls) > 1 || call.Tool != f.Tool {
			text = call.Tool + " " + text
		}
		if hidden := len(f.Calls) - maxCalls; hidden <= 0 || i < maxCalls-1 || i == len(f.Calls)-1 {
			add(label, text)
		} else if i == maxCalls-1 {
			add("…", plural(hidden, "more call"))
		}
	}
	add("at", f.Location)
	if f.Flaky {
		add("flaky", "it does not happen every time")
	}
	add("note", f.Note)
	add("replay", f.Replay)
	return details
}

// Summary is the run in one line: the score, and what it rests on.
func (r *Results) Summary() string {
	tested := fmt.Sprintf("%d of %s tested", r.Tested(), plural(len(r.Tools), "tool"))
	var reasons []string
	skipped := map[string]int{}
	for _, t := range r.Tools {
		if t.Status == Skipped {
			if skipped[t.Reason]++; skipped[t.Reason] == 1 {
				reasons = append(reasons, t.Reason)
			}
		}
	}
	for i, reason := range reasons {
		reasons[i] = fmt.Sprintf("%d skipped: %s", skipped[reason], reason)
	}
	if len(reasons) > 0 {
		tested += " (" + strings.Join(reasons, "; ") + ")"
	}
	parts := []string{fmt.Sprintf("Score %d/100", r.Score), plural(len(r.Findings), "finding"), tested}
	if r.Regressions > 0 {
		parts = append(parts, plural(r.Regressions, "regression")+" replayed")
	}
	return strings.Join(append(parts, plural(r.Calls, "call"), fmt.Sprintf("%.1f s", r.Seconds)), " · ")
}

func plural(n int, noun string) string {
	digits := strconv.Itoa(n)
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	if n != 1 {
		noun += "s"
	}
	return digits + " " + noun
}
