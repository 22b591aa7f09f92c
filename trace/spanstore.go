package trace

import (
	"bufio"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"os"
	"slices"

	"github.com/agentkit/agentkit/internal/json/jsonindex"
)

// exportKeys lead from the top of an OTLP, Tempo or Jaeger export to its spans.
var exportKeys = set("resourceSpans", "resource_spans", "batches", "scopeSpans", "scope_spans",
	"instrumentationLibrarySpans", "spans", "data", "trace", "result", "payload")

// isListOfSpans reports whether a list holds only spans or groups of them, so that a
// large export can be read in parts.
func isListOfSpans(keys []string, item value) bool {
	if slices.ContainsFunc(keys, func(key string) bool { return !exportKeys[key] }) {
		return false
	}
	group := item.Get("scopeSpans", "scope_spans", "instrumentationLibrarySpans").First().Or(item)
	first := group.Get("spans").First().Or(item)
	isOTLP := first.Has("startTimeUnixNano") || first.Has("start_time_unix_nano") && slices.Contains(keys, "resource_spans")
	return isOTLP || first.Has("spanID") && first.Has("operationName")
}

const (
	// maxHeldBytes is about how much memory spans take before further ones go to a temporary file.
	maxHeldBytes = 16 << 20
	// spanOverhead is about what a span takes besides its text.
	spanOverhead = 1 << 10
)

// traces sorts spans into runs, one for each trace. An exporter writes a span when
// it ends, so no trace is known to be whole before the file is.
type traces struct {
	numbers map[traceKey]int // in the order in which the traces first appear

	held      map[int][]*span // the first spans of the file, by trace
	heldBytes int

	overflow spanFile
	last     []extent // of each trace, its last span in overflow
}

// A traceKey stands for the id of a trace, in less memory.
type traceKey [16]byte

func (ts *traces) number(id string) int {
	if ts.numbers == nil {
		ts.numbers, ts.held = map[traceKey]int{}, map[int][]*span{}
	}
	sum := sha256.Sum256([]byte(id))
	key := traceKey(sum[:])
	n, known := ts.numbers[key]
	if !known {
		n = len(ts.last)
		ts.numbers[key], ts.last = n, append(ts.last, extent{})
	}
	return n
}

func (ts *traces) add(spans []*span) error {
	for _, s := range spans {
		n := ts.number(s.trace)
		if ts.heldBytes < maxHeldBytes || s.source == nil {
			ts.heldBytes += spanOverhead + len(s.source)
			s.source = nil
			ts.held[n] = append(ts.held[n], s)
			continue
		}
		at, err := ts.overflow.append(s.source, ts.last[n])
		if err != nil {
			return overflowError(err)
		}
		ts.last[n] = at
	}
	return nil
}

// runs yields the run of each trace, and forgets the trace.
func (ts *traces) runs(yield func(*Run, error) bool) {
	ts.numbers = nil
	for n, last := range ts.last {
		spans, err := ts.overflow.read(last)
		if err != nil {
			yield(nil, overflowError(err))
			return
		}
		t := newTree(append(ts.held[n], spans...))
		delete(ts.held, n)
		// A service also traces its health checks, which are no runs of the agent.
		isRun := slices.ContainsFunc(t.spans, func(s *span) bool { return s.agentic })
		if isRun && !yield(t.run(), nil) {
			return
		}
	}
}

func overflowError(err error) error {
	return fmt.Errorf("cannot keep its spans in a temporary file: %w; set TMPDIR to a folder with as much room as the trace takes", err)
}

// A spanFile is a temporary file with the text of spans. Before each stands the place of
// the previous span of its trace, so memory holds only one place for a trace.
type spanFile struct {
	file   *os.File
	writer *bufio.Writer
	size   uint64
}

// An extent is where a span and the link before it are in a spanFile. The zero value is nowhere.
type extent struct{ offset, size uint64 }

const linkSize = 16

func (f *spanFile) append(source []byte, previous extent) (extent, error) {
	if f.file == nil {
		file, err := os.CreateTemp("", "agentkit-spans-")
		if err != nil {
			return extent{}, err
		}
		// Without a name, the file cannot be left behind. Windows refuses, and close tries again.
		_ = os.Remove(file.Name())
		f.file, f.writer = file, bufio.NewWriterSize(file, 256<<10)
	}
	link := binary.LittleEndian.AppendUint64(f.writer.AvailableBuffer(), previous.offset)
	link = binary.LittleEndian.AppendUint64(link, previous.size)
	_, _ = f.writer.Write(link) // the next write repeats an error
	_, err := f.writer.Write(source)
	at := extent{f.size, uint64(linkSize + len(source))}
	f.size += at.size
	return at, err
}

// read returns the span at last and those that it links to, in the order they were written.
func (f *spanFile) read(last extent) (spans []*span, err error) {
	for at := last; at.size > 0; {
		if err := f.writer.Flush(); err != nil {
			return nil, err
		}
		data := make([]byte, at.size)
		if _, err := f.file.ReadAt(data, int64(at.offset)); err != nil {
			return nil, err
		}
		spans = append(spans, readSpan(jsonindex.Parse(data[linkSize:])))
		at = extent{binary.LittleEndian.Uint64(data), binary.LittleEndian.Uint64(data[8:])}
	}
	slices.Reverse(spans)
	return spans, nil
}

func (f *spanFile) close() {
	if f.file != nil {
		_ = f.file.Close()
		_ = os.Remove(f.file.Name())
	}
}
