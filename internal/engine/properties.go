package engine

import (
	"fmt"
	"slices"

	"github.com/agentkit/agentkit/internal/engine/generate"
	"github.com/agentkit/agentkit/internal/engine/property"
	"github.com/agentkit/agentkit/internal/text/nearest"
	"github.com/agentkit/agentkit/report"
	"github.com/agentkit/agentkit/tool"
)

// prepareProperties gives the runner what it needs to judge the user's properties, as far as
// that is known by now.
func (r *run) prepareProperties() {
	r.target.Valid = func(call tool.Call) bool {
		return r.byName[call.Tool] == nil || r.model.Tool(call.Tool).Valid(generate.ArgsOf(call))
	}
	r.target.PropertyReads = map[string]tool.Call{}
	for _, t := range r.tools {
		t.HasProperties = len(r.target.Tally.Rows()) > 0
	}
	for _, a := range r.target.Properties {
		t := r.byName[a.Read]
		if t == nil {
			continue
		}
		args := t.Working
		if args == nil && a.Args == nil && !t.Valid(map[string]any{}) && len(t.Examples) == 0 {
			continue // until discovery has found arguments
		} else if args == nil {
			args = t.FirstGuess()
		}
		in, _ := t.Input(args, generate.Ordinary)
		r.target.PropertyReads[a.Read] = in.Call
	}
}

// readFor returns the read that a property was judged by, if it has one.
func (r *run) readFor(name string) []tool.Call {
	i := slices.IndexFunc(r.target.Properties, func(a *property.Assertion) bool { return a.Name == name && a.Read != "" })
	if i < 0 {
		return nil
	}
	return []tool.Call{r.target.PropertyReads[r.target.Properties[i].Read]}
}

// reportProperties fills in the rows of the properties.
func (r *run) reportProperties() {
	r.Properties = r.target.Tally.Rows()
	for i := range r.Properties {
		row := &r.Properties[i]
		row.Target, row.LeftOut = r.target.Name, len(r.Only) > 0 || r.interrupted()
		k := slices.IndexFunc(r.target.Properties, func(a *property.Assertion) bool { return a.Name == row.Name })
		if k >= 0 && row.Problem == "" && row.Evaluated == 0 {
			row.Problem = r.whyNotJudged(r.target.Properties[k])
		}
	}
}

// whyNotJudged says which tool an assertion lacks, or "".
func (r *run) whyNotJudged(a *property.Assertion) string {
	why := r.whyNotCalled(a.Tool, a.Covers)
	if why == "" && a.Read != "" {
		why = r.whyNotCalled(a.Read, func(name string) bool { return name == a.Read })
	}
	if why == "" && a.Read != "" {
		why = "no tool that writes was called"
	}
	return why
}

func (r *run) whyNotCalled(pattern string, matches func(name string) bool) string {
	if slices.ContainsFunc(r.tools, func(t *toolRun) bool { return matches(t.Name) }) {
		return ""
	}
	i := slices.IndexFunc(r.Tools, func(row report.Tool) bool { return matches(row.Name) })
	if i >= 0 {
		return fmt.Sprintf("%s is skipped (%s)", r.Tools[i].Name, r.Tools[i].Reason)
	}
	var names []string
	for _, row := range r.Tools {
		names = append(names, row.Name)
	}
	if near := nearest.Name(pattern, names); near != "" {
		return fmt.Sprintf("no tool matches %q; did you mean %q?", pattern, near)
	}
	return fmt.Sprintf("no tool matches %q", pattern)
}
