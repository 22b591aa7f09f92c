package project

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"

	"github.com/agentkit/agentkit/internal/project/config"
	"github.com/agentkit/agentkit/report"
	"github.com/agentkit/agentkit/snapshot"
	"github.com/agentkit/agentkit/tool"
)

func (p *Project) snapshotOptions() snapshot.Options {
	c := p.config.Snapshots
	ci, _ := strconv.ParseBool(os.Getenv("CI"))
	return snapshot.Options{
		Dir: p.inProject(cmp.Or(c.Dir, ".agentkit/snapshots")), Mode: cmp.Or(p.flags.Mode, c.Mode), Key: c.Key, Pin: c.Pin, Ignore: c.Ignore,
		Root: relative(p.config.Dir), Update: p.flags.Update, Prune: p.flags.Prune, CI: ci, Shard: p.flags.Shard, Redact: p.secrets().Snapshot,
	}
}

// SnapshotStages returns what `agentkit snapshot` does. A project with targets and
// no runs has only contracts to take snapshots of.
func (p *Project) SnapshotStages() Stages {
	if len(p.flags.Files) == 0 && !p.HasRuns() && len(p.config.Targets) > 0 {
		p.config.Snapshots.Contracts = true
		return Stages{Contracts: true}
	}
	return Stages{Snapshots: true, Contracts: len(p.flags.Files) == 0}
}

// listTools starts a target only to see its tools, unless this run has already.
func (p *Project) listTools(ctx context.Context, configured *config.Target) ([]tool.Tool, error) {
	if tools, ok := p.listed[configured.Name]; ok {
		return tools, nil
	}
	t, err := p.prepare(configured)
	if err != nil {
		return nil, err
	}
	tools, err := t.runs.List(ctx)
	if err == nil {
		p.listed[configured.Name] = tools
	}
	return tools, errors.Join(err, t.close())
}

// checkContracts compares each target that has a contract snapshot, or is to have one.
func (p *Project) checkContracts(ctx context.Context, results *report.Results) {
	opts := p.snapshotOptions()
	for _, t := range p.config.Targets {
		if !p.config.Snapshots.Contracts && !isFile(snapshot.ContractPath(opts.Dir, t.Name)) || !p.flags.Shard.Owns(t.Name) {
			continue
		}
		tools, err := p.listTools(ctx, t)
		var found *report.Results
		if err == nil {
			found, err = snapshot.CheckContract(t.Name, tools, opts)
		}
		if err != nil {
			results.Errors = append(results.Errors, opts.Redact(fmt.Sprintf("the contract of %s: %v", t.Name, err)))
			continue
		}
		found.Findings = slices.DeleteFunc(found.Findings, func(f report.Finding) bool { return slices.Contains(t.Rule(f.Tool).SkipChecks, f.Check) })
		results.Add(found)
	}
}
