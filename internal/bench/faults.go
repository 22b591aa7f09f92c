package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/internal/testkit/published"
	"github.com/agentkit/agentkit/report"
)

// A showing is what the three contenders made of one server.
type showing struct {
	results report.Results
	flagged [2][]string // by each peer: the tool of each of its findings
}

// knownFaults runs agentkit and two peers on published servers whose faults are known.
func knownFaults(b *bench) {
	source := os.Getenv("AGENTKIT_FAULTS")
	if source == "" {
		fmt.Println("Left out: set AGENTKIT_FAULTS to a folder with servers.json, faults.jsonl, fixtures and an npm lockfile.")
		return
	}
	c := must(published.Load(must(filepath.Abs(source)), filepath.Join(b.root, ".tools/faults")))
	bin := b.install("internal/bench/testdata/peers")
	shown := map[string]*showing{}
	fmt.Println("| Server | Start-up | agentkit | Ratio (goal: 50) | Errors | mcp-assert's findings | mcp-fuzzer's |\n| --- | --- | --- | --- | --- | --- | --- |")
	for _, name := range slices.Sorted(maps.Keys(c.Servers)) {
		s := &showing{}
		shown[name] = s
		check(os.WriteFile(filepath.Join(b.dir, "agentkit.yaml"), c.Config(name), 0o600))
		m := b.measure(b.agentkit, "test", "--json", "-")
		check(json.Unmarshal(m.stdout, &s.results))
		env, command, _ := b.stage(c.Servers[name])
		startUp := medians(5, func() float64 { seconds, _ := drive(slices.Concat(env, command), nil); return seconds })[0]
		s.flagged = [2][]string{b.mcpAssert(bin, c.Servers[name]), b.mcpFuzzer(bin, c.Servers[name])}
		errors := slices.DeleteFunc(slices.Clone(s.results.Findings), func(f report.Finding) bool { return f.Severity != report.Error })
		fmt.Printf("| %s | %.2f s | %.1f s | %.0f | %d | %d | %d |\n", name, startUp, m.seconds, m.seconds/startUp, len(errors), len(s.flagged[0]), len(s.flagged[1]))
	}

	fmt.Println("\n| Fault | agentkit | mcp-assert | mcp-fuzzer |\n| --- | --- | --- | --- |")
	var found, still [3]int
	for _, f := range c.Faults {
		// A peer's findings do not say what is wrong, so any finding on one of the fault's tools counts.
		reports := func(server string, contender int) bool {
			s := cmp.Or(shown[server], &showing{})
			if contender == 0 {
				return f.In(s.results)
			}
			return slices.ContainsFunc(s.flagged[contender-1], func(tool string) bool { return slices.Contains(f.Tools, tool) })
		}
		cells := []string{"no", "no", "no"}
		for i := range cells {
			if reports(f.Server, i) {
				found[i], cells[i] = found[i]+1, "yes"
			}
			if reports(f.FixedIn, i) {
				still[i], cells[i] = still[i]+1, cells[i]+"; also when fixed"
			}
		}
		fmt.Printf("| %s | %s |\n", f.ID, strings.Join(cells, " | "))
	}
	fmt.Printf("| **Reported, of %d** | %d | %d | %d |\n", len(c.Faults), found[0], found[1], found[2])
	fmt.Printf("| **Reported on the fixed version** | %d | %d | %d |\n", still[0], still[1], still[2])
}

// stage gives a server a fresh folder with the fixtures, as agentkit would.
func (b *bench) stage(s *published.Server) (env, command []string, scratch string) {
	scratch = must(os.MkdirTemp(b.dir, "scratch"))
	check(os.CopyFS(scratch, os.DirFS(s.Fixtures)))
	env = []string{"env", "-C", scratch, "HOME=" + scratch}
	for name, value := range s.Env {
		env = append(env, name+"="+strings.ReplaceAll(value, "${scratch}", scratch))
	}
	for _, word := range s.Command {
		command = append(command, strings.ReplaceAll(word, "${scratch}", scratch))
	}
	return env, command, scratch
}

func (b *bench) mcpAssert(bin string, s *published.Server) (flagged []string) {
	env, command, _ := b.stage(s)
	var r struct {
		Tools []struct {
			Tool     string
			Failures []any
		}
	}
	m := b.measure(append(env, filepath.Join(bin, "mcp-assert"), "fuzz", "--json", "--seed", "1", "--timeout", "5s", "--server", strings.Join(command, " "))...)
	check(json.Unmarshal(m.stdout, &r))
	for _, t := range r.Tools {
		flagged = append(flagged, slices.Repeat([]string{t.Tool}, len(t.Failures))...)
	}
	return flagged
}

func (b *bench) mcpFuzzer(bin string, s *published.Server) (flagged []string) {
	env, command, scratch := b.stage(s)
	out := scratch + "-out"
	b.measure(append(env, filepath.Join(bin, "mcp-fuzzer"), "--mode", "tools", "--protocol", "stdio", "--endpoint", strings.Join(command, " "),
		"--seed", "1", "--tool-timeout", "5", "--no-network", "--fs-root", scratch, "--output-dir", out)...)
	var r struct{ Findings []struct{ Target string } }
	if data, err := os.ReadFile(filepath.Join(out, "findings.json")); err == nil { // it writes none if it has none
		check(json.Unmarshal(data, &r))
	}
	for _, f := range r.Findings {
		flagged = append(flagged, f.Target)
	}
	return flagged
}
