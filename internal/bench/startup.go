package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

// startUp sets the stripped binary against a Go program that does nothing.
func startUp(b *bench) {
	source := filepath.Join(b.dir, "empty.go")
	check(os.WriteFile(source, []byte("package main\n\nfunc main() {}\n"), 0o600))
	build := func(name, source string) string {
		cmd := exec.Command("go", "build", "-ldflags", "-s -w", "-o", filepath.Join(b.dir, name), source)
		cmd.Env, cmd.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
		check(cmd.Run())
		return filepath.Join(b.dir, name)
	}
	timed := func(program string) func() float64 {
		return func() float64 {
			began := time.Now()
			check(exec.Command(program, "--version").Run())
			return time.Since(began).Seconds() * 1000
		}
	}
	agentkit := build("agentkit", "./cmd/agentkit")
	m := medians(201, timed(agentkit), timed(build("empty", source)))
	fmt.Println("| Measure | agentkit | Empty Go program | Ratio | Goal |\n| --- | --- | --- | --- | --- |")
	fmt.Printf("| `--version` | %.1f ms | %.1f ms | %.1f | at most 10 |\n", m[0], m[1], m[0]/m[1])
	fmt.Printf("| Stripped binary | %.1f MB | | | under 45 MB |\n", float64(must(os.Stat(agentkit)).Size())/1e6)
}
