package trace

import (
	"maps"
	"slices"
)

// marksInBatch is how many marks are gathered in a map before they are sorted away.
const marksInBatch = 1 << 16

// A markSet holds the marks of a whole file. Most are in sorted lists, which take a
// third of the memory of a map.
type markSet struct {
	recent map[mark]struct{}
	sorted [][]mark
}

func (s *markSet) add(m mark) {
	if s.recent == nil {
		s.recent = map[mark]struct{}{}
	}
	s.recent[m] = struct{}{}
	if len(s.recent) < marksInBatch {
		return
	}
	batch := slices.AppendSeq(make([]mark, 0, marksInBatch), maps.Keys(s.recent))
	slices.Sort(batch)
	s.sorted = append(s.sorted, batch)
	clear(s.recent)
}

func (s *markSet) has(m mark) bool {
	_, isRecent := s.recent[m]
	return isRecent || slices.ContainsFunc(s.sorted, func(batch []mark) bool {
		_, found := slices.BinarySearch(batch, m)
		return found
	})
}
