package agent

import (
	"slices"
	"sync"

	"github.com/agentkit/agentkit/internal/target/agent/provider"
	"github.com/agentkit/agentkit/internal/text/lazy"
	"github.com/agentkit/agentkit/tool"
)

// A memory is what the runs of a target have shown about its agent. It is safe for concurrent use.
type memory struct {
	sync.Mutex
	habits

	longest int // the most turns that a run has gone on after
	limit   int // the turn that ends every run, or 0
	// doubted is the latest ending in a turn that no run has gone on after.
	doubted struct {
		turn        int
		call, cause string
	}
	offered []string // the tools in the requests that were not followed
}

// habits change how later runs are played.
type habits struct {
	oneCall  bool // it copes with only one call in a turn
	catches  bool // it has ended with no sign of why, so its exceptions are traced
	readsAll bool // it reads its input to the end before it starts
	saysNo   bool // its guardrails need a no to let a run go on
}

func (m *memory) known() habits {
	m.Lock()
	defer m.Unlock()
	return m.habits
}

func (m *memory) learn(change func(*habits)) {
	m.Lock()
	defer m.Unlock()
	change(&m.habits)
}

func (m *memory) noteOffered(r *provider.Request) {
	m.Lock()
	defer m.Unlock()
	for _, t := range r.Tools {
		if r.Forced == "" && !slices.Contains(m.offered, t.Name) && !provider.IsHandoff(t) {
			m.offered = append(m.offered, t.Name)
		}
	}
}

// wentOn notes that a run has asked the model again after some turns.
func (m *memory) wentOn(turns int) {
	m.Lock()
	defer m.Unlock()
	m.longest = max(m.longest, turns)
	if m.limit <= m.longest {
		m.limit = 0
	}
}

// turnsLeft returns how many more results a run can be expected to give, or -1 if no limit is known.
func (m *memory) turnsLeft(turns int) int {
	m.Lock()
	defer m.Unlock()
	if m.limit == 0 {
		return -1
	}
	return max(0, m.limit-1-turns)
}

var soundsLikeLimit = lazy.Regexp(`(?i)turn|step|iteration|round|loop|limit|\bmax|recursion|too many|exceed`)

// mayBeLimit reports whether a run that has had earlier turns may have ended at its turn limit.
// thrown is nil if it ended quietly. The limit is known once two calls have met it in the same way.
func (m *memory) mayBeLimit(turn int, call string, thrown *tool.Thrown) bool {
	m.Lock()
	defer m.Unlock()
	if turn <= m.longest {
		return false
	}
	cause := ""
	if thrown != nil {
		cause = thrown.Class + ": " + thrown.Message
	}
	seemsSo := thrown == nil || soundsLikeLimit().MatchString(cause)
	// In the first turns, two crashes may well meet in one turn by chance.
	const fewTurns = 3
	sameEnding := m.doubted.turn == turn && m.doubted.cause == cause
	sameCall := m.doubted.call == call
	if sameEnding && !sameCall && (seemsSo || turn > fewTurns) {
		m.limit = turn
	}
	m.doubted.turn, m.doubted.call, m.doubted.cause = turn, call, cause
	isUntried := turn > fewTurns && (!sameEnding || !sameCall) // a new run will tell
	return seemsSo || turn == m.limit || isUntried
}
