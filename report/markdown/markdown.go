// Package markdown writes results for a pull request or a job's summary. Text from
// tools and traces stands only in code spans and fences, where GitHub and GitLab
// read no markup, link no mention and obey no command.
package markdown

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/agentkit/agentkit/internal/text/inert"
	"github.com/agentkit/agentkit/report"
)

// CommentLimit is the most that GitHub takes for a comment, less room for a marker
// and a link.
const CommentLimit = 65_536 - 1000

// Write writes r in a size that can be posted as a comment.
func Write(w io.Writer, r *report.Results) error {
	_, err := io.WriteString(w, Fit(r, CommentLimit))
	return err
}

// A section is a heading over entries, of which the last may have to go.
type section struct {
	title, noun string
	folded      bool
	entries     []string
	shown       int
}

// Fit returns r in at most limit bytes, which should be 16,000 or more, and says
// what it left out.
func Fit(r *report.Results, limit int) string {
	head, foot, all := opening(r), closing(r), sections(r)
	room := limit - len(head) - len(foot) - 300*len(all)
	// Each section gets a few entries before any gets the rest.
	for _, most := range []int{1, 5, limit} {
		for _, s := range all {
			for ; s.shown < min(most, len(s.entries)) && len(s.entries[s.shown]) <= room; s.shown++ {
				room -= len(s.entries[s.shown])
			}
		}
	}
	var b strings.Builder
	b.WriteString(head)
	for _, s := range all {
		if len(s.entries) == 0 {
			continue
		}
		form := "### %s (%d)\n\n%s"
		if s.folded {
			form = "<details><summary>%s (%d)</summary>\n\n%s</details>\n\n"
		}
		body := strings.TrimRight(strings.Join(s.entries[:s.shown], ""), "\n") + "\n\n"
		if left := len(s.entries) - s.shown; left > 0 {
			body += fmt.Sprintf("_%s left out for size. `--json` and `--html` have them all._\n\n", inert.Count(left, "more "+s.noun))
		}
		fmt.Fprintf(&b, form, s.title, len(s.entries), body)
	}
	return b.String() + foot
}

func opening(r *report.Results) string {
	verdict := "❌ agentkit failed"
	if len(r.Errors) > 0 {
		verdict = "⚠️ agentkit could not finish"
	} else if r.Passed {
		verdict = "✅ agentkit passed"
	}
	text := fmt.Sprintf("## %s · %s\n\n%s\n\n", verdict, r.Headline(), r.Verdict())
	if len(r.Errors) > 0 {
		text += fence("text", strings.Join(r.Errors, "\n"), 3000)
	}
	return text
}

func closing(r *report.Results) string {
	var lines []string
	for _, d := range r.Deductions {
		lines = append(lines, fmt.Sprintf("%6.1f  %s: %s", -d.Points, inert.Line(d.Subject), d.Reason))
	}
	text := ""
	if len(lines) > 0 {
		text += "<details><summary>How the score came about</summary>\n\n" + fence("text", strings.Join(lines, "\n"), 3000) + "</details>\n\n"
	}
	if len(r.Advice) > 0 {
		text += "<details><summary>Set-up advice</summary>\n\n" + fence("text", strings.Join(r.Advice, "\n"), 3000) + "</details>\n\n"
	}
	if notChecked := r.NotChecked(); len(notChecked) > 0 {
		text += "<details><summary>Not checked</summary>\n\n" + fence("text", strings.Join(notChecked, "\n"), 3000) + "</details>\n\n"
	}
	return text + code(r.Summary(), 400) + "\n"
}

func sections(r *report.Results) []*section {
	fresh := &section{title: "New findings", noun: "finding"}
	fixed := &section{title: "Fixed", noun: "fixed finding"}
	known := &section{title: "Known findings", noun: "known finding", folded: true}
	snapshots := &section{title: "Snapshot changes", noun: "snapshot"}
	rules := &section{title: "Broken rules", noun: "rule"}
	if r.BaseScore == nil && len(r.Baseline) == 0 {
		fresh.title = "Findings"
	}
	var order []string
	breaches := map[string][]report.Finding{}
	for _, f := range r.Findings {
		switch {
		case f.Known:
			known.entries = append(known.entries, entry(f))
		case f.Kind == report.KindSnapshot:
			snapshots.entries = append(snapshots.entries, entry(f))
		case f.Kind == report.KindGolden && f.Severity == report.Error:
			if breaches[f.Rule] = append(breaches[f.Rule], f); len(breaches[f.Rule]) == 1 {
				order = append(order, f.Rule)
			}
		case f.InBase:
			// Only the baseline opens the gate, so an error here still needs to be seen.
			known.entries, known.folded = append(known.entries, entry(f)), known.folded && (r.Passed || f.Severity != report.Error)
		default:
			fresh.entries = append(fresh.entries, entry(f))
		}
	}
	for _, name := range order {
		rules.entries = append(rules.entries, brokenRule(breaches[name]))
	}
	for _, k := range r.Fixed {
		fixed.entries = append(fixed.entries, "- ✅ "+code(cmp.Or(k.Subject(), k.ID), 100)+" "+code(k.Message, 200)+"\n")
	}
	return []*section{fresh, fixed, known, snapshots, rules}
}

func entry(f report.Finding) string {
	mark := "❌"
	if f.Severity == report.Warning {
		mark = "⚠️"
	}
	text := fmt.Sprintf("%s **%s** %s\n\n", mark, code(f.Subject(), 200), code(f.Headline(), 400))
	text += fence("text", details(f)+fmt.Sprintf("%-9s %s, id %s", "check", f.Check, f.ID), 4000)
	if f.Diff != "" {
		text += fence("diff", f.Diff, 6000)
	}
	switch {
	case f.Portable != "":
		text += fence("sh", inert.Line(f.Portable), 8000)
	case f.Replay != "":
		text += "Its calls are too large to paste. Download the failure file from the job's artifacts, then:\n\n" + fence("sh", inert.Line(f.Replay), 2000)
	}
	return text
}

func details(f report.Finding) string {
	var b strings.Builder
	for _, d := range f.Details() {
		if d.Label != "replay" {
			fmt.Fprintf(&b, "%-9s %s\n", inert.Line(d.Label), inert.Line(inert.Cut(d.Text, 500)))
		}
	}
	return b.String()
}

func brokenRule(runs []report.Finding) string {
	const maxRuns = 3
	var fresh, old []report.Finding
	for _, f := range runs {
		if f.InBase {
			old = append(old, f)
		} else {
			fresh = append(fresh, f)
		}
	}
	text := fmt.Sprintf("❌ **%s** is broken by %s", code(runs[0].Rule, 200), inert.Count(len(runs), "run"))
	if len(old) > 0 {
		text += fmt.Sprintf(", %d of them new", len(fresh))
	}
	var shown []string
	for _, f := range append(fresh, old...)[:min(len(runs), maxRuns)] {
		shown = append(shown, inert.Line(f.Headline())+"\n"+details(f))
	}
	if len(runs) > maxRuns {
		shown = append(shown, "… and "+inert.Count(len(runs)-maxRuns, "more run"))
	}
	return text + "\n\n" + fence("text", strings.Join(shown, "\n"), 6000)
}

// code returns a span that nothing in text can end.
func code(text string, most int) string {
	if text = inert.Cut(inert.Line(text), most); strings.TrimSpace(text) == "" {
		return ""
	}
	if ticks := delimiter(text, 1); len(ticks) > 1 {
		return ticks + " " + text + " " + ticks
	}
	return "`" + text + "`"
}

// fence returns a block that nothing in text can end, of about most bytes at most.
func fence(language, text string, most int) string {
	if text = inert.Text(strings.TrimRight(text, "\n")); len(text) > most {
		text = strings.ToValidUTF8(text[:most], "") + "\n… the rest is left out for size"
	}
	// A long run would make a delimiter of any size.
	text = strings.ReplaceAll(text, strings.Repeat("`", 16), strings.Repeat("`", 15)+" ")
	ticks := delimiter(text, 3)
	return ticks + language + "\n" + text + "\n" + ticks + "\n\n"
}

func delimiter(text string, least int) string {
	ticks := strings.Repeat("`", least)
	for strings.Contains(text, ticks) {
		ticks += "`"
	}
	return ticks
}
