package outcome

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/agentkit/agentkit/internal/engine/crash"
	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/tool"
)

// outcome begins the judging of a result. All that a tool says passes through here, so
// no later step can cut, split or lower-case a known secret.
func (j *Judge) outcome(call tool.Call, r tool.Result, scratch string) Outcome {
	o := Outcome{Result: r, Call: call, scratch: scratch, secrets: j.Secrets}
	if j.Secrets == nil {
		return o
	}
	for _, text := range []*string{&o.Text, &o.Malformed, &o.Noise, &o.Stderr, &o.Missing, &o.Stray, &o.Withheld} {
		*text = j.Secrets.Data(*text)
	}
	o.Judgements = slices.Clone(r.Judgements)
	for i, judged := range o.Judgements {
		o.Judgements[i].Broken, o.Judgements[i].Problem = j.Secrets.Data(judged.Broken), j.Secrets.Data(judged.Problem)
	}
	o.Structured = j.ConcealJSON(r.Structured)
	changed := o.Text != r.Text || o.Stderr != r.Stderr || !bytes.Equal(o.Structured, r.Structured)
	if r.Thrown != nil {
		thrown := *r.Thrown
		thrown.Message = j.Secrets.Data(thrown.Message)
		o.Thrown, changed = &thrown, changed || thrown != *r.Thrown
	}
	if changed {
		o.original = new(r)
	}
	return o
}

// ConcealJSON takes the known secrets out of a JSON text.
func (j *Judge) ConcealJSON(raw json.RawMessage) json.RawMessage {
	text := string(raw)
	concealed := j.Secrets.Data(text)
	switch {
	case concealed == text:
		return raw
	case json.Valid([]byte(concealed)):
		return json.RawMessage(concealed)
	}
	return jsonval.Encode(concealed) // the secret was itself JSON
}

// unredacted returns the result as the target sent it. Verdicts go by that, since a
// placeholder may break a schema's pattern, and ${API_KEY} reads like a key that is missing.
func (o Outcome) unredacted() *tool.Result {
	if o.original != nil {
		return o.original
	}
	return &o.Result
}

// diagnose explains an error.
func (o Outcome) diagnose() (d crash.Diagnosis) {
	r := o.unredacted()
	if r.Thrown != nil {
		d = crash.Explain(r.Thrown)
	} else {
		d = crash.Diagnose(r.Text, r.Stderr, crash.Sent(o.Call.Arguments))
	}
	if o.original != nil {
		d.Message = o.secrets.Data(d.Message)
	}
	return d
}

// Secrets returns the known secrets that the answer has given out, by name.
func (o Outcome) Secrets() map[string]string {
	if o.original == nil {
		return nil
	}
	return o.secrets.Quoted(o.original.Text + "\n" + string(o.original.Structured))
}

// Shown prepares a part of the answer for a message. It also redacts what only looks like
// a secret, which the answer itself keeps, since a later call may need it.
func (o Outcome) Shown(text string) string {
	return o.secrets.WithArguments(o.Call.Arguments).Message(o.portable(text))
}
