package project

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/agentkit/agentkit/internal/engine/crash"
	"github.com/agentkit/agentkit/internal/engine/outcome"
	"github.com/agentkit/agentkit/internal/engine/runner"
	"github.com/agentkit/agentkit/internal/project/config"
	"github.com/agentkit/agentkit/internal/project/scaffold"
	"github.com/agentkit/agentkit/internal/target/record"
	"github.com/agentkit/agentkit/internal/text/atomicfile"
	"github.com/agentkit/agentkit/internal/text/inert"
	"github.com/agentkit/agentkit/replay"
	"github.com/agentkit/agentkit/report"
	"github.com/agentkit/agentkit/tool"
	"github.com/agentkit/agentkit/trace"
)

const (
	runsDir = ".agentkit/runs"
	// maxLeadUp is how many earlier calls a recorded crash keeps, for the state it may need.
	maxLeadUp = 20
)

// A Recording says what to record, and where to.
type Recording struct {
	Command []string
	Modules []string // files whose plain functions are tools
	Name    string   // of the run; by default the script's
	Out     string
	// Cassette, if not "", is the file that gets the model's side of the run.
	Cassette string
}

// Record runs an agent, writes its tool calls as a trace and its crashes as failure
// files, and tells w of them. An error that is [record.ErrAgent] leaves both written.
func (p *Project) Record(ctx context.Context, r Recording, w io.Writer) error {
	modules, err := p.toolModules(r.Modules)
	if err != nil {
		return err
	}
	agent := launch{Agent: record.Agent{Command: r.Command, Modules: modules}, secrets: p.secrets(r.Command...)}
	var seen sighting
	if r.Cassette == "" {
		seen, err = agent.run(ctx)
	} else {
		seen, err = p.recordCassette(ctx, agent, r.Cassette)
	}
	failed := err
	switch {
	case failed != nil && !errors.Is(failed, record.ErrAgent):
		return failed
	case len(seen.calls) == 0 && seen.traffic == nil && failed != nil:
		return fmt.Errorf("%v before it called a tool, so nothing was written", failed.Error())
	case len(seen.calls) == 0 && seen.traffic == nil:
		return errors.New("no tool call was seen, so nothing was written; if the tools are plain functions or objects, name their file with --tools, " +
			"or take the calls from the model's traffic with --cassette FILE")
	}

	name := cmp.Or(r.Name, scaffold.TargetName(r.Command))
	out := cmp.Or(r.Out, p.inProject(filepath.Join(runsDir, scaffold.TargetName([]string{name})+".jsonl")))
	runs := seen.runs(name)
	if err := writeRuns(runs, out); err != nil {
		return err
	}
	if r.Out == "" { // unlike their snapshots, runs hold real values
		if err := atomicfile.IgnoreInGit(filepath.Dir(out)); err != nil {
			return err
		}
	}
	for _, f := range p.crashes(seen.calls) {
		path := filepath.Join(p.config.Dir, failuresDir, f.FileName())
		if err := writeFailure(f, path, seen.secrets); err != nil {
			return err
		}
		fmt.Fprintf(w, "✗ %s\n    at       %s\n    replay   %s\n", inert.Line(f.Tool+"  "+f.Message), inert.Line(f.Location), inert.Line(p.commandLine("replay", relative(path))))
	}
	for _, note := range seen.notes {
		fmt.Fprintln(w, inert.Line(note))
	}
	fmt.Fprintf(w, "Recorded %s in %s. Next: %s\n", inert.Count(len(seen.calls), "call"), inert.Count(len(runs), "run"), inert.Line(inert.Command("agentkit", "snapshot", out)))
	return failed
}

// toolModules returns the files whose plain functions are tools: those named, and the configured targets.
func (p *Project) toolModules(named []string) (modules []string, err error) {
	for _, module := range named {
		path, _ := filepath.Abs(module)
		if modules = append(modules, path); !isFile(path) {
			return nil, fmt.Errorf("--tools names %s, which is no file; check the path", module)
		}
	}
	for _, t := range p.config.Targets {
		if resolved, err := t.Resolve(p.config.Dir, os.LookupEnv); err == nil && t.IsModule() && filepath.IsAbs(resolved.Source) {
			modules = append(modules, resolved.Source)
		}
	}
	return modules, nil
}

func writeRuns(runs []*trace.Run, path string) error {
	var text bytes.Buffer
	for _, run := range runs {
		if err := trace.Write(&text, run); err != nil {
			return err
		}
	}
	return atomicfile.Write(path, text.Bytes())
}

// crashes returns a failure for each cause of the bugs among the calls.
func (p *Project) crashes(calls []record.Call) (failures []*replay.Failure) {
	for i, c := range calls {
		if c.Thrown == nil {
			continue
		}
		d, check := crash.Explain(c.Thrown), report.Exception
		if c.Exit || d.Class == "SystemExit" {
			check = report.Exit
		} else if d.Kind != crash.Bug {
			continue
		}
		source := cmp.Or(c.Source, d.File)
		f := &replay.Failure{Target: scaffold.TargetName([]string{source}), Module: p.moduleName(source, "")}
		if k := slices.IndexFunc(p.config.Targets, func(t *config.Target) bool { return loads(t, f.Module) }); k >= 0 {
			f.Target = p.config.Targets[k].Name
		}
		f.Verdict = outcome.Verdict{Tool: c.Tool, Check: check, Message: d.Headline(), Cause: d.Cause(c.Arguments), Location: d.Location()}
		f.ID = report.ID(f.Target, f.Tool, f.Check, f.Cause)
		if slices.ContainsFunc(failures, func(known *replay.Failure) bool { return known.ID == f.ID }) {
			continue
		}
		for k, earlier := range calls[:i+1] {
			if k == i || earlier.Run == c.Run && earlier.Source == c.Source && earlier.Outcome == trace.OK && !earlier.Ended.After(c.Started) {
				f.Calls = append(f.Calls, runner.Step{Call: tool.Call{Tool: earlier.Tool, Arguments: earlier.Arguments}})
			}
		}
		f.Calls = f.Calls[max(0, len(f.Calls)-1-maxLeadUp):]
		failures = append(failures, f)
	}
	return failures
}
