// Package failure tells whether a tool's answer reads like a failure.
package failure

import (
	"slices"
	"strings"

	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/internal/text/lazy"
	"github.com/agentkit/agentkit/internal/text/words"
)

var (
	opensAsFailure = lazy.Regexp(`(?i)^[^\pL\pN❌✗⛔🚫]*(?:[❌✗⛔🚫]|` +
		`(?:\w+ )?\w*(?:error|exception)(?:\W*$|\W*[:\n\]!-]| \w+ing\b| (?:while|in|during|occurred|with|\d+)\b)|` +
		`(?:\w+ ){0,2}failed(?::| to\b|\W*\n)|(?:invalid|unsupported|cannot|can't|could not|couldn't|unable to|no such|an error)\b|` +
		`unknown \w+|missing (?:required|param|arg))`)
	// These count in the first line of a short answer alone, since data may have them too.
	saysFailure = lazy.Regexp(`(?i)\b(?:not found|does not exist|doesn't exist|already exists|is required|must be|not allowed|not supported|access denied|permission denied)\b`)
	noFailure   = lazy.Regexp(`(?i)^\W*(?:(?:no|0|without|last) \w*error|error: (?:none|null))`)
)

// Is reports whether an answer is an error in one of its usual forms.
func Is(text string) bool {
	text = strings.TrimSpace(text)
	if text == "" {
		return false
	}
	if strings.ContainsAny(text[:1], `{["`) {
		if !Possible(text) {
			return false
		}
		if v, ok := decode(text); ok {
			return isEnvelope(v)
		}
	}
	start := text[:min(len(text), 200)]
	if !Possible(start) || noFailure().MatchString(start) {
		return false
	}
	line, _, _ := strings.Cut(start, "\n")
	isBrief := len(text) < 300 || strings.HasPrefix(line, "#")
	return opensAsFailure().MatchString(start) || isBrief && saysFailure().MatchString(line)
}

// failureParts spare most answers the regular expressions and the decoding.
var failureParts = strings.Split("rror|RROR|xception|ailed|AILED|ailure|success|\"ok\"|'ok'|nvalid|nsupported|not|Not|n't|nable|o such|nknown|issing|lready|required|must|denied|❌|✗|⛔|🚫", "|")

// Possible is a quick test that is true of every text for which [Is] is.
func Possible(text string) bool {
	return slices.ContainsFunc(failureParts, func(part string) bool { return strings.Contains(text, part) })
}

func decode(text string) (any, bool) {
	if len(text) > 1<<16 {
		return nil, true // an error is never that long
	}
	v, err := jsonval.Decode([]byte(text))
	if err != nil {
		v, err = jsonval.Decode(jsonval.FromRepr(text))
	}
	return v, err == nil
}

// isEnvelope reports whether data says that the call failed.
func isEnvelope(v any) bool {
	switch v := v.(type) {
	case string:
		return Is(v)
	case []any:
		return len(v) == 1 && isEnvelope(v[0]) && !hasID(v[0])
	case map[string]any:
		return isErrorObject(v)
	}
	return false
}

func isErrorObject(object map[string]any) bool {
	isRecord := hasID(object) && len(object) > 3 // such as a job whose status is "failed"
	failed := false
	for key, value := range object {
		text, _ := value.(string)
		switch strings.ToLower(key) {
		case "success", "ok":
			if succeeded, ok := value.(bool); ok {
				return !succeeded
			}
		case "error", "iserror", "is_error", "error_message", "errormessage":
			failed = failed || isSet(value) && !isRecord
		case "errors":
			failed = failed || isSet(value) && len(object) == 1
		case "status", "result":
			failed = failed || words.OneOf([]string{strings.ToLower(text)}, "error failed failure not_found") && !isRecord
		}
	}
	if len(object) == 1 {
		for _, wrapper := range []string{"result", "message", "detail"} {
			failed = failed || isEnvelope(object[wrapper])
		}
	}
	return failed
}

func hasID(v any) bool {
	_, has := jsonval.Get(v, jsonval.Path{"id"})
	return has
}

func isSet(v any) bool {
	switch v := v.(type) {
	case string:
		return v != ""
	case bool:
		return v
	case []any:
		return len(v) > 0
	case map[string]any:
		return len(v) > 0
	}
	return false
}
