package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/agentkit/agentkit/internal/project/scaffold"
	"github.com/agentkit/agentkit/internal/text/atomicfile"
	"github.com/agentkit/agentkit/internal/text/inert"
)

func initCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "init [-- COMMAND…]",
		Short: "Write a short agentkit.yaml",
		Long: `Write a short agentkit.yaml for the server that COMMAND starts, or else for the servers in
.mcp.json, .cursor/mcp.json and .vscode/mcp.json and the project's tool files, which are read and not run.
Recorded runs in the project are listed too, with the snapshot mode effects if their trials differ.`,
		Example: "  agentkit init -- node server.js",
		Args: func(cmd *cobra.Command, args []string) error {
			if own, _ := splitAtDash(cmd, args); len(own) > 0 {
				return fmt.Errorf("put the server's command after --, as in: agentkit init -- %s …", own[0])
			}
			return nil
		},
	}
	force := cmd.Flags().Bool("force", false, "replace an agentkit.yaml that exists")
	cmd.RunE = func(_ *cobra.Command, command []string) error {
		const path = "agentkit.yaml"
		for _, existing := range []string{path, "agentkit.yml"} {
			if _, err := os.Stat(existing); err == nil && !*force {
				return fmt.Errorf("%s exists already; edit it, or pass --force to replace it", existing)
			}
		}
		dir, err := os.Getwd()
		if err != nil {
			return err
		}
		text, notes, err := scaffold.Config(dir, command)
		if err == nil {
			err = atomicfile.Write(path, text)
		}
		if err != nil {
			return err
		}
		for _, note := range notes {
			fmt.Println("Note:", inert.Line(note))
		}
		fmt.Println("Wrote " + path + ". Next: agentkit test")
		return nil
	}
	return cmd
}
