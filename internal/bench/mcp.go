package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/agentkit/agentkit/report"
)

// mcpSpeed sets whole runs on the TypeScript twin against a driver that only
// writes prepared lines and counts the answers. Coverage slows the server itself,
// which the driver does not measure, so it has a row of its own.
func mcpSpeed(b *bench) {
	server := []string{"node", filepath.Join(b.root, "testdata/sdk/node/typescript.mjs"), "--fixed", "--read-only"}
	var results report.Results
	var peak float64
	fuzz := func(cases int, flags ...string) float64 {
		command := []string{b.agentkit, "fuzz", "--json", "-", "--cases", fmt.Sprint(cases)}
		m := b.measure(slices.Concat(command, flags, []string{"--"}, server)...)
		if check(json.Unmarshal(m.stdout, &results)); results.Score != 100 || results.Calls < cases*len(results.Tools) {
			log.Fatalf("the twin scored %d in %d calls", results.Score, results.Calls)
		}
		peak = max(peak, m.peakMB)
		return m.seconds
	}

	// The driver gets the very calls that agentkit makes. The cases are seeded, so
	// these are the same in every run.
	var calls [][]byte
	for line := range bytes.Lines(sentLines(b, server)) {
		if bytes.Contains(line, []byte(`"method":"tools/call"`)) {
			calls = append(calls, line)
		}
	}
	m := medians(7,
		func() float64 { startUp, _ := drive(server, nil); return startUp },
		func() float64 { return fuzz(200, "--no-coverage") },
		func() float64 { _, calling := drive(server, calls); return calling },
		func() float64 { return fuzz(2000, "--no-coverage") },
		func() float64 { return fuzz(2000) },
	)
	startUp, small, bare, large := m[0], m[1], float64(len(calls))/m[2], float64(len(calls))/(m[3]-m[0])
	fmt.Println("| Measure | agentkit | Yardstick | Ratio | Goal |\n| --- | --- | --- | --- | --- |")
	fmt.Printf("| Calls per second, %d calls | %.0f | %.0f (bare driver) | %.2f | at least 0.7 |\n", len(calls), large, bare, large/bare)
	covered := float64(results.Calls) / (m[4] - m[0])
	fmt.Printf("| The same with coverage | %.0f | %.0f (bare driver) | %.2f | |\n", covered, bare, covered/bare)
	fmt.Printf("| Whole run, 2000 calls | %.2f s | %.2f s (server start-up) | %.2f | at most 3 |\n", small, startUp, small/startUp)
	fmt.Printf("| Peak memory, %d calls | %.0f MB | | | under 60 MB |\n", len(calls), peak)
}

// sentLines returns all that agentkit writes to a server in a run of 2000 cases.
func sentLines(b *bench, server []string) []byte {
	sent, config := filepath.Join(b.dir, "sent.jsonl"), filepath.Join(b.dir, "tee.yaml")
	target := map[string]any{
		"command":  slices.Concat([]string{"sh", "-c", `tee "$0" | "$@"`, sent}, server),
		"writable": []string{sent},
	}
	check(os.WriteFile(sent, nil, 0o600))
	check(os.WriteFile(config, must(json.Marshal(map[string]any{"targets": map[string]any{"typescript": target}})), 0o600))
	b.measure(b.agentkit, "fuzz", "--config", config, "--cases", "2000", "--no-coverage")
	return must(os.ReadFile(sent))
}

// drive starts a server and pipelines calls to it. It returns the seconds until the
// tools were listed, and those that the calls took.
func drive(server []string, calls [][]byte) (startUp, calling float64) {
	began := time.Now()
	cmd := exec.Command(server[0], server[1:]...)
	stdin, stdout := must(cmd.StdinPipe()), bufio.NewScanner(must(cmd.StdoutPipe()))
	stdout.Buffer(nil, 16<<20)
	check(cmd.Start())
	answer := func() {
		if !stdout.Scan() {
			log.Fatal("the server stopped answering")
		}
	}
	must(stdin.Write([]byte(strings.Join([]string{
		`{"jsonrpc":"2.0","id":"a","method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"bench","version":"1"}}}`,
		`{"jsonrpc":"2.0","method":"notifications/initialized"}`,
		`{"jsonrpc":"2.0","id":"b","method":"tools/list"}`, "",
	}, "\n"))))
	answer()
	answer()
	startUp, began = time.Since(began).Seconds(), time.Now()

	inFlight := make(chan struct{}, 64)
	go func() {
		for _, call := range calls {
			inFlight <- struct{}{}
			must(stdin.Write(call))
		}
	}()
	for range calls {
		answer()
		<-inFlight
	}
	calling = time.Since(began).Seconds()
	check(stdin.Close())
	check(cmd.Wait())
	return startUp, calling
}
