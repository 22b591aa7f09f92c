// Package python makes the tools in a Python file or module a [tool.Target].
package python

import (
	"context"
	"embed"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sync"

	"github.com/agentkit/agentkit/internal/target/host"
	"github.com/agentkit/agentkit/internal/target/proc"
	"github.com/agentkit/agentkit/tool"
)

// Files holds the host's package.
//
//go:embed all:agentkit_host
var Files embed.FS

// A Target runs a module in the project's own interpreter. Close it after use.
type Target struct {
	host.Module

	mu    sync.Mutex
	tried bool // to start a fork server
	forks *ForkServer
}

// defaults come before the config's variables. A fixed hash seed gives a set the
// same order in every run. A Crew opens a database as it is made, by default in the home folder.
var defaults = []string{
	"PYTHONDONTWRITEBYTECODE=1", "PYTHONHASHSEED=0", "PYTHONIOENCODING=utf-8:backslashreplace",
	"CREWAI_STORAGE_DIR=" + filepath.FromSlash(proc.Placeholder+"/../crewai"),
}

// Start loads the module in a fresh process.
func (t *Target) Start(ctx context.Context) (tool.Session, error) { return t.start(ctx, false) }

// StartMeasured is Start for a session that knows which lines its calls reach.
func (t *Target) StartMeasured(ctx context.Context) (tool.Session, error) { return t.start(ctx, true) }

func (t *Target) start(ctx context.Context, measured bool) (tool.Session, error) {
	spec, err := t.spec(ctx)
	if err != nil {
		return nil, err
	}
	s, err := t.Module.Start(ctx, spec, measured)
	if err != nil {
		return nil, err
	}
	return s, nil
}

// spec says how to start one host: as a fork if that is possible, or else cold.
func (t *Target) spec(ctx context.Context) (proc.Spec, error) {
	spec := t.Spec
	interpreter, err := t.interpreter()
	if err != nil {
		return spec, err
	}
	spec.Command = slices.Concat(interpreter, []string{filepath.FromSlash(proc.Placeholder + "/../agentkit/agentkit_host/start.py")})
	spec.Env = slices.Concat(proc.Quiet, defaults, spec.Env)
	spec.Install = func(dir string, _ []string) ([]string, error) { return nil, Unpack(dir) }

	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.tried && mayFork(t.Spec.Command, t.Spec.Env) {
		t.tried, t.forks = true, startForks(ctx, spec, "{}", t.StartTimeout)
	}
	if client := t.forks.Client(); client != nil {
		spec.Command, spec.Install = client, nil
	}
	return spec, nil
}

// Close stops what the target's instances share.
func (t *Target) Close() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	forks := t.forks
	t.tried, t.forks = false, nil
	return forks.Close()
}

// Unpack writes the host's package into dir.
func Unpack(dir string) error {
	return fs.WalkDir(Files, ".", func(name string, entry fs.DirEntry, err error) error {
		switch to := filepath.Join(dir, name); {
		case err != nil:
			return err
		case entry.Name() == "__pycache__":
			return fs.SkipDir
		case entry.IsDir():
			return os.MkdirAll(to, 0o700)
		case path.Ext(name) == ".py":
			source, _ := Files.ReadFile(name) // it was just listed
			return os.WriteFile(to, source, 0o600)
		}
		return nil
	})
}
