package outcome

import (
	"encoding/json"
	"iter"

	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/tool"
)

// outcome begins the judging of a result. All that a tool says passes through here, so
// no later step can cut, split or lower-case a known secret.
func (j *Judge) outcome(call tool.Call, r tool.Result, scratch string) Outcome {
	for _, text := range []*string{&r.Text, &r.Malformed, &r.Noise, &r.Stderr, &r.Missing} {
		*text = j.Conceal(*text)
	}
	r.Structured = j.concealJSON(r.Structured)
	if r.Thrown != nil {
		thrown := *r.Thrown
		thrown.Message = j.Conceal(thrown.Message)
		r.Thrown = &thrown
	}
	return Outcome{Result: r, Call: call, scratch: scratch, secrets: j.Secrets}
}

// Conceal puts ${NAME} in place of the known secrets in a text from the target.
func (j *Judge) Conceal(text string) string {
	concealed := j.Secrets.Data(text)
	if concealed != text {
		j.Hear(text)
	}
	return concealed
}

func (j *Judge) concealJSON(raw json.RawMessage) json.RawMessage {
	if j.Secrets == nil {
		return raw
	}
	text := string(raw)
	concealed := j.Conceal(text)
	if concealed == text {
		return raw
	}
	if json.Valid([]byte(concealed)) {
		return json.RawMessage(concealed)
	}
	return jsonval.Encode(concealed) // the secret was itself JSON
}

// Hear notes the secrets that a text from the target holds in full.
func (j *Judge) Hear(text string) {
	for name, value := range j.Secrets.Quoted(text) {
		j.heard.Store(name, value)
	}
}

// Heard yields the names and values of the secrets that the target has given out. A call
// may hand those back to it, as it would an id.
func (j *Judge) Heard() iter.Seq2[string, string] {
	return func(yield func(name, value string) bool) {
		j.heard.Range(func(name, value any) bool { return yield(name.(string), value.(string)) })
	}
}

// shown prepares a part of the answer for a message. It also redacts what only looks like
// a secret, which the answer itself keeps, since a later call may need it.
func (o Outcome) shown(text string) string {
	return o.secrets.WithArguments(o.Call.Arguments).Message(o.portable(text))
}
