package main

import (
	"encoding/json"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"

	"github.com/agentkit/agentkit/report"
)

const toolguardDir = "internal/bench/testdata/toolguard"

// pythonSpeed sets agentkit against ToolGuard, on one file and one interpreter.
func pythonSpeed(b *bench) {
	bin := b.install(toolguardDir)
	for _, name := range []string{"tools.py", "peer.py"} {
		check(os.WriteFile(filepath.Join(b.dir, name), must(os.ReadFile(filepath.Join(b.root, toolguardDir, name))), 0o600))
	}
	faulty, fixed := []string{"env", "FIXED="}, []string{"env", "FIXED=1"}

	fuzz := func(env []string, cases int) (r report.Results, seconds float64) {
		m := b.measure(slices.Concat(env, []string{
			b.agentkit, "fuzz", "--json", "-", "--read-only", "*", "--cases", fmt.Sprint(cases), "--interpreter", filepath.Join(bin, "python"), "tools.py",
		})...)
		check(json.Unmarshal(m.stdout, &r))
		return r, m.seconds
	}
	flagged := func(env []string) int {
		r, _ := fuzz(env, 100)
		tools := map[string]bool{}
		for _, f := range r.Findings {
			tools[f.Tool] = true
		}
		return len(tools)
	}
	peer := func(env []string) (r struct{ Flagged, Crashed, Rate float64 }) {
		check(json.Unmarshal(b.measure(append(env, filepath.Join(bin, "python"), "peer.py")...).stdout, &r))
		return r
	}

	m := medians(7,
		func() float64 { r, seconds := fuzz(fixed, 10_000); return float64(r.Calls) / seconds },
		func() float64 { return peer(fixed).Rate },
		func() float64 {
			r, seconds := fuzz(fixed, 100)
			if r.Score != 100 || r.Calls < 1000 {
				log.Fatalf("the twin scored %d in %d calls", r.Score, r.Calls)
			}
			return seconds
		},
		func() float64 {
			return b.measure(append(fixed, filepath.Join(bin, "toolguard"), "run", "tools.py")...).seconds
		},
	)
	fmt.Println("| Measure | agentkit | ToolGuard 6.1.1 | Ratio | Goal |\n| --- | --- | --- | --- | --- |")
	fmt.Printf("| Planted faults found, of 10 | %d | %.0f | | |\n", flagged(faulty), peer(faulty).Crashed)
	fmt.Printf("| Correct tools flagged, of 10 | %d | %.0f | | |\n", flagged(fixed), peer(fixed).Flagged)
	fmt.Printf("| Cases per second | %.0f (whole run) | %.0f (warm) | %.2f | at least 2 |\n", m[0], m[1], m[0]/m[1])
	fmt.Printf("| Cold time to a score | %.2f s (1,000 cases) | %.2f s (its default run) | %.2f | under 1 |\n", m[2], m[3], m[2]/m[3])
}
