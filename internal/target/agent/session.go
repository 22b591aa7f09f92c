package agent

import (
	"context"
	"slices"
	"time"

	"github.com/agentkit/agentkit/internal/engine/coverage"
	"github.com/agentkit/agentkit/internal/target/agent/mistake"
	"github.com/agentkit/agentkit/internal/target/agent/provider"
	"github.com/agentkit/agentkit/tool"
)

const (
	// loopTime is added to a tool's time limit, for the agent's own work in a turn.
	loopTime = time.Second
	// Each request repeats the conversation. After so much of that, a new run is quicker.
	maxResentItems = 20_000
	// maxResentItemsOfFork is lower, since Python's SDKs are slow on long requests and a fork starts at once.
	maxResentItemsOfFork = 1500
	maxResentBytes       = 16 << 20
	// searchBatch is how many calls are worth a turn in the search for more lines.
	searchBatch = 32
)

// A session makes calls in one run. Those that are sent before any is waited for share a turn.
type session struct {
	*run
	survey  *survey
	queue   []*pending
	reached []coverage.Point
	// byLimit says that the run has ended for no fault of its last calls, which a new run may answer.
	byLimit bool
}

// A pending is a call that has been sent.
type pending struct {
	tool.Call
	result *tool.Result // nil until it is known
}

func (s *session) Tools() []tool.Tool { return s.survey.tools }
func (s *session) Scratch() string    { return s.Process.Scratch }
func (s *session) Stderr() string     { return s.logSince(0) }

func (s *session) Send(_ context.Context, call tool.Call) tool.Wait {
	p := &pending{Call: call}
	s.queue = append(s.queue, p)
	return func(ctx context.Context, timeout time.Duration) tool.Result {
		for p.result == nil {
			s.playQueue(ctx, timeout+loopTime)
		}
		return *p.result
	}
}

// playQueue gives the first call in the queue its result, and those that can share its turn.
func (s *session) playQueue(ctx context.Context, timeout time.Duration) {
	defer func() { s.queue = slices.DeleteFunc(s.queue, func(p *pending) bool { return p.result != nil }) }()
	first := s.queue[0]
	m, isMistake := mistake.In(first.Call)
	name := first.Tool
	if isMistake {
		name = m.Tool
	}
	if !s.reach(ctx, name) {
		first.result = new(unanswered("the agent's run ended before the call could be made"))
		return
	}
	if isMistake {
		first.result = new(s.makeMistake(ctx, m, timeout))
		return
	}
	turn := slices.DeleteFunc(slices.Clone(s.queue), func(p *pending) bool { return !s.waiting.Offers(p.Tool) })
	if s.waiting.OneCall || s.target.memory.known().oneCall {
		turn = turn[:1]
	}
	s.playCalls(ctx, turn, timeout)
	// What the agent has reached is lost with its process, which any turn may end.
	if s.waiting != nil {
		s.reached = append(s.reached, s.meters.Reached(ctx)...)
	}
}

// reach leads the run to a request that offers a tool, or to the first stage if name is "".
func (s *session) reach(ctx context.Context, name string) bool {
	if ended, _ := s.Ended(); ended {
		return false
	}
	isNew := s.turns == 0
	isWanted := func(each *stage) bool {
		return each.offers(name) || name == "" && each == s.survey.stages[s.survey.first]
	}
	if s.waiting.Offers(name) || name == "" && isNew || s.goTo(ctx, s.survey.stages, isWanted) {
		return true
	}
	s.waiting, s.byLimit = nil, !isNew
	return false
}

func (s *session) playCalls(ctx context.Context, turn []*pending, timeout time.Duration) {
	calls := make([]provider.Call, len(turn))
	for i, p := range turn {
		calls[i] = s.newCall(p.Tool, string(p.Arguments), i)
		if p.Arguments == nil {
			calls[i].Arguments = "{}"
		}
	}
	earlier := s.turns > s.routeTurns
	next := s.play(ctx, provider.Answer{Calls: calls}, false, timeout)
	for i, result := range s.results(calls, next, earlier, timeout) {
		turn[i].result = result
	}
}

// Ended reports whether the run can take no more calls, and whether a new run may answer the
// calls that this one has left without a result.
func (s *session) Ended() (ended, byLimit bool) {
	if s.waiting != nil {
		select {
		case <-s.waiting.gone: // it has waited too long for its model
			s.waiting, s.byLimit = nil, true
		default:
		}
	}
	return s.waiting == nil, s.byLimit
}

// SharesTurns reports whether the agent takes several calls in one turn.
func (s *session) SharesTurns() bool { return !s.survey.oneCall && !s.target.memory.known().oneCall }

// Long reports whether the run is better started again before another case.
func (s *session) Long() bool {
	const turnsOfCase = 2 // a call, and a look at what it did
	left := s.target.memory.turnsLeft(s.turns)
	nearLimit := left >= 0 && left < turnsOfCase && s.turns > s.routeTurns
	maxItems := maxResentItems
	if s.forked {
		maxItems = maxResentItemsOfFork
	}
	return nearLimit || s.resentItems > maxItems || s.resentBytes > maxResentBytes
}

// Linger only waits: an agent that dies while it waits for its model is seen by the next call.
func (s *session) Linger(ctx context.Context, d time.Duration) tool.Result {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
	return tool.Result{Status: tool.OK}
}

// Code lists the user's functions, or says why they are not measured.
func (s *session) Code(ctx context.Context) (coverage.Code, error) {
	code, err := s.meters.Code(ctx)
	code.Batch = searchBatch
	return code, err
}

// Reached returns the points that were reached since it was last called.
func (s *session) Reached(context.Context) (points []coverage.Point) {
	points, s.reached = s.reached, nil
	return points
}
