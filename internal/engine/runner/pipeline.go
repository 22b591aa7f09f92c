package runner

import (
	"cmp"
	"context"
	"time"

	"github.com/agentkit/agentkit/internal/engine/crash"
	"github.com/agentkit/agentkit/internal/engine/outcome"
)

// A tool has from slowWindow to fastWindow calls in flight. At first only quick successes open
// its window, since a tool that does slow work may still refuse quickly.
const (
	slowWindow  = 8
	fastWindow  = 128
	quickAnswer = 50 * time.Millisecond
)

// A window is how many calls to one tool a pipeline has in flight.
type window int

// after returns the window that follows an answer.
func (w window) after(took time.Duration, succeeded bool) window {
	switch {
	case took > quickAnswer:
		return max(w/2, slowWindow)
	case succeeded || w >= 2*slowWindow:
		return min(w+1, fastWindow)
	}
	return w
}

// windowOf returns what the pipelines so far have learnt about a tool.
func (t *Target) windowOf(tool string) window {
	learnt, ok := t.windows.Load(tool)
	if !ok {
		return slowWindow
	}
	return learnt.(window)
}

// Pipeline makes the calls that next gives to one tool, many at a time, and passes each
// outcome to each, in order. It stops at a lost instance or a traceback, since any call in flight
// may have caused those, and returns that outcome. The calls that have no outcome
// must then be made again, one at a time.
func (r *Runner) Pipeline(ctx context.Context, tool string, next func() (Step, bool), each func(outcome.Outcome)) (unclear outcome.Outcome) {
	var flight []pending
	var sentAt []time.Time
	w := r.Target.windowOf(tool)
	defer func() { r.Target.windows.Store(tool, w) }()
	for more := true; r.in != nil && !r.stopped(ctx); flight, sentAt = flight[1:], sentAt[1:] {
		limit := cmp.Or(r.Target.MaxInFlight, int(w))
		// Topping up in bursts lets many calls share a write.
		for low := len(flight) <= limit*3/4; more && low && len(flight) < limit; {
			var step Step
			if step, more = next(); more {
				sent := r.begin(ctx, step)
				flight, more = append(flight, sent...), sent != nil
				sentAt = append(sentAt, time.Now())
			}
		}
		if len(flight) == 0 {
			break
		}
		o := Observation{Results: r.finish(ctx, flight[:1])}.Last()
		switch {
		case o.Status == "" || o.Lost():
			return o
		case r.in != nil && crash.Traced(o.Stderr):
			if last := (Observation{Results: r.finish(ctx, flight[1:])}).Last(); last.Lost() {
				return last
			}
			return o
		}
		w = w.after(time.Since(sentAt[0]), o.Succeeded())
		each(o)
	}
	return outcome.Outcome{}
}
