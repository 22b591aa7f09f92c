package snapshot

import (
	"math/bits"
	"slices"
	"sort"
)

// An aligner lines two sequences of calls up in order: first as many unchanged
// calls as it can, then as many of the same tool. Without it, one call removed
// from a loop would pair all the later rounds with their neighbours, as moves.
type aligner struct {
	calls, tools *graph
	hints        []int
	table        []int32
}

// Parts with more cells than this are split first.
const maxTable = 1 << 14

func align(calls, tools *graph) []int {
	a := aligner{calls: calls, tools: tools, hints: slices.Repeat([]int{unpaired}, len(calls.left))}
	a.part(0, len(calls.left), 0, len(calls.right))
	return a.hints
}

// part aligns left[i0:i1] with right[j0:j1]. It splits as Hirschberg's method
// does, where a longest common subsequence crosses the middle row.
func (a *aligner) part(i0, i1, j0, j1 int) {
	n, m := i1-i0, j1-j0
	if n < 2 || m <= maxTable/n {
		a.fill(i0, n, j0, m)
		return
	}
	mid := i0 + n/2
	head := a.common(slices.Clone(a.calls.left[i0:mid]), slices.Clone(a.calls.right[j0:j1]), false)
	tail := a.common(slices.Clone(a.calls.left[mid:i1]), slices.Clone(a.calls.right[j0:j1]), true)
	best, offCentre := 0, func(k int) int { return max(2*k-m, m-2*k) }
	for k := range head {
		gain := head[k] + tail[m-k] - head[best] - tail[m-best]
		if gain > 0 || gain == 0 && offCentre(k) < offCentre(best) {
			best = k
		}
	}
	a.part(i0, mid, j0, j0+best)
	a.part(mid, i1, j0+best, j1)
}

// common returns the length of the longest common subsequence of left and each
// prefix of right, computing 64 columns at a time (Crochemore and others, 2001).
func (a *aligner) common(left, right []int, backwards bool) []int {
	if backwards {
		slices.Reverse(left)
		slices.Reverse(right)
	}
	columns := map[int][]int{}
	for k, group := range right {
		columns[group] = append(columns[group], k)
	}
	row := slices.Repeat([]uint64{^uint64(0)}, len(right)/64+1)
	scratch, kept := make([]uint64, len(row)), map[int][]uint64{}
	for _, group := range left {
		mask := kept[group]
		if mask == nil {
			mask = scratch
			clear(mask)
			count := 0
			for _, other := range a.calls.edges[group] {
				for _, k := range columns[other] {
					mask[k/64] |= 1 << (k % 64)
					count++
				}
			}
			if count == 0 {
				continue
			}
			if count > len(row)/4 { // dearer to build again than to keep
				kept[group] = slices.Clone(mask)
			}
		}
		var sum, carry uint64
		for w, v := range row {
			sum, carry = bits.Add64(v, v&mask[w], carry)
			row[w] = sum | v&^mask[w]
		}
	}
	lengths := make([]int, len(right)+1)
	for k := range right {
		lengths[k+1] = lengths[k] + int(^row[k/64]>>(k%64)&1)
	}
	return lengths
}

// fill aligns n calls from i0 with m from j0 by the usual table of best scores.
func (a *aligner) fill(i0, n, j0, m int) {
	unchanged := int32(min(n, m) + 1) // outweighs any number of changed pairs
	weight := func(i, j int) int32 {
		if !a.tools.joins(i0+i, j0+j) {
			return 0
		} else if a.calls.joins(i0+i, j0+j) {
			return unchanged
		}
		return 1
	}
	width := m + 1
	a.table = append(a.table[:0], make([]int32, (n+1)*width)...)
	t := a.table
	for i := n - 1; i >= 0; i-- {
		for j := m - 1; j >= 0; j-- {
			at := i*width + j
			t[at] = max(t[at+1], t[at+width], t[at+width+1]+weight(i, j))
		}
	}
	for i, j := 0, 0; i < n && j < m; {
		switch at, w := i*width+j, weight(i, j); {
		case w > 0 && t[at] == t[at+width+1]+w:
			a.hints[i0+i] = j0 + j
			i, j = i+1, j+1
		case t[at] == t[at+width]:
			i++
		default:
			j++
		}
	}
}

// moved marks the fewest calls of the run without which no two pairs are in
// opposite orders: those outside a longest subsequence that never falls.
func moved(want, got []call, p pairing) []bool {
	var order []int
	for j, i := range p.right {
		if i != unpaired {
			order = append(order, j)
		}
	}
	was := func(j int) int { return want[p.right[j]].batch }
	slices.SortStableFunc(order, func(a, b int) int {
		if got[a].batch != got[b].batch {
			return got[a].batch - got[b].batch
		}
		return was(a) - was(b)
	})
	marks, before := make([]bool, len(got)), make([]int, len(got))
	ends := []int{unpaired} // the best last call for each length
	for _, j := range order {
		k := sort.Search(len(ends)-1, func(k int) bool { return was(ends[k+1]) > was(j) })
		marks[j], before[j] = true, ends[k]
		if k+1 == len(ends) {
			ends = append(ends, j)
		}
		ends[k+1] = j
	}
	for j := ends[len(ends)-1]; j != unpaired; j = before[j] {
		marks[j] = false
	}
	return marks
}
