package python

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/agentkit/agentkit/internal/target/pipe"
	"github.com/agentkit/agentkit/internal/target/proc"
	"github.com/agentkit/agentkit/internal/text/lazy"
)

// A ForkServer is a host that has imported the libraries of the user's module, but
// none of their code. A fork of it is a fresh process that need not import them again.
type ForkServer struct {
	conn *pipe.Conn
	// client is the command of a small process that stands in for one fork: it
	// hands over its pipes, folder and group, and ends as the fork does.
	client []string
}

// mayFork reports whether a fork could be all that a cold start is. Only on Linux
// are the system's own libraries safe to fork, and what an interpreter reads as it
// starts must be the same for every instance.
func mayFork(interpreter, env []string) bool {
	perInstance := func(entry string) bool {
		return strings.Contains(entry, proc.Placeholder) && (strings.HasPrefix(entry, "PYTHON") || strings.HasPrefix(entry, "LD_"))
	}
	turnedOff := slices.Contains(slices.Concat(os.Environ(), env), "AGENTKIT_FORK=0")
	return runtime.GOOS == "linux" && !turnedOff && !slices.ContainsFunc(env, perInstance) && !proc.Spec{Command: interpreter}.UsesScratch()
}

// startForks returns nil if there can be no server. A cold start then works, or says why not.
func startForks(ctx context.Context, host proc.Spec, settings string, limit time.Duration) *ForkServer {
	conn, err := pipe.Open(host)
	if err != nil {
		return nil
	}
	s := &ForkServer{conn: conn}
	if pipe.Unmarshal(pipe.Await(ctx, conn.Request("forks", []byte(settings)), limit).Result, &s.client) != nil {
		_ = conn.Stop()
		return nil
	}
	return s
}

var interpreterName = lazy.Regexp(`^python[\d.]*$`)

// ForkAgent starts a server whose forks each run an agent, if its command is `python FILE…`,
// `python -m MODULE…` or `python -c CODE…`. Otherwise it returns nil. dir is where [Unpack] has written to.
func ForkAgent(ctx context.Context, agent proc.Spec, dir string, limit time.Duration) *ForkServer {
	command := agent.Command
	runsFile := len(command) > 1 && strings.HasSuffix(command[1], ".py")
	runsModule := len(command) > 2 && (command[1] == "-m" || command[1] == "-c")
	isPython := interpreterName().MatchString(filepath.Base(command[0]))
	if !isPython || !runsFile && !runsModule || !mayFork(command[:1], agent.Env) {
		return nil
	}
	agent.Command = []string{command[0], filepath.Join(dir, "agentkit_host", "start.py")}
	return startForks(ctx, agent, `{"agent":true}`, limit)
}

// Client returns the command that starts a fork, or nil if the server is gone. s may be nil.
func (s *ForkServer) Client() []string {
	if s == nil {
		return nil
	}
	select {
	case <-s.conn.Exited():
		return nil
	default:
		return s.client
	}
}

// Close stops the server. s may be nil.
func (s *ForkServer) Close() error {
	if s == nil {
		return nil
	}
	return s.conn.Stop()
}
