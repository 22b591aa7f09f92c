package failure

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/agentkit/agentkit/internal/json/jsonindex"
	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/internal/text/lazy"
	"github.com/agentkit/agentkit/internal/text/words"
)

// An Ending is what a status says of a call.
type Ending int

// The endings.
const (
	Unclear Ending = iota
	Succeeded
	Failed
	Unfinished
)

// statusWords are checked in order, so that "completed_with_error" has failed.
var statusWords = []struct {
	ending Ending
	words  string
}{
	{Failed, "error errors errored err exception fail failed failure unsuccessful false not invalid " +
		"rejected denied declined refused blocked forbidden unauthorized skipped " +
		"timeout timedout timed cancelled canceled aborted interrupted incomplete"},
	{Unfinished, "pending queued started running progress unknown"},
	{Succeeded, "ok success successful succeeded complete completed done finished passed true"},
}

// Status reads a word such as "ok" or "TIMED_OUT", or an HTTP status code.
func Status(text string) Ending {
	code, _ := strconv.Atoi(text)
	switch code / 100 {
	case 2:
		return Succeeded
	case 4, 5:
		return Failed
	}
	parts := words.Split(text)
	if words.OneOf(parts, "no without") { // as in "no_error"
		return Unclear
	}
	for _, row := range statusWords {
		if words.OneOf(parts, row.words) {
			return row.ending
		}
	}
	return Unclear
}

// saysRefusal matches a short sentence such as "Request was denied by the user".
var saysRefusal = lazy.Regexp(`(?i)^\W*(?:[\pL_']+ ){0,4}(?:rejected|denied|declined|refused|failed|timed out|timeout|unauthorized|forbidden|not approved)\b`)

const (
	maxRefusal  = 300 // bytes in a text that is taken for a refusal
	maxEnvelope = 4   // members in an object that is taken to be about the call, not about a record
)

// InResult reports whether a recorded result, which is JSON, reads like a failure.
// Unlike [Is], it also counts a refusal or a timeout, which may be a correct answer.
func InResult(result []byte) bool {
	if isPlainData(result) {
		return false
	}
	v := jsonindex.Parse(result).Unwrapped()
	if !v.IsString() {
		return inData(v)
	}
	text := strings.TrimSpace(v.Text())
	if strings.HasPrefix(text, "{") {
		return inData(jsonindex.Parse(jsonval.FromRepr(text)))
	}
	return Is(text) || len(text) <= maxRefusal && saysRefusal().MatchString(text)
}

// isPlainData reports whether a result is a long object or list with no sign of an outcome at
// its start or its end. That spares most results the decoding.
func isPlainData(result []byte) bool {
	const reach = 150
	start := bytes.TrimPrefix(result, []byte(`"`))
	if len(start) <= 2*reach || start[0] != '{' && start[0] != '[' {
		return false
	}
	head, tail := start[:reach], start[len(start)-reach:]
	for _, sign := range []string{"rror", "RROR", "status", "success", `"ok`, `"text`} {
		if bytes.Contains(head, []byte(sign)) || bytes.Contains(tail, []byte(sign)) {
			return false
		}
	}
	return true
}

// inData looks at an object's status and flags, and into the wrappers of Gemini and MCP.
func inData(v jsonindex.Value) bool {
	members := 0
	for range v.Children() {
		members++
	}
	status := v.Get("status", "status_code", "statusCode", "outcome", "state").Text()
	isCancelled := strings.HasPrefix(strings.ToLower(status), "cancel") // what a tool that cancels answers
	failed := Status(status) == Failed && !isCancelled
	text := v.Get("content").First().Get("text")
	wrapped := v.Get("result", "output", "response")
	switch {
	case members > maxEnvelope:
		// In a whole record, such as a payment that was declined, the status may be data.
		mayHaveFailed := failed || v.Has("success", "ok", "error", "error_message", "is_error")
		return mayHaveFailed && Is(string(v.Raw()))
	case failed:
		return true
	case text.Exists():
		return InResult(text.Raw())
	case members == 1 && wrapped.Exists():
		return InResult(wrapped.Raw())
	}
	return Is(string(v.Raw()))
}
