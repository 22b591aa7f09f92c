package snapshot

import (
	"slices"

	"github.com/agentkit/agentkit/trace"
)

// A change is one difference. Its words are made only if it is shown.
type change struct {
	label     string
	want, got *call // nil for a call that was added or removed
	mode      string
}

const (
	labelAdded   = "added"
	labelRemoved = "removed"
	labelMoved   = "moved"
	labelChanged = "changed"
	labelResult  = "result"
)

var outcomeLabels = map[trace.Outcome]string{trace.Error: "now fails", trace.OK: "now succeeds", trace.Unknown: "no result"}

var handlingLabels = map[trace.Handling]string{"": "now runs", trace.Handoff: "now handoff", trace.Answered: "now answered"}

// compare lists the changes that mode does not allow. None means a match.
func compare(stored, fresh *snapshot, mode string) []change {
	want, got := stored.calls, fresh.calls
	if slices.EqualFunc(want, got, func(a, b call) bool { return a.line == b.line }) {
		return nil
	}
	p := pair(want, got, mode)
	moves := make([]bool, len(got))
	if mode == Exact {
		moves = moved(want, got, p)
	}

	var changes []change
	for i, j := range p.left {
		if j == unpaired && mode != Subset {
			changes = append(changes, change{labelRemoved, &want[i], nil, mode})
		}
	}
	for j, i := range p.right {
		g := &got[j]
		if i == unpaired {
			if mode != Superset {
				changes = append(changes, change{labelAdded, nil, g, mode})
			}
			continue
		}
		w := &want[i]
		if moves[j] {
			changes = append(changes, change{labelMoved, w, g, mode})
		}
		if w.pins != g.pins || !argumentsFit(w.form, g.form, mode) {
			changes = append(changes, change{labelChanged, w, g, mode})
		}
		switch {
		case w.handling != g.handling:
			changes = append(changes, change{handlingLabels[g.handling], w, g, mode})
		case w.outcome != g.outcome:
			changes = append(changes, change{outcomeLabels[g.outcome], w, g, mode})
		case w.result != g.result:
			changes = append(changes, change{labelResult, w, g, mode})
		}
	}
	return changes
}

func argumentsFit(want, got *form, mode string) bool {
	was, now := compared(want, got, mode)
	return was.fits(now)
}

// pair finds the most unchanged pairs there are; among the calls left over, the
// most with the same arguments; and then the most of the same tool.
func pair(want, got []call, mode string) pairing {
	calls := relate(want, got, sameCall, mode)
	if mode == Exact && len(want) == len(got) {
		// The verdict rests on this, and not on the alignment, which takes each batch in one order.
		p := newPairing(len(want), len(got))
		if p.extend(calls.inOrder(want, got), nil); !slices.Contains(p.left, unpaired) {
			return p
		}
	}
	tools := relate(want, got, sameTool, mode)
	hints := align(calls, tools)
	p := newPairing(len(want), len(got))
	p.extend(calls, hints)
	if slices.Contains(p.left, unpaired) && slices.Contains(p.right, unpaired) {
		p.extend(relate(want, got, sameArguments, mode), hints)
		p.extend(tools, hints)
	}
	return p
}
