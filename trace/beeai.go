package trace

import "strings"

// beeAIAttributes translates BeeAI's older spans, which are one for each event of a
// call: start, then success or error, then finish.
func beeAIAttributes(_ string, a attributes) {
	path, isTool := strings.CutPrefix(a["target"].Text(), "tool.")
	tool, isEvent := strings.CutSuffix(path, "."+a["name"].Text())
	if !isTool || !isEvent {
		return
	}
	if !a["name"].Is("success", "error") {
		a["openinference.span.kind"] = word("chain")
		return
	}
	a.fill("tool.name", word(tool))
	if a["name"].Is("error") {
		a["otel.status_code"] = word("ERROR")
	}
}
