package outcome

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/agentkit/agentkit/internal/engine/crash"
	"github.com/agentkit/agentkit/internal/engine/state"
	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/internal/json/schema"
	"github.com/agentkit/agentkit/internal/text/failure"
	"github.com/agentkit/agentkit/internal/text/inert"
	"github.com/agentkit/agentkit/internal/text/redact"
	"github.com/agentkit/agentkit/internal/text/words"
	"github.com/agentkit/agentkit/report"
	"github.com/agentkit/agentkit/tool"
)

// giantBytes is about the 25,000 tokens at which clients cut a result.
const giantBytes = 100_000

// A Judge turns the results of one target into outcomes. It is safe for concurrent
// use while its fields are not changed.
type Judge struct {
	// ErrorPattern, if not nil, alone decides which successes are failures by their text.
	ErrorPattern *regexp.Regexp
	// FailureForms holds, by tool, the [Outcome.Form] that was learnt to mean failure.
	FailureForms map[string]string
	// Secrets are taken out of every result before anything else reads it. It may be nil.
	Secrets *redact.Redactor
	// AssertFormats holds results to the formats in their schemas, as MCP clients do.
	AssertFormats bool

	outputs sync.Map // tool name → *schema.Validator
}

// Outcome judges the result of a call to t, which ran with the given scratch folder.
func (j *Judge) Outcome(t tool.Tool, call tool.Call, r tool.Result, scratch string) Outcome {
	o := j.outcome(call, r, scratch)
	matchesPattern := o.Succeeded() && j.ErrorPattern != nil && j.ErrorPattern.MatchString(r.Text)
	switch {
	case o.Malformed != "":
		o.blame(report.BadOutput, o.Malformed, crash.Cause(o.secrets.Message(o.Malformed), crash.Sent(call.Arguments)))
	case o.Withheld != "":
		o.Missing = o.Withheld // so that no check takes it for the tool's refusal
	case o.Denied:
		o.Missing = fmt.Sprintf("the service did not accept the credentials: %.200s", inert.Squeeze(o.Shown(o.Text)))
	case o.Missing != "":
	case o.Rejected != "":
		o.blame(report.BadRequest, "the provider would refuse the agent's next request: "+o.Text, o.Rejected)
	case o.Status == tool.Error || matchesPattern:
		o.Status = tool.Error
		o.judgeError(t)
	case o.Succeeded():
		o.judgeOutput(j.output(t))
		if j.failsByText(o) {
			o.Status, o.ErrorInText = tool.Error, true
			o.judgeError(t)
		} else {
			o.judgeCaughtErrors(t)
		}
	}
	o.judgeProcess()
	return o
}

// Between judges what befell the process after the answer to a call.
func (j *Judge) Between(last tool.Call, r tool.Result, scratch string) Outcome {
	o := j.outcome(last, r, scratch)
	o.judgeProcess()
	return o
}

// Faults returns the faults of an error or an exit that was seen in live traffic.
func (j *Judge) Faults(call tool.Call, r tool.Result) []Verdict {
	o := j.outcome(call, r, "")
	if o.Status == tool.Error {
		o.judgeError(tool.Tool{})
	}
	o.judgeProcess()
	return slices.DeleteFunc(o.Faults, func(v Verdict) bool { return v.Check == report.Uncaught })
}

func (j *Judge) failsByText(o Outcome) bool {
	if j.ErrorPattern != nil {
		return false
	}
	if form, ok := j.FailureForms[o.Call.Tool]; ok && o.Form() == form {
		return true
	}
	if o.Text == "" {
		return failure.Is(string(o.Structured))
	}
	return failure.Is(o.Text)
}

// output returns the validator of a tool's results, or nil if it has no usable
// output schema.
func (j *Judge) output(t tool.Tool) *schema.Validator {
	if t.OutputSchema == nil {
		return nil
	}
	if v, ok := j.outputs.Load(t.Name); ok {
		return v.(*schema.Validator)
	}
	var v *schema.Validator
	if doc, err := jsonval.Decode(t.OutputSchema); err == nil {
		compile := schema.Compile
		if j.AssertFormats {
			compile = schema.CompileOutput
		}
		v, _ = compile(doc) // a broken schema is the schema check's business
	}
	j.outputs.Store(t.Name, v)
	return v
}

func (o *Outcome) blame(check report.Check, message, cause string) *Verdict {
	o.Faults = append(o.Faults, Verdict{Tool: o.Call.Tool, Check: check, Message: o.Shown(message), Cause: cause})
	return &o.Faults[len(o.Faults)-1]
}

// blameThrown records a fault that came with a diagnosis.
func (o *Outcome) blameThrown(check report.Check, lead string, d crash.Diagnosis) *Verdict {
	d.Message = o.Shown(d.Message)
	v := o.blame(check, lead+d.Headline(), d.Cause(o.Call.Arguments))
	v.InSDK, v.Location = d.InSDK, d.Location()
	return v
}

// judgeProcess records what befell the process, whatever the answer was.
func (o *Outcome) judgeProcess() {
	switch o.Status {
	case tool.Exited:
		if o.Thrown != nil {
			o.blameThrown(report.Exit, "the process ended: ", crash.Explain(o.Thrown))
		} else if d, ok := crash.Last(o.Stderr); ok {
			o.blameThrown(report.Exit, "the process died: ", d)
		} else {
			o.blame(report.Exit, "the process "+o.Text, "exit")
		}
	case tool.TimedOut:
		o.blame(report.Hang, "the tool "+o.Text, "hang")
	case tool.TooLarge:
		if o.Noise == "" {
			o.blame(report.GiantOutput, "the tool "+o.Text, "giant")
		}
	}
	if o.Noise != "" {
		o.blame(report.StdoutNoise, fmt.Sprintf("wrote %q to stdout, which is for the protocol alone", o.secrets.Message(o.Noise)), "noise")
	}
	if o.Stray != "" {
		o.blame(report.StdoutNoise, "the server "+o.Stray, "stray answer")
	}
}

func (o *Outcome) judgeError(t tool.Tool) {
	d := o.diagnose()
	// To a tool that takes SQL, the database's complaint is the right answer.
	isAnswer := d.Kind == crash.Uncaught && d.Class == crash.SQLError && takesSQL(t)
	if o.judgeEnding(d, isAnswer || d.Kind == crash.Refusal) {
		return
	}
	switch d.Kind {
	case crash.Bug:
		if !o.ErrorInText || !o.quotes(d.Message) {
			o.blameThrown(report.Exception, "", d)
		}
	case crash.Uncaught:
		if !isAnswer {
			o.blameThrown(report.Uncaught, "", d).Cause = strings.TrimPrefix(d.Class, "json.decoder.")
		}
	case crash.BadOutput:
		d.Message = inert.Cut(inert.Squeeze(o.secrets.Message(d.Message)), 240)
		// SDKs list all that is wrong with a result, which varies with the call.
		o.blameThrown(report.BadOutput, "the SDK refused the result: ", d).Cause = "refused by the SDK"
	case crash.Doubtful:
		o.Doubt = cmp.Or(crash.Cause(d.Message, crash.Sent(o.Call.Arguments)), "masked")
	case crash.Surroundings:
		o.Missing = fmt.Sprintf("%s: %.200s", d.Class, inert.Squeeze(o.Shown(d.Message)))
	}
}

func takesSQL(t tool.Tool) bool {
	return words.OneOf(words.Split(t.Name+" "+t.Description+" "+string(t.InputSchema)), "sql select clause statement")
}

func (o *Outcome) judgeOutput(output *schema.Validator) {
	if output != nil {
		o.judgeStructured(output)
	}
	// A model does not read an image or a sound as text.
	isMedia := func() bool { return len(o.Text) <= giantBytes && bytes.Contains(o.Structured, []byte(`"mimeType"`)) }
	if size := max(len(o.Text), len(o.Structured)); size > giantBytes && !isMedia() {
		o.blame(report.GiantOutput, fmt.Sprintf("answered with %d kB, about %d tokens; clients cut a result at about 25000", size/1000, size/4000*1000), "giant")
	}
}

func (o *Outcome) judgeStructured(output *schema.Validator) {
	value, err := jsonval.Decode(o.unredacted().Structured)
	broken := output.Check(value)
	switch {
	case err == nil && len(broken) == 0:
	case err == nil && broken[0].Keyword == schema.TooCostly:
		o.Unchecked = "some results were not checked against the output schema, whose unions take too many steps"
	case value == nil:
		o.blame(report.BadOutput, "the tool declares an output schema, but returned no structured content", "unstructured")
	default:
		o.blame(report.BadOutput, fmt.Sprintf("the result breaks the tool's output schema: %.300s", o.Shown(fmt.Sprint(broken[0]))), "schema: "+o.Shown(broken[0].Path.Name()))
	}
}

// judgeCaughtErrors looks for a runtime's message inside a success.
func (o *Outcome) judgeCaughtErrors(t tool.Tool) {
	for _, text := range o.errorTexts(t) {
		d := crash.Diagnose(text, "", crash.Sent(o.Call.Arguments))
		if d.Kind == crash.Bug && !o.quotes(d.Message) {
			o.blameThrown(report.Exception, "it reports success, but its answer has ", d)
			return
		}
	}
}

// errorTexts lists the parts of a success in which a tool tells of an error that it
// caught. What a tool that only reads has in a list, or on several lines, is its data.
func (o *Outcome) errorTexts(t tool.Tool) (texts []string) {
	const shortestMessage = 18
	isData := o.Text != "" && strings.ContainsAny(o.Text[:1], "{[")
	isOneLine := len(o.Text) < 300 && !strings.Contains(o.Text, "\n")
	switch {
	case len(o.Text) < shortestMessage || len(o.Text) > giantBytes:
		return nil
	case !isData && isOneLine:
		return []string{o.Text}
	case !failure.Possible(o.Text) && !strings.Contains(o.Text, "arning"):
		return nil
	case !isData && t.ReadOnly:
		return nil
	case !isData:
		lines := strings.Split(o.Text, "\n")
		return slices.DeleteFunc(lines, func(line string) bool { return !failure.Is(line) })
	}
	data, _ := state.Decode(o.Text)
	jsonval.Walk(data, 50, func(path jsonval.Path, v any) {
		text, ok := v.(string)
		inList := path.String() != path.Field()
		isData := t.ReadOnly && inList
		if ok && !isData && words.OneOf(words.Stems(path.Name()), "error exception warning message detail reason") {
			texts = append(texts, text)
		}
	})
	return texts
}

// quotes reports whether a message comes from the call's arguments or from a stored file.
func (o *Outcome) quotes(message string) bool {
	message = message[:min(len(message), 30)]
	escaped := jsonval.Escape(message)
	if strings.Contains(string(o.Call.Arguments), escaped) {
		return true
	}
	files, _ := state.ReadFiles(o.scratch)
	// A server's own log has the message because of this very call.
	named := files.Where(func(v *state.View) bool { return !state.IsLog(v) || bytes.Contains(o.Call.Arguments, []byte(v.Name)) })
	return named.Mentions(message) || named.Mentions(escaped)
}
