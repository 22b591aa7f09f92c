package record

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/agentkit/agentkit/trace"
)

func TestRunsNameTheAgentOfAHandoff(t *testing.T) {
	call := func(tool, arguments string, outcome trace.Outcome, handling trace.Handling) Call {
		return Call{Call: trace.Call{Tool: tool, Arguments: json.RawMessage(arguments), Outcome: outcome, HandledAs: handling}}
	}
	calls := []Call{
		call("transfer_to_agent", `{"agent_name": "billing"}`, trace.OK, ""),
		call("transfer_to_agent", `{"agent_name": "failed"}`, trace.Error, ""),
		call("transfer_to_agent", `{"agent_name": "vetoed"}`, trace.OK, trace.Answered),
		call("transfer_to_agent", `"cut off`, trace.OK, ""),
		call("handoff", `{"to_agent": "writer", "reason": "done"}`, trace.OK, ""),
		call("rename", `{"agent_name": "other"}`, trace.OK, ""),
	}
	var got []string
	for _, c := range Runs(calls, "run")[0].Calls {
		got = append(got, fmt.Sprint(c.Begin, " ", c.Tool, " ", c.Status()))
	}
	want := []string{
		"0 transfer_to_agent ok", "0 transfer_to_billing handoff",
		"1 transfer_to_agent error", "2 transfer_to_agent answered", "3 transfer_to_agent ok",
		"4 handoff ok", "4 transfer_to_writer handoff", "5 rename ok",
	}
	diff := cmp.Diff(want, got)
	if diff != "" {
		t.Errorf("calls (-want +got):\n%s", diff)
	}
}
