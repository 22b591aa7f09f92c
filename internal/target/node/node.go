// Package node makes the tools in a JavaScript or TypeScript module a [tool.Target],
// and records the calls that a Node agent makes.
//
// The scripts in js are CommonJS: on Node 20 nothing else can be loaded ahead of
// an agent without changing how the agent itself is loaded.
package node

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"

	"github.com/agentkit/agentkit/internal/target/host"
	"github.com/agentkit/agentkit/internal/target/proc"
	"github.com/agentkit/agentkit/tool"
)

//go:embed js
var scripts embed.FS

// quiet keeps the frameworks' own tracing, whose connections would be blocked, from
// being taken for a tool's.
var quiet = []string{
	"OPENAI_AGENTS_DISABLE_TRACING=1", "LANGSMITH_TRACING=false", "LANGSMITH_TRACING_V2=false",
	"LANGCHAIN_TRACING=", "LANGCHAIN_TRACING_V2=false",
}

// A Target runs a module in Node.
type Target struct {
	host.Module

	mu    sync.Mutex
	cache string // the folder of compiled code that its processes share
}

// Start loads the module in a fresh process.
func (t *Target) Start(ctx context.Context) (tool.Session, error) {
	spec := t.Spec
	if len(spec.Command) == 0 {
		if _, err := exec.LookPath("node"); err != nil {
			return nil, errors.New("node is not on PATH; install Node.js 20 or later, or name it with --interpreter (interpreter in the config)")
		}
		spec.Command = []string{"node"}
	}
	cache, err := t.cacheFolder()
	if err != nil {
		return nil, err
	}
	main := filepath.FromSlash(proc.Placeholder + "/../agentkit/js/host/main.cjs")
	spec.Command = slices.Concat(spec.Command, []string{main, cache, t.Source, t.Setup})
	spec.Install = func(dir string, _ []string) ([]string, error) { return quiet, os.CopyFS(dir, scripts) }
	session, err := t.Module.Start(ctx, spec)
	if err != nil {
		return nil, err
	}
	return session, nil
}

func (t *Target) cacheFolder() (string, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.cache == "" {
		dir, err := os.MkdirTemp("", "agentkit-node-")
		if err == nil {
			t.cache, err = filepath.Abs(dir)
		}
		if err != nil {
			return "", fmt.Errorf("cannot make a folder for Node's compile cache: %w", err)
		}
	}
	return t.cache, nil
}

// Close removes what the target's processes have shared.
func (t *Target) Close() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	cache := t.cache
	t.cache = ""
	return os.RemoveAll(cache)
}
