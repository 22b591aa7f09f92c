package judge

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/internal/engine/state"
	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/internal/text/inert"
	"github.com/agentkit/agentkit/internal/text/lazy"
	"github.com/agentkit/agentkit/report"
	"github.com/agentkit/agentkit/tool"
)

// A Study is what has to hold of the state that a sequence leaves, for the faults
// that no answer shows by itself.
type Study struct {
	Expect Expectation `json:"expect"`
	// Setup is how many of the calls only prepare. The rest are under test.
	Setup int `json:"setup"`
	// Twin takes the place of the calls under test in a second run, to compare with.
	Twin []Step `json:"twin,omitempty"`
	// Reads look at the state, as the files in the scratch folder do.
	Reads []tool.Call `json:"reads,omitempty"`
	// Values are the texts to look for.
	Values []string `json:"values,omitempty"`
}

// An Expectation names what a [Study] checks.
type Expectation string

// The expectations.
const (
	ReadsWork  Expectation = "reads-work"  // as they did before
	NoChange   Expectation = "no-change"   // by a call that fails, or that says it makes none
	LikeTwin   Expectation = "like-twin"   // in the state and, where nothing is written, in the answer
	ValuesKept Expectation = "values-kept" // if the twin keeps them
	NoLoss     Expectation = "no-loss"     // of what was there, if the twin keeps it
	NoDouble   Expectation = "no-double"   // of a value that the twin keeps once
	Intact     Expectation = "intact"      // the first value, which runs from the second to the third
	NoGarbage  Expectation = "no-garbage"
)

// A Proof says how a study's expectation was broken.
type Proof struct {
	Effect string // in words that follow "…, and"
	View   string // the read or file that shows it
	Flaky  bool
}

// An exam is one application of a study.
type exam struct {
	*Study
	stage        *Stage
	check        report.Check
	setup, probe []Step
	hasty        bool // it draws its conclusion from one run of each sequence
	pure         bool // the twin was seen to write nothing
	err          error
}

var judges = map[Expectation]func(*exam, context.Context) *Proof{
	ReadsWork: (*exam).readsWork, NoChange: (*exam).noChange, LikeTwin: (*exam).likeTwin, ValuesKept: (*exam).valuesKept,
	NoLoss: (*exam).noLoss, NoDouble: (*exam).noDouble, Intact: (*exam).intact, NoGarbage: (*exam).noGarbage,
}

// Examine plays the calls of a study, up to tries times, and returns a proof if the
// fault shows. A hasty one is good enough to shrink by, but not to report.
func (s *Stage) Examine(ctx context.Context, check report.Check, calls []Step, study *Study, tries int, hasty bool) (*Proof, error) {
	e := &exam{Study: study, stage: s, check: check, setup: calls[:study.Setup], probe: calls[study.Setup:], hasty: hasty}
	for try := 0; try < tries && e.err == nil; try++ {
		if proof := judges[e.Expect](e, ctx); proof != nil && e.err == nil {
			proof.Flaky = try > 0
			return proof, nil
		}
	}
	return nil, e.err
}

// Flaw says why a study of so many calls cannot be judged, if that is so.
func (s *Study) Flaw(calls int) string {
	switch {
	case judges[s.Expect] == nil:
		return fmt.Sprintf("this agentkit does not know the expectation %q", s.Expect)
	case s.Setup < 0 || s.Setup >= calls:
		return `"setup" must leave at least one of the calls to test`
	case len(s.Twin) == 0 && slices.Contains([]Expectation{LikeTwin, ValuesKept, NoLoss, NoDouble}, s.Expect):
		return `the study has no "twin"`
	case len(s.Values) < map[Expectation]int{ValuesKept: 1, NoDouble: 1, Intact: 3}[s.Expect] || slices.ContainsFunc(s.Values, func(v string) bool { return len(v) < 2 }):
		return `the study lacks its "values"`
	}
	return ""
}

// Sent is the arguments of all the steps, as one text.
func Sent(steps []Step) []byte {
	var all []byte
	for _, step := range steps {
		all = append(append(all, step.Arguments...), ' ')
	}
	return all
}

func (e *exam) run(ctx context.Context, steps []Step, looks int) (sc Scene) {
	if e.err == nil && (e.stage.in == nil || !e.stage.Pure || e.Expect != LikeTwin) {
		e.err = e.stage.Reset(ctx, e.setup)
	}
	if sc.Before = make([]state.State, looks); e.err == nil {
		sc, e.err = e.stage.Perform(ctx, looks, steps, e.Reads)
	}
	return sc
}

func (e *exam) parallel() bool { return e.probe[len(e.probe)-1].Parallel }

func (e *exam) readsWork(ctx context.Context) *Proof {
	sc := e.run(ctx, e.probe, 1)
	i := state.Broken(sc.Before[0], sc.After)
	if i < 0 || !slices.ContainsFunc(sc.Answers, Outcome.Succeeded) {
		return nil
	}
	// A read that fails only now and then, or only for a moment, was not poisoned.
	if !e.hasty && e.stage.in != nil {
		settle(ctx)
		var again state.State
		if again, e.err = e.stage.Look(ctx, e.Reads); state.Broken(sc.Before[0], again) != i {
			return nil
		}
	}
	if !e.hasty {
		if idle := e.run(ctx, nil, 3); slices.ContainsFunc(idle.Before, func(s state.State) bool { return state.Broken(sc.Before[0], s) == i }) {
			return nil
		}
	}
	victim := sc.After.Reads()[i]
	return &Proof{Effect: fmt.Sprintf("%s then fails: %s", victim.Name, inert.Cut(inert.Squeeze(victim.Text), 240)), View: victim.Name}
}

// honest matches an error that tells of the part that it has done.
var honest = lazy.Regexp(`(?i)\bpartial|\b[1-9]\d* (?:of|out of) \d+|\b[1-9]\d*\W+(?:\w+ )?(?:succeeded|successful|created|applied|processed|imported)|"?(?:succeeded|successful|created|applied|processed|imported)"?:? ?(?:[1-9]|\[\s*[^\s\]])|attempts? (?:left|remaining)`)

// Unasked says how the scene's last call changed the state, if it should not have.
func (sc Scene) Unasked(name string, failing bool) []state.Change {
	last := sc.Last()
	if failing && (last.Status != tool.Error || last.Missing != "" || honest().MatchString(last.Text)) || !failing && last.Status != tool.OK {
		return nil
	}
	return state.Changed(sc.Before, sc.After, name)
}

func (e *exam) noChange(ctx context.Context) *Proof {
	var first state.Change
	for run := 0; run == 0 || run == 1 && !e.hasty; run++ {
		changes := e.run(ctx, e.probe, 3).Unasked(e.probe[0].Tool, e.check == report.ErrorChangedState)
		i := slices.IndexFunc(changes, func(c state.Change) bool { return run == 0 || c.View == first.View })
		if i < 0 {
			return nil
		}
		first = changes[i]
	}
	return &Proof{Effect: "afterwards " + first.String(), View: first.View}
}

// warns matches an answer that tells the model what became of its argument.
var warns = lazy.Regexp(`(?i)\b(?:warning|ignor(?:ed|ing)|invalid|unrecogni[sz]ed|falling back|defaulting|treated as|must be|expected)\b`)

// Result is the state that a scene leaves, with its answer if the twin wrote nothing.
func (sc Scene) Result(answer bool) state.State {
	if !answer {
		return sc.After
	}
	return append(slices.Clip(sc.After), sc.Last().View("the answer"))
}

// Pure reports whether the scene's calls were seen to change nothing.
func (sc Scene) Pure() bool { return len(state.Changed(sc.Before, sc.After, "")) == 0 }

// Warned reports whether the scene's answer has a warning that the twin's lacks.
func (sc Scene) Warned(twin Scene) bool {
	return len(warns().FindAllString(sc.Last().Text, 9)) > len(warns().FindAllString(twin.Last().Text, 9))
}

func (e *exam) likeTwin(ctx context.Context) *Proof {
	var ours, theirs, starts []state.State
	for runs := 2; ; {
		sc, twin := e.run(ctx, e.probe, 1), e.run(ctx, e.Twin, 1) // alike, for a target that counts its calls
		refusedNone := e.probe[0].Arguments == nil && sc.Last().Status == tool.Error
		if !twin.Succeeded() || !sc.Succeeded() && !refusedNone || sc.Warned(twin) && !refusedNone {
			return nil
		}
		if len(ours) == 0 {
			e.pure = !e.parallel() && twin.Pure()
		}
		ours, theirs = append(ours, sc.Result(e.pure)), append(theirs, twin.Result(e.pure))
		starts = slices.Concat(starts, sc.Before, twin.Before)
		changes := state.Differ(theirs, ours, starts...)
		if len(changes) == 0 || changes[0].Reordered && e.parallel() {
			return nil
		}
		if changes[0].Reordered {
			runs = 4 // an order may be random, and two runs agree by chance
		}
		if e.hasty || len(ours) >= runs {
			return &Proof{Effect: changes[0].String(), View: changes[0].View}
		}
	}
}

// hedges matches an answer that does not claim to have written anything.
var hedges = lazy.Regexp(`(?i)\b(?:pending|queued|scheduled|draft|dry.?run|preview|no changes?|unchanged|skipp\w+|ignored|already|nothing|duplicate|no (?:such|match\w*)|not \w+ed)\b`)

// Claims reports whether the scene's answer says as much as one that is known to have written.
func (sc Scene) Claims(written Scene, steps, writing []Step, marker string) bool {
	ours, theirs := sc.Last().Text, written.Last().Text
	if !sc.Succeeded() || len(hedges().FindAllString(ours, 9)) > len(hedges().FindAllString(theirs, 9)) {
		return false
	}
	if len(steps) > 1 || steps[0].Tool != writing[0].Tool {
		return true
	}
	echoed := func(text string) bool { return strings.Contains(text, marker[:2]) }
	return state.Alike(ours, theirs, string(Sent(slices.Concat(steps, writing)))) && echoed(ours) == echoed(theirs)
}

func (e *exam) valuesKept(ctx context.Context) *Proof {
	sc := e.run(ctx, e.probe, 1)
	missing := func(value string) bool { return sc.After.Reads().Count(value) == 0 }
	if !sc.Succeeded() || !slices.ContainsFunc(e.Values, missing) {
		return nil
	}
	if !e.hasty {
		settle(ctx)
		sc.After, e.err = e.stage.Look(ctx, e.Reads)
	}
	twin := e.run(ctx, e.Twin, 0)
	if !twin.Succeeded() || !sc.Claims(twin, e.probe, e.Twin, e.Values[0]) || state.Broken(sc.Before[0], sc.After) >= 0 {
		return nil
	}
	for _, value := range e.Values {
		if kept := twin.After.Showing(value); len(kept) > 0 && missing(value) && (kept[0].Kind == state.Read || sc.After.Count(value) == 0) {
			return &Proof{Effect: fmt.Sprintf("%q is not in %s afterwards", value, kept[0].Label()), View: kept[0].Label()}
		}
	}
	return nil
}

func (e *exam) noLoss(ctx context.Context) *Proof {
	sc, twin := e.run(ctx, e.probe, 1), e.run(ctx, e.Twin, 1)
	if !sc.Succeeded() || !twin.Succeeded() {
		return nil
	}
	if lost := state.Lost(sc.Before[0], twin.After, sc.After); len(lost) > 0 {
		return &Proof{Effect: "afterwards " + lost[0].String(), View: lost[0].View}
	}
	return nil
}

func (e *exam) noDouble(ctx context.Context) *Proof {
	sc, twin := e.run(ctx, e.probe, 0), e.run(ctx, e.Twin, 0)
	ours, theirs := sc.After.Showing(e.Values[0]), twin.After.Showing(e.Values[0])
	if !sc.Succeeded() || len(theirs) == 0 || ours.Most(e.Values[0]) <= theirs.Most(e.Values[0]) {
		return nil
	}
	return &Proof{Effect: ours[0].Label() + " then has it twice", View: ours[0].Label()}
}

func (e *exam) intact(ctx context.Context) *Proof {
	sc := e.run(ctx, e.probe, 0)
	view, got, mangled := sc.After.Mangled(e.Values[0], e.Values[1], e.Values[2])
	if !sc.Succeeded() || !mangled {
		return nil
	}
	return &Proof{Effect: fmt.Sprintf("%s has %s in place of %s", view.Label(), jsonval.Encode(inert.Cut(got, 120)), jsonval.Brief(e.Values[0])), View: view.Label()}
}

func (e *exam) noGarbage(ctx context.Context) *Proof {
	sc := e.run(ctx, e.probe, 1)
	view, garbage, garbled := state.Garbled(sc.Before[0], sc.Result(true), string(Sent(slices.Concat(e.setup, e.probe))))
	if !sc.Succeeded() || !garbled {
		return nil
	}
	return &Proof{Effect: fmt.Sprintf("%s has %+q in it", view.Label(), garbage), View: view.Label()}
}

// Describe shows a reader the calls that are made besides those under test.
func (s *Study) Describe() (details []report.Detail) {
	add := func(label string, call tool.Call) {
		details = append(details, report.Detail{Label: label, Text: call.Tool + " " + jsonval.BriefArguments(call.Arguments)})
	}
	if len(s.Twin) == 1 {
		add("versus", s.Twin[0].Call)
	}
	for _, read := range s.Reads[:min(len(s.Reads), 2)] {
		add("seen by", read)
	}
	return details
}
