package runner

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/agentkit/agentkit/internal/engine/outcome"
	"github.com/agentkit/agentkit/tool"
)

// A parallelServer answers any number of calls at once, and notes the most that it had.
type parallelServer struct {
	tool.Session
	answer     func(n int) (time.Duration, tool.Status)
	sent, open int
	peak       int
}

func (s *parallelServer) Start(context.Context) (tool.Session, error)       { return s, nil }
func (s *parallelServer) Tools() []tool.Tool                                { return []tool.Tool{{Name: "t", ReadOnly: true}} }
func (s *parallelServer) Scratch() string                                   { return "" }
func (s *parallelServer) Linger(context.Context, time.Duration) tool.Result { return tool.Result{} }

func (s *parallelServer) Send(context.Context, tool.Call) tool.Wait {
	delay, status := s.answer(s.sent)
	due := time.Now().Add(delay)
	s.sent, s.open = s.sent+1, s.open+1
	s.peak = max(s.peak, s.open)
	return func(context.Context, time.Duration) tool.Result {
		time.Sleep(time.Until(due))
		s.open--
		return tool.Result{Status: status}
	}
}

func TestCallsInFlight(t *testing.T) {
	const calls = 1000
	fast := func(int) (time.Duration, tool.Status) { return time.Millisecond, tool.OK }
	slow := func(int) (time.Duration, tool.Status) { return time.Second, tool.OK }
	refusesFirst := func(n int) (time.Duration, tool.Status) {
		if n < calls/2 {
			return 0, tool.Error
		}
		return slow(n)
	}
	for name, c := range map[string]struct {
		answer    func(int) (time.Duration, tool.Status)
		set, want int
	}{
		"fast":           {fast, 0, fastWindow},
		"slow":           {slow, 0, slowWindow},
		"quick refusals": {refusesFirst, 0, slowWindow},
		"set lower":      {fast, 1, 1},
		"set higher":     {slow, 40, 40},
	} {
		synctest.Test(t, func(t *testing.T) { // its clock is simulated
			server := &parallelServer{answer: c.answer}
			r := Runner{Target: &Target{Tools: server, MaxInFlight: c.set}}
			r.Reset(t.Context(), nil)
			answered := 0
			next := func() (Step, bool) {
				return Step{Call: tool.Call{Tool: "t", Arguments: []byte("{}")}}, server.sent < calls
			}
			r.Pipeline(t.Context(), "t", next, func(outcome.Outcome) { answered++ })
			if server.peak != c.want || answered != calls {
				t.Errorf("%s: %d at once and %d in all, want %d and %d", name, server.peak, answered, c.want, calls)
			}
		})
	}
}
