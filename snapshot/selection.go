package snapshot

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/internal/text/glob"
)

// A selection is what remains of some Pin or Ignore entries at one place in a
// call's arguments. Lists are passed through without a step.
type selection []selector

type selector struct {
	entry string
	steps []string // globs; "**" is any number of keys
}

func parseSelection(option string, entries []string) (selection, error) {
	var all selection
	for _, entry := range entries {
		steps := strings.Split(strings.NewReplacer("[]", "", "[*]", "").Replace(entry), ".")
		for _, step := range steps {
			if _, err := path.Match(step, ""); err != nil || step == "" {
				return nil, fmt.Errorf("snapshots.%s: %q is not a valid pattern: write tool.argument, as in refund.amount or *.request_id", option, entry)
			}
		}
		if option == "pin" && len(steps) == 1 {
			return nil, fmt.Errorf("snapshots.pin: %q names no argument: write %[2]s.ARGUMENT, or %[2]s.* for all of them", entry, entry)
		}
		all = append(all, selector{entry, steps})
	}
	return all, nil
}

// tool starts on a tool's arguments. Its name may have dots of its own.
func (s selection) tool(name string) selection {
	var next selection
	for _, sel := range s {
		for n := 1; n <= min(len(sel.steps), 1+strings.Count(name, ".")); n++ {
			if glob.Match(strings.Join(sel.steps[:n], "."), name) {
				next = append(next, selector{sel.entry, sel.steps[n:]})
			}
		}
	}
	return next
}

// step goes down to a key.
func (s selection) step(key string) selection {
	var next selection
	for _, sel := range s {
		steps := sel.steps
		if len(steps) > 1 && steps[0] == "**" {
			next, steps = append(next, sel), steps[1:]
		}
		if len(steps) > 0 && glob.Match(steps[0], key) {
			next = append(next, selector{sel.entry, steps[1:]})
		}
	}
	return next
}

// here reports whether an entry ends at this place.
func (s selection) here() bool {
	return slices.ContainsFunc(s, func(sel selector) bool { return len(sel.steps) == 0 })
}
