package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/agentkit/agentkit/internal/atomicfile"
	"github.com/agentkit/agentkit/internal/project"
	"github.com/agentkit/agentkit/report"
	"github.com/agentkit/agentkit/report/junit"
	"github.com/agentkit/agentkit/report/terminal"
)

// An output is a format that a flag of the same name writes to a file.
type output struct {
	flag, about string
	write       func(io.Writer, *report.Results) error
	path        string
}

type outputs []*output

func addOutputFlags(cmd *cobra.Command) outputs {
	all := outputs{
		{flag: "json", about: "the results as JSON", write: writeJSON},
		{flag: "junit", about: "JUnit XML", write: junit.Write},
	}
	for _, o := range all {
		cmd.Flags().StringVar(&o.path, o.flag, "", "write "+o.about+" to this `file`, or - for stdout")
	}
	cmd.PreRunE = func(*cobra.Command, []string) error { return all.check() }
	return all
}

func (all outputs) check() error {
	taken := map[string]string{}
	for _, o := range all {
		if strings.HasPrefix(o.path, "--") {
			return fmt.Errorf("--%s takes a file, or - for stdout", o.flag)
		}
		if other := taken[o.path]; other != "" && o.path != "" && o.path != os.DevNull {
			return fmt.Errorf("--%s and --%s both write to %s; give each its own file", other, o.flag, o.path)
		}
		taken[o.path] = o.flag
	}
	return nil
}

func writeJSON(w io.Writer, r *report.Results) error {
	enc := json.NewEncoder(w)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", "  ")
	return enc.Encode(r)
}

// screen is where text for a person goes: stdout, unless a report has taken that.
func (all outputs) screen() *os.File {
	for _, o := range all {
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
	for _, o := range all {
		if o.path == "" {
			continue
		}
		var buf bytes.Buffer
		err := o.write(&buf, r)
		if err == nil && o.path == "-" {
			_, err = buf.WriteTo(os.Stdout)
		} else if err == nil {
			err = atomicfile.Write(o.path, buf.Bytes())
		}
		if err != nil {
			errs = append(errs, fmt.Errorf("--%s: %w", o.flag, err))
		}
	}
	return errors.Join(errs...)
}

// run runs the stages and reports on them.
func (all outputs) run(cmd *cobra.Command, p *project.Project, stages project.Stages) error {
	stop := func() {}
	if stages.Fuzz {
		stages.Progress, stop = showProgress()
	}
	results, err := p.Run(cmd.Context(), stages)
	if stop(); err != nil {
		return err
	}
	return all.finish(results)
}

// finish shows and writes the results, and returns the error that gives the exit code.
func (all outputs) finish(r *report.Results) error {
	var errs []error
	if len(r.Errors) == 0 || r.Tested() > 0 || len(r.Findings)+len(r.Advice) > 0 {
		screen := all.screen()
		errs = append(errs, terminal.Write(screen, r, isTerminal(screen) && os.Getenv("NO_COLOR") == ""))
	}
	for _, text := range r.Errors {
		errs = append(errs, errors.New(text))
	}
	if err := errors.Join(append(errs, all.write(r))...); err != nil {
		return err
	}
	if !r.Passed {
		return errGate
	}
	return nil
}
