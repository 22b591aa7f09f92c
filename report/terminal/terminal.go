// Package terminal writes results for a person to read.
package terminal

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/agentkit/agentkit/internal/inert"
	"github.com/agentkit/agentkit/report"
)

const (
	red    = "31"
	green  = "32"
	yellow = "33"
	bold   = "1"
	faint  = "2"
)

// maxRuns is how many runs that break one rule are shown.
const maxRuns = 10

func sameRule(a, b report.Finding) bool {
	return a.Rule != "" && a.Kind == b.Kind && a.Severity == b.Severity && (a.Rule == b.Rule || a.Kind == report.KindSnapshot)
}

// Write shows the findings, how the score came about, and the verdict.
func Write(w io.Writer, r *report.Results, colour bool) error {
	var b strings.Builder
	paint := func(code, text string) string {
		if text = inert.Line(text); colour {
			return "\x1b[" + code + "m" + text + "\x1b[0m"
		}
		return text
	}
	inRule := 0 // findings so far for the rule of the last one
	for i, f := range r.Findings {
		if inRule++; i == 0 || !sameRule(f, r.Findings[i-1]) {
			inRule = 1
		}
		if last := i == len(r.Findings)-1 || !sameRule(f, r.Findings[i+1]); inRule > maxRuns {
			if last {
				fmt.Fprintf(&b, "  … and %d more runs; --json and --junit list them all\n\n", inRule-maxRuns)
			}
			continue
		}
		mark := paint(red, "✗")
		if f.Severity == report.Warning {
			mark = paint(yellow, "!")
		}
		fmt.Fprintf(&b, "%s %s  %s %s\n", mark, paint(bold, f.Subject()), inert.Line(f.Headline()), paint(faint, "["+string(f.Check)+"]"))
		for _, d := range f.Details() {
			if d.Label != "replay" {
				d.Text = inert.Cut(d.Text, 600)
			}
			fmt.Fprintf(&b, "    %s %s\n", paint(faint, fmt.Sprintf("%-9s", d.Label)), inert.Line(d.Text))
		}
		for line := range strings.Lines(f.Diff) {
			code := map[byte]string{'+': green, '-': red}[line[0]]
			fmt.Fprintf(&b, "    %s %s\n", paint(faint, "│"), paint(cmp.Or(code, faint), strings.TrimSuffix(line, "\n")))
		}
		b.WriteByte('\n')
	}
	for _, note := range r.Notes {
		fmt.Fprintln(&b, inert.Line(note))
	}
	for _, advice := range r.Advice {
		fmt.Fprintf(&b, "%s %s\n", paint(yellow, "Set-up:"), inert.Line(advice))
	}
	if len(r.Advice)+len(r.Notes) > 0 {
		b.WriteByte('\n')
	}
	for _, d := range r.Deductions {
		fmt.Fprintf(&b, "%s  %s: %s\n", paint(faint, fmt.Sprintf("%7.1f", -d.Points)), inert.Line(d.Subject), inert.Line(d.Reason))
	}
	verdict := red
	if r.Passed {
		verdict = green
	}
	fmt.Fprintln(&b, paint(verdict, r.Summary()))
	switch {
	case r.MinScore == nil || len(r.Errors) > 0:
	case r.Score >= *r.MinScore && !r.Passed:
		fmt.Fprintln(&b, "A broken rule or a changed snapshot fails the gate, whatever the score.")
	case r.Score >= *r.MinScore:
		fmt.Fprintf(&b, "The score reaches the minimum of %d.\n", *r.MinScore)
	default:
		fmt.Fprintf(&b, "The score is under the minimum of %d.\n", *r.MinScore)
	}
	_, err := io.WriteString(w, b.String())
	return err
}
