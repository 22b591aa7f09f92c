package markdown

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/internal/text/inert"
	"github.com/agentkit/agentkit/report"
)

// A section is a heading over entries, of which the last may have to shrink or go.
type section struct {
	title, noun string
	blocks      bool // its entries fail the gate
	folded      bool
	entries     []entry
}

// An entry is a finding in two sizes, and the one that there is room for.
type entry struct{ full, brief, shown string }

// sections sorts the findings. Those that fail the gate come first.
func sections(r *report.Results) []*section {
	errorsBlock := r.MinScore == nil || r.Score < *r.MinScore
	fresh := &section{title: "New findings", noun: "finding", blocks: errorsBlock}
	rules := &section{title: "Broken rules", noun: "rule", blocks: true}
	snapshots := &section{title: "Snapshot changes", noun: "snapshot", blocks: true}
	// Only the baseline opens the gate, so these still need to be seen.
	old := &section{title: "Errors that the base has too", noun: "finding", blocks: true}
	warnings := &section{title: "New warnings", noun: "warning"}
	tolerated := &section{title: "Failed runs that min_pass_rate allows", noun: "run", folded: true}
	fixed := &section{title: "Fixed", noun: "fixed finding"}
	known := &section{title: "Known findings", noun: "known finding", folded: true}
	if r.BaseScore == nil && len(r.Baseline) == 0 {
		fresh.title, warnings.title = "Findings", "Warnings"
	}
	var breaches []report.Finding
	for _, f := range r.Findings {
		isError := f.Severity == report.Error
		switch {
		case f.Tolerated:
			tolerated.add(f)
		case f.Known, f.InBase && !isError:
			known.add(f)
		case !isError:
			warnings.add(f)
		case f.Kind == report.KindSnapshot:
			snapshots.add(f)
		case f.Rule != "":
			breaches = append(breaches, f)
		case !f.InBase:
			fresh.add(f)
		case errorsBlock:
			old.add(f)
		default:
			known.add(f)
		}
	}
	for _, runs := range byRule(breaches) {
		rules.entries = append(rules.entries, brokenRule(runs))
	}
	for _, k := range r.Fixed {
		line := "- ✅ " + code(cmp.Or(k.Subject(), k.ID), 100) + " " + code(k.Message, 200) + "\n"
		fixed.entries = append(fixed.entries, entry{full: line, brief: line})
	}
	blocking, others := splitBlocking([]*section{fresh, rules, snapshots, old, warnings, tolerated, fixed, known})
	return slices.Concat(blocking, others)
}

func (s *section) add(f report.Finding) { s.entries = append(s.entries, finding(f)) }

func byRule(breaches []report.Finding) (groups [][]report.Finding) {
	places := map[string]int{}
	for _, f := range breaches {
		key := f.Kind + " " + f.Rule
		i, listed := places[key]
		if !listed {
			i, places[key] = len(groups), len(groups)
			groups = append(groups, nil)
		}
		groups[i] = append(groups[i], f)
	}
	return groups
}

func splitBlocking(all []*section) (blocking, others []*section) {
	for _, s := range all {
		if s.blocks {
			blocking = append(blocking, s)
		} else {
			others = append(others, s)
		}
	}
	return blocking, others
}

// share deals out room, in bytes. What fails the gate is served first: one entry of each
// section in full, then a line for every other, and then those in full too.
func share(all []*section, room int) {
	grow := func(sections []*section, most int, size func(entry) string) (allFit bool) {
		allFit = true
		for _, s := range sections {
			for i, e := range s.entries[:min(most, len(s.entries))] {
				more := len(size(e)) - len(e.shown)
				if more > room {
					allFit = false
					break
				}
				if more > 0 {
					s.entries[i].shown, room = size(e), room-more
				}
			}
		}
		return allFit
	}
	const few, every = 5, 1 << 30
	full, brief := func(e entry) string { return e.full }, func(e entry) string { return e.brief }
	blocking, others := splitBlocking(all)
	grow(blocking, few, brief)
	grow(blocking, 1, full)
	if !grow(blocking, every, brief) {
		return
	}
	grow(blocking, few, full)
	grow(blocking, every, full)
	for _, most := range []int{1, few, every} {
		grow(others, most, full)
	}
}

// sectionOverhead is the most that a section takes besides its entries.
const sectionOverhead = 300

func (s *section) String() string {
	if len(s.entries) == 0 {
		return ""
	}
	var shown strings.Builder
	left, shortened := 0, 0
	for _, e := range s.entries {
		shown.WriteString(e.shown)
		if e.shown == "" {
			left++
		} else if e.shown != e.full {
			shortened++
		}
	}
	body := strings.TrimRight(shown.String(), "\n") + "\n\n"
	if shortened > 0 {
		body += fmt.Sprintf("_The details of %s are left out for size._\n\n", inert.Count(shortened, s.noun))
	}
	if left > 0 {
		body += fmt.Sprintf("_%s left out for size. `--json` and `--html` have them all._\n\n", inert.Count(left, "more "+s.noun))
	}
	if s.folded {
		return fmt.Sprintf("<details><summary>%s (%d)</summary>\n\n%s</details>\n\n", s.title, len(s.entries), body)
	}
	return fmt.Sprintf("### %s (%d)\n\n%s", s.title, len(s.entries), body)
}
