package snapshot

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/agentkit/agentkit/report"
	"github.com/agentkit/agentkit/trace"
)

// TB is the part of testing.TB that [Match] uses.
type TB interface {
	Helper()
	Errorf(format string, args ...any)
	Logf(format string, args ...any)
}

// Match fails the test unless each run in the files (or folders, or globs)
// matches its snapshot in testdata/snapshots. A missing snapshot is written, or
// fails if $CI is set. AGENTKIT_UPDATE=1 accepts changes.
func Match(t TB, files ...string) {
	t.Helper()
	results, err := matchFiles(t, files)
	if err != nil {
		t.Errorf("snapshot: %v", err)
	}
	if results == nil {
		return
	}
	for _, note := range results.Notes {
		t.Logf("%s", note)
	}
	for _, f := range results.Findings {
		var details strings.Builder
		for _, d := range f.Evidence {
			fmt.Fprintf(&details, "  %-12s %s\n", d.Label, d.Text)
		}
		t.Errorf("%s (%s, run %d): %s\n%s%sto accept, run the test with AGENTKIT_UPDATE=1",
			f.Rule, f.Trace, *f.Run, f.Message, details.String(), f.Diff)
	}
}

func matchFiles(t TB, patterns []string) (*report.Results, error) {
	c, err := New(Options{Dir: filepath.Join("testdata", "snapshots"), CI: switchedOn("CI"), Update: switchedOn("AGENTKIT_UPDATE")})
	if err != nil {
		return nil, err
	}
	reading := trace.Options{Warn: func(warning string) { t.Logf("%s", warning) }}
	files, err := reading.Find(patterns)
	if err != nil {
		return nil, err
	}
	for run, err := range trace.ReadFiles(files, reading) {
		if err == nil {
			err = c.Check(run)
		}
		if err != nil {
			return nil, err
		}
	}
	if len(c.scenarios) == 0 {
		return nil, errors.New("no runs to check: name a file of recorded runs")
	}
	return c.Finish(false) // other tests share the folder
}

// switchedOn takes any value but a false one, since some systems set CI to their own name.
func switchedOn(variable string) bool {
	value := os.Getenv(variable)
	on, err := strconv.ParseBool(value)
	return on || err != nil && value != ""
}
