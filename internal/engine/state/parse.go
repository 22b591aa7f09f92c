package state

import (
	"strings"

	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/internal/text/lazy"
)

// Parse reads an answer or a file as data. JSON, JSON Lines and Python's repr give
// their values, also where they stand in a string or follow a heading. Other text
// gives a list of lines, in which lines such as "Title: Harbor" form records.
func Parse(text string) any {
	text = strings.TrimSpace(text)
	if v, ok := Decode(text); ok {
		return v
	}
	if m := dataAfterHeading().FindStringSubmatch(text); m != nil {
		if v, ok := Decode(m[2]); ok {
			return append(parseLines(m[1]), v)
		}
	}
	return parseLines(text)
}

var (
	dataAfterHeading = lazy.Regexp("(?s)^([^{]{1,300}?[:\n])\\s*(?:```\\w*\\s*)?([\\[{].*[\\]}])\\s*(?:```)?$")
	labelledLine     = lazy.Regexp(`^[^\pL\pN]*(\pL[\pL _]{0,30}?)\**:\**\s+(.*)$`)
)

// Decode reads text that is nothing but data.
func Decode(text string) (any, bool) {
	if text == "" || !strings.ContainsAny(text[:1], `[{"-0123456789tfn`) {
		return nil, false
	}
	v, err := jsonval.Decode([]byte(text))
	if err != nil && strings.Contains(text, "}\n{") {
		v, err = jsonval.Decode([]byte("[" + strings.ReplaceAll(text, "}\n{", "},{") + "]"))
	}
	if err != nil && isContainer(text) {
		v, err = jsonval.Decode(jsonval.FromRepr(text))
	}
	if err != nil {
		return nil, false
	}
	if !strings.Contains(text, `"[`) && !strings.Contains(text, `"{`) {
		return v, true
	}
	return jsonval.MapStrings(v, decodeNested), true
}

func isContainer(text string) bool { return len(text) > 1 && (text[0] == '{' || text[0] == '[') }

func decodeNested(text string) any {
	if !isContainer(text) {
		return text
	}
	if v, ok := Decode(text); ok {
		return v
	}
	return text
}

func parseLines(text string) []any {
	items := []any{}
	var record map[string]any
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		var m []string
		if len(line) < 2000 && strings.Contains(line, ":") {
			m = labelledLine().FindStringSubmatch(line)
		}
		if m == nil {
			record = nil
			if line != "" {
				items = append(items, line)
			}
			continue
		}
		label, value := m[1], m[2]
		if _, repeated := record[label]; repeated || record == nil {
			record = map[string]any{}
			items = append(items, record)
		}
		record[label] = value
	}
	return items
}
