package crash

import (
	"encoding/json"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/agentkit/agentkit/internal/target/probe"
	"github.com/agentkit/agentkit/internal/text/lazy"
	"github.com/agentkit/agentkit/tool"
)

// An exception is one error read from a stack trace.
type exception struct {
	Diagnosis
	deliberate bool   // the tool's own raise or throw
	converting bool   // the SDK was turning the tool's return value into a result
	detail     string // the next lines of the message
	uncaught   bool   // the interpreter printed it, not a logger
}

// says reports whether text is this exception's message, give or take a prefix.
func (e exception) says(text string) bool {
	text, _, _ = strings.Cut(text, "\n")
	const enough = 200 // either may have been cut short
	if len(text) > enough {
		return strings.Contains(e.Class+": "+e.Message, text[:enough])
	}
	return text != "" && strings.HasSuffix(e.Class+": "+e.Message, strings.TrimSpace(text))
}

// bugClasses are thrown by a runtime when code is wrong, rather than its input.
var bugClasses = []string{
	"TypeError", "RangeError", "ReferenceError", "KeyError", "IndexError", "AttributeError", "NameError", "UnboundLocalError",
	"ZeroDivisionError", "OverflowError", "RecursionError", "MemoryError", "StopIteration", "UnicodeEncodeError",
	"InvalidCharacterError", "decimal.DivisionByZero",
}

// parsers validate their input with one of bugClasses.
var parsers = lazy.Regexp(`Invalid URL|Invalid time|Incorrect locale|Invalid (?:language tag|currency)|without null bytes|not correctly encoded`)

// refusalClass matches the exceptions that a library throws for its caller's user to
// read: a failed validation, a status of a service, or a file that cannot be used.
var refusalClass = lazy.Regexp(`^(?:Error|Exception|AssertionError):|^[\w.]*(?:Validation|Zod|HTTP|Http|Status|Tool|Mcp|MCP|Retry|NotFound|NoSuch|Exists|Permission|Directory|OSError)|\[Errno \d+\]`)

// diagnose judges the exception. With known, its message is already known to be
// a runtime's.
func (e exception) diagnose(known bool) Diagnosis {
	d := e.Diagnosis
	switch said := readMessage(e.Message, func(string) bool { return false }); {
	case e.converting || said.Kind == BadOutput:
		d = Diagnosis{Kind: BadOutput, Message: e.Message + e.detail}
	case d.Kind == Surroundings:
		d.Class, d.Message = missingSetting, "the environment variable "+e.Message+" is not set"
	case e.deliberate && said.Kind != Surroundings:
		d.Kind = Refusal
	case parsers().MatchString(e.Message):
		d.Kind = Uncaught
	case known, said.Kind == Bug, slices.Contains(bugClasses, e.Class) && said.Kind != Surroundings,
		e.Class == "ValueError" && said.Kind == Doubtful:
		d.Kind = Bug
	case said.Kind == Surroundings:
		return said
	case e.File != "" && !refusalClass().MatchString(e.Class+": "+e.Message):
		d.Kind = Uncaught
	}
	return d
}

// Explain judges an exception that a target saw for itself.
func Explain(t *tool.Thrown) Diagnosis {
	e := exception{Diagnosis: Diagnosis{Class: t.Class, Message: t.Message[:min(len(t.Message), maxText)], File: t.File, Line: t.Line}, deliberate: t.Deliberate}
	if t.Fault {
		e.Kind = Bug
		return e.Diagnosis
	}
	// What a tool fails to serialise for its own use is no result yet.
	if d := e.diagnose(false); d.Kind != BadOutput {
		return d
	}
	if !t.Deliberate {
		e.Kind = Bug
	}
	return e.Diagnosis
}

// readStacks lists the exceptions in a log, oldest first. The probe's account
// is the better one, where there is any.
func readStacks(log string) []exception {
	if !strings.Contains(log, probe.Prefix) {
		return tracebacks(log)
	}
	var thrown []exception
	for line := range strings.Lines(log) {
		_, line, _ = strings.Cut(line, probe.Prefix)
		var record struct {
			Traceback, Stack, File, Code string
			Line                         int
		}
		if json.Unmarshal([]byte(line), &record) != nil {
			continue
		}
		thrown = append(thrown, tracebacks(record.Traceback)...)
		if m := jsHeadline().FindStringSubmatch(record.Stack); m != nil {
			thrown = append(thrown, exception{
				Diagnosis:  Diagnosis{Class: m[1], Message: m[2], File: filePath(record.File), Line: record.Line},
				deliberate: jsThrow().MatchString(record.Code),
			})
		}
	}
	return thrown
}

var (
	jsHeadline = lazy.Regexp(`(?m)^(\w*(?:Error|Exception))(?: \[\w+\])?: (.*)$`)
	jsThrow    = lazy.Regexp(`^(?:throw\b|atob\(|(?:return )?(?:Promise\.)?reject\()`)
	jsFrame    = lazy.Regexp(`(?m)^\s+at (?:.*\()?((?:file:|/|[A-Za-z]:\\).*?):(\d+):\d+\)?`)
	goFrame    = lazy.Regexp(`(?m)^(\S+)\(.*\)\n\t(.*\.go):(\d+)`)
	goHeadline = lazy.Regexp(`(?m)^(panic|fatal error): (.*)$`)
	goStandard = lazy.Regexp(`^(?:panic$|(?:runtime|internal|reflect|strings|bytes|sort|slices|maps|strconv|sync|math|time|` +
		`encoding|regexp|fmt|net|os|io|bufio|text|unicode|container|crypto|database|context|errors|log|path|testing)[./])`)
	goSDK = lazy.Regexp(`^github\.com/(?:modelcontextprotocol|mark3labs|google/jsonschema-go)/`)
)

func filePath(name string) string {
	if u, err := url.Parse(name); err == nil && u.Scheme == "file" {
		return u.Path
	}
	return name
}

func nodeCrash(log string) (exception, bool) {
	if strings.Contains(log, "JavaScript heap out of memory") {
		return exception{Diagnosis: Diagnosis{Message: "JavaScript heap out of memory"}}, true
	}
	// Node points at the line with a caret, and signs off with its version.
	caret := strings.LastIndex(log, "^\n")
	if caret < 0 || !strings.Contains(log[caret:], "\nNode.js v") {
		return exception{}, false
	}
	m := jsHeadline().FindStringSubmatch(log[caret:])
	if m == nil {
		return exception{}, false
	}
	e := exception{Diagnosis: Diagnosis{Class: m[1], Message: m[2]}}
	if frame := jsFrame().FindStringSubmatch(log[caret:]); frame != nil {
		e.File = filePath(frame[1])
		e.Line, _ = strconv.Atoi(frame[2])
	}
	return e, true
}

func goPanic(log string) (exception, bool) {
	m := goHeadline().FindStringSubmatchIndex(log)
	if m == nil || !strings.Contains(log[m[1]:], "goroutine ") {
		return exception{}, false
	}
	message, _, _ := strings.Cut(log[m[4]:m[5]], " [recovered")
	e := exception{Diagnosis: Diagnosis{Class: log[m[2]:m[3]], Message: message}}
	for _, frame := range goFrame().FindAllStringSubmatch(log[m[1]:], 50) {
		function, file := frame[1], frame[2]
		if goStandard().MatchString(function) {
			continue
		}
		if e.InSDK = goSDK().MatchString(function); !e.InSDK {
			e.File = file
			e.Line, _ = strconv.Atoi(frame[3])
			break
		}
		if strings.Contains(function, ".callTool") || strings.Contains(function, ".handleToolCall") {
			break // what lies below is the SDK's loop, and main
		}
	}
	return e, true
}
