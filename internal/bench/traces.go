package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const authRule = `golden:
  groups:
    auth: [find_user_id_by_email, find_user_id_by_name_zip, get_user_details]
  rules:
    - {name: authenticate first, tool: "*", except: [think, calculate, transfer_to_human_agents], needs: [auth]}
`

const (
	runsBytes  = 300e6
	spansBytes = 200e6
)

func traceSpeed(b *bench) {
	check(os.WriteFile(filepath.Join(b.dir, "agentkit.yaml"), []byte(authRule), 0o600))
	realRunSpeed(b)
	spanMemory(b)
	longRunSpeed(b)
}

// realRunSpeed sets agentkit golden against a Python script that checks the same rule.
func realRunSpeed(b *bench) {
	folder := os.Getenv("AGENTKIT_TAU_BENCH")
	if folder == "" {
		fmt.Println("Real runs are left out: set AGENTKIT_TAU_BENCH to a folder of tau-bench's results, such as its historical_trajectories.")
		return
	}
	runs := loadRuns(folder)
	count := b.fill("runs.jsonl", runsBytes, layout{between: "\n", after: "\n"}, func(i int) []byte { return runs[i%len(runs)] })
	var ours, theirs measurement
	var ourCPU, theirCPU []float64
	m := medians(5,
		func() float64 {
			ours = b.measure(b.agentkit, "golden", "-c", "agentkit.yaml", "--json", "-", "runs.jsonl")
			ourCPU = append(ourCPU, ours.cpuSeconds)
			return ours.seconds
		},
		func() float64 {
			theirs = b.measure("python3", filepath.Join(b.root, "internal/bench/traces.py"), "runs.jsonl")
			theirCPU = append(theirCPU, theirs.cpuSeconds)
			return theirs.seconds
		},
	)
	confirmSameRuns(ours.stdout, theirs.stdout)
	check(os.Remove(filepath.Join(b.dir, "runs.jsonl")))
	fmt.Printf("| %d runs (%d different), %.0f MB | agentkit | Python | Speed-up |\n| --- | --- | --- | --- |\n", count, len(runs), runsBytes/1e6)
	fmt.Printf("| Time | %.2f s | %.2f s | %.1f× |\n", m[0], m[1], m[1]/m[0])
	fmt.Printf("| CPU time | %.2f s | %.2f s | %.1f× |\n", median(ourCPU), median(theirCPU), median(theirCPU)/median(ourCPU))
	fmt.Printf("| Peak memory | %.0f MB | %.0f MB | |\n", ours.peakMB, theirs.peakMB)
}

// loadRuns returns each run in the folder's files as one line.
func loadRuns(folder string) (lines [][]byte) {
	for _, path := range must(filepath.Glob(filepath.Join(folder, "*.json"))) {
		var runs []json.RawMessage
		check(json.Unmarshal(must(os.ReadFile(path)), &runs))
		for _, run := range runs {
			var line bytes.Buffer
			check(json.Compact(&line, run))
			lines = append(lines, line.Bytes())
		}
	}
	if len(lines) == 0 {
		log.Panicf("%s has no .json file with runs", folder)
	}
	return lines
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

// A layout is the text around the items of a file.
type layout struct{ before, between, after string }

// fill writes items until the file has about size bytes, and returns how many they are.
func (b *bench) fill(name string, size int, around layout, item func(i int) []byte) (count int) {
	file := must(os.Create(filepath.Join(b.dir, name)))
	w := bufio.NewWriterSize(file, 1<<20)
	lead := around.before
	for written := 0; written < size; count++ {
		written += must(w.WriteString(lead))
		written += must(w.Write(item(count)))
		lead = around.between
	}
	must(w.WriteString(around.after))
	check(w.Flush())
	check(file.Close())
	return count
}

// spanMemory measures agentkit golden on OTLP, as a collector and as a backend write it.
func spanMemory(b *bench) {
	const start, end = `{"resourceSpans":[{"scopeSpans":[{"spans":[`, "]}]}]}\n"
	fmt.Printf("\n| OTLP, %.0f MB | Spans | Time | Peak memory |\n| --- | --- | --- | --- |\n", spansBytes/1e6)
	for _, file := range []struct {
		title string
		layout
	}{
		{"One export a line", layout{start, end + start, end}},
		{"One export", layout{start, ",", end}},
	} {
		spans := b.fill("spans.json", spansBytes, file.layout, toolSpan)
		m := b.measure(b.agentkit, "golden", "-c", "agentkit.yaml", "--json", "-", "spans.json")
		fmt.Printf("| %s | %d | %.1f s | %.0f MB |\n", file.title, spans, m.seconds, m.peakMB)
	}
	check(os.Remove(filepath.Join(b.dir, "spans.json")))
}

// toolSpan returns the ith span of traces that have six calls each.
func toolSpan(i int) []byte {
	const calls = 6
	tool := "get_order_details"
	if i%calls == 0 {
		tool = "find_user_id_by_email"
	}
	attribute := func(key, value string) string {
		return fmt.Sprintf(`{"key":%q,"value":{"stringValue":%q}}`, key, value)
	}
	attributes := strings.Join([]string{
		attribute("gen_ai.operation.name", "execute_tool"),
		attribute("gen_ai.tool.name", tool),
		attribute("gen_ai.tool.call.arguments", fmt.Sprintf(`{"id":%d}`, i)),
		attribute("gen_ai.tool.call.result", strings.Repeat("One line of an order. ", i%20)),
	}, ",")
	return fmt.Appendf(nil, `{"traceId":"%032x","spanId":"%016x","startTimeUnixNano":"1767225%09[2]d000","endTimeUnixNano":"1767225%09[2]d500","attributes":[%s]}`,
		1+i/calls, 1+i, attributes)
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
