package fuzz

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/agentkit/agentkit/internal/engine/judge"
	"github.com/agentkit/agentkit/report"
	"github.com/agentkit/agentkit/tool"
)

// maxPlays bounds the fresh instances that shortening one sequence may take.
const maxPlays = 40

// isolate finds a short sequence that shows the suspect on a fresh instance.
// If that instance survives, it is left in sus.live for shrinking.
func (r *run) isolate(ctx context.Context, sus *suspect) error {
	sus.isolated = true
	s := search{run: r, sus: sus}
	alone := []judge.Step{sus.step}
	prepared := slices.Concat(sus.setup, alone)
	plans := []struct {
		steps []judge.Step
		try   bool
		flaky bool // the same was tried before
	}{
		{alone, len(sus.batch) < 2, false},
		{prepared, len(sus.batch) < 2 && len(sus.setup) > 0, false},
		{slices.Concat(sus.setup, sus.history), len(sus.history) > 0, false},
		{slices.Concat(sus.setup, together(sus.batch)), len(sus.batch) > 1, false},
		{slices.Concat(sus.setup, slices.Repeat(alone, 20)), sus.Check != report.Hang, false},
		{prepared, true, true},
	}
	if sus.Check == report.GiantOutput {
		plans = plans[:2] // a long history may be what made it large
	}
	for i, plan := range plans {
		if !plan.try || s.err != nil || sus.cleared {
			continue
		}
		want := sus.Verdict
		s.prompt = i < 2
		if i < 2 && sus.Tool != "" {
			want.Cause = "" // the probe may know it better than the wire did
		}
		if s.shows(ctx, plan.steps, want) {
			sus.flaky = plan.flaky
			s.shorten(ctx, i > 1)
			break
		}
	}
	sus.heldBack = errors.Is(s.err, judge.ErrHeldBack)
	return s.err
}

// A search plays sequences for one suspect, and keeps the last that showed it.
type search struct {
	*run
	sus    *suspect
	plays  int
	prompt bool // the fault is expected during the last call, not after it
	err    error
}

func (s *search) shows(ctx context.Context, steps []judge.Step, want judge.Verdict) bool {
	if s.plays++; s.plays > maxPlays || s.err != nil || len(steps) == 0 {
		return false
	}
	haste := judge.Haste{Prompt: s.prompt}
	if want.Check == report.Hang {
		haste.Limit = s.sus.patience
	}
	steps = slices.Clone(steps)
	steps[0].Parallel = false
	if s.err = s.sus.release(); s.err != nil {
		return false
	}
	var take judge.Take
	if s.sus.live, s.err = s.lend(ctx, want); s.err != nil {
		return false
	}
	take, s.err = s.sus.live.Play(ctx, steps, want, haste)
	if !take.Shown || slices.ContainsFunc(take.Outcomes, judge.Outcome.Lost) {
		s.err = cmp.Or(s.err, s.sus.release())
	}
	if s.err != nil {
		return false
	}
	if !take.Shown {
		last := take.Outcomes[len(take.Outcomes)-1]
		s.sus.cleared = s.sus.steps == nil && last.Status == tool.Error && last.Text == s.sus.text && len(last.Faults) == 0 &&
			family(want.Check) == report.Exception
		return false
	}
	s.sus.Verdict, s.sus.steps, s.sus.late = take.Fault, steps[:len(take.Outcomes)], take.Late
	return true
}

// shorten drops the calls that the fault does not need.
func (s *search) shorten(ctx context.Context, fromHistory bool) {
	want := s.sus.Verdict
	// An exit or a stray line can come after later calls, so the last call may be innocent too.
	lags := want.Check == report.Exit || want.Check == report.StdoutNoise
	if lags || s.sus.steps[len(s.sus.steps)-1].Parallel {
		want.Tool = ""
	}
	if steps := s.sus.steps; fromHistory && len(steps) > 1 {
		// The usual suspects first: the last calls, without and with the setup.
		last := steps[len(steps)-1:]
		for _, guess := range [][]judge.Step{last, steps[len(steps)-2:], slices.Concat(s.sus.setup, last), slices.Concat(s.sus.setup, steps[len(steps)-2:])} {
			if len(guess) < len(steps) && s.shows(ctx, guess, want) {
				break
			}
		}
	}
	keep := 1
	if lags && fromHistory {
		keep = 0
	}
	for size := (len(s.sus.steps) - keep + 1) / 2; size > 0 && len(s.sus.steps) > 1; size = (size + min(size-1, 1)) / 2 {
		for from := 0; from < len(s.sus.steps)-keep; {
			steps := s.sus.steps
			to := min(from+size, len(steps)-keep)
			// The last call alone has been tried.
			if from == 0 && to == len(steps)-1 && !fromHistory || !s.shows(ctx, slices.Concat(steps[:from], steps[to:]), want) {
				from = to
			}
		}
	}
}
