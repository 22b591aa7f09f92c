package project

import (
	"testing"

	"github.com/agentkit/agentkit/trace"
)

func TestExamplesComeFromCallsThatRan(t *testing.T) {
	got := examples{}
	got.take(&trace.Run{Calls: []trace.Call{
		{Tool: "refund", Arguments: []byte(`{"id": "ran"}`), Outcome: trace.OK},
		{Tool: "refund", Arguments: []byte(`{"id": "answered"}`), Outcome: trace.OK, HandledAs: trace.Answered},
		{Tool: "transfer_to_faq", Arguments: []byte(`{}`), Outcome: trace.OK, HandledAs: trace.Handoff},
	}})
	if len(got) != 1 || len(got["refund"]) != 1 || got["refund"][0]["id"] != "ran" {
		t.Errorf("got the examples %v", got)
	}
}
