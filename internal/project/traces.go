package project

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/agentkit/agentkit/golden"
	"github.com/agentkit/agentkit/guard/scan"
	"github.com/agentkit/agentkit/internal/project/config"
	"github.com/agentkit/agentkit/internal/target/proc"
	"github.com/agentkit/agentkit/report"
	"github.com/agentkit/agentkit/snapshot"
	"github.com/agentkit/agentkit/trace"
)

// inProject returns a path of the config as seen from the working directory.
func (p *Project) inProject(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.ToSlash(filepath.Join(relative(p.config.Dir), path))
}

// HasRuns reports whether the config names recorded runs.
func (p *Project) HasRuns() bool { return len(p.config.Traces.Files) > 0 }

// Runs yields the recorded runs in the files of the command line, or else those of the
// scenarios that have been run again, and of the config's files.
func (p *Project) Runs(ctx context.Context, warn func(string)) iter.Seq2[*trace.Run, error] {
	return func(yield func(*trace.Run, error) bool) {
		for _, run := range p.scenarios.runs {
			if !yield(run, nil) {
				return
			}
		}
		if p.scenarios.played && !p.HasRuns() {
			return
		}
		patterns := p.flags.Files
		if len(patterns) == 0 {
			for _, pattern := range p.config.Traces.Files {
				patterns = append(patterns, p.inProject(pattern))
			}
		}
		paths, err := trace.Options{Warn: warn}.Find(patterns)
		if len(patterns) == 0 {
			err = errors.New("no recorded runs were named; give files, folders or globs on the command line, or under traces.files in agentkit.yaml")
		}
		if err != nil {
			yield(nil, err)
			return
		}
		opts := trace.Options{
			Format: cmp.Or(p.flags.Format, p.config.Traces.Format), Warn: warn,
			ErrorPattern: cmp.Or(p.flags.ErrorPattern, p.config.Traces.ErrorPattern),
		}
		secrets := p.secrets()
		for run, err := range trace.ReadFiles(paths, opts) {
			if run != nil {
				run.Name = secrets.Message(run.Name) // a snapshot's file is named after it
			}
			if err = cmp.Or(err, ctx.Err()); !yield(run, err) || err != nil {
				return
			}
		}
	}
}

// makeRuns runs the command that makes fresh runs.
func (p *Project) makeRuns(ctx context.Context) error {
	resolved, err := (&config.Target{Command: p.config.Traces.Command}).Resolve(p.config.Dir, os.LookupEnv)
	if err == nil {
		ctx, cancel := context.WithTimeoutCause(ctx, cmp.Or(p.config.Traces.Timeout, 30*time.Minute), errors.New("it took too long; raise traces.timeout"))
		defer cancel()
		err = proc.Run(ctx, proc.Spec{Command: resolved.Command, Dir: resolved.Dir})
	}
	if err != nil {
		return p.config.Errorf("traces.command", "traces.command: %v", err)
	}
	return nil
}

// checkRuns reads each run once, for the snapshots, the rules and the fuzzer.
func (p *Project) checkRuns(ctx context.Context, stages Stages, results *report.Results) (examples, error) {
	secrets := p.secrets()
	var rules *golden.Checker
	var snapshots *snapshot.Checker
	var err error
	if stages.Golden {
		if rules, err = p.ruleChecker(ctx); err != nil {
			return nil, err
		}
	}
	if stages.Snapshots {
		if snapshots, err = p.snapshotChecker(ctx); err != nil {
			return nil, err
		}
	}

	scanner := scan.Scanner{Skip: slices.Concat(p.config.Guard.Scan.Skip, p.flags.SkipRules)}
	if err := scanner.Valid(); err != nil {
		return nil, p.config.Errorf("guard.scan", "%v", err)
	}

	var part report.Results
	defer func() { conceal(&part, secrets); results.Add(&part) }()
	recorded, runs, calls := examples{}, 0, 0
	found := func() (n int) {
		if n = len(part.Findings); rules != nil {
			n += rules.Found()
		}
		if snapshots != nil {
			n += snapshots.Found()
		}
		return n
	}
	album := newAlbum(secrets, stages.Timelines)
	for run, err := range p.Runs(ctx, part.NoteUnread) {
		before := found()
		if err == nil && snapshots != nil {
			err = snapshots.Check(run)
		}
		if err != nil {
			return nil, err
		}
		// Every shard reads every run: the fuzzer takes its examples from all of them.
		own := p.flags.Shard.Owns(fmt.Sprint(filepath.Base(run.File), run.Index))
		if runs, calls = runs+1, calls+len(run.Calls); own {
			part.Runs++
		}
		if rules != nil && own {
			rules.Check(run)
		} else if rules != nil {
			rules.Skip(run)
		}
		if stages.Scan && own {
			part.Findings = append(part.Findings, scanRun(scanner, run)...)
		}
		if broken := found() > before; stages.Timelines.Calls > 0 && (own || broken) {
			part.Timelines = album.add(part.Timelines, run, broken)
		}
		if stages.Fuzz {
			recorded.take(run)
		}
	}
	part.Notes = append(part.Notes, album.notes()...)
	if rules != nil {
		if part.Add(rules.Finish()); !p.Sharded() {
			part.Consolidate()
		}
	}
	if p.scenarios.leftOut { // its run may have had the tool
		part.Findings = slices.DeleteFunc(part.Findings, func(f report.Finding) bool { return f.Check == "unseen-tool" })
	}
	if stages.Scan {
		part.Rules = append(part.Rules, report.Rule{Kind: report.KindScan, Name: scanRule, Runs: part.Runs})
	}
	if snapshots != nil {
		found, err := snapshots.Finish(len(p.flags.Files) == 0 && !p.scenarios.leftOut)
		if part.Add(found); err != nil {
			return nil, err
		}
	}
	switch {
	case slices.ContainsFunc(part.Findings, func(f report.Finding) bool { return f.Severity == report.Error }):
	case p.scenarios.played: // their cassettes were checked
	case calls == 0:
		err = fmt.Errorf("nothing was checked: none of the %d runs has a tool call; look at them with `agentkit trace`", runs)
	case !p.Sharded() && !slices.ContainsFunc(part.Rules, func(r report.Rule) bool { return r.Runs > 0 }):
		err = errors.New("nothing was checked: the runs do not record what the rules need")
	}
	return recorded, err
}

func (p *Project) needRules() error {
	if len(p.config.Golden.Rules) == 0 {
		return fmt.Errorf("there are no golden.rules in %s; `agentkit golden --infer FILE…` proposes some", cmp.Or(p.config.Path, "an agentkit.yaml here"))
	}
	return nil
}

// ruleChecker starts the targets, to list their tools, only if a rule needs that.
func (p *Project) ruleChecker(ctx context.Context) (*golden.Checker, error) {
	served := map[string]json.RawMessage{}
	for _, configured := range p.config.Targets {
		if !p.rules.NeedsSchemas() {
			break
		}
		tools, err := p.listTools(ctx, configured)
		if err != nil {
			return nil, fmt.Errorf("%s, whose schemas valid_arguments needs: %w", configured.Name, err)
		}
		for _, tool := range tools {
			served[tool.Name] = tool.InputSchema
		}
	}
	return p.rules.NewChecker(served), p.needRules()
}

// Graph returns the rules' DAG as Mermaid.
func (p *Project) Graph() (string, error) { return p.rules.Mermaid(), p.needRules() }

// Infer proposes rules that hold over the runs, as YAML.
func (p *Project) Infer(ctx context.Context, warn func(string)) (string, error) {
	var played report.Results
	p.playScenarios(ctx, &played)
	for _, problem := range played.Errors {
		warn(problem)
	}
	for _, f := range played.Findings {
		warn(f.Rule + ": " + f.Message)
	}
	in := golden.Inferrer{Existing: p.config.Golden}
	for run, err := range p.Runs(ctx, warn) {
		if err != nil {
			return "", err
		}
		in.Add(run)
	}
	why := in.WhyNone()
	if why != "" {
		return "", errors.New("there is no rule to propose: " + why)
	}
	text, _ := in.YAML()
	return text, nil
}
