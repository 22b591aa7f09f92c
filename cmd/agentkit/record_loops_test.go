package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/agentkit/agentkit/trace"
)

// recordedLoops has, for each script, some of its runs and their calls as "tool [handling] outcome".
// A run is named by its tool and by what the model asks of it. Where a framework passes a refused
// call through the place where it runs tools, that is an ordinary call: snapshots have it as one.
var recordedLoops = []struct {
	file, venv string
	runs       map[string]string
}{
	{"loops/record_adk.py", "frameworks", map[string]string{
		"default works":   "default ok",
		"default bug":     "default error",
		"before bug":      "before ok",
		"before library":  "before answered ok",
		"before 5":        "before answered error",
		"missing works":   "missing answered error",
		"waiting works":   "",
		"handoff billing": "transfer_to_agent ok, transfer_to_billing handoff ok",
		"handoff faq":     "transfer_to_agent ok, transfer_to_faq handoff ok",
	}},
	{"loops/record_pydantic_ai.py", "frameworks", map[string]string{
		"default works":    "default ok",
		"default bug":      "default error",
		"default 5":        "default error",
		"cached works":     "cached ok",
		"missing works":    "missing error",
		"last_try works":   "last_try answered error",
		"approval approve": "approval ok",
		"approval reject":  "approval answered error",
	}},
	{"loops/record_autogen.py", "frameworks", map[string]string{
		"default works": "default ok",
		"default bug":   "default error",
		"default 5":     "default error",
		"missing works": "missing answered error",
	}},
	{"loops/record_smolagents.py", "frameworks", map[string]string{
		"default works": "default ok",
		"default bug":   "default error",
		"default 5":     "default error",
		"missing works": "missing error",
	}},
	{"loops/record_llama_index.py", "frameworks", map[string]string{
		"default works": "default ok",
		"default bug":   "default error",
		"missing works": "missing answered error",
	}},
	{"loops/record_crewai.py", "frameworks", map[string]string{
		"default works": "default ok",
		"default bug":   "default error",
		"hooks bug":     "hooks ok",
		"hooks decimal": "hooks answered error",
		"missing works": "missing answered error",
	}},
	{"loops/record_langgraph.py", "agents-python", map[string]string{
		"default works":          "default ok",
		"default 5":              "default error",
		"async_middleware works": "async_middleware ok",
		"threaded works":         "threaded ok",
		"cached works":           "cached ok",
		"cached bug":             "cached answered ok",
		"missing works":          "missing answered error",
		"async_missing works":    "async_missing answered error",
		"approval approve":       "approval ok",
		"approval reject":        "approval answered error",
	}},
	{"loops/record_openai_agents.py", "agents-python", map[string]string{
		"default works":                 "default ok",
		"default 5":                     "default error",
		"after works":                   "after ok",
		"before raises":                 "before answered error",
		"before library":                "before answered error",
		"handoff billing":               "transfer_to_billing handoff ok",
		"handoff faq":                   "transfer_to_faq handoff ok",
		"handoff closed":                "transfer_to_closed handoff error",
		"missing raise_error":           "missing answered error",
		"missing return_error_to_model": "missing answered error",
		"approval approve":              "approval ok",
		"approval reject":               "approval answered error",
	}},
	{"agents-node/record-openai.mjs", "", map[string]string{
		"plain works":                   "plain ok",
		"plain 5":                       "plain error",
		"unhandled bug":                 "unhandled error",
		"before raises":                 "before error",
		"before library":                "before answered error",
		"handoff billing":               "transfer_to_billing handoff ok",
		"handoff faq":                   "transfer_to_faq handoff ok",
		"handoff closed":                "transfer_to_closed handoff error",
		"missing raise_error":           "missing answered error",
		"missing return_error_to_model": "missing answered error",
	}},
	{"agents-node/record-langgraph.mjs", "", map[string]string{
		"plain works":       "plain ok",
		"plain 5":           "plain error",
		"unhandled bug":     "unhandled error",
		"missing plain":     "missing answered error",
		"missing unhandled": "missing answered error",
	}},
	{"agents-node/record-vercel.mjs", "", map[string]string{
		"plain works":      "plain ok",
		"plain 5":          "plain error",
		"missing works":    "missing error",
		"approval approve": "approval ok",
		"approval reject":  "approval answered error",
	}},
}

func TestRecordInRealLoops(t *testing.T) {
	needSDKs(t)
	t.Parallel()
	for _, c := range recordedLoops {
		t.Run(filepath.Base(c.file), func(t *testing.T) {
			t.Parallel()
			command := []string{"node", fixture(t, c.file)}
			if c.venv != "" {
				command = []string{venv(t, c.venv), "-B", fixture(t, c.file)}
			}
			w := newWorkspace(t)
			_, stderr := w.run(passes, append(words("record -o run.jsonl --"), command...)...)
			if strings.Contains(stderr, "cannot record") {
				t.Errorf("a hook failed:\n%s", stderr)
			}
			got := callsByRun(t, w.path("run.jsonl"))
			for run, want := range c.runs {
				if got[run] != want {
					t.Errorf("%s: got %q, want %q", run, got[run], want)
				}
			}
		})
	}
}

func callsByRun(t *testing.T, file string) map[string]string {
	t.Helper()
	runs := map[string]string{}
	for run, err := range trace.ReadFiles([]string{file}, trace.Options{}) {
		must(t, err)
		var calls []string
		for _, c := range run.Calls {
			parts := words(c.Tool + " " + string(c.HandledAs) + " " + string(c.Outcome))
			calls = append(calls, strings.Join(parts, " "))
		}
		runs[run.Name] = strings.Join(calls, ", ")
	}
	return runs
}
