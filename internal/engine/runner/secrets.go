package runner

import (
	"github.com/agentkit/agentkit/internal/engine/state"
	"github.com/agentkit/agentkit/tool"
)

// hearSchemas lets calls use a secret that a schema gives out, as a default may.
func (t *Target) hearSchemas(tools []tool.Tool) {
	for _, listed := range tools {
		t.Judge.Hear(string(listed.InputSchema))
	}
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
