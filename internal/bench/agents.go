package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/agentkit/agentkit/internal/target/agent/provider"
	"github.com/agentkit/agentkit/internal/testkit/scripted"
	"github.com/agentkit/agentkit/report"
)

// rerunRequests is the length of the conversation that is run again.
const rerunRequests = 50

// agentSpeed measures fuzzing through a hand-written loop, and what a cassette adds to a request.
func agentSpeed(b *bench) {
	python := filepath.Join(b.install("testdata/sdk/agents-python"), "python")
	check(os.CopyFS(b.dir, os.DirFS(filepath.Join(b.root, "testdata/sdk/whole"))))
	callRate := func(flags string) func() float64 {
		return func() float64 {
			var r report.Results
			fuzz := append([]string{b.agentkit}, strings.Fields("fuzz --json - --agent --read-only * --env FIXED=1 "+flags)...)
			check(json.Unmarshal(b.measure(append(fuzz, "--", python, "chat_loop.py", "Hello")...).stdout, &r))
			return float64(r.Calls) / r.Seconds
		}
	}
	rates := medians(3, callRate("--cases 10000"), callRate(""), callRate("--cases 200 --max-in-flight 1"))

	agent := []string{python, filepath.Join(b.root, "internal/bench/testdata/long_run.py")}
	withModel := func(command ...string) float64 {
		model := must(scripted.Start(passesOnTheLastID))
		defer model.Close()
		return b.millisecondsPerRequest(slices.Concat([]string{"env"}, model.Env(nil), command, agent))
	}
	withModel(b.agentkit, "record", "--cassette", "long.jsonl", "--")
	waits := medians(7,
		func() float64 {
			return b.millisecondsPerRequest(slices.Concat([]string{b.agentkit, "replay", "long.jsonl", "--"}, agent))
		},
		func() float64 { return withModel() },
	)
	fmt.Println("| Measure | agentkit | Yardstick | Ratio | Goal |\n| --- | --- | --- | --- | --- |")
	fmt.Printf("| Calls per second, 10,000 cases a tool | %.0f | %.0f (one call a turn) | %.1f | at least 500 |\n", rates[0], rates[2], rates[0]/rates[2])
	fmt.Printf("| Calls per second, the default cases | %.0f | %.0f | %.1f | |\n", rates[1], rates[2], rates[1]/rates[2])
	fmt.Printf("| One request of a rerun | %.1f ms | %.1f ms (a scripted model) | %.1f | under 5 ms more |\n", waits[0], waits[1], waits[0]/waits[1])
}

func passesOnTheLastID(turn int, r *provider.Request) provider.Answer {
	if turn == rerunRequests {
		return provider.Answer{Text: "Done."}
	}
	id, _, _ := strings.Cut(scripted.LastResult(r), " ")
	return scripted.Call("next_page", fmt.Sprintf(`{"after":%q}`, id))
}

// millisecondsPerRequest runs an agent that first prints how long it has waited for its model.
func (b *bench) millisecondsPerRequest(command []string) float64 {
	seconds := strings.Fields(string(b.measure(command...).stdout))[0]
	return 1000 * must(strconv.ParseFloat(seconds, 64)) / rerunRequests
}
