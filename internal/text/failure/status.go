package failure

import (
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
	for _, row := range statusWords {
		if words.OneOf(parts, row.words) {
			return row.ending
		}
	}
	return Unclear
}

// saysRefusal matches a short sentence such as "Request was denied by the user".
var saysRefusal = lazy.Regexp(`(?i)^\W*(?:[\pL_']+ ){0,4}(?:rejected|denied|declined|refused|failed|timed out|timeout|unauthorized|forbidden|not approved)\b`)

// maxRefusal is the length of the longest text that is taken for a refusal.
const maxRefusal = 300

// InResult reports whether a recorded result, which is JSON, reads like a failure.
// Unlike [Is], it also counts a refusal or a timeout, which may be a correct answer.
func InResult(result []byte) bool {
	v := jsonindex.Parse(result).Unwrapped()
	if !v.IsString() {
		return hasFailedStatus(v) || Is(string(v.Raw()))
	}
	text := strings.TrimSpace(v.Text())
	if strings.HasPrefix(text, "{") {
		return hasFailedStatus(jsonindex.Parse(jsonval.FromRepr(text))) || Is(text)
	}
	return Is(text) || len(text) <= maxRefusal && saysRefusal().MatchString(text)
}

// hasFailedStatus looks at an object's status, and into the wrappers of Gemini and MCP.
func hasFailedStatus(v jsonindex.Value) bool {
	// In a whole record, such as a payment that was declined, the status is data.
	members := 0
	for range v.Children() {
		members++
	}
	isRecord := members > 4
	status := v.Get("status", "status_code", "statusCode", "outcome", "state")
	isCancelled := strings.HasPrefix(strings.ToLower(status.Text()), "cancel") // what a tool that cancels answers
	if Status(status.Text()) == Failed && !isRecord && !isCancelled {
		return true
	}
	if text := v.Get("content").First().Get("text"); text.Exists() {
		return InResult(text.Raw())
	}
	wrapped := v.Get("result", "output", "response")
	return members == 1 && wrapped.Exists() && InResult(wrapped.Raw())
}
