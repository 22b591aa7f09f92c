package main

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/agentkit/agentkit/internal/text/atomicfile"
	"github.com/agentkit/agentkit/trace"
)

func traceCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "trace [FILE…]",
		Short:   "Show the calls in recorded runs",
		Long:    "Show the calls read from recorded runs: files, folders, globs, or - for stdin. Default: traces.files.",
		Example: "  agentkit trace session.jsonl\n  agentkit trace --json - otel.json > runs.jsonl",
	}
	s := &settings{}
	s.addConfigFlag(cmd)
	s.addTraceFlags(cmd)
	native := cmd.Flags().String("json", "", "write the runs in the native format, or the stats, to this `file`, or - for stdout")
	sums := cmd.Flags().Bool("stats", false, "show calls, errors, latency, tokens and cost, by tool and by run")
	cmd.RunE = func(cmd *cobra.Command, files []string) error {
		p, err := s.openFiles(files)
		if err != nil {
			return err
		}
		var buf bytes.Buffer
		stdout := bufio.NewWriter(os.Stdout)
		var w io.Writer = stdout
		toFile := *native != "" && *native != "-"
		if toFile && len(files) == 0 && !p.HasRuns() {
			return fmt.Errorf("--json takes the file to write, and no runs were named; for stdout write: agentkit trace --json - %s", *native)
		}
		if toFile {
			if err := checkNotTrace(*native, files); err != nil {
				return err
			}
			w = &buf
		}
		show := p.Show
		if *sums {
			show = p.Stats
		}
		if err = show(cmd.Context(), w, *native != "", warn); err == nil && toFile {
			err = atomicfile.Write(*native, buf.Bytes())
		}
		return errors.Join(stdout.Flush(), err)
	}
	return cmd
}

// checkNotTrace keeps `--json runs/*.json` from writing over the first of the runs.
func checkNotTrace(path string, files []string) error {
	if len(files) == 0 || !holdsForeignRuns(path) {
		return nil
	}
	return errors.New("--json would overwrite " + path + ", which holds recorded runs; it takes the file to write, or - for stdout")
}

func holdsForeignRuns(path string) bool {
	for run, err := range trace.ReadFiles([]string{path}, trace.Options{Warn: func(string) {}}) {
		return err == nil && run.Format != "native"
	}
	return false
}
