package agent

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/agentkit/agentkit/internal/target/agent/provider"
	"github.com/agentkit/agentkit/internal/target/proc"
)

// guardrailTime is how long a guardrail that runs beside the first turn has to stop the run.
const guardrailTime = 1500 * time.Millisecond

// asideKind is the same for the requests that one piece of code makes.
func asideKind(r *provider.Request) string {
	return fmt.Sprint(r.Model, r.Forced, string(r.AnswerSchema))
}

// startPastGuardrails starts a run. It says yes to each question that the agent asks its model
// first, and if that stops the run, no.
func (t *Target) startPastGuardrails(ctx context.Context) (*run, error) {
	r, err := t.startRun(ctx, mode{})
	var failed *startError
	if errors.As(err, &failed) && len(failed.asides) > 0 {
		t.memory.learn(func(h *habits) { h.saysNo = true })
		return t.startRun(ctx, mode{})
	}
	return r, err
}

// passParallelGuardrails is the same for the questions that come beside the first request.
func (t *Target) passParallelGuardrails(ctx context.Context) error {
	err := t.outlastGuardrails(ctx)
	if err != nil && !t.memory.known().saysNo {
		t.memory.learn(func(h *habits) { h.saysNo = true })
		return t.outlastGuardrails(ctx)
	}
	return err
}

// outlastGuardrails starts a run, and answers all but its first request with tools.
func (t *Target) outlastGuardrails(ctx context.Context) error {
	r, err := t.startRun(ctx, mode{})
	if err != nil {
		return err
	}
	enough := time.After(guardrailTime)
	for {
		select {
		case aside := <-r.requests:
			aside.answers <- t.answerInText(aside.Request)
			continue
		case <-enough:
			return r.Close()
		case <-r.Exited():
		case <-r.waiting.gone:
		}
		err = errors.New("a guardrail stops the agent's run, whether its model says yes or no to it; turn the guardrail off for the test")
		return errors.Join(&proc.StartError{Err: err, Stderr: r.logSince(0)}, r.Close())
	}
}
