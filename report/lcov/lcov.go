// Package lcov writes the lines that fuzzing reached as an LCOV tracefile.
package lcov

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/internal/text/inert"
	"github.com/agentkit/agentkit/report"
)

// Write writes a record for each file. A line counts 1 if it was reached at all.
func Write(w io.Writer, r *report.Results) error {
	if r.Coverage == nil {
		return nil
	}
	var b strings.Builder
	for _, f := range r.Coverage.Files {
		counts := map[int]int{}
		for _, line := range f.Reached {
			counts[line] = 1
		}
		for _, missed := range f.Missed {
			counts[missed.Line] = 0
		}
		if len(counts) == 0 {
			continue
		}
		fmt.Fprintf(&b, "TN:agentkit\nSF:%s\n", inert.Line(f.Path))
		for _, line := range slices.Sorted(maps.Keys(counts)) {
			fmt.Fprintf(&b, "DA:%d,%d\n", line, counts[line])
		}
		fmt.Fprintf(&b, "LF:%d\nLH:%d\nend_of_record\n", len(counts), len(f.Reached))
	}
	_, err := io.WriteString(w, b.String())
	return err
}
