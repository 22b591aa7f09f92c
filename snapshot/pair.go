package snapshot

import (
	"slices"
	"sort"
)

// A graph says which calls of a snapshot (left) may pair with which of a run
// (right). Calls that are alike form one group, and edges join groups, so that
// thousands of like calls cost one edge.
type graph struct {
	left, right []int   // the group of each call
	edges       [][]int // for each left group, its right groups
	groups      int     // on the right
}

func (g *graph) joins(i, j int) bool { return slices.Contains(g.edges[g.left[i]], g.right[j]) }

// A numbering hands out consecutive numbers to distinct keys.
type numbering[K comparable] map[K]int

func (n numbering[K]) of(key K) (number int, fresh bool) {
	number, seen := n[key]
	if !seen {
		number = len(n)
		n[key] = number
	}
	return number, !seen
}

// A likeness is a degree to which two calls are the same.
type likeness int

const (
	sameCall likeness = iota
	sameArguments
	sameTool
)

// keys returns what is equal for interchangeable calls, and a bucket that is equal for all that may pair.
func (l likeness) keys(f *form, mode string) (group, bucket string) {
	if l == sameTool {
		return f.tool, f.tool
	}
	b := append(append(make([]byte, 0, 128), f.tool...), 0)
	b = append(append(b, f.pins...), 0)
	if l == sameCall {
		group = f.line
		b = append(b, f.handling...)
		b = append(append(append(b, f.outcome...), f.result...), 0)
	} else {
		group = string(f.args.appendTo(b, false))
	}
	if mode == Effects { // calls with other fields may pair too
		return group, string(b)
	}
	return group, string(f.args.appendTo(b, true))
}

// relate builds the graph for a likeness. Shapes are compared only within a bucket.
func relate(want, got []call, l likeness, mode string) *graph {
	type group struct {
		form   *form
		bucket string
	}
	side := func(calls []call) (of []int, groups []group) {
		of = make([]int, len(calls))
		byForm, byKey := map[*form]int{}, numbering[string]{}
		for i, c := range calls {
			n, seen := byForm[c.form]
			if !seen {
				key, bucket := l.keys(c.form, mode)
				var fresh bool
				if n, fresh = byKey.of(key); fresh {
					groups = append(groups, group{c.form, bucket})
				}
				byForm[c.form] = n
			}
			of[i] = n
		}
		return of, groups
	}
	left, leftGroups := side(want)
	right, rightGroups := side(got)
	buckets := make(map[string][]int, len(rightGroups))
	for n, r := range rightGroups {
		buckets[r.bucket] = append(buckets[r.bucket], n)
	}
	g := &graph{left, right, make([][]int, len(leftGroups)), len(rightGroups)}
	for m, w := range leftGroups {
		for _, n := range buckets[w.bucket] {
			if l == sameTool || argumentsFit(w.form, rightGroups[n].form, mode) {
				g.edges[m] = append(g.edges[m], n)
			}
		}
	}
	return g
}

// inOrder narrows g to the pairs that can stand at the same position, given that
// a batch may be put in any order. Both sides have as many calls. A pairing of
// them all on this graph exists just when one without a move does.
func (g *graph) inOrder(want, got []call) *graph {
	narrow := &graph{left: make([]int, len(want)), right: make([]int, len(got))}
	type member struct{ batch, group int }
	members := make([][]member, g.groups) // of each wide group, by batch
	rights := numbering[member]{}
	for j, c := range got {
		n, fresh := rights.of(member{c.batch, g.right[j]})
		if narrow.right[j] = n; fresh {
			members[g.right[j]] = append(members[g.right[j]], member{c.batch, n})
		}
	}
	narrow.groups = len(rights)

	lefts := numbering[member]{}
	for start, end := 0, 0; start < len(want); start = end {
		for end < len(want) && want[end].batch == want[start].batch {
			end++
		}
		for i := start; i < end; i++ {
			n, fresh := lefts.of(member{want[i].batch, g.left[i]})
			if narrow.left[i] = n; !fresh {
				continue
			}
			var edges []int
			for _, wide := range g.edges[g.left[i]] {
				list := members[wide]
				k := sort.Search(len(list), func(k int) bool { return list[k].batch >= got[start].batch })
				for ; k < len(list) && list[k].batch <= got[end-1].batch; k++ {
					edges = append(edges, list[k].group)
				}
			}
			narrow.edges = append(narrow.edges, edges)
		}
	}
	return narrow
}

const unpaired = -1

// A pairing holds the partner of each call on either side.
type pairing struct{ left, right []int }

func newPairing(n, m int) pairing {
	return pairing{slices.Repeat([]int{unpaired}, n), slices.Repeat([]int{unpaired}, m)}
}

func (p pairing) join(i, j int) { p.left[i], p.right[j] = j, i }

// extend adds as many pairs from g as can be had among the unpaired calls,
// starting from the hints: for each left call, a likely partner. It uses
// augmenting paths, so an early choice is undone where it blocks a later pair.
func (p pairing) extend(g *graph, hints []int) {
	members := make([][]int, g.groups)
	for j, group := range g.right {
		if p.right[j] == unpaired {
			members[group] = append(members[group], j)
		}
	}
	for i, j := range hints {
		if j != unpaired && p.left[i] == unpaired && p.right[j] == unpaired && g.joins(i, j) {
			p.join(i, j)
		}
	}

	taken := make([]int, g.groups) // the members before this one are paired
	direct := func(i int) bool {
		for _, group := range g.edges[g.left[i]] {
			for ; taken[group] < len(members[group]); taken[group]++ {
				if j := members[group][taken[group]]; p.right[j] == unpaired {
					p.join(i, j)
					return true
				}
			}
		}
		return false
	}
	// A group that led nowhere still leads nowhere until some search succeeds.
	round, seenLeft, seenRight := 1, make([]int, len(g.edges)), make([]int, g.groups)
	var augment func(i int) bool
	augment = func(i int) bool {
		if seenLeft[g.left[i]] = round; direct(i) {
			return true
		}
		for _, group := range g.edges[g.left[i]] {
			if seenRight[group] == round {
				continue
			}
			seenRight[group] = round
			for _, j := range members[group] {
				if rival := p.right[j]; seenLeft[g.left[rival]] != round && augment(rival) {
					p.join(i, j)
					return true
				}
			}
		}
		return false
	}
	for _, try := range []func(int) bool{direct, augment} {
		for i := range p.left {
			if p.left[i] == unpaired && try(i) {
				round++
			}
		}
	}
}
