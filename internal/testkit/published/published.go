// Package published reads a collection of published MCP servers with their known
// faults, for the tests and the benchmark. The collection is a folder with
// servers.json, faults.jsonl, fixtures and an npm lockfile.
package published

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/report"
)

// A Collection is the installed servers, and their faults that a general check can find.
type Collection struct {
	Servers map[string]*Server
	Faults  []Fault
}

// A Server is a target as agentkit.yaml has it.
type Server struct {
	Command     []string          `json:"command"`
	Env         map[string]string `json:"env"`
	Fixtures    string            `json:"fixtures"`
	AllowWrites bool              `json:"allow_writes"`
}

// A Fault is one line of faults.jsonl.
type Fault struct {
	ID, Server string
	Kind       report.Check
	Tools      []string
	Calls      []json.RawMessage
	FixedIn    string `json:"fixed_in"`
	Check      string `json:"general_check"`
}

// Races reports whether the fault takes parallel calls.
func (f Fault) Races() bool {
	return slices.ContainsFunc(f.Calls, func(call json.RawMessage) bool { return call[0] == '[' })
}

// In reports whether the results have the fault: its check, on one of its tools.
func (f Fault) In(r report.Results) bool {
	return slices.ContainsFunc(r.Findings, func(found report.Finding) bool {
		onTool := slices.ContainsFunc(found.Tools(), func(name string) bool { return slices.Contains(f.Tools, name) })
		sameKind := found.Check == f.Kind && strings.Contains(found.Message, "parallel calls") == f.Races()
		return onTool && sameKind && (found.Check != report.Schema || found.Severity == report.Error)
	})
}

// Config returns an agentkit.yaml with nothing but the server's command, the fixtures and allow_writes.
func (c *Collection) Config(name string) []byte {
	config, _ := json.Marshal(map[string]any{"targets": map[string]any{name: c.Servers[name]}})
	return config
}

// Load reads the collection in source, and installs its servers in dir unless it has already. Both are absolute.
func Load(source, dir string) (*Collection, error) {
	var errs []error
	read := func(name string) []byte {
		data, err := os.ReadFile(filepath.Join(source, name))
		errs = append(errs, err)
		return data
	}
	c := &Collection{}
	errs = append(errs, json.Unmarshal(read("servers.json"), &c.Servers))
	for line := range bytes.Lines(read("faults.jsonl")) {
		var f Fault
		if errs = append(errs, json.Unmarshal(line, &f)); f.Check != "" {
			c.Faults = append(c.Faults, f)
		}
	}
	for _, s := range c.Servers {
		s.Fixtures, s.AllowWrites = filepath.Join(source, "fixtures"), true
		for i, word := range s.Command {
			if strings.HasPrefix(word, "node_modules/") {
				s.Command[i] = filepath.Join(dir, word)
			}
		}
	}
	lock, manifest, stamp := read("package-lock.json"), read("package.json"), filepath.Join(dir, "node_modules", ".pins")
	if have, _ := os.ReadFile(stamp); errors.Join(errs...) != nil || bytes.Equal(have, lock) {
		return c, errors.Join(errs...)
	}
	err := errors.Join(os.MkdirAll(dir, 0o755), os.WriteFile(filepath.Join(dir, "package.json"), manifest, 0o644), os.WriteFile(filepath.Join(dir, "package-lock.json"), lock, 0o644))
	if err != nil {
		return nil, err
	}
	if out, err := exec.Command("npm", "ci", "--prefix", dir, "--ignore-scripts", "--no-audit", "--no-fund").CombinedOutput(); err != nil {
		return nil, fmt.Errorf("npm ci: %w\n%s", err, out)
	}
	return c, os.WriteFile(stamp, lock, 0o644)
}
