package project

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/agentkit/agentkit/report"
)

// Stages says what a run includes.
type Stages struct {
	Regressions, Fuzz bool
	Record            bool // run traces.command
	Snapshots, Golden bool
	// Progress, if not nil, hears of each call.
	Progress func(target, tool string)
}

// Configured returns every stage that the config gives something to do.
func (p *Project) Configured() Stages {
	c := p.config
	traces := len(c.Traces.Files)+len(c.Traces.Command)+len(c.Golden.Rules) > 0
	return Stages{
		Regressions: true, Fuzz: len(c.Targets) > 0 || !traces, Record: len(c.Traces.Command) > 0,
		Snapshots: traces && *cmp.Or(c.Snapshots.Enabled, new(true)), Golden: len(c.Golden.Rules) > 0,
	}
}

// Run runs the stages. One that cannot do its job leaves an error in the results,
// and the others still run.
func (p *Project) Run(ctx context.Context, stages Stages) (*report.Results, error) {
	if stages.Fuzz {
		if err := p.needTargets(); err != nil {
			return nil, err
		}
	}
	began := time.Now()
	results := &report.Results{Seed: p.seed(), MinScore: cmp.Or(p.flags.MinScore, p.config.MinScore)}
	var recorded examples
	var err error
	if stages.Record {
		err = p.makeRuns(ctx)
	}
	switch {
	case err != nil:
	case stages.Snapshots || stages.Golden:
		recorded, err = p.checkRuns(ctx, stages, results)
	case stages.Fuzz:
		recorded = p.recordedExamples(ctx)
	default:
		err = errors.New("there is nothing to check: snapshots are not enabled, and there are no golden rules")
	}
	if err != nil {
		results.Errors = append(results.Errors, p.secrets().String(err.Error()))
	}
	if stages.Fuzz && ctx.Err() == nil {
		if err := p.fuzz(ctx, stages, recorded, results); err != nil {
			return nil, err
		}
	}
	results.Seconds = time.Since(began).Round(time.Millisecond).Seconds()
	results.Conclude()
	return results, ctx.Err()
}
