package trace

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/internal/text/failure"
	"github.com/agentkit/agentkit/internal/text/words"
)

// A keyWarning is about a key of a native line that was not understood.
type keyWarning struct{ key, message string }

// readHandling takes the value of "handled_as", which an ordinary call does not have.
func readHandling(v value) (Handling, error) {
	if !v.Exists() {
		return "", nil
	}
	handling := Handling(v.Text())
	if !v.IsString() || !slices.Contains([]Handling{"", Handoff, Answered}, handling) {
		return "", fmt.Errorf(`"handled_as" is %.40s; write "handoff" or "answered", or leave it out`, v.Raw())
	}
	return handling, nil
}

// readOutcome takes "outcome", or else what the keys of other loggers say. Among
// those, any sign of failure wins.
func (line *nativeLine) readOutcome(v value) error {
	if outcome := v.Get("outcome"); outcome.Exists() {
		line.Outcome = Outcome(strings.ToLower(strings.TrimSpace(outcome.Text())))
		if !slices.Contains([]Outcome{OK, Error, Unknown}, line.Outcome) {
			return fmt.Errorf(`"outcome" is %.40s; write "ok", "error" or "unknown"`, outcome.Raw())
		}
		return nil
	}
	endings := []failure.Ending{line.readEnding(v.Get("status")), line.readEnding(v.Get("success"))}
	switch {
	case flagged(v) || slices.Contains(endings, failure.Failed):
		line.Outcome = Error
	case slices.Contains(endings, failure.Unfinished):
		line.Outcome = Unknown
	case slices.Contains(endings, failure.Succeeded) || line.Result != nil:
		line.Outcome = OK
	default:
		line.Outcome = Unknown
	}
	return nil
}

// readEnding reads "status" or "success", and warns of a value that says neither yes nor no.
func (line *nativeLine) readEnding(member value) failure.Ending {
	if !member.Exists() {
		return failure.Unclear
	}
	key, text := string(member.Key()), strings.Trim(string(member.Raw()), `" `)
	if key == "success" {
		switch strings.ToLower(text) {
		case "1", "yes":
			return failure.Succeeded
		case "0", "no":
			return failure.Failed
		}
	}
	ending := failure.Unclear
	if !member.IsObject() && !member.IsArray() {
		ending = failure.Status(text)
	}
	if ending == failure.Unclear {
		message := fmt.Sprintf(`%q is %.40s, which does not say whether the call succeeded; add "outcome": "ok" or "error"`, key, member.Raw())
		line.warnings = append(line.warnings, keyWarning{key, message})
	}
	return ending
}

// lookalikes has, for each thing that a rule depends on, the keys that give it and
// the words by which another key seems to.
var lookalikes = []struct {
	keys  []string
	words string
	means string
}{
	{
		keys:  []string{"outcome", "status", "success"},
		words: "outcome status state success successful succeeded ok fail failed failure err error exception exit rejected denied approved cancelled canceled timed",
		means: "how the call ended",
	},
	{
		keys:  []string{"run", "run_id", "runId", "session"},
		words: "run session conversation thread trace episode trial scenario task case test",
		means: "which run the call belongs to",
	},
	{
		keys:  []string{"arguments", "args", "input"},
		words: "argument arg kwarg param parameter input payload",
		means: "what the arguments were",
	},
	{
		keys:  []string{"result", "output"},
		words: "result output response return returned observation",
		means: "what the result was",
	},
}

var nativeKeys = set("tool", "run", "run_id", "runId", "session", "arguments", "args", "input", "result", "output",
	"outcome", "status", "success", "error", "is_error", "isError", "blocked", "handled_as", "batch", "overlaps", "start", "end", "about")

// noteUnreadKeys warns of each unknown key that seems to give what the line lacks.
func (line *nativeLine) noteUnreadKeys(v value) {
	for member := range v.Children() {
		if nativeKeys[string(member.Key())] {
			continue
		}
		key := string(member.Key())
		parts := slices.Concat(words.Split(key), words.Stems(key))
		isMeasure := words.OneOf(words.Last(parts), "token ms second size length byte count time at")
		for _, like := range lookalikes {
			if isMeasure || v.Has(like.keys...) || !words.OneOf(parts, like.words) {
				continue
			}
			message := fmt.Sprintf("the key %.40q is not read; if it says %s, write that as %q", key, like.means, like.keys[0])
			line.warnings = append(line.warnings, keyWarning{key, message})
			break
		}
	}
}

// newWarnings returns the line's warnings about keys that the file has had none for.
func (n *nativeRuns) newWarnings(line *nativeLine) (messages []string) {
	for _, w := range line.warnings {
		if n.warned[w.key] {
			continue
		}
		if n.warned == nil {
			n.warned = map[string]bool{}
		}
		n.warned[w.key] = true
		messages = append(messages, w.message)
	}
	return messages
}
