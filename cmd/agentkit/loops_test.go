package main

import (
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/agentkit/agentkit/internal/target/host"
	"github.com/agentkit/agentkit/internal/target/node"
	"github.com/agentkit/agentkit/internal/target/proc"
	"github.com/agentkit/agentkit/internal/target/python"
	copies "github.com/agentkit/agentkit/internal/target/workspace"
	"github.com/agentkit/agentkit/tool"
)

// A loopCall is a call, and what became of it in a framework's real loop.
type loopCall struct {
	tool.Call
	Read  string // by the model
	Ended string // the class of the exception that ended the run
}

// TestAdaptersAgreeWithLoops holds each adapter to its framework. Each file runs the real loop as
// it is imported, and the same process then gets the same calls from agentkit.
func TestAdaptersAgreeWithLoops(t *testing.T) {
	needSDKs(t)
	t.Parallel()
	// ends names the tools whose run ends on "bug". docs/frameworks.md says the same.
	for _, c := range []struct{ file, venv, ends string }{
		{"loops/loop_adk.py", "frameworks", "default passed_on"},
		{"loops/loop_pydantic_ai.py", "frameworks", "default failed no_retries"},
		{"loops/loop_autogen.py", "frameworks", ""},
		{"loops/loop_smolagents.py", "frameworks", ""},
		{"loops/loop_llama_index.py", "frameworks", ""},
		{"loops/loop_crewai.py", "frameworks", "strict"},
		{"loops/loop_langgraph.py", "agents-python", "default tool_handles middleware async_middleware node"},
		{"loops/loop_openai_agents.py", "agents-python", "unhandled some_handled by_hand"},
		{"agents-node/loop-vercel.mjs", "", "approval notified converted"},
		{"legacy-node/loop-vercel4.mjs", "", "plain"},
		{"agents-node/loop-langgraph.mjs", "", "unhandled"},
		{"agents-node/loop-openai.mjs", "", "unhandled some_handled typed"},
	} {
		t.Run(filepath.Base(c.file), func(t *testing.T) {
			t.Parallel()
			session := startModule(t, fixture(t, c.file), c.venv)
			var ends []string
			for _, call := range loopCalls(t, session.Stderr()) {
				r := session.Send(t.Context(), call.Call)(t.Context(), time.Minute)
				if !agrees(r, call) {
					t.Errorf("%s %s: the loop ended on %q, or its model read %q; the adapter has %+v, %+v",
						call.Tool, call.Arguments, call.Ended, call.Read, r, r.Thrown)
				}
				if call.Ended != "" && strings.Contains(string(call.Arguments), "bug") {
					ends = append(ends, call.Tool)
				}
			}
			if !slices.Equal(ends, words(c.ends)) {
				t.Errorf("a bug ends the run in %q, want %q", ends, c.ends)
			}
		})
	}
}

func agrees(r tool.Result, call loopCall) bool {
	endsRun := r.Thrown != nil && r.Thrown.EndsRun != ""
	switch {
	case endsRun || r.Malformed != "":
		return call.Ended != ""
	case call.Ended != "" || r.Missing != "":
		return false
	case r.Status == tool.OK:
		return strings.Contains(call.Read, r.Text) || strings.Contains(call.Read, "<object object")
	}
	return !strings.Contains(strings.ToLower(call.Read), "shipped")
}

func loopCalls(t *testing.T, log string) (calls []loopCall) {
	t.Helper()
	_, report, _ := strings.Cut(log, "\nloop: ")
	err := json.NewDecoder(strings.NewReader(report)).Decode(&calls)
	if err != nil || len(calls) == 0 {
		t.Fatalf("the loop reported no calls (%v):\n%s", err, log)
	}
	return calls
}

// startModule loads a Python file in one of the pinned environments, or else a JavaScript file.
func startModule(t *testing.T, source, environment string) tool.Session {
	t.Helper()
	home := t.TempDir()
	w, err := copies.New(copies.Settings{Folder: home})
	must(t, err)
	t.Cleanup(func() { must(t, w.Close()) })
	module := host.Module{
		Settings:     host.Settings{Source: source, Home: home},
		Spec:         proc.Spec{Dir: home, Workspace: w, Env: []string{"AGENTKIT_FORK=0"}},
		StartTimeout: 5 * time.Minute,
	}
	var target tool.Target = &node.Target{Module: module}
	if environment != "" {
		module.Spec.Command = []string{venv(t, environment)}
		target = &python.Target{Module: module}
	}
	if closer, ok := target.(io.Closer); ok {
		t.Cleanup(func() { must(t, closer.Close()) })
	}
	session, err := target.Start(t.Context())
	must(t, err)
	t.Cleanup(func() { must(t, session.Close()) })
	return session
}

func TestEndsRunNeedsTheAgent(t *testing.T) {
	w := pythonProject(t, map[string]string{"agent.py": `import re
from pydantic_ai import Agent, Tool
agent = Agent("test")

@agent.tool_plain
def search(pattern: str) -> bool:
    return bool(re.search(pattern, "tea"))

@agent.tool_plain
def brew(strong: bool = False) -> str:
    if strong:
        raise ValueError("too strong")
    return "tea"

@Tool
def bare(pattern: str) -> bool:
    return bool(re.match(pattern, "jam"))
`})
	r := w.results(fails, "fuzz", "--read-only", "*", "--cases", "60", "--interpreter", venv(t, "frameworks"), "agent.py")
	var found []string
	for _, f := range r.Findings {
		found = append(found, fmt.Sprint(f.Tool, " ", f.Check, " ", f.Severity, " ", strings.Contains(f.Fix, "ModelRetry")))
	}
	slices.Sort(found)
	want := []string{"bare uncaught warning false", "brew ends-run warning true", "search ends-run error true"}
	if !slices.Equal(found, want) {
		t.Errorf("got %q, want %q", found, want)
	}
}
