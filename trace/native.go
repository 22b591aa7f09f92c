package trace

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"sort"
	"time"

	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/internal/text/lazy"
)

const nativeVersion = 1

// A nativeLine is a line of the native format: a call, facts about its run, or
// both.
type nativeLine struct {
	Run       string          `json:"run,omitempty"`
	Session   string          `json:"session,omitempty"`
	Tool      string          `json:"tool,omitempty"`
	Arguments json.RawMessage `json:"arguments,omitempty"`
	Result    json.RawMessage `json:"result,omitempty"`
	Outcome   Outcome         `json:"outcome,omitempty"`
	Blocked   string          `json:"blocked,omitempty"`
	HandledAs Handling        `json:"handled_as,omitempty"`
	Batch     json.RawMessage `json:"batch,omitempty"`
	Overlaps  int             `json:"overlaps,omitempty"`
	Start     time.Time       `json:"start,omitzero"`
	End       time.Time       `json:"end,omitzero"`
	About     *about          `json:"about,omitempty"`

	warnings []keyWarning
}

// about holds the facts of a whole run.
type about struct {
	Version int `json:"version"`
	// Calls, if it is there, makes the line the first of a new run.
	Calls   *int                       `json:"calls,omitempty"`
	Model   string                     `json:"model,omitempty"`
	Usage   []Usage                    `json:"usage,omitempty"`
	Dollars *float64                   `json:"dollars,omitempty"`
	Output  json.RawMessage            `json:"output,omitempty"`
	Tools   map[string]json.RawMessage `json:"tools,omitzero"`
	Start   time.Time                  `json:"start,omitzero"`
	End     time.Time                  `json:"end,omitzero"`

	ReadOnly map[string]bool `json:"read_only,omitempty"`
}

// Write writes run in the native format. Runs written one after another stay
// apart when they are read back, whatever their names.
func Write(w io.Writer, run *Run) error {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	// The facts ride on the first call, so that a script can take each line for a call.
	calls := run.Calls
	lines := make([]nativeLine, max(1, len(calls)))
	batch := 0
	for i, c := range calls {
		if i > 0 && c.Begin != calls[i-1].Begin {
			batch++
		}
		lines[i] = nativeLine{
			Tool: c.Tool, Arguments: c.Arguments, Result: c.Result, Outcome: c.Outcome, Blocked: c.Blocked,
			HandledAs: c.HandledAs, Batch: fmt.Append(nil, batch), Start: c.Started, End: c.Ended,
		}
		if n := sort.Search(len(calls)-i-1, func(j int) bool { return c.Before(calls[i+1+j]) }); calls[i+n].Begin > c.Begin {
			lines[i].Overlaps = n
		}
	}
	lines[0].About = &about{nativeVersion, new(len(calls)), run.Model, run.Usage, run.Dollars, run.Output, run.Tools, run.Started, run.Ended, run.ReadOnly}
	for _, line := range lines {
		line.Run = run.Name
		if err := encoder.Encode(line); err != nil {
			return err
		}
	}
	_, err := w.Write(out.Bytes())
	return err
}

// Line returns one call in the native format, to append to a file. Calls with the
// same run and session are one run, ordered by their times. The payloads must be JSON.
func Line(run, session string, c Call) []byte {
	// Written by hand, since a proxy does it while its client waits.
	line := append(make([]byte, 0, 256+len(c.Arguments)+len(c.Result)), '{')
	member := func(name string, raw []byte) {
		if raw != nil {
			line = append(append(append(append(append(line, '"'), name...), `":`...), raw...), ',')
		}
	}
	texts := [][2]string{
		{"run", run}, {"session", session}, {"tool", c.Tool},
		{"outcome", string(c.Outcome)}, {"blocked", c.Blocked}, {"handled_as", string(c.HandledAs)},
	}
	for _, text := range texts {
		if text[1] != "" {
			member(text[0], jsonval.Encode(text[1]))
		}
	}
	member("arguments", c.Arguments)
	member("result", c.Result)
	if bytes.ContainsAny(line, "\r\n") { // in JSON these are only ever white space
		line = bytes.Map(func(r rune) rune { return map[bool]rune{true: ' ', false: r}[r == '\r' || r == '\n'] }, line)
	}
	line = c.Started.UTC().AppendFormat(append(line, `"start":"`...), time.RFC3339Nano)
	line = c.Ended.UTC().AppendFormat(append(line, `","end":"`...), time.RFC3339Nano)
	return append(line, "\"}\n"...)
}

// otherEvent matches the kind of a log's event that names a tool but is not a
// call, and would count the call twice.
var otherEvent = lazy.Regexp(`(?i)result|response|output|end$|finish|complete`)

// stageOfCall matches the kind of a log's event that is only the start or the end of a call.
var stageOfCall = lazy.Regexp(`(?i)^tool[_.]?(start|end)$`)

// isNative reports whether a record is a line of the native format.
func isNative(v value) bool {
	if facts := v.Get("about"); facts.IsObject() && (v.Has("run") || facts.Has("version", "calls", "model", "usage", "output")) {
		return true
	}
	tool := v.Field("tool")
	if !tool.Exists() || tool.IsObject() || v.Has("role", "messages", "attributes") {
		return false
	}
	label := v.Get("type", "event").Word()
	// A log with a line for the start of a call and another for its end is a custom one.
	isStage := stageOfCall().Match(label) && !v.Has("run", "outcome")
	return !isStage && !otherEvent().Match(label)
}

func readNative(v value) (*nativeLine, error) {
	line := &nativeLine{
		Run: v.Get("run", "run_id", "runId").Text(), Session: v.Get("session").Text(), Tool: v.Get("tool").Text(),
		Arguments: arguments(v.Get("arguments", "args", "input")), Result: v.Field("result").Or(v.Get("output")).JSON(),
		Batch: v.Get("batch").JSON(), Overlaps: max(0, v.Get("overlaps").Int()),
	}
	if tool := v.Field("tool"); tool.Exists() && (!tool.IsString() || line.Tool == "") {
		return nil, fmt.Errorf(`"tool" is %.40s; give the tool's name as a string`, tool.Raw())
	}
	cause := v.Get("error")
	if cause.Truthy() && !v.Has("result", "output") && string(cause.Raw()) != "true" {
		line.Result = cause.JSON()
	}
	if err := line.readOutcome(v); err != nil {
		return nil, err
	}
	line.noteUnreadKeys(v)
	if blocked := v.Get("blocked"); blocked.Truthy() {
		line.Blocked, line.Outcome = cmp.Or(blocked.Text(), "guard"), Error
	}
	var err error
	line.HandledAs, err = readHandling(v.Get("handled_as"))
	if err != nil {
		return nil, err
	}
	if line.Start, line.End, err = nativeTimes(v); err != nil {
		return nil, err
	}
	if facts := v.Get("about"); facts.IsObject() {
		line.About, err = readAbout(facts)
	}
	return line, err
}

func nativeTimes(v value) (start, end time.Time, err error) {
	start, end = instant(v.Get("start")), instant(v.Get("end"))
	for _, key := range []string{"start", "end"} {
		if t := v.Get(key); t.Exists() && instant(t).IsZero() {
			return start, end, fmt.Errorf("%q is %.40s; write an RFC 3339 time such as 2026-01-31T09:30:00Z, or seconds since the epoch", key, t.Raw())
		}
	}
	return start, end, nil
}

func readAbout(v value) (*about, error) {
	if version := v.Get("version").Int(); version > nativeVersion {
		return nil, fmt.Errorf("the trace has version %d and this agentkit reads up to %d; upgrade agentkit", version, nativeVersion)
	}
	a := &about{Model: v.Get("model").Text(), Output: v.Field("output").JSON(), Dollars: number(v.Get("dollars"))}
	if dollars := v.Get("dollars"); dollars.Exists() && a.Dollars == nil {
		return nil, fmt.Errorf(`"dollars" is %.40s; write a number without quotes, or leave it out`, dollars.Raw())
	}
	if v.Has("calls") {
		a.Calls = new(v.Get("calls").Int())
	}
	for u := range v.Get("usage").Items() {
		a.Usage = append(a.Usage, Usage{
			Model: u.Get("model").Text(), Input: u.Get("input").Int(), Cached: u.Get("cached").Int(), Output: u.Get("output").Int(),
			CacheWrite: u.Get("cache_write").Int(), CacheWriteHour: u.Get("cache_write_1h").Int(),
		})
	}
	if tools := v.Get("tools"); tools.IsObject() {
		a.Tools = map[string]json.RawMessage{}
		for schema := range tools.Children() {
			a.Tools[string(schema.Key())] = nil
			if string(schema.Raw()) != "null" {
				a.Tools[string(schema.Key())] = schema.JSON()
			}
		}
	}
	if v.Get("read_only").IsObject() {
		a.ReadOnly = map[string]bool{}
		for hint := range v.Get("read_only").Children() {
			a.ReadOnly[string(hint.Key())] = hint.Truthy()
		}
	}
	var err error
	a.Start, a.End, err = nativeTimes(v)
	return a, err
}

// A nativeRun gathers the lines of one run.
type nativeRun struct {
	run     Run
	key     string
	steps   []step
	batch   json.RawMessage // of the last call
	batched bool
	calls   *int // how many its first line announced
}

// nativeRuns sorts interleaved lines into runs.
type nativeRuns struct {
	queue  []*nativeRun
	open   map[string]*nativeRun
	warned map[string]bool // by key
}

// add takes a line, and emits the runs that can have no more.
func (n *nativeRuns) add(line *nativeLine, emit func(*Run)) {
	key := line.Run + "\x00" + line.Session
	r := n.open[key]
	if starts := line.About != nil && line.About.Calls != nil; starts || r == nil {
		if n.open == nil {
			n.open = map[string]*nativeRun{}
		}
		r = &nativeRun{key: key, run: Run{Format: "native", Name: stable(line.Run)}}
		n.open[key] = r
		for starts && len(n.queue) > 0 {
			head := n.queue[0]
			if n.open[head.key] == head {
				if head.calls == nil || len(head.steps) < *head.calls {
					break
				}
				delete(n.open, head.key)
			}
			emit(head.finish())
			n.queue[0], n.queue = nil, n.queue[1:]
		}
		n.queue = append(n.queue, r)
	}
	if a, run := line.About, &r.run; a != nil {
		r.calls, run.Model, run.Dollars = cmp.Or(a.Calls, r.calls), cmp.Or(a.Model, run.Model), cmp.Or(a.Dollars, run.Dollars)
		run.Started, run.Ended = cmp.Or(a.Start, run.Started), cmp.Or(a.End, run.Ended)
		for _, u := range a.Usage {
			run.count(u)
		}
		if a.Output != nil {
			run.Output = a.Output
		}
		if a.Tools != nil {
			run.Tools = a.Tools
		}
		if a.ReadOnly != nil {
			run.ReadOnly = a.ReadOnly
		}
	}
	if line.Tool != "" {
		call := Call{
			Tool: line.Tool, Arguments: line.Arguments, Result: line.Result, Outcome: line.Outcome,
			Blocked: line.Blocked, HandledAs: line.HandledAs, Started: line.Start, Ended: line.End,
		}
		r.steps = append(r.steps, step{call, line.Batch != nil && bytes.Equal(line.Batch, r.batch), line.Overlaps})
		r.batch, r.batched = line.Batch, r.batched || line.Batch != nil || line.Overlaps > 0
	}
}

func (n *nativeRuns) flush(emit func(*Run)) {
	for _, r := range n.queue {
		emit(r.finish())
	}
}

func (r *nativeRun) finish() *Run {
	if !r.batched {
		orderByTime(r.steps)
	}
	run := r.run
	run.Calls = place(r.steps)
	if r.calls == nil {
		var p period
		for _, c := range run.Calls {
			p.include(c.Started, c.Ended)
		}
		if p.to.After(p.from) {
			run.Started, run.Ended = cmp.Or(run.Started, p.from), cmp.Or(run.Ended, p.to)
		}
	}
	return &run
}
