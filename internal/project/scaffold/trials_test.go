package scaffold

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/agentkit/agentkit/internal/project/config"
)

func recording(name, tools string) (lines string) {
	for tool := range strings.FieldsSeq(tools) {
		lines += fmt.Sprintf(`{"run": %q, "tool": %q, "outcome": "ok"}`+"\n", name, tool)
	}
	return lines
}

func TestEffectsIsProposedWhereTrialsDiffer(t *testing.T) {
	short, long, other := "get_order refund", "search get_order refund", "cancel"
	for _, tt := range []struct {
		name        string
		files       files
		mode, paths string
		joined      bool
	}{
		{"one name in two files", files{"runs/a.jsonl": recording("pay", short), "runs/b.jsonl": recording("pay", long)}, "effects", "runs/*.jsonl", false},
		{"numbered trials", files{"all.jsonl": recording("task 1", short) + recording("task 1 trial 1", other)}, "effects", "all.jsonl", true},
		{"numbered files", files{"runs/pay-1.jsonl": recording("", short), "runs/pay-2.jsonl": recording("", long)}, "effects", "runs/*.jsonl", true},
		{"a folder for each trial", files{"a/pay.jsonl": recording("", short), "b/pay.jsonl": recording("", long)}, "effects", "a/*.jsonl b/*.jsonl", true},
		{"trials that agree", files{"runs/pay-1.jsonl": recording("", short), "runs/pay-2.jsonl": recording("", short)}, "", "runs/*.jsonl", true},
		{"numbered scenarios", files{"runs/task-1.jsonl": recording("", short), "runs/task-2.jsonl": recording("", other)}, "", "runs/*.jsonl", false},
		{"numbered scenarios that only read", files{"runs/q-1.jsonl": recording("", "search"), "runs/q-2.jsonl": recording("", "get")}, "", "runs/*.jsonl", false},
		{"beside other data", files{"data/run.jsonl": recording("", short), "data/users.jsonl": `{"name": "ann"}`}, "", "data/run.jsonl", false},
	} {
		t.Run(tt.name, func(t *testing.T) {
			dir := project(t, tt.files)
			text, _, err := Config(dir, nil)
			if err != nil {
				t.Fatal(err)
			}
			path := filepath.Join(dir, "agentkit.yaml")
			if err := os.WriteFile(path, text, 0o600); err != nil {
				t.Fatal(err)
			}
			c, err := config.Load(path)
			if err != nil {
				t.Fatal(err)
			}
			joined := c.Snapshots.Key != nil
			if c.Snapshots.Mode != tt.mode || strings.Join(c.Traces.Files, " ") != tt.paths || joined != tt.joined {
				t.Errorf("got\n%s", text)
			}
		})
	}
}
