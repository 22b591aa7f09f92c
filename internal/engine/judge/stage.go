package judge

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/agentkit/agentkit/internal/engine/safety"
	"github.com/agentkit/agentkit/internal/engine/state"
	"github.com/agentkit/agentkit/tool"
)

// A Stage plays one sequence after another from the same starting state, and looks
// at what each leaves behind. One goroutine uses it at a time.
type Stage struct {
	Rig *Rig
	// Rewinds says that the target keeps all of its state in scratch files, so that
	// putting them back is as good as a restart.
	Rewinds bool
	// Samples is text that names the sample files to provide. They are made before the
	// setup and never again, since that would look like a change.
	Samples []byte
	// Pure says that the calls under test write nothing, so that one instance can
	// serve all the runs whose answers are compared.
	Pure bool
	// Starts counts the instances so far.
	Starts int

	in           *Instance
	blank, ready func() bool // rewind to before and to after the setup; nil if they cannot
	setup        []Step
	provided     []byte
	logs         []string // files that are no state, whatever their names
	watched      bool     // this instance's logs are known
}

// Adopt takes over a running instance. blank, if not nil, rewinds it to its start.
func (s *Stage) Adopt(in *Instance, blank func() bool) {
	s.in, s.blank, s.ready, s.watched, in.staged = in, blank, nil, false, true
}

// Release hands the instance back.
func (s *Stage) Release() *Instance {
	in := s.in
	if s.in = nil; in != nil {
		in.staged = false
	}
	return in
}

// Live reports whether there is an instance to go on with.
func (s *Stage) Live() bool { return s.in != nil }

// Close stops the instance.
func (s *Stage) Close() error {
	if in := s.Release(); in != nil {
		return in.Close()
	}
	return nil
}

// Reset brings the target to the state that setup leads to from a fresh start.
func (s *Stage) Reset(ctx context.Context, setup []Step) error {
	same := slices.EqualFunc(setup, s.setup, func(a, b Step) bool { return a.Tool == b.Tool && string(a.Arguments) == string(b.Arguments) })
	if s.Rewinds && s.in != nil && same && bytes.Equal(s.Samples, s.provided) && s.ready != nil && s.ready() {
		return nil
	}
	if !s.Rewinds || s.in == nil || s.blank == nil || !s.blank() {
		if err := s.Close(); err != nil {
			return err
		}
		s.Starts++
		in, err := s.Rig.Open(ctx, Verdict{})
		if err != nil {
			return err
		}
		if s.Adopt(in, nil); s.Rewinds {
			s.blank = in.Checkpoint()
		}
	}
	safety.Provide(s.in.Scratch(), s.Samples)
	s.provided = s.Samples
	_, err := s.Play(ctx, setup)
	if s.setup, s.ready = setup, nil; s.Rewinds && s.in != nil {
		s.ready = s.in.Checkpoint()
	}
	return err
}

// Play goes on with steps. If they cost the instance, it has fewer outcomes or a lost one.
func (s *Stage) Play(ctx context.Context, steps []Step) ([]Outcome, error) {
	if s.in == nil || len(steps) == 0 {
		return nil, nil
	}
	take, err := s.in.Play(ctx, steps, Verdict{}, Haste{Prompt: true})
	if slices.ContainsFunc(take.Outcomes, Outcome.Lost) {
		err = errors.Join(err, s.Close())
	}
	return take.Outcomes, err
}

// Look observes the files, and then the answers to reads.
func (s *Stage) Look(ctx context.Context, reads []tool.Call) (state.State, error) {
	if s.in == nil {
		return nil, nil
	}
	seen := state.Files(s.in.Scratch())
	steps := make([]Step, len(reads))
	for i, read := range reads {
		steps[i].Call = read
	}
	outcomes, err := s.Play(ctx, steps)
	if !s.watched && len(reads) > 0 && s.in != nil {
		s.logs, s.watched = append(s.logs, state.Logs(seen, state.Files(s.in.Scratch()), reads[0].Tool)...), true
	}
	seen = slices.DeleteFunc(seen, func(v state.View) bool { return slices.Contains(s.logs, v.Name) })
	for i, o := range outcomes {
		seen = append(seen, o.View(reads[i].Tool))
		seen[len(seen)-1].Asked = string(reads[i].Arguments)
	}
	return seen, err
}

// A Scene is some calls, and the state around them.
type Scene struct {
	Before  []state.State // with nothing done in between
	Answers []Outcome
	After   state.State
}

// Perform looks as often as asked, plays steps, and looks again.
func (s *Stage) Perform(ctx context.Context, looks int, steps []Step, reads []tool.Call) (sc Scene, err error) {
	sc.Before = make([]state.State, looks)
	for i := range looks {
		if sc.Before[i], err = s.Look(ctx, reads); err != nil {
			return sc, err
		}
	}
	if sc.Answers, err = s.Play(ctx, steps); err != nil || s.in == nil {
		sc.Answers = nil // a lost instance is another check's business
		return sc, err
	}
	sc.After, err = s.Look(ctx, reads)
	return sc, err
}

// Succeeded reports whether every call of the scene did.
func (sc Scene) Succeeded() bool {
	return len(sc.Answers) > 0 && !slices.ContainsFunc(sc.Answers, func(o Outcome) bool { return !o.Succeeded() })
}

// Last is the answer to the scene's last call.
func (sc Scene) Last() Outcome {
	if len(sc.Answers) == 0 {
		return Outcome{}
	}
	return sc.Answers[len(sc.Answers)-1]
}

// A batcher answers calls one at a time, unless it is given them together.
type batcher interface {
	SendBatch(ctx context.Context, calls []tool.Call) []tool.Wait
}

// beginAll sends calls that are to run at the same time.
func (in *Instance) beginAll(ctx context.Context, steps []Step) (batch []Pending, ok bool) {
	b, together := in.Session.(batcher)
	together = together && in.staged && in.rig.Screen == nil && len(steps) > 1
	var calls []tool.Call
	for _, step := range steps {
		call, ok := in.prepare(ctx, step)
		if !ok {
			return nil, false
		}
		if batch, calls = append(batch, Pending{Step: step, in: in}), append(calls, call); !together {
			batch[len(batch)-1].wait = in.send(ctx, call)
		}
	}
	if together {
		for i, wait := range b.SendBatch(ctx, calls) {
			batch[i].wait = wait
		}
	}
	return batch, true
}

// settle gives a write that lags behind its answer the time to land.
func settle(ctx context.Context) {
	select {
	case <-time.After(150 * time.Millisecond):
	case <-ctx.Done():
	}
}
