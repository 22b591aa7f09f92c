package project

import (
	"cmp"
	"os"
	"slices"
	"time"

	"github.com/agentkit/agentkit/fuzz"
	"github.com/agentkit/agentkit/internal/config"
	"github.com/agentkit/agentkit/internal/glob"
	"github.com/agentkit/agentkit/internal/mcp"
	"github.com/agentkit/agentkit/internal/proc"
	"github.com/agentkit/agentkit/internal/redact"
	"github.com/agentkit/agentkit/replay"
)

const defaultStartTimeout = 20 * time.Second

// A target is a configured target made ready to run.
type target struct {
	rig     *replay.Rig
	options fuzz.Options
	secrets *redact.Redactor
}

// prepare joins a target's settings with the config's and the flags. A flag beats
// the config, except for the settings of a single tool.
func (p *Project) prepare(t *config.Target) (*target, error) {
	resolved, err := t.Resolve(p.config.Dir, os.LookupEnv)
	if err != nil {
		return nil, err
	}
	spec := proc.Spec{Command: resolved.Command, Env: resolved.Env, Dir: resolved.Dir, Fixtures: resolved.Fixtures}
	// The first rule that sets a value gives it.
	rule := func(name string) (merged config.ToolRule) {
		for _, r := range t.Tools {
			if glob.Match(r.Glob, name) {
				merged.Timeout, merged.Skip = cmp.Or(merged.Timeout, r.Timeout), merged.Skip || r.Skip
				merged.Cases, merged.MaxCalls = cmp.Or(merged.Cases, r.Cases), cmp.Or(merged.MaxCalls, r.MaxCalls)
			}
		}
		return merged
	}
	out := &target{
		secrets: redact.New(resolved.Secrets),
		rig: &replay.Rig{
			Name:         t.Name,
			Target:       &mcp.Stdio{Spec: spec, StartTimeout: cmp.Or(p.flags.StartTimeout, t.StartTimeout, defaultStartTimeout)},
			Vars:         resolved.Vars,
			ErrorPattern: t.ErrorPattern,
			Timeout: func(name string) time.Duration {
				return cmp.Or(rule(name).Timeout, p.flags.Timeout, t.Timeout, p.config.Fuzz.Timeout)
			},
		},
		options: fuzz.Options{
			Seed:        p.seed(),
			Cases:       cmp.Or(p.flags.Cases, p.config.Fuzz.Cases),
			Jobs:        cmp.Or(p.flags.Jobs, p.config.Fuzz.Jobs, defaultJobs()),
			Only:        p.flags.Tools,
			AllowWrites: t.AllowWrites,
			ReadOnly:    slices.Concat(t.ReadOnly, p.flags.ReadOnly),
			Examples:    resolved.Examples,
			MaxCalls:    cmp.Or(p.flags.MaxCalls, t.MaxCalls),
			Isolated:    spec.UsesScratch(),
			WorkDir:     resolved.Dir,
			Limits: func(name string) fuzz.Limits {
				r := rule(name)
				return fuzz.Limits{Cases: r.Cases, MaxCalls: r.MaxCalls, Skip: r.Skip}
			},
		},
	}
	if p.flags.AllowWrites {
		out.options.AllowWrites = []string{"*"}
	}
	return out, nil
}
