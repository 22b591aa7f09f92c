package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/agentkit/agentkit/internal/project"
	"github.com/agentkit/agentkit/internal/text/atomicfile"
	"github.com/agentkit/agentkit/report"
	"github.com/agentkit/agentkit/report/badge"
	"github.com/agentkit/agentkit/report/html"
	"github.com/agentkit/agentkit/report/junit"
	"github.com/agentkit/agentkit/report/lcov"
	"github.com/agentkit/agentkit/report/markdown"
	"github.com/agentkit/agentkit/report/sarif"
	"github.com/agentkit/agentkit/report/terminal"
)

// An output is a format that a flag of the same name writes to a file.
type output struct {
	flag, about string
	write       func(io.Writer, *report.Results) error
	timelines   project.TimelineSize // if it shows the recorded runs
	path        string
}

// outputs are all the places where results go.
type outputs struct {
	files []*output
	*publisher
}

func addOutputFlags(cmd *cobra.Command) outputs {
	all := outputs{publisher: &publisher{}, files: []*output{
		{flag: "json", about: "the results as JSON", write: report.Write, timelines: project.TimelineSize{Calls: 25_000, Bytes: 1 << 20}},
		{flag: "junit", about: "JUnit XML", write: junit.Write},
		{flag: "markdown", about: "the comment's Markdown", write: markdown.Write},
		{flag: "html", about: "a self-contained HTML report", write: html.Write, timelines: project.TimelineSize{Calls: 200_000, Bytes: 8 << 20}},
		{flag: "sarif", about: "SARIF for code scanning", write: sarif.Write},
		{flag: "lcov", about: "the lines that fuzzing reached, as LCOV,", write: writeLCOV},
		{flag: "badge", about: "the score as an SVG badge", write: badge.Write},
	}}
	for _, o := range all.files {
		cmd.Flags().StringVar(&o.path, o.flag, "", "write "+o.about+" to this `file`, or - for stdout")
	}
	cmd.PreRunE = func(*cobra.Command, []string) error { return errors.Join(all.check(), all.prepare()) }
	return all
}

// writeLCOV also says why the file has no lines, if it has none.
func writeLCOV(w io.Writer, r *report.Results) error {
	_, lines := r.Coverage.Count()
	if r.Coverage == nil {
		warn("--lcov has no lines: nothing was fuzzed, or coverage is turned off")
	} else if lines == 0 {
		for _, target := range r.Coverage.Unmeasured {
			warn("--lcov has no lines: " + target.String())
		}
	}
	return lcov.Write(w, r)
}

func (all outputs) check() error {
	taken := map[string]string{}
	for _, o := range all.files {
		if strings.HasPrefix(o.path, "--") {
			return fmt.Errorf("--%s takes a file, or - for stdout", o.flag)
		}
		if other := taken[o.path]; other != "" && o.path != "" && o.path != os.DevNull {
			return fmt.Errorf("--%s and --%s both write to %s; give each its own file", other, o.flag, o.path)
		}
		taken[o.path] = o.flag
		if o.path == "" || o.path == "-" {
			continue
		}
		if err := atomicfile.Check(o.path); err != nil {
			return fmt.Errorf("--%s: %w; name a file that can be written", o.flag, err)
		}
	}
	return nil
}

// screen is where text for a person goes: stdout, unless a report has taken that.
func (all outputs) screen() *os.File {
	for _, o := range all.files {
		if o.path == "-" {
			return os.Stderr
		}
	}
	return os.Stdout
}

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) && os.Getenv("TERM") != "dumb" }

// write writes each report that was asked for, even if another fails.
func (all outputs) write(r *report.Results) error {
	var errs []error
	for _, o := range all.files {
		if o.path == "" {
			continue
		}
		fill := func(w io.Writer) error {
			buffered := bufio.NewWriterSize(w, 64<<10)
			err := o.write(buffered, r)
			return cmp.Or(err, buffered.Flush())
		}
		var err error
		if o.path == "-" {
			err = fill(os.Stdout)
		} else {
			err = atomicfile.Stream(o.path, fill)
		}
		if err != nil {
			errs = append(errs, fmt.Errorf("--%s: %w", o.flag, err))
		}
	}
	return errors.Join(errs...)
}

func runStages(ctx context.Context, p *project.Project, stages project.Stages) (*report.Results, error) {
	stages.Warn = warn
	if stages.Fuzz {
		var stop func()
		stages.Progress, stop = showProgress()
		defer stop()
	}
	return p.Run(ctx, stages)
}

// run runs the stages and reports on them.
func (all outputs) run(cmd *cobra.Command, p *project.Project, stages project.Stages) error {
	if (all.wanted || all.basePath != "") && p.Sharded() {
		return errors.New("a shard has only part of the results; give --comment and --base to the `agentkit report` that merges them")
	}
	for _, o := range all.files {
		if o.path != "" && o.timelines.Calls > stages.Timelines.Calls {
			stages.Timelines = o.timelines
		}
	}
	results, err := runStages(cmd.Context(), p, stages)
	if err != nil {
		return err
	}
	return all.finish(cmd.Context(), results)
}

// finish shows and writes the results, and returns the error that gives the exit code.
func (all outputs) finish(ctx context.Context, r *report.Results) error {
	if all.base != nil {
		r.CompareWith(all.base)
	}
	var errs []error
	if len(r.Errors) == 0 || r.Tested() > 0 || len(r.Findings)+len(r.Advice) > 0 {
		screen := all.screen()
		errs = append(errs, terminal.Write(screen, r, isTerminal(screen) && os.Getenv("NO_COLOR") == ""))
	}
	for _, text := range r.Errors {
		errs = append(errs, errors.New(text))
	}
	errs = append(errs, all.write(r)) // first, so that a slow API cannot cost the files
	all.publish(ctx, r, all.screen())
	if err := errors.Join(errs...); err != nil {
		return err
	}
	if !r.Passed {
		return errGate
	}
	return nil
}
