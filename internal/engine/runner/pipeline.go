package runner

import (
	"context"

	"github.com/agentkit/agentkit/internal/engine/crash"
	"github.com/agentkit/agentkit/internal/engine/outcome"
)

// window is how many calls a pipeline has in flight.
const window = 128

// Pipeline makes the calls that next gives, many at a time, and passes each outcome to
// each, in order. It stops at a lost instance or a traceback, since any call in flight
// may have caused those, and returns that outcome. The calls that have no outcome
// must then be made again, one at a time.
func (r *Runner) Pipeline(ctx context.Context, next func() (Step, bool), each func(outcome.Outcome)) (unclear outcome.Outcome) {
	var flight []pending
	for more := true; r.in != nil && !r.stopped(ctx); flight = flight[1:] {
		// Topping up in bursts lets many calls share a write.
		for low := len(flight) <= window*3/4; more && low && len(flight) < window; {
			var step Step
			if step, more = next(); more {
				sent := r.begin(ctx, step)
				flight, more = append(flight, sent...), sent != nil
			}
		}
		if len(flight) == 0 {
			break
		}
		o := Observation{Results: r.finish(ctx, flight[:1])}.Last()
		switch {
		case o.Status == "" || o.Lost():
			return o
		case crash.Traced(o.Stderr):
			if last := (Observation{Results: r.finish(ctx, flight[1:])}).Last(); last.Lost() {
				return last
			}
			return o
		}
		each(o)
	}
	return outcome.Outcome{}
}
