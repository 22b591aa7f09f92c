// Package judge runs a sequence of calls on a fresh target, observes its state, and
// says what went wrong. The fuzzer, replay and the proxy all go by its verdicts.
package judge

import (
	"context"
	"errors"
	"regexp"
	"sync"
	"time"

	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/internal/json/schema"
	"github.com/agentkit/agentkit/report"
	"github.com/agentkit/agentkit/tool"
)

// DefaultTimeout is how long a call may take unless the rig says otherwise.
const DefaultTimeout = 5 * time.Second

// A Rig is a target with all that is needed to call it and judge its answers.
// It is safe for concurrent use.
type Rig struct {
	Name   string
	Target tool.Target

	// Vars are the values of the ${NAME} placeholders that calls may hold, besides
	// ${scratch}. No other name is expanded, so a failure file from a stranger
	// cannot read the environment.
	Vars map[string]string
	// ErrorPattern matches returned text that means failure.
	ErrorPattern *regexp.Regexp
	// Timeout gives a tool's time limit; nil or zero means DefaultTimeout.
	Timeout func(tool string) time.Duration
	// Rate, if above zero, caps the calls per second over all instances.
	Rate float64
	// Reset, if not nil, runs before each start, for state that a restart leaves.
	Reset func(context.Context) error
	// Screen, if not nil, can refuse a call in the target's place.
	Screen func(call tool.Call, tools []tool.Tool) (refusal string)
	// Admit, if not nil, is asked before each call, and can hold it back.
	Admit func(tool string) bool

	outputs sync.Map // tool name → *schema.Validator
	pacing  sync.Mutex
	due     time.Time // of the next call
}

// pace waits until the rate allows another call.
func (r *Rig) pace(ctx context.Context) {
	if r.Rate <= 0 {
		return
	}
	r.pacing.Lock()
	defer r.pacing.Unlock()
	select {
	case <-time.After(time.Until(r.due)):
	case <-ctx.Done():
	}
	r.due = time.Now().Add(time.Duration(float64(time.Second) / r.Rate))
}

// ErrHeldBack means that [Rig.Admit] stopped a call that was needed.
var ErrHeldBack = errors.New("the call was held back")

// A prober can start a target so that it tells what it throws.
type prober interface {
	StartProbed(ctx context.Context) (tool.Session, error)
}

// Open starts a fresh instance that is fit to show the fault want, which may be
// the zero Verdict.
func (r *Rig) Open(ctx context.Context, want Verdict) (*Instance, error) {
	start := r.Target.Start
	if p, ok := r.Target.(prober); ok && (want.Check == report.Exception || want.Check == report.BadOutput) {
		start = p.StartProbed
	}
	if r.Reset != nil {
		if err := r.Reset(ctx); err != nil {
			return nil, err
		}
	}
	session, err := start(ctx)
	if err != nil {
		return nil, err
	}
	return &Instance{Session: session, rig: r, renamed: map[any]any{}}, nil
}

// Play runs steps on a fresh instance; see [Instance.Play].
func (r *Rig) Play(ctx context.Context, steps []Step, want Verdict, haste Haste) (Take, error) {
	in, err := r.Open(ctx, want)
	if err != nil {
		return Take{}, err
	}
	take, err := in.Play(ctx, steps, want, haste)
	take.Stderr = in.Stderr()
	return take, errors.Join(err, in.Close())
}

// Limit returns the time limit of a tool.
func (r *Rig) Limit(tool string) time.Duration {
	if r.Timeout != nil && r.Timeout(tool) > 0 {
		return r.Timeout(tool)
	}
	return DefaultTimeout
}

// output returns the validator of a tool's results, or nil if it has no usable
// output schema.
func (r *Rig) output(name string, tools []tool.Tool) *schema.Validator {
	if v, ok := r.outputs.Load(name); ok {
		return v.(*schema.Validator)
	}
	var v *schema.Validator
	for _, t := range tools {
		if t.Name == name {
			if doc, err := jsonval.Decode(t.OutputSchema); err == nil {
				v, _ = schema.Compile(doc) // a broken schema is the schema check's business
			}
		}
	}
	r.outputs.Store(name, v)
	return v
}
