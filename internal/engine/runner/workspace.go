package runner

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/agentkit/agentkit/internal/engine/crash"
	"github.com/agentkit/agentkit/internal/engine/outcome"
	"github.com/agentkit/agentkit/internal/engine/state"
	"github.com/agentkit/agentkit/internal/target/workspace"
	"github.com/agentkit/agentkit/internal/text/inert"
	"github.com/agentkit/agentkit/report"
	"github.com/agentkit/agentkit/tool"
)

// realResult returns a result with real paths in place of those of a copy, which differ
// from run to run.
func realResult(r tool.Result, w *workspace.Workspace) tool.Result {
	r.Text, r.Stderr, r.Noise, r.Structured = w.Real(r.Text), w.Real(r.Stderr), w.Real(r.Noise), w.RealJSON(r.Structured)
	if r.Thrown != nil {
		thrown := *r.Thrown
		thrown.Message, thrown.File = w.Real(thrown.Message), w.Real(thrown.File)
		r.Thrown = &thrown
	}
	return r
}

func realTool(t tool.Tool, w *workspace.Workspace) tool.Tool {
	t.Description, t.InputSchema, t.OutputSchema = w.Real(t.Description), w.RealJSON(t.InputSchema), w.RealJSON(t.OutputSchema)
	return t
}

// BlockedWrite returns set-up advice if a text tells of a write that was blocked, and
// otherwise "".
func (t *Target) BlockedWrite(text string) string {
	if !t.Workspace.Blocks() {
		return ""
	}
	line := crash.DeniedAccess(text)
	if line == "" {
		return ""
	}
	return fmt.Sprintf("a write outside ${scratch} and the working folder seems to have been blocked (%s). %s",
		inert.Cut(inert.Squeeze(line), 300), t.Workspace.Advice())
}

// excuseBlocked blames the surroundings for a call that failed on a blocked write.
func (t *Target) excuseBlocked(o *outcome.Outcome) {
	if o.Succeeded() && len(o.Faults) == 0 {
		return
	}
	said := o.Text
	if o.Thrown != nil {
		said += "\n" + o.Thrown.Message
	} else if o.Status == tool.Exited || o.Doubt != "" {
		said += "\n" + o.Stderr // the answer has no cause
	}
	advice := t.BlockedWrite(said)
	if advice == "" {
		return
	}
	if o.Succeeded() {
		o.Status = tool.Error
	}
	o.Missing, o.Doubt = advice, ""
	o.Faults = slices.DeleteFunc(o.Faults, func(v outcome.Verdict) bool { return v.Check != report.StdoutNoise })
}

// explainStart adds advice to the error of a start that a blocked write has ended.
func (t *Target) explainStart(err error) error {
	text := t.Workspace.Real(err.Error())
	if advice := t.BlockedWrite(text); advice != "" {
		text += "\nAs it started, " + advice
	}
	if text == err.Error() {
		return err
	}
	return errors.New(text)
}

// readFiles looks at all the files that the live instance is known to use, and at what it holds in memory.
func (r *Runner) readFiles(ctx context.Context) (files state.State, complete bool) {
	files, complete = state.ReadFiles(r.in.Scratch(), r.in.copy.Places()...)
	for _, held := range r.held(ctx, false) {
		files = append(files, held.View(r.in.Scratch()))
	}
	for _, v := range files {
		v.Text = r.Target.Workspace.Real(v.Text)
	}
	return files, complete
}

// WatchChanged makes later looks include the files that the live instance has changed in its
// copy of the working folder. It returns an earlier look with those files as they were then.
func (r *Runner) WatchChanged(earlier state.State) state.State {
	if r.in == nil {
		return earlier
	}
	known := len(r.Target.Workspace.Watched())
	shown, _ := state.ReadFiles("", r.in.copy.Originals()...)
	r.in.copy.Learn()
	if len(r.Target.Workspace.Watched()) == known {
		return earlier
	}
	all, _ := state.ReadFiles("", r.in.copy.Originals()...)
	added := all.Where(func(v *state.View) bool { return shown.Counterpart(v) == nil })
	return slices.Concat(earlier.Files(), added, earlier.Reads())
}
