package trace

import "testing"

func TestMarkSetKeepsEveryBatch(t *testing.T) {
	const n = 5 * marksInBatch / 2
	var s markSet
	for i := range mark(n) {
		s.add(2 * i)
	}
	for m := range mark(2 * n) {
		if s.has(m) != (m%2 == 0) {
			t.Fatalf("has(%d) is %v", m, s.has(m))
		}
	}
}
