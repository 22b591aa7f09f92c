package replay

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/agentkit/agentkit/internal/atomicfile"
	"github.com/agentkit/agentkit/internal/jsonval"
	"github.com/agentkit/agentkit/report"
	"github.com/agentkit/agentkit/tool"
)

const (
	failureVersion = 1
	maxFailureSize = 32 << 20
	// flakyTries is how often a flaky failure must stay away to count as fixed.
	flakyTries = 20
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
	InvalidInput bool   `json:"invalid_input,omitempty"`
	Flaky        bool   `json:"flaky,omitempty"`
	// SDK marks a fault of the SDK rather than of the tool.
	SDK bool `json:"sdk,omitempty"`
	// Timeout is the time limit that a hang passed, as in "5s".
	Timeout string `json:"timeout,omitempty"`
	Calls   []Step `json:"calls"`
}

var unsafeInName = regexp.MustCompile(`[^A-Za-z0-9_-]+`)

// FileName is the same for every run that finds the same cause.
func (f *Failure) FileName() string {
	name := f.Tool
	if name == "" || f.SDK {
		name = f.Target
	}
	name = string(bytes.TrimLeft(unsafeInName.ReplaceAll([]byte(name), []byte("_")), "-"))
	return fmt.Sprintf("%.64s-%.16s.json", name, unsafeInName.ReplaceAllString(f.ID, "_"))
}

// Finding describes the failure for a report.
func (f *Failure) Finding() report.Finding {
	finding := report.Finding{
		ID: f.ID, Kind: report.KindFuzz, Check: f.Check, Severity: f.Check.Severity(), Target: f.Target, Tool: f.Tool,
		Message: f.Message, When: f.When, InvalidInput: f.InvalidInput, Location: f.Location, Flaky: f.Flaky,
	}
	for _, step := range f.Calls {
		finding.Calls = append(finding.Calls, step.Call)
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
	for i, step := range f.Calls {
		if step.Tool == "" {
			return nil, fmt.Errorf(`%s: call %d has no "tool"; %s`, path, i+1, again)
		}
		if v, err := jsonval.Decode(step.Arguments); err == nil {
			f.Calls[i].Arguments = jsonval.Encode(v) // one line, as the wire needs
		}
	}
	return &f, nil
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
