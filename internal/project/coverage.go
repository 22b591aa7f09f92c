package project

import (
	"cmp"

	"github.com/agentkit/agentkit/internal/text/inert"
	"github.com/agentkit/agentkit/internal/text/redact"
	"github.com/agentkit/agentkit/report"
)

// maxSourceText is how much of a line of code the results keep.
const maxSourceText = 200

// publishCoverage spells the paths from the root of the repository, so that they are the same
// on every machine, and redacts the code.
func publishCoverage(r *report.Results, secrets *redact.Redactor) {
	if r.Coverage == nil {
		return
	}
	root, paths := repository(), map[string]string{}
	files := r.Coverage.Files
	r.Coverage.Files = nil
	for _, f := range files {
		paths[f.Path] = secrets.Message(cmp.Or(throughLinks(root, f.Path), f.Path))
		f.Path = paths[f.Path]
		for i, line := range f.Missed {
			f.Missed[i].Text = inert.Cut(secrets.String(line.Text), maxSourceText)
		}
		r.Coverage.Add(f)
	}
	for i, u := range r.Coverage.Unmeasured {
		r.Coverage.Unmeasured[i].Reason = secrets.String(u.Reason)
	}
	for _, t := range r.Tools {
		if t.Coverage == nil {
			continue
		}
		missed := map[string][]int{}
		for path, lines := range t.Coverage.Missed {
			missed[paths[path]] = lines
		}
		t.Coverage.Missed = missed
	}
}
