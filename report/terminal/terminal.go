// Package terminal writes results for a person to read.
package terminal

import (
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

// Write shows the findings, how the score came about, and the verdict.
func Write(w io.Writer, r *report.Results, colour bool) error {
	var b strings.Builder
	paint := func(code, text string) string {
		if text = inert.Line(text); colour {
			return "\x1b[" + code + "m" + text + "\x1b[0m"
		}
		return text
	}
	for _, f := range r.Findings {
		mark := paint(red, "✗")
		if f.Severity == report.Warning {
			mark = paint(yellow, "!")
		}
		fmt.Fprintf(&b, "%s %s  %s %s\n", mark, paint(bold, f.Subject()), inert.Line(f.Message), paint(faint, "["+string(f.Check)+"]"))
		for _, d := range f.Details() {
			if d.Label != "replay" {
				d.Text = inert.Cut(d.Text, 600)
			}
			fmt.Fprintf(&b, "    %s %s\n", paint(faint, fmt.Sprintf("%-8s", d.Label)), inert.Line(d.Text))
		}
		b.WriteByte('\n')
	}
	for _, advice := range r.Advice {
		fmt.Fprintf(&b, "%s %s\n", paint(yellow, "Set-up:"), inert.Line(advice))
	}
	if len(r.Advice) > 0 {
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
	case r.Score >= *r.MinScore:
		fmt.Fprintf(&b, "The score reaches the minimum of %d.\n", *r.MinScore)
	default:
		fmt.Fprintf(&b, "The score is under the minimum of %d.\n", *r.MinScore)
	}
	_, err := io.WriteString(w, b.String())
	return err
}
