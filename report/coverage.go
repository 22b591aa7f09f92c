package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/internal/text/inert"
)

// Coverage says which lines of the tested tools fuzzing has reached.
type Coverage struct {
	Files      []FileCoverage `json:"files,omitempty"` // by path
	Unmeasured []Unmeasured   `json:"unmeasured,omitempty"`
}

// A FileCoverage has the lines of one file that belong to a tested tool, in order.
type FileCoverage struct {
	Path    string       `json:"path"`
	Reached []int        `json:"reached,omitempty"`
	Missed  []SourceLine `json:"missed,omitempty"`
	// Beyond lists the other lines that a shard has reached. They may belong to a tool of another shard.
	Beyond []int `json:"beyond,omitempty"`
}

// A SourceLine is a line of code, with its number.
type SourceLine struct {
	Line int    `json:"line"`
	Text string `json:"text"`
}

// Unmeasured says why a target has no coverage.
type Unmeasured struct {
	Target string `json:"target"`
	Reason string `json:"reason"`
}

// A ToolCoverage counts the lines of one tool.
type ToolCoverage struct {
	Lines   int              `json:"lines"`
	Reached int              `json:"reached"`
	Missed  map[string][]int `json:"missed,omitempty"` // by path
}

// Add takes in more lines of a file. A line is reached if any part of the run has reached it.
func (c *Coverage) Add(more FileCoverage) {
	i, listed := c.find(more.Path)
	if !listed {
		c.Files = slices.Insert(c.Files, i, FileCoverage{Path: more.Path})
	}
	f := &c.Files[i]
	reached, beyond := union(f.Reached, more.Reached), union(f.Beyond, more.Beyond)
	missed := slices.Concat(f.Missed, more.Missed)
	slices.SortStableFunc(missed, func(a, b SourceLine) int { return a.Line - b.Line })
	missed = slices.CompactFunc(missed, func(a, b SourceLine) bool { return a.Line == b.Line })
	var late []int
	f.Missed = slices.DeleteFunc(missed, func(l SourceLine) bool {
		if holds(beyond, l.Line) {
			late = append(late, l.Line)
		}
		return holds(reached, l.Line) || holds(beyond, l.Line)
	})
	f.Reached = union(reached, late)
	f.Beyond = slices.DeleteFunc(beyond, func(line int) bool { return holds(f.Reached, line) })
}

func (c *Coverage) find(path string) (int, bool) {
	return slices.BinarySearchFunc(c.Files, path, func(f FileCoverage, path string) int { return cmp.Compare(f.Path, path) })
}

func union(a, b []int) []int {
	all := slices.Concat(a, b)
	slices.Sort(all)
	return slices.Compact(all)
}

func holds(sorted []int, line int) bool {
	_, found := slices.BinarySearch(sorted, line)
	return found
}

// addCoverage takes in the coverage of another part of the run.
func (r *Results) addCoverage(part *Coverage) {
	if part == nil {
		return
	}
	r.Coverage = cmp.Or(r.Coverage, &Coverage{})
	for _, f := range part.Files {
		r.Coverage.Add(f)
	}
	for _, u := range part.Unmeasured {
		if !slices.Contains(r.Coverage.Unmeasured, u) {
			r.Coverage.Unmeasured = append(r.Coverage.Unmeasured, u)
		}
	}
}

// settleCoverage credits each tool with the lines that other parts of the run have reached,
// and drops what only a merge needs.
func (r *Results) settleCoverage() {
	c := r.Coverage
	if c == nil || r.Shard.Count > 1 {
		return
	}
	for _, t := range r.Tools {
		if t.Coverage != nil {
			t.Coverage.credit(c)
		}
	}
	for i := range c.Files {
		c.Files[i].Beyond = nil
	}
	c.Files = slices.DeleteFunc(c.Files, func(f FileCoverage) bool { return len(f.Reached)+len(f.Missed) == 0 })
}

func (t *ToolCoverage) credit(c *Coverage) {
	for path, lines := range t.Missed {
		i, listed := c.find(path)
		if !listed {
			continue
		}
		t.Missed[path] = slices.DeleteFunc(lines, func(line int) bool { return holds(c.Files[i].Reached, line) })
		t.Reached += len(lines) - len(t.Missed[path])
		if len(t.Missed[path]) == 0 {
			delete(t.Missed, path)
		}
	}
}

// Count returns how many lines were reached, and how many there are. c may be nil.
func (c *Coverage) Count() (reached, lines int) {
	if c == nil {
		return 0, 0
	}
	for _, f := range c.Files {
		reached += len(f.Reached)
		lines += len(f.Reached) + len(f.Missed)
	}
	return reached, lines
}

// shareOfLines is the summary's part on coverage, if it has one.
func (r *Results) shareOfLines() []string {
	reached, lines := r.Coverage.Count()
	if lines == 0 {
		return nil
	}
	text := fmt.Sprintf("%d%% of lines", 100*reached/lines)
	measured := slices.DeleteFunc(slices.Clone(r.Tools), func(t Tool) bool { return t.Coverage == nil })
	if len(measured) < r.Tested() {
		text += fmt.Sprintf(" in %d of %d tools", len(measured), r.Tested())
	}
	return []string{text}
}

// Gaps says in a few lines what the share of lines leaves out: the first of the lines that
// were never reached, and the targets that were not measured. With no share it says nothing.
func (c *Coverage) Gaps() (gaps []string) {
	const maxFiles, maxRanges = 3, 8
	reached, lines := c.Count()
	if lines == 0 {
		return nil
	}
	var places []string
	for _, f := range c.Files {
		if len(f.Missed) > 0 {
			places = append(places, f.Path+":"+strings.Join(shortened(f.missedRanges(), maxRanges), ", "))
		}
	}
	if len(places) > 0 {
		gaps = append(gaps, fmt.Sprintf("%s never reached: %s", inert.Count(lines-reached, "line"), strings.Join(shortened(places, maxFiles), "; ")))
	}
	for _, u := range c.Unmeasured {
		gaps = append(gaps, u.String())
	}
	return gaps
}

func (u Unmeasured) String() string { return u.Target + " was not measured: " + u.Reason }

func shortened(texts []string, limit int) []string {
	if len(texts) <= limit {
		return texts
	}
	return append(texts[:limit], "…")
}

// missedRanges writes lines that follow each other as one range: 4-6.
func (f FileCoverage) missedRanges() (ranges []string) {
	for start := 0; start < len(f.Missed); {
		end := start
		for end+1 < len(f.Missed) && f.Missed[end+1].Line == f.Missed[end].Line+1 {
			end++
		}
		text := fmt.Sprint(f.Missed[start].Line)
		if end > start {
			text += fmt.Sprint("-", f.Missed[end].Line)
		}
		ranges, start = append(ranges, text), end+1
	}
	return ranges
}
