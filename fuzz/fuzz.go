// Package fuzz invents calls from the schemas of a target's tools, and boils what
// goes wrong down to a few confirmed, minimal failures.
//
// A run has three stages. The survey finds a call that succeeds for each tool, the
// calls that give the target some state to work on, and how to observe that state.
// Episodes then vary those calls, each on an instance of its own, and end in a lab
// that looks at what the calls leave behind. Last, what they suspected is grouped by
// cause, confirmed on a fresh instance and shrunk. Jobs only deal out episodes and
// suspects, so their number does not change what is found.
package fuzz

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/agentkit/agentkit/internal/engine/judge"
	"github.com/agentkit/agentkit/internal/engine/lint"
	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/internal/text/glob"
	"github.com/agentkit/agentkit/internal/text/nearest"
	"github.com/agentkit/agentkit/replay"
	"github.com/agentkit/agentkit/report"
	"github.com/agentkit/agentkit/tool"
)

// Options say what may be called, and how often. Tools are named by globs.
type Options struct {
	Seed  int64
	Cases int // per tool; 0 means every systematic case, and at least 200
	Jobs  int

	Only        []string // test only these; all if empty
	AllowWrites []string // may be called although they may write
	ReadOnly    []string // change nothing, although they do not say so
	Examples    map[string][]map[string]any
	Recorded    map[string][]map[string]any // arguments from recorded runs; unlike Examples, they must be safe to be sent
	MaxCalls    int                         // caps all calls, shared evenly between the tools
	Limits      func(tool string) Limits    // may be nil

	// Isolated says that each instance keeps its state to itself. If not, only one
	// runs at a time.
	Isolated bool
	// Offline says that the target can reach no other machine.
	Offline bool
	// Served says that the target is an MCP server, whose name clients put before its tools'.
	Served bool
	// WorkDir is where the target resolves relative paths.
	WorkDir string

	// Shard, if set, picks the tools to test. The others are only surveyed.
	Shard report.Shard

	// Kept failures are played before anything else.
	Kept []*replay.Failure
	// Progress, if not nil, hears of each call. It must be safe for concurrent use.
	Progress func(tool string)
}

// Limits are the settings of one tool. Zero means no limit of its own.
type Limits struct {
	Cases, MaxCalls int
	Skip            bool
	SkipChecks      []report.Check // Limits("") gives those for the target as a whole
}

// A Report is what a run found, with the failure behind each finding that has one.
type Report struct {
	report.Results
	Failures map[string]*replay.Failure // by finding id
	Listed   []tool.Tool                // all of the target's tools
}

type run struct {
	Options
	Report
	rig        *judge.Rig
	rechecking bool            // the calls come from a recording
	subjects   []*subject      // those that may be called
	foreign    map[string]bool // tools that another shard tests

	// The survey fills these in, and nothing changes them afterwards.
	pool     pool
	world    []judge.Step        // calls that give a fresh instance its state
	surveyed map[string]*subject // copies that any episode may read
	writes   int                 // that succeeded
	rooted   bool                // relative paths resolve in the scratch folder
	sight

	mu   sync.Mutex
	idle []*loan
	caps map[string]int
	used map[string]int
}

// Run fuzzes the rig's target. It takes over the rig's Admit. An error means that
// it could not do its job; what it had found by then is in the report.
func Run(ctx context.Context, rig *judge.Rig, opts Options) (*Report, error) {
	r := newRun(rig, opts)
	first := r.newLane(nil)
	defer first.close()
	if !first.open(ctx) {
		return &r.Report, first.err
	}
	tools := first.in.Tools()
	r.pool.listFiles(first.in.Scratch())
	r.choose(tools)
	if len(r.Kept) > 0 {
		first.close()
		if err := r.regress(ctx); err != nil {
			return &r.Report, err
		}
	}

	// The census needs a second instance, which can start while the survey runs.
	var spare *judge.Instance
	var warming sync.WaitGroup
	if r.Isolated && r.Jobs > 1 && r.hasWriters() {
		warming.Go(func() { spare, _ = rig.Open(ctx, judge.Verdict{}) }) // the census meets any error again
	}
	first.survey(ctx)
	warming.Wait()
	first.takeCensus(ctx, first.prepared, spare)
	lanes, err := r.episodes(ctx, first)
	if ctx.Err() == nil {
		err = errors.Join(err, r.conclude(ctx, lanes))
	}
	for _, in := range r.idle {
		err = cmp.Or(err, in.Close())
	}
	return &r.Report, cmp.Or(ctx.Err(), err)
}

func newRun(rig *judge.Rig, opts Options) *run {
	r := &run{Options: opts, rig: rig, caps: map[string]int{}, used: map[string]int{}, surveyed: map[string]*subject{}, foreign: map[string]bool{}}
	r.Failures = map[string]*replay.Failure{}
	if r.Limits == nil {
		r.Limits = func(string) Limits { return Limits{} }
	}
	rig.Admit = r.admit
	return r
}

// choose decides which tools may be called, and checks the schemas of all that
// were asked for.
func (r *run) choose(tools []tool.Tool) {
	r.Listed = tools
	var names []string
	turn := int(hash([]byte(r.rig.Name)) % 1024) // so that small targets do not all start at the first shard
	for _, t := range tools {
		names = append(names, t.Name)
		declared := t.ReadOnly
		t.ReadOnly = t.ReadOnly || glob.Any(r.ReadOnly, t.Name)
		row := report.Tool{Target: r.rig.Name, Name: t.Name, Status: report.Skipped}
		selected := len(r.Only) == 0 || glob.Any(r.Only, t.Name)
		switch {
		case !selected:
			row.Reason = "not selected"
		case r.Limits(t.Name).Skip:
			row.Reason = "skip is set"
		case t.Uncallable != "":
			row.Reason = t.Uncallable
		case !t.ReadOnly && !glob.Any(r.AllowWrites, t.Name):
			row.Reason = report.ReasonWrites
		default:
			turn++
		}
		if r.foreign[t.Name] = !r.Shard.Has(turn); selected && !r.foreign[t.Name] {
			r.checkSchemas(t)
		}
		if row.Reason == "" {
			s := newSubject(t, r.Examples[t.Name], r.rig.Vars, &r.pool)
			s.declared = declared
			s.adopt(r.Recorded[t.Name])
			if r.subjects = append(r.subjects, s); r.foreign[t.Name] {
				row.Reason = report.ReasonElsewhere
			}
		}
		r.Tools = append(r.Tools, row)
	}
	for i, s := range r.subjects {
		limits := r.Limits(s.Name)
		if s.limit = limits.Cases; s.limit == 0 {
			s.limit = r.Cases
		}
		if n := len(r.subjects); r.MaxCalls > 0 {
			r.caps[s.Name] = (r.MaxCalls + n - 1 - i) / n
		}
		if share, capped := r.caps[s.Name]; limits.MaxCalls > 0 && (!capped || limits.MaxCalls < share) {
			r.caps[s.Name] = limits.MaxCalls
		}
	}
	for _, pattern := range slices.Concat(r.Only, r.AllowWrites, r.ReadOnly, jsonval.Keys(r.Examples)) {
		if !slices.ContainsFunc(names, func(name string) bool { return glob.Match(pattern, name) }) {
			advice := fmt.Sprintf("%s has no tool that matches %q", r.rig.Name, pattern)
			if near := nearest.Name(pattern, names); near != "" {
				advice += fmt.Sprintf("; did you mean %q?", near)
			}
			r.Advice = append(r.Advice, advice)
		}
	}
}

func (r *run) checkSchemas(t tool.Tool) {
	server := ""
	if r.Served {
		server = r.rig.Name
	}
	for _, flaw := range lint.Tool(t, server) {
		f := report.Finding{
			ID: report.ID(r.rig.Name, t.Name, report.Schema, flaw.Rule), Kind: report.KindSchema, Check: report.Schema, Severity: report.Error,
			Target: r.rig.Name, Tool: t.Name, Message: flaw.Message, Fix: flaw.Fix,
		}
		if !flaw.Invalid {
			f.Severity, f.Excused = report.Warning, true
		}
		r.Findings = append(r.Findings, f)
	}
}

func (r *run) turnedOff(tool string, check report.Check) bool {
	return slices.Contains(r.Limits(tool).SkipChecks, check)
}

// admit counts a call, unless its tool has reached its cap.
func (r *run) admit(name string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if limit, capped := r.caps[name]; capped && r.used[name] >= limit {
		return false
	}
	r.used[name]++
	r.Calls++
	if r.Progress != nil {
		r.Progress(name)
	}
	return true
}

// spare returns how many more cases a tool can take, or -1 if nothing limits it.
// A quarter of a cap is kept for confirming and shrinking.
func (r *run) spare(s *subject) int {
	spare := -1
	if s.limit > 0 {
		spare = max(0, s.limit-s.spent)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if limit, capped := r.caps[s.Name]; capped {
		if left := max(0, limit-limit/4-r.used[s.Name]); left < spare || spare < 0 && left < maxSystematic {
			spare = left
		}
	}
	return spare
}

// workers returns a group that runs as many tasks at once as the target allows.
// Tools that share a cap would race for it, so caps mean one.
func (r *run) workers() *errgroup.Group {
	var g errgroup.Group
	if g.SetLimit(max(r.Jobs, 1)); !r.Isolated || len(r.caps) > 0 {
		g.SetLimit(1)
	}
	return &g
}

// regress plays the kept failures.
func (r *run) regress(ctx context.Context) error {
	for _, f := range r.Kept {
		if r.foreign[f.Tool] || f.Tool == "" && !r.Shard.Has(0) {
			continue
		}
		if i := slices.IndexFunc(f.Steps(), func(step judge.Step) bool { return r.subject(step.Tool) == nil }); i >= 0 {
			r.Advice = append(r.Advice, fmt.Sprintf("the regression %s was not replayed: it calls %s, which is skipped or gone",
				f.FileName(), f.Steps()[i].Tool))
			continue
		}
		state, take, err := f.Again(ctx, r.rig, func(tools []tool.Tool) error { return r.Vet(f, tools) })
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case err != nil:
			r.Advice = append(r.Advice, fmt.Sprintf("the regression %s was not replayed: %v", f.FileName(), err))
		case state == replay.Fixed:
			r.Regressions++
		default:
			now := *f
			if now.Verdict = take.Fault; state == replay.FailsDifferently {
				now.ID = report.ID(f.Target, now.Tool, now.Check, now.Cause)
			}
			r.Regressions++
			r.add(&now, "A kept regression test fails.", &report.Origin{})
			r.Failures[now.ID] = f
		}
	}
	return nil
}

// own lists the subjects that this shard tests.
func (r *run) own() []*subject {
	return slices.DeleteFunc(slices.Clone(r.subjects), func(s *subject) bool { return r.foreign[s.Name] })
}

func (r *run) subject(name string) *subject {
	if i := slices.IndexFunc(r.subjects, func(s *subject) bool { return s.Name == name }); i >= 0 {
		return r.subjects[i]
	}
	return nil
}

// Plan passes on the calls that [Run] would begin with, and makes none. It assumes
// that the first guess for each tool succeeds.
func Plan(ctx context.Context, rig *judge.Rig, opts Options, each func(tool.Call)) (*Report, error) {
	r := newRun(rig, opts)
	in, err := rig.Open(ctx, judge.Verdict{})
	if err != nil {
		return &r.Report, err
	}
	r.pool.listFiles(in.Scratch())
	r.choose(in.Tools())
	err = in.Close()
	for _, s := range r.own() {
		s.seed = append(slices.Clone(s.examples), (&builder{subject: s}).value(s.root()))[0]
		if t, safe := s.trial(s.seed, ordinary); safe && r.spare(s) != 0 && r.admit(s.Name) {
			each(t.step.Call)
			s.spent++
		}
		for t := range s.cases(r.Seed, rig.Name, r.spare(s)) {
			r.admit(s.Name)
			each(t.step.Call)
		}
	}
	return &r.Report, err
}
