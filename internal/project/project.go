// Package project joins the config, the flags and the files under .agentkit into
// runs. It is what the commands call.
package project

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"time"

	"github.com/agentkit/agentkit/golden"
	"github.com/agentkit/agentkit/internal/config"
	"github.com/agentkit/agentkit/internal/scaffold"
)

// Flags are the settings from the command line. Zero values leave the config's.
type Flags struct {
	Config string

	// A target given on the command line takes the place of the configured ones.
	Command  []string
	Env      []string // KEY=VALUE
	Fixtures string
	Dir      string

	Seed                  *int64
	MinScore              *int
	Cases, Jobs, MaxCalls int
	Timeout, StartTimeout time.Duration
	Tools, ReadOnly       []string
	AllowWrites           bool

	// Files take the place of traces.files.
	Files         []string
	Format, Mode  string
	ErrorPattern  *regexp.Regexp
	Update, Prune bool
}

// A Project is a folder, what is configured there, and the flags of this run.
type Project struct {
	flags  Flags
	config *config.Config
	rules  *golden.Rules
}

// Open reads the config, if there is one to read.
func Open(flags Flags) (*Project, error) {
	wd, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	p := &Project{flags: flags, config: &config.Config{Dir: wd}}
	path := flags.Config
	if path == "" && flags.Command == nil {
		path = relative(config.Find(wd))
	}
	if path != "" {
		if p.config, err = config.Load(path); err != nil {
			return nil, err
		}
	}
	if p.rules, err = golden.Compile(p.config.Golden); err != nil {
		var broken *golden.RuleError
		if errors.As(err, &broken) {
			err = p.config.Errorf(fmt.Sprintf("golden.rules[%d]", broken.Index), "%v", err)
		}
		return nil, err
	}
	if flags.Command == nil {
		if len(flags.Env) > 0 || flags.Fixtures != "" || flags.Dir != "" {
			return nil, errors.New("--env, --fixtures and --dir go with a command after --; for a configured target, set env, fixtures or dir in agentkit.yaml")
		}
		return p, nil
	}
	// The shell has expanded all that was meant to be, so what is left is literal.
	literal := strings.NewReplacer("${scratch}", "${scratch}", "${", "$${")
	t := &config.Target{Name: scaffold.TargetName(flags.Command), Env: map[string]string{}, Fixtures: flags.Fixtures, Dir: flags.Dir}
	for _, word := range flags.Command {
		t.Command = append(t.Command, literal.Replace(word))
	}
	for _, pair := range flags.Env {
		key, value, ok := strings.Cut(pair, "=")
		if !ok || key == "" {
			return nil, fmt.Errorf("--env takes KEY=VALUE, but %q has no such form", key)
		}
		t.Env[key] = value
	}
	p.config.Dir, p.config.Targets = wd, []*config.Target{t}
	return p, nil
}

func (p *Project) seed() int64 {
	return *cmp.Or(p.flags.Seed, p.config.Fuzz.Seed, new(int64(1)))
}

func defaultJobs() int { return min(runtime.GOMAXPROCS(0), 8) }

// relative gives a path from the working directory, where that is no longer.
func relative(path string) string {
	wd, _ := os.Getwd()
	if rel, err := filepath.Rel(wd, path); err == nil && len(rel) <= len(path) {
		return filepath.ToSlash(rel)
	}
	return path
}
