package trace

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/agentkit/agentkit/internal/json/jsonindex"
	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/internal/text/failure"
	"github.com/agentkit/agentkit/internal/text/lazy"
)

// A span is what one OpenTelemetry span says of an agent.
type span struct {
	format, trace, id, parent string
	from, to                  time.Time
	facts
	source  []byte // its text, from which readSpan can read it again
	agentic bool   // it has an attribute of some convention for agents

	inParts  bool // other records may add to it
	boundary bool // it only says that a run starts or ends
	// Of an update that does not say what it updates: how it reads as either kind.
	asTool, asModel *span
	history         []*thread // of a root: the conversation in its input and output

	call   *event // if it is the span of a tool
	origin string // of that: who recorded it, by which convention

	// payload is set if this is a log record with the input and output of the span with its id.
	payload *event

	reply   *thread // if it is the span of a model: what that answered
	results []event // and the latest results that it was shown
	tokens  *Usage
}

func (s *span) hasCalls() bool { return s.call != nil || s.reply != nil && len(s.reply.calls) > 0 }

// Where the conventions (GenAI, OpenInference, OpenLLMetry, MCP, and those of ADK,
// the AI SDK, Pydantic AI and Strands) put each thing.
var (
	kindKeys     = []string{"openinference.span.kind", "gen_ai.operation.name", "traceloop.span.kind", "mcp.method.name", "ai.operationId", "llm.request.type"}
	toolKeys     = []string{"gen_ai.tool.name", "tool.name", "ai.toolCall.name", "mcp.tool.name", "traceloop.entity.name"}
	idKeys       = []string{"gen_ai.tool.call.id", "tool_call.id", "tool.id", "tool.call_id", "ai.toolCall.id"}
	argumentKeys = []string{"gen_ai.tool.call.arguments", "gcp.vertex.agent.tool_call_args", "ai.toolCall.args", "ai.toolCall.input", "tool_arguments", "tool_call.function.arguments", "input.value", "traceloop.entity.input", "gen_ai.tool.message/content"}
	resultKeys   = []string{"gen_ai.tool.call.result", "gcp.vertex.agent.tool_response", "ai.toolCall.result", "ai.toolCall.output", "tool_response", "output.value", "traceloop.entity.output", "gen_ai.choice/message"}
	modelKeys    = []string{"gen_ai.response.model", "llm.model_name", "ai.response.model", "gen_ai.request.model", "ai.model.id"}
	inputKeys    = []string{"gen_ai.input.messages", "gcp.vertex.agent.llm_request", "ai.prompt.messages", "input.value"}
	outputKeys   = []string{"gen_ai.output.messages", "gcp.vertex.agent.llm_response", "gen_ai.completion", "output.value"}
	inTokenKeys  = []string{"gen_ai.usage.input_tokens", "gen_ai.usage.prompt_tokens", "llm.token_count.prompt", "ai.usage.inputTokens", "ai.usage.promptTokens"}
	outTokenKeys = []string{"gen_ai.usage.output_tokens", "gen_ai.usage.completion_tokens", "llm.token_count.completion", "ai.usage.outputTokens", "ai.usage.completionTokens"}
	cachedKeys   = []string{"gen_ai.usage.cache_read.input_tokens", "gen_ai.usage.cache_read_input_tokens", "llm.token_count.prompt_details.cache_read", "ai.usage.cachedInputTokens"}

	cacheWriteKeys = []string{"gen_ai.usage.cache_creation.input_tokens", "gen_ai.usage.cache_creation_input_tokens", "gen_ai.usage.cache_write_input_tokens", "llm.token_count.prompt_details.cache_write", "ai.usage.inputTokenDetails.cacheWriteTokens"}

	// Where a program's own instrumentation tends to put them.
	plainArgumentKeys = []string{"tool.arguments", "tool.args", "tool.input", "gen_ai.tool.arguments", "gen_ai.tool.input"}
	plainResultKeys   = []string{"tool.result", "tool.output", "gen_ai.tool.result", "gen_ai.tool.output"}

	toolKinds  = set("tool", "execute_tool", "tools/call", "ai.toolcall")
	modelKinds = set("llm", "chat", "completion", "text_completion", "generate_content", "ai.generatetext.dogenerate", "ai.streamtext.dostream")
)

var conventions = set("gen_ai", "llm", "openinference", "traceloop", "ai", "mcp", "tool")

// isAgentic reports whether an attribute belongs to some convention for agents.
func isAgentic(key string) bool {
	first, _, dotted := strings.Cut(key, ".")
	return dotted && conventions[first] || strings.HasPrefix(key, "gcp.vertex.agent.")
}

func set(words ...string) map[string]bool {
	s := map[string]bool{}
	for _, word := range words {
		s[word] = true
	}
	return s
}

func (s *span) interpret(name string, a attributes) {
	for _, translate := range dialects {
		translate(name, a)
	}
	if s.format == "otlp" && a["mlflow.spanType"].Exists() {
		s.format = "mlflow"
	}
	for key, v := range a {
		if v.Exists() && isAgentic(key) {
			s.agentic = true
			break
		}
	}
	if s.to.Before(s.from) {
		s.to = s.from
	}
	s.model = a.get(modelKeys...).Text()
	if in, out := a.get(inTokenKeys...), a.get(outTokenKeys...); in.Exists() || out.Exists() {
		s.tokens = &Usage{Model: s.model, Input: in.Int(), Output: out.Int(), Cached: a.get(cachedKeys...).Int(), CacheWrite: a.get(cacheWriteKeys...).Int()}
		// Some instrumentation passes on Anthropic's count, which leaves out the cache.
		if inCache := s.tokens.Cached + s.tokens.CacheWrite; inCache > s.tokens.Input {
			s.tokens.Input += inCache
		}
	}
	s.offer(a.get("gen_ai.tool.definitions", "ai.prompt.tools"))
	for i := 0; a["llm.tools."+strconv.Itoa(i)+".tool.json_schema"].Exists(); i++ {
		s.offer(a["llm.tools."+strconv.Itoa(i)+".tool.json_schema"])
	}
	isModel := false
	for _, key := range kindKeys {
		kind := strings.ToLower(a[key].Text())
		if toolKinds[kind] {
			s.origin += key
		}
		isModel = isModel || modelKinds[kind]
	}
	unmarked := !a.get(kindKeys...).Exists()
	switch {
	case s.origin != "" || unmarked && (a.get(toolKeys[:4]...).Exists() || strings.HasPrefix(name, "execute_tool ")):
		s.agentic, s.origin = true, s.origin+a["span.kind"].Text()
		s.readTool(name, a)
	case isModel || unmarked && s.agentic:
		s.readModel(a)
	}
}

var toolSpanName = lazy.Regexp(`^(execute_tool|tools/call):? |\.tool$`)

func (s *span) readTool(name string, a attributes) {
	named := a.get(toolKeys...).Text()
	tool := named
	if tool == "" {
		tool = toolSpanName().ReplaceAllString(name, "")
	}
	// ADK adds a span for a whole batch, and a handoff is the model's call over again.
	if strings.HasPrefix(tool, "(merged") || strings.HasSuffix(name, "(merged)") || named == "" && strings.HasPrefix(name, "handoff to ") {
		return
	}
	s.call = &event{kind: called, id: a.get(idKeys...).Text()}
	args := a.get(argumentKeys...)
	if !args.Exists() {
		args = a.gather(plainArgumentKeys)
	}
	args = structured(args)
	// Instrumentation of a Python function records how it was called.
	if args.Has("input_str") {
		args = args.Get("inputs").Or(structured(args.Get("input_str")))
	} else if args.Get("args").IsArray() && !args.Get("args").Truthy() && args.Has("kwargs") {
		args = args.Get("kwargs")
	}
	s.call.Call = Call{Tool: tool, Started: s.from, Ended: s.to}
	if !args.Is("__REDACTED__", "N/A") {
		s.call.Arguments = arguments(args)
	}

	code := strings.ToUpper(a["otel.status_code"].Text())
	raised := a.get("exception/exception.message", "exception/exception.type")
	failed := code == "2" || strings.HasSuffix(code, "ERROR") || a.get("error.type", "error").Truthy() ||
		failure.Status(a["gen_ai.tool.status"].Text()) == failure.Failed || raised.Exists() && code != "1" && !strings.HasSuffix(code, "OK")
	output := a.get(resultKeys...)
	if !output.Exists() {
		output = a.gather(plainResultKeys)
	}
	output = output.Unwrapped()
	if output.Has("output") && output.Has("kwargs") {
		output = output.Get("output")
	}
	result := output.JSON()
	if t := new(thread); langChainMessage(t, output) && t.has(answered) {
		result, failed, s.call.id = t.last().Result, failed || t.last().Outcome == Error, cmp.Or(s.call.id, t.last().id)
	}
	failed = failed || output.Get("isError", "is_error").Truthy() || a["gcp.vertex.agent.tool_response"].Exists() && reportsError(output)
	if result == nil && failed {
		result = raised.Or(a["otel.status_description"]).JSON()
	}
	s.call.settle(result, failed)
}

// structured returns what a string holds as JSON or as a Python repr.
func structured(v value) value {
	if v = v.Unwrapped(); strings.HasPrefix(string(v.Word()), "{") {
		return jsonindex.Parse(jsonval.FromRepr(v.Text())).Or(v)
	}
	return v
}

func (s *span) readModel(a attributes) {
	s.reply = a.messages([]string{"llm.output_messages.", "gen_ai.completion."}, outputKeys)
	if len(s.reply.events) == 0 {
		s.reply.say(a["ai.response.text"])
		for c := range a["ai.response.toolCalls"].Unwrapped().Children() {
			vercelCall(s.reply, c)
		}
		s.reply.blocks(a["gen_ai.choice/message"].Unwrapped(), model)
		for c := range a["output.value"].Unwrapped().Get("toolCalls").Or(a["output.value"]).Unwrapped().Children() {
			if c.Has("toolCallId") && c.Has("toolName") {
				vercelCall(s.reply, c)
			}
		}
	}
	input := a.messages([]string{"llm.input_messages.", "gen_ai.prompt."}, inputKeys)
	if s.tools == nil {
		s.tools = input.tools
	}
	// Earlier results were shown to an earlier span, and keeping them would be quadratic.
	for i, n := len(input.events)-1, len(input.calls); i >= 0; i-- {
		e := input.events[i]
		if e.kind == prompted && len(s.results) > 0 {
			break
		}
		if e.Outcome == OK || e.Outcome == Error {
			s.results = append([]event{e}, s.results...)
		}
		if e.kind == called {
			// Some SDKs replay the calls of one turn as a message each.
			if n--; n == 0 || !input.together(n) && input.nth(n-1).overlaps == 0 {
				break
			}
		}
	}
}

// messages reads a list of messages that is spread over numbered attributes with
// one of the prefixes, or else is JSON under one of the keys.
func (a attributes) messages(prefixes, keys []string) *thread {
	t := new(thread)
	for _, prefix := range prefixes {
		for i := 0; ; i++ {
			m := prefix + strconv.Itoa(i) + "."
			if a[m+"message.role"].Exists() {
				m += "message."
			}
			if !a.get(m+"role", m+"content", m+"finish_reason", m+"tool_calls.0.name").Exists() {
				break
			}
			a.message(t, m, strings.Contains(prefix, "output") || strings.Contains(prefix, "completion"))
		}
	}
	for _, key := range keys {
		if len(t.events) > 0 {
			break
		}
		if found := new(record).search(a[key]); len(found) > 0 {
			t = found[0]
		}
	}
	return t
}

func (a attributes) message(t *thread, m string, reply bool) {
	text := a.get(m+"content", m+"contents.0.message_content.text")
	switch who := speakers[a[m+"role"].Text()]; {
	case who == tool && !reply || a[m+"tool_call_id"].Exists():
		t.result(a[m+"tool_call_id"], a[m+"name"], text.JSON(), false)
	case who == model || reply:
		t.say(text)
	case text.Unwrapped().IsArray():
		t.blocks(text.Unwrapped(), who)
	case who == user:
		t.prompt(text)
	}
	t.batching = false
	for i := 0; ; i++ {
		c := m + "tool_calls." + strconv.Itoa(i) + "."
		name := a.get(c+"tool_call.function.name", c+"name", c+"function.name")
		if !name.Exists() {
			break
		}
		args := arguments(structured(a.get(c+"tool_call.function.arguments", c+"arguments", c+"function.arguments")))
		t.call("otlp", a.get(c+"tool_call.id", c+"id"), name.Text(), args).turn = ""
	}
	if name := a.get(m+"function_call_name", m+"function_call.name"); name.Exists() {
		t.call("otlp", value{}, name.Text(), arguments(a.get(m+"function_call_arguments_json", m+"function_call.arguments"))).turn = ""
	}
}
