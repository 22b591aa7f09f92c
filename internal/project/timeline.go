package project

import (
	"bytes"
	"encoding/json"
	"strings"

	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/internal/text/inert"
	"github.com/agentkit/agentkit/internal/text/redact"
	"github.com/agentkit/agentkit/report"
	"github.com/agentkit/agentkit/trace"
)

const maxPayload = 2000 // characters

// An album keeps runs for a report, within bounds that do not grow with the traces.
// Runs that break something have room of their own.
type album struct {
	secrets *redact.Redactor
	room    map[bool]*room // by whether the run is broken
}

type room struct{ calls, bytesKept, bytesRead int }

func newAlbum(secrets *redact.Redactor) album {
	return album{secrets, map[bool]*room{false: {200_000, 8 << 20, 24 << 20}, true: {100_000, 8 << 20, 24 << 20}}}
}

func (a album) add(timelines []report.Timeline, run *trace.Run, broken bool) []report.Timeline {
	left := a.room[broken]
	if left.calls <= len(run.Calls) {
		return timelines
	}
	left.calls -= 1 + len(run.Calls)
	t := report.Timeline{Trace: run.File, Run: run.Index, Name: strings.Clone(a.secrets.String(run.Name)), Calls: make([]report.TimedCall, 0, len(run.Calls))}
	for _, batch := range run.Batches() {
		for i, c := range batch {
			call := report.TimedCall{
				Tool: strings.Clone(c.Tool), Outcome: c.Status(), Parallel: i > 0,
				Arguments: payload(c.Arguments, a.secrets, left), Result: payload(c.Result, a.secrets.WithArguments(c.Arguments), left),
			}
			if !c.Started.IsZero() && c.Ended.After(c.Started) {
				call.Milliseconds = float64(c.Ended.Sub(c.Started).Microseconds()) / 1000
			}
			t.Calls = append(t.Calls, call)
		}
	}
	return append(timelines, t)
}

// payload redacts before it cuts, since half a secret is not recognised.
func payload(raw json.RawMessage, secrets *redact.Redactor, left *room) string {
	if raw == nil {
		return ""
	}
	if left.bytesKept < 0 || left.bytesRead < len(raw) {
		return "…"
	}
	v, _ := jsonval.Decode(raw)
	if text, ok := v.(string); ok { // results are often JSON in text
		if inner, err := jsonval.Decode([]byte(text)); err == nil && strings.ContainsAny(text, "{[") {
			v = inner
		}
	}
	v = secrets.Value(redact.ByName(v))
	text, ok := v.(string)
	if !ok {
		var pretty bytes.Buffer
		if text = string(jsonval.Encode(v)); len(text) > 60 && json.Indent(&pretty, []byte(text), "", " ") == nil {
			text = pretty.String()
		}
	}
	text = inert.Cut(text, maxPayload)
	left.bytesKept, left.bytesRead = left.bytesKept-len(text), left.bytesRead-len(raw)
	return text
}
