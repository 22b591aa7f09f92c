package trace_test

import (
	"bytes"
	"encoding/json"
	"iter"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/rogpeppe/go-internal/txtar"
	"golang.org/x/text/encoding/unicode"

	"github.com/agentkit/agentkit/trace"
)

func collect(t testing.TB, runs iter.Seq2[*trace.Run, error]) (all []*trace.Run) {
	t.Helper()
	for run, err := range runs {
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, run)
	}
	return all
}

// outline writes runs as "name: a b!+c? | d": + joins a batch, ! is a failure and
// ? a call without a result.
func outline(runs []*trace.Run) string {
	marks := map[trace.Outcome]string{trace.Error: "!", trace.Unknown: "?"}
	var lines []string
	for _, run := range runs {
		var words []string
		if run.Name != "" {
			words = append(words, run.Name+":")
		}
		for _, batch := range run.Batches() {
			var tools []string
			for _, c := range batch {
				tools = append(tools, c.Tool+marks[c.Outcome])
			}
			words = append(words, strings.Join(tools, "+"))
		}
		if len(run.Calls) == 0 {
			words = append(words, "-")
		}
		lines = append(lines, strings.Join(words, " "))
	}
	return strings.Join(lines, " | ")
}

var compact = cmp.Transformer("compact", func(raw json.RawMessage) string {
	var out bytes.Buffer
	if err := json.Compact(&out, raw); err != nil {
		return "not JSON: " + string(raw)
	}
	return out.String()
})

func checkRoundTrip(t *testing.T, runs []*trace.Run) {
	t.Helper()
	var native bytes.Buffer
	for _, run := range runs {
		if err := trace.Write(&native, run); err != nil {
			t.Fatal(err)
		}
	}
	back := collect(t, trace.Read(&native, "", trace.Options{}))
	if diff := cmp.Diff(runs, back, compact, cmpopts.IgnoreFields(trace.Run{}, "File", "Format")); diff != "" {
		t.Errorf("written and read back (-want +got):\n%s", diff)
	}
}

func read(text string, opts trace.Options) iter.Seq2[*trace.Run, error] {
	return trace.Read(strings.NewReader(text), "t.json", opts)
}

func TestSamples(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/samples.txtar")
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range archive.Files {
		t.Run(file.Name, func(t *testing.T) {
			text, want, _ := strings.Cut(strings.TrimSpace(string(file.Data)), "=> ")
			windows, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(text, "\n", "\r\n\r\n"))
			for _, text := range []string{text, "\ufeff" + text, windows, gzipped(t, windows)} {
				runs := collect(t, read(text, trace.Options{Warn: func(warning string) { t.Error(warning) }}))
				if got := runs[0].Format + " " + outline(runs); got != want {
					t.Fatalf("got %s, want %s", got, want)
				}
				checkRoundTrip(t, runs)
			}
		})
	}
}

func TestNativeVersion1(t *testing.T) {
	want, err := os.ReadFile("testdata/native-v1.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	runs := collect(t, read(string(want), trace.Options{}))
	if got := outline(runs); got != "checkout: login get_order+get_order! refund? | greeting: -" || runs[0].Ended.Sub(runs[0].Started) != 9*time.Second {
		t.Errorf("got %s, until %v", got, runs[0].Ended)
	}
	var got strings.Builder
	for _, run := range runs {
		if err := trace.Write(&got, run); err != nil {
			t.Fatal(err)
		}
	}
	if diff := cmp.Diff(string(want), got.String()); diff != "" {
		t.Error(diff)
	}
	checkRoundTrip(t, []*trace.Run{{Name: "a"}, {Name: "a", Index: 1}, {Index: 2}, {Index: 3}})
}

func TestFacts(t *testing.T) {
	const log = `{"model":"m","tools":[{"name":"a","input_schema":{"type":"object"}}],"messages":[{"role":"user","content":"hi"},
		{"role":"assistant","content":[{"type":"tool_use","id":"1","name":"a","input":{"n":NaN}}]},
		{"role":"user","content":[{"type":"tool_result","tool_use_id":"1","content":[{"type":"text","text":"Oops"}]}]}],
		"reply":{"role":"assistant","content":[{"type":"text","text":"Done."}],"usage":{"input_tokens":3,"cache_read_input_tokens":7,"output_tokens":2}}}`
	want := []*trace.Run{{
		File: "t.json", Format: "anthropic", Model: "m", Output: []byte(`"Done."`),
		Calls: []trace.Call{{Tool: "a", Arguments: []byte(`{"n":null}`), Result: []byte(`"Oops"`), Outcome: trace.Error}},
		Usage: []trace.Usage{{Model: "m", Input: 10, Cached: 7, Output: 2}},
		Tools: map[string]json.RawMessage{"a": []byte(`{"type":"object"}`)},
	}}
	if diff := cmp.Diff(want, collect(t, read(log, trace.Options{ErrorPattern: regexp.MustCompile("^Oops")})), compact); diff != "" {
		t.Error(diff)
	}
}

func TestArguments(t *testing.T) {
	const span = `{"traceId":"1","spanId":"1","name":"a","attributes":{"openinference.span.kind":"TOOL","input.value":`
	for text, want := range map[string]string{
		span + `null}}`: "",
		span + `"{'it\\'s': (1,), 'b': None, 'c': 'True'}"}}`:                   `{"it's": [1], "b": null, "c": "True"}`,
		`{"role":"assistant","function_call":{"name":"a","arguments":"{oops"}}`: `"{oops"`,
	} {
		if got := collect(t, read(text, trace.Options{}))[0].Calls[0].Arguments; string(got) != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestBadInput(t *testing.T) {
	const call = `{"tool":"a"}` + "\n"
	for _, c := range []struct{ text, format, want string }{
		{" \n", "", "t.json is empty"},
		{"[]", "", "t.json is empty"},
		{`{"name":"package"}`, "", "no run recognised: looked for tool calls, messages and spans in any of native,"},
		{call + "{oops}\n" + call, "", "t.json:2: cannot read the JSON: found 'o'"},
		{"[\n" + call + "," + call, "", "t.json:4: cannot read the JSON: the text ends"},
		{`{"tool":"a`, "", "t.json:1: cannot read the JSON"},
		{strings.Repeat("[", 2000), "", "deeper than the limit of 1000"},
		{call + `{"tool":"a","outcome":"fine"}`, "", `t.json:2: "outcome" is "fine"`},
		{call + `{"tool":7}`, "", `t.json:2: "tool" is 7`},
		{call + `{"run":"x","tol":"a"}`, "", `t.json:2: this line names no tool`},
		{`{"tool":"a","start":"noon"}`, "", `"start" is "noon"`},
		{`{"run":"a","about":{"dollars":"0.25"}}`, "", `"dollars" is "0.25"`},
		{`{"about":{"version":2}}`, "", "upgrade agentkit"},
		{`{"messages":[{"role":"user","content":"hi"}],"tool_calls":["a"]}`, "", `found "tool_calls", but no tool call`},
		{`[{"role":"user","content":"hi"},{"role":"tool","content":"x"}]`, "", "found the result of a tool"},
		{`{"role":"assistant","function_call":{"name":"a"}}`, "gemini", "found calls in the format openai-chat"},
		{call, "yaml", `unknown trace format "yaml"`},
	} {
		var last error
		for _, last = range read(c.text, trace.Options{Format: c.format}) {
			continue
		}
		if last == nil || !strings.Contains(last.Error(), c.want) {
			t.Errorf("%.60q: got %v, want %s", c.text, last, c.want)
		}
	}
}

func TestCutLastLine(t *testing.T) {
	const line = `{"tool":"a","arguments":{"n":-1.5e3,"s":"\u00e9\n"},"result":[true,null]}`
	for cut := 1; cut < len(line); cut++ {
		for _, ending := range []string{"", "\n", "\x00\x00"} {
			var warning string
			runs := collect(t, read(line+"\n"+line[:cut]+ending, trace.Options{Warn: func(w string) { warning = w }}))
			if outline(runs) != "a" || !strings.HasPrefix(warning, "t.json:2: the last line is cut short") {
				t.Errorf("%s: got %s and %q", line[:cut], outline(runs), warning)
			}
		}
	}
}

func TestFind(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"r/b.JSON", "r/a[1].jsonl", "r/deep/c.ndjson", "r/notes.txt", "r/.git/x.json", "r/node_modules/x.json"} {
		if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	files, err := trace.Find([]string{"**/*.ndjson", "-", "r/a[1].jsonl", "r"})
	if got := filepath.ToSlash(strings.Join(files, " ")); got != "r/deep/c.ndjson - r/a[1].jsonl r/b.JSON" || err != nil {
		t.Errorf("got %s, %v", got, err)
	}
	if _, err := trace.Find([]string{"r", "*.json"}); err == nil {
		t.Error("a glob that matches nothing was accepted")
	}
}

func BenchmarkRead(b *testing.B) {
	indented, err := os.ReadFile(filepath.Join(corpusFolder(b), "tau-bench/retail-grok-3.json"))
	var text bytes.Buffer
	if err != nil || json.Compact(&text, indented) != nil {
		b.Fatal(err)
	}
	many := bytes.Repeat(text.Bytes(), 40)
	b.SetBytes(int64(len(many)))
	for b.Loop() {
		for _, err := range trace.Read(bytes.NewReader(many), "", trace.Options{}) {
			if err != nil {
				b.Fatal(err)
			}
		}
	}
}
