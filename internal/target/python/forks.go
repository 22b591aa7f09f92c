package python

import (
	"context"
	"runtime"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/internal/target/pipe"
	"github.com/agentkit/agentkit/internal/target/proc"
)

// A forkServer is a host that has imported the libraries of the user's module, but
// none of their code. A fork of it is a fresh process that need not import them again.
type forkServer struct {
	conn *pipe.Conn
	// client is the command of a small process that stands in for one fork: it
	// hands over its pipes, folder and group, and ends as the fork does.
	client []string
}

// mayFork reports whether a fork could be all that a cold start is. Only on Linux
// are the system's own libraries safe to fork, and what an interpreter reads as it
// starts must be the same for every instance.
func (t *Target) mayFork() bool {
	perInstance := func(entry string) bool {
		return strings.Contains(entry, proc.Placeholder) && (strings.HasPrefix(entry, "PYTHON") || strings.HasPrefix(entry, "LD_"))
	}
	return runtime.GOOS == "linux" && t.getenv("AGENTKIT_FORK") != "0" &&
		!slices.ContainsFunc(t.Spec.Env, perInstance) && !proc.Spec{Command: t.Spec.Command}.UsesScratch()
}

// startForks returns nil if there can be no server. A cold start then works, or says why not.
func (t *Target) startForks(ctx context.Context, cold proc.Spec) *forkServer {
	if !t.mayFork() {
		return nil
	}
	conn, err := pipe.Open(cold)
	if err != nil {
		return nil
	}
	s := &forkServer{conn: conn}
	if pipe.Unmarshal(pipe.Await(ctx, conn.Request("forks", []byte("{}")), t.StartTimeout).Result, &s.client) != nil {
		_ = conn.Stop()
		return nil
	}
	return s
}

func (s *forkServer) alive() bool {
	select {
	case <-s.conn.Exited():
		return false
	default:
		return true
	}
}
