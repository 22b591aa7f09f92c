// Package annotation writes findings as the workflow commands that make GitHub
// Actions mark their file and line.
package annotation

import (
	"fmt"
	"io"
	"strings"

	"github.com/agentkit/agentkit/internal/text/inert"
	"github.com/agentkit/agentkit/report"
)

// perLevel is how many annotations of one level a step shows.
const perLevel = 10

var (
	message  = strings.NewReplacer("%", "%25", "\n", "%0A")
	property = strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
)

// Write writes a command for each finding, as far as Actions shows them. New
// findings come first, and those of the baseline are notices.
func Write(w io.Writer, r *report.Results) error {
	var b strings.Builder
	shown := map[string]int{}
	if r.Interrupted() {
		fmt.Fprintf(&b, "::error title=agentkit was interrupted::%s\n", message.Replace(r.Verdict()))
		shown["error"]++
	}
	rates := r.Rates()
	if len(rates) > 0 {
		for i, line := range rates {
			rates[i] = inert.Line(line)
		}
		fmt.Fprintf(&b, "::notice title=Pass rates::%s\n", message.Replace(inert.Cut(strings.Join(rates, "\n"), 4000)))
		shown["notice"]++
	}
	for _, inBase := range []bool{false, true} {
		for _, f := range r.Findings {
			level := "error"
			if f.Known {
				level = "notice"
			} else if f.Severity == report.Warning {
				level = "warning"
			}
			// One rule, broken by many runs, must not use up the room.
			rule := f.Kind + level + f.Rule
			if f.InBase != inBase || shown[level] == perLevel || f.Rule != "" && shown[rule] == 2 {
				continue
			}
			shown[level]++
			shown[rule]++
			place := ""
			if f.File != "" {
				place = fmt.Sprintf("file=%s,line=%d,", property.Replace(inert.Line(f.File)), max(f.Line, 1))
			}
			title := inert.Line(inert.Cut(fmt.Sprintf("%s [%s]", f.Subject(), f.Check), 200))
			fmt.Fprintf(&b, "::%s %stitle=%s::%s\n", level, place, property.Replace(title), message.Replace(inert.Cut(f.Text(), 4000)))
		}
	}
	_, err := io.WriteString(w, b.String())
	return err
}
