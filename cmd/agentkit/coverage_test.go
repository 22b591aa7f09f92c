package main

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/agentkit/agentkit/report"
)

func coverageProject(t *testing.T) *workspace {
	t.Parallel()
	w := newWorkspace(t)
	must(t, os.CopyFS(w.dir, os.DirFS("testdata/coverage")))
	return w
}

func TestCoverageFindsFaultsBehindConstants(t *testing.T) {
	needSDKs(t)
	t.Parallel()
	inPython := report.SourceLine{Line: 15, Text: `return connect(password="[redacted]")  # noqa: F821`}
	inNode := report.SourceLine{Line: 11, Text: `return "never";`}
	tests := []struct {
		target, file string
		missed       report.SourceLine
		calls        []string
	}{
		{"tools.py", "tools.py", inPython, []string{`"seats": 37`, `"tier": "staff"`}},
		{"-- python3 server.py", "tools.py", inPython, []string{`"seats": 37`}},
		{"quote.mjs", "quote.mjs", inNode, []string{`{"code": "group", "seats": 37}`}},
		{"-- node server.mjs", "quote.mjs", inNode, []string{`{"code": "group", "seats": 37}`}},
	}
	for _, test := range tests {
		t.Run(test.target, func(t *testing.T) {
			w := coverageProject(t)
			r := w.results(fails, "fuzz", words("--read-only * --lcov out.lcov --html out.html "+test.target)...)
			var found string
			for _, f := range r.Findings {
				found += f.Text() + "\n"
			}
			wantAll(t, found, test.calls...)
			if diff := cmp.Diff([]report.SourceLine{test.missed}, missedIn(t, r, test.file)); diff != "" {
				t.Errorf("lines never reached (-want +got):\n%s", diff)
			}
			wantAll(t, w.read("out.lcov"), "SF:"+test.file+"\n", "DA:13,1\n")
			if strings.Contains(w.read("out.html"), "correct-horse") {
				t.Error("the HTML report shows the password in the code")
			}
		})
	}
}

func missedIn(t *testing.T, r report.Results, path string) []report.SourceLine {
	t.Helper()
	i := slices.IndexFunc(r.Coverage.Files, func(f report.FileCoverage) bool { return strings.HasSuffix(f.Path, path) })
	if i < 0 {
		t.Fatalf("%s is not in %+v", path, r.Coverage)
	}
	return r.Coverage.Files[i].Missed
}

func TestCoverageOfTypeScriptHasItsOwnLines(t *testing.T) {
	needSDKs(t)
	t.Parallel()
	source := fixture(t, "agents-node/planted-typescript.ts")
	r := newWorkspace(t).results(passes, "fuzz", "--read-only", "*", "--cases", "20", "--env", "FIXED=1", source)
	if diff := cmp.Diff([]int{18, 19, 20, 27, 28, 29}, r.Coverage.Files[0].Reached); diff != "" {
		t.Errorf("lines reached (-want +got):\n%s", diff)
	}
}

func TestCoverageCanBeTurnedOff(t *testing.T) {
	needSDKs(t)
	w := coverageProject(t)
	w.write("agentkit.yaml", "targets:\n  kiosk: {node: quote.mjs, read_only: ['*']}\nfuzz: {coverage: false}\n")
	stdout, stderr := w.run(passes, "fuzz", "--lcov", "out.lcov")
	wantAll(t, stderr, "--lcov has no lines")
	if strings.Contains(stdout, "of lines") {
		t.Errorf("want no share of lines in:\n%s", stdout)
	}
}
