package replay

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/agentkit/agentkit/internal/atomicfile"
	"github.com/agentkit/agentkit/internal/jsonval"
	"github.com/agentkit/agentkit/internal/lazy"
	"github.com/agentkit/agentkit/report"
	"github.com/agentkit/agentkit/tool"
)

const (
	failureVersion = 1
	maxFailureSize = 32 << 20
	// flakyTries is how often a flaky failure must stay away to count as fixed.
	flakyTries = 20
	// raceTries is the same for parallel calls that failed at the first try.
	raceTries = 12
)

// A Failure is a fault and the calls that show it. It names its target, but never
// a command or a URL: a failure file can come from anyone.
type Failure struct {
	Version int    `json:"version"`
	ID      string `json:"id"`
	Target  string `json:"target"`
	// Module is the Python or Node module that has the tools, from the project's folder.
	Module string `json:"module,omitempty"`
	Verdict
	When         string `json:"when,omitempty"`
	Fix          string `json:"fix,omitempty"`
	InvalidInput bool   `json:"invalid_input,omitempty"`
	Flaky        bool   `json:"flaky,omitempty"`
	// SDK marks a fault of the SDK rather than of the tool.
	SDK bool `json:"sdk,omitempty"`
	// Timeout is the time limit that a hang passed, as in "5s".
	Timeout string `json:"timeout,omitempty"`
	Calls   []Step `json:"calls"`
	// Study is set for a fault that shows in the state, and not in an answer.
	Study *Study `json:"study,omitempty"`
}

var unsafeInName = lazy.Regexp(`[^A-Za-z0-9_-]+`)

// FileName is the same for every run that finds the same cause.
func (f *Failure) FileName() string {
	name := f.Tool
	if name == "" || f.SDK {
		name = f.Target
	}
	name = string(bytes.TrimLeft(unsafeInName().ReplaceAll([]byte(name), []byte("_")), "-"))
	return fmt.Sprintf("%.64s-%.16s.json", name, unsafeInName().ReplaceAllString(f.ID, "_"))
}

// Finding describes the failure for a report.
func (f *Failure) Finding() report.Finding {
	finding := report.Finding{
		ID: f.ID, Kind: report.KindFuzz, Check: f.Check, Severity: f.Check.Severity(), Target: f.Target, Tool: f.Tool,
		Message: f.Message, When: f.When, Fix: f.Fix, InvalidInput: f.InvalidInput, Location: f.Location, Flaky: f.Flaky,
	}
	for _, step := range f.Calls {
		finding.Calls = append(finding.Calls, step.Call)
	}
	if f.Study != nil {
		finding.Evidence = f.Study.describe()
	}
	if f.SDK {
		finding.Tool, finding.Severity, finding.Excused = "", report.Warning, true
		finding.Note = "This happens in the server's SDK, before the tool's code runs. It costs no points."
	}
	return finding
}

// Write saves the failure atomically.
func (f *Failure) Write(path string) error {
	out := *f
	out.Version, out.Calls = failureVersion, append([]Step{}, f.Calls...)
	data, err := jsonval.Indented(out)
	if err != nil {
		return err
	}
	return atomicfile.Write(path, data)
}

// Read loads a failure file, or the failure that a [Failure.Token] holds.
func Read(path string) (*Failure, error) {
	data, err := load(path)
	if err != nil {
		return nil, err
	}
	path = Name(path)
	const again = "restore the file, or run agentkit fuzz to write it anew"
	var head struct{ Version int }
	if json.Unmarshal(data, &head) == nil && head.Version > failureVersion {
		return nil, fmt.Errorf("%s: it has format version %d, and this agentkit reads up to %d; upgrade agentkit", path, head.Version, failureVersion)
	}
	if f := fromToolGuard(data); f != nil {
		return f, nil
	}
	var f Failure
	if err := jsonval.Unmarshal(path, data, &f); err != nil {
		return nil, fmt.Errorf("%w; %s", err, again)
	}
	if f.Version < 1 || f.Check == "" || f.Calls == nil || len(f.Calls) == 0 && f.Check != report.StdoutNoise {
		return nil, fmt.Errorf(`%s: this is no failure file, which has "version", "check" and "calls"; look in .agentkit/failures`, path)
	}
	if i := slices.IndexFunc(f.Steps(), func(step Step) bool { return step.Tool == "" }); i >= 0 {
		return nil, fmt.Errorf(`%s: call %d has no "tool"; %s`, path, i+1, again)
	}
	if flaw := f.flaw(); flaw != "" {
		return nil, fmt.Errorf(`%s: %s; %s`, path, flaw, again)
	}
	f.Rewrite(func(raw []byte) []byte {
		if v, err := jsonval.Decode(raw); err == nil {
			return jsonval.Encode(v) // one line, as the wire needs
		}
		return raw
	})
	return &f, nil
}

// Rewrite replaces the arguments of every call, and the values that they gave.
func (f *Failure) Rewrite(with func(json []byte) []byte) {
	rewrite := func(steps []Step) []Step {
		steps = slices.Clone(steps)
		for i := range steps {
			steps[i].Arguments, steps[i].Gave = with(steps[i].Arguments), slices.Clone(steps[i].Gave)
			for j, given := range steps[i].Gave {
				steps[i].Gave[j].Value = with(given.Value)
			}
		}
		return steps
	}
	if f.Calls = rewrite(f.Calls); f.Study != nil {
		f.Study.Twin, f.Study.Reads = rewrite(f.Study.Twin), slices.Clone(f.Study.Reads)
		for i, read := range f.Study.Reads {
			f.Study.Reads[i].Arguments = with(read.Arguments)
		}
	}
}

// flaw says why the failure cannot be judged, if that is so.
func (f *Failure) flaw() string {
	s := f.Study
	switch {
	case s == nil && f.Check.OnState():
		return `a failure of this check needs its "study"`
	case s == nil:
	case judges[s.Expect] == nil:
		return fmt.Sprintf("this agentkit does not know the expectation %q", s.Expect)
	case s.Setup < 0 || s.Setup >= len(f.Calls):
		return `"setup" must leave at least one of the calls to test`
	case len(s.Twin) == 0 && slices.Contains([]Expectation{LikeTwin, ValuesKept, NoLoss, NoDouble}, s.Expect):
		return `the study has no "twin"`
	case len(s.Values) < map[Expectation]int{ValuesKept: 1, NoDouble: 1, Intact: 3}[s.Expect] || slices.ContainsFunc(s.Values, func(v string) bool { return len(v) < 2 }):
		return `the study lacks its "values"`
	}
	return ""
}

// A State is what became of a saved failure.
type State string

// The states.
const (
	Fixed            State = "fixed"
	StillFails       State = "still fails"
	FailsDifferently State = "fails differently"
)

// Again plays a saved failure. Unless it is fixed, the take's Fault is what fails
// now. vet sees the target's tools first, and can refuse.
func (r *Rig) Again(ctx context.Context, f *Failure, vet func([]tool.Tool) error) (State, Take, error) {
	if f.Study != nil {
		return r.studyAgain(ctx, f, vet)
	}
	for try := 1; ; try++ {
		in, err := r.Open(ctx, f.Verdict)
		if err != nil {
			return "", Take{}, err
		}
		var take Take
		if err = vet(in.Tools()); err == nil {
			take, err = in.Play(ctx, f.Calls, f.Verdict, Haste{})
			take.Stderr = in.Stderr()
		}
		if err = errors.Join(err, in.Close()); err != nil {
			return "", take, err
		}
		if take.Shown {
			return StillFails, take, nil
		}
		if n := len(take.Outcomes); n > 0 {
			last := take.Outcomes[n-1]
			if i := slices.IndexFunc(last.Faults, func(v Verdict) bool { return v.Check.Severity() == report.Error }); i >= 0 {
				take.Fault = last.Faults[i]
				return FailsDifferently, take, nil
			}
		}
		if why := f.unreached(take); why != "" {
			return "", take, fmt.Errorf("cannot tell whether it is fixed: %s", why)
		}
		if !f.Flaky || try == flakyTries {
			return Fixed, take, nil
		}
	}
}

func (r *Rig) studyAgain(ctx context.Context, f *Failure, vet func([]tool.Tool) error) (_ State, take Take, err error) {
	// A first run shows whether the calls still get as far as they did.
	in, err := r.Open(ctx, Verdict{})
	if err != nil {
		return "", take, err
	}
	if err = vet(in.Tools()); err == nil {
		take, err = in.Play(ctx, f.Calls, Verdict{}, Haste{})
	}
	if err = errors.Join(err, in.Close()); err != nil {
		return "", take, err
	}
	tries := 1
	if f.Flaky {
		tries = flakyTries
	} else if f.Calls[len(f.Calls)-1].Parallel {
		tries = raceTries
	}
	stage := &Stage{Rig: r, Samples: Sent(f.Steps())}
	proof, err := stage.Examine(ctx, f, tries, false)
	if err = errors.Join(err, stage.Close()); err != nil {
		return "", take, err
	}
	if take.Fault = f.Verdict; proof != nil {
		take.Shown = true
		return StillFails, take, nil
	}
	for i, o := range take.Outcomes {
		k := slices.IndexFunc(o.Faults, func(v Verdict) bool { return v.Check.Severity() == report.Error })
		switch {
		case k >= 0 && (i >= f.Study.Setup || o.Lost()):
			take.Fault = o.Faults[k]
			return FailsDifferently, take, nil
		case o.Missing != "" || i < f.Study.Setup && o.Status != tool.OK:
			return "", take, fmt.Errorf("cannot tell whether it is fixed: call %d, which the rest needs, answered %.200q; correct the file, or fuzz again", i+1, cmp.Or(o.Missing, o.Text))
		}
	}
	return Fixed, take, nil
}

// unreached says why a take that showed no fault may never have come near it.
func (f *Failure) unreached(take Take) string {
	for i, o := range take.Outcomes {
		if o.Missing != "" {
			return fmt.Sprintf("in call %d, %s", i+1, o.Missing)
		}
		// Turning an invalid call away is a fix. Turning a valid one away leaves the
		// later calls with nothing to work on.
		if o.Status != tool.OK && f.InvalidInput || take.Outcomes[len(take.Outcomes)-1].Status == tool.OK {
			continue
		}
		for _, given := range f.Calls[i].Gave {
			if _, ok := jsonval.Get(o.Value(), given.At); !ok || o.Status != tool.OK {
				return fmt.Sprintf("call %d no longer gives the %s that later calls need (it answered %.200q); correct the file, or fuzz again",
					i+1, jsonval.Path(given.At), o.Text)
			}
		}
	}
	return ""
}
