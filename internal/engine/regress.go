package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/agentkit/agentkit/internal/engine/generate"
	"github.com/agentkit/agentkit/internal/engine/runner"
	"github.com/agentkit/agentkit/internal/text/glob"
	"github.com/agentkit/agentkit/replay"
	"github.com/agentkit/agentkit/report"
	"github.com/agentkit/agentkit/tool"
)

// regress plays the kept failures.
func (r *run) regress(ctx context.Context, first *runner.Runner) error {
	if len(r.Kept) == 0 {
		return nil
	}
	if err := first.Close(); err != nil {
		return err
	}
	for _, f := range r.Kept {
		if t := r.byName[f.Tool]; t != nil && t.foreign || t == nil && !r.Shard.Has(0) {
			continue
		}
		steps := f.Steps()
		if i := slices.IndexFunc(steps, func(step runner.Step) bool { return r.byName[step.Tool] == nil }); i >= 0 {
			r.Advice = append(r.Advice, fmt.Sprintf("the regression %s was not replayed: it calls %s, which is skipped or gone", f.FileName(), steps[i].Tool))
			continue
		}
		now, err := f.Again(ctx, r.target, func(tools []tool.Tool) error { return r.Vet(f, tools) })
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case err != nil:
			r.Advice = append(r.Advice, fmt.Sprintf("the regression %s was not replayed: %v", f.FileName(), err))
			continue
		case now.State != replay.Fixed:
			finding := f.After(now).Finding()
			finding.Note, finding.Origin = cmp.Or(finding.Note, "A kept regression test fails."), &report.Origin{}
			r.Findings, r.Failures[finding.ID] = append(r.Findings, finding), f
		}
		r.Regressions++
	}
	return nil
}

// Vet refuses a failure that gives a tool which writes something that the fuzzer
// would not, such as a path outside the scratch folder. A file can come from anyone.
func (o Options) Vet(f *replay.Failure, tools []tool.Tool) error {
	for i, step := range f.Steps() {
		k := slices.IndexFunc(tools, func(t tool.Tool) bool { return t.Name == step.Tool })
		if k < 0 || tools[k].ReadOnly || glob.Any(o.ReadOnly, step.Tool) {
			continue
		}
		g := generate.New(tools[k], o.Examples[step.Tool], generate.Surroundings{Pool: &generate.Pool{}, WorkDir: o.WorkDir, Protected: o.Protected})
		if !g.CouldHaveSent(generate.ArgsOf(step.Call), o.Offline, o.Isolated) {
			return fmt.Errorf("call %d could make %s reach outside ${scratch}; if you trust the file, replay it with --allow-writes", i+1, step.Tool)
		}
	}
	return nil
}
