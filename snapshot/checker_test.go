package snapshot

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/agentkit/agentkit/internal/text/atomicfile"
	"github.com/agentkit/agentkit/report"
	"github.com/agentkit/agentkit/trace"
)

func checkAll(opts Options, runs ...*trace.Run) (*report.Results, error) {
	c := must(New(opts))
	for _, run := range runs {
		if err := c.Check(run); err != nil {
			return nil, err
		}
	}
	return c.Finish(true)
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := atomicfile.Write(path, []byte(text)); err != nil {
		t.Fatal(err)
	}
}

func mentions(t *testing.T, got any, want string) {
	t.Helper()
	if !strings.Contains(fmt.Sprint(got), want) {
		t.Errorf("got %v, want it to have %q", got, want)
	}
}

func TestLifeOfASnapshot(t *testing.T) {
	t.Chdir(t.TempDir())
	was, now := runOf("a.json", "", "x", "y"), runOf("a.json", "", "x", "z")
	if r := must(checkAll(Options{Dir: "s", CI: true}, was)); r.Findings[0].Check != Missing || len(must(os.ReadDir("."))) > 0 {
		t.Fatalf("in CI: %+v", r)
	}
	mentions(t, must(checkAll(Options{Dir: "s"}, was, runOf("b.json", "", "x"))).Notes, "wrote 2 snapshots: s/a.snap, s/b.snap")

	r := must(checkAll(Options{Dir: "s"}, now))
	mentions(t, r.Notes, "1 stale snapshot: s/b.snap; remove with `agentkit snapshot --prune`")
	want := "--- s/a.snap\n+++ a.json, run 0\n@@ -2,4 +2,4 @@\n scenario: \"a\"\n \n x ? -> ok\n-y ? -> ok\n+z ? -> ok\n"
	if diff := cmp.Diff(want, r.Findings[0].Diff); diff != "" {
		t.Error(diff)
	}

	write(t, "s/jest.snap", "// Jest Snapshot v1\n")
	partial := must(New(Options{Dir: "s", Prune: true}))
	if err := partial.Check(was); err != nil {
		t.Fatal(err)
	}
	mentions(t, must(partial.Finish(false)).Notes, "pruned nothing")
	mentions(t, must(checkAll(Options{Dir: "s", CI: true, Update: true, Prune: true}, now)).Notes, "[updated 1 snapshot: s/a.snap pruned 1 stale snapshot: s/b.snap]")
	if r := must(checkAll(Options{Dir: "s"}, now)); len(r.Findings)+len(r.Notes) > 0 || len(must(os.ReadDir("s"))) != 2 {
		t.Errorf("after the update: %+v", r)
	}
}

func TestCollisions(t *testing.T) {
	root := t.TempDir()
	t.Chdir(root)
	write(t, "x/a.json", "")
	opts := Options{Dir: filepath.Join(root, "s"), Root: root, Update: true}
	x, y := runOf("x/a.json", "", "x"), runOf("y/a.json", "", "y")
	_, err := checkAll(opts, x, y)
	mentions(t, err, `x/a.json, run 0 and y/a.json, run 0 would share the snapshot "a"`)
	must(checkAll(opts, x))
	monday, tuesday := runOf("monday.json", "checkout", "x"), runOf("tuesday.json", "checkout", "y")
	must(checkAll(opts, monday))
	mentions(t, must(checkAll(Options{Dir: opts.Dir}, tuesday)).Findings, "1 removed, 1 added")

	opts.Key = regexp.MustCompile(`([^/]+)\.\w+$`)
	mentions(t, must(checkAll(opts, x, y)).Notes, "a.snap (2 paths)")
	must(checkAll(opts, x))
	opts.Key = regexp.MustCompile(`.+`)
	mentions(t, must(checkAll(opts, x, y)).Notes, "wrote 2")

	t.Chdir("x")
	for _, opts.Key = range []*regexp.Regexp{opts.Key, nil} {
		if notes := fmt.Sprint(must(checkAll(opts, runOf("a.json", "", "x"))).Notes); strings.Contains(notes, "wrote") || strings.Contains(notes, "updated") {
			t.Errorf("from another folder: %s", notes)
		}
	}
}

func TestFileNames(t *testing.T) {
	seen, safe := map[string]bool{}, regexp.MustCompile(`^[a-z0-9_~-]{1,80}\.snap$`)
	for _, name := range []string{"a-b", "A-b", "a b", "a/b", "../a-b", "con", "日本", "中国", strings.Repeat("a", 300), strings.Repeat("a", 301)} {
		file := fileName(name)
		if seen[file] || !safe.MatchString(file) || file == "con.snap" {
			t.Errorf("%q gives %q", name, file)
		}
		seen[file] = true
	}
}

func TestNoValuesLeak(t *testing.T) {
	opts := Options{Pin: []string{"a.pin", "a.api_key", "a.map.*"}, Redact: func(s string) string { return strings.ReplaceAll(s, "hunter", "${PW}") }}
	got := reduced(opts, `a {"api_key":"k","ann@example.com":"v","map":{"sara_doe_496":1,"W123":2,"hunter":3},"pin":{"password":1234,"note":"is hunter"}} => "private"`).calls[0].line
	want := `a {api_key: string, map: {*: number}, pin: {note: string, password: number}, *: string} with {"map.*":[2,3,1],"pin":{"note":"is ${PW}"}} -> ok string`
	if got != want {
		t.Error(got)
	}
}

func TestVersion1AlwaysReads(t *testing.T) {
	text, r := string(must(os.ReadFile("testdata/version1.snap"))), must(newReducer(Options{}))
	path := filepath.Join(t.TempDir(), "a.snap")
	for _, variant := range []string{text, "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"), strings.ReplaceAll(text, "\n  ", " \n# why\n\t")} {
		write(t, path, variant)
		if diff := cmp.Diff(text, must(load(path, r)).String()); diff != "" {
			t.Error(diff)
		}
	}
	for broken, want := range map[string]string{
		"":                          `a.snap:1: expected "agentkit snapshot 2"`,
		"agentkit snapshot 3\n":     "upgrade agentkit",
		text + "<<<<<<< HEAD\n":     "a.snap:12: expected a call",
		text + "a {x: int} -> ok":   "a.snap:12: expected a call",
		text + "a {} -> handoff ok": "a.snap:12: format 1 has no handoffs",
		"agentkit snapshot 1\n\n ":  "a.snap:2: expected scenario",
	} {
		_, err := parse("a.snap", broken, r)
		mentions(t, err, want)
	}
}

func TestBadOptions(t *testing.T) {
	for want, opts := range map[string]Options{
		"unknown snapshot mode": {Mode: "strict"}, "names no argument": {Pin: []string{"refund"}}, "not a valid pattern": {Ignore: []string{"a.["}},
	} {
		_, err := New(opts)
		mentions(t, err, want)
	}
}

type recorder struct {
	*testing.T
	errors []string
}

func (r *recorder) Errorf(format string, args ...any) {
	r.errors = append(r.errors, fmt.Sprintf(format, args...))
}

func TestMatch(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("CI", "true")
	match := func(update, tool string) []string {
		t.Setenv("AGENTKIT_UPDATE", update)
		write(t, "a.jsonl", fmt.Sprintf(`{"tool": %q, "arguments": {}, "outcome": "ok"}`+"\n", tool))
		r := &recorder{T: t}
		Match(r, "a.jsonl")
		return r.errors
	}
	mentions(t, match("", "x"), "no snapshot")
	if errs := append(match("1", "x"), match("0", "x")...); len(errs) > 0 {
		t.Error(errs)
	}
	mentions(t, match("", "y"), "1 removed, 1 added")
}
