package runner

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/agentkit/agentkit/internal/engine/coverage"
	"github.com/agentkit/agentkit/internal/engine/outcome"
	"github.com/agentkit/agentkit/internal/engine/property"
	"github.com/agentkit/agentkit/internal/target/workspace"
	"github.com/agentkit/agentkit/tool"
)

// DefaultTimeout is how long a call may take unless the target says otherwise.
const DefaultTimeout = 5 * time.Second

// A Target is a source of tools with all that is needed to call them and to judge
// their answers. It is safe for concurrent use.
type Target struct {
	Name  string
	Tools tool.Target
	Judge outcome.Judge
	// Workspace is the one in which Tools starts its processes, if it has one.
	Workspace *workspace.Workspace

	// Vars are the values of the ${NAME} placeholders that calls may hold, besides
	// ${scratch} and the secrets that an instance has itself given out. No other name is
	// expanded, so a failure file from a stranger cannot read the environment.
	Vars map[string]string
	// Timeout gives a tool's time limit; nil or zero means DefaultTimeout.
	Timeout func(tool string) time.Duration
	// Rate, if above zero, caps the calls per second over all instances.
	Rate float64
	// MaxInFlight, if above zero, caps the calls that one instance has in flight. Otherwise
	// each tool's speed decides.
	MaxInFlight int
	// Reset, if not nil, runs before each start, for state that a restart leaves.
	Reset func(context.Context) error
	// Screen, if not nil, can refuse a call in the target's place.
	Screen func(call tool.Call, tools []tool.Tool) (refusal string)
	// Admit, if not nil, is asked before each call, and can hold it back.
	Admit func(tool string) bool

	// Properties are the user's assertions. Tally counts their judgements, and those of the
	// properties that the target evaluates itself.
	Properties []*property.Assertion
	Tally      property.Tally
	// PropertyReads holds the calls that properties may read with, by tool.
	PropertyReads map[string]tool.Call
	// Valid, if not nil, says whether a tool's schema allows a call.
	Valid func(tool.Call) bool

	// Readers holds the tools that are known to change nothing, besides those that say so.
	Readers map[string]bool
	// Rewinds says that the target keeps all of its state in files that it is seen to use, so that
	// putting them back is as good as a restart.
	Rewinds bool
	// Service says that the target is a web service, and Authenticated that it is sent credentials.
	Service, Authenticated bool
	// Persists says that a restart leaves the target's state as it is, so that its runners take
	// turns on one instance. [Target.Close] stops that.
	Persists bool

	idle   atomic.Pointer[instance]
	access access

	windows sync.Map // tool name → window

	// Reached is what the measured instances have reached.
	Reached coverage.Total

	pacing sync.Mutex
	due    time.Time // of the next call
}

// Limit returns the time limit of a tool.
func (t *Target) Limit(tool string) time.Duration {
	if t.Timeout != nil && t.Timeout(tool) > 0 {
		return t.Timeout(tool)
	}
	return DefaultTimeout
}

// List starts the target and returns its tools.
func (t *Target) List(ctx context.Context) ([]tool.Tool, error) {
	r := Runner{Target: t}
	tools := r.Tools(ctx)
	return tools, r.Close()
}

// A prober can start a target so that it tells what it throws.
type prober interface {
	StartProbed(ctx context.Context) (tool.Session, error)
}

func (t *Target) start(ctx context.Context, probed, measured bool) (tool.Session, error) {
	if t.Reset != nil {
		if err := t.Reset(ctx); err != nil {
			return nil, err
		}
	}
	if p, ok := t.Tools.(prober); ok && probed {
		return p.StartProbed(ctx)
	}
	if m, ok := t.Tools.(measurer); ok && measured {
		return m.StartMeasured(ctx)
	}
	return t.Tools.Start(ctx)
}

// pace waits until the rate allows another call.
func (t *Target) pace(ctx context.Context) {
	if t.Rate <= 0 {
		return
	}
	t.pacing.Lock()
	defer t.pacing.Unlock()
	select {
	case <-time.After(time.Until(t.due)):
	case <-ctx.Done():
	}
	t.due = time.Now().Add(time.Duration(float64(time.Second) / t.Rate))
}
