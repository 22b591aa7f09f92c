// Package trace reads recorded agent runs, in whatever format their stack wrote,
// into one form: a [Run] of [Call]s.
package trace

import (
	"encoding/json"
	"time"
)

// An Outcome says how a call ended.
type Outcome string

// The outcomes.
const (
	OK      Outcome = "ok"
	Error   Outcome = "error"
	Unknown Outcome = "unknown" // the call has no recorded result
)

// A Handling says what took the place of a tool that ran. It is "" for an ordinary call.
type Handling string

// The handlings.
const (
	// Handoff is a call that passed the conversation to another agent.
	Handoff Handling = "handoff"
	// Answered is a call that the model asked for and no tool ran: a callback, a guardrail
	// or the framework answered or blocked it, or the tool does not exist.
	Answered Handling = "answered"
)

// A Call is one use of a tool.
type Call struct {
	Tool string
	// Arguments is nil if they were not recorded, which is not the same as {}.
	// Arguments that were not valid JSON are kept as a JSON string.
	Arguments json.RawMessage
	// Result is nil if it was not recorded. Text is a JSON string.
	Result  json.RawMessage
	Outcome Outcome
	// Blocked names the guard's layer that kept the call from the tool, if one did. To
	// the model it was an error, and to the rules it never happened.
	Blocked string
	// HandledAs is "" for an ordinary call.
	HandledAs Handling

	// Begin and End place the call among the others of its run, on a clock that
	// only counts; see [Call.Before]. Begin <= End.
	Begin, End int
	// Started and Ended are zero if they were not recorded.
	Started, Ended time.Time
}

// Status is "blocked", "answered", "handoff" for a handoff that did not fail, or else the outcome.
func (c Call) Status() string {
	switch {
	case c.Blocked != "":
		return "blocked"
	case c.HandledAs == Answered, c.HandledAs == Handoff && c.Outcome != Error:
		return string(c.HandledAs)
	}
	return string(c.Outcome)
}

// Happened reports whether the call was carried out: it was neither blocked nor answered.
func (c Call) Happened() bool { return c.Blocked == "" && c.HandledAs != Answered }

// Before reports whether c finished before other started. Two calls of one
// parallel batch are not ordered either way.
func (c Call) Before(other Call) bool { return c.End < other.Begin }

// A Run is one recorded run of an agent.
type Run struct {
	File   string // as the user named it; "-" is stdin
	Index  int    // the run's position in its file, from 0
	Format string
	// Name is the run's own stable name, such as a scenario's or a task's. It is
	// "" if there is none: a random id is no name.
	Name string

	Calls []Call // in the order of Begin

	Model string
	Usage []Usage // one for each model; nil if tokens were not recorded
	// Dollars is the cost that the recording itself states, or nil.
	Dollars *float64
	// Output is the agent's final answer; nil if it was not recorded. Text is a
	// JSON string.
	Output json.RawMessage
	// Tools has the input schema of each tool that the model was offered; nil if
	// the recording does not list them. A tool listed by name alone has nil.
	Tools map[string]json.RawMessage
	// ReadOnly has the readOnlyHint of each listed tool that gives one.
	ReadOnly map[string]bool
	// Started and Ended are zero if they were not recorded.
	Started, Ended time.Time
}

// Usage counts the tokens of one model over a run.
type Usage struct {
	Model  string `json:"model,omitempty"` // "" if not recorded
	Input  int    `json:"input"`           // with the cached ones
	Cached int    `json:"cached,omitempty"`
	Output int    `json:"output"`
	// CacheWrite is the part of Input that was written to a cache, and CacheWriteHour
	// the part of that which is kept for an hour.
	CacheWrite     int `json:"cache_write,omitempty"`
	CacheWriteHour int `json:"cache_write_1h,omitempty"`
}

// Batches parts the calls into consecutive groups: each call of a group finished
// before any call of the next started.
func (r *Run) Batches() [][]Call {
	var batches [][]Call
	start, end := 0, 0
	for i, c := range r.Calls {
		if i > 0 && end < c.Begin {
			batches, start = append(batches, r.Calls[start:i]), i
		}
		if i == start || c.End > end {
			end = c.End
		}
	}
	if len(r.Calls) > 0 {
		batches = append(batches, r.Calls[start:])
	}
	return batches
}
