package trace

// monocleAttributes translates Monocle's spans, which have their payloads in events.
func monocleAttributes(_ string, a attributes) {
	if !a["span.type"].Is("agentic.tool.invocation", "agentic.mcp.invocation") {
		return
	}
	a.fill("openinference.span.kind", word("tool"))
	a.fill("tool.name", a["entity.1.name"].Or(a["entity"].First().Get("name")))
	a.fill("input.value", a["data.input/input"])
	a.fill("output.value", a["data.output/response"])
}
