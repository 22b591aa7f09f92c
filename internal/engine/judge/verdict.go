package judge

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/agentkit/agentkit/internal/engine/crash"
	"github.com/agentkit/agentkit/internal/engine/state"
	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/internal/target/proc"
	"github.com/agentkit/agentkit/internal/text/inert"
	"github.com/agentkit/agentkit/internal/text/lazy"
	"github.com/agentkit/agentkit/report"
	"github.com/agentkit/agentkit/tool"
)

// giantBytes is about the 25,000 tokens at which clients cut a result.
const giantBytes = 100_000

// A Verdict is one fault that a call showed.
type Verdict struct {
	Tool     string       `json:"tool,omitempty"`
	Check    report.Check `json:"check"`
	Message  string       `json:"message"`
	Cause    string       `json:"cause"` // the message with its values taken out
	Location string       `json:"location,omitempty"`
	InSDK    bool         `json:"-"` // it happened before any of the tool's code ran
}

// Matches reports whether other is the fault v. An empty Tool or Cause in v
// matches any.
func (v Verdict) Matches(other Verdict) bool {
	return v.Check == other.Check && (v.Tool == "" || v.Tool == other.Tool) && (v.Cause == "" || v.Cause == other.Cause)
}

// An Outcome is a result and what is wrong with it.
type Outcome struct {
	tool.Result
	Faults []Verdict
	// Doubt is the cause of an error that may be a bug or a refusal. Playing the
	// call for an exception settles it.
	Doubt string

	scratch string
}

// Lost reports whether the instance is of no more use.
func (o Outcome) Lost() bool { return o.Status != tool.OK && o.Status != tool.Error }

var (
	soundsRefused = lazy.Regexp(`(?i)^\W*(?:(?:\w+ )?errors?\b|failed\b|invalid\b|unknown\b|no such\b|(?:ok|success)": ?false)|^.{0,80}\b(?:not found|does not exist)|"(?:status|result)": ?"error"`)
	noError       = lazy.Regexp(`(?i)^\W*(?:errors?": ?(?:null|false|0|""|\[\])|(?:no|0) error)`)
)

// Succeeded reports a success whose text does not say otherwise. One that does is
// never a finding, only no ground to build on.
func (o Outcome) Succeeded() bool {
	start := o.Text[:min(len(o.Text), 200)]
	return o.Status == tool.OK && (!soundsRefused().MatchString(start) || noError().MatchString(start))
}

// View returns the outcome as a look at the target's state.
func (o Outcome) View(name string) state.View {
	v := state.View{Name: name, Text: o.portable(cmp.Or(o.Text, string(o.Structured))), Failed: o.Status != tool.OK && o.Missing == ""}
	if len(o.Structured) > 2*len(o.Text) && o.Status == tool.OK { // the text is only a summary
		v.Text = o.portable(string(o.Structured))
	}
	for _, fault := range o.Faults {
		if fault.Check != report.GiantOutput && fault.Check != report.StdoutNoise {
			v.Text, v.Failed, v.Fault = fault.Message, true, true
		}
	}
	v.Failed = v.Failed && o.Status != tool.TooLarge
	return v
}

var word = lazy.Regexp(`[\pL\pN_](?:[\pL\pN_.:@/-]*[\pL\pN_])?`)

// Value returns the result as data: the structured result, the JSON in its text,
// or else the list of its first words.
func (o Outcome) Value() any {
	text := o.Text
	if o.Structured != nil {
		v, _ := jsonval.Decode([]byte(o.portable(string(o.Structured))))
		// Python's SDKs wrap a returned string, which may be JSON or prose.
		if object, _ := v.(map[string]any); len(object) != 1 || object["result"] != any(text) {
			return v
		}
	}
	text = o.portable(text)
	if v, err := jsonval.Decode([]byte(text)); err == nil {
		return v
	}
	// A returned list becomes one block of text for each item.
	if v, err := jsonval.Decode([]byte("[" + strings.ReplaceAll(text, "}\n{", "},{") + "]")); err == nil {
		return v
	}
	var words []any
	for _, w := range word().FindAllString(text[:min(len(text), 4000)], 200) {
		words = append(words, w)
	}
	return words
}

func (o Outcome) portable(text string) string {
	if o.scratch == "" {
		return text
	}
	return strings.ReplaceAll(text, o.scratch, proc.Placeholder)
}

func (o *Outcome) blame(step Step, check report.Check, message, cause string) *Verdict {
	o.Faults = append(o.Faults, Verdict{Tool: step.Tool, Check: check, Message: o.portable(message), Cause: cause})
	return &o.Faults[len(o.Faults)-1]
}

// blameThrown records a fault that came with a diagnosis.
func (o *Outcome) blameThrown(step Step, check report.Check, lead string, d crash.Diagnosis) {
	d.Message = o.portable(d.Message)
	v := o.blame(step, check, lead+d.Headline(), d.Cause(step.Arguments))
	v.InSDK, v.Location = d.InSDK, d.Location()
}

// judgeProcess records what befell the process, whatever the answer was.
func (o *Outcome) judgeProcess(step Step) {
	switch o.Status {
	case tool.Exited:
		if o.Thrown != nil {
			o.blameThrown(step, report.Exit, "the process ended: ", crash.Explain(o.Thrown))
		} else if d, ok := crash.Last(o.Stderr); ok {
			o.blameThrown(step, report.Exit, "the process died: ", d)
		} else {
			o.blame(step, report.Exit, "the process "+o.Text, "exit")
		}
	case tool.TimedOut:
		o.blame(step, report.Hang, "the tool "+o.Text, "hang")
	case tool.TooLarge:
		if o.Noise == "" {
			o.blame(step, report.GiantOutput, "the tool "+o.Text, "giant")
		}
	}
	if o.Noise != "" {
		o.blame(step, report.StdoutNoise, fmt.Sprintf("wrote %q to stdout, which is for the protocol alone", o.Noise), "noise")
	}
}

// Faults judges an error or an exit that was seen elsewhere than on a rig.
func Faults(call tool.Call, r tool.Result) []Verdict {
	o, step := Outcome{Result: r}, Step{Call: call}
	if o.Status == tool.Error {
		(*Instance)(nil).judgeError(context.Background(), step, &o)
	}
	o.judgeProcess(step)
	return o.Faults
}

func (in *Instance) judge(ctx context.Context, step Step, r tool.Result) Outcome {
	o := Outcome{Result: r, scratch: in.Scratch()}
	if pattern := in.rig.ErrorPattern; o.Status == tool.OK && pattern != nil && pattern.MatchString(o.Text) {
		o.Status = tool.Error
	}
	switch {
	case o.Malformed != "":
		o.blame(step, report.BadOutput, o.Malformed, crash.Cause(o.Malformed, crash.Sent(step.Arguments)))
	case o.Denied:
		o.Missing = fmt.Sprintf("the service did not accept the credentials: %.200s", inert.Squeeze(o.Text))
	case o.Missing != "":
	case o.Status == tool.Error:
		in.judgeError(ctx, step, &o)
	case o.Status == tool.OK:
		in.judgeSuccess(step, &o)
	}
	o.judgeProcess(step)
	return o
}

func (in *Instance) judgeError(ctx context.Context, step Step, o *Outcome) {
	var d crash.Diagnosis
	if o.Thrown != nil {
		d = crash.Explain(o.Thrown)
	} else {
		d = crash.Diagnose(o.Text, o.Stderr, crash.Sent(step.Arguments))
	}
	switch d.Kind {
	case crash.Bug:
		o.blameThrown(step, report.Exception, "", d)
	case crash.BadOutput:
		d.Message = inert.Cut(inert.Squeeze(d.Message), 240)
		o.blameThrown(step, report.BadOutput, "the SDK refused the result: ", d)
		// SDKs list all that is wrong with a result, which varies with the call.
		o.Faults[0].Cause = "refused by the SDK"
	case crash.Doubtful:
		o.Doubt = cmp.Or(crash.Cause(d.Message, crash.Sent(step.Arguments)), "masked")
	case crash.Surroundings:
		o.Missing = fmt.Sprintf("%s: %.200s", d.Class, inert.Squeeze(o.portable(d.Message)))
	case crash.Refusal:
		// Leaving the arguments out is allowed, and means {}. An internal error for
		// the one alone cannot be about what was asked.
		if step.Arguments == nil && o.Internal && in != nil {
			twin, ok := in.Begin(ctx, Step{Call: tool.Call{Tool: step.Tool, Arguments: []byte("{}")}})
			if ok && twin.Wait(ctx, 0).Status == tool.OK {
				o.blame(step, report.Exception, fmt.Sprintf("internal error, though {} succeeds: %.300s", inert.Squeeze(o.Text)), "needs arguments")
			}
		}
	}
}

func (in *Instance) judgeSuccess(step Step, o *Outcome) {
	if output := in.rig.output(step.Tool, in.Tools()); output != nil {
		if value, err := jsonval.Decode(o.Structured); err != nil {
			o.blame(step, report.BadOutput, "the tool declares an output schema, but returned no structured content", "unstructured")
		} else if broken := output.Check(value); len(broken) > 0 {
			o.blame(step, report.BadOutput, fmt.Sprintf("the result breaks the tool's output schema: %.300s", broken[0]),
				"schema: "+broken[0].Path.Name())
		}
	}
	if size := max(len(o.Text), len(o.Structured)); size > giantBytes && !o.onlyMedia() {
		o.blame(step, report.GiantOutput, fmt.Sprintf("answered with %d kB, about %d tokens; clients cut a result at about 25000",
			size/1000, size/4000*1000), "giant")
	}
}

// onlyMedia reports whether the bulk of a result is an image or a sound, which a
// model does not read as text.
func (o Outcome) onlyMedia() bool {
	return len(o.Text) <= giantBytes && strings.Contains(string(o.Structured), `"mimeType"`)
}
