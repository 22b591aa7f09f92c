// Package scripted is a model for tests. It answers on loopback, in each API, as a script says.
package scripted

import (
	"fmt"
	"net/http"
	"sync"

	"github.com/agentkit/agentkit/internal/target/agent/provider"
	"github.com/agentkit/agentkit/internal/target/agent/standin"
	"github.com/agentkit/agentkit/trace"
)

// A Script answers the requests of one run. turn counts from 1.
type Script func(turn int, r *provider.Request) provider.Answer

// Start serves a script. Each answer counts 10 tokens in and 5 out.
func Start(script Script) (*standin.Server, error) {
	var mu sync.Mutex
	turn := 0
	return standin.Listen(func(w http.ResponseWriter, r *standin.Request) {
		if r.Model == nil {
			r.Refuse(w, http.StatusNotFound, "the script has only a model")
			return
		}
		mu.Lock()
		defer mu.Unlock()
		turn++
		a := script(turn, r.Model)
		a.ID, a.Usage = fmt.Sprint("scripted", turn), trace.Usage{Input: 10, Output: 5}
		for i := range a.Calls {
			a.Calls[i].ID = fmt.Sprintf("call_%d_%d", turn, i)
		}
		standin.Write(w, http.StatusOK, r.Model.Answer(a))
	})
}

// Call returns an answer with a call to one tool for each of the arguments.
func Call(tool string, arguments ...string) (a provider.Answer) {
	for _, each := range arguments {
		a.Calls = append(a.Calls, provider.Call{Tool: tool, Arguments: each})
	}
	return a
}

// LastResult returns the text of a request's last result, or "".
func LastResult(r *provider.Request) (text string) {
	for _, item := range r.Items {
		if item.Kind == provider.ToolResult {
			text = item.Text
		}
	}
	return text
}
