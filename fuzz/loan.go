package fuzz

import (
	"context"

	"github.com/agentkit/agentkit/internal/engine/judge"
	"github.com/agentkit/agentkit/report"
)

// A loan is an instance for tracking a fault down. Where the target rewinds, one
// that survives goes on to the next search, which saves a start.
type loan struct {
	*judge.Instance
	from  *run
	blank func() bool // nil if it cannot be used again
}

func (r *run) lend(ctx context.Context, want judge.Verdict) (*loan, error) {
	reusable := r.rewinds && family(want.Check) == report.Exception
	r.mu.Lock()
	if last := len(r.idle) - 1; reusable && last >= 0 {
		defer r.mu.Unlock()
		in := r.idle[last]
		r.idle = r.idle[:last]
		return in, nil
	}
	r.mu.Unlock()
	in, err := r.rig.Open(ctx, want)
	if err != nil {
		return nil, err
	}
	if !reusable {
		return &loan{Instance: in}, nil
	}
	return &loan{in, r, in.Checkpoint()}, nil
}

func (sus *suspect) release() error {
	in := sus.live
	if sus.live = nil; in == nil {
		return nil
	}
	if in.blank == nil || !in.blank() {
		return in.Close()
	}
	in.from.mu.Lock()
	defer in.from.mu.Unlock()
	in.from.idle = append(in.from.idle, in)
	return nil
}
