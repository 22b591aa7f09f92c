// Package diff shows how two texts differ, line by line.
package diff

import (
	"fmt"
	"strings"

	"github.com/sergi/go-diff/diffmatchpatch"

	"github.com/agentkit/agentkit/internal/text/inert"
)

const (
	contextLines  = 3
	maxDiffLines  = 80
	maxLineLength = 400
	maxBlock      = 20 // lines shown of one stretch of removals or additions
	// go-diff takes quadratic time, and its own time limit would make the diff
	// depend on the machine. So it is given only this many lines of each side.
	diffWindow = 500
)

// A diffLine has its mark (' ', '-' or '+') and the number of lines before it on each side.
type diffLine struct {
	mark     byte
	text     string
	was, now int
}

// Unified returns the start of a diff of two texts that end in a newline.
func Unified(wasName, nowName, was, now string) string {
	lines, cut := diffLines(was, now)
	out := []string{"--- " + wasName, "+++ " + nowName}
	for i := 0; i < len(lines); i++ {
		if lines[i].mark == ' ' {
			continue
		}
		start, last := max(0, i-contextLines), i
		for ; i < len(lines) && i <= last+2*contextLines+1; i++ {
			if lines[i].mark != ' ' {
				last = i
			}
		}
		i = min(len(lines)-1, last+contextLines)
		out = appendHunk(out, lines[start:i+1])
	}
	if len(out) > maxDiffLines {
		out, cut = out[:maxDiffLines], true
	}
	if cut {
		out = append(out, "… the rest of the diff is left out")
	}
	return strings.Join(out, "\n") + "\n"
}

func appendHunk(out []string, hunk []diffLine) []string {
	count := map[byte]int{}
	for _, l := range hunk {
		count[l.mark]++
	}
	out = append(out, fmt.Sprintf("@@ -%d,%d +%d,%d @@", hunk[0].was+1, count[' ']+count['-'], hunk[0].now+1, count[' ']+count['+']))
	for start, end := 0, 0; start < len(hunk); start = end {
		for ; end < len(hunk) && hunk[end].mark == hunk[start].mark; end++ {
			if end-start < maxBlock {
				out = append(out, string(hunk[end].mark)+inert.Cut(hunk[end].text, maxLineLength))
			}
		}
		if end-start > maxBlock {
			out = append(out, string(hunk[start].mark)+"… and more")
		}
	}
	return out
}

// diffLines compares from just before the first difference; cut says that it stopped early.
func diffLines(was, now string) (lines []diffLine, cut bool) {
	a, b := strings.SplitAfter(was, "\n"), strings.SplitAfter(now, "\n")
	same := 0
	for same < min(len(a), len(b)) && a[same] == b[same] {
		same++
	}
	for shared := 0; min(len(a), len(b)) > same+shared && a[len(a)-1-shared] == b[len(b)-1-shared]; {
		if shared++; shared > contextLines+1 { // one more, for the "" after the last newline
			a, b, shared = a[:len(a)-1], b[:len(b)-1], shared-1
		}
	}
	skip := max(0, same-contextLines)
	cut = max(len(a), len(b)) > skip+diffWindow
	window := func(s []string) string { return strings.Join(s[skip:min(len(s), skip+diffWindow)], "") }

	dmp := diffmatchpatch.New()
	dmp.DiffTimeout = 0
	x, y, table := dmp.DiffLinesToRunes(window(a), window(b))
	diffs := dmp.DiffCharsToLines(dmp.DiffMainRunes(x, y, false), table)
	// What follows the last shared line may only be the two windows ending in different places.
	for k := len(diffs) - 1; cut && k > 1; k-- {
		if diffs[k].Type == diffmatchpatch.DiffEqual {
			diffs = diffs[:k+1]
			break
		}
	}
	next := diffLine{was: skip, now: skip}
	for _, d := range diffs {
		next.mark = "- +"[d.Type-diffmatchpatch.DiffDelete]
		for line := range strings.Lines(d.Text) {
			next.text = strings.TrimSuffix(line, "\n")
			lines = append(lines, next)
			if next.mark != '+' {
				next.was++
			}
			if next.mark != '-' {
				next.now++
			}
		}
	}
	return lines, cut
}
