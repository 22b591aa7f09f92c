package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/agentkit/agentkit/internal/text/nearest"
	"github.com/agentkit/agentkit/report"
)

func explainCommand() *cobra.Command {
	var names []string
	for _, check := range report.Checks() {
		names = append(names, string(check))
	}
	return &cobra.Command{
		Use:       "explain [CHECK]",
		Short:     "Say what a check means, or list them all",
		Example:   "  agentkit explain poisoned-state",
		Args:      cobra.MaximumNArgs(1),
		ValidArgs: names,
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				for _, check := range report.Checks() {
					first, _, _ := strings.Cut(check.Meaning(), ". ")
					fmt.Printf("%-20s %s.\n", check, strings.TrimSuffix(first, "."))
				}
				return nil
			}
			name := strings.ToLower(strings.Trim(args[0], "[]"))
			if !slices.Contains(names, name) {
				return fmt.Errorf("there is no check %q; try `%s`", args[0], strings.TrimSpace("agentkit explain "+nearest.Name(name, names)))
			}
			fmt.Print(report.Check(name).Explain())
			return nil
		},
	}
}
