package main

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/agentkit/agentkit/internal/text/inert"
)

// How long progress waits between two lines of a log. The first line comes sooner.
const (
	firstLogLine = 10 * time.Second
	nextLogLine  = 30 * time.Second
)

const clearLine = "\r\x1b[K"

// A progress is how far a run has come. It is safe for concurrent use.
type progress struct {
	began time.Time

	mu           sync.Mutex
	calls        int
	target, tool string
}

func (p *progress) note(target, tool string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.calls, p.target, p.tool = p.calls+1, target, tool
}

func (p *progress) line() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	current := "starting"
	if p.calls > 0 {
		current = inert.Line(p.target + "/" + p.tool)
	}
	return fmt.Sprintf("%.0f s · %s · %s", time.Since(p.began).Seconds(), inert.Count(p.calls, "call"), current)
}

// showProgress tells stderr of a run's calls until stop is called.
func showProgress() (note func(target, tool string), stop func()) {
	p, done := &progress{began: time.Now()}, make(chan struct{})
	var wg sync.WaitGroup
	if isTerminal(os.Stderr) {
		wg.Go(func() { p.redraw(done) })
	} else {
		wg.Go(func() { p.log(os.Stderr, done) })
	}
	return p.note, func() {
		close(done)
		wg.Wait()
	}
}

// redraw keeps one line of a terminal up to date.
func (p *progress) redraw(done <-chan struct{}) {
	for tick := time.Tick(100 * time.Millisecond); ; {
		select {
		case <-done:
			fmt.Fprint(os.Stderr, clearLine)
			return
		case <-tick:
			width, _, _ := term.GetSize(int(os.Stderr.Fd()))
			fmt.Fprint(os.Stderr, clearLine, inert.Cut(p.line(), max(width-1, 20)))
		}
	}
}

// log prints a line now and then, so that a CI job does not look stuck.
func (p *progress) log(w io.Writer, done <-chan struct{}) {
	for wait := firstLogLine; ; wait = nextLogLine {
		select {
		case <-done:
			return
		case <-time.After(wait):
			fmt.Fprintln(w, "agentkit: running ·", inert.Cut(p.line(), 200))
		}
	}
}
