package engine_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/agentkit/agentkit/internal/engine"
	"github.com/agentkit/agentkit/internal/engine/runner"
	"github.com/agentkit/agentkit/internal/testkit/memory"
	"github.com/agentkit/agentkit/report"
	"github.com/agentkit/agentkit/tool"
)

// fuzzService fuzzes tools as those of a web service that gets credentials.
func fuzzService(t *testing.T, tools memory.Target, reset func(context.Context) error) (*engine.Report, error) {
	t.Helper()
	target := &runner.Target{Name: "t", Tools: tools, Service: true, Authenticated: true, Reset: reset}
	return engine.Run(t.Context(), target, engine.Options{Seed: 1, AllowWrites: []string{"*"}})
}

// The stored data outlives each instance, as a database does. A blank label breaks printing
// until the first tidying mends it for good, which is before the fault can be confirmed.
func TestFailureOnStoredDataIsLasting(t *testing.T) {
	var labels []string
	var starts int
	var broken, mended bool
	found, err := fuzzService(t, func(string) []memory.Tool {
		starts++
		return []memory.Tool{
			memory.Define("list_labels", ``, nil, func(*memory.Call) any { return append([]string{}, labels[:min(len(labels), 3)]...) }).Reading(),
			memory.Define("add_label", `"text": `+text, []string{"text"}, func(c *memory.Call) any {
				labels = append(labels, c.Text("text"))
				broken = broken || c.Text("text") == ""
				return "added"
			}),
			memory.Define("print_labels", `"paper": `+text, []string{"paper"}, func(*memory.Call) any {
				if broken && !mended {
					return tool.Result{Status: tool.Error, Thrown: &tool.Thrown{Class: "IndexError", Fault: true}}
				}
				return "done"
			}),
			memory.Define("tidy_labels", `"reason": `+text, []string{"reason"}, func(*memory.Call) any {
				mended = mended || broken
				return "done"
			}),
		}
	}, nil)
	if err != nil || len(found.Findings) != 1 {
		t.Fatal(err, describe(found))
	}
	f := found.Findings[0]
	if f.Severity != report.Error || f.Flaky || !strings.Contains(f.Note, "stored data") {
		t.Error(describe(found))
	}
	if starts != 2 {
		t.Errorf("%d starts, though the second showed that a restart resets nothing", starts)
	}
}

// vault denies every call once its door has been set to "sealed".
func vault(sealed *bool) memory.Target {
	guarded := func(run func(*memory.Call) any) func(*memory.Call) any {
		return func(c *memory.Call) any {
			if *sealed {
				return tool.Result{Status: tool.Error, Text: "HTTP 403 Forbidden", Denied: true}
			}
			return run(c)
		}
	}
	return func(string) []memory.Tool {
		return []memory.Tool{
			memory.Define("list_boxes", ``, nil, guarded(func(*memory.Call) any { return []string{"tin"} })).Reading(),
			memory.Define("set_door", `"to": {"enum": ["open", "ajar", "sealed"]}`, []string{"to"}, guarded(func(c *memory.Call) any {
				*sealed = c.Text("to") == "sealed"
				return "done"
			})),
			memory.Define("polish", `"cloth": `+text, []string{"cloth"}, guarded(func(*memory.Call) any { return "done" })),
		}
	}
}

const lockoutByDoor = `lost its access after the call set_door {"to": "sealed"}: list_boxes had worked`

func TestLockoutNamesItsCall(t *testing.T) {
	found, err := fuzzService(t, vault(new(false)), nil)
	if err == nil || !strings.Contains(err.Error(), lockoutByDoor) {
		t.Fatal(err)
	}
	if said := err.Error() + strings.Join(found.Advice, ""); strings.Contains(said, "credentials") || len(found.Findings) > 0 {
		t.Error(said, describe(found))
	}
}

func TestResetEndsALockout(t *testing.T) {
	sealed := false
	found, err := fuzzService(t, vault(&sealed), func(context.Context) error {
		sealed = false
		return nil
	})
	if err != nil || !strings.Contains(strings.Join(found.Notes, ""), lockoutByDoor) {
		t.Fatal(err, found.Notes)
	}
	if len(found.Findings)+len(found.Advice) > 0 {
		t.Error(found.Advice, describe(found))
	}
}

func TestOneDeniedCallIsNoLockout(t *testing.T) {
	found, err := fuzzService(t, func(string) []memory.Tool {
		return []memory.Tool{
			memory.Define("list_boxes", ``, nil, func(*memory.Call) any { return []string{"tin"} }).Reading(),
			memory.Define("open_box", `"box": {"enum": ["tin", "gold"]}`, []string{"box"}, func(c *memory.Call) any {
				if c.Text("box") == "gold" {
					return tool.Result{Status: tool.Error, Text: "HTTP 403 Forbidden", Denied: true}
				}
				return "opened"
			}),
		}
	}, nil)
	if err != nil || strings.Contains(strings.Join(found.Notes, ""), "access") {
		t.Error(err, found.Notes)
	}
}

// stalling has a health check, the given tools, and twelve that wait and then answer as given.
func stalling(wait time.Duration, answer any, tools ...memory.Tool) memory.Target {
	tools = append(tools, memory.Define("health", ``, nil, func(*memory.Call) any { return "up" }).Reading())
	for _, kind := range strings.Fields("ant bee cat dog eel fox gnu hen jay koi owl pig") {
		tools = append(tools, memory.Define("find_"+kind, `"query": `+text, []string{"query"}, func(*memory.Call) any {
			time.Sleep(wait)
			return answer
		}).Reading())
	}
	return func(string) []memory.Tool { return tools }
}

// These tests run on synctest's clock, so no time really passes.
func TestOutageIsReportedInSeconds(t *testing.T) {
	for want, target := range map[string]memory.Target{
		"a connection failed": stalling(2*time.Second, errors.New("connect ECONNREFUSED 127.0.0.1:5432")),
		"ENOTFOUND":           stalling(0, errors.New("getaddrinfo ENOTFOUND db")),
		"such as a database":  stalling(runner.DefaultTimeout, tool.Result{Status: tool.TimedOut, Text: "gave no answer"}),
	} {
		synctest.Test(t, func(t *testing.T) {
			began := time.Now()
			found, err := fuzzService(t, target, nil)
			if err == nil || !strings.Contains(err.Error(), want) || len(found.Findings) > 0 {
				t.Error(err, describe(found))
			}
			if took := time.Since(began); took > 3*runner.DefaultTimeout {
				t.Errorf("it took %s", took)
			}
		})
	}
}

func TestPartialOutageLeavesTheOtherToolsTested(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		spell := memory.Define("spell", `"word": `+text, []string{"word"}, func(*memory.Call) any { return "fine" }).Reading()
		found, err := fuzzService(t, stalling(2*time.Second, errors.New("connect ECONNREFUSED 127.0.0.1:5432"), spell), nil)
		if err != nil || len(found.Advice) != 12 || found.Tools[0].Calls < 50 {
			t.Error(err, found.Advice, describe(found))
		}
		if slices.ContainsFunc(found.Tools[2:], func(row report.Tool) bool { return row.Calls != 1 }) {
			t.Errorf("a tool that had stalled was called again: %+v", found.Tools)
		}
	})
}
