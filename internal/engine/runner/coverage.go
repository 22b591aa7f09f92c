package runner

import (
	"context"
	"errors"
	"time"

	"github.com/agentkit/agentkit/internal/engine/coverage"
	"github.com/agentkit/agentkit/internal/engine/outcome"
	"github.com/agentkit/agentkit/tool"
)

// pullTimeout is how long an instance has to say what it has reached. Work that a call has
// left running may keep it from answering.
const pullTimeout = 5 * time.Second

// A measurer can start a target so that its session is a meter.
type measurer interface {
	StartMeasured(ctx context.Context) (tool.Session, error)
}

// A meter is a session that knows which of the user's lines its calls reach. It says so only
// when it is asked, so that a call costs no more than without it.
type meter interface {
	// Code lists the user's functions, or says why it cannot.
	Code(ctx context.Context) (coverage.Code, error)
	// Reached returns the points that were reached since it was last asked.
	Reached(ctx context.Context) []coverage.Point
}

// Program returns the code that the live instance measures.
func (r *Runner) Program(ctx context.Context) (*coverage.Program, error) {
	m, ok := r.Session(ctx).(meter)
	if !ok {
		return nil, errors.New("only Python and Node code is measured, in a module, a stdio server or an agent")
	}
	code, err := m.Code(ctx)
	if err != nil {
		return nil, err
	}
	if len(code.Files) == 0 {
		return nil, errors.New("no source file of its own was found")
	}
	for i, f := range code.Files {
		code.Files[i].Path = r.Target.Workspace.Real(f.Path)
	}
	return coverage.NewProgram(code), nil
}

// Trace makes calls together and no read, and keeps what they reach for [Runner.Traced].
func (r *Runner) Trace(ctx context.Context, steps ...Step) []outcome.Outcome {
	if r.in == nil || r.stopped(ctx) {
		return nil
	}
	if !r.tracing {
		r.Pull(ctx)
		r.tracing = true
	}
	return r.playTogether(ctx, steps)
}

// Traced returns what the calls of [Runner.Trace] have reached since the last time. Calls
// between them, such as a setup, add nothing.
func (r *Runner) Traced(ctx context.Context) coverage.Set {
	r.endTrace(ctx)
	traced := r.traced
	r.traced = nil
	return traced
}

func (r *Runner) endTrace(ctx context.Context) {
	if r.tracing {
		r.Pull(ctx)
	}
}

// Pull adds what the live instance has reached to the target's total. What it has not been
// asked for is lost if a call ends or hangs it.
func (r *Runner) Pull(ctx context.Context) {
	tracing := r.tracing
	r.tracing = false
	if !r.Measured || !r.Live() || !r.in.called {
		return
	}
	points := r.in.reached(ctx)
	r.Target.Reached.Add(points)
	if tracing {
		points.Add(r.traced)
		r.traced = points
	}
}

// pullLast asks an instance that is about to be stopped. It waits less, since the run may be ending.
func (r *Runner) pullLast() {
	ctx, cancel := context.WithTimeout(context.Background(), pullTimeout/10)
	defer cancel()
	r.Pull(ctx)
}

func (in *instance) reached(ctx context.Context) coverage.Set {
	in.called = false
	points, real := coverage.Set{}, map[string]string{}
	m, ok := in.Session.(meter)
	if !ok {
		return points
	}
	ctx, cancel := context.WithTimeout(ctx, pullTimeout)
	defer cancel()
	for _, p := range m.Reached(ctx) {
		if real[p.File] == "" {
			real[p.File] = in.target.Workspace.Real(p.File)
		}
		p.File = real[p.File]
		points[p] = true
	}
	return points
}
