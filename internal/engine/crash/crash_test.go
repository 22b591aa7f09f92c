package crash

import (
	"strings"
	"testing"
)

func sentWalnut(word string) bool { return word == "walnut" }

func TestWordsAlone(t *testing.T) {
	for want, texts := range map[Kind][]string{
		Bug: {
			"Cannot read properties of undefined (reading 'code')",
			"MCP error -32603: entities.filter is not a function",
			"Failed to save: order.items is not iterable",
			`{"error": "total is not defined", "ok": false}`,
			`The "path" argument must be of type string. Received undefined`,
			"Error executing tool pay: 'NoneType' object has no attribute 'lower'",
			"Error calling tool 'pay': list index out of range",
			"Error executing tool pay: 'JPY'",
			"panic recovered in pay tool handler: runtime error: integer divide by zero",
			`Cannot invoke "String.length()" because "name" is null`,
		},
		Refusal: {
			"Order A-1 not found",
			"walnut is not a function",
			"walnut is not defined",
			"The variable total is not defined in this sheet",
			"TypeError: id must be a string",
			"Index out of range: pick 1 to 5",
			`Unexpected token 'x', "x" is not valid JSON`,
			"Invalid URL",

			"Error executing tool pay: 'no such order'",
			"Error executing tool pay: 1 validation error for payArguments\namount",
			`validating "arguments": type: <invalid reflect.Value> has type "null", want "string"`,
			"ENOENT: no such file or directory, open '/a'",
		},
		Uncaught:     {"Error executing tool pay: invalid literal for int() with base 10: 'x'", "Invalid time value"},
		Doubtful:     {"Division by zero", "Error executing tool pay: division by zero", "Error executing tool pay"},
		BadOutput:    {"MCP error -32602: Output validation error: bad", "marshaling output: json: unsupported value: NaN"},
		Surroundings: {"connect ECONNREFUSED 127.0.0.1:5432", "SHOP_API_KEY is not defined", "429 Too Many Requests"},
	} {
		for _, text := range texts {
			if got := Diagnose(text, "", sentWalnut); got.Kind != want {
				t.Errorf("%q is of kind %d, want %d", text, got.Kind, want)
			}
		}
	}
}

func traceback(code, headline string) string {
	return `Traceback (most recent call last):
  File "/v/lib/python3.12/site-packages/fastmcp/tools/tool.py", line 9, in run
    result = fn()
  File "/app/server.py", line 48, in pay
    ` + code + "\n" + headline + "\n"
}

func TestStackTraces(t *testing.T) {
	thrown := func(stack, code string) string {
		return `agentkit-probe {"stack": "` + stack + `", "file": "file:///app/server.js", "line": 48, "code": "` + code + `"}` + "\n"
	}
	for _, c := range []struct {
		name, text, log string
		want            Kind
	}{
		{"a failed look-up", "Error calling tool 'pay': 'JPY'", traceback("RATES[code]", "KeyError: 'JPY'"), Bug},
		{"its own raise", "Error calling tool 'pay': 'JPY'", traceback("raise KeyError(code)", "KeyError: 'JPY'"), Refusal},
		{"masked", "Error executing tool pay", traceback("a / b", "ZeroDivisionError: division by zero"), Bug},
		{"masked, a parser", "Error executing tool pay", traceback("int(a)", "ValueError: invalid literal for int()"), Uncaught},
		{"logged, then refused", "No rate for 'JPY'", traceback("RATES[code]", "KeyError: 'JPY'"), Refusal},
		{"the runtime's RangeError", "Division by zero", thrown("RangeError: Division by zero", "/ count"), Bug},
		{"its own RangeError", "Division by zero", thrown("RangeError: Division by zero", "throw new RangeError"), Refusal},
		{"a parser's TypeError", "Invalid URL", thrown("TypeError: Invalid URL", "new URL(x)"), Uncaught},
	} {
		got := Diagnose(c.text, c.log, sentWalnut)
		if got.Kind != c.want || c.want == Bug && (got.Line != 48 || !strings.HasPrefix(got.File, "/app/server.")) {
			t.Errorf("%s: got %+v, want kind %d", c.name, got, c.want)
		}
	}
}

func TestCause(t *testing.T) {
	for _, c := range []struct {
		a, b string
		same bool
	}{
		{"index out of range [233] with length 128", "index out of range [-1] with length 0", true},
		{"Cannot read properties of null (reading 'a')", "Cannot read properties of undefined (reading 'a')", true},
		{"'int' object has no attribute 'lower'", "'NoneType' object has no attribute 'lower'", true},
		{"KeyError: 'walnut'", "KeyError: 'O\\'Brien'", true},
		{"cannot open /tmp/a/b.txt", "cannot open ${scratch}/c", true},
		{"Cannot read properties of null (reading 'a')", "Cannot read properties of null (reading 'b')", false},
		{"KeyError: 'price'", "KeyError: 'stock'", false},
	} {
		if a, b := Cause(c.a, sentWalnut), Cause(c.b, sentWalnut); (a == b) != c.same {
			t.Errorf("%q and %q: same = %v", a, b, !c.same)
		}
	}
}
