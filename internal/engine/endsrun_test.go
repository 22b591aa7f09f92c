package engine_test

import (
	"strings"
	"testing"

	"github.com/agentkit/agentkit/internal/testkit/memory"
	"github.com/agentkit/agentkit/report"
	"github.com/agentkit/agentkit/tool"
)

const remedy = "Raise Retry."

// raising is the result of an exception that ends the agent's run.
func raising(thrown tool.Thrown) tool.Result {
	thrown.File, thrown.Line, thrown.EndsRun = "tools.py", 7, remedy
	return tool.Result{Status: tool.Error, Text: thrown.Message, Thrown: &thrown}
}

func TestEndsRunVerdicts(t *testing.T) {
	for name, c := range map[string]struct {
		thrown tool.Thrown
		want   report.Check
	}{
		"bad SQL":          {tool.Thrown{Class: "sqlite3.OperationalError", Message: `near "x": syntax error`}, report.EndsRun},
		"a missing record": {tool.Thrown{Class: "httpx.HTTPStatusError", Message: "Client error '404 Not Found'"}, report.EndsRun},
		"a bug":            {tool.Thrown{Class: "ZeroDivisionError", Message: "division by zero"}, report.Exception},
		"no connection":    {tool.Thrown{Class: "OSError", Message: "Connection refused"}, ""},
		"no key":           {tool.Thrown{Class: "RuntimeError", Message: "set SHOP_API_KEY", Deliberate: true}, ""},
		"a service's 503":  {tool.Thrown{Class: "httpx.HTTPStatusError", Message: "Server error '503 Service Unavailable'"}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			found := fuzz(t, searchThatAnswers(raising(c.thrown)))
			if c.want == "" {
				if len(found.Findings) > 0 {
					t.Error(describe(found))
				}
				return
			}
			if len(found.Findings) != 1 {
				t.Fatal(describe(found))
			}
			f := found.Findings[0]
			if f.Check != c.want || f.Severity != report.Error {
				t.Errorf("want an error of %s, got:\n%s", c.want, describe(found))
			}
			if f.Fix != remedy || !strings.Contains(f.Message, "ends the agent's run") {
				t.Errorf("it says %q, with the fix %q", f.Message, f.Fix)
			}
		})
	}
}

func TestBugThatEndsTheRunKeepsItsID(t *testing.T) {
	ends := raising(tool.Thrown{Class: "KeyError", Message: "'total'"})
	handed := raising(*ends.Thrown)
	handed.Thrown.EndsRun = ""
	got, want := fuzz(t, searchThatAnswers(ends)).Findings, fuzz(t, searchThatAnswers(handed)).Findings
	if got[0].ID != want[0].ID {
		t.Errorf("the id is %s, want %s", got[0].ID, want[0].ID)
	}
}

func TestRaisingOnPurposeIsOneWarning(t *testing.T) {
	target := memory.Target(func(string) (tools []memory.Tool) {
		for _, name := range []string{"get_order", "get_parcel", "get_invoice"} {
			tools = append(tools, memory.Define(name, `"archived": `+flag, nil, func(c *memory.Call) any {
				if c.Args["archived"] == true {
					return raising(tool.Thrown{Class: "ValueError", Message: name + " has no archive", Deliberate: true})
				}
				return "found"
			}).Reading())
		}
		return tools
	})
	found := fuzz(t, target)
	if len(found.Findings) != 1 || found.Score != 100 {
		t.Fatal(describe(found))
	}
	f := found.Findings[0]
	if f.Check != report.EndsRun || f.Severity != report.Warning || len(f.Also) != 2 {
		t.Errorf("want one warning that lists the other two tools, got:\n%s", describe(found))
	}
}

func TestRefusalFixesABug(t *testing.T) {
	faulty := searchThatAnswers(raising(tool.Thrown{Class: "ZeroDivisionError", Message: "division by zero"}))
	twin := searchThatAnswers(raising(tool.Thrown{Class: "ValueError", Message: "cannot sort that way", Deliberate: true}))
	checkReplay(t, failureOf(fuzz(t, faulty), "search", report.Exception, ""), faulty, twin)
}

func TestToolThatNeverWorksEndsNoRun(t *testing.T) {
	found := fuzz(t, memory.Target(func(scratch string) []memory.Tool {
		lacksTable := memory.Define("list_orders", `"query": `+text, nil, func(*memory.Call) any {
			return raising(tool.Thrown{Class: "sqlite3.OperationalError", Message: "no such table: orders"})
		})
		return append(searchThatAnswers("two results")(scratch), lacksTable.Reading())
	}))
	if len(found.Findings) != 1 || found.Findings[0].Check != report.NoSuccess {
		t.Error(describe(found))
	}
}
