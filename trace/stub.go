package trace

import "github.com/agentkit/agentkit/internal/jsonindex"

const tauBench = "tau-bench"

// Formats returns the names of the formats that can be read.
func Formats() []string { return []string{"native"} }

type thread struct{ line int }
type sequence struct{ emit func(*thread) }
type traces struct{}
type record struct {
	line         int
	bracket      byte
	doubt, stray string
	spans        []int
	threads      []*thread
	native       *nativeLine
	err          error
}

func (*thread) finish() (*Run, bool) { return nil, false }
func (*sequence) add([]*thread)      {}
func (*sequence) addWhole(*thread)   {}
func (*sequence) flush()             {}
func (*traces) add([]int)            {}
func (*traces) flush(func(*Run))     {}
func (r *Run) count(u Usage)         { r.Usage = append(r.Usage, u) }

func scanRecords(in []jsonindex.Record, _ string) []record {
	out := make([]record, len(in))
	for i, r := range in {
		out[i] = record{line: r.Line, bracket: r.Bracket}
		if isNative(r.Value) {
			out[i].native, out[i].err = readNative(r.Value)
		}
	}
	return out
}
