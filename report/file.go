package report

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/internal/text/textfile"
)

const maxFileSize = 256 << 20

// Write writes r as JSON.
func Write(w io.Writer, r *Results) error {
	head := *r
	head.Timelines = nil
	data, err := jsonval.Indented(head)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(w) // it keeps the first error for Flush
	_, _ = out.Write(bytes.TrimSuffix(data, []byte("\n}\n")))
	// A line for each run: indenting them would triple the file.
	lead := ",\n  \"timelines\": [\n    "
	for _, t := range r.Timelines {
		line, err := json.Marshal(t)
		if err != nil {
			return err
		}
		_, _ = fmt.Fprintf(out, "%s%s", lead, line)
		lead = ",\n    "
	}
	if len(r.Timelines) > 0 {
		_, _ = out.WriteString("\n  ]")
	}
	_, _ = out.WriteString("\n}\n")
	return out.Flush()
}

// Read loads a file that [Write] wrote.
func Read(path string) (*Results, error) {
	data, err := textfile.Read(path, maxFileSize)
	if err != nil {
		return nil, err
	}
	const again = "write it with `agentkit test --json FILE`"
	var r Results
	err = jsonval.Unmarshal(path, data, &r)
	switch {
	case r.Version > Version:
		return nil, fmt.Errorf("%s: it has format version %d, and this agentkit reads up to %d; upgrade agentkit", path, r.Version, Version)
	case err != nil:
		return nil, fmt.Errorf("%w; %s", err, again)
	case r.Version < 1 || r.Tools == nil || r.Findings == nil:
		return nil, fmt.Errorf(`%s: these are no results, which have "version", "tools" and "findings"; %s`, path, again)
	case r.Shard != Shard{} && (r.Shard.Index < 1 || r.Shard.Index > r.Shard.Count):
		return nil, fmt.Errorf("%s: there is no shard %s; %s", path, r.Shard, again)
	}
	for i, f := range r.Findings {
		if f.ID == "" || f.Severity != Error && f.Severity != Warning {
			return nil, fmt.Errorf(`%s: finding %d needs an "id", and the "severity" error or warning; %s`, path, i+1, again)
		}
		if f.Rule == "" && (f.Kind == KindGolden || f.Kind == KindSnapshot) {
			r.Findings[i].Rule = string(f.Check) // the rule's name is not among the fixed fields
		}
	}
	for i, t := range r.Tools {
		if !slices.Contains([]Status{Passed, Failed, Unproven, Skipped}, t.Status) {
			return nil, fmt.Errorf("%s: tool %d has the unknown status %q; %s", path, i+1, t.Status, again)
		}
		if t.Status == Passed {
			r.Tools[i].Succeeded = max(t.Succeeded, 1)
		}
	}
	return &r, nil
}
