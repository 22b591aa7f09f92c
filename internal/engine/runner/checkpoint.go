package runner

import (
	"context"
	"maps"

	"github.com/agentkit/agentkit/internal/engine/state"
	"github.com/agentkit/agentkit/tool"
)

// A holder is a session with objects in memory, such as an agent's context, that can be
// looked at and put back.
type holder interface {
	// Held returns the objects, or of a large one the records that have changed, unless whole.
	Held(ctx context.Context, whole bool) []state.Held
	// SendRead is Send for a call that is known to change nothing, which saves comparing them.
	SendRead(ctx context.Context, call tool.Call) tool.Wait
	// Save and Restore keep the objects under a name, and put them back. They report whether they could.
	Save(ctx context.Context, name string) bool
	Restore(ctx context.Context, name string) bool
}

// A checkpoint is what an instance was at one moment.
type checkpoint struct {
	name   string
	files  state.Snapshot
	bound  bindings
	broken map[string]string
}

// checkpoint takes the place of the last one with that name. It returns nil if there can be none.
func (r *Runner) checkpoint(ctx context.Context, name string) *checkpoint {
	if h, ok := r.in.Session.(holder); ok && !h.Save(ctx, name) {
		return nil
	}
	return &checkpoint{name, state.Take(r.in.Scratch(), r.in.copy.Places()...), maps.Clone(r.in.bound), maps.Clone(r.in.broken)}
}

func (r *Runner) rewind(ctx context.Context, to *checkpoint) bool {
	if r.in == nil || to == nil || !r.Target.Rewinds {
		return false
	}
	h, holds := r.in.Session.(holder)
	if !to.files.Restore() || holds && !h.Restore(ctx, to.name) {
		return false
	}
	r.in.bound, r.in.broken = maps.Clone(to.bound), maps.Clone(to.broken)
	r.changed, r.sinceSetup, r.written = false, 0, nil
	return true
}

// Held returns the objects that the live instance holds in memory, whole.
func (r *Runner) Held(ctx context.Context) []state.Held { return r.held(ctx, true) }

func (r *Runner) held(ctx context.Context, whole bool) []state.Held {
	h, holds := r.Session(ctx).(holder)
	if !holds {
		return nil
	}
	all := h.Held(ctx, whole)
	for i, held := range all {
		all[i].Now, all[i].First = r.Target.Judge.ConcealJSON(held.Now), r.Target.Judge.ConcealJSON(held.First)
	}
	return all
}
