package crash

import (
	"regexp"
	"strings"
	"sync"

	"github.com/agentkit/agentkit/internal/text/lazy"
)

// A saying is a message in a runtime's or an SDK's own words.
type saying struct {
	kind  Kind
	class string
	// needle must be in the text. It spares most errors the regular expression.
	needle string
	// pattern, if not "", must match from the start of a clause. Its group, if it
	// has one, is a name that must not come from the arguments: a calculator may
	// well answer "foo is not a function".
	pattern string
}

const (
	jsName = `[\w$.()\[\]]+(?: value\)[\w$.()\[\]]*)*`
	pyType = `'[\w.]+'`
)

// The first match wins.
var sayings = []saying{
	{Refusal, "", "Input validation error: ", ""},

	{BadOutput, "", "Output validation error", ""},
	{BadOutput, "", "Invalid tools/call result", ""},
	{BadOutput, "", "Invalid structured content for tool", ""},
	{BadOutput, "", "has an output schema but", ""},
	{BadOutput, "", "validating tool output", ""},
	{BadOutput, "", "marshaling output: ", ""},
	{BadOutput, "", "output schema validation failed", ""},
	{BadOutput, "", "json: unsupported ", ""},
	{BadOutput, "", "Converting circular structure to JSON", ""},
	{BadOutput, "", "Do not know how to serialize a BigInt", ""},
	{BadOutput, "", "Unable to serialize unknown type", ""},
	{BadOutput, "", "Error serializing to JSON", ""},
	{BadOutput, "", "Unexpected return type from tool", ""},
	{BadOutput, "", "structured_content must be a dict", ""},
	{BadOutput, "", "is not JSON serializable", `Object of type \w+ is not JSON serializable`},
	{BadOutput, "", "validation error", `\d+ validation errors? for (?:CallToolResult|TextContent|\w+Output)\b`},

	{Bug, "TypeError", "Cannot read propert", ""},
	{Bug, "TypeError", "Cannot set propert", `Cannot set propert(?:y|ies) .*of (?:undefined|null)`},
	{Bug, "TypeError", "Cannot destructure ", ""},
	{Bug, "TypeError", "Cannot create property '", ""},
	{Bug, "TypeError", "Cannot use 'in' operator", ""},
	{Bug, "TypeError", "Cannot convert undefined or null to object", ""},
	{Bug, "TypeError", "Cannot convert object to primitive value", ""},
	{Bug, "TypeError", "Cannot assign to read only property", ""},
	{Bug, "TypeError", "Cannot mix BigInt and other types", ""},
	{Bug, "TypeError", "Assignment to constant variable", ""},
	{Bug, "TypeError", "Reduce of empty array with no initial value", ""},
	{Bug, "TypeError", "Spread syntax requires", ""},
	{Bug, "TypeError", " is not a function", `(` + jsName + `) is not a function(?:$|["\n]| or its)`},
	{Bug, "TypeError", " is not a constructor", `(` + jsName + `) is not a constructor`},
	{Bug, "TypeError", " is not iterable", `(?:\w+ \S+ is not iterable \(cannot|` + jsName + ` is not iterable)`},
	{Bug, "TypeError", " is not an object (evaluating", ""},
	{Bug, "TypeError", " argument must be of type ", `The (?:"[\w\[\].]+"|first) argument must be of type .*Received`},
	{Bug, "ReferenceError", " is not defined", `([\w$]*[a-z][\w$]*) is not defined(?:$|["\n])`},
	{Bug, "ReferenceError", "' before initialization", `Cannot access '`},
	{Bug, "RangeError", "Maximum call stack size exceeded", ""},
	{Bug, "RangeError", "Invalid count value: ", ""},
	{Bug, "RangeError", "() digits argument must be between", `\w+\(\) digits`},
	{Bug, "RangeError", "cannot be converted to a BigInt because", `The number `},
	{Bug, "RangeError", "Invalid array length", `Invalid array length(?:$|["\n])`},
	{Bug, "RangeError", "Invalid string length", `Invalid string length(?:$|["\n])`},

	{Bug, "AttributeError", " has no attribute '", `(?:` + pyType + ` object|(?:module|type object) ` + pyType + `) has no attribute`},
	{Bug, "TypeError", "' object is not ", pyType + ` object is not (?:subscriptable|iterable|callable|a mapping)`},
	{Bug, "TypeError", "' object does not support ", pyType + ` object does not support`},
	{Bug, "TypeError", "' object cannot be interpreted as", pyType + ` object cannot`},
	{Bug, "TypeError", "unsupported operand type(s)", ""},
	{Bug, "TypeError", "bad operand type for", ""},
	{Bug, "TypeError", " not supported between instances of", `'[<>=]+' not supported`},
	{Bug, "TypeError", "can only concatenate ", ""},
	{Bug, "TypeError", "can't multiply sequence by", ""},
	{Bug, "TypeError", " indices must be integers", `\w+ indices must`},
	{Bug, "TypeError", "' has no len()", `object of type`},
	{Bug, "TypeError", "argument of type '", `argument of type ` + pyType + ` is not`},
	{Bug, "TypeError", "unhashable type: ", ""},
	{Bug, "TypeError", "cannot unpack non-iterable", ""},
	{Bug, "TypeError", "expected string or bytes-like object", ""},
	{Bug, "TypeError", "expected str, bytes or os.PathLike", ""},
	{Bug, "TypeError", "expected str instance, ", `sequence item \d+`},
	{Bug, "TypeError", "() argument must be a string", `\w+\(\) argument must`},
	{Bug, "TypeError", "unsupported format string passed to", ""},
	{Bug, "TypeError", "offset-naive and offset-aware", `can't (?:compare|subtract)`},
	{Bug, "IndexError", " index out of range", `(?:list|string|tuple|range object|list assignment|pop) index out of range`},
	{Bug, "IndexError", "pop from empty list", ""},
	{Bug, "NameError", "' is not defined", `name '(\w+)' is not defined`},
	{Bug, "UnboundLocalError", "local variable '", `(?:cannot access local variable|local variable '\w+' referenced)`},
	{Bug, "ZeroDivisionError", "float division by zero", ""},
	{Bug, "ZeroDivisionError", "modulo by zero", `(?:integer division or|integer|float) modulo by zero`},
	{Bug, "RecursionError", "maximum recursion depth exceeded", `maximum recursion depth exceeded(?:$| while| in )`},
	{Bug, "ValueError", " values to unpack", `(?:not enough|too many) values to unpack`},
	{Bug, "ValueError", "() arg is an empty sequence", `m\w+\(\) arg`},
	{Bug, "ValueError", "() iterable argument is empty", `m\w+\(\) iterable`},
	{Bug, "ValueError", "range() arg 3 must not be zero", ""},
	{Bug, "ValueError", "slice step cannot be zero", ""},
	{Bug, "ValueError", "x not in list", `list\.\w+\(x\)`},
	{Bug, "OverflowError", "cannot convert float infinity to integer", ""},
	{Bug, "OverflowError", "int too large to convert to", `(?:Python )?int too large`},
	{Bug, "OverflowError", "cannot fit 'int' into", ""},
	{Bug, "UnicodeEncodeError", " codec can't encode ", `'[\w-]+' codec can't encode`},
	{Bug, "RuntimeError", " changed size during iteration", `\w+ changed size`},
	{Bug, "", "Error binding parameter", ""},
	{Bug, "", "Error: ", `(?:KeyError|IndexError|AttributeError|ZeroDivisionError): [^\n]+$`},

	{Bug, "panic", "runtime error: ", `runtime error: (?:index|slice|invalid memory|integer|makeslice|hash of|comparing)`},
	{Bug, "panic", "assignment to entry in nil map", ""},
	{Bug, "panic", "interface conversion: ", ""},
	{Bug, "", "panic recovered", ""},
	{Bug, "", "internal panic:", ""},
	{Bug, "", "panicked at ", `(?:thread '.*' )?panicked at`},
	{Bug, "panic", "::unwrap()` on a", "called `"},
	{Bug, "", "Exception", `(?:java\.lang\.|System\.)?(?:NullPointer|ClassCast|\w*IndexOutOf(?:Bounds|Range)|Arithmetic|NullReference|InvalidCast|DivideByZero)Exception\b`},
	{Bug, "NullPointerException", "\" is null", `Cannot (?:invoke|read|load|store) `},
	{Bug, "NullReferenceException", "Object reference not set to an instance", ""},
	{Bug, "NoMethodError", "undefined method ", "undefined method [`']"},
	{Bug, "Error", "Call to a member function ", ""},

	{Doubtful, "", "ivision by zero", `[Dd]ivision by zero$`},
	{Doubtful, "", "Invalid character", `Invalid character$`},
	{Doubtful, "", "Invalid code point", ""},
	{Doubtful, "", "Invalid typed array length", ""},
	{Doubtful, "", "out of range", `(?:The value of "\w+" is|date value|year -?\d+ is|\(34, 'Numerical result|index) out of range`},
	{Doubtful, "", "math ", `math (?:domain|range) error$`},
	{Doubtful, "", " is not in list", ""},
	{Doubtful, "", "substring not found", `substring not found$`},
	{Doubtful, "", "empty separator", `empty separator$`},
	{Doubtful, "", ", not ", `(?:\w+\(\) )?(?:argument (?:\S+ )?)?must be [\w ]+, not '?[\w.]+'?$`},
	{Doubtful, "", "cannot convert float NaN", ""},
	{Doubtful, "", "validation error", `\d+ validation errors? for (?:[A-Z]\w*)\n`},

	{Uncaught, SQLError, ": syntax error", `(?:fts5: syntax error|near "[^\n]*": syntax error)`},
	{Uncaught, SQLError, "unrecognized token: ", ""},
	{Uncaught, SQLError, "syntax error at or near", ""},
	{Uncaught, SQLError, "You have an error in your SQL syntax", ""},
	{Uncaught, "RangeError", "Invalid time value", ""},
	{Uncaught, "SyntaxError", "Invalid regular expression: /", ""},
	{Uncaught, "URIError", "URI malformed", ""},
	{Uncaught, "ValueError", "invalid literal for int()", ""},
	{Uncaught, "ValueError", "could not convert string to float", ""},
	{Uncaught, "ValueError", "' does not match format '", `time data `},
	{Uncaught, "ValueError", "Invalid isoformat string", ""},
	{Uncaught, "re.error", " at position ", `(?:unterminated|nothing to repeat|bad escape|missing \)|unbalanced paren)`},
}

// SQLError is the class of a database's complaint about a statement.
const SQLError = "SQL error"

var (
	// quotation matches the words before a message that some other program gave.
	quotation = lazy.Regexp(`(?i)[.\n]\s*[^.\n]*\b(?:logs?|output|stderr|stdout)\b[^.\n]*:\s*(?:\w+Error: )?$|` +
		`\b(?:your|user) (?:code|script|program|expression)\b|File "<(?:cell|string|stdin|ipython)`)
	// noWords matches the words before a message to which the tool has added nothing.
	noWords = lazy.Regexp(`^\W*(?:(?:\w*[Ee]rror|re\.error)\W+)*$`)
)

// isOwn reports whether a message that follows lead tells of a fault in the tool. A tool
// that explains a parser's complaint in its own words has refused the call.
func (s saying) isOwn(lead string) bool {
	switch {
	case s.kind == Bug:
		return !quotation().MatchString(lead)
	case s.kind == Uncaught && s.class != SQLError:
		return noWords().MatchString(lead)
	}
	return true
}

const missingSetting = "a key or setting is missing"

// needs maps what failing surroundings say to what is missing.
var needs = [][2]string{
	{"a connection failed", "ECONNREFUSED|ENOTFOUND|EAI_AGAIN|ETIMEDOUT|ECONNRESET|ENETUNREACH|EHOSTUNREACH|fetch failed|" +
		"onnection refused|no such host|Name or service not known|ailure in name resolution|nodename nor servname|" +
		"Network is unreachable|All connection attempts failed|Max retries exceeded|getaddrinfo|Connection error"},
	{"a service limits its rate", "Too Many Requests|ate limit exceeded|status code 429|HTTP 429|RateLimitError"},
	{missingSetting, "API_KEY|_TOKEN|nvironment variable|401 Unauthorized|status code 401|issing API key|" +
		"nvalid API key|API key not|API key is|API key provided|ocate credentials"},
	{"a database or module is missing", "unable to open database|could not connect to server|No module named|Cannot find module"},
}

var patterns = sync.OnceValue(func() []func() *regexp.Regexp {
	compiled := make([]func() *regexp.Regexp, len(sayings))
	for i, s := range sayings {
		compiled[i] = sync.OnceValue(func() *regexp.Regexp {
			return regexp.MustCompile(`(?:^|[:-] |[\n"(])(` + s.pattern + `)`)
		})
	}
	return compiled
})

// readMessage explains an error from its words alone.
func readMessage(text string, sent func(string) bool) Diagnosis {
	for i, s := range sayings {
		start := strings.Index(text, s.needle)
		if start < 0 {
			continue
		}
		if s.pattern != "" {
			m := patterns()[i]().FindStringSubmatchIndex(text)
			if m == nil || len(m) > 4 && m[4] >= 0 && sent(text[m[4]:m[5]]) {
				continue
			}
			start = m[2]
		} else if strings.HasPrefix(s.needle, " ") {
			start = strings.LastIndexByte(text[:start], '\n') + 1
		}
		if !s.isOwn(text[:start]) {
			continue
		}
		message := text[start:]
		if s.kind == Bug || s.kind == Uncaught {
			message, _, _ = strings.Cut(message, "\n")
			if strings.HasPrefix(text, "{") { // the rest of a JSON envelope
				message = message[:envelopeEnd().FindStringIndex(message)[0]]
			}
		}
		return Diagnosis{Kind: s.kind, Class: s.class, Message: message}
	}
	return surroundings(text)
}

var envelopeEnd = lazy.Regexp(`"\s*(?:,\s*"|,?$|\})|$`)

func surroundings(text string) Diagnosis {
	for _, need := range needs {
		for needle := range strings.SplitSeq(need[1], "|") {
			if strings.Contains(text, needle) {
				return Diagnosis{Kind: Surroundings, Class: need[0], Message: text}
			}
		}
	}
	return Diagnosis{Kind: Refusal, Message: text}
}
