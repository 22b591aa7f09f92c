package project

import (
	"bytes"
	"io"
	"os"
	"sync"

	"golang.org/x/term"
)

// maxKeptInput is how many bytes of an agent's input are kept for a second run.
const maxKeptInput = 16 << 20

// A keptInput passes piped input on to one run of an agent, and gives it to another again.
type keptInput struct {
	mu    sync.Mutex
	data  []byte
	pipes []*os.File
}

// keep returns what the agent is to read in the place of from. A terminal stays as it is.
func (k *keptInput) keep(from *os.File) *os.File {
	if term.IsTerminal(int(from.Fd())) {
		return from
	}
	return k.pipe(io.TeeReader(from, k))
}

func (k *keptInput) Write(data []byte) (int, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if len(k.data) < maxKeptInput {
		k.data = append(k.data, data...)
	}
	return len(data), nil
}

// again returns what has been passed on so far.
func (k *keptInput) again() *os.File {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.pipe(bytes.NewReader(bytes.Clone(k.data)))
}

// pipe returns nil if there can be none, and the agent then gets our own input.
func (k *keptInput) pipe(from io.Reader) *os.File {
	r, w, err := os.Pipe()
	if err != nil {
		return nil
	}
	k.pipes = append(k.pipes, r)
	go func() {
		defer w.Close()
		_, _ = io.Copy(w, from) // the agent need not read it all
	}()
	return r
}

func (k *keptInput) close() {
	for _, r := range k.pipes {
		_ = r.Close()
	}
}
