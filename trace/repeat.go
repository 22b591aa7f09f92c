package trace

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/agentkit/agentkit/internal/text/lazy"
)

// unique reports whether an id is long enough to be a provider's random one.
// Short ones, such as call_0, come again within a run and across runs.
func unique(id string) bool { return len(id) >= 16 }

// random reports whether an id is unique and is no name or placeholder either.
func random(id string) bool { return unique(id) && (stable(id) == "" || mixedCase().MatchString(id)) }

var mixedCase = lazy.Regexp(`^[a-z]+_[a-zA-Z0-9_]*(\d[a-z]*[A-Z]|[A-Z][a-z]*\d)[a-zA-Z0-9]*$`)

// same reports whether two events could be two records of one.
func same(a, b *event) bool {
	switch {
	case a.kind != b.kind:
		return false
	case a.kind != called:
		return a.hash == b.hash && a.id == b.id
	case a.Tool != b.Tool || a.id != b.id && a.id != "" && b.id != "":
		return false
	}
	// A log may shorten or mask the arguments in one of its records.
	return sameArguments(a.Arguments, b.Arguments) || a.id == b.id && random(a.id)
}

// learn takes from a second record of an event what the first lacks.
func (e *event) learn(again *event) {
	if e.Outcome == Unknown && again.Outcome != Unknown {
		e.Result, e.Outcome, e.overlaps = again.Result, again.Outcome, again.overlaps
	}
	if again.Outcome == Error {
		e.Outcome = Error
	}
	if len(e.Arguments) <= len("{}") && again.Arguments != nil {
		e.Arguments = again.Arguments
	}
	e.id, e.spent = cmp.Or(e.id, again.id), cmp.Or(e.spent, again.spent)
	e.Started, e.Ended = cmp.Or(e.Started, again.Started), cmp.Or(e.Ended, again.Ended)
}

// complete is learn for the call of a span, which can have an outcome without a result.
func (e *event) complete(again *event) {
	e.learn(again)
	if e.Result == nil {
		e.Result = again.Result
	}
}

// join appends the next stretch of a log. Logs tell of one call in several
// events, whereas in a plain list of messages an id used again is a new call.
func (t *thread) join(next *thread) {
	if t.byID == nil {
		t.byID = map[string]int{}
		for n := range t.calls {
			t.byID[t.nth(n).id] = n
		}
	}
	known := len(t.calls)
	for i := range next.events {
		e := &next.events[i]
		if t.amend(e) {
			continue
		}
		if n, seen := t.byID[e.id]; seen && n < known && e.kind == called && e.id != "" && !next.bare {
			c := t.nth(n)
			pending := c.Outcome == Unknown
			announced := pending && c.Tool == e.Tool && len(c.Arguments) <= len("{}")
			sameReply := c.turn == e.turn && e.turn != "" && e.turn != adjacent
			sameResult := e.Result != nil && bytes.Equal(c.Result, e.Result)
			again := pending || unique(e.id) || sameReply
			if announced || same(c, e) && (again || sameResult) {
				c.learn(e)
				continue
			}
		}
		if last := t.last(); e.kind == said && !next.bare && same(last, e) {
			last.learn(e)
			continue
		}
		t.add(e)
	}
	t.inherit(&next.facts)
}

// amend reports whether e and an earlier event are one, because either is an update.
func (t *thread) amend(e *event) bool {
	if last := t.last(); e.kind == said && e.update && last.kind == said && last.update {
		last.Result = append(last.Result[:len(last.Result)-1], e.Result[1:]...)
		return true
	}
	n, seen := t.byID[e.id]
	if !seen || e.kind != called || e.id == "" {
		return false
	}
	switch c := t.nth(n); {
	case e.update && !c.update: // the result that the model saw is still to come
		c.failed = c.failed || e.Outcome == Error
	case e.update && c.Outcome == Unknown:
		e.overlaps = len(t.calls) - 1 - n
		c.learn(e)
		t.open = slices.DeleteFunc(t.open, func(at int) bool { return at == n && c.Outcome != Unknown })
	case c.update && (!e.update || unique(e.id)):
		if !e.update {
			c.Tool, c.Arguments, c.update = e.Tool, e.Arguments, false
		}
	default:
		return false
	}
	return true
}

// merge adds another record of the same conversation. The nth copy of an event
// there is the nth here, and only what is left over is new.
func (t *thread) merge(other *thread) {
	if t.replies(other) {
		for i := range other.events {
			t.add(&other.events[i])
		}
		t.inherit(&other.facts)
		return
	}
	type key struct {
		tool string
		hash uint64
	}
	unmatched := map[key][]int{}
	for i := range t.events {
		k := key{t.events[i].Tool, t.events[i].hash}
		unmatched[k] = append(unmatched[k], i)
	}
	var fresh []int
	for i := range other.events {
		e := &other.events[i]
		k := key{e.Tool, e.hash}
		places := unmatched[k]
		n := slices.IndexFunc(places, func(at int) bool { return same(&t.events[at], e) })
		if n < 0 {
			fresh = append(fresh, i)
			continue
		}
		t.events[places[n]].learn(e)
		copy(places[1:], places[:n])
		unmatched[k] = places[1:]
		// What came with a known call is known, however this record words it.
		fresh = slices.DeleteFunc(fresh, func(at int) bool { return other.events[at].kind == said })
	}
	for _, i := range fresh {
		t.add(&other.events[i])
	}
	t.inherit(&other.facts)
}

// replies reports whether other is the model's next turn after the history in t.
// That turn may well be like an earlier one: a retry, without an id of its own.
func (t *thread) replies(other *thread) bool {
	if last := t.last(); last.kind == said || last.Outcome == Unknown || len(other.open) < len(other.calls) || other.has(prompted) {
		return false
	}
	for n := range other.calls {
		if n > 0 && !other.together(n) {
			return false
		}
	}
	return !t.shares(other)
}

// shares reports whether both threads have a call with the same unique id.
func (t *thread) shares(other *thread) bool {
	shared, _ := t.overlap(other)
	return shared
}

// overlap reports whether, by their unique ids, some of other's calls are in t
// and whether some are not.
func (t *thread) overlap(other *thread) (shared, fresh bool) {
	ids := map[string]*event{}
	for n := range other.calls {
		if c := other.nth(n); unique(c.id) {
			ids[c.id] = c
		}
	}
	for n := 0; n < len(t.calls) && len(ids) > 0; n++ {
		if c := ids[t.nth(n).id]; c != nil && same(c, t.nth(n)) {
			shared = true
			delete(ids, c.id)
		}
	}
	return shared, len(ids) > 0
}

// progress measures how far a conversation has come.
func (t *thread) progress() int {
	n := 0
	for i := range t.events {
		switch e := &t.events[i]; {
		case e.kind == called && e.Outcome != Unknown:
			n += 2
		case e.kind == called, e.kind == prompted, e.kind == said && i == len(t.events)-1:
			n++
		}
	}
	return n
}

// begins reports whether t is how the conversation in later began.
func (t *thread) begins(later *thread) bool {
	firm := func(e *event) bool { return e.kind == prompted || e.kind == called }
	j := 0
	for i := range t.events {
		e := &t.events[i]
		if !firm(e) {
			continue
		}
		for j < len(later.events) && !firm(&later.events[j]) {
			j++
		}
		if j == len(later.events) || !same(e, &later.events[j]) {
			return false
		}
		j++
	}
	// After a final answer, only the user can take a conversation further.
	if last := t.last(); last.kind == said && j > 0 {
		return j < len(later.events) && same(last, &later.events[j]) ||
			j+1 < len(later.events) && len(t.calls) > 0 && later.events[j].kind == said && later.events[j+1].kind == prompted
	}
	return j > 0
}
