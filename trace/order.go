package trace

import (
	"slices"
	"sort"
	"strconv"
	"time"
)

// A step is a call with what is known of its place among its neighbours.
type step struct {
	Call
	joins    bool // it started together with the call before it
	overlaps int  // how many of the calls after it started before it ended
}

// place sets the clocks of the steps. Every reader goes through it, so that the
// same order gives the same numbers in every format.
func place(steps []step) []Call {
	if len(steps) == 0 {
		return nil
	}
	calls := make([]Call, len(steps))
	clock := 0
	for i, s := range steps {
		if i > 0 && !s.joins {
			clock++
		}
		calls[i] = s.Call
		calls[i].Begin = clock
	}
	for i, s := range steps {
		calls[i].End = calls[i+min(s.overlaps, len(calls)-1-i)].Begin
	}
	return calls
}

// orderByTime sorts the steps by their start, if all have one, and marks those
// that overlap. A call that starts just as another ends comes after it.
func orderByTime(steps []step) {
	untimed := func(s step) bool { return s.Started.IsZero() }
	if !slices.ContainsFunc(steps, untimed) {
		slices.SortStableFunc(steps, func(a, b step) int { return a.Started.Compare(b.Started) })
	}
	for i := range steps {
		later := steps[i+1:]
		steps[i].overlaps = sort.Search(len(later), func(j int) bool {
			return untimed(later[j]) || !later[j].Started.Before(steps[i].Ended)
		})
	}
}

// A period is the time between the first and the last thing seen.
type period struct{ from, to time.Time }

func (p *period) include(times ...time.Time) {
	for _, t := range times {
		if !t.IsZero() && (p.from.IsZero() || t.Before(p.from)) {
			p.from = t
		}
		if t.After(p.to) {
			p.to = t
		}
	}
}

var timeLayouts = []string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02 15:04:05Z07:00", "2006-01-02 15:04:05", "2006-01-02T15:04:05Z0700"}

// instant reads RFC 3339 (UTC, if it has no zone) or a count since the epoch,
// whose size tells seconds from milli-, micro- and nanoseconds.
func instant(v value) time.Time {
	if !v.Exists() {
		return time.Time{}
	}
	text := v.Text()
	if f, err := strconv.ParseFloat(text, 64); err == nil && f >= 0 && f < 9e18 {
		unit := int64(time.Second)
		for limit := 1e11; f >= limit && unit > 1; limit *= 1000 {
			unit /= 1000
		}
		// Nanoseconds pass 2^53, so a whole number must not go through a float.
		if n, err := strconv.ParseInt(text, 10, 64); err == nil {
			perSecond := int64(time.Second) / unit
			return time.Unix(n/perSecond, n%perSecond*unit).UTC()
		}
		return time.UnixMicro(int64(f*(float64(unit)/1000) + 0.5)).UTC()
	}
	for _, layout := range timeLayouts {
		if t, err := time.Parse(layout, text); err == nil {
			return t.UTC()
		}
	}
	return time.Time{}
}
