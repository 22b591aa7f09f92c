package trace_test

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/agentkit/agentkit/trace"
)

func corpusFolder(t testing.TB) string {
	folder := os.Getenv("AGENTKIT_CORPUS")
	if folder == "" {
		t.Skip("AGENTKIT_CORPUS is not set: the real traces belong to their authors, and are kept outside the project")
	}
	return folder
}

func TestCorpus(t *testing.T) {
	folder := corpusFolder(t)
	table, err := os.ReadFile(filepath.Join(folder, "SOURCES.tsv"))
	if err != nil {
		t.Fatal(err)
	}
	rows := strings.Split(strings.TrimRight(string(table), "\n"), "\n")
	header := strings.Split(rows[0], "\t")
	for _, row := range rows[1:] {
		cell := func(column string) string { return strings.Split(row, "\t")[slices.Index(header, column)] }
		t.Run(cell("file"), func(t *testing.T) {
			path := filepath.Join(folder, cell("file"))
			runs := collect(t, trace.ReadFiles([]string{path}, trace.Options{}))
			calls, failed := 0, 0
			for _, run := range runs {
				for _, c := range run.Calls {
					if calls++; c.Outcome == trace.Error {
						failed++
					}
				}
			}
			var tools []string
			for _, c := range runs[0].Calls[:min(8, len(runs[0].Calls))] {
				tools = append(tools, c.Tool)
			}
			for column, got := range map[string]string{
				"format": runs[0].Format, "runs": strconv.Itoa(len(runs)), "calls": strconv.Itoa(calls),
				"failed_calls": strconv.Itoa(failed), "tools_in_order": strings.Join(tools, ","),
			} {
				if want := cell(column); got != want && want != "" {
					t.Errorf("%s: got %s, want %s", column, got, want)
				}
			}
			if named := collect(t, trace.ReadFiles([]string{path}, trace.Options{Format: cell("format")})); outline(named) != outline(runs) {
				t.Errorf("with its format named: got %s, want %s", outline(named), outline(runs))
			}
			checkRoundTrip(t, runs)
		})
	}
}
