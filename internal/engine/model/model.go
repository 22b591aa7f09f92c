// Package model finds out how a target works: a call that succeeds for each tool, what
// that call does to the state, which results feed which arguments, and which reads show
// what a tool stores. It goes by what it sees, and by names only to put work in order.
package model

import (
	"context"
	"slices"

	"github.com/agentkit/agentkit/internal/engine/generate"
	"github.com/agentkit/agentkit/internal/engine/outcome"
	"github.com/agentkit/agentkit/internal/engine/runner"
	"github.com/agentkit/agentkit/internal/engine/state"
	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/tool"
)

// A Model is what [Discover] found out. Nothing changes it afterwards.
type Model struct {
	Tools []*Tool
	// World is the calls that give a fresh instance something to work on.
	World []runner.Step
	// Observers are the reads that change nothing.
	Observers []tool.Call
	Noise     state.Noise
	// Resets says that a new instance starts from the same state as the first did.
	Resets bool
	// Restless says that the state was seen to change while only reads were made.
	Restless bool

	byName map[string]*Tool
}

// New returns the model of tools about which nothing is known yet.
func New(tools []*Tool) *Model {
	m := &Model{Tools: tools, byName: map[string]*Tool{}}
	for _, t := range tools {
		m.byName[t.Name] = t
	}
	return m
}

// Tool returns the tool with a name, or nil if it may not be called.
func (m *Model) Tool(name string) *Tool { return m.byName[name] }

// An Effect is what a tool's working call was seen to do.
type Effect int

// The effects.
const (
	Unseen   Effect = iota // no read or file shows a change
	Reads                  // it says that it only reads, and nothing speaks against that
	Changes                // it replaces values
	Creates                // it adds values, and leaves the others alone
	Destroys               // it takes values away
)

// A Tool is a tool that may be called, and what is known about calling it.
type Tool struct {
	*generate.Generator
	Declared bool // it is the tool that says it is read-only, and not the user
	Capped   bool // max_calls limits it, so it gets no calls that only observe

	Works bool // its Working call has succeeded
	// Refusal is the answer to the best guess, if none has succeeded.
	Refusal string
	Effect  Effect
	// Setup leads from a fresh start to a state in which the working call succeeds.
	Setup []runner.Step
	// Gave lists the values in its result that other calls take.
	Gave []runner.Binding
	// Keys are the arguments that need a new value in each call, such as a new record's name.
	Keys []jsonval.Path
	// UsesUp says that a call which succeeds leaves nothing for the next to work on.
	UsesUp bool
	// Overwrites says that it takes a call with the keys of a thing that exists.
	Overwrites bool
	// Related names the tools that work on the same things, this one too.
	Related []string

	Storage // filled in by [Study]

	worldBefore []runner.Step // when it first worked
	firstStep   runner.Step
	onBranch    bool // it works only after a call that is no part of the world
	repeats     bool // the same call succeeds twice, and gives no new id
	blameless   bool // Refusal is about no argument
	shownBy     []string
	providers   []string
	takers      map[source][]string
	observes    bool
}

// Writes reports whether the tool was seen to change the state.
func (t *Tool) Writes() bool { return t.Effect >= Changes }

// NeedsAnother reports whether the tool works only after a call that uses something up.
func (t *Tool) NeedsAnother() bool { return t.onBranch }

// Step returns a call to the tool that passes its new ids on to later calls.
func (t *Tool) Step(in generate.Input) runner.Step { return runner.Step{Call: in.Call, Gave: t.Gave} }

// Fresh returns args with new values for the keys.
func (t *Tool) Fresh(args any, serial int) any { return t.Freshen(args, t.Keys, serial) }

// Hooks let the engine limit the calls that discovery makes, and learn of their faults.
type Hooks struct {
	Allows func(*Tool, generate.Input) bool
	// Saw hears of each outcome, with the calls that led to the state in which it came.
	Saw func(t *Tool, in generate.Input, o outcome.Outcome, setup []runner.Step)
}

// Prepare brings a runner to a state in which the tool's working call succeeds, as
// cheaply as it can. used says that the last call succeeded.
func (t *Tool) Prepare(ctx context.Context, r *runner.Runner, used bool) {
	switch usedUp := used && t.UsesUp; {
	case !r.Live(), r.Target.Rewinds, usedUp && t.renewal == nil:
		r.Reset(ctx, t.Setup)
	case usedUp:
		r.Play(ctx, t.renewal)
	}
}

// RestartsToRenew reports whether each success of the tool costs a new process.
func (t *Tool) RestartsToRenew(target *runner.Target) bool {
	return t.UsesUp && t.renewal == nil && !target.Rewinds
}

// effectOf names what some changes amount to.
func effectOf(changes []state.Change) Effect {
	var added, removed, replaced int
	for _, c := range changes {
		switch {
		case c.Is == nil && c.Was.Path == nil && !c.Was.View.Failed, c.Is != nil && c.Is.View.Failed: // a file or an answer is gone
			return Destroys
		case c.Was == nil:
			added++
		case c.Is == nil:
			removed++
		case jsonval.Type(c.Is.Data) != "number" && !c.Was.View.Failed: // a count moves with any change
			replaced++
		}
	}
	switch {
	case len(changes) == 0:
		return Unseen
	case removed > added+replaced && added == 0:
		return Destroys
	case added > removed+replaced:
		return Creates
	}
	return Changes
}

func viewNames(changes []state.Change) (names []string) {
	for _, c := range changes {
		if v := c.View(); v.Kind == state.Read && !slices.Contains(names, v.Name) {
			names = append(names, v.Name)
		}
	}
	return names
}
