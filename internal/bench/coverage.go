package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/agentkit/agentkit/report"
)

// coverageCost times whole runs on correct tools, with coverage and without.
func coverageCost(b *bench) {
	sdk := filepath.Join(b.root, "testdata/sdk")
	targets := []struct {
		name  string
		words []string
	}{
		{"Python module", []string{filepath.Join(b.root, "internal/bench/testdata/mutants/library.py")}},
		{"Node module", []string{"--env", "FIXED=1", filepath.Join(sdk, "agents-node/planted-plain.mjs")}},
		{"Python stdio server", []string{"--", filepath.Join(sdk, "python/.venv/bin/python"), filepath.Join(sdk, "python/mcp_server.py"), "--fixed"}},
		{"Node stdio server", []string{"--", "node", filepath.Join(sdk, "node/typescript.mjs"), "--fixed"}},
	}
	fmt.Println("| Target | With coverage | Without | Ratio (goal: 2) | Lines reached |\n| --- | --- | --- | --- | --- |")
	for _, target := range targets {
		var measured report.Results
		m := medians(3,
			func() float64 {
				measured = b.inFreshFolder().fuzz(true, target.words...)
				return measured.Seconds
			},
			func() float64 { return b.inFreshFolder().fuzz(false, target.words...).Seconds },
		)
		reached, lines := measured.Coverage.Count()
		fmt.Printf("| %s | %.1f s | %.1f s | %.2f | %d of %d |\n", target.name, m[0], m[1], m[0]/m[1], reached, lines)
	}
}

// inFreshFolder returns a bench whose runs replay the failures of no other.
func (b *bench) inFreshFolder() *bench {
	fresh := *b
	fresh.dir = must(os.MkdirTemp(b.dir, "scratch"))
	return &fresh
}

func (b *bench) fuzz(coverage bool, target ...string) (results report.Results) {
	command := slices.Concat([]string{b.agentkit, "fuzz", fmt.Sprintf("--no-coverage=%t", !coverage), "--allow-writes", "--json", "-"}, target)
	check(json.Unmarshal(b.measure(command...).stdout, &results))
	return results
}
