package snapshot

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/internal/rules/effect"
	"github.com/agentkit/agentkit/internal/text/glob"
	"github.com/agentkit/agentkit/report"
	"github.com/agentkit/agentkit/trace"
)

// A writeFilter picks the calls that the mode Effects compares, and remembers what it left out.
type writeFilter struct {
	writes   []string
	readOnly map[string]bool

	// These are sets of tools.
	compared, statedReads, guessedReads map[string]bool
}

func newWriteFilter(opts Options) *writeFilter {
	return &writeFilter{
		writes: opts.Writes, readOnly: opts.ReadOnly,
		compared: map[string]bool{}, statedReads: map[string]bool{}, guessedReads: map[string]bool{},
	}
}

// stated returns what the config, the targets or the recording say of a tool, in that order.
func (w *writeFilter) stated(tool string, run *trace.Run) (readOnly, known bool) {
	names := []string{tool, glob.Served(tool)}
	if len(w.writes) > 0 {
		return !glob.Any(w.writes, names[0]) && !glob.Any(w.writes, names[1]), true
	}
	for _, source := range []map[string]bool{w.readOnly, run.ReadOnly} {
		for _, name := range names {
			readOnly, known = source[name]
			if known {
				return readOnly, true
			}
		}
	}
	return false, false
}

func (w *writeFilter) isWrite(tool string, run *trace.Run) bool {
	readOnly, known := w.stated(tool, run)
	switch {
	case readOnly:
		w.statedReads[strings.Clone(tool)] = true
	case !known && effect.NamedLikeRead(tool):
		w.guessedReads[strings.Clone(tool)] = true
	default:
		w.compared[strings.Clone(tool)] = true
		return true
	}
	return false
}

// effects returns the writes of s that did not fail, sorted. One with no recorded result
// stays, since it may well have had its effect. A handoff or an answered call ran no tool, so
// it is no write.
func (w *writeFilter) effects(s *snapshot, run *trace.Run) *snapshot {
	kept := &snapshot{scenario: s.scenario, format: s.format}
	for _, c := range s.calls {
		if c.handling == "" && w.isWrite(c.tool, run) && c.outcome != trace.Error {
			kept.calls = append(kept.calls, c)
		}
	}
	slices.SortStableFunc(kept.calls, func(a, b call) int { return strings.Compare(a.line, b.line) })
	for i := range kept.calls {
		kept.calls[i].batch = i
	}
	return kept
}

// explain adds to the results what a pass covers.
func (w *writeFilter) explain(results *report.Results) {
	compared := jsonval.Keys(w.compared)
	if len(compared) > 0 {
		results.Notes = append(results.Notes, "effects compared the calls to "+strings.Join(compared, ", "))
	}
	if len(w.statedReads) > 0 {
		results.Notes = append(results.Notes, "effects left out the calls to "+strings.Join(jsonval.Keys(w.statedReads), ", "))
	}
	if len(w.guessedReads) > 0 {
		results.Advice = append(results.Advice, fmt.Sprintf("snapshots: effects left out the calls to %s, only because the names look like reads. "+
			"List the tools that write under snapshots.writes.", strings.Join(jsonval.Keys(w.guessedReads), ", ")))
	}
	if len(compared) == 0 && len(w.statedReads)+len(w.guessedReads) > 0 {
		results.Advice = append(results.Advice, "snapshots: no tool in these runs counts as a write, so effects compared no call. Check snapshots.writes.")
	}
	for _, pattern := range w.writes {
		matches := func(tool string) bool { return glob.Match(pattern, tool) || glob.Match(pattern, glob.Served(tool)) }
		if !slices.ContainsFunc(compared, matches) {
			results.Notes = append(results.Notes, fmt.Sprintf("snapshots.writes: %q matches no tool in these runs", pattern))
		}
	}
}

// shared returns s without what is optional, which is the fields that t lacks and those that are null.
func (s *shape) shared(t *shape) *shape {
	if s == nil || t == nil {
		return s
	}
	kept := &shape{kind: s.kind &^ null}
	for _, f := range s.fields {
		i, both := t.find(f.name)
		if both && bothGiven(f.shape, t.fields[i].shape) {
			kept.fields = append(kept.fields, field{f.name, f.shape.shared(t.fields[i].shape)})
		}
	}
	if bothGiven(s.items, t.items) {
		kept.items = s.items.shared(t.items)
	}
	if bothGiven(s.values, t.values) {
		kept.values = s.values.shared(t.values)
	}
	return kept
}

func bothGiven(s, t *shape) bool {
	given := func(s *shape) bool { return s != nil && s.kind != null }
	return given(s) && given(t)
}

// compared returns the parts of two calls' arguments that the mode compares.
func compared(want, got *form, mode string) (was, now *shape) {
	if mode == Effects {
		return want.args.shared(got.args), got.args.shared(want.args)
	}
	return want.args, got.args
}
