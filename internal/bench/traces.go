package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

const authRule = `golden:
  groups:
    auth: [find_user_id_by_email, find_user_id_by_name_zip]
  rules:
    - {name: authenticate first, tool: "*", except: [think, calculate, transfer_to_human_agents], needs: [auth]}
`

// traceSpeed sets agentkit golden against a Python script that checks the same
// rule. AGENTKIT_BENCH_MB makes the files smaller: Python needs several times an
// array's size in memory.
func traceSpeed(b *bench) {
	full := 1000
	if size := os.Getenv("AGENTKIT_BENCH_MB"); size != "" {
		full = must(strconv.Atoi(size))
	}
	check(os.WriteFile(filepath.Join(b.dir, "agentkit.yaml"), []byte(authRule), 0o600))
	fmt.Println("| File | Runs | agentkit | Peak | Python | Peak | Speed-up |\n| --- | --- | --- | --- | --- | --- | --- |")
	for _, name := range []string{"runs.json", "runs.jsonl"} {
		for _, megabytes := range []int{full / 4, full} {
			runs := writeRuns(filepath.Join(b.dir, name), megabytes*1e6)
			var ours, theirs measurement
			m := medians(3,
				func() float64 {
					ours = b.measure(b.agentkit, "golden", "-c", "agentkit.yaml", "--json", "-", name)
					return ours.seconds
				},
				func() float64 {
					theirs = b.measure("python3", filepath.Join(b.root, "internal/bench/traces.py"), name)
					return theirs.seconds
				},
			)
			confirmSameRuns(ours.stdout, theirs.stdout)
			fmt.Printf("| %s, %d MB | %d | %.2f s | %.0f MB | %.2f s | %.0f MB | %.1f× |\n", name, megabytes, runs, m[0], ours.peakMB, m[1], theirs.peakMB, m[1]/m[0])
			check(os.Remove(filepath.Join(b.dir, name)))
		}
	}
	longRunSpeed(b)
}

func confirmSameRuns(ours, theirs []byte) {
	var results struct{ Findings []struct{ Run *int } }
	var got, want []int
	check(json.Unmarshal(ours, &results))
	check(json.Unmarshal(theirs, &want))
	for _, finding := range results.Findings {
		if finding.Run != nil {
			got = append(got, *finding.Run)
		}
	}
	if slices.Sort(got); len(want) == 0 || !slices.Equal(got, want) {
		log.Fatalf("agentkit finds runs %v, and Python %v", got, want)
	}
}

// writeRuns writes about size bytes of runs, and returns how many they are.
func writeRuns(path string, size int) (runs int) {
	random := rand.New(rand.NewPCG(1, 1))
	trajectories := make([][]byte, 115)
	for i := range trajectories {
		trajectories[i] = must(json.Marshal(trajectory(random, 4+random.IntN(9), i == 55)))
	}
	file := must(os.Create(path))
	w := bufio.NewWriterSize(file, 1<<20)
	before, between, after := "[", ",\n", "]\n"
	if strings.HasSuffix(path, ".jsonl") {
		before, between, after = "", "\n", "\n"
	}
	actions := strings.Repeat(`,{"name":"get_order_details","kwargs":{"order_id":"#W2378156"}}`, 5)[1:]
	for written := 0; written < size; runs, before = runs+1, between {
		written += must(fmt.Fprintf(w, `%s{"task_id":%d,"reward":1.0,"info":{"task":{"actions":[%s],"instruction":%q},"reward_info":{"actions":[%[3]s]}},"traj":%[5]s,"trial":0}`,
			before, runs, actions, prose(400), trajectories[runs%len(trajectories)]))
	}
	must(w.WriteString(after))
	check(w.Flush())
	check(file.Close())
	return runs
}

func prose(size int) string {
	const sentence = "You can exchange or return a delivered order once, so list every item that should change.\n"
	return strings.Repeat(sentence, size/len(sentence)+1)[:size]
}

// trajectory is shaped like one of tau-bench's retail runs: a long policy, some
// talk, and results that are JSON in a string.
func trajectory(random *rand.Rand, calls int, loginFails bool) []map[string]any {
	type object = map[string]any
	messages := []object{{"role": "system", "content": prose(5700)}}
	for i := range calls {
		if i%2 == 0 {
			messages = append(messages, object{"role": "assistant", "content": prose(200 + random.IntN(500))}, object{"role": "user", "content": prose(60 + random.IntN(200))})
		}
		item := `{"name": "Water Bottle", "item_id": "4579334072", "price": 54.85, "options": {"capacity": "750ml", "color": "black"}}`
		name, result := "get_order_details", `{"items": [`+strings.Repeat(item+", ", 3+random.IntN(10))+item+"]}"
		if i == 0 {
			if name, result = "find_user_id_by_email", "ada_1815"; loginFails {
				result = "Error: user not found"
			}
		}
		id := fmt.Sprintf("call_%08d", random.IntN(1e8))
		function := object{"name": name, "arguments": fmt.Sprintf(`{"id":"#W%07d"}`, random.IntN(1e7))}
		messages = append(messages,
			object{"role": "assistant", "content": nil, "function_call": nil, "tool_calls": []object{{"id": id, "type": "function", "function": function}}},
			object{"role": "tool", "tool_call_id": id, "name": name, "content": result})
	}
	return messages
}

// longRunSpeed sets the diff of one long run against reading it.
func longRunSpeed(b *bench) {
	write := func(changed bool) {
		var lines []byte
		for i := range 10_000 {
			tool := i * i % 23
			if changed && i%1000 == 500 {
				tool = 99
			}
			lines = fmt.Appendf(lines, `{"run":"long","tool":"tool_%d","arguments":{"id":"A-%d","count":%[2]d},"result":{"ok":true}}`+"\n", tool, i)
		}
		check(os.WriteFile(filepath.Join(b.dir, "long.jsonl"), lines, 0o600))
	}
	write(false)
	b.measure(b.agentkit, "snapshot", "--update", "long.jsonl")
	write(true)
	m := medians(7,
		func() float64 { return b.measure(b.agentkit, "trace", "long.jsonl").seconds },
		func() float64 { return b.measure(b.agentkit, "snapshot", "long.jsonl").seconds },
	)
	fmt.Println("\n| One run of 10,000 calls, 10 changed | `agentkit trace` | `agentkit snapshot` | Ratio |\n| --- | --- | --- | --- |")
	fmt.Printf("| Time | %.0f ms | %.0f ms | %.1f× |\n", m[0]*1000, m[1]*1000, m[1]/m[0])
}
