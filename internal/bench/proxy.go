package main

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/agentkit/agentkit/internal/text/inert"
)

// everyLayer has layers 1 to 6 look at each call, and stop none.
const everyLayer = `
guard:
  deny: ["delete_*"]
  validate: true
  arguments: [{assert: "!has(args.limit) || args.limit <= 50", paths: [.], hosts: [example.com], sql: safe}]
  scan: {arguments: block, results: block, descriptions: block}
  limits: {rates: [{calls: 1000000, per: 1s}], max_repeats: 5, max_calls: 100000000, max_result_bytes: 100000}
golden:
  rules:
    - {tool: get_book, needs: ["search_*", get_time], same: [text]}
    - {max_repeats: 1000000, not_after: [logout]}
`

// A peerOnStdio is a program that answers lines with lines.
type peerOnStdio struct {
	cmd *exec.Cmd
	in  io.WriteCloser
	out *bufio.Reader
}

func (b *bench) launch(command ...string) *peerOnStdio {
	p := &peerOnStdio{cmd: exec.Command(command[0], command[1:]...)}
	p.cmd.Dir = b.dir
	p.in, p.out = must(p.cmd.StdinPipe()), bufio.NewReader(must(p.cmd.StdoutPipe()))
	check(p.cmd.Start())
	return p
}

func (b *bench) connect(command ...string) *peerOnStdio {
	p := b.launch(command...)
	fmt.Fprintln(p.in, `{"jsonrpc":"2.0","id":"a","method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"bench","version":"1"}}}`)
	p.answer()
	fmt.Fprintln(p.in, `{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	return p
}

func (p *peerOnStdio) answer() {
	if line := must(p.out.ReadBytes('\n')); !bytes.Contains(line, []byte(`"result"`)) || bytes.Contains(line, []byte(`"isError":true`)) {
		log.Fatalf("%s answered %s", p.cmd.Path, line)
	}
}

func (p *peerOnStdio) send(id int, name, arguments string) {
	must(fmt.Fprintf(p.in, `{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":%q,"arguments":%s}}`+"\n", id, name, arguments))
}

func (p *peerOnStdio) close() {
	_ = p.in.Close()
	time.AfterFunc(5*time.Second, func() { _ = p.cmd.Process.Kill() })
	_ = p.cmd.Wait()
}

// proxySpeed times single round trips to the TypeScript twin, and watches the proxy's memory.
func proxySpeed(b *bench) {
	server := []string{"node", filepath.Join(b.root, "testdata/sdk/node/typescript.mjs"), "--fixed", "--read-only"}
	check(os.WriteFile(filepath.Join(b.dir, "agentkit.yaml"), []byte(everyLayer), 0o600))
	check(os.WriteFile(filepath.Join(b.dir, "policy.yaml"), []byte("defaults: {rate_limit: 100000000}\n"), 0o600))
	var contenders []func() float64
	for _, command := range [][]string{
		server,
		slices.Concat([]string{b.agentkit, "proxy", "--record", "live.jsonl", "--"}, server),
		{"env", "HOME=" + b.dir, filepath.Join(b.install(toolguardDir), "toolguard"), "proxy", "--policy", "policy.yaml", "--log", "log", "--upstream", inert.Command(server...)},
	} {
		p, id := b.connect(command...), 0
		defer p.close()
		bare := func() float64 {
			return medians(500, func() float64 {
				id++
				began := time.Now()
				p.send(id, "search_books", fmt.Sprintf(`{"query":"the","limit":%d}`, 1+id%49))
				p.answer()
				return float64(time.Since(began).Microseconds())
			})[0]
		}
		client := b.launch(append([]string{"node", filepath.Join(b.root, "testdata/sdk/node/roundtrip.mjs")}, command...)...)
		defer client.close()
		contenders = append(contenders, bare, func() float64 {
			fmt.Fprintln(client.in)
			return must(strconv.ParseFloat(strings.TrimSpace(must(client.out.ReadString('\n'))), 64))
		})
	}
	m := medians(7, contenders...)
	fmt.Println("| Caller | Direct | agentkit | Ratio (goal: 2) | ToolGuard 6.1.1 | Ratio |\n| --- | --- | --- | --- | --- | --- |")
	for i, caller := range []string{"A bare pipe", "The official TypeScript client"} {
		fmt.Printf("| %s | %.0f µs | %.0f µs | %.2f | %.0f µs | %.1f |\n", caller, m[i], m[2+i], m[2+i]/m[i], m[4+i], m[4+i]/m[i])
	}

	const calls = 1_000_000
	p := b.connect(b.agentkit, "proxy", "--record", os.DevNull, "--", must(os.Executable()), fakeCommand, "get_time")
	defer p.close()
	inFlight := make(chan struct{}, 64)
	go func() {
		for id := range calls {
			inFlight <- struct{}{}
			p.send(id, "get_time", fmt.Sprintf(`{"text":"call %d"}`, id))
		}
	}()
	var sizes []string
	for done := 1; done <= calls; done++ {
		p.answer()
		if <-inFlight; done == calls/10 || done%(calls/2) == 0 {
			status := must(os.ReadFile(fmt.Sprintf("/proc/%d/status", p.cmd.Process.Pid)))
			kB := must(strconv.Atoi(string(regexp.MustCompile(`VmRSS:\s+(\d+)`).FindSubmatch(status)[1])))
			sizes = append(sizes, fmt.Sprintf("%d MB after %s", kB/1024, inert.Count(done, "call")))
		}
	}
	fmt.Println("\nMemory: " + strings.Join(sizes, ", "))
}
