package trace_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/agentkit/agentkit/trace"
)

const (
	exportStart = `{"resourceSpans":[{"resource":{},"scopeSpans":[{"spans":[`
	exportEnd   = `]}]}]}`
)

// manySpans returns 24 MB of spans. Each trace calls a, b and c, and those stand far apart.
func manySpans(traces int) (spans []string) {
	padding := strings.Repeat("x", 8<<20/traces)
	for step, tool := range []string{"a", "b", "c"} {
		for id := range traces {
			spans = append(spans, fmt.Sprintf(`{"traceId":"%d","spanId":"%d","startTimeUnixNano":"%[2]d0","endTimeUnixNano":"%[2]d5",`+
				`"attributes":{"gen_ai.tool.name":%q,"gen_ai.tool.call.arguments":{"id":%[1]d},"note":%[4]q}}`, id+1, step+1, tool, padding))
		}
	}
	return spans
}

func TestLargeExports(t *testing.T) {
	const traces = 2000
	spans := manySpans(traces)
	oneList := exportStart + strings.Join(spans, ",\n") + exportEnd
	for name, text := range map[string]string{
		"one export a line": exportStart + strings.Join(spans, exportEnd+"\n"+exportStart) + exportEnd,
		"one list of spans": oneList,
		"many resources":    exportStart + strings.Join(spans, `]}]},{"scopeSpans":[{"spans":[`) + exportEnd,
		"an array, retried": "[" + oneList + "," + oneList + "]",
	} {
		t.Run(name, func(t *testing.T) {
			temp := t.TempDir()
			t.Setenv("TMPDIR", temp)
			runs := collect(t, read(text, trace.Options{}))
			if len(runs) != traces {
				t.Fatalf("got %d runs, want %d", len(runs), traces)
			}
			for i, run := range runs {
				got := outline(runs[i : i+1])
				if got != "a b c" || string(run.Calls[2].Arguments) != fmt.Sprintf(`{"id":%d}`, i+1) {
					t.Fatalf("run %d is %s: %+v", i, got, run.Calls)
				}
			}
			if left, _ := os.ReadDir(temp); len(left) > 0 {
				t.Errorf("left behind: %v", left)
			}
		})
	}
}

func TestBadLargeExports(t *testing.T) {
	spans := manySpans(2000)
	lines := exportStart + strings.Join(spans[:1000], ",\n")
	oneLine := exportStart + strings.Join(spans[:1000], ",")
	for _, c := range []struct{ text, want string }{
		{lines + ",\noops" + exportEnd, "t.json:1001: cannot read the JSON: found 'o'"},
		{oneLine, "t.json:1: cannot read the JSON: the text ends"},
		{oneLine + exportEnd + "\n" + oneLine, "t.json:2: the last line is cut short, and its last spans were left out"},
		{exportStart + strings.Join(spans, ",") + exportEnd, "t.json: cannot keep its spans in a temporary file"},
	} {
		missing := filepath.Join(t.TempDir(), "missing")
		var got string
		t.Run("", func(t *testing.T) {
			t.Setenv("TMPDIR", missing)
			t.Setenv("TMP", missing)
			for _, err := range read(c.text, trace.Options{Warn: func(w string) { got = w }}) {
				if err != nil {
					got = err.Error()
				}
			}
		})
		if !strings.HasPrefix(got, c.want) {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}
