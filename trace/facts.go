package trace

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/agentkit/agentkit/internal/json/jsonindex"
	"github.com/agentkit/agentkit/internal/text/lazy"
)

// facts are what a recording says of a run besides its messages.
type facts struct {
	format, name, model string
	session             string
	uuid, parent        string // of a line, where a log links its lines
	caution             string // why its calls may belong to another run
	resumes             bool   // the provider holds the earlier messages
	tools               map[string]json.RawMessage
	readOnly            map[string]bool
	output              json.RawMessage
	period              period
	// The recording's own totals, which count in place of the messages' sums.
	usage   []Usage
	dollars *float64
}

// inherit takes what a later record of the run says.
func (f *facts) inherit(later *facts) {
	f.format, f.name = cmp.Or(f.format, later.format), cmp.Or(f.name, later.name)
	f.model, f.session = cmp.Or(f.model, later.model), cmp.Or(f.session, later.session)
	f.caution = cmp.Or(f.caution, later.caution)
	f.dollars = cmp.Or(later.dollars, f.dollars)
	f.period.include(later.period.from, later.period.to)
	if later.usage != nil {
		f.usage = later.usage
	}
	if later.output != nil {
		f.output = later.output
	}
	if f.tools == nil {
		f.tools = later.tools
	} else {
		maps.Copy(f.tools, later.tools)
	}
	for name, hint := range later.readOnly {
		f.declare(name, hint)
	}
}

// declare notes whether a tool says that it only reads.
func (f *facts) declare(tool string, readOnly bool) {
	if f.readOnly == nil {
		f.readOnly = map[string]bool{}
	}
	f.readOnly[tool] = readOnly
}

// identify reads which run v belongs to.
func (f *facts) identify(v value) {
	if f.session == "" {
		f.session = v.Get("session_id", "sessionId", "conversation_id", "conversationId", "thread_id", "threadId").Text()
	}
	if f.session == "" { // a checkpoint of LangGraph
		f.session = v.Get("config").Get("configurable").Get("thread_id").Text()
	}
	if f.name != "" {
		return
	}
	f.name = stable(v.Get("eval_id", "evalId", "scenario", "scenario_id", "case_id", "test_id", "instance_id", "task_id").Text())
	if f.name != "" && f.name == v.Get("task_id").Text() {
		f.name = taskName(v)
	}
}

// describe reads what an envelope says of a thread in it. Of several threads, it
// cannot be told whose the tokens and the time are.
func (t *thread) describe(v value, alone bool) {
	t.model = cmp.Or(t.model, modelOf(v))
	t.offer(v.Get("tools", "functions", "tool_definitions").Or(v.Get("config", "toolConfig", "tool_config").Get("tools")))
	if !alone {
		return
	}
	t.identify(v)
	t.resumes = t.resumes || v.Has("previous_response_id", "previous_interaction_id")
	if t.period.from.IsZero() {
		if at := timeOf(v); t.listed && t.has(prompted) {
			t.period.include(at) // of the last message, not of the history
		} else {
			t.stamp(0, at)
		}
	}
	t.spend(0, v)
	if v.Get("object").Is("response") {
		for n := range t.calls {
			t.nth(n).turn = adjacent + v.Get("id").Text()
		}
	}
	// A request may give its prompt as plain text.
	if (len(t.calls) > 0 || t.has(said)) && !t.has(prompted) {
		text := promptOf(v)
		for member := range v.Children() {
			text = text.Or(promptOf(member))
		}
		if text.Exists() {
			t.prompt(text)
			t.events = slices.Insert(t.events[:len(t.events)-1], 0, *t.last())
			for n := range t.calls {
				t.calls[n]++
			}
		}
	}
}

func promptOf(v value) value {
	if text := v.Get("input", "prompt", "question", "query", "contents"); text.IsString() {
		return text
	}
	return value{}
}

func timeOf(v value) time.Time { return instant(v.Get("timestamp", "ts", "created_at", "createdAt")) }

func modelOf(v value) string {
	name := v.Get("model", "model_name", "modelId", "model_id", "modelVersion", "model_version")
	name = name.Or(v.Get("response_metadata", "response").Get("model_name", "model", "modelId"))
	if name.Is("<synthetic>") { // Claude Code's own notices
		return ""
	}
	return name.Get("modelId").Or(name).Text()
}

// Gemini writes the types of a schema in capitals.
var capitalType = lazy.Regexp(`"type"\s*:\s*"(OBJECT|STRING|NUMBER|INTEGER|BOOLEAN|ARRAY|NULL)"`)

// offer adds to the tools that the model was offered.
func (f *facts) offer(tools value) {
	for t := range tools.Unwrapped().Items() {
		t = t.Unwrapped()
		if group := t.Get("functionDeclarations", "function_declarations", "tools"); group.IsArray() {
			f.offer(group)
			continue
		}
		t = t.Get("function", "toolSpec", "custom").Or(t)
		name := t.Get("name").Or(t)
		if !name.IsString() {
			continue
		}
		if f.tools == nil {
			f.tools = map[string]json.RawMessage{}
		}
		hint := t.Get("annotations").Get("readOnlyHint")
		if hint.Exists() {
			f.declare(name.Text(), hint.Truthy())
		}
		if f.tools[name.Text()] != nil {
			continue
		}
		schema := t.Get("parameters", "input_schema", "inputSchema", "parametersJsonSchema", "parameters_json_schema").Unwrapped()
		schema = schema.Get("json", "jsonSchema").Or(schema)
		switch {
		case !schema.IsObject():
			f.tools[name.Text()] = nil
		case schema.Get("type").Is("OBJECT"):
			f.tools[name.Text()] = capitalType().ReplaceAllFunc(schema.JSON(), bytes.ToLower)
		default:
			f.tools[name.Text()] = schema.JSON()
		}
	}
}

// spent is what one reply of a model cost.
type spent struct {
	reply   string // its id, where a log repeats the figures on several lines
	usage   *Usage
	dollars *float64
}

// spend gives the tokens and the cost in v to the last reply from that event on,
// unless those events have their own. They go with an event so that a repeated
// message is not paid for twice.
func (t *thread) spend(from int, v value) {
	counts := v.Get("usage", "usage_metadata", "usageMetadata", "token_usage", "metrics")
	counts = counts.Or(v.Get("response_metadata").Get("token_usage", "tokenUsage", "usage"))
	usage, dollars := tokens(counts), number(v.Get("cost", "cost_usd", "costUSD").Or(counts.Get("cost", "cost_usd")))
	if usage == nil && dollars == nil {
		return
	}
	var last *event
	for i := from; i < len(t.events); i++ {
		e := &t.events[i]
		if e.kind == said || e.kind == called {
			last = e
		}
		if e.spent != nil && e.spent.usage != nil {
			usage = nil
		}
		if e.spent != nil && e.spent.dollars != nil {
			dollars = nil
		}
	}
	if last == nil {
		return
	}
	if usage != nil {
		usage.Model = modelOf(v)
	}
	known := cmp.Or(last.spent, &spent{})
	last.spent = &spent{known.reply, cmp.Or(known.usage, usage), cmp.Or(known.dollars, dollars)}
}

// ReadUsage reads the usage object of OpenAI, Anthropic, Gemini or Bedrock, or a response
// that has one. It leaves Model empty.
func ReadUsage(data []byte) (Usage, error) {
	root := jsonindex.Parse(data)
	u := tokens(root.Get("usage", "usageMetadata", "usage_metadata").Or(root))
	if u == nil || min(u.Input, u.Output, u.Cached, u.CacheWrite, u.CacheWriteHour) < 0 {
		return Usage{}, errors.New("found no counts of tokens; give the usage object of a response, as JSON")
	}
	return *u, nil
}

func tokens(v value) *Usage {
	in := v.Get("prompt_tokens", "input_tokens", "inputTokens", "promptTokens", "promptTokenCount", "prompt_token_count", "total_prompt_tokens", "total_input_tokens", "request_tokens")
	out := v.Get("completion_tokens", "output_tokens", "outputTokens", "completionTokens", "candidatesTokenCount", "candidates_token_count", "total_completion_tokens", "total_output_tokens", "response_tokens")
	if !in.Exists() && !out.Exists() {
		return nil
	}
	u := &Usage{Input: in.Get("total").Or(in).Int(), Output: out.Get("total").Or(out).Int()}
	u.Output += v.Get("thoughtsTokenCount", "thoughts_token_count", "total_thought_tokens").Int()
	details := v.Get("prompt_tokens_details", "input_tokens_details", "input_token_details", "inputTokenDetails").Or(v)
	u.Cached = details.Get("cached_tokens", "cache_read", "cacheReadTokens", "cache_read_tokens", "cachedInputTokens", "cachedContentTokenCount", "cached_content_token_count", "total_cached_tokens").Int()
	written := v.Get("cache_creation_input_tokens", "cacheCreationInputTokens", "cacheWriteInputTokens")
	u.CacheWriteHour = v.Get("cache_creation").Or(details).Get("ephemeral_1h_input_tokens").Int()
	u.CacheWrite = written.Or(details.Get("cache_write_tokens", "cache_creation_tokens", "cacheWriteTokens", "cache_creation")).Int()
	u.CacheWrite = max(u.CacheWrite, u.CacheWriteHour+details.Get("ephemeral_5m_input_tokens").Int())
	// Anthropic and Bedrock count cached tokens apart from the input.
	if read := v.Get("cache_read_input_tokens", "cacheReadInputTokens"); !strings.HasPrefix(string(in.Key()), "prompt") {
		u.Cached = max(u.Cached, read.Int())
		u.Input += read.Int() + written.Int()
	}
	return u
}

// account sums up what the replies cost.
func (t *thread) account(run *Run) {
	seen := map[string]bool{}
	var dollars *float64
	for i := range slices.Backward(t.events) { // a reply's last line has its full count
		s := t.events[i].spent
		if s == nil || s.reply != "" && seen[s.reply] {
			continue
		}
		seen[s.reply] = true
		if u := s.usage; u != nil && t.usage == nil {
			u.Model = cmp.Or(u.Model, t.model)
			run.count(*u)
		}
		if s.dollars != nil {
			dollars = new(*cmp.Or(dollars, new(0.0)) + *s.dollars)
		}
	}
	for _, u := range t.usage {
		u.Model = cmp.Or(u.Model, t.model)
		run.count(u)
	}
	run.Dollars = cmp.Or(t.dollars, dollars)
}

// count adds to the tokens of a model, and keeps the models sorted.
func (r *Run) count(u Usage) {
	i, found := slices.BinarySearchFunc(r.Usage, u, func(a, b Usage) int { return cmp.Compare(a.Model, b.Model) })
	if !found {
		r.Usage = slices.Insert(r.Usage, i, Usage{Model: u.Model})
	}
	r.Usage[i].Input += u.Input
	r.Usage[i].Cached += u.Cached
	r.Usage[i].CacheWrite += u.CacheWrite
	r.Usage[i].CacheWriteHour += u.CacheWriteHour
	r.Usage[i].Output += u.Output
}
