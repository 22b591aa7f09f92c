package engine

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"
)

// The parts of max_time by which each phase ends.
const (
	endOfDiscovery = 0.45
	endOfCases     = 0.65 // of the first round; the others get what its candidates leave of a little more
	endOfShrinking = 0.87
	endOfRun       = 0.95 // the rest is for stopping the target and writing the reports
)

// casesEnd is the part of max_time by which the cases end. Confirming needs less of it where
// it takes no restarts.
func (r *run) casesEnd() float64 {
	if r.target.Persists {
		return 0.86
	}
	return endOfCases
}

// A clock deals out max_time. With none, no phase ever runs out of time.
type clock struct {
	began time.Time
	limit time.Duration
}

func newClock(limit time.Duration) clock { return clock{time.Now(), limit} }

func (c clock) at(part float64) time.Time { return c.began.Add(time.Duration(part * float64(c.limit))) }

func (c clock) past(part float64) bool { return c.limit > 0 && time.Now().After(c.at(part)) }

// exceeds reports whether d is more than a part of max_time.
func (c clock) exceeds(d time.Duration, part float64) bool {
	return c.limit > 0 && float64(d) > part*float64(c.limit)
}

func (c clock) until(ctx context.Context, part float64) (context.Context, context.CancelFunc) {
	if c.limit == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithDeadline(ctx, c.at(part))
}

// share returns when a tool has to stop, so that the waiting ones get their turn before
// the phase ends. It is the zero time if there is no limit.
func (c clock) share(phaseEnd float64, waiting, jobs int) time.Time {
	if c.limit == 0 {
		return time.Time{}
	}
	// Most tools need less than an equal part, so each may have twice that.
	left := time.Until(c.at(phaseEnd))
	return time.Now().Add(min(left, 2*left*time.Duration(jobs)/time.Duration(waiting+1)))
}

func passed(deadline time.Time) bool { return !deadline.IsZero() && time.Now().After(deadline) }

func (c clock) tooShort(ctx context.Context) error {
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return fmt.Errorf("max_time (%s) ended the run before the target had started; raise it", c.limit.Round(time.Millisecond))
	}
	return nil
}

// ignoreEnd drops the error of a phase that max_time or an interrupt has ended.
func ignoreEnd(err error) error {
	if errors.Is(err, context.DeadlineExceeded) || errors.Is(err, context.Canceled) {
		return nil
	}
	return err
}

// A callBudget counts the calls of a run, and holds them to max_calls. It is safe for
// concurrent use once the caps are set.
type callBudget struct {
	caps     map[string]int
	progress func(tool string)

	mu    sync.Mutex
	used  map[string]int
	total int
}

func newCallBudget(progress func(string)) *callBudget {
	return &callBudget{caps: map[string]int{}, used: map[string]int{}, progress: progress}
}

func (b *callBudget) hasCaps() bool { return len(b.caps) > 0 }

// admit counts a call, unless its tool has reached its cap.
func (b *callBudget) admit(name string) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	if limit, capped := b.caps[name]; capped && b.used[name] >= limit {
		return false
	}
	b.used[name]++
	b.total++
	if b.progress != nil {
		b.progress(name)
	}
	return true
}

// hasRoom reports whether a tool can take another case. A quarter of its cap is kept
// for confirming and shrinking.
func (b *callBudget) hasRoom(name string) bool {
	limit, capped := b.caps[name]
	if !capped {
		return true
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.used[name] < limit-limit/4
}
