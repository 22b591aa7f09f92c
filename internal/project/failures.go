package project

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/fuzz"
	"github.com/agentkit/agentkit/internal/atomicfile"
	"github.com/agentkit/agentkit/internal/config"
	"github.com/agentkit/agentkit/internal/inert"
	"github.com/agentkit/agentkit/internal/redact"
	"github.com/agentkit/agentkit/internal/safety"
	"github.com/agentkit/agentkit/replay"
	"github.com/agentkit/agentkit/report"
)

const (
	failuresDir    = ".agentkit/failures"
	regressionsDir = ".agentkit/regressions"
)

// A saved is a failure and its file.
type saved struct {
	*replay.Failure
	path string
}

// save writes a file for each new failure, and tells each finding where its file is.
func (p *Project) save(t *target, found *fuzz.Report, kept []saved) error {
	dir := filepath.Join(p.config.Dir, failuresDir)
	for i := range found.Findings {
		finding := &found.Findings[i]
		f := found.Failures[finding.ID]
		if f == nil {
			continue
		}
		path := filepath.Join(dir, f.FileName())
		if k := slices.IndexFunc(kept, func(s saved) bool { return s.Failure == f }); k >= 0 {
			path = kept[k].path
		} else {
			f.Message, f.Cause, f.When = t.secrets.String(f.Message), t.secrets.String(f.Cause), t.secrets.String(f.When)
			for j := range f.Calls {
				f.Calls[j].Arguments = concealJSON(f.Calls[j].Arguments, t.secrets)
				for k, given := range f.Calls[j].Gave {
					f.Calls[j].Gave[k].Value = concealJSON(given.Value, t.secrets)
				}
			}
			if err := errors.Join(atomicfile.Write(filepath.Join(dir, ".gitignore"), []byte("*\n")), f.Write(path)); err != nil {
				return fmt.Errorf("cannot save a failure: %w", err)
			}
		}
		finding.Failure = relative(path)
		finding.Replay = p.commandLine("replay", finding.Failure)
	}
	return nil
}

// commandLine returns an agentkit command for the same target, ready to paste. A
// secret in it becomes a variable of the shell.
func (p *Project) commandLine(words ...string) string {
	words = append([]string{"agentkit"}, words...)
	add := func(flag, value string) {
		if value != "" {
			words = append(words, flag, value)
		}
	}
	add("-c", p.flags.Config)
	if p.flags.StartTimeout > 0 {
		add("--start-timeout", p.flags.StartTimeout.String())
	}
	if p.flags.Command == nil {
		return inert.Command(words...)
	}
	for _, pair := range p.flags.Env {
		if key, value, _ := strings.Cut(pair, "="); redact.SecretName(key) && !strings.Contains(value, "${") {
			pair = key + "=${" + key + "}"
		}
		add("--env", pair)
	}
	add("--fixtures", p.flags.Fixtures)
	add("--dir", p.flags.Dir)
	quoted := make([]string, len(p.flags.Command))
	for i, word := range p.flags.Command {
		quoted[i] = inert.Command(word)
	}
	for _, secret := range redact.Arguments(p.flags.Command) {
		quoted[secret.Index] = `"${` + strings.ToUpper(strings.Join(safety.Words(secret.Name), "_")) + `}"`
		if lead := strings.TrimSuffix(p.flags.Command[secret.Index], secret.Value); lead != "" {
			quoted[secret.Index] = inert.Command(lead) + quoted[secret.Index]
		}
	}
	return inert.Command(words...) + " -- " + strings.Join(quoted, " ")
}

// regressions reads the kept failures, by target.
func (p *Project) regressions(results *report.Results) (map[string][]saved, error) {
	dir := filepath.Join(p.config.Dir, regressionsDir)
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	kept := map[string][]saved{}
	for _, entry := range entries {
		if !strings.EqualFold(filepath.Ext(entry.Name()), ".json") {
			continue
		}
		path := filepath.Join(dir, entry.Name())
		f, err := replay.Read(relative(path))
		if err != nil {
			return nil, err
		}
		t, err := p.targetOf(f)
		if err != nil {
			results.Advice = append(results.Advice, fmt.Sprintf("the regression %s was not replayed: %v", relative(path), err))
			continue
		}
		if f.Target != t.Name && !f.SDK {
			f.ID = report.ID(t.Name, f.Tool, f.Check, f.Cause) // as the fuzzer would name it here
		}
		f.Target = t.Name
		kept[t.Name] = append(kept[t.Name], saved{f, path})
	}
	return kept, nil
}

// targetOf picks the local target that a failure is for: the one with its name,
// or the only one.
func (p *Project) targetOf(f *replay.Failure) (*config.Target, error) {
	targets := p.config.Targets
	i := slices.IndexFunc(targets, func(t *config.Target) bool { return t.Name == f.Target })
	switch {
	case i >= 0:
		return targets[i], nil
	case len(targets) == 1:
		return targets[0], nil
	case len(targets) == 0:
		return nil, fmt.Errorf("a failure file does not say how to start its server (%q); put the command after --, or run this beside an agentkit.yaml that has it", f.Target)
	}
	return nil, fmt.Errorf("%s has no target %q; correct \"target\" in the file, or put the server's command after --", p.config.Path, f.Target)
}

// Keep makes a failure file a regression test, and returns its new path.
func (p *Project) Keep(path string) (string, error) {
	f, err := replay.Read(path)
	if err != nil {
		return "", err
	}
	kept := filepath.Join(p.config.Dir, regressionsDir, f.FileName())
	from, _ := os.Stat(path)
	if to, err := os.Stat(kept); err == nil && os.SameFile(from, to) {
		return relative(kept), nil
	}
	if err := f.Write(kept); err != nil {
		return "", err
	}
	return relative(kept), os.Remove(path)
}
