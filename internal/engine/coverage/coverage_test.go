package coverage

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/agentkit/agentkit/internal/engine/generate"
	"github.com/agentkit/agentkit/tool"
)

// TestCluesLeadToValues puts each body in a function, and follows the clue of its last line
// that is marked with an arrow.
func TestCluesLeadToValues(t *testing.T) {
	const input = `{"type": "object", "required": ["code", "count"], "properties": {"code": {"type": "string"}, "count": {"type": "integer"},
		"tags": {"type": "array", "items": {"type": "string"}}, "options": {"type": "object"}}}`
	tests := []struct{ file, top, body, want, never string }{
		{"a.py", "", `if code.endswith(".csv"): →`, `"code":"walnut.csv"`, `"code":".csv"`},
		{"a.py", "", `if "urgent" in code.split(): →`, `"walnut urgent walnut"`, ""},
		{"a.py", "", "kind = code.partition(':')[2]\nif kind == 'gift': →", `"walnut:gift"`, ""},
		{"a.py", "LIMITS = {\n'gold': 500,\n}", "if count > LIMITS[code]: →", `{"code":"gold","count":500}`, ""},
		{"a.py", "", "if count < -40: # not 99 →", `"count":-41`, "99"},
		{"a.py", "", "if len(tags) > 3: →", `"tags":["`, ""},
		{"a.py", "", "if len(code) == 8: →", `"walnutaa"`, ""},
		{"a.py", "", `if options.get("mode") == "fast": →`, `"options":{"mode":"fast"`, ""},
		{"a.py", "", "match code: →\ncase 'refund':\npass", `"code":"refund"`, ""},
		{"a.py", "", `raise ValueError("bad code", code) →`, "", "bad code"},
		{"a.py", "", `if code in ("shutdown", "/etc", "drop table users", "ok"): →`, `"code":"ok"`, `shutdown|/etc"|drop table`},
		{"a.js", "", `if (/^ZX-7{3}$/.test(args.code)) { →`, `"code":"ZX-777"`, ""},
		{"a.js", "const MAX = 1_000;", "const { count: n } = args;\nif (n / 2 >= MAX) { →", `"count":1000`, ""},
	}
	for _, test := range tests {
		source := test.top + "\nfunction\n" + test.body
		first := strings.Count(test.top, "\n") + 3
		marked := 1 + strings.Count(source[:strings.Index(source, "→")], "\n")
		var lines []int
		for i := range strings.Count(test.body, "\n") + 1 {
			lines = append(lines, first+i)
		}
		file := File{Path: test.file, Source: strings.ReplaceAll(source, "→", ""), Functions: []Function{{ID: 1, Lines: lines}}}
		g := generate.New(tool.Tool{Name: "t", InputSchema: json.RawMessage(input)}, nil, generate.Surroundings{Pool: &generate.Pool{}})
		g.Working = map[string]any{"code": "walnut", "count": json.Number("1")}
		var sent string
		for _, clue := range NewProgram(Code{Files: []File{file}}).Clues(Set{{File: test.file, Function: 1, Line: marked}: true}) {
			likely, others := g.Follow(clue, g.Working)
			for _, in := range slices.Concat(likely, others) {
				sent += string(in.Arguments) + "\n"
			}
		}
		if !strings.Contains(sent, test.want) {
			t.Errorf("%s: want %s among\n%s", test.body, test.want, sent)
		}
		for never := range strings.SplitSeq(test.never, "|") {
			if never != "" && strings.Contains(sent, never) {
				t.Errorf("%s: want no %s among\n%s", test.body, never, sent)
			}
		}
	}
}

func TestLinesOfATool(t *testing.T) {
	const source = `def dispatch(name):
    return get_order() if name == "getOrder" else refund()
def get_order():
    return orders.get(1) or _not_found()
def refund():
    pass
def _not_found():
    pass
def get():
    pass`
	var functions []Function
	for i, name := range strings.Fields("dispatch get_order refund _not_found get") {
		functions = append(functions, Function{ID: i, Name: name, Lines: []int{2*i + 2}})
	}
	p := NewProgram(Code{Files: []File{{Path: "a.py", Source: source, Functions: functions}}})
	got := p.LinesOf("getOrder", Set{{File: "a.py", Line: 2}: true}, []string{"getOrder", "refund"})
	if diff := cmp.Diff(Lines{"a.py": {2, 4, 8}}, got); diff != "" {
		t.Errorf("want the helper, and neither the other tool nor the namesake of dict.get (-want +got):\n%s", diff)
	}
}
