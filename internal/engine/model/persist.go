package model

import (
	"context"

	"github.com/agentkit/agentkit/internal/engine/generate"
	"github.com/agentkit/agentkit/internal/engine/runner"
	"github.com/agentkit/agentkit/internal/engine/safety"
	"github.com/agentkit/agentkit/internal/engine/state"
)

// tryPersistence sees, once, whether a service still has all that the run has stored after a
// restart, as one with a database does. From then on it is not restarted for fresh state.
func (s *survey) tryPersistence(ctx context.Context) {
	target := s.r.Target
	mayPersist := target.Service && !s.isolated && target.Reset == nil
	if !mayPersist || s.triedPersistence || len(s.World) == 0 {
		return
	}
	before := s.r.LookAgain(ctx, s.Observers).Reads()
	if !before.Mentions(safety.Word) {
		return // no read shows the run's work yet
	}
	s.triedPersistence = true
	_ = s.r.Close() // the runner keeps its error
	s.r.Reset(ctx, nil)
	after := s.r.LookAgain(ctx, s.Observers).Reads()
	target.Persists = s.r.Live() && len(state.Differences(before, after, s.Noise)) == 0
}

// providersOf returns the calls of the world that give t its ids. Where the state persists,
// the others have done their work once and for all.
func (s *survey) providersOf(t *Tool) []runner.Step {
	var calls []runner.Step
	for _, args := range []any{t.Working, t.Full()} {
		in, _ := t.Input(args, generate.Edge) // it is not sent
		calls = append(calls, runner.Step{Call: in.Call})
	}
	return Needed(t.withoutOwnCalls(s.World), calls...)
}
