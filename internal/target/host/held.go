package host

import (
	"context"
	"time"

	"github.com/agentkit/agentkit/internal/engine/state"
	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/internal/target/pipe"
	"github.com/agentkit/agentkit/tool"
)

// heldTimeout is how long a host may take to copy or compare its objects.
const heldTimeout = 30 * time.Second

// Held returns the context and the state of the setup file. Of a large one it returns the
// records that have changed, unless whole.
func (s *Session) Held(ctx context.Context, whole bool) (held []state.Held) {
	if s.holds {
		_ = pipe.Unmarshal(s.ask(ctx, "held", map[string]any{"whole": whole}), &held) // a host that is gone shows nothing
	}
	return held
}

// SendRead is [Session.Send] for a call that is known to change nothing.
func (s *Session) SendRead(_ context.Context, call tool.Call) tool.Wait {
	if s.holds {
		return s.send("read", call)
	}
	return s.send("call", call)
}

// Save keeps the context and the state under a name, and reports whether it could.
func (s *Session) Save(ctx context.Context, name string) bool {
	return !s.holds || string(s.ask(ctx, "save", map[string]any{"name": name})) == "true"
}

// Restore puts back what [Session.Save] has kept, and reports whether it could.
func (s *Session) Restore(ctx context.Context, name string) bool {
	return !s.holds || string(s.ask(ctx, "restore", map[string]any{"name": name})) == "true"
}

func (s *Session) ask(ctx context.Context, method string, params map[string]any) []byte {
	return pipe.Await(ctx, s.conn.Request(method, jsonval.Encode(params)), heldTimeout).Result
}
