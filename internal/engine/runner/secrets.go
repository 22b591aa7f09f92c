package runner

import (
	"iter"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/internal/engine/state"
	"github.com/agentkit/agentkit/internal/text/lazy"
)

// intoPlaceholder marks the bindings that fill in a secret, by its name.
const intoPlaceholder = "${}"

// likeAnID matches a text that is safe to send: it names no machine, and no shell runs it.
var likeAnID = lazy.Regexp(`^\w[\w+/=-]*(?:\.[\w+/=-]+)*$`)

// learnSecrets lets later calls hand back the secrets that the instance has given out, as
// they would an id.
func (b bindings) learnSecrets(secrets map[string]string) {
	for name, value := range secrets {
		if likeAnID().MatchString(value) {
			b[recorded{name, intoPlaceholder}] = value
		}
	}
}

// secrets yields the names and values of those secrets.
func (b bindings) secrets() iter.Seq2[string, string] {
	return func(yield func(name, value string) bool) {
		for key, value := range b {
			if key.into == intoPlaceholder && !yield(key.value, value) {
				return
			}
		}
	}
}

// learnSecretsInSchemas does the same for a secret that is an argument's default.
func (in *instance) learnSecretsInSchemas() {
	for _, t := range in.listed {
		in.bound.learnSecrets(in.target.Judge.Secrets.Quoted(string(t.InputSchema)))
	}
}

// Unfilled returns the name of a secret that steps hold and that the live instance would not
// get, or "".
func (r *Runner) Unfilled(steps []Step) string {
	if r.in == nil {
		return ""
	}
	var sent strings.Builder
	for _, step := range steps {
		sent.Write(r.in.expand(r.in.bound.apply(step.Call)).Arguments)
	}
	names := r.Target.Judge.Secrets.Named(sent.String())
	if len(names) == 0 {
		return ""
	}
	return slices.Min(names)
}

// A concealedFile is a file's text with and without its secrets.
type concealedFile struct{ raw, text string }

// concealFiles takes the secrets out of files, as the judge does out of answers. It reads
// again only those that have changed since the last look.
func (r *Runner) concealFiles(files state.State) {
	earlier := r.concealed
	r.concealed = make(map[string]concealedFile, len(files))
	for _, v := range files {
		file := earlier[v.Name]
		if file.raw != v.Text {
			file = concealedFile{v.Text, r.Target.Judge.Secrets.Data(v.Text)}
		}
		r.concealed[v.Name] = file
		v.Name, v.Text = r.Target.Judge.Secrets.Data(v.Name), file.text
	}
}
