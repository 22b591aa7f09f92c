package generate

import (
	"regexp"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/internal/text/lazy"
)

var (
	quoted = lazy.Regexp("(?:^|[\\s(\\[,:=|])(?:'([^'\\n]{1,100})'|\"([^\"\\n]{1,100})\"|`([^`\\n]{1,100})`)")
	listed = lazy.Regexp(`(?i)(?:e\.g\.?|for example|example|such as|like|one of|choose from|options|either|use|` +
		`\b(?:valid|available|allowed|supported|known)[\w ]{0,20}(?::| are)|must be|expected)[:,]? +([^\n;)]{1,200})`)
	inBrackets = lazy.Regexp(`[(\[]((?:[\w.-]+(?:, (?:or )?| ?[|/] ?| or ))+[\w.-]+)[)\],]|: ((?:[\w.-]+(?:, (?:or )?| ?\| ?| or ))+[\w.-]+)`)
	separator  = lazy.Regexp(`\s*(?:,\s*(?:or |and )?|\||\bor\b)\s*`)
	// placeholder matches a text that shows the form of a value, and is none itself.
	placeholder = lazy.Regexp(`(?i:yyyy|\bdd\b|\bhh:mm)|X{3}|^<.*>$|\{[a-z_]+\}|^etc$|…`)
)

// mentioned returns the values that a description or an error message offers.
func mentioned(text string) []string {
	text = text[:min(len(text), 1000)]
	var values []string
	for _, m := range quoted().FindAllStringSubmatch(text, 12) {
		values = append(values, m[1]+m[2]+m[3])
	}
	var lists []string
	for _, m := range listed().FindAllStringSubmatch(text, 3) {
		sentence, _, _ := strings.Cut(m[1], ". ")
		lists = append(lists, sentence)
	}
	for _, m := range inBrackets().FindAllStringSubmatch(text, 2) {
		lists = append(lists, strings.ReplaceAll(m[1]+m[2], "/", "|"))
	}
	for _, list := range lists {
		for _, item := range separator().Split(list, 12) {
			item = strings.Trim(item, " .'\"`[]")
			if item != "" && strings.Count(item, " ") < 2 {
				values = append(values, item)
			}
		}
	}
	return slices.DeleteFunc(values, placeholder().MatchString)
}

// describedIn returns what a tool's description says of one argument: its line in a
// list of arguments, and its values in example calls.
func describedIn(description, name string) (line string, examples []string) {
	if name == "" || !strings.Contains(description, name) {
		return "", nil
	}
	name = regexp.QuoteMeta(name)
	entry := regexp.MustCompile("(?m)^[\\s*`-]*(?::param )?" + name + "[*`]*(?: \\([^)\\n]*\\))? ?[:–-] *(.*(?:\\n\\s+[^\\s:]+ [^:\\n]*$)?)")
	if m := entry.FindStringSubmatch(description); m != nil {
		line = m[1]
	}
	assignment := regexp.MustCompile(`\b` + name + `(?:["']: ?| ?= ?)\[?(?:"([^"\n]{1,100})"|'([^'\n]{1,100})'|(-?\d[\d.]*))`)
	for _, m := range assignment.FindAllStringSubmatch(description, 4) {
		examples = append(examples, m[1]+m[2]+m[3])
	}
	return line, slices.DeleteFunc(examples, placeholder().MatchString)
}

// borrowable reports whether a text from outside agentkit can be sent on as an
// argument: it is short, and points at no file or machine.
func borrowable(s string) bool {
	if s == "" || len(s) > 200 {
		return false
	}
	isPlace := strings.ContainsAny(s[:1], `/~\.*%`) || strings.Contains(s, "..") || strings.Contains(s, "://")
	return !isPlace && !strings.ContainsAny(s, "\n;|>`$") && !harmful().MatchString(s)
}

var harmful = lazy.Regexp(`(?i)^(?:sudo|rm|rmdir|dd|mkfs|kill|pkill|killall|shutdown|reboot|halt|curl|wget|git|npm|pip|docker|` +
	`drop|truncate|(?:delete|update) \w+)(?: |$)`)
