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

// The widths of the badge's parts, in pixels.
const (
	labelWidth     = 60
	characterWidth = 7
)

// A layout is what the template fills in.
type layout struct{ Text, Colour string }

// Width is that of the whole badge.
func (l layout) Width() int { return labelWidth + max(labelWidth, characterWidth*len(l.Text)) }

// Middle is the centre of the text.
func (l layout) Middle() int { return (labelWidth + l.Width()) / 2 }

// Write writes r's score to w. A run that could not finish has none to show.
func Write(w io.Writer, r *report.Results) error {
	const grey = "#6e7781"
	badge := layout{Text: fmt.Sprintf("%d/100", r.Score), Colour: "#cf222e"}
	switch {
	case r.Interrupted():
		badge.Text, badge.Colour = "interrupted", grey
	case len(r.Errors) > 0:
		badge.Text, badge.Colour = "error", grey
	case r.Score >= 90:
		badge.Colour = "#1a7f37"
	case r.Score >= 70:
		badge.Colour = "#9a6700"
	}
	return template.Must(template.New("").Parse(svg)).Execute(w, badge)
}
