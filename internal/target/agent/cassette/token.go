package cassette

import (
	"strings"
	"time"
	"unicode"

	"github.com/agentkit/agentkit/internal/text/lazy"
	"github.com/agentkit/agentkit/internal/text/redact"
)

const (
	weekday = `(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*`
	month   = `(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*\.?`
	day     = `\d{1,2}(?:st|nd|rd|th)?`
	clock   = `\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?(?:[ \x{202f}]?[AP]M)?(?:Z|[+-]\d\d:?\d\d)?`
	date    = `\d{4}[-/]\d\d[-/]\d\d|\d{1,2}[./]\d{1,2}[./]\d{4}|(?:` + month + ` +` + day + `|` + day + ` ` + month + `),?(?: ` + clock + `)? \d{4}`
	// timePattern matches a date, a time of day, or both.
	timePattern = `(?:` + weekday + `,? )?(?:` + date + `)(?:[T ]` + clock + `)?|` + clock
)

var (
	// tokenPattern matches the parts of a text that may differ as a whole.
	tokenPattern = lazy.Regexp(redact.PlaceholderPattern + `|\\[nrt]|` + timePattern + `|[\pL\pN_]+(?:[-.][\pL\pN_]+)*`)
	timeToken    = lazy.Regexp(`^(?:` + timePattern + `)$`)
	// epochToken matches the seconds since 1970, or their thousandths and so on.
	epochToken = lazy.Regexp(`^[12]\d{9}(?:\d{3}){0,3}(?:\.\d+)?$`)
	uuid       = lazy.Regexp(`(?i)[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}`)
)

// tokenize returns the tokens of a text, and the rest with a NUL in the place of each.
func tokenize(text string) (tokens []string, rest string) {
	rest = tokenPattern().ReplaceAllStringFunc(text, func(token string) string {
		tokens = append(tokens, token)
		return "\x00"
	})
	return tokens, rest
}

// aroundDifference cuts off most of what two texts start and end with, since tokenizing is slow.
func aroundDifference(a, b string) (string, string) {
	const margin = 48 // a date with its weekday and time is shorter
	start, end, shorter := 0, 0, min(len(a), len(b))
	for start < shorter && a[start] == b[start] {
		start++
	}
	for end < shorter-start && a[len(a)-1-end] == b[len(b)-1-end] {
		end++
	}
	start = strings.LastIndexAny(a[:max(0, start-margin)], separators) + 1
	tail := a[len(a)-max(0, end-margin):]
	end = 0
	if i := strings.IndexAny(tail, separators); i >= 0 {
		end = len(tail) - i
	}
	return a[start : len(a)-end], b[start : len(b)-end]
}

// separators end every token but a time.
const separators = " \n\""

// A change says what it means that one token stands in the place of another.
type change int

const (
	realChange change = iota
	otherTime
	otherID
	// doubtful is a number or a code. Only another run can tell whether it is generated.
	doubtful
)

func classify(was, now string) change {
	switch {
	case timeToken().MatchString(was) && timeToken().MatchString(now), isWeekday(was) && now == time.Now().Weekday().String():
		return otherTime
	case redact.IsPlaceholder(was), epochToken().MatchString(was) && epochToken().MatchString(now), isRandom(was, now):
		return otherID
	case hasDigit(was) && hasDigit(now), isCode(was) && isCode(now) && len(was) == len(now):
		return doubtful
	}
	return realChange
}

func isWeekday(token string) bool {
	for d := time.Sunday; d <= time.Saturday; d++ {
		if token == d.String() {
			return true
		}
	}
	return false
}

// isRandom reports whether two tokens look like ids from one generator.
func isRandom(was, now string) bool {
	const fewestChanged = 5
	if uuid().ReplaceAllString(was, "") == uuid().ReplaceAllString(now, "") {
		return true
	}
	isHash := len(was) == 40 || len(was) == 64 // which differs only if its input does
	if len(was) != len(now) || isHash {
		return false
	}
	var changedWas, changedNow []byte
	for i := range len(was) {
		if was[i] != now[i] {
			changedWas, changedNow = append(changedWas, was[i]), append(changedNow, now[i])
		}
	}
	isMixed := func(changed []byte) bool {
		return hasDigit(string(changed)) && strings.ContainsFunc(string(changed), unicode.IsLetter)
	}
	return len(changedWas) >= fewestChanged && (isMixed(changedWas) || isMixed(changedNow))
}

func hasDigit(token string) bool { return strings.ContainsFunc(token, unicode.IsDigit) }

// isCode reports whether a token is written as no word is, like QXZT or aKdm.
func isCode(token string) bool {
	return len(token) > 3 && (hasDigit(token) || strings.ContainsFunc(token[1:], unicode.IsUpper))
}
