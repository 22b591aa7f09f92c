package main

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/agentkit/agentkit/guard/scan"
	"github.com/agentkit/agentkit/internal/live/filter"
	"github.com/agentkit/agentkit/internal/project"
	"github.com/agentkit/agentkit/internal/text/inert"
)

func scanCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "scan [FILE…]",
		Short: "Look for prompt injection and secrets in text, files or traces",
		Long: `Scan stdin or the files, also inside JSON and base64, and give each a poison score from 0 to 1.
Exits 1 if a rule matches, or if a score reaches --max-poison. It catches blunt attempts only.

Rules: ` + strings.Join(scan.Rules(), ", "),
		Example: "  agentkit scan docs/*.md\n  agentkit scan --strip < page.txt\n  agentkit scan --traces runs/",
	}
	var scanner scan.Scanner
	s, out, weights, f := &settings{}, &verdictForm{}, scan.DefaultWeights(), cmd.Flags()
	s.addConfigFlag(cmd)
	s.addTraceFlags(cmd)
	out.addFlag(cmd)
	f.StringSliceVar(&scanner.Skip, "skip", nil, "leave out the `rules` with these ids")
	traces := f.Bool("traces", false, "read the files, or else traces.files, as recorded runs, and scan each call")
	strip := f.Bool("strip", false, "print the text without what the rules match")
	limit := f.Float64("max-poison", 0.5, "fail on a `score` of this or more")
	f.Func("weight", "set a sign's weight, as `SIGN=0.5`: injection, exfiltration, links, mixed_scripts or size (repeatable)", func(text string) error {
		name, number, _ := strings.Cut(text, "=")
		field := map[string]*float64{
			"injection": &weights.Injection, "exfiltration": &weights.Exfiltration, "links": &weights.Links, "mixed_scripts": &weights.MixedScripts, "size": &weights.Size,
		}[strings.ToLower(name)]
		weight, err := strconv.ParseFloat(number, 64)
		if field == nil || err != nil || !(weight >= 0 && weight <= 1) {
			return errors.New("give a sign and a weight from 0 to 1, as in links=0.5")
		}
		*field = weight
		return nil
	})
	cmd.MarkFlagsMutuallyExclusive("strip", "traces")
	cmd.MarkFlagsMutuallyExclusive("strip", "json")
	cmd.RunE = func(cmd *cobra.Command, files []string) (verdict error) {
		if err := scanner.Valid(); err != nil {
			return err
		}
		if *traces {
			s.SkipRules = scanner.Skip
			p, err := s.openFiles(files)
			if err != nil {
				return err
			}
			reports := addOutputFlags(&cobra.Command{})
			if out.asJSON {
				reports.files[0].path = "-"
			}
			return reports.run(cmd, p, project.Stages{Scan: true})
		}
		if len(files) == 0 {
			files = []string{"-"}
		}
		for _, file := range files {
			input, err := readInput([]string{file})
			if err != nil {
				return err
			}
			if *strip {
				fmt.Print(scanner.Strip(string(input)))
				continue
			}
			found := filter.Scan(scanner, string(input), weights)
			found.OK = found.OK && found.Poison < *limit
			if err := out.print(struct {
				File string `json:"file"`
				filter.Scanned
			}{file, found}, found.OK, describeScan(file, found)); err != nil {
				verdict = err
			}
		}
		return verdict
	}
	return cmd
}

func describeScan(file string, found filter.Scanned) string {
	if file == "-" {
		file = "stdin"
	}
	var b strings.Builder
	for _, h := range found.Hits {
		place := fmt.Sprintf("%s:%d", file, h.Line)
		if h.Place != "" {
			place = fmt.Sprintf("%s, %s, line %d", file, h.Place, h.Line)
		}
		fmt.Fprintf(&b, "✗ %s\n    %s\n", inert.Line(fmt.Sprintf("%s  %s [%s]", place, h.Excerpt, h.Rule)), h.Advice)
	}
	return b.String() + inert.Line(fmt.Sprintf("%s: %s · poison score %.2f", file, inert.Count(len(found.Hits), "hit"), found.Poison))
}
