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

	"github.com/agentkit/agentkit/internal/host"
	"github.com/agentkit/agentkit/internal/proc"
	"github.com/agentkit/agentkit/tool"
)

//go:embed all:agentkit_host
var files embed.FS

// A Target runs a module in the project's own interpreter.
type Target struct {
	host.Module
}

// defaults come before the config's variables. A fixed hash seed gives a set the
// same order in every run.
var defaults = []string{
	"PYTHONUNBUFFERED=1", "PYTHONDONTWRITEBYTECODE=1", "PYTHONHASHSEED=0", "PYTHONIOENCODING=utf-8:backslashreplace",
	"FASTMCP_CHECK_FOR_UPDATES=off", "FASTMCP_ENABLE_RICH_LOGGING=false",
}

// Start loads the module in a fresh process.
func (t *Target) Start(ctx context.Context) (tool.Session, error) {
	interpreter, err := t.interpreter()
	if err != nil {
		return nil, err
	}
	spec := t.Spec
	spec.Command = append(slices.Clone(interpreter), filepath.FromSlash(proc.Placeholder+"/../agentkit/agentkit_host/start.py"))
	spec.Env = slices.Concat(defaults, spec.Env)
	spec.Install = func(dir string, _ []string) ([]string, error) { return nil, unpack(dir) }
	s, err := t.Module.Start(ctx, spec)
	if err != nil {
		return nil, err
	}
	return s, nil
}

// unpack writes the host's package into dir.
func unpack(dir string) error {
	return fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		switch to := filepath.Join(dir, name); {
		case err != nil:
			return err
		case entry.Name() == "__pycache__" || name != "." && entry.Name()[0] == '.' && entry.IsDir():
			return fs.SkipDir
		case entry.IsDir():
			return os.MkdirAll(to, 0o700)
		case path.Ext(name) == ".py":
			source, _ := files.ReadFile(name) // it was just listed
			return os.WriteFile(to, source, 0o600)
		}
		return nil
	})
}
