package trace

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"

	"github.com/agentkit/agentkit/internal/text/lazy"
)

// A sighting is something in a file that looks like a call. Sightings are found
// without the readers, by a looser test, so that they show what a reader missed.
type sighting struct {
	line int
	what string
	// marks are those that a read call would have if it were this one.
	marks []mark
}

var (
	callIDKeys     = []string{"tool_call_id", "toolCallId", "tool_use_id", "toolUseId", "call_id", "callId", "callID", "tool_id"}
	toolNameKeys   = []string{"tool_name", "toolName", "function_name", "functionName", "func_name", "tool", "function"}
	callArgsKeys   = []string{"arguments", "args", "tool_input", "toolInput", "tool_args", "toolArgs", "tool_arguments", "function_args", "tool_kwargs"}
	looseArgsKeys  = []string{"input", "inputs", "parameters", "params", "rawInput", "state"}
	callResultKeys = []string{"result", "results", "output", "outputs", "response", "content"}
	kindOfKeys     = []string{"type", "kind", "part_kind", "event", "event_type", "role", "from", "source", "sessionUpdate"}
	spanKindKeys   = []string{"type", "kind", "span_kind", "spanKind", "span_type", "spanType", "run_type", "mlflow.spanType"}

	callKind   = lazy.Regexp(`(?i)(tool|function)[_. -]?((call|use|invocation|request|execution)([_. -]?(start|started|begin))?|(execute|exec|invoke|run)[_. -]?(start|started|begin))$|^tool[_.]?(start|started|called)$`)
	resultKind = lazy.Regexp(`(?i)^(tool|function|observation|toolmessage)$|(tool|function|call)[_. -]?(result|response|output|return)(_message)?$`)
	// Unlike "tool" and "function", these cannot be the kind of a call or a definition.
	plainResultKind = lazy.Regexp(`(?i)(tool|function|call)[_. -]?(result|response|output|return)$`)
	// Members that hold calls, and members that hold the name of a tool that was called.
	callsKey = lazy.Regexp(`(?i)^((tool|function)[_.]?(calls?|uses?|invocations?|requests)|tools_?(called|used))$`)
	nameKey  = lazy.Regexp(`(?i)(^|\.)tool[_.]?name$|^function_?name$|^tool$`)
	// The name of a call in a message that is spread over the attributes of a span.
	flatNameKey = lazy.Regexp(`tool_calls\.\d+\.(tool_call\.)?(function\.)?name$`)
	// Members that hold what a tool gave back, the parts of a shell command, or what a benchmark sets up or asks for.
	ignoredKey = lazy.Regexp(`(?i)^(function_?response|tool_?results?|evaluation_criteria|initialization_actions|parsingResult|reward_info|(available|allowed)_?tools)$|tool\.(definitions|call\.result|json_schema)$`)
	toolSpan   = lazy.Regexp(`(?i)^((running|execute|call)[_ ])?tool([_ -]?call)?[:._ /-]|[. ]tool$`)
	// A call that a model wrote as text, with its name if that follows.
	textCall = lazy.Regexp(`<tool_call>(?:\\n|\s)*(?:\{\\?["']name\\?["']: ?\\?["']([\w.-]+))?|<function=([\w.-]+)|<invoke name=\\"([\w.-]+)|Action: ?([\w. -]+)(?:\\n)+Action Input:`)
	// A list of calls in a Python repr or in a stream of server-sent events.
	printedCalls = lazy.Regexp(`tool_calls\\?["']?[=:] ?\[[{A-Z]|\\"type\\": ?\\"(tool_use|function_call)\\"|ToolCallPart\(`)
)

// A survey finds the sightings in one record.
type survey struct {
	found   []sighting
	endings []ending
	// weak only shows the file to be about calls. It counts if none was read.
	weak    string
	words   wordTests
	results bool // the record has something that calls itself a tool's result
	spanned bool // the record has spans in a known format
}

// wordTests remembers which keys and keywords match which pattern, since a file has few of them.
type wordTests map[wordTest]bool

type wordTest struct {
	pattern *regexp.Regexp
	word    string
}

func (w wordTests) match(pattern *regexp.Regexp, word []byte) bool {
	matches, known := w[wordTest{pattern, string(word)}]
	if !known {
		matches = pattern.Match(word)
		w[wordTest{pattern, string(word)}] = matches
	}
	return matches
}

// A setting is what the values around a value say about it.
type setting struct {
	id       string // of the call that it is part of
	listed   bool   // it stands where calls are listed
	streamed bool   // it is part of a chunk of a stream
	byModel  bool   // it is part of a message of the model
}

func (s *survey) walk(v value, in setting) {
	switch v = v.Unwrapped(); {
	case v.IsString():
		s.text(v, in)
	case v.IsArray():
		for item := range v.Children() {
			s.walk(item, in)
		}
	case v.IsObject():
		s.object(v, in)
	}
}

func (s *survey) object(v value, in setting) {
	// An attribute of a span is a member written as a pair.
	if key := v.Get("key"); key.IsString() && v.Has("value") {
		s.member(key.Word(), anyValue(v.Get("value")), setting{})
		return
	}
	isCall, isResult := false, false
	for _, key := range kindOfKeys {
		word := v.Get(key).Word()
		if word == nil {
			continue
		}
		in.byModel = in.byModel || speakers[string(word)] == model || string(word) == "gpt"
		if aboutTools(word) {
			isCall = isCall || s.words.match(callKind(), word)
			isResult = isResult || s.words.match(resultKind(), word)
			s.results = s.results || s.words.match(plainResultKind(), word)
		}
	}
	s.ending(v, isCall || isResult || in.listed)
	if s.call(v, in, isCall) {
		s.nested(v)
		return
	}
	s.step(v)
	if isResult && !v.Has(callArgsKeys...) && !v.Has(looseArgsKeys...) {
		return
	}
	for member := range v.Children() {
		key := member.Key()
		inner := setting{byModel: in.byModel, streamed: in.streamed || v.Has("delta", "tool_call_chunks")}
		if string(key) == "function" {
			inner.listed, inner.streamed = in.listed, inner.streamed || v.Has("index")
		}
		// The id of a call often stands one level above its name.
		if isCall || in.listed || v.Has(toolNameKeys...) {
			inner.id = v.Get(callIDKeys...).Or(v.Get("id")).Text()
		}
		s.member(key, member, inner)
	}
}

// step notes an object that has no arguments, but may be a logger's record of a call.
func (s *survey) step(v value) {
	name := v.Get("name")
	ofTool := slices.ContainsFunc(spanKindKeys, func(key string) bool { return v.Get(key).Is("tool", "TOOL", `\"TOOL\"`) })
	switch {
	case ofTool && !v.Has("content"):
		s.hint("a step of the kind tool")
		if !s.spanned && v.Has("input", "inputs", "output", "outputs") {
			s.addByName(name)
		}
	case v.Has("tool_name", "toolName") && v.Has("result", "output", "success", "status", "error"):
		s.addByName(v.Get("tool_name", "toolName"))
	case aboutTools(name.Word()) && s.words.match(toolSpan(), name.Word()):
		s.hint(fmt.Sprintf("a step named %.60q", name.Word()))
	case v.Get("action").IsString() && v.Has("args", "action_input", "observation"):
		s.hint(`an "action"`)
	}
}

// call reports whether v looks like a call, and if so adds it.
func (s *survey) call(v value, in setting, isCall bool) bool {
	id, name := v.Get(callIDKeys...), v.Get(toolNameKeys...)
	args := v.Get(callArgsKeys...)
	isCall = isCall || in.listed
	if name.IsObject() {
		return false
	}
	if isCall || id.Exists() || name.IsString() {
		args = args.Or(v.Get(looseArgsKeys...))
	}
	name = name.Or(v.Get("name"))
	isDefinition := !id.Exists() && !isCall && (v.Has("description", "kwargs") || args.Has("properties"))
	if isDefinition || !isCall && (!args.Exists() || !name.IsString()) {
		return false
	}
	callID := id.Or(v.Get("id")).Text()
	if callID == "" {
		callID = in.id
	}
	switch {
	case len(name.Word()) > 0:
		s.add(fmt.Sprintf("a call of %.60q", name.Text()), soughtMarks(callID, name.Text(), args))
	case in.streamed || v.Has("index"): // a later piece of a call
	case args.Exists():
		s.add("a call without a name", soughtMarks(callID, "", args))
	default:
		if !hasObject(v) && v.Truthy() {
			s.hint("a call without a name")
		}
		return false
	}
	return true
}

// nested looks through the lists in a call, where a logger may keep the calls of a subagent.
func (s *survey) nested(call value) {
	for member := range call.Children() {
		key := string(member.Key())
		isPayload := slices.Contains(callArgsKeys, key) || slices.Contains(looseArgsKeys, key) || slices.Contains(callResultKeys, key)
		if member.IsArray() && !isPayload {
			s.member(member.Key(), member, setting{})
		}
	}
}

func hasObject(v value) bool {
	return slices.ContainsFunc(slices.Collect(v.Children()), value.IsObject)
}

func (s *survey) member(key []byte, v value, in setting) {
	if !v.Truthy() || v.IsNumber() {
		return
	}
	if aboutTools(key) && s.words.match(resultsKey(), key) {
		s.resultsMember(v)
	}
	switch {
	case !aboutTools(key):
	case string(key) == "observation":
		s.results = true
	case s.words.match(ignoredKey(), key):
		return
	case s.words.match(callsKey(), key) && v.Unwrapped().Truthy():
		s.hint(fmt.Sprintf("%q", key))
		in.listed = true
	case v.IsString() && s.words.match(flatNameKey(), key):
		s.addByName(v)
	case v.IsString() && s.words.match(nameKey(), key):
		s.hint(fmt.Sprintf("%q", key))
	}
	if v = v.Unwrapped(); !holdsNoCalls(key, v) {
		s.walk(v, in)
	}
}

// aboutTools spares most words the regular expressions.
func aboutTools(word []byte) bool {
	for _, stem := range []string{"ool", "OOL", "unction", "all_", "observation", "_criteria", "reward_", "_actions", "parsing"} {
		if bytes.Contains(word, []byte(stem)) {
			return true
		}
	}
	return false
}

func (s *survey) text(v value, in setting) {
	word := v.Word()
	if in.listed && len(word) > 0 && len(word) < 64 && !bytes.ContainsAny(word, " ([{") {
		s.add(fmt.Sprintf("a call of %q", word), append(soughtMarks("", v.Text(), value{}), markOf(byID, v.Text(), "", 0)))
		return
	}
	if in.byModel && containsAny(word, "<tool_call>", "<function=", "<invoke name=", "Action Input:") {
		for _, match := range textCall().FindAllSubmatch(word, -1) {
			name := string(bytes.Join(match[1:], nil))
			if name == "" {
				s.hint("a call written into the text of a message")
				continue
			}
			s.add(fmt.Sprintf("a call of %.60q written into the text of a message", name), soughtMarks("", name, value{}))
		}
	}
	if s.weak == "" && containsAny(word, "tool_", "function_call", "ToolCallPart") && printedCalls().Match(word) {
		s.hint("calls in a text that is not JSON")
	}
}

func containsAny(text []byte, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return bytes.Contains(text, []byte(part)) })
}

func (s *survey) add(what string, marks []mark) {
	s.found = append(s.found, sighting{what: what, marks: marks})
}

func (s *survey) addByName(name value) {
	if len(name.Word()) > 0 {
		s.add(fmt.Sprintf("a call of %.60q", name.Text()), soughtMarks("", name.Text(), value{}))
	}
}

func (s *survey) hint(what string) {
	if s.weak == "" {
		s.weak = what
	}
}
