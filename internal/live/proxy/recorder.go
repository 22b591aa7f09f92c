package proxy

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/agentkit/agentkit/trace"
)

// A Recorder appends calls to a trace. Each is one write, made before the client has
// its answer, so that a kill loses none. A write that fails costs only that line.
type Recorder struct {
	run  string
	warn func(string)
	pipe *Detached[[]byte] // for what is no plain file, and may block

	mu      sync.Mutex
	file    *os.File
	failing bool
}

// NewRecorder opens the file. The calls get the name run.
func NewRecorder(path, run string, warn func(string)) (_ *Recorder, err error) {
	r := &Recorder{run: run, warn: warn}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() && !info.IsDir() {
		open := sync.OnceFunc(func() { r.file, _ = os.OpenFile(path, os.O_WRONLY, 0) })
		r.pipe = Detach(1000, func(line []byte) { open(); r.write(line) })
		return r, nil
	}
	if err = os.MkdirAll(filepath.Dir(path), 0o755); err == nil {
		r.file, err = os.OpenFile(path, os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o600)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot record: %w; give --record a file that can be written", err)
	}
	last := []byte{'\n'}
	if info, err := r.file.Stat(); err == nil && info.Size() > 0 {
		_, _ = r.file.ReadAt(last, info.Size()-1)
	}
	if last[0] != '\n' {
		r.write([]byte("\n"))
	}
	return r, nil
}

// Record is for [Proxy.Record].
func (r *Recorder) Record(session string, call trace.Call) {
	if line := trace.Line(r.run, session, call); r.pipe != nil {
		r.pipe.Add(line)
	} else {
		r.write(line)
	}
}

func (r *Recorder) write(line []byte) {
	r.mu.Lock()
	defer r.mu.Unlock()
	n, err := r.file.Write(line)
	if err != nil && n > 0 { // half a line would spoil the file
		if info, err := r.file.Stat(); err == nil {
			_ = r.file.Truncate(info.Size() - int64(n))
		}
	}
	if err != nil && !r.failing {
		r.warn("calls are not being recorded: " + err.Error())
	}
	r.failing = err != nil
}

// Close waits a moment for what is queued.
func (r *Recorder) Close() error {
	if r.pipe == nil {
		return r.file.Close()
	}
	if r.pipe.Drain(time.Second); r.pipe.Dropped.Load() > 0 {
		r.warn(fmt.Sprintf("%d calls were not recorded, because nothing read them", r.pipe.Dropped.Load()))
	}
	return nil
}
