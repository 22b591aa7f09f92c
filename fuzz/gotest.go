package fuzz

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"time"

	"github.com/agentkit/agentkit/internal/engine"
	"github.com/agentkit/agentkit/internal/engine/runner"
	"github.com/agentkit/agentkit/internal/target/host"
	"github.com/agentkit/agentkit/internal/target/proc"
	"github.com/agentkit/agentkit/internal/target/workspace"
	"github.com/agentkit/agentkit/internal/text/atomicfile"
	"github.com/agentkit/agentkit/internal/text/inert"
	"github.com/agentkit/agentkit/replay"
	"github.com/agentkit/agentkit/report"
	"github.com/agentkit/agentkit/tool"
)

const (
	hostVar   = "AGENTKIT_HOST"   // names the call of Test that a child is to serve
	replayVar = "AGENTKIT_REPLAY" // names a failure file to play instead of fuzzing
)

// TB is the part of [testing.TB] that [Test] uses.
type TB interface {
	Helper()
	Name() string
	Context() context.Context
	Errorf(format string, args ...any)
	Logf(format string, args ...any)
}

// Test fuzzes Go functions, and fails t for each error that it finds:
//
//	fuzz.Test(t, tool.Func("refund", shop.Refund), tool.Func("get_order", shop.GetOrder))
//
// The functions run in child processes, so that a hang or an exit is a finding too.
// Each child runs the test again up to this call, which gives it fresh state, and
// then moves to a scratch folder. Failure files go to .agentkit/failures, and those
// in .agentkit/regressions are replayed first.
func Test(t TB, functions ...tool.Function) {
	t.Helper()
	Options{}.Test(t, functions...)
}

// Test is [Test] with options. Passing a function allows it to write.
func (o Options) Test(t TB, functions ...tool.Function) {
	t.Helper()
	key := t.Name()
	for _, f := range functions {
		key += " " + f.Name
	}
	if wanted := os.Getenv(hostVar); wanted == key {
		if err := host.Serve(functions, o.Properties); err != nil {
			fmt.Fprintln(os.Stderr, err)
		}
		os.Exit(0)
	} else if wanted != "" {
		return
	}
	pattern := "^" + strings.ReplaceAll(regexp.QuoteMeta(t.Name()), "/", "$/^") + "$"
	o.Name = cmp.Or(o.Name, t.Name())
	found, err := o.testInWorkspace(t, testBinary{pattern: pattern, key: key})
	if err != nil {
		t.Errorf("agentkit: %v", err)
	}
	found.Conclude()
	for _, f := range found.Findings {
		if failure := found.Failures[f.ID]; failure != nil {
			path := ".agentkit/failures/" + failure.FileName()
			if err := cmp.Or(atomicfile.IgnoreInGit(filepath.Dir(path)), failure.Write(path)); err != nil {
				t.Errorf("agentkit: %v", err)
			}
			f.Replay = replayVar + "=" + inert.Command(path, "go", "test", "-run", pattern)
		}
		text := inert.Line(fmt.Sprintf("%s: %s [%s]", f.Tool, f.Message, f.Check))
		for _, d := range f.Details() {
			text += fmt.Sprintf("\n%-7s %s", d.Label, inert.Line(d.Text))
		}
		if f.Severity == report.Error {
			t.Errorf("%s", text)
		} else {
			t.Logf("warning: %s", text)
		}
	}
	for _, advice := range found.Advice {
		t.Logf("%s", inert.Line(advice))
	}
}

// testInWorkspace keeps the functions away from the package's own files.
func (o Options) testInWorkspace(t TB, binary testBinary) (*Report, error) {
	proc.Sweep()
	folder, err := os.Getwd()
	if err != nil {
		return &Report{}, err
	}
	binary.folder = folder
	binary.workspace, err = workspace.New(workspace.Settings{Folder: folder, Writable: o.Writable})
	if err != nil {
		return &Report{}, err
	}
	target, options := o.target(binary), o.engine()
	target.Workspace = binary.workspace
	options.Protected, options.Exposed = binary.workspace.Blocks(), binary.workspace.Gap
	options.Warn = func(text string) { t.Logf("%s", text) }
	found, err := testRun(t.Context(), target, options)
	return (*Report)(found), errors.Join(err, binary.workspace.Close())
}

func testRun(ctx context.Context, target *runner.Target, o engine.Options) (*engine.Report, error) {
	if path := os.Getenv(replayVar); path != "" {
		f, err := replay.Read(path)
		if err != nil {
			return &engine.Report{}, err
		}
		now, err := f.Again(ctx, target, func(tools []tool.Tool) error { return o.Vet(f, tools) })
		found := &engine.Report{}
		if err == nil && now.State != replay.Fixed {
			found.Findings = append(found.Findings, f.After(now).Finding())
		}
		return found, err
	}
	kept, _ := filepath.Glob(".agentkit/regressions/*.json")
	for _, path := range kept {
		if f, err := replay.Read(path); err != nil {
			return &engine.Report{}, err
		} else if f.Target == target.Name {
			o.Kept = append(o.Kept, f)
		}
	}
	o.Seed, o.Jobs = cmp.Or(o.Seed, 1), cmp.Or(o.Jobs, min(runtime.GOMAXPROCS(0), 8))
	o.AllowWrites, o.Isolated, o.WorkDir = []string{"*"}, true, proc.Placeholder
	found, err := engine.Run(ctx, target, o)
	for _, t := range found.Tools {
		if t.Succeeded > 0 {
			return found, err
		}
	}
	return found, cmp.Or(err, fmt.Errorf("no call to any function succeeded (%s); give arguments that do in Options.Examples", found.Summary()))
}

// A testBinary is the running test as a target.
type testBinary struct {
	pattern, key string
	folder       string
	workspace    *workspace.Workspace
}

func (b testBinary) Start(ctx context.Context) (tool.Session, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	module := host.Module{Settings: host.Settings{Source: "the test", CallDir: proc.Placeholder}, StartTimeout: time.Minute}
	session, err := module.Start(ctx, proc.Spec{
		Command:   []string{self, "-test.run", b.pattern},
		Env:       []string{hostVar + "=" + b.key},
		Dir:       b.folder,
		Workspace: b.workspace,
	}, false)
	if err != nil {
		return nil, err
	}
	return session, nil
}
