// Package badge writes the score as an SVG image for a README.
package badge

import (
	_ "embed"
	"fmt"
	"io"
	"text/template"

	"github.com/agentkit/agentkit/report"
)

//go:embed badge.svg
var svg string

// Write writes r's score to w. A run that could not finish has none to show.
func Write(w io.Writer, r *report.Results) error {
	badge := struct{ Text, Colour string }{fmt.Sprintf("%d/100", r.Score), "#cf222e"}
	switch {
	case len(r.Errors) > 0:
		badge.Text, badge.Colour = "error", "#6e7781"
	case r.Score >= 90:
		badge.Colour = "#1a7f37"
	case r.Score >= 70:
		badge.Colour = "#9a6700"
	}
	return template.Must(template.New("").Parse(svg)).Execute(w, badge)
}
