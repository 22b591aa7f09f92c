// Package proxy stands between an MCP client and its server, records their tool calls,
// and holds them to a guard. What it has no reason to touch passes byte for byte.
package proxy

import (
	"context"
	"crypto/rand"
	"sync"
	"sync/atomic"
	"time"

	"github.com/agentkit/agentkit/guard"
	"github.com/agentkit/agentkit/internal/engine/runner"
	"github.com/agentkit/agentkit/internal/text/redact"
	"github.com/agentkit/agentkit/replay"
	"github.com/agentkit/agentkit/trace"
)

// maxMessage is the size of the largest message that is held in memory.
const maxMessage = 64 << 20

// A Proxy is the settings that all sessions share.
type Proxy struct {
	Guard   *guard.Guard
	Secrets *redact.Redactor

	// Watch, if not nil, hears of each call as it starts, waits and ends. It must not block.
	Watch func(Event)
	// Record, if not nil, gets each call that is over, redacted, before the client gets its answer.
	Record func(session string, call trace.Call)
	// Crashed, if not nil, gets a failure whose last call hit a bug or ended the server. It must not block.
	Crashed func(*replay.Failure)

	// Listed, if not nil, gets the names of the server's tools whenever it has given them all.
	Listed func(tools []string)

	// Approvers are asked about a held call, besides the client's user if Elicit is set.
	Approvers []Approver
	Elicit    bool
	Patience  time.Duration // for an answer

	// SessionHeader names the HTTP header that tells conversations apart, where the server has no sessions.
	SessionHeader string

	serial, held atomic.Int64
}

// An Approver asks a person about a call until ctx ends. answered is false if it could not ask.
type Approver func(ctx context.Context, e Event) (approved, answered bool)

// The states of a call, besides its outcomes.
const (
	Running = "running"
	Held    = "held"
	Blocked = "blocked"
	Listed  = "listed" // no call, but a tool whose description the guard objects to
)

// An Event is where one call stands. Its payloads are redacted.
type Event struct {
	ID       int64
	Session  string
	State    string
	Parallel bool // another call of its session was under way when it started
	Alert    bool
	Refusal  *guard.Notice // why the model got no result
	Warnings []guard.Notice
	Told     int // how many of those an earlier event had
	trace.Call
}

// A conversation is the calls that the guard and the recording take as one run.
type conversation struct {
	id    string
	guard *guard.Session

	mu      sync.Mutex
	running int
	writes  []runner.Step // the latest, for a failure file
}

func (p *Proxy) newConversation() *conversation {
	return &conversation{id: rand.Text()[:10], guard: p.Guard.NewSession()}
}
