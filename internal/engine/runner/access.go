package runner

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/agentkit/agentkit/internal/engine/outcome"
	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/tool"
)

const (
	// maxAccessReads is how many reads are repeated to see whether the credentials still work.
	maxAccessReads = 12
	// maxLockouts is how many restarts one tool may cost by locking the run out.
	maxLockouts = 3
)

// A Lockout is a loss of access: a read that had succeeded was denied.
type Lockout struct {
	Read, Answer string
	// After is the last write that succeeded before that. Its Tool is "" if there was none.
	After    tool.Call
	Restored bool // by a restart, or by the reset command
}

func (l Lockout) String() string {
	lost := fmt.Sprintf("%s had worked, and then answered %s", l.Read, l.Answer)
	if l.After.Tool == "" {
		return "the credentials stopped working during the run: " + lost
	}
	return fmt.Sprintf("the run lost its access after the call %s %s: %s", l.After.Tool, jsonval.BriefArguments(l.After.Arguments), lost)
}

// access follows whether a target's credentials still work. The zero value is ready.
type access struct {
	mu       sync.Mutex
	reads    []tool.Call     // that have succeeded, and name nothing that a write could remove
	refusals map[string]bool // by tool and form
	lockouts []Lockout
}

// Lockouts lists the losses of access so far. Only the last can be one that was not restored.
func (t *Target) Lockouts() []Lockout {
	t.access.mu.Lock()
	defer t.access.mu.Unlock()
	return slices.Clone(t.access.lockouts)
}

// withholds says why a call is not sent again, or returns "".
func (t *Target) withholds(call tool.Call) (reason string) {
	count := 0
	for _, l := range t.Lockouts() {
		if l.After.Tool != call.Tool {
			continue
		}
		count++
		if count == maxLockouts {
			return fmt.Sprintf("it was not called again after it had locked the run out %d times", maxLockouts)
		}
		if slices.Equal(l.After.Arguments, call.Arguments) {
			return "a call that had locked the run out was not sent again"
		}
	}
	return ""
}

// note takes in an outcome, and returns the reads to repeat if it casts doubt on the credentials.
func (a *access) note(in *instance, step Step, o outcome.Outcome) []tool.Call {
	a.mu.Lock()
	defer a.mu.Unlock()
	if n := len(a.lockouts); n > 0 && !a.lockouts[n-1].Restored {
		return nil
	}
	switch {
	case o.Succeeded() && in.onlyReads(step.Tool):
		a.addRead(in.tools[step.Tool], step.Call)
	case o.Succeeded():
		in.lastWrite = step.Call
	case o.Denied || o.RefusedOnPurpose():
		// A service may also answer 400 or 404 to a user whom it no longer knows.
		form := step.Tool + " " + o.Form()
		isNew, hasWritten := !a.refusals[form], in.lastWrite.Tool != ""
		if a.refusals == nil {
			a.refusals = map[string]bool{}
		}
		a.refusals[form] = true
		isSuspect := isNew && hasWritten
		if o.Denied {
			isSuspect = isNew || hasWritten
		}
		if isSuspect {
			return slices.Clone(a.reads)
		}
	}
	return nil
}

func (a *access) addRead(t tool.Tool, call tool.Call) {
	isKnown := slices.ContainsFunc(a.reads, func(read tool.Call) bool { return read.Tool == call.Tool })
	if isKnown || len(a.reads) == maxAccessReads {
		return
	}
	input, _ := jsonval.Decode(t.InputSchema) // a broken one requires nothing
	_, requires := jsonval.Get(input, jsonval.Path{"required", "0"})
	if !requires {
		a.reads = append(a.reads, call)
	}
}

// keepsAccess reports whether the instance is still of use after an outcome. If the credentials
// have stopped working, it stops the instance and tries whether a new one accepts them.
func (r *Runner) keepsAccess(ctx context.Context, step Step, o outcome.Outcome) bool {
	if !r.Target.Authenticated {
		return true
	}
	reads := r.Target.access.note(r.in, step, o)
	for _, read := range reads {
		again := r.in.ask(ctx, read)
		if again.Denied {
			r.recoverFrom(ctx, read, Lockout{Read: read.Tool, Answer: again.Summary(), After: r.in.lastWrite})
			return false
		}
		if again.Lost() {
			_ = r.Close() // Err has it
			return false
		}
	}
	if reads != nil {
		r.in.lastWrite = tool.Call{}
	}
	return true
}

func (r *Runner) recoverFrom(ctx context.Context, read tool.Call, l Lockout) {
	r.in.spent = true
	if r.restart(ctx) {
		l.Restored = r.in.ask(ctx, read).Succeeded()
		_ = r.Close() // Err has it
	}
	r.Target.access.mu.Lock()
	defer r.Target.access.mu.Unlock()
	r.Target.access.lockouts = append(r.Target.access.lockouts, l)
}

// ask makes a call that is no part of any case.
func (in *instance) ask(ctx context.Context, call tool.Call) outcome.Outcome {
	batch := in.begin(ctx, Step{Call: call})
	if batch == nil {
		return outcome.Outcome{}
	}
	return in.finish(ctx, batch[0], in.target.Limit(call.Tool))
}
