package main

import (
	"bytes"
	"encoding/json"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/agentkit/agentkit/report"
)

// A knownFault is one line of faults.jsonl.
type knownFault struct {
	ID, Server string
	Kind       report.Check
	Tools      []string
	AlsoOn     []string `json:"also_on"`
	FixedIn    string   `json:"fixed_in"`
}

func TestPublishedServers(t *testing.T) {
	source := os.Getenv("AGENTKIT_FAULTS")
	if source == "" {
		t.Skip("needs AGENTKIT_FAULTS: a folder with servers.json, faults.jsonl, fixtures and an npm lockfile")
	}
	source = absolute(t, source)
	installed := installPublished(t, source)
	faults := readFaults(t, filepath.Join(source, "faults.jsonl"))
	var servers map[string]struct {
		Command []string
		Env     map[string]string
	}
	readJSON(t, filepath.Join(source, "servers.json"), &servers)

	var ran, tools, reached int
	for _, name := range slices.Sorted(maps.Keys(servers)) {
		t.Run(name, func(t *testing.T) {
			ran++
			server := servers[name]
			for i, word := range server.Command {
				if strings.HasPrefix(word, "node_modules/") {
					server.Command[i] = filepath.Join(installed, word)
				}
			}
			config, err := json.Marshal(map[string]any{"targets": map[string]any{name: map[string]any{
				"command": server.Command, "env": server.Env, "fixtures": filepath.Join(source, "fixtures"), "allow_writes": true,
			}}})
			must(t, err)
			w := newWorkspace(t)
			w.write("agentkit.yaml", string(config))
			r := w.results([]int{0, exitGate}, "test")
			for _, row := range r.Tools {
				if tools++; row.Succeeded > 0 {
					reached++
				}
			}
			for _, fault := range faults {
				found := slices.DeleteFunc(slices.Clone(fault.Tools), func(tool string) bool {
					return !slices.ContainsFunc(r.Findings, func(f report.Finding) bool { return f.Tool == tool && f.Check == fault.Kind })
				})
				if (fault.Server == name || slices.Contains(fault.AlsoOn, name)) && len(found) < len(fault.Tools) {
					t.Errorf("%s was found in %q, want %q", fault.ID, found, fault.Tools)
				}
				if fault.FixedIn == name && len(found) > 0 {
					t.Errorf("%s is fixed here, but was reported in %q", fault.ID, found)
				}
			}
			w.replayAll(r, "still fails")
		})
	}
	t.Logf("%d of %d tools had a successful call", reached, tools)
	// The share is of all servers: on some, a fault keeps several tools from ever succeeding.
	if ran == len(servers) && (tools == 0 || reached*10 < tools*9) {
		t.Error("want a successful call to at least 90% of the tools")
	}
}

// readFaults returns the faults of the kinds that agentkit checks for.
func readFaults(t *testing.T, path string) []knownFault {
	data, err := os.ReadFile(path)
	must(t, err)
	var faults []knownFault
	for lines := json.NewDecoder(bytes.NewReader(data)); lines.More(); {
		var fault knownFault
		must(t, lines.Decode(&fault))
		if slices.Contains([]report.Check{report.Exception, report.BadOutput, report.Schema}, fault.Kind) {
			faults = append(faults, fault)
		}
	}
	if len(faults) == 0 {
		t.Fatalf("%s has no fault to look for", path)
	}
	return faults
}

// installPublished installs a copy of the pinned servers, unless it has already.
func installPublished(t *testing.T, source string) string {
	dir := absolute(t, "../../.tools/faults")
	stamp := filepath.Join(dir, "node_modules", ".pins")
	lock, err := os.ReadFile(filepath.Join(source, "package-lock.json"))
	must(t, err)
	if have, _ := os.ReadFile(stamp); bytes.Equal(have, lock) {
		return dir
	}
	manifest, err := os.ReadFile(filepath.Join(source, "package.json"))
	must(t, err)
	must(t, os.MkdirAll(dir, 0o755))
	must(t, os.WriteFile(filepath.Join(dir, "package.json"), manifest, 0o644))
	must(t, os.WriteFile(filepath.Join(dir, "package-lock.json"), lock, 0o644))
	cmd := exec.Command("npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund")
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("npm ci: %v\n%s", err, out)
	}
	must(t, os.WriteFile(stamp, lock, 0o644))
	return dir
}
