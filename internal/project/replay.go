package project

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/agentkit/agentkit/internal/engine/judge"
	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/internal/target/proc"
	"github.com/agentkit/agentkit/internal/text/inert"
	"github.com/agentkit/agentkit/replay"
	"github.com/agentkit/agentkit/report"
	"github.com/agentkit/agentkit/tool"
)

// Replay plays a failure file on the local target, tells w what happened, and adds
// it to results.
func (p *Project) Replay(ctx context.Context, path string, w io.Writer, results *report.Results) (_ replay.State, err error) {
	f, err := replay.Read(path)
	if err != nil {
		return "", err
	}
	path = replay.Name(path)
	configured, err := p.targetOf(f)
	if err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	if p.flags.Debug && configured.Python == "" {
		return "", fmt.Errorf("--debug works for Python modules, and %s is none; leave it out", configured.Name)
	}
	t, err := p.prepare(configured)
	if err != nil {
		return "", err
	}
	if recorded, err := time.ParseDuration(f.Timeout); err == nil {
		own := t.rig.Timeout
		t.rig.Timeout = func(name string) time.Duration { return cmp.Or(own(name), min(recorded, time.Minute)) }
	}
	state, take, err := f.Again(ctx, t.rig, func(tools []tool.Tool) error { return p.vet(t, f, tools) })
	if err == nil && p.flags.Debug && state != replay.Fixed {
		defer func() { err = errors.Join(err, debug(ctx, t, f, take.Fault, w), t.close()) }()
	} else if err = errors.Join(err, t.close()); err != nil {
		return "", errors.New(t.secrets.String(path + ": " + err.Error()))
	}

	row := report.Tool{Target: t.rig.Name, Name: cmp.Or(f.Tool, "(server)"), Status: report.Passed, Calls: len(take.Outcomes), Succeeded: 1}
	part := report.Results{Calls: row.Calls}
	if !slices.ContainsFunc(results.Tools, func(o report.Tool) bool { return o.Target == row.Target && o.Name == row.Name }) {
		part.Tools = append(part.Tools, row)
	}
	if state != replay.Fixed {
		now := *f
		now.Target, now.Verdict = t.rig.Name, take.Fault
		part.Findings = append(part.Findings, now.Finding())
		part.Findings[0].Failure = path
	}
	conceal(&part, t.secrets)
	results.Add(&part)
	_, err = io.WriteString(w, inert.Text(t.secrets.String(transcript(path, f, state, take))))
	return state, err
}

// debug plays the failure once more, and hands the terminal to the debugger.
func debug(ctx context.Context, t *target, f *replay.Failure, fault judge.Verdict, w io.Writer) error {
	in, err := t.rig.Open(ctx, fault)
	if err != nil {
		return err
	}
	take, err := in.Play(ctx, f.Calls, fault, judge.Haste{Prompt: true})
	debugger, ok := in.Session.(interface {
		Debug(context.Context, io.Reader, io.Writer) error
	})
	switch {
	case err != nil:
	case !ok || !take.Shown || take.Outcomes[len(take.Outcomes)-1].Thrown == nil:
		_, err = fmt.Fprintln(w, "No exception was raised, so there is no place for the debugger to stop.")
	default:
		err = debugger.Debug(ctx, os.Stdin, w)
	}
	return errors.Join(err, in.Close())
}

// vet refuses a file that this target cannot play, or must not.
func (p *Project) vet(t *target, f *replay.Failure, tools []tool.Tool) error {
	for i, step := range f.Steps() {
		if !slices.ContainsFunc(tools, func(t tool.Tool) bool { return t.Name == step.Tool }) {
			return fmt.Errorf("call %d is to %q, which %s does not have; check that this is the right server", i+1, step.Tool, t.rig.Name)
		}
		if t.options.Limits(step.Tool).Skip {
			return fmt.Errorf("call %d is to %s, which has skip set in the config; take that out to replay the file", i+1, step.Tool)
		}
	}
	if p.flags.AllowWrites {
		return nil
	}
	return t.options.Vet(f, tools)
}

func transcript(path string, f *replay.Failure, state replay.State, take judge.Take) string {
	var b strings.Builder
	line := func(label, text string) { fmt.Fprintf(&b, "    %-9s %s\n", label, inert.Line(inert.Cut(text, 600))) }
	describe := func(v judge.Verdict) string { return fmt.Sprintf("%s [%s]", v.Message, v.Check) }
	mark := "✗"
	if state == replay.Fixed {
		mark = "✓"
	}
	fmt.Fprintf(&b, "%s %s  %s (%s)\n", mark, inert.Line(f.Finding().Subject()), state, inert.Line(path))
	now := "nothing went wrong"
	for i, step := range f.Calls {
		label := fmt.Sprint("call ", i+1)
		if step.Parallel {
			label += " &"
		}
		line(label, step.Tool+" "+jsonval.BriefArguments(step.Arguments))
		if i < len(take.Outcomes) {
			o := take.Outcomes[i]
			now = strings.TrimSuffix(fmt.Sprintf("%s: %s", o.Status, inert.Cut(strings.Join(strings.Fields(o.Text), " "), 200)), ": ")
			if i < len(f.Calls)-1 {
				line("", "→ "+now)
			}
		}
	}
	for _, d := range f.Finding().Evidence {
		line(d.Label, d.Text)
	}
	line("recorded", describe(f.Verdict))
	if state != replay.Fixed {
		now = describe(take.Fault)
	}
	if line("now", now); take.Fault.Location != "" {
		line("at", take.Fault.Location)
	}
	if strings.TrimSpace(take.Stderr) != "" {
		b.WriteString("    stderr\n    " + strings.ReplaceAll(proc.Tail(take.Stderr), "\n", "\n    ") + "\n")
	}
	return b.String()
}
