package proc

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"
)

const logLimit = 64 << 10

// A Log keeps the end of a child's stderr.
type Log struct {
	r, w   *os.File
	synced chan struct{}

	mu    sync.Mutex
	tail  []byte
	total int64
}

func newLog(echo io.Writer) (*Log, error) {
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	l := &Log{r: r, w: w, synced: make(chan struct{}, 1)}
	go l.read(echo)
	return l, nil
}

func (l *Log) read(echo io.Writer) {
	buf := make([]byte, 32<<10)
	for {
		n, err := l.r.Read(buf)
		chunk := buf[:n]
		marked := bytes.IndexByte(chunk, 0) >= 0
		if marked {
			chunk = bytes.ReplaceAll(chunk, []byte{0}, nil)
		}
		l.mu.Lock()
		l.total += int64(len(chunk))
		if l.tail = append(l.tail, chunk...); len(l.tail) > 2*logLimit {
			l.tail = append(l.tail[:0], l.tail[len(l.tail)-logLimit:]...)
		}
		l.mu.Unlock()
		if echo != nil && len(chunk) > 0 {
			_, _ = echo.Write(chunk)
		}
		if marked {
			select {
			case l.synced <- struct{}{}:
			default:
			}
		}
		if err != nil {
			return
		}
	}
}

// Sync waits until all that the child has written so far is in the log. It
// sends a NUL down the same pipe and waits for that to come out.
func (l *Log) Sync() {
	select {
	case <-l.synced:
	default:
	}
	if _, err := l.w.Write([]byte{0}); err != nil {
		return
	}
	select {
	case <-l.synced:
	case <-time.After(time.Second):
	}
}

// Len counts the bytes logged so far.
func (l *Log) Len() int64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.total
}

// Since returns what was logged after the first n bytes, as far as it is kept.
func (l *Log) Since(n int64) string {
	l.mu.Lock()
	defer l.mu.Unlock()
	size := min(l.total-n, int64(len(l.tail)), logLimit)
	return string(l.tail[int64(len(l.tail))-size:])
}

func (l *Log) close() { _, _ = l.w.Close(), l.r.Close() }

// A StartError says why a child never became ready.
type StartError struct {
	Err    error
	Stderr string
}

func (e *StartError) Unwrap() error { return e.Err }

func (e *StartError) Error() string {
	if strings.TrimSpace(e.Stderr) == "" {
		return e.Err.Error() + "\nIt wrote nothing to stderr."
	}
	return e.Err.Error() + "\nThe end of its stderr:\n" + Tail(e.Stderr)
}

// Tail quotes the last lines of a log, each cut to a readable length.
func Tail(log string) string {
	lines := strings.Split(strings.TrimRight(log, " \r\n"), "\n")
	lines = lines[max(0, len(lines)-25):]
	for i, line := range lines {
		lines[i] = fmt.Sprintf("  | %.300s", strings.TrimRight(line, "\r"))
	}
	return strings.Join(lines, "\n")
}
