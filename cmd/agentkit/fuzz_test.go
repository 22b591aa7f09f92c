package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/agentkit/agentkit/report"
)

func TestFaultIsBlamedShrunkAndReplayed(t *testing.T) {
	t.Parallel()
	for _, tc := range []struct {
		name, tools, want string
		calls             []string // the tools called in the shrunk case; nil for any
		flaky             bool
	}{
		{"exception", "get_price", "get_price exception", words("get_price"), false},
		{"exit with calls in flight", "get_stock", "get_stock exit", words("get_stock"), false},
		{"exit after the answer", "get_receipt", "get_receipt exit", words("get_receipt"), false},
		{"hang", "get_route", "get_route hang", words("get_route"), false},
		{"needs an earlier call", "get_ticket create_ticket", "get_ticket exception", words("create_ticket get_ticket"), false},
		{"flaky", "get_luck", "get_luck exception", nil, true},
	} {
		t.Run(tc.name, func(t *testing.T) {
			t.Parallel()
			w := newWorkspace(t)
			server := func(flags string) []string {
				return words("--timeout 1s --writable . -- fake -journal journal " + flags + " get_time " + tc.tools + " get_date")
			}
			r := w.results(fails, "fuzz", append(words("--allow-writes"), server("")...)...)
			if got := errorsOf(r); len(r.Findings) != 1 || !slices.Equal(got, []string{tc.want}) {
				t.Fatalf("%d findings, with the errors %q; want only %q", len(r.Findings), got, tc.want)
			}
			f := r.Findings[0]
			var calls []string
			for _, call := range f.Calls {
				calls = append(calls, call.Tool)
			}
			if tc.calls != nil && !slices.Equal(calls, tc.calls) {
				t.Errorf("the case calls %q, want %q", calls, tc.calls)
			}
			if got := strings.Join(words(string(f.Calls[0].Arguments)), ""); len(tc.calls) == 1 && got != `{"mode":"rare"}` {
				t.Errorf("the arguments were not shrunk: %s", got)
			}
			if f.Flaky != tc.flaky {
				t.Errorf("flaky is %v, want %v", f.Flaky, tc.flaky)
			}
			for _, row := range r.Tools {
				if row.Name != f.Tool && (row.Status != report.Passed || row.Succeeded == 0) {
					t.Errorf("a correct tool did not pass: %+v", row)
				}
			}
			w.replayAll(r, "still fails", server("")...)
			w.replayAll(r, "fixed", server("-fixed")...)
		})
	}
}

func TestFindingsDoNotDependOnJobsOrSeed(t *testing.T) {
	t.Parallel()
	findings := func(flags string) []report.Finding {
		args := words(flags + " --allow-writes --env DATA=${scratch} -- shop")
		return newWorkspace(t).results(fails, "fuzz", args...).Findings
	}
	ids := func(findings []report.Finding) (ids []string) {
		for _, f := range findings {
			ids = append(ids, f.ID)
		}
		return slices.Sorted(slices.Values(ids))
	}
	one := findings("--jobs 1")
	if diff := cmp.Diff(one, findings("--jobs 4")); diff != "" {
		t.Errorf("findings (-1 job +4 jobs):\n%s", diff)
	}
	if diff := cmp.Diff(ids(one), ids(findings("--seed 99"))); diff != "" {
		t.Errorf("ids (-seed 1 +seed 99):\n%s", diff)
	}
}

func TestShopAndItsTwin(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	r := w.results(fails, "fuzz", words("--allow-writes -- shop")...)
	want := []string{"average_price bad-output", "place_order stdout-noise", "refund exit"}
	if diff := cmp.Diff(want, errorsOf(r)); diff != "" {
		t.Errorf("errors (-want +got):\n%s", diff)
	}
	w.replayAll(r, "still fails", words("-- shop")...)
	w.replayAll(r, "fixed", words("-- shop --fixed")...)
	if twin := w.results(passes, "fuzz", words("--allow-writes -- shop --fixed")...); twin.Score != 100 || twin.Tested() != 5 {
		t.Errorf("the twin: %s", twin.Summary())
	}
}
