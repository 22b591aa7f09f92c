package trace

const tauBench = "tau-bench"

// A format is one way of recording calls. Its readers report whether a value has
// their structure, and if so add what it holds to the thread.
type format struct {
	name string
	// family is the format whose calls this one is written in, if not its own.
	family string
	// whole reads an object that nothing else need look into: a run or a message.
	whole func(*thread, value) bool
	// part reads one block of a message, or one that stands alone.
	part func(*thread, value) bool
	// spans reads a record of a tracing platform, and adds the spans that it holds.
	spans func(*record, value) bool
}

// formats is tried in order, so a special structure comes before a general one.
// Its readers reach it again through messages, which a plain initialiser forbids.
var formats []format

func init() {
	formats = []format{
		{name: "native"},
		{name: tauBench, family: "openai-chat", whole: tauBenchRun},
		{name: "agentsnap", whole: agentsnapRun},
		{name: "inspect", family: "openai-chat", whole: inspectSample},
		{name: "atif", whole: atifRun},
		{name: "swe-agent", whole: sweAgentRun},
		{name: debugGym, whole: debugGymRun},
		{name: "codex", family: codexFamily, whole: codexLine},
		{name: geminiCLI, whole: geminiCLIRecord},
		{name: copilotCLI, whole: copilotCLIEvent},
		{name: cursorCLI, whole: cursorEvent},
		{name: "vscode-chat", whole: vsCodeChat},
		{name: "opencode", whole: openCodeMessage, part: openCodePart},
		{name: "openhands", whole: openHandsEvent},
		{name: "ag-ui", whole: agUIEvent},
		{name: "mcp", whole: mcpMessage},
		{name: pydanticAI, whole: pydanticMessage, part: pydanticPart},
		{name: "sharegpt", whole: shareGPTMessage},
		{name: "claude-code", family: "anthropic", whole: claudeCodeLine},
		{name: "llamaindex", whole: llamaIndexMessage},
		{name: "fast-agent", whole: fastAgentMessage},
		{name: "langchain", whole: langChainMessage, part: langChainPart},
		{name: "vercel", whole: vercelResult, part: vercelPart},
		{name: "adk", family: "gemini", whole: adkEvent},
		{name: "openai-chat", whole: chatMessage, part: chatPart},
		{name: "gemini-interactions", family: "openai-responses", part: interactionsStep},
		{name: "openai-responses", part: responsesItem},
		{name: "anthropic", part: anthropicPart},
		{name: "gemini", part: geminiPart},
		{name: "bedrock", part: bedrockPart},
		{name: "goose", part: goosePart},
		{name: "otlp", spans: otlpRow},
		{name: "jaeger", family: "otlp"},
		{name: "mlflow", family: "otlp"},
		{name: "otel-logs", family: "otlp", spans: otelLog},
		{name: "langfuse", family: "otlp", spans: langfuseObservation},
		{name: "langsmith", family: "otlp", spans: langSmithRun},
		{name: "langgraph", family: "otlp", spans: langGraphEvent},
		{name: "openai-agents", family: "otlp", spans: agentsSpan},
		{name: "braintrust", family: "otlp", spans: braintrustRow},
		{name: homeMade},
	}
}

// Formats returns the names of the formats that can be read.
func Formats() []string {
	names := make([]string, len(formats))
	for i, f := range formats {
		names[i] = f.name
	}
	return names
}

func family(name string) string {
	for _, f := range formats {
		if f.name == name && f.family != "" {
			return f.family
		}
	}
	return name
}

// otlpRow reads a span in the form in which some store keeps it.
func otlpRow(r *record, v value) bool {
	return cloudTrace(r, v) || nestedRow(r, v)
}
