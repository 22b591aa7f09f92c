package engine_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/agentkit/agentkit/internal/engine"
	"github.com/agentkit/agentkit/internal/engine/coverage"
	"github.com/agentkit/agentkit/internal/engine/runner"
	"github.com/agentkit/agentkit/internal/testkit/memory"
	"github.com/agentkit/agentkit/report"
	"github.com/agentkit/agentkit/tool"
)

// kioskSource is what the tools of the kiosk do, as their meter shows it.
const kioskSource = `def quote(code, seats, note):
    if code.startswith("VIP-"):
        if seats == 37:
            return note.strip()
    if code == "rm -rf data" or code == "../keys":
        wipe()
    return _fee(code)
def hold(kind):
    return _fee(kind) if kind else _fee("standing")
def _fee(kind):
    if kind == "standing":
        return 0
    return 1
`

// A kiosk is a target whose sessions are meters.
type kiosk struct{ batch int }

type kioskSession struct {
	tool.Session
	batch   int
	reached []coverage.Point
}

func (k kiosk) Start(ctx context.Context) (_ tool.Session, err error) {
	s := &kioskSession{batch: k.batch}
	s.Session, err = memory.Target(s.tools).Start(ctx)
	return s, err
}

func (s *kioskSession) Code(context.Context) (coverage.Code, error) {
	functions := []coverage.Function{
		{ID: 1, Name: "quote", Lines: []int{2, 3, 4, 5, 6, 7}}, {ID: 8, Name: "hold", Lines: []int{9}}, {ID: 10, Name: "_fee", Lines: []int{11, 12, 13}},
	}
	return coverage.Code{Batch: s.batch, Files: []coverage.File{{Path: "kiosk.py", Source: kioskSource, Functions: functions}}}, nil
}

func (s *kioskSession) Reached(context.Context) (points []coverage.Point) {
	points, s.reached = s.reached, nil
	return points
}

func (s *kioskSession) at(function, line int) bool {
	s.reached = append(s.reached, coverage.Point{File: "kiosk.py", Function: function, Line: line})
	return true
}

func (s *kioskSession) fee(kind string) string {
	s.at(10, 11)
	if kind == "standing" {
		s.at(10, 12)
		return "0"
	}
	s.at(10, 13)
	return "1"
}

func (s *kioskSession) tools(string) []memory.Tool {
	quote := func(c *memory.Call) any {
		code := c.Text("code")
		isVIP := s.at(1, 2) && strings.HasPrefix(code, "VIP-") && s.at(1, 3)
		if isVIP && c.Args["seats"] == json.Number("37") {
			s.at(1, 4)
			if c.Args["note"] == nil {
				return errors.New("AttributeError: 'NoneType' object has no attribute 'strip'")
			}
			return "noted"
		}
		s.at(1, 5)
		if code == "rm -rf data" || code == "../keys" {
			s.at(1, 6)
		}
		s.at(1, 7)
		return s.fee(code)
	}
	hold := func(c *memory.Call) any {
		s.at(8, 9)
		return s.fee(c.Text("kind"))
	}
	return []memory.Tool{
		memory.Define("quote", `"code": {"type": "string"}, "seats": {"type": "integer"}, "note": {"type": "string"}`, []string{"code", "seats"}, quote).Reading(),
		memory.Define("hold", `"kind": {"type": "string"}`, []string{"kind"}, hold),
	}
}

func measured(o *engine.Options) { o.Measure = true }

func TestSearchGetsPastNestedConstants(t *testing.T) {
	t.Parallel()
	if found := fuzz(t, kiosk{1}); len(found.Findings) > 0 || found.Coverage != nil {
		t.Errorf("with no coverage, want no finding and no lines:\n%s", describe(found))
	}
	for _, batch := range []int{1, 16} {
		found := fuzz(t, kiosk{batch}, measured)
		if len(found.Findings) != 1 || !strings.Contains(describe(found), `"seats": 37`) {
			t.Errorf("in batches of %d, want the crash behind both branches:\n%s", batch, describe(found))
		}
		// Only a harmful value leads to line 6, and none is sent.
		want := []*report.ToolCoverage{{Lines: 9, Reached: 8, Missed: map[string][]int{"kiosk.py": {6}}}, {Lines: 4, Reached: 4, Missed: map[string][]int{}}}
		if diff := cmp.Diff(want, []*report.ToolCoverage{found.Tools[0].Coverage, found.Tools[1].Coverage}); diff != "" {
			t.Errorf("in batches of %d (-want +got):\n%s", batch, diff)
		}
		if !strings.Contains(found.Summary(), " · 90% of lines · ") || !slices.Equal(found.Coverage.Gaps(), []string{"1 line never reached: kiosk.py:6"}) {
			t.Errorf("got %q and %q", found.Summary(), found.Coverage.Gaps())
		}
	}
}

func TestShardsReachTheSameLines(t *testing.T) {
	t.Parallel()
	whole := fuzz(t, kiosk{16}, measured)
	var parts []*report.Results
	var names []string
	for i := 1; i <= 2; i++ {
		shard := report.Shard{Index: i, Count: 2}
		part, err := engine.Run(t.Context(), &runner.Target{Name: "t", Tools: kiosk{16}},
			engine.Options{Seed: 1, Jobs: 1, AllowWrites: []string{"*"}, Isolated: true, Measure: true, Shard: shard})
		if err != nil {
			t.Fatal(err)
		}
		part.Shard = shard
		part.Conclude()
		parts, names = append(parts, &part.Results), append(names, fmt.Sprint(i))
	}
	merged, err := report.Merge(parts, names)
	if err != nil {
		t.Fatal(err)
	}
	merged.Conclude()
	if diff := cmp.Diff([]any{whole.Coverage, whole.Tools, whole.Findings}, []any{merged.Coverage, merged.Tools, merged.Findings}); diff != "" {
		t.Errorf("(-whole +merged):\n%s", diff)
	}
}

func TestUnmeasuredTargetIsNamed(t *testing.T) {
	t.Parallel()
	found := fuzz(t, memory.Target((&kioskSession{}).tools), measured, func(o *engine.Options) { o.Jobs, o.Cases = 1, 5 })
	if len(found.Coverage.Unmeasured) != 1 || found.Tools[0].Coverage != nil || strings.Contains(found.Summary(), "of lines") {
		t.Errorf("got %+v and %q", found.Coverage, found.Summary())
	}
}
