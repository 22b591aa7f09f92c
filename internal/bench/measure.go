package main

import (
	"bytes"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"time"
)

// A measurement is what one run of a command took.
type measurement struct {
	seconds, cpuSeconds float64
	peakMB              float64 // of the process alone, not its children; 0 where there is no /proc
	stdout              []byte
}

var highWater = regexp.MustCompile(`VmHWM:\s+(\d+)`)

// measure runs a command, which must exit with 0 or 1.
func (b *bench) measure(command ...string) measurement {
	var stdout, stderr bytes.Buffer
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = b.dir, &stdout, &stderr
	began := time.Now()
	check(cmd.Start())
	done := make(chan error)
	go func() { done <- cmd.Wait() }()
	var m measurement
	for {
		select {
		case err := <-done:
			if code := cmd.ProcessState.ExitCode(); code != 0 && code != 1 {
				log.Panicf("%q: %v\n%s", command, err, &stderr)
			}
			m.seconds, m.stdout = time.Since(began).Seconds(), stdout.Bytes()
			m.cpuSeconds = (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds()
			return m
		case <-time.After(20 * time.Millisecond):
			status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid))
			if found := highWater.FindSubmatch(status); found != nil {
				m.peakMB = must(strconv.ParseFloat(string(found[1]), 64)) / 1024
			}
		}
	}
}

// install makes the environment that a folder's requirements.txt pins, and returns its bin folder.
func (b *bench) install(dir string) string {
	cmd := exec.Command("bash", "-ec", "source scripts/install.bash; python_packages "+dir)
	cmd.Stderr = os.Stderr
	check(cmd.Run())
	return filepath.Join(b.root, dir, ".venv/bin")
}

// medians runs the contenders in turn, several times over, so that a slow spell of
// the machine hits them all alike.
func medians(rounds int, contenders ...func() float64) []float64 {
	samples := make([][]float64, len(contenders))
	for range rounds {
		for i, run := range contenders {
			samples[i] = append(samples[i], run())
		}
	}
	out := make([]float64, len(contenders))
	for i, s := range samples {
		out[i] = median(s)
	}
	return out
}

func median(samples []float64) float64 {
	slices.Sort(samples)
	return samples[len(samples)/2]
}
