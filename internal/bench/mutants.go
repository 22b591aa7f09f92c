package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/agentkit/agentkit/report"
)

// A mutantSet is what the Python package in the mutants folder generated from one seed.
type mutantSet struct {
	Operators []struct {
		Name  string
		Sites int
	}
	Originals []struct{ Module, File string }
	Mutants   []mutant
}

// A mutant is a correct module with one planted fault.
type mutant struct {
	Module, File       string
	Function, Operator string // Function is the name before scrambling
	Line               int    // in the original module
	Source             string // of that line
	Difference         string // a call that the original answers differently; "" if none was seen

	findings   []report.Finding // those that count as finding the fault
	foundBlind bool             // it is also found without coverage
}

// plantedFaults measures how many mutants agentkit finds, and whether it flags their originals.
func plantedFaults(b *bench) {
	seed := cmp.Or(os.Getenv("AGENTKIT_SEED"), "1")
	count := cmp.Or(os.Getenv("AGENTKIT_MUTANTS"), "60")
	hidden := cmp.Or(os.Getenv("AGENTKIT_HIDDEN"), "30")
	folder := must(filepath.Abs(cmp.Or(os.Getenv("AGENTKIT_KEEP"), b.dir)))
	set := b.generateMutants(folder, seed, count, hidden)

	originals := map[string]report.Results{}
	for _, original := range set.Originals {
		originals[original.Module] = b.fuzzModule(original.File, true)
	}
	var runs errgroup.Group
	runs.SetLimit(runtime.GOMAXPROCS(0))
	for i, m := range set.Mutants {
		if m.Difference != "" {
			runs.Go(func() error {
				set.Mutants[i].findings = newFindings(b.fuzzModule(m.File, true), originals[m.Module])
				set.Mutants[i].foundBlind = len(newFindings(b.fuzzModule(m.File, false), originals[m.Module])) > 0
				return nil
			})
		}
	}
	check(runs.Wait())

	fmt.Printf("Seed %s. The goal is to find 85%% of the mutants that behave differently, and to flag no original.\n\n", seed)
	set.printTable()
	set.printFlagged(originals)
	set.printMissed()
}

// generateMutants writes the modules to a folder, and their description to mutants.json beside them.
func (b *bench) generateMutants(folder, seed, count, hidden string) mutantSet {
	cmd := exec.Command("python3", "-B", "-m", "mutants", "--seed", seed, "--count", count, "--hidden", hidden, folder)
	cmd.Dir = filepath.Join(b.root, "internal/bench")
	cmd.Stderr = os.Stderr
	description := must(cmd.Output())
	check(os.WriteFile(filepath.Join(folder, "mutants.json"), description, 0o600))
	var set mutantSet
	check(json.Unmarshal(description, &set))
	return set
}

// fuzzModule runs agentkit on a copy of the file. It leaves the results with coverage beside the file.
func (b *bench) fuzzModule(file string, coverage bool) report.Results {
	scratch := b.inFreshFolder()
	name := filepath.Base(file)
	check(os.WriteFile(filepath.Join(scratch.dir, name), must(os.ReadFile(file)), 0o600))
	results := scratch.fuzz(coverage, name)
	if coverage {
		check(os.WriteFile(filepath.Join(filepath.Dir(file), "results.json"), must(json.Marshal(results)), 0o600))
	}
	return results
}

// newFindings returns a mutant's findings about behaviour, less those where the original fails the same check on the same tool.
func newFindings(mutated, original report.Results) []report.Finding {
	var findings []report.Finding
	for _, f := range mutated.Findings {
		if f.Check == "unproven" || f.Check == "schema" {
			continue
		}
		inOriginal := slices.ContainsFunc(original.Findings, func(other report.Finding) bool {
			return other.Tool == f.Tool && other.Check == f.Check
		})
		if !inOriginal {
			findings = append(findings, f)
		}
	}
	return findings
}

func (s mutantSet) printTable() {
	fmt.Println("| Operator | Sites | Mutants | Behave differently | Found | Found as an error | Found without coverage |\n| --- | --- | --- | --- | --- | --- | --- |")
	allSites := 0
	for _, operator := range s.Operators {
		mutants := slices.DeleteFunc(slices.Clone(s.Mutants), func(m mutant) bool { return m.Operator != operator.Name })
		printMutantRow(operator.Name, operator.Sites, mutants)
		allSites += operator.Sites
	}
	printMutantRow("**Total**", allSites, s.Mutants)
}

func printMutantRow(label string, sites int, mutants []mutant) {
	var different, found, asError, blind int
	for _, m := range mutants {
		if m.Difference != "" {
			different++
		}
		if m.foundBlind {
			blind++
		}
		if len(m.findings) > 0 {
			found++
		}
		if slices.ContainsFunc(m.findings, func(f report.Finding) bool { return f.Severity == report.Error }) {
			asError++
		}
	}
	share := func(n int) string {
		if different == 0 {
			return "0"
		}
		return fmt.Sprintf("%d (%d%%)", n, 100*n/different) // rounded down, so that 84.6 does not meet the goal
	}
	fmt.Printf("| %s | %d | %d | %d | %s | %d | %s |\n", label, sites, len(mutants), different, share(found), asError, share(blind))
}

func (s mutantSet) printFlagged(originals map[string]report.Results) {
	var lines []string
	for _, original := range s.Originals {
		results := originals[original.Module]
		if len(results.Findings) == 0 && results.Score == 100 {
			continue
		}
		line := fmt.Sprintf("- %s: score %d", original.Module, results.Score)
		for _, f := range results.Findings {
			line += fmt.Sprintf(", %s on %s", f.Check, f.Tool)
		}
		lines = append(lines, line)
	}
	printList(fmt.Sprintf("Originals flagged: %d of %d", len(lines), len(s.Originals)), lines)
}

func (s mutantSet) printMissed() {
	var lines []string
	for _, m := range s.Mutants {
		if m.Difference == "" || len(m.findings) > 0 {
			continue
		}
		folder := filepath.Base(filepath.Dir(m.File))
		line := fmt.Sprintf("- %s: %s, %s, %s.py:%d `%s`", folder, m.Function, m.Operator, m.Module, m.Line, m.Source)
		lines = append(lines, line)
	}
	printList(fmt.Sprintf("Mutants missed: %d", len(lines)), lines)
}

func printList(heading string, lines []string) {
	fmt.Printf("\n%s\n", heading)
	if len(lines) > 0 {
		fmt.Printf("\n%s\n", strings.Join(lines, "\n"))
	}
}
