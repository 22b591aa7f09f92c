// Package snapshot reduces a recorded run to its shape (tool names, argument
// shapes, result types and outcomes), keeps that in a small text file, and names
// each way in which a later run of the same scenario differs.
package snapshot

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/internal/text/atomicfile"
	"github.com/agentkit/agentkit/report"
	"github.com/agentkit/agentkit/trace"
)

// The modes of comparison.
const (
	Exact    = "exact"     // the same calls in the same order
	AnyOrder = "any-order" // the same calls
	Subset   = "subset"    // the run may make only calls that the snapshot has
	Superset = "superset"  // the run must make every call that the snapshot has
)

// The checks on snapshots.
const (
	Changed report.Check = "snapshot-changed"
	Missing report.Check = "snapshot-missing"
)

// Options configure a [Checker].
type Options struct {
	Dir  string // holds the snapshot files; .agentkit/snapshots by default
	Mode string // Exact by default
	// Key is tried on a run's "file#name", or on its file alone if it has no
	// name. Its first group, or else the match, is the scenario.
	Key *regexp.Regexp
	// Root is the folder that the file is relative to when Key sees it. It is the
	// working directory by default.
	Root string
	// Pin names the arguments whose values are kept, and Ignore those that are
	// left out, as "tool.argument.path" with globs. An Ignore entry that is only
	// a tool leaves out its calls.
	Pin, Ignore []string

	Update bool // accept changes
	Prune  bool // remove stale snapshots
	CI     bool // without Update, a missing snapshot fails and is not written

	Shard report.Shard // if set, picks the scenarios to compare

	Redact func(string) string // applied to pinned text; may be nil
}

// A Checker compares runs with their snapshots. It writes nothing before
// [Checker.Finish], and is not safe for concurrent use.
type Checker struct {
	opts      Options
	root      string // absolute
	reducer   *reducer
	scenarios map[string]*scenario
	findings  []report.Finding
	failed    bool // a run could not be checked, so what is stale is unknown
}

// New returns a Checker, or says what is wrong with the options.
func New(opts Options) (*Checker, error) {
	opts.Dir = cmp.Or(opts.Dir, filepath.Join(".agentkit", "snapshots"))
	opts.Mode = cmp.Or(opts.Mode, Exact)
	if !slices.Contains([]string{Exact, AnyOrder, Subset, Superset}, opts.Mode) {
		return nil, fmt.Errorf("unknown snapshot mode %q: use exact, any-order, subset or superset", opts.Mode)
	}
	c := &Checker{opts: opts, scenarios: map[string]*scenario{}}
	var err error
	if c.reducer, err = newReducer(opts); err != nil {
		return nil, err
	}
	if c.root, err = filepath.Abs(opts.Root); err != nil {
		return nil, err
	}
	return c, nil
}

// Check compares one run with its snapshot. A mismatch is a finding of
// [Checker.Finish]; an error means that the run could not be compared.
func (c *Checker) Check(run *trace.Run) error {
	s, err := c.scenarioOf(run)
	if err == nil && c.opts.Shard.Owns(s.name) {
		err = c.check(s, run)
	}
	if err != nil {
		c.failed, s.spoiled = true, true
	}
	return err
}

// Found counts the findings so far.
func (c *Checker) Found() int { return len(c.findings) }

func (c *Checker) check(s *scenario, run *trace.Run) error {
	s.runs++
	got, err := c.reducer.reduce(run)
	if err != nil {
		return fmt.Errorf("%s: %w", place(run), err)
	}
	got.scenario = s.name

	want, err := load(s.path, c.reducer)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		if c.opts.CI && !c.opts.Update {
			f := finding(Missing, s, run)
			f.Message = "no snapshot, and none is written in CI"
			f.Note = "run `agentkit snapshot --update` and commit the file"
			c.findings = append(c.findings, f)
			return nil
		}
		s.action = "wrote"
	case err != nil:
		return err
	case want.scenario != s.name:
		return fmt.Errorf("%s holds the scenario %q, not %q: delete it, then run `agentkit snapshot --update`", s.path, want.scenario, s.name)
	default:
		if !c.opts.Update {
			c.record(s, run, want, got)
			return nil
		}
		if len(compare(want, got, c.opts.Mode)) > 0 {
			s.action = "updated"
		}
	}

	// The scenario's first run is what would be written, so the others answer to it.
	if s.text == "" {
		s.text = got.String()
		return nil
	}
	first, err := parse(s.path, s.text, c.reducer)
	if err != nil {
		return err
	}
	if !c.opts.Update {
		c.record(s, run, first, got)
	} else if changes := compare(first, got, c.opts.Mode); len(changes) > 0 && s.dispute == nil {
		s.dispute = fmt.Errorf("cannot update snapshot %q: its runs disagree: %s differs from %s (%s); "+
			"tell them apart with snapshots.key, or allow the difference with snapshots.mode or snapshots.ignore",
			s.name, place(run), s.first, summary(changes))
	}
	return nil
}

// record adds a finding if got does not match want.
func (c *Checker) record(s *scenario, run *trace.Run, want, got *snapshot) {
	changes := compare(want, got, c.opts.Mode)
	if len(changes) == 0 {
		return
	}
	f := finding(Changed, s, run)
	f.Message = "differs from its snapshot: " + summary(changes)
	f.Evidence = evidence(changes)
	f.Diff = unified(filepath.ToSlash(s.path), place(run), want.String(), got.String())
	f.Note = "if that is intended, accept it with `agentkit snapshot --update`"
	if s.action != "" {
		f.Note = fmt.Sprintf("the snapshot is new, made from %s; if these are different scenarios, tell them apart with snapshots.key", s.first)
	}
	c.findings = append(c.findings, f)
}

func finding(check report.Check, s *scenario, run *trace.Run) report.Finding {
	return report.Finding{
		ID:   report.ID("", "", check, s.name),
		Kind: report.KindSnapshot, Check: check, Severity: report.Error,
		Rule: s.name, Trace: run.File, Run: new(run.Index), Location: filepath.ToSlash(s.path),
	}
}

// Finish writes the new and the accepted snapshots, and returns what was found,
// also beside an error. Complete says that all of the project's runs were
// checked, so that a snapshot that none of them used is stale.
func (c *Checker) Finish(complete bool) (*report.Results, error) {
	results := &report.Results{Findings: c.findings}
	var errs []error
	done := map[string][]string{}
	for _, name := range jsonval.Keys(c.scenarios) {
		s := c.scenarios[name]
		if !c.opts.Shard.Owns(name) {
			continue
		}
		results.Rules = append(results.Rules, report.Rule{Kind: report.KindSnapshot, Name: name, Runs: s.runs})
		if s.action == "" || s.spoiled {
			continue
		}
		err := s.dispute
		if err == nil {
			err = atomicfile.Write(s.path, []byte(s.text))
		}
		if err != nil {
			errs = append(errs, err)
			continue
		}
		done[s.action] = append(done[s.action], s.path)
	}
	for _, action := range jsonval.Keys(done) {
		results.Notes = append(results.Notes, action+" "+listed("snapshot", done[action]))
	}

	if complete && !c.failed && len(c.scenarios) > 0 {
		notes, err := c.sweep()
		if results.Notes = append(results.Notes, notes...); c.opts.Shard.Count <= 1 {
			results.Notes = append(results.Notes, c.reducer.idlePins()...)
		}
		errs = append(errs, err)
	} else if c.opts.Prune {
		results.Notes = append(results.Notes, "pruned nothing: a snapshot is known to be stale only when all of the project's runs were checked")
	}
	return results, errors.Join(errs...)
}
