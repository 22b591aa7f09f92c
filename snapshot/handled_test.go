package snapshot

import (
	"os"
	"path/filepath"
	"testing"
)

func TestHandledCallsAreCompared(t *testing.T) {
	for _, tt := range []struct{ name, mode, was, now, want string }{
		{"the same handoff", Exact, `>to_billing => "done"`, `>to_billing => {}`, ""},
		{"another handoff", Exact, "look; >to_billing", "look; >to_faq", "1 removed, 1 added"},
		{"a handoff fails", Exact, ">to_billing", "!>to_billing", "1 now fails"},
		{"a callback answers", Exact, "refund", "~refund", "1 now answered"},
		{"a guardrail is gone", AnyOrder, "!~refund; !~refund", "!refund; refund", "2 now run"},
		{"each finds its like", AnyOrder, "refund; ~refund", "~refund; refund", ""},
		{"neither is a write", Effects, ">to_billing; refund", "~cancel; refund; >to_faq", ""},
		{"an answer replaces a write", Effects, "refund", "~refund", "1 removed"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			opts := Options{Dir: t.TempDir(), Mode: tt.mode}
			must(checkAll(opts, trial(tt.was)))
			got := messages(must(checkAll(opts, trial(tt.now))))
			if got != tt.want {
				t.Errorf("got %q, want %q", got, tt.want)
			}
		})
	}
}

const format1 = "agentkit snapshot 1\nscenario: \"s\"\n\nlook ? -> ok\nrefund ? -> ok\n"

func TestFormat1IgnoresHandledCalls(t *testing.T) {
	opts := Options{Dir: t.TempDir()}
	write(t, filepath.Join(opts.Dir, "s.snap"), format1)

	r := must(checkAll(opts, trial("look; &>to_billing; ~cancel; refund")))
	if len(r.Findings) > 0 {
		t.Errorf("a run that only has more handled calls fails: %s", messages(r))
	}
	mentions(t, r.Notes, "ignored 2 handoffs or answered calls")
	mentions(t, r.Notes, "--update")

	got := messages(must(checkAll(opts, trial("look; ~refund"))))
	if got != "1 removed" {
		t.Errorf("a tool that no longer runs gives %q", got)
	}
}

func TestUpdateReplacesFormat1(t *testing.T) {
	const header = "agentkit snapshot 2\nscenario: \"s\"\n\n"
	for _, tt := range []struct{ mode, run, want string }{
		{Exact, "look; refund", "look ? -> ok\nrefund ? -> ok\n"},
		{Exact, "look; >to_billing; refund", "look ? -> ok\nto_billing ? -> handoff ok\nrefund ? -> ok\n"},
		{Superset, "look; !~cancel; refund", "look ? -> ok\ncancel ? -> answered error\nrefund ? -> ok\n"},
	} {
		opts := Options{Dir: t.TempDir(), Mode: tt.mode, Update: true}
		file := filepath.Join(opts.Dir, "s.snap")
		write(t, file, format1)
		must(checkAll(opts, trial(tt.run)))
		got := string(must(os.ReadFile(file)))
		if got != header+tt.want {
			t.Errorf("%s in the mode %s gives:\n%s", tt.run, tt.mode, got)
		}
	}
}

func TestFormat1HasNoSnapshotOfARunWithoutTools(t *testing.T) {
	opts := Options{Dir: t.TempDir(), CI: true}
	run := runOf("runs.jsonl", "question", ">to_faq")
	if len(must(checkAll(opts, run)).Findings) != 1 {
		t.Error("a missing snapshot passes in a project with none of format 1")
	}
	write(t, filepath.Join(opts.Dir, "s.snap"), format1)
	r := must(checkAll(opts, run))
	if len(r.Findings) > 0 {
		t.Errorf("beside a snapshot of format 1: %s", messages(r))
	}
	mentions(t, r.Notes, "ignored 1 handoff or answered call,")
}
