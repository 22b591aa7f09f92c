package report_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/agentkit/agentkit/report"
	"github.com/agentkit/agentkit/report/lcov"
)

func TestLineReachedInAnotherShardCounts(t *testing.T) {
	missed := []report.SourceLine{{Line: 2}, {Line: 3}, {Line: 4}}
	row := &report.ToolCoverage{Lines: 4, Reached: 1, Missed: map[string][]int{"a.py": {2, 3, 4}}}
	var r report.Results
	r.Add(&report.Results{
		Tools:    []report.Tool{{Name: "a", Status: report.Passed, Coverage: row}, {Name: "b", Status: report.Passed}},
		Coverage: &report.Coverage{Files: []report.FileCoverage{{Path: "a.py", Reached: []int{1}, Missed: missed}}},
	})
	r.Add(&report.Results{Coverage: &report.Coverage{
		Files:      []report.FileCoverage{{Path: "a.py", Beyond: []int{2, 9}}, {Path: "b.py", Beyond: []int{1}}},
		Unmeasured: []report.Unmeasured{{Target: "api", Reason: "it is remote"}},
	}})
	r.Conclude()
	var file strings.Builder
	if err := lcov.Write(&file, &r); err != nil {
		t.Fatal(err)
	}
	want := []any{
		2, []string{"2 lines never reached: a.py:3-4", "api was not measured: it is remote"},
		"TN:agentkit\nSF:a.py\nDA:1,1\nDA:2,1\nDA:3,0\nDA:4,0\nLF:4\nLH:2\nend_of_record\n", true,
	}
	got := []any{row.Reached, r.Coverage.Gaps(), file.String(), strings.Contains(r.Summary(), "50% of lines in 1 of 2 tools")}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", r.Summary(), diff)
	}
}
