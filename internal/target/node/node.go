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
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/agentkit/agentkit/internal/target/host"
	"github.com/agentkit/agentkit/internal/target/proc"
	"github.com/agentkit/agentkit/tool"
)

// Scripts holds the folder js.
//
//go:embed js
var Scripts embed.FS

// quiet keeps the frameworks' own tracing, whose connections would be blocked, from
// being taken for a tool's.
var quiet = []string{
	"OPENAI_AGENTS_DISABLE_TRACING=1", "LANGSMITH_TRACING=false", "LANGSMITH_TRACING_V2=false",
	"LANGCHAIN_TRACING=", "LANGCHAIN_TRACING_V2=false",
}

// A Target runs a module in Node. Its Spec needs a workspace.
type Target struct{ host.Module }

// Start loads the module in a fresh process.
func (t *Target) Start(ctx context.Context) (tool.Session, error) { return t.start(ctx, false) }

// StartMeasured is Start for a session that knows which lines its calls reach.
func (t *Target) StartMeasured(ctx context.Context) (tool.Session, error) { return t.start(ctx, true) }

func (t *Target) start(ctx context.Context, measured bool) (tool.Session, error) {
	spec := t.Spec
	if len(spec.Command) == 0 {
		if _, err := exec.LookPath("node"); err != nil {
			return nil, errors.New("node is not on PATH; install Node.js 20 or later, or name it with --interpreter (interpreter in the config)")
		}
		spec.Command = []string{"node"}
	}
	main := filepath.FromSlash(proc.Placeholder + "/../agentkit/js/host/main.cjs")
	spec.Command = slices.Concat(spec.Command, []string{main, spec.Workspace.Cache(), t.Source, t.Setup})
	spec.Install = func(dir string, _ []string) ([]string, error) { return quiet, os.CopyFS(dir, Scripts) }
	session, err := t.Module.Start(ctx, spec, measured)
	if err != nil {
		return nil, err
	}
	return session, nil
}
