package main

import (
	"fmt"
	"os"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/agentkit/agentkit/internal/text/inert"
)

// showProgress keeps one line of stderr up to date, if that is a terminal. note
// is nil if it is not.
func showProgress() (note func(target, tool string), stop func()) {
	if !isTerminal(os.Stderr) {
		return nil, func() {}
	}
	var (
		mu      sync.Mutex
		calls   int
		current = "starting"
		wg      sync.WaitGroup
	)
	began, done := time.Now(), make(chan struct{})
	wg.Go(func() {
		for tick := time.Tick(100 * time.Millisecond); ; {
			select {
			case <-done:
				fmt.Fprint(os.Stderr, "\r\x1b[K")
				return
			case <-tick:
			}
			mu.Lock()
			line := fmt.Sprintf("%.0f s · %d calls · %s", time.Since(began).Seconds(), calls, inert.Line(current))
			mu.Unlock()
			width, _, _ := term.GetSize(int(os.Stderr.Fd()))
			fmt.Fprint(os.Stderr, "\r\x1b[K", inert.Cut(line, max(width-1, 20)))
		}
	})
	note = func(target, tool string) {
		mu.Lock()
		defer mu.Unlock()
		calls, current = calls+1, target+"/"+tool
	}
	return note, func() { close(done); wg.Wait() }
}
