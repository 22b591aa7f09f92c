package model

import (
	"context"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/internal/engine/generate"
	"github.com/agentkit/agentkit/internal/engine/runner"
	"github.com/agentkit/agentkit/internal/engine/safety"
	"github.com/agentkit/agentkit/internal/engine/state"
	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/internal/text/words"
	"github.com/agentkit/agentkit/tool"
)

const (
	// fewReads is the number of observers up to which it is cheapest to ask them all.
	fewReads = 12
	// unmatched makes a search go through every record, and not stop at a match.
	unmatched = "quince"
)

// A read is an observer as one writing tool uses it.
type read struct {
	reader *Tool
	call   tool.Call
	// aims say which argument of the write each argument of the read can take, so that
	// the read asks for the thing that was written.
	aims []struct{ from, to jsonval.Path }
}

// ReadsFor returns the reads that show what a call with these arguments does.
func (t *Tool) ReadsFor(args ...any) []tool.Call { return aim(t.reads, args...) }

// aim returns the reads, and a copy of each that asks for what the arguments name.
func aim(reads []read, all ...any) (calls []tool.Call) {
	add := func(call tool.Call) {
		same := func(other tool.Call) bool {
			return other.Tool == call.Tool && string(other.Arguments) == string(call.Arguments)
		}
		if !slices.ContainsFunc(calls, same) {
			calls = append(calls, call)
		}
	}
	for _, r := range reads {
		add(r.call)
	}
	for _, args := range all {
		for _, r := range reads {
			if len(r.aims) == 0 {
				continue
			}
			asked := generate.ArgsOf(r.call)
			for _, a := range r.aims {
				was, _ := jsonval.Get(asked, a.to)
				v, _ := jsonval.Get(args, a.from)
				if text, _ := v.(string); jsonval.Type(v) == jsonval.Type(was) && len(text) < 2000 {
					asked = jsonval.With(asked, a.to, v)
				}
			}
			if in, safe := r.reader.Input(asked, generate.Edge); safe && r.reader.Valid(asked) {
				add(in.Call)
			}
		}
	}
	return calls
}

// allReads returns every observer but the tool itself.
func (s *study) allReads() (reads []read) {
	for _, call := range s.m.Observers {
		if s.Observed && call.Tool != s.Name {
			reads = append(reads, s.newRead(call))
		}
	}
	return reads
}

func (s *study) newRead(call tool.Call) read {
	r := read{reader: s.m.Tool(call.Tool), call: call}
	asked := generate.ArgsOf(call)
	for _, to := range generate.Scalars(asked) {
		was, _ := jsonval.Get(asked, to)
		var from jsonval.Path
		best := 0
		for _, path := range generate.Scalars(s.Working) {
			v, _ := jsonval.Get(s.Working, path)
			if fit := aimFit(path.Name(), v, to.Name(), was); fit > best {
				from, best = path, fit
			}
		}
		if from != nil {
			r.aims = append(r.aims, struct{ from, to jsonval.Path }{from, to})
		}
	}
	return r
}

// aimFit says how likely an argument of a write and one of a read are to name the same thing.
func aimFit(name string, v any, askedName string, asked any) int {
	text, _ := v.(string)
	askedText, _ := asked.(string)
	stems, askedStems := words.Stems(name), words.Stems(askedName)
	switch {
	case jsonval.Type(v) != jsonval.Type(asked) || text == "" && !generate.Identifies(name):
		return 0
	case slices.Equal(stems, askedStems):
		return 3
	case safety.InScratch(text) && safety.InScratch(askedText):
		return 2
	case v != asked:
		return 0
	case slices.Equal(words.Last(stems), words.Last(askedStems)):
		return 2
	case generate.Identifies(name):
		return 1
	}
	return 0
}

// watch adds an observer to the tool's reads.
func (s *study) watch(name string) {
	if slices.ContainsFunc(s.reads, func(r read) bool { return r.call.Tool == name }) {
		return
	}
	if i := slices.IndexFunc(s.m.Observers, func(call tool.Call) bool { return call.Tool == name }); i >= 0 {
		s.reads = append(s.reads, s.newRead(s.m.Observers[i]))
	}
}

// onlyEchoes reports whether a read has a marker only because it was asked for it.
func (s *study) onlyEchoes(ctx context.Context, v *state.View, marker string) bool {
	if !strings.Contains(v.Asked, marker) {
		return false
	}
	other := generate.Marker(FirstMarker)
	control, _ := s.r.Look(ctx, []tool.Call{{Tool: v.Name, Arguments: []byte(strings.ReplaceAll(v.Planned, marker, other))}})
	return len(control.Showing(other).Reads()) > 0
}

// watchLikelyReads adds the reads that would show a write if the tool made it: those
// with a record that has a field named like an argument, or the thing that an argument
// names. It also adds a search that matches nothing beside each search that is watched.
func (s *study) watchLikelyReads(ctx context.Context) {
	const maxLikely = 4
	if !s.Observed {
		return
	}
	s.r.Reset(ctx, s.Setup)
	s.used = false
	reads := aim(s.allReads())
	s.r.ProvideSamples(runner.Case{Reads: reads})
	seen, _ := s.r.Look(ctx, reads)
	in, _ := s.Input(s.Full(), generate.Edge)
	full, shown := generate.ArgsOf(s.r.Bound(in.Call)), len(s.reads)
	for _, record := range seen.Reads().Records() {
		if len(s.reads) < max(shown, maxLikely) && s.mayBeAbout(record, full) {
			s.watch(record.View.Name)
		}
	}
	s.inFiles = slices.ContainsFunc(seen.Files().Records(), func(r state.Record) bool { return !safety.IsSample(r.View.Name) && s.mayBeAbout(r, full) })
	for _, r := range s.reads {
		asked := generate.ArgsOf(r.call)
		for _, path := range r.reader.Texts(asked) {
			v, _ := jsonval.Get(asked, path)
			in, safe := r.reader.Input(jsonval.With(asked, path, unmatched), generate.Edge)
			if v != safety.Word || !safe || generate.Identifies(path.Name()) {
				continue
			}
			if answers, _ := s.r.Look(ctx, []tool.Call{in.Call}); len(answers.Reads()) > 0 && !answers.Reads()[0].Failed {
				s.reads = append(s.reads, read{reader: r.reader, call: in.Call})
			}
		}
	}
}

func (s *study) mayBeAbout(record state.Record, args any) bool {
	isRelated := len(s.m.Observers) <= fewReads || slices.Contains(s.Related, record.View.Name)
	for _, path := range generate.Scalars(args) {
		v, _ := jsonval.Get(args, path)
		_, _, hasField := record.Field(path.Name())
		if isRelated && (hasField || generate.Identifies(path.Name()) && record.Holds(v)) {
			return true
		}
	}
	return false
}
