package main

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/agentkit/agentkit/internal/project"
	"github.com/agentkit/agentkit/report"
)

func reportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "report RESULTS.json…",
		Short: "Merge and render saved results, and post the comment",
		Long: `Merge the results that --json wrote, such as those of all shards, and show or write them in any format.
The exit code is the gate's, as in agentkit test.`,
		Example: "  agentkit report --html report.html results.json\n  agentkit report --comment --base main.json shard-*.json",
	}
	s := &settings{}
	s.addGateFlags(cmd)
	out := addOutputFlags(cmd)
	out.addFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, files []string) error {
		if err := s.check(cmd); err != nil {
			return err
		}
		r, err := readResults(files)
		if err == nil && s.Baseline != "" {
			r.Baseline, err = project.ReadBaseline(s.Baseline)
		}
		if err != nil {
			return err
		}
		if s.MinScore != nil {
			r.MinScore = s.MinScore
		}
		if len(files) > 1 || s.MinScore != nil || s.Baseline != "" { // or else the file says it all
			r.Conclude()
		}
		return out.finish(cmd.Context(), r)
	}
	return cmd
}

func readResults(patterns []string) (*report.Results, error) {
	if len(patterns) == 0 {
		return nil, errors.New("name the results, as in: agentkit report results.json; `agentkit test --json results.json` writes them")
	}
	var parts []*report.Results
	var names []string
	for _, pattern := range patterns {
		files, _ := filepath.Glob(pattern) // not every shell does
		if len(files) == 0 {
			files = []string{pattern}
		}
		for _, file := range files {
			part, err := report.Read(file)
			if err != nil {
				return nil, err
			}
			parts, names = append(parts, part), append(names, filepath.Clean(file))
		}
	}
	return report.Merge(parts, names)
}

func baselineCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "baseline [ID…]",
		Short: "Accept known findings, so that only new ones fail the gate",
		Long: `Run all that agentkit test runs, or read --results, and add the findings with these ids to the baseline.
With no id, all errors are added. Known findings still count in the score.`,
		Example: "  agentkit baseline\n  agentkit baseline 3fa9c1d2 --reason 'fixed upstream in 2.1'\n  agentkit baseline --prune",
	}
	s := &settings{}
	s.addConfigFlag(cmd)
	cmd.Flags().StringVar(&s.Baseline, "baseline", "", "write this `file` instead of .agentkit/baseline.json")
	files := cmd.Flags().StringArray("results", nil, "take the findings from this `file` instead of running (repeatable)")
	reason := cmd.Flags().String("reason", "", "say `why` they are accepted")
	prune := cmd.Flags().Bool("prune", false, "take out the findings that are fixed, and add none but those named")
	cmd.RunE = func(cmd *cobra.Command, ids []string) error {
		s.NewBaseline = true
		p, err := project.Open(s.Flags)
		if err != nil {
			return err
		}
		var r *report.Results
		if len(*files) > 0 {
			r, err = readResults(*files)
		} else {
			r, err = runStages(cmd.Context(), p, p.Configured())
		}
		if err != nil {
			return err
		}
		did, err := p.Accept(r, ids, *reason, *prune)
		if err == nil {
			fmt.Println(did)
		}
		return err
	}
	return cmd
}
