package runner

import (
	"bytes"
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/agentkit/agentkit/internal/engine/outcome"
	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/internal/target/proc"
	"github.com/agentkit/agentkit/internal/target/workspace"
	"github.com/agentkit/agentkit/internal/text/inert"
	"github.com/agentkit/agentkit/report"
	"github.com/agentkit/agentkit/tool"
)

// An instance is one running process of a target, whose answers are judged.
type instance struct {
	tool.Session
	target *Target
	copy   *workspace.Copy // that it runs in, or nil
	listed []tool.Tool
	tools  map[string]tool.Tool
	bound  bindings

	measured bool
	called   bool              // since it was last asked what it has reached
	broken   map[string]string // by property: why it did not hold after the last call

	inFlight  int
	spent     bool      // it is of no use to another runner
	lastWrite tool.Call // that succeeded since the credentials were last seen to work
}

func newInstance(session tool.Session, target *Target) *instance {
	in := &instance{Session: session, target: target, tools: map[string]tool.Tool{}, bound: bindings{}, broken: map[string]string{}}
	in.listProperties()
	in.copy = target.Workspace.CopyOf(filepath.Dir(session.Scratch()))
	for _, t := range session.Tools() {
		t = realTool(t, target.Workspace)
		in.listed, in.tools[t.Name] = append(in.listed, t), t
	}
	in.learnSecretsInSchemas()
	return in
}

// Tools lists what the instance serves.
func (in *instance) Tools() []tool.Tool { return in.listed }

// Stderr is the end of what the instance has logged.
func (in *instance) Stderr() string { return in.target.Workspace.Real(in.Session.Stderr()) }

func (in *instance) onlyReads(name string) bool {
	return in.tools[name].ReadOnly || in.target.Readers[name]
}

// A pending is a call in flight.
type pending struct {
	step Step
	sent tool.Call
	wait tool.Wait
}

// A batcher answers calls one at a time, unless it is given them together.
type batcher interface {
	SendBatch(ctx context.Context, calls []tool.Call) []tool.Wait
}

// begin sends steps that are to run at the same time. It returns nil if the target
// holds one of them back.
func (in *instance) begin(ctx context.Context, steps ...Step) []pending {
	in.called = true
	batch := make([]pending, len(steps))
	for i, step := range steps {
		if in.target.Admit != nil && !in.target.Admit(step.Tool) {
			return nil
		}
		batch[i] = pending{step: step, sent: in.bound.apply(step.Call)}
	}
	in.inFlight += len(batch)
	b, isBatcher := in.Session.(batcher)
	if !isBatcher || len(steps) == 1 || in.target.Screen != nil {
		for i := range batch {
			batch[i].wait = in.send(ctx, batch[i])
		}
		return batch
	}
	calls := make([]tool.Call, len(batch))
	for i, p := range batch {
		in.target.pace(ctx)
		calls[i] = in.expand(p.sent)
	}
	for i, wait := range b.SendBatch(ctx, calls) {
		batch[i].wait = wait
	}
	return batch
}

func (in *instance) send(ctx context.Context, p pending) tool.Wait {
	if reason := in.target.withholds(p.step.Call); reason != "" {
		return func(context.Context, time.Duration) tool.Result {
			return tool.Result{Status: tool.Error, Text: "not sent: " + reason, Withheld: reason}
		}
	}
	in.target.pace(ctx)
	call := in.expand(p.sent)
	if in.target.Screen != nil {
		if refusal := in.target.Screen(call, in.Tools()); refusal != "" {
			// The refusal may quote the arguments, and this prefix keeps it from being read as a crash.
			return func(context.Context, time.Duration) tool.Result {
				return tool.Result{Status: tool.Error, Text: "Input validation error: " + refusal}
			}
		}
	}
	if h, holds := in.Session.(holder); holds && in.onlyReads(call.Tool) {
		return h.SendRead(ctx, call)
	}
	return in.Send(ctx, call)
}

// expand puts the values of ${scratch} and the other variables into a call.
func (in *instance) expand(call tool.Call) tool.Call {
	if bytes.Contains(call.Arguments, []byte("/")) && in.copy != nil {
		call.Arguments = []byte(in.copy.Rewrite(string(call.Arguments)))
	}
	if !bytes.Contains(call.Arguments, []byte("${")) {
		return call
	}
	pairs := []string{proc.Placeholder, jsonval.Escape(in.Scratch())}
	for name, value := range in.target.Vars {
		pairs = append(pairs, "${"+name+"}", jsonval.Escape(strings.ReplaceAll(value, proc.Placeholder, in.Scratch())))
	}
	for name, value := range in.bound.secrets() {
		pairs = append(pairs, "${"+name+"}", jsonval.Escape(value))
	}
	call.Arguments = []byte(strings.NewReplacer(pairs...).Replace(string(call.Arguments)))
	return call
}

// finish waits for a call and judges it.
func (in *instance) finish(ctx context.Context, p pending, limit time.Duration) outcome.Outcome {
	t := in.tools[p.step.Tool]
	t.ReadOnly = in.onlyReads(t.Name)
	o := in.target.Judge.Outcome(t, p.sent, realResult(p.wait(ctx, limit), in.target.Workspace), in.Scratch())
	in.target.excuseBlocked(&o)
	in.judgeCall(&o)
	in.inFlight--
	in.spent = in.spent || o.Lost()
	in.bound.learn(p.step, o)
	in.bound.learnSecrets(o.Secrets())
	if p.step.Arguments == nil && o.Internal && o.Refused() && len(o.Faults) == 0 && in.takesEmptyObject(ctx, t.Name, limit) {
		// Leaving the arguments out is allowed, and means {}. An internal error for
		// the one alone cannot be about what was asked.
		message := fmt.Sprintf("internal error, though {} succeeds: %.300s", inert.Squeeze(o.Text))
		o.Faults = append(o.Faults, outcome.Verdict{Tool: t.Name, Check: report.Exception, Message: message, Cause: "needs arguments"})
	}
	return o
}

func (in *instance) takesEmptyObject(ctx context.Context, name string, limit time.Duration) bool {
	batch := in.begin(ctx, Step{Call: tool.Call{Tool: name, Arguments: []byte("{}")}})
	return batch != nil && in.finish(ctx, batch[0], limit).Succeeded()
}

// linger waits up to d for an exit or for noise, and blames it on the last call.
func (in *instance) linger(ctx context.Context, last tool.Call, d time.Duration) outcome.Outcome {
	o := in.target.Judge.Between(last, realResult(in.Linger(ctx, d), in.target.Workspace), in.Scratch())
	in.target.excuseBlocked(&o)
	in.spent = in.spent || o.Lost()
	return o
}
