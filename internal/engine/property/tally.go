package property

import (
	"cmp"
	"slices"
	"sync"

	"github.com/agentkit/agentkit/report"
	"github.com/agentkit/agentkit/tool"
)

// A Tally counts the judgements on each property of a target. The zero Tally is empty. It is
// safe for concurrent use.
type Tally struct {
	mu   sync.Mutex
	rows []report.Property
}

func (t *Tally) row(name string) *report.Property {
	i := slices.IndexFunc(t.rows, func(row report.Property) bool { return row.Name == name })
	if i < 0 {
		i, t.rows = len(t.rows), append(t.rows, report.Property{Name: name})
	}
	return &t.rows[i]
}

// List notes that a property exists, so that it is reported even if it is never judged.
func (t *Tally) List(name string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.row(name)
}

// Count adds a judgement.
func (t *Tally) Count(j tool.Judgement) {
	t.mu.Lock()
	defer t.mu.Unlock()
	row := t.row(j.Property)
	if j.Problem == "" {
		row.Evaluated++
		return
	}
	row.Unclear++
	// The shortest problem is the easiest to read, and does not depend on the order of the jobs.
	if row.Problem == "" || cmp.Or(len(j.Problem)-len(row.Problem), cmp.Compare(j.Problem, row.Problem)) < 0 {
		row.Problem = j.Problem
	}
}

// Rows returns the counts so far.
func (t *Tally) Rows() []report.Property {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Clone(t.rows)
}
