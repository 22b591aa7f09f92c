package web

import (
	"context"
	"fmt"
	"net/http"
	"strconv"
	"sync"
	"time"
)

const (
	maxRetries  = 4 // of one request, and in a row for one tool
	firstPause  = 250 * time.Millisecond
	maxPause    = time.Minute
	maxAllPause = 10 * time.Minute // for one target
)

// A throttle stops all calls to a target for as long as it has asked.
type throttle struct {
	lock    sync.Mutex
	until   time.Time
	tooLong bool // the calls before until are given up instead of held
	paused  time.Duration
	strikes map[string]int // by tool: pauses with no answer between them
}

// wary reports whether the service has ever asked for a pause. From then on its
// calls go one at a time.
func (t *throttle) wary() bool {
	t.lock.Lock()
	defer t.lock.Unlock()
	return !t.until.IsZero()
}

// pass waits until a request may go, or returns why it should not.
func (t *throttle) pass(ctx context.Context, name string) (reason string) {
	for {
		t.lock.Lock()
		left, tooLong, strikes := time.Until(t.until), t.tooLong, t.strikes[name]
		t.lock.Unlock()
		switch {
		case strikes > maxRetries:
			return stillLimited
		case left > 0 && tooLong:
			return fmt.Sprintf("it asks for a pause of %s more", left.Round(time.Second))
		case left <= 0 || !sleep(ctx, left):
			return ""
		}
	}
}

const stillLimited = "it still answers HTTP 429 after several pauses"

// limits takes note of an answer, and reports whether it asks to be tried later.
func (t *throttle) limits(name string, resp *http.Response) bool {
	t.lock.Lock()
	defer t.lock.Unlock()
	pause, told := retryAfter(resp.Header)
	now := time.Now()
	if resp.StatusCode != http.StatusTooManyRequests {
		delete(t.strikes, name)
		return false
	}
	if !told {
		pause = firstPause << t.strikes[name]
	}
	if !now.Before(t.until) { // or else it is the same pause, met by another call in flight
		put(&t.strikes, name, t.strikes[name]+1)
		t.until = now
	}
	if more := now.Add(pause).Sub(t.until); more > 0 {
		t.until, t.paused = t.until.Add(more), t.paused+min(more, maxPause)
		t.tooLong = pause > maxPause || t.paused > maxAllPause
	}
	return true
}

// retryAfter reads seconds, or a date, which is by the server's clock.
func retryAfter(h http.Header) (time.Duration, bool) {
	const floor, ceiling = 50 * time.Millisecond, 24 * time.Hour
	value := h.Get("Retry-After")
	if seconds, err := strconv.ParseFloat(value, 64); err == nil && seconds >= 0 {
		return max(floor, time.Duration(min(seconds, ceiling.Seconds())*float64(time.Second))), true
	}
	at, err := http.ParseTime(value)
	if err != nil {
		return 0, false
	}
	now, err := http.ParseTime(h.Get("Date"))
	if err != nil {
		now = time.Now()
	}
	return min(max(floor, at.Sub(now)), ceiling), true
}
