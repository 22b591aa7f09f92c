package state

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/agentkit/agentkit/internal/text/inert"
)

// A Change is how one view differs between two states.
type Change struct {
	View       string
	Gone, Came []string
	Reordered  bool // nothing is gone and nothing came
}

func (c Change) String() string {
	list := func(words []string) string { return strconv.Quote(inert.Cut(strings.Join(words, " "), 120)) }
	switch {
	case c.Reordered:
		return c.View + " has the same in another order"
	case slices.Contains(c.Gone, isFile) || slices.Contains(c.Gone, isFolder):
		return c.View + " is not there"
	case slices.Contains(c.Came, isFile) || slices.Contains(c.Came, isFolder):
		return c.View + " is there"
	case c.Gone == nil:
		return fmt.Sprintf("%s gains %s", c.View, list(c.Came))
	case c.Came == nil:
		return fmt.Sprintf("%s lacks %s", c.View, list(c.Gone))
	}
	return fmt.Sprintf("%s has %s in place of %s", c.View, list(c.Came), list(c.Gone))
}

// differences lists the facts that every state of one side has more of than any of the other.
func differences(was, is []State, ignore func(fact) bool) []Change {
	all := unsettled(slices.Concat(was, is)...)
	tallies := make([]tally, len(all))
	for i, s := range all {
		tallies[i] = s.tally()
	}
	surplus := func(f fact, more, less []tally) bool {
		return !slices.ContainsFunc(more, func(m tally) bool { return slices.ContainsFunc(less, func(l tally) bool { return m[f] <= l[f] }) })
	}
	byView, listed := map[string]*Change{}, map[fact]bool{}
	var order []*Change
	for _, f := range slices.Concat(all[0].facts(), all[len(was)].facts()) {
		gone, came := surplus(f, tallies[:len(was)], tallies[len(was):]), surplus(f, tallies[len(was):], tallies[:len(was)])
		if listed[f] || !gone && !came || f.word == varying || ignore(f) {
			continue
		}
		if listed[f] = true; byView[f.view] == nil {
			byView[f.view] = &Change{View: f.view}
			order = append(order, byView[f.view])
		}
		if c := byView[f.view]; gone {
			c.Gone = append(c.Gone, f.String())
		} else {
			c.Came = append(c.Came, f.String())
		}
	}
	changes := make([]Change, len(order))
	for i, c := range order {
		changes[i] = *c
	}
	// What a tool shows says more than what a file holds.
	slices.SortStableFunc(changes, func(a, b Change) int { return cmp.Compare(a.rank(), b.rank()) })
	return changes
}

func (c Change) rank() int {
	if strings.HasPrefix(c.View, "the file ") {
		return 1
	}
	return 0
}

// restless learns from states between which nothing was done what varies by itself:
// a named number, or else the whole view.
func restless(idle []State) func(fact) bool {
	moves := map[fact]bool{}
	for i := 1; i < len(idle); i++ {
		differences(idle[i-1:i], idle[i:i+1], func(f fact) bool {
			moves[fact{view: f.view, name: f.name}] = true
			return true
		})
	}
	return func(f fact) bool { return moves[fact{view: f.view}] || moves[fact{view: f.view, name: f.name}] }
}

// Restless reports whether the words of a read, or else their order, vary when it is only repeated.
func Restless(repeats State) (words, order bool) {
	idle := make([]State, len(repeats))
	for i, v := range repeats {
		idle[i] = State{v}
		order = order || slices.ContainsFunc(Differ(idle[:1], idle[i:i+1]), func(c Change) bool { return c.Reordered })
	}
	return len(repeats) > 0 && restless(idle)(fact{view: repeats[0].Name}), order
}

// Changed says how after departs from the idle states before it. What a tool may
// leave behind on its way, an empty folder or store, or a line about the call, is no change.
func Changed(idle []State, after State, tool string) []Change {
	changes := differences(idle[len(idle)-1:], []State{after}, restless(idle))
	folders := slices.DeleteFunc(slices.Clone(changes), func(c Change) bool { return c.rank() == 0 })
	if len(folders) > 0 && !slices.ContainsFunc(folders, func(c Change) bool { return !slices.Equal(c.Came, []string{isFolder}) }) {
		return nil // whatever the reads make of them
	}
	return slices.DeleteFunc(changes, func(c Change) bool {
		logged := slices.ContainsFunc(c.Came, func(word string) bool {
			return word == strings.ToLower(tool) && strings.ContainsAny(tool, "_-") || slices.Contains([]string{"error", "failed", "rejected", "refused", "denied"}, word)
		})
		bare := len(c.Came) <= 3 && (slices.Contains(c.Came, isFile) || slices.Contains(c.Came, isFolder)) && after.empty(c.View)
		return c.Gone == nil && (logged || bare)
	})
}

// empty reports whether a file holds no value, only names and brackets.
func (s State) empty(view string) bool {
	return !slices.ContainsFunc(s, func(v View) bool {
		facts := v.facts()
		return v.Kind == File && len(facts) > 1 && facts[0].view == view && !strings.Contains(v.Text, "[]") && !strings.Contains(v.Text, "{}")
	})
}

// Differ says how the states that one sequence leads to depart from another's.
// What is not the same in all runs of a sequence varies by itself, and is ignored.
// So are the words in which starts, the states that the runs began from, differ.
func Differ(was, is []State, starts ...State) []Change {
	varies := map[string]bool{"null": true, "none": true}
	for i := 1; i < len(starts); i++ {
		differences(starts[:1], starts[i:i+1], func(f fact) bool {
			varies[f.word] = varies[f.word] || f.name == ""
			return true
		})
	}
	if changes := differences(was, is, func(f fact) bool { return varies[f.word] }); len(changes) > 0 {
		return changes
	}
	all := unsettled(slices.Concat(was, is)...)
	common := all[0].tally()
	for _, s := range all[1:] {
		t := s.tally()
		maps.DeleteFunc(common, func(f fact, n int) bool { return t[f] != n || f.word == varying })
	}
	orders := make([]map[string]string, len(all)) // by view
	for i, s := range all {
		words := map[string][]string{}
		for _, f := range s.facts() {
			if common[f] > 0 {
				words[f.view] = append(words[f.view], f.word)
			}
		}
		orders[i] = map[string]string{}
		for view := range words {
			orders[i][view] = strings.Join(words[view], " ")
		}
	}
	var changes []Change
	for _, view := range slices.Sorted(maps.Keys(orders[0])) {
		steady := func(runs []map[string]string) bool {
			return !slices.ContainsFunc(runs, func(run map[string]string) bool { return run[view] != runs[0][view] })
		}
		if steady(orders[:len(was)]) && steady(orders[len(was):]) && !steady(orders) {
			changes = append(changes, Change{View: view, Reordered: true})
		}
	}
	return changes
}

// Lost lists the words that were there before, and that one call keeps but another drops.
func Lost(before, kept, dropped State) []Change {
	words := func(s State) map[string]int {
		counts := map[string]int{}
		for _, f := range s.facts() {
			counts[f.word]++
		}
		return counts
	}
	was, stays, left := words(before), words(kept), words(dropped)
	return differences([]State{before}, []State{dropped}, func(f fact) bool {
		return f.name != "" || left[f.word] >= was[f.word] || stays[f.word] < was[f.word]
	})
}

// Sum adds up the numbers in a state, to see how far calls have moved them.
func (s State) Sum() (sum float64) {
	for _, f := range s.facts() {
		if n, err := strconv.ParseFloat(f.word, 64); err == nil && f.name != "" {
			sum += n
		}
	}
	return sum
}

// Alike reports whether two answers say the same, apart from what was sent and
// from numbers other than zero.
func Alike(a, b, sent string) bool {
	echoed := map[string]bool{}
	for _, word := range split(strings.ToLower(sent)) {
		echoed[word] = true
	}
	return len(differences([]State{{{Text: a}}}, []State{{{Text: b}}}, func(f fact) bool {
		n, err := strconv.ParseFloat(f.word, 64)
		return echoed[f.word] && f.name == "" || err == nil && n != 0 || err != nil && strings.ContainsAny(f.word, "0123456789")
	})) == 0
}
