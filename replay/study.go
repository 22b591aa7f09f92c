package replay

import (
	"fmt"
	"slices"

	"github.com/agentkit/agentkit/internal/engine/check"
	"github.com/agentkit/agentkit/internal/engine/runner"
	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/report"
	"github.com/agentkit/agentkit/tool"
)

// A study is the part of a failure that says what has to hold of the state, for the faults
// that no answer shows by itself.
type study struct {
	// Expect names the property.
	Expect string `json:"expect"`
	// Setup is how many of the calls only prepare. The rest are under test.
	Setup int `json:"setup"`
	// Twin is the control: it takes the place of the calls under test in a second run.
	Twin []runner.Step `json:"twin,omitempty"`
	// Reads look at the state, as the files in the scratch folder do.
	Reads []tool.Call `json:"reads,omitempty"`
	// Files names what is looked at besides, in the copy of the working folder and the home folder.
	Files []string `json:"files,omitempty"`
	// Values are the texts to look for, and Fields the arguments to follow.
	Values []string       `json:"values,omitempty"`
	Fields []jsonval.Path `json:"fields,omitempty"`
}

// needs lists what the properties cannot be judged without.
var needs = map[string]struct {
	twin           bool
	values, fields int
}{
	"like-twin":        {twin: true},
	"values-kept":      {twin: true, values: 1},
	"no-loss":          {twin: true},
	"no-double":        {twin: true, values: 1},
	"intact":           {values: 3},
	"not-stored":       {values: 1, fields: 1},
	"field-kept":       {fields: 1},
	"enum-value-works": {twin: true, fields: 1},
	"optional-works":   {twin: true, fields: 1},
}

// Flaw says why a study of so many calls cannot be judged, if that is so.
func (s *study) Flaw(calls int) string {
	isKnown := slices.ContainsFunc(check.All, func(c *check.Check) bool { return c.Expect == s.Expect })
	hasShortValue := slices.ContainsFunc(s.Values, func(v string) bool { return len(v) < 2 })
	switch need := needs[s.Expect]; {
	case !isKnown || s.Expect == "":
		return fmt.Sprintf("this agentkit does not know the expectation %q", s.Expect)
	case s.Setup < 0 || s.Setup >= calls:
		return `"setup" must leave at least one of the calls to test`
	case need.twin && len(s.Twin) == 0:
		return `the study has no "twin"`
	case len(s.Values) < need.values || hasShortValue:
		return `the study lacks its "values"`
	case len(s.Fields) < need.fields:
		return `the study lacks its "fields"`
	}
	return ""
}

// Describe shows a reader the calls that are made besides those under test.
func (s *study) Describe() (details []report.Detail) {
	add := func(label string, call tool.Call) {
		details = append(details, report.Detail{Label: label, Text: call.Tool + " " + jsonval.BriefArguments(call.Arguments)})
	}
	if len(s.Twin) == 1 && s.Expect != "intact" {
		add("control", s.Twin[0].Call)
	}
	for _, read := range s.Reads[:min(len(s.Reads), 2)] {
		add("seen by", read)
	}
	return details
}

// New returns the failure of a violation that a case shows. It is for agentkit's own use.
func New(target string, ch *check.Check, v check.Violation, c runner.Case) *Failure {
	f := &Failure{
		ID: report.ID(target, v.Tool, v.Check, v.Cause), Target: target, Verdict: v.Verdict, Difference: v.Difference,
		Fix: v.Fix, Warning: v.Warning, Calls: slices.Concat(c.Setup, c.Steps), FailureForms: map[string]string{},
	}
	if !ch.OnAnswer() {
		f.Study = &study{Expect: ch.Expect, Setup: len(c.Setup), Twin: c.Control, Reads: c.Reads, Values: c.Values, Fields: c.Fields}
	} else if len(c.Reads) > 0 {
		f.Read = &c.Reads[0]
	}
	return f
}

// asCase returns the failure's calls and the check that judges them, which is nil if this
// agentkit does not have it.
func (f *Failure) asCase() (runner.Case, *check.Check) {
	s := f.Study
	if s == nil {
		return runner.Case{Steps: f.Calls}, check.Find(f.Check, "")
	}
	return runner.Case{
		Setup: f.Calls[:s.Setup], Steps: f.Calls[s.Setup:], Control: s.Twin, Stateful: true, Reads: s.Reads,
		Values: s.Values, Fields: s.Fields, Cause: f.Cause, Invalid: f.InvalidInput,
	}, check.Find(f.Check, s.Expect)
}
