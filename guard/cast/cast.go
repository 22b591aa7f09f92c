// Package cast gets the JSON out of a model's reply, checks it against a schema, and
// words the prompt that asks for a correction. It never repairs or guesses.
package cast

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/agentkit/agentkit/guard/vet"
	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/internal/text/lazy"
)

// A Reason says why a reply gave no value.
type Reason string

// The reasons.
const (
	NoJSON    Reason = "no-json"
	Truncated Reason = "truncated"
	Malformed Reason = "malformed"
	Ambiguous Reason = "ambiguous" // several different values would do
	Mismatch  Reason = "mismatch"  // it breaks the schema
)

// An Error is a reply that gave no value, with what to ask next.
type Error struct {
	Reason   Reason        `json:"reason"`
	Problems []vet.Problem `json:"problems,omitempty"` // of a mismatch
	Prompt   string        `json:"prompt"`             // the next user message
	Reply    string        `json:"-"`
}

func (e *Error) Error() string {
	first, _, _ := strings.Cut(e.Prompt, "\nReply again")
	return first
}

func failure(reason Reason, reply, format string, args ...any) *Error {
	return &Error{Reason: reason, Reply: reply, Prompt: fmt.Sprintf(format, args...) + "\nReply again with one complete JSON value, and nothing else."}
}

// How plainly a value is meant as the answer.
const (
	aside  = iota // a list of scalars within a sentence, such as the citation [1]
	inline        // any other within prose
	fenced
)

type candidate struct {
	text   string
	rank   int
	broken error
}

var (
	thinking = lazy.Regexp(`(?s)^\s*<think(?:ing)?>.*?(?:</think(?:ing)?>|$)`)
	// Prose has brackets too.
	opening = lazy.Regexp(`^(?:\{\s*(?:["'}]|$|[A-Za-z_]\w*\s*:|/[/*])|\[\s*(?:["'{\[\]\d-]|true|false|null|$))`)
	// A scalar counts only where it fills a fence.
	fencedScalar = lazy.Regexp("(?i)```(?:json)?\\s*(\"(?:[^\"\\\\\\n]|\\\\.)*\"|-?[\\d.eE+-]+|true|false|null)\\s*```")
	fenceBefore  = lazy.Regexp("(?i)(?:```|~~~)(?:json\\w*)?\\s*$")
)

// Extract returns the one JSON value in reply that fits schema, which may be nil. Any
// error is an [*Error].
func Extract(reply string, schema *vet.Schema) (json.RawMessage, error) {
	text := strings.TrimSpace(thinking().ReplaceAllString(strings.TrimPrefix(reply, "\uFEFF"), ""))
	all, cut := candidates(text)
	if cut {
		return nil, failure(Truncated, reply, "The JSON in your reply is cut off before its end. Make it shorter if it has to be.")
	}
	if len(all) == 0 {
		return nil, failure(NoJSON, reply, "Your reply has no JSON in it.")
	}
	best := slices.MaxFunc(all, func(a, b candidate) int { return a.rank - b.rank }).rank
	var fitting []string
	var first any
	var mismatch *vet.Error
	for _, c := range all {
		switch {
		case c.rank < best:
		case c.broken != nil:
			return nil, failure(Malformed, reply, "The JSON in your reply is not valid: %.200s.", strings.TrimPrefix(c.broken.Error(), "jsontext: "))
		case schema != nil && errors.As(schema.Check([]byte(c.text)), &mismatch):
		default:
			if v, _ := jsonval.Decode([]byte(c.text)); fitting == nil || !jsonval.Equal(v, first) {
				fitting, first = append(fitting, c.text), v
			}
		}
	}
	switch len(fitting) {
	case 0:
		e := failure(Mismatch, reply, "The JSON in your reply does not fit the schema:\n%s", strings.TrimSuffix(mismatch.List(), "\n"))
		e.Problems = mismatch.Problems
		return nil, e
	case 1:
		return json.RawMessage(fitting[0]), nil
	}
	return nil, failure(Ambiguous, reply, "Your reply has %d different JSON values, and it is not clear which is the answer.", len(fitting))
}

// candidates lists the outermost values in text. cut says that one has no end.
func candidates(text string) (all []candidate, cut bool) {
	if jsontext.Value(text).IsValid() {
		return []candidate{{text, fenced, nil}}, false
	}
	for at := 0; at < len(text); at++ {
		if text[at] != '{' && text[at] != '[' || !opening().MatchString(text[at:min(len(text), at+200)]) {
			continue
		}
		c, inFence := candidate{rank: inline}, fenceBefore().MatchString(text[max(0, at-20):at])
		value, err := jsontext.NewDecoder(strings.NewReader(text[at:])).ReadValue()
		end := at + len(value)
		if c.broken = err; err != nil { // never look inside it: a part is not the answer
			plainlyJSON := text[at] == '{' || inFence || strings.IndexAny(strings.TrimSpace(text[at+1:]), `"{[`) == 0
			if end = closing(text, at); end < 0 && (plainlyJSON || errors.Is(err, io.ErrUnexpectedEOF)) {
				return nil, true
			} else if end < 0 {
				continue // as in "the range [0, 1)"
			}
		}
		c.text = text[at:end]
		if inFence {
			c.rank = fenced
		} else if text[at] == '[' && !strings.ContainsAny(c.text, "{\n") {
			c.rank = aside
		}
		if c.rank != aside || err == nil || len(c.text) == len(text) || strings.Contains(c.text, `"`) {
			all = append(all, c)
		}
		at = end - 1
	}
	for _, m := range fencedScalar().FindAllStringSubmatch(text, 10) {
		if json.Valid([]byte(m[1])) && len(all) == 0 {
			all = append(all, candidate{m[1], fenced, nil})
		}
	}
	return all, false
}

// closing returns the offset past the bracket that closes the one at start, or -1.
func closing(text string, start int) int {
	depth, quoted := 0, false
	for i := start; i < len(text); i++ {
		switch c := text[i]; {
		case quoted && c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == '{' || c == '[':
			depth++
		case c == '}' || c == ']':
			if depth--; depth == 0 {
				return i + 1
			}
		}
	}
	return -1
}

// A Model answers once. After a reply that gave no value, last has that reply and the
// prompt to add to the conversation; the first time it is nil.
type Model func(ctx context.Context, last *Error) (reply string, err error)

// Ask calls model until a reply gives a T that fits schema, which may be nil, but at most
// tries times. It returns the model's own error at once, and else the last [*Error].
func Ask[T any](ctx context.Context, schema *vet.Schema, tries int, model Model) (T, error) {
	var last *Error
	var none T
	for range max(tries, 1) {
		if err := ctx.Err(); err != nil {
			return none, err
		}
		reply, err := model(ctx, last)
		if err != nil {
			return none, err
		}
		raw, err := Extract(reply, schema)
		if errors.As(err, &last) {
			continue
		}
		var value T
		if err = json.Unmarshal(raw, &value); err == nil {
			return value, nil
		}
		last = failure(Mismatch, reply, "The JSON in your reply has the wrong form: %.200s.", err)
	}
	return none, last
}
