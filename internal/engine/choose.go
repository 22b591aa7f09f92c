package engine

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/agentkit/agentkit/internal/engine/check"
	"github.com/agentkit/agentkit/internal/engine/generate"
	"github.com/agentkit/agentkit/internal/engine/lint"
	"github.com/agentkit/agentkit/internal/engine/model"
	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/internal/target/agent/mistake"
	"github.com/agentkit/agentkit/internal/text/glob"
	"github.com/agentkit/agentkit/internal/text/nearest"
	"github.com/agentkit/agentkit/report"
	"github.com/agentkit/agentkit/tool"
)

// choose decides which tools may be called, and checks the schemas of all that were asked for.
func (r *run) choose(listed []tool.Tool) {
	r.Listed = listed
	var callable []*model.Tool
	around := generate.Surroundings{Pool: &r.pool, Vars: r.target.Vars, WorkDir: r.WorkDir, Protected: r.Protected, Exposed: r.Exposed != ""}
	around.ObjectsOnly = r.takesTurns                        // the other arguments are among the mistakes of a model
	turn := int(generate.Hash([]byte(r.target.Name)) % 1024) // so that small targets do not all start at the first shard
	for _, t := range listed {
		declared := t.ReadOnly
		t.ReadOnly = t.ReadOnly || glob.Any(r.ReadOnly, t.Name)
		row := report.Tool{Target: r.target.Name, Name: t.Name, Status: report.Skipped, Reason: r.whySkipped(t)}
		var g *generate.Generator
		if row.Reason == "" {
			g = generate.New(t, r.Examples[t.Name], around)
			g.Adopt(r.Recorded[t.Name])
			row.Reason = g.Bound()
		}
		if row.Reason == "" {
			turn++
		}
		foreign := !r.Shard.Has(turn)
		if row.Reason != reasonNotSelected && !foreign {
			r.checkSchemas(t)
		}
		if row.Reason == "" && r.byName[t.Name] == nil {
			callable = append(callable, &model.Tool{Generator: g, Declared: declared})
			r.add(callable[len(callable)-1], foreign)
		}
		if row.Reason == "" && foreign {
			row.Reason = report.ReasonElsewhere
		}
		r.Tools = append(r.Tools, row)
	}
	r.model = model.New(callable)
	r.setCaps()
	r.adviseOnPatterns(listed)
}

const reasonNotSelected = "not selected"

func (r *run) whySkipped(t tool.Tool) string {
	switch {
	case len(r.Only) > 0 && !glob.Any(r.Only, t.Name):
		return reasonNotSelected
	case r.Limits(t.Name).Skip:
		return "skip is set"
	case t.Uncallable != "":
		return t.Uncallable
	case !t.ReadOnly && !glob.Any(r.AllowWrites, t.Name):
		return report.ReasonWrites
	}
	return ""
}

func (r *run) add(t *model.Tool, foreign bool) {
	tr := &toolRun{
		Subject: &check.Subject{Tool: t}, index: len(r.tools), row: len(r.Tools), foreign: foreign,
		limit: cmp.Or(r.Limits(t.Name).Cases, r.Cases), sent: map[uint64]bool{},
	}
	for _, reason := range t.Ignored {
		tr.skip(report.Schema, reason)
	}
	r.tools, r.byName[t.Name] = append(r.tools, tr), tr
	r.target.Readers[t.Name] = t.ReadOnly
}

// setCaps shares max_calls evenly between the tools, and applies each tool's own.
func (r *run) setCaps() {
	caps, n := r.calls.caps, len(r.tools)
	for i, t := range r.tools {
		if r.MaxCalls > 0 {
			caps[t.Name] = (r.MaxCalls + n - 1 - i) / n
		}
		own := r.Limits(t.Name).MaxCalls
		if share, capped := caps[t.Name]; own > 0 && (!capped || own < share) {
			caps[t.Name] = own
		}
		_, t.Capped = caps[t.Name]
	}
}

func (r *run) adviseOnPatterns(listed []tool.Tool) {
	var names []string
	if r.takesTurns {
		names = append(names, mistake.Loop)
	}
	for _, t := range listed {
		names = append(names, t.Name)
	}
	for _, pattern := range slices.Concat(r.Only, r.AllowWrites, r.ReadOnly, jsonval.Keys(r.Examples)) {
		if slices.ContainsFunc(names, func(name string) bool { return glob.Match(pattern, name) }) {
			continue
		}
		advice := fmt.Sprintf("%s has no tool that matches %q", r.target.Name, pattern)
		if near := nearest.Name(pattern, names); near != "" {
			advice += fmt.Sprintf("; did you mean %q?", near)
		}
		r.Advice = append(r.Advice, advice)
	}
}

func (r *run) checkSchemas(t tool.Tool) {
	server := ""
	if r.Served {
		server = r.target.Name
	}
	for _, flaw := range lint.Tool(t, server) {
		f := report.Finding{
			ID: report.ID(r.target.Name, t.Name, report.Schema, flaw.Rule), Kind: report.KindSchema, Check: report.Schema, Severity: report.Error,
			Target: r.target.Name, Tool: t.Name, Message: flaw.Message, Fix: flaw.Fix,
		}
		if !flaw.Invalid {
			f.Severity, f.Excused = report.Warning, true
		}
		r.Findings = append(r.Findings, f)
	}
}

func (r *run) turnedOff(tool string, name report.Check) bool {
	return slices.Contains(r.Limits(tool).SkipChecks, name)
}

// own lists the tools that this shard tests.
func (r *run) own() []*toolRun {
	return slices.DeleteFunc(slices.Clone(r.tools), func(t *toolRun) bool { return t.foreign })
}
