package judge

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/agentkit/agentkit/internal/engine/safety"
	"github.com/agentkit/agentkit/internal/engine/state"
	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/internal/target/proc"
	"github.com/agentkit/agentkit/report"
	"github.com/agentkit/agentkit/tool"
)

// aftermath is how long an exit or stray output may lag behind its call.
const aftermath = 700 * time.Millisecond

// A Step is one call of a sequence.
type Step struct {
	tool.Call
	// Parallel sends the call without waiting for the one before.
	Parallel bool `json:"parallel,omitempty"`
	// Gave lists values in the call's result that later calls use.
	Gave []Given `json:"gave,omitempty"`
}

// A Given is a value, such as a new record's id, that may differ from run to run.
// Where it does, later calls get the new one in its place.
type Given struct {
	At    []string        `json:"at"` // the path in the result; see Outcome.Value
	Value json.RawMessage `json:"value"`
}

// An Instance is a running target whose answers are judged.
type Instance struct {
	tool.Session
	rig     *Rig
	renamed map[any]any // recorded value → its value in this run
	staged  bool        // a [Stage] runs it, and provides the samples
	lost    bool
}

// A Take is what one playing of a sequence showed.
type Take struct {
	Outcomes []Outcome // of the steps that ran
	Fault    Verdict   // the wanted fault, if Shown
	Shown    bool
	Late     bool // it came after the last call had been answered
	Stderr   string
}

// Haste trades certainty for time, while a fault is being tracked down. The zero
// value is none.
type Haste struct {
	Limit  time.Duration // if above zero, replaces the tools' own time limits
	Prompt bool          // do not wait for what may follow the last answer
}

// Play runs steps until one shows the fault want, or the instance is lost.
func (in *Instance) Play(ctx context.Context, steps []Step, want Verdict, haste Haste) (take Take, err error) {
	note := func(o Outcome) {
		if i := slices.IndexFunc(o.Faults, want.Matches); i >= 0 && !take.Shown {
			take.Fault, take.Shown = o.Faults[i], true
		}
	}
	if start := in.After(ctx, Step{}, 0); len(steps) == 0 {
		note(start)
	}
	lost := false
	for rest := steps; len(rest) > 0 && !take.Shown && !lost; {
		n := 1
		for n < len(rest) && rest[n].Parallel {
			n++
		}
		batch, ok := in.beginAll(ctx, rest[:n])
		if rest = rest[n:]; !ok {
			return take, ErrHeldBack
		}
		for _, p := range batch {
			if lost {
				haste.Limit = time.Nanosecond // the rest of the batch went down with it
			}
			o := p.Wait(ctx, haste.Limit)
			take.Outcomes, lost = append(take.Outcomes, o), lost || o.Lost()
			note(o)
		}
	}
	if !take.Shown && !lost && !haste.Prompt && (want.Check == report.Exit || want.Check == report.StdoutNoise) {
		var last Step
		if len(steps) > 0 {
			last = steps[len(steps)-1]
		}
		late := in.After(ctx, last, aftermath)
		if note(late); len(late.Faults) > 0 && len(steps) > 0 {
			take.Outcomes[len(steps)-1], take.Late = late, true
		}
	}
	return take, ctx.Err()
}

// After waits up to d for an exit or for noise, and blames it on the last step.
func (in *Instance) After(ctx context.Context, last Step, d time.Duration) Outcome {
	o := Outcome{Result: in.Linger(ctx, d), scratch: in.Scratch()}
	o.judgeProcess(last)
	in.lost = in.lost || o.Lost()
	return o
}

// Checkpoint returns a function that puts the scratch files back as they are now, and
// reports whether it could. For a target that keeps all of its state there, that is
// as good as a restart, and far cheaper.
func (in *Instance) Checkpoint() (rewind func() bool) {
	files, renamed := state.Take(in.Scratch()), maps.Clone(in.renamed)
	return func() bool {
		in.renamed = maps.Clone(renamed)
		return !in.lost && files.Restore(in.Scratch())
	}
}

// A Pending is a call in flight.
type Pending struct {
	Step Step
	in   *Instance
	wait tool.Wait
}

// Begin sends a call, unless the rig holds it back.
func (in *Instance) Begin(ctx context.Context, step Step) (Pending, bool) {
	call, ok := in.prepare(ctx, step)
	if !ok {
		return Pending{}, false
	}
	return Pending{step, in, in.send(ctx, call)}, true
}

func (in *Instance) send(ctx context.Context, call tool.Call) tool.Wait {
	if in.rig.Screen != nil {
		if refusal := in.rig.Screen(call, in.Tools()); refusal != "" {
			// The refusal may quote the arguments, and this prefix keeps it from being read as a crash.
			return func(context.Context, time.Duration) tool.Result {
				return tool.Result{Status: tool.Error, Text: "Input validation error: " + refusal}
			}
		}
	}
	return in.Send(ctx, call)
}

func (in *Instance) prepare(ctx context.Context, step Step) (tool.Call, bool) {
	if in.rig.Admit != nil && !in.rig.Admit(step.Tool) {
		return tool.Call{}, false
	}
	if in.rig.pace(ctx); !in.staged {
		safety.Provide(in.Scratch(), step.Arguments)
	}
	return tool.Call{Tool: step.Tool, Arguments: in.expand(step.Arguments)}, true
}

// Wait returns the call's judged outcome. A limit above zero replaces the tool's own.
func (p Pending) Wait(ctx context.Context, limit time.Duration) Outcome {
	if limit <= 0 {
		limit = p.in.rig.Limit(p.Step.Tool)
	}
	o := p.in.judge(ctx, p.Step, p.wait(ctx, limit))
	p.in.lost = p.in.lost || o.Lost()
	if o.Status == tool.OK && len(p.Step.Gave) > 0 {
		result := o.Value()
		for _, given := range p.Step.Gave {
			then, _ := jsonval.Decode(given.Value)
			if now, _ := jsonval.Get(result, given.At); scalar(then) && scalar(now) {
				if p.in.renamed[then] = now; now == then {
					delete(p.in.renamed, then)
				}
			}
		}
	}
	return o
}

func scalar(v any) bool { t := jsonval.Type(v); return t == "string" || t == "number" }

// expand puts this instance's values in place of the recorded ones.
func (in *Instance) expand(arguments []byte) []byte {
	if len(in.renamed) > 0 {
		if v, err := jsonval.Decode(arguments); err == nil {
			arguments = jsonval.Encode(in.rename(v))
		}
	}
	if !bytes.Contains(arguments, []byte("${")) {
		return arguments
	}
	escaped := func(s string) string { b := jsonval.Encode(s); return string(b[1 : len(b)-1]) }
	pairs := []string{proc.Placeholder, escaped(in.Scratch())}
	for name, value := range in.rig.Vars {
		pairs = append(pairs, "${"+name+"}", escaped(strings.ReplaceAll(value, proc.Placeholder, in.Scratch())))
	}
	return []byte(strings.NewReplacer(pairs...).Replace(string(arguments)))
}

// rename edits v in place.
func (in *Instance) rename(v any) any {
	switch v := v.(type) {
	case map[string]any:
		for key, member := range v {
			v[key] = in.rename(member)
		}
	case []any:
		for i, item := range v {
			v[i] = in.rename(item)
		}
	default:
		if now, ok := in.renamed[v]; ok {
			return now
		}
	}
	return v
}
