package config

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v4"
	"golang.org/x/text/encoding/unicode"
)

var update = flag.Bool("update", false, "rewrite agentkit.schema.json")

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

// load reads text as the agentkit.yaml of a new working directory.
func load(t *testing.T, text string) (*Config, error) {
	t.Chdir(t.TempDir())
	write(t, "agentkit.yaml", text)
	return Load("agentkit.yaml")
}

// shop puts lines into a target, from line 4 on.
func shop(lines ...string) string {
	return "targets:\n  shop:\n    command: [node, server.js]\n    " + strings.Join(lines, "\n    ") + "\n"
}

func TestLoad(t *testing.T) {
	first := Target{
		Name: "shop", Command: []string{"node", "server.js", "${scratch}", "1.10"},
		Env:      map[string]string{"DB": "${scratch}/db.json", "PORT": "8080", "DEBUG": "True", "CITY": "Zürich"},
		Fixtures: "seed", Dir: "${scratch}", AllowWrites: []string{"*"}, ReadOnly: []string{"get_*"},
		Examples: map[string][]object{
			"refund": {{
				"id": json.Number("123456789012345678901234567890"), "day": "2024-01-02", "country": "no",
				"rate": json.Number("1.50"), "mask": json.Number("31"), "tags": []any{true, nil, "5"},
			}},
			"find": {{"query": "tea"}},
		},
		ErrorPattern: regexp.MustCompile("^Error"), MaxCalls: 200, Timeout: 2 * time.Second, StartTimeout: 90 * time.Second,
		Tools: []ToolRule{{Glob: "slow_*", Timeout: 30 * time.Second, MaxCalls: 5, Cases: 10}, {Glob: "drop", Skip: true}},
	}
	second := first
	second.Name, second.Command, second.AllowWrites = "admin", []string{"python", "-m", "admin", "--name", "a b"}, []string{"add_*"}
	want := &Config{
		Path: "agentkit.yaml", Targets: []*Target{&first, &second}, MinScore: new(90),
		Fuzz: Fuzz{Seed: new(int64(0)), Cases: 50, Timeout: 500 * time.Millisecond, Jobs: 2},
	}
	text := string(must(os.ReadFile("testdata/full.yaml")))
	for name, text := range map[string]string{
		"plain":   text,
		"CRLF":    strings.ReplaceAll(text, "\n", "\r\n"),
		"BOM":     "\uFEFF" + text,
		"UTF-16":  must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)),
		"yes":     strings.NewReplacer("writes: true", "writes: yes", "skip: true", "skip: True").Replace(text),
		"markers": "---\n" + text + "---\n",
	} {
		t.Run(name, func(t *testing.T) {
			got := must(load(t, text))
			want.Dir = must(os.Getwd())
			if diff := cmp.Diff(want, got, cmpopts.IgnoreUnexported(Config{}, Target{}), cmp.Transformer("", func(re *regexp.Regexp) string { return fmt.Sprint(re) })); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestWritesStayOff(t *testing.T) {
	for _, spelling := range []string{"false", "no", `"False"`, "off", "[]", ""} {
		if got := must(load(t, shop("allow_writes: "+spelling))).Targets[0].AllowWrites; got != nil {
			t.Errorf("allow_writes: %s allows %q", spelling, got)
		}
	}
}

func TestLoadErrors(t *testing.T) {
	bomb := "a0: &a0 [x, x]\n"
	for i := range 40 {
		bomb += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	for _, test := range []struct {
		text string
		line int
		want string
	}{
		{shop("alow_writes: true"), 4, `unknown key "alow_writes" in targets.shop; did you mean "allow_writes"?`},
		{"zebra: 1", 1, "at the top level; the keys here are targets, fuzz, scenarios, traces,"},
		{"fuzz: {seed:1}", 1, "space after the colon"},
		{"# nothing\n", 1, "the file is empty"},
		{"min_score: 1\n---\nmin_score: 2", 2, "second YAML document"},
		{"- a", 1, "the file is a list; it must be a mapping"},
		{"targets: [a]", 1, "targets is a list; it must be a mapping"},
		{"targets:\n  shop:\n    dir: .", 2, "targets.shop does not say what to test; add"},
		{"targets:\n  shop:\n", 2, "targets.shop does not say what to test"},
		{"targets:\n  shop: {python: a.py, node: b.mjs}", 2, "targets.shop has both python and node"},
		{"targets:\n  shop: {command: [a], setup: fakes.py}", 2, "targets.shop has setup, which goes with python or node"},
		{"targets:\n  shop: {python: a.py, rate: fast}", 2, "such as 5, 100/m"},
		{"targets:\n  shop: {command: []}", 2, "names no program"},
		{"targets:\n  shop: {command: a | b}", 2, "no shell runs it"},
		{"targets:\n  shop:\n    command: [node, ${scratch}]", 3, `as in "${scratch}"`},
		{"targets:\n  shop:\n    command: [npx, @scope/x]", 3, "quote a word that starts with @"},
		{"targets:\n\tshop: {}", 2, "spaces, not tabs"},
		{shop("env: {DB: ${scratch}/db}"), 4, `as in "${scratch}"`},
		{shop("dir: a", "dir: b"), 5, `duplicate key "dir"; remove it, or the one on line 4`},
		{shop("timeout: 5"), 4, "no unit; write 5s"},
		{shop("timeout: -1s"), 4, "a duration above zero"},
		{shop("max_calls: -1"), 4, "1 or more"},
		{shop("max_calls: 1.5"), 4, "a whole number"},
		{"min_score: 101", 1, "from 0 to 100"},
		{shop("error_pattern: (a"), 4, "missing closing )"},
		{shop(`error_pattern: "\d"`), 4, "single quotes"},
		{shop("read_only:", "  - a", `  - "b["`), 6, "not a valid glob"},
		{shop("read_only: a, b"), 4, "has a comma"},
		{shop("read_only: true"), 4, "a tool's name or a glob"},
		{shop("read_only: [*_list]"), 4, "quote a glob"},
		{shop("allow_writes: 1"), 4, "true, false or a list"},
		{shop(`tools: {"[": {}}`), 4, "not a valid glob"},
		{shop("tools: {a: {skip: maybe}}"), 4, `targets.shop.tools.a.skip is "maybe"; it must be true or false`},
		{shop("env: [A=b]"), 4, "`NAME: value`"},
		{shop("env: {A=b}"), 4, "malformed entry"},
		{shop("env: {A: !env B}"), 4, "unknown YAML tag"},
		{shop("examples: {a: [5]}"), 4, "a mapping"},
		{shop("examples: {a: {zip: 01234}}"), 4, "starts with a zero"},
		{shop("examples: {a: {n: .inf}}"), 4, "a number that JSON can hold"},
		{shop("examples: {a: {n:1}}"), 4, "space after its colon"},
		{shop("<<: 5"), 4, "only merge mappings"},
		{shop("dir: caf\xe9"), 4, "save the file as UTF-8"},
		{"a: &a [*a]", 1, "alias"},
		{bomb, 0, "expands to more than 16 MiB"},
	} {
		prefix := "agentkit.yaml:"
		if test.line > 0 {
			prefix += fmt.Sprint(test.line, ": ")
		}
		_, err := load(t, test.text)
		if err == nil || !strings.HasPrefix(err.Error(), prefix) || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%.200q:\n got %v\nwant %s… %s", test.text, err, prefix, test.want)
		}
	}
}

func TestFind(t *testing.T) {
	for _, test := range []struct{ files, want string }{
		{"repo/sub/agentkit.yml", "repo/sub/agentkit.yml"},
		{"repo/sub/agentkit.yml repo/sub/agentkit.yaml", "repo/sub/agentkit.yaml"},
		{"repo/.git repo/agentkit.yaml", "repo/agentkit.yaml"},
		{"repo/.git agentkit.yaml", ""},
	} {
		root := t.TempDir()
		for file := range strings.FieldsSeq(test.files) {
			write(t, filepath.Join(root, file), "")
		}
		got := strings.TrimPrefix(Find(filepath.Join(root, "repo", "sub")), root+string(filepath.Separator))
		if filepath.ToSlash(got) != test.want {
			t.Errorf("with %s: found %q, want %q", test.files, got, test.want)
		}
	}
}

func TestSchema(t *testing.T) {
	const path = "../../../agentkit.schema.json"
	text := must(Schema())
	if *update {
		write(t, path, string(text))
	}
	if !bytes.Equal(must(os.ReadFile(path)), text) {
		t.Fatal("agentkit.schema.json is out of date; run: go test ./internal/project/config -run TestSchema -update")
	}
	schema := must(jsonschema.NewCompiler().Compile(path))
	samples := map[string]bool{
		string(must(os.ReadFile("testdata/full.yaml"))): true,

		shop("allow_writes: [a, b]"): true,
		shop("alow_writes: true"):    false,
		shop("timeout: 5"):           false,
		shop("max_calls: 0"):         false,
		shop("examples: {a: [5]}"):   false,
		"targets: {a: {dir: x}}":     false,
		"min_score: 101":             false,
	}
	for _, block := range regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllSubmatch(must(os.ReadFile("../../../docs/config.md")), -1) {
		samples[string(block[1])] = true
	}
	for sample, valid := range samples {
		var document any
		if err := yaml.Unmarshal([]byte(sample), &document); err != nil {
			t.Fatal(err)
		}
		schemaErr := schema.Validate(must(jsonschema.UnmarshalJSON(bytes.NewReader(must(json.Marshal(document))))))
		if _, loadErr := load(t, sample); (schemaErr == nil) != valid || (loadErr == nil) != valid {
			t.Errorf("%s\nschema: %v\nLoad: %v\nwant valid: %v", sample, schemaErr, loadErr, valid)
		}
	}
}

func FuzzLoad(f *testing.F) {
	f.Add(must(os.ReadFile("testdata/full.yaml")))
	f.Fuzz(func(t *testing.T, text []byte) {
		path := filepath.Join(t.TempDir(), "agentkit.yaml")
		write(t, path, string(text))
		config, err := Load(path)
		if err != nil {
			if !strings.HasPrefix(err.Error(), path+":") {
				t.Errorf("no place in %q", err)
			}
			return
		}
		for _, target := range config.Targets {
			target.Fixtures = ""
			_, _ = target.Resolve(config.Dir, lookup) // must not panic
		}
	})
}
