package proc

import (
	"context"
	"strings"
	"time"
)

// TypingPause is how long a child's output has to rest before it counts as a prompt.
const TypingPause = 50 * time.Millisecond

// A Typist gives a child its input a line at a time, as a person would. Node's readline drops a
// line that comes before its question, and fails once the input has ended.
type Typist struct {
	*Process
	seen, typedAt int64 // lengths of the log
}

// IsAsked reports whether the child has printed a prompt since the last line: output that ends
// within a line, and has not grown since the last call. Call it once every [TypingPause].
func (t *Typist) IsAsked() bool {
	length := t.Stderr.Len()
	rests := length == t.seen
	t.seen = length
	return rests && length > t.typedAt && !strings.HasSuffix(t.Stderr.Since(length-1), "\n")
}

// Type sends one line.
func (t *Typist) Type(line string) {
	t.typedAt = t.Stderr.Len()
	_, _ = t.Stdin.WriteString(line + "\n") // a child that has closed its input wants none
}

// An Input is what a person would type.
type Input struct {
	Lines []string
	// IsBusy reports whether the child is waiting for something else.
	IsBusy func() bool
}

// typeInto types each line when the child asks, and then ends its input. A child that has shown
// no prompt gets its next line after a while.
func (in Input) typeInto(ctx context.Context, p *Process) {
	const patience = 2 * time.Second
	defer p.Stdin.Close()
	if len(in.Lines) == 0 {
		return
	}
	typist, lines := &Typist{Process: p}, in.Lines
	prompts, idleSince := false, time.Now()
	for {
		select {
		case <-ctx.Done():
			return
		case <-p.Exited():
			return
		case <-time.After(TypingPause):
		}
		isAsked := typist.IsAsked()
		switch {
		case in.IsBusy != nil && in.IsBusy():
			idleSince = time.Now()
		case !isAsked && (prompts || time.Since(idleSince) < patience):
		case len(lines) == 0:
			return
		default:
			typist.Type(lines[0])
			lines, prompts, idleSince = lines[1:], prompts || isAsked, time.Now()
		}
	}
}
